"""The grader's own files, for installing it elsewhere. The bundled course is never among them."""

import base64
import hashlib
from importlib.metadata import distribution
from pathlib import Path

from graders.files import zipped

_PACKAGE = Path(__file__).parents[1]
_NAME = "homework_grader"
_RECIPES = ("Dockerfile", "pyproject.toml", "requirements.lock")


def own_files() -> dict[str, bytes]:
    """The package and its recipes, by their paths in a checkout."""
    recipes = _PACKAGE / "recipes" if (_PACKAGE / "recipes").is_dir() else _PACKAGE.parent
    files = {name: (recipes / name).read_bytes() for name in _RECIPES}
    for path in sorted(_PACKAGE.rglob("*")):
        parts = path.relative_to(_PACKAGE.parent).parts
        if path.is_file() and not {"bundled", "recipes", "__pycache__"} & set(parts):
            files["/".join(parts)] = path.read_bytes()
    script = "graders/publish/install.sh"  # Git on Windows gives it line ends that sh refuses.
    return files | {script: files[script].replace(b"\r\n", b"\n")}


def own_requirements() -> list[str]:
    return [line for line in distribution(_NAME).requires or () if "extra ==" not in line]


def own_wheel() -> tuple[str, bytes]:
    """Its file name and contents. An installed copy has no build backend, so none is used."""
    installed = distribution(_NAME)
    stem = f"{_NAME}-{installed.version}"
    files = {
        f"graders/recipes/{name}" if name in _RECIPES else name: contents
        for name, contents in own_files().items()
    }
    for name in ("METADATA", "WHEEL", "entry_points.txt"):
        files[f"{stem}.dist-info/{name}"] = (installed.read_text(name) or "").encode()
    record = f"{stem}.dist-info/RECORD"
    rows = [f"{name},sha256={_digest(data)},{len(data)}\n" for name, data in files.items()]
    files[record] = "".join([*rows, f"{record},,\n"]).encode()
    return f"{stem}-py3-none-any.whl", zipped(files)


def _digest(data: bytes) -> str:
    return base64.urlsafe_b64encode(hashlib.sha256(data).digest()).decode().rstrip("=")
