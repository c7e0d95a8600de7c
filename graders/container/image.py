"""Find an engine, and build the image if it lacks one for this grader and this course."""

import hashlib
import os
import shlex
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterable
from pathlib import Path

from graders.errors import GraderError
from graders.files import write_whole
from graders.publish.distribution import own_files


def find_engine() -> str:
    chosen = os.environ.get("GRADER_ENGINE")
    faults = []
    for engine in [chosen] if chosen else ["podman", "docker"]:
        if not shutil.which(engine):
            faults.append(f"{engine} is not installed")
            continue
        tried = subprocess.run([engine, "info"], capture_output=True, text=True, errors="replace")
        if tried.returncode == 0:
            return engine
        faults.append(f"{engine} does not answer ({tried.stderr.strip()[:300]})")
    raise GraderError(
        f"The container needs Docker or Podman, but {' and '.join(faults)}. Install or start one."
    )


def ensure_image(engine: str, install: Iterable[str] = (), languages: Iterable[str] = ()) -> str:
    """The image's name, which is a digest of all that goes into it."""
    files = own_files()
    settings = {
        "BASE_IMAGE": os.environ.get("GRADER_BASE_IMAGE"),
        "INSTALL": "\n".join(install),
        "LANGUAGES": " ".join(sorted(set(languages) - {"python"})),
    }
    options = [f"--build-arg={name}={value}" for name, value in settings.items() if value]
    image = f"homework-grader:{hashlib.sha256(repr((files, options)).encode()).hexdigest()[:12]}"
    if subprocess.run([engine, "image", "inspect", image], capture_output=True).returncode:
        print(f"Building {image}. The first build takes a few minutes.", file=sys.stderr)
        options += shlex.split(os.environ.get("GRADER_BUILD_ARGS", ""))
        _build([engine, "build", "--tag", image, *options], files)
    return image


def _build(command: list[str], files: dict[str, bytes]) -> None:
    with tempfile.TemporaryDirectory() as context:
        for name, contents in files.items():
            write_whole(Path(context, name), contents)
        built = subprocess.run(
            [*command, context], stdout=subprocess.PIPE, stderr=subprocess.STDOUT
        )
    if built.returncode:
        log = built.stdout.decode(errors="replace")[-3000:].strip()
        raise GraderError(f"The image could not be built. The engine's log ends:\n{log}")
