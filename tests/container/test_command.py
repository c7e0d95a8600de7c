"""What needs no engine. tests/test_doors.py runs the real one."""

import subprocess
import sys
from pathlib import Path, PureWindowsPath

import pytest
from click.testing import CliRunner

from graders.cli import grader
from graders.container.image import find_engine
from graders.container.mounts import Mounts, inside
from graders.errors import GraderError
from tests.courses import REPOSITORY


@pytest.mark.parametrize(
    ("path", "expected"),
    [(r"C:\My Course\hw", "/host/C/My Course/hw"), (r"\\nas\staff\hw", "/host/nas/staff/hw")],
)
def test_windows_paths(path, expected):
    assert str(inside(PureWindowsPath(path))) == expected


def test_a_class_of_files_takes_one_read_only_mount(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    mounts, names = Mounts(), [f"{number}.ipynb" for number in range(50)]
    for name in names:
        Path(name).touch()
    assert [mounts.read(Path(name)) for name in names] == names
    assert mounts.options() == [
        f'--mount=type=bind,"source={tmp_path}","target=/host{tmp_path}",readonly'
    ]


def test_links_keep_their_name_and_missing_paths_are_not_made(tmp_path):
    (tmp_path / "blob").touch()
    (tmp_path / "test-student.ipynb").symlink_to("blob")
    mounts = Mounts()
    assert mounts.read(tmp_path / "test-student.ipynb").endswith("/test-student.ipynb")
    mounts.read(tmp_path / "typo")
    assert list(mounts.sources.values()) == [tmp_path / "blob"]


def test_an_engine_that_is_not_running_is_named(tmp_path, monkeypatch):
    (tmp_path / "docker").write_text("#!/bin/sh\necho no daemon >&2; exit 1\n")
    (tmp_path / "docker").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.delenv("GRADER_ENGINE", raising=False)
    with pytest.raises(GraderError, match=r"podman is not installed and docker .*no daemon"):
        find_engine()


def test_another_system_reaches_for_the_container_without_linux_modules(tmp_path):
    script = """
import os, shutil, socket, subprocess, sys, click, pydantic
sys.modules.update(dict.fromkeys(["fcntl", "grp", "pwd", "pyseccomp", "resource", "termios"]))
del os.fork, os.geteuid, os.getuid, os.killpg, socket.AF_UNIX
from graders.cli import main
import graders.container.run
sys.platform = "darwin"
main()
"""
    command = [sys.executable, "-c", script, "grade", "ridge", ".", "--out", tmp_path / "out"]
    run = subprocess.run(
        command,
        cwd=REPOSITORY,
        env=dict.fromkeys(("PATH", "HOME"), str(tmp_path)),
        capture_output=True,
        text=True,
    )
    assert "The container needs Docker or Podman" in run.stderr


@pytest.mark.parametrize(
    ("command", "needs_r"), [("verify", False), ("verify ols-lab", False), ("verify ridge", True)]
)
def test_the_image_has_r_only_for_an_assignment_that_takes_it(tmp_path, command, needs_r):
    """This engine has no image, and fails to build one with its arguments as the log."""
    (tmp_path / "engine").write_text('#!/bin/sh\necho "$@"; [ "$1" = info ]\n')
    (tmp_path / "engine").chmod(0o755)
    words = [*command.split(), "--course", str(REPOSITORY), "--container"]
    failed = CliRunner().invoke(grader, words, env={"GRADER_ENGINE": str(tmp_path / "engine")})
    assert "build --tag" in str(failed.exception)
    assert ("LANGUAGES=r" in str(failed.exception)) == needs_r
