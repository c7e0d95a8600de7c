"""Everything that crosses the wall before a notebook runs."""

import errno
import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath
from typing import Literal

from ..errors import GraderError
from .limits import Limits

_BAD_NAME = (errno.EEXIST, errno.EISDIR, errno.ENOTDIR, errno.ENAMETOOLONG)


@dataclass(frozen=True)
class Program:
    cells: tuple[tuple[int, str], ...]  # Each code cell's number in the notebook, and its source.
    names: tuple[str, ...]  # The answers that may be asked for.
    data: Mapping[str, bytes]  # The assignment's files, by name.
    files: Mapping[str, bytes] = field(default_factory=dict)  # The student's, by relative path.
    limits: Limits = field(default_factory=Limits)
    seed: int = 0
    language: Literal["python", "r"] = "python"
    plots: tuple[str, ...] = ()  # The names that ask for a plot.
    chunks: Mapping[int, str] = field(default_factory=dict)  # What a document calls its cells.
    echo: bool = True  # Whether Python prints a cell's last value. A table takes milliseconds.

    def all_files(self) -> dict[str, bytes]:
        """The assignment's files, then the student's that neither replace one nor stray."""
        paths = {name: PurePosixPath(name) for name in self.files if "\0" not in name}
        return dict(self.data) | {
            name: self.files[name]
            for name, path in paths.items()
            if not (path.is_absolute() or ".." in path.parts or path.name in self.data)
        }

    def write_files(self, folder: Path, owner: int | None) -> None:
        for name, content in self.all_files().items():
            try:
                (folder / name).parent.mkdir(parents=True, exist_ok=True)
                (folder / name).write_bytes(content)
            except OSError as error:
                if error.errno not in _BAD_NAME or name in self.data:
                    raise GraderError(f"Could not write to {folder}: {error}.") from error
        if owner is not None:
            for path in folder.rglob("*"):
                os.chown(path, owner, owner)
