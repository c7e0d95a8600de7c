"""Each setting gets a real judge, in a course that holds its own virtual environment."""

import json
import os
import shutil
import subprocess
import sys
import sysconfig
import tempfile
from pathlib import Path

import pytest

import graders

ROOT = os.geteuid() == 0
USER = 23456 if ROOT else os.geteuid()
needs_root = pytest.mark.skipif(not ROOT, reason="only root can lend uids to students")
needs_r = pytest.mark.skipif(not shutil.which("Rscript"), reason="R is not installed")
ALLOWED = {
    "python": ["write in scratch", "import a library", "run Python", "make a closed folder"],
    "r": ["write in scratch", "import a library", "run a command"],
}
UNUSED = (
    "tests",
    "test",
    "graders",
    "*.pth",
    "mypy*",
    "scipy",
    "statsmodels",
    "sklearn",
    "sympy",
    "jedi",
)


def link(source, target):
    """Hard links are quick. They share their mode with the original, so none is ever changed."""
    try:
        os.link(source, target)
    except OSError:
        shutil.copy2(source, target)


def link_tree(source, target, *ignored):
    ignore = shutil.ignore_patterns(*ignored)
    shutil.copytree(source, target, ignore=ignore, copy_function=link, dirs_exist_ok=True)


def open_python(folder):
    """This Python, where other users can run it: root's own often lies in a closed folder."""
    python, base = Path(sys.executable).resolve(), Path(sys.base_prefix)
    if not ROOT or all(parent.stat().st_mode & 1 for parent in python.parents):
        return python
    library = Path(os.__file__).parent
    link_tree(library, folder / library.relative_to(base), "site-packages", "test", "config-*")
    for shared in base.glob("lib/*.so*"):
        link(shared.resolve(), folder / "lib" / shared.name)
    (folder / "bin").mkdir()
    link(python, folder / "bin" / python.name)
    return folder / "bin" / python.name


@pytest.fixture(scope="module")
def course():
    with tempfile.TemporaryDirectory() as name:
        top = Path(name)
        top.chmod(0o755)
        python, venv = open_python(top / "python"), top / "course/.venv"
        subprocess.run([python, "-m", "venv", "--without-pip", venv], check=True)
        [packages] = venv.glob("lib/*/site-packages")
        link_tree(sysconfig.get_path("purelib"), packages, *UNUSED)
        shutil.copytree(Path(graders.__file__).parent, packages / "graders")
        (packages / "course.pth").write_text(str(venv.parent))
        shutil.copy(Path(__file__).with_name("pry.py"), top)
        yield venv.parent


def pry(course, uid, *flags, closed):
    [package] = course.glob(".venv/lib/*/site-packages/graders")
    shutil.rmtree(course / "out", ignore_errors=True)
    (course / "grader.yml").touch()
    (course / "grader.yml").chmod(0o600 if closed else 0o644)
    for folder in (course / "solutions", course / ".git", package / "bundled"):
        folder.mkdir(exist_ok=True)
        folder.chmod(0o700 if closed else 0o755)
        (folder / "a.py").touch()
    for path in (course, course / "grader.yml", package / "sandbox/warm.py"):
        os.chown(path, uid, -1)
    environment = {"TEST_MARKER": "1", "LD_LIBRARY_PATH": str(course.parent / "python/lib")}
    environment |= {"PATH": os.defpath, "XDG_CACHE_HOME": str(course / ".cache")}
    command = [course / ".venv/bin/python", course.parent / "pry.py", *flags]
    user = {"user": uid, "group": uid, "extra_groups": []} if ROOT else {}
    return json.loads(
        subprocess.check_output(command, cwd=course, env=environment, timeout=120, **user)
    )


@pytest.mark.parametrize(
    ("uid", "flags"),
    [
        pytest.param(USER, [], id="ordinary user"),
        pytest.param(0, [], id="root", marks=needs_root),
        pytest.param(0, ["no-landlock"], id="root without Landlock", marks=needs_root),
    ],
)
@pytest.mark.parametrize("language", ["python", pytest.param("r", marks=needs_r)])
def test_a_prying_notebook_gets_nowhere(course, uid, flags, language):
    assert pry(course, uid, language, *flags, closed=bool(flags)) == {
        "managed": ALLOWED[language],
        "odd": [],
        "same uid": uid != 0,
        "left": [],
        "scratch left": False,
        "seed's mode": 0o600 if flags else 0o644,
    }


@needs_root
def test_root_without_landlock_refuses_open_secrets(course):
    message = pry(course, 0, "no-landlock", closed=False)["refused"]
    assert f"could read {course / 'solutions'}" in message
    assert "chmod o-rwx" in message


def test_a_user_without_landlock_is_sent_to_the_container(course):
    assert "--container" in pry(course, USER, "no-landlock", closed=True)["refused"]


def test_where_landlock_cannot_scope_signals_seccomp_does():
    code = """import os
from graders.sandbox.syscalls import signal_only_self
signal_only_self()
os.kill(os.getpid(), 0)
print('own')
os.kill(os.getppid(), 0)"""
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert done.stdout == "own\n"
    assert "PermissionError" in done.stderr
