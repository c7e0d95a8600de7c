"""Start a course from the shipped assignments."""

import re
import secrets
import shutil
from pathlib import Path

from graders.errors import GraderError

_PACKAGE = Path(__file__).parents[1]


def create_course(folder: Path) -> None:
    # A wheel carries a copy; in a checkout, the repository is itself the course.
    shipped = _PACKAGE / "bundled" if (_PACKAGE / "bundled").is_dir() else _PACKAGE.parent
    parts = ("grader.yml", "assignments", "solutions")
    if taken := [part for part in parts if (folder / part).exists()]:
        raise GraderError(f"{folder / taken[0]} already exists. Choose a new or empty folder.")
    folder.mkdir(parents=True, exist_ok=True)
    for part in parts[1:]:
        shutil.copytree(shipped / part, folder / part, ignore=shutil.ignore_patterns("__pycache__"))
        (folder / part).chmod(0o700)
    settings = (shipped / "grader.yml").read_text(encoding="utf-8")
    fresh = re.sub(r"(?m)^seed:.*$", f'seed: "{secrets.token_hex(16)}"', settings)
    (folder / "grader.yml").touch(0o600)
    (folder / "grader.yml").write_text(fresh, encoding="utf-8")
