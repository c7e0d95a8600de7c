"""The container's first process: it runs the command as the caller, wherever that is safe.

The owner of the job's folder is the caller, however the engine maps uids. A kernel without
Landlock can confine students only by lending them uids, so there the command stays root, and
what it wrote is handed over at the end.
"""

import json
import os
import signal
import subprocess
import sys
import time
from pathlib import Path
from typing import Any

from graders.container.mounts import HOST
from graders.sandbox import landlock


def main() -> int:
    job = json.loads(Path(HOST, "job", "job.json").read_bytes())
    caller, started = Path(HOST, "job").stat(), time.time()
    Path(job["folder"]).mkdir(parents=True, exist_ok=True)
    os.chown(HOST, caller.st_uid, caller.st_gid)
    Path(HOST).chmod(0o700)  # This closes every mount to students, whatever its own mode.
    identity: dict[str, Any] = {}
    if caller.st_uid and landlock.version():
        # Staff may share a course through a group, which the container does not inherit.
        groups = {Path(mount).stat().st_gid for mount in job["mounts"]}
        identity = {"user": caller.st_uid, "group": caller.st_gid, "extra_groups": groups}
    command = subprocess.Popen(["grader", *job["arguments"]], cwd=job["folder"], **identity)
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: command.send_signal(signal.SIGINT))
    status = command.wait()
    if caller.st_uid and not identity:
        for folder in job["writable"]:
            _hand_over(Path(folder), caller, started)
    return status if status >= 0 else 128 - status


def _hand_over(folder: Path, caller: os.stat_result, since: float) -> None:
    for path in folder.rglob("*"):
        found = path.lstat()
        if found.st_uid == 0 and found.st_ctime >= since - 2:  # Some clocks count in 2 s steps.
            os.lchown(path, caller.st_uid, caller.st_gid)


if __name__ == "__main__":
    sys.exit(main())
