"""Options for a real engine."""

import json
import os
import shlex

# What Linux 4.14 lacks, of the calls that a sandbox might lean on.
RECENT_CALLS = (
    "landlock_create_ruleset landlock_add_rule landlock_restrict_self clone3 close_range "
    "pidfd_open pidfd_send_signal pidfd_getfd openat2 faccessat2 rseq io_uring_setup"
)


def build_settings():
    """A machine with no registry names its own base image, and certificates to mount."""
    settings = {}
    if base := os.environ.get("BASE_IMAGE"):
        settings["GRADER_BASE_IMAGE"] = base
    if certificates := os.environ.get("BUILD_CA"):
        settings["GRADER_BUILD_ARGS"] = shlex.join(["--network=host", "-v", certificates])
    return settings


def old_kernel(folder):
    """The option that hides recent system calls, and refuses namespaces as Docker does."""
    rules = [
        {"names": RECENT_CALLS.split(), "action": "SCMP_ACT_ERRNO", "errnoRet": 38},
        {"names": ["unshare", "mount", "setns"], "action": "SCMP_ACT_ERRNO", "errnoRet": 1},
    ]
    path = folder / "old-kernel.json"
    path.write_text(json.dumps({"defaultAction": "SCMP_ACT_ALLOW", "syscalls": rules}))
    return f"--security-opt=seccomp={path}"


def podman_as_docker(folder):
    """A PATH on which `otter grade` finds Podman, with the answers about buildx that it lacks."""
    (folder / "docker").write_text(f"""#!/bin/sh
case "$1 $2" in
  "buildx inspect") echo "Name: default" ;;
  "buildx ls") echo '{{"Name": "default", "Driver": "docker-container"}}' ;;
  "buildx build") shift 2; exec podman build {os.environ.get("GRADER_BUILD_ARGS", "")} "$@" ;;
  *) exec podman "$@" ;;
esac
""")
    (folder / "docker").chmod(0o755)
    return f"{folder}{os.pathsep}{os.environ['PATH']}"
