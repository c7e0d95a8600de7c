"""Where the caller's files appear in the container: at their own paths, under /host."""

import os
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path, PurePath, PurePosixPath

HOST = PurePosixPath("/host")


def inside(path: PurePath) -> PurePosixPath:
    r"""/home/a becomes /host/home/a, and C:\a becomes /host/C/a."""
    drive = path.drive.replace(":", "").replace("\\", "/").strip("/")
    return HOST.joinpath(drive, *path.parts[1:])


@dataclass
class Mounts:
    sources: dict[PurePosixPath, Path] = field(default_factory=dict)
    writable: set[PurePosixPath] = field(default_factory=set)

    def read(self, path: Path) -> str:
        """Mount `path`, and return what the container should call it."""
        source = path.resolve()
        target = inside(source)
        if path.is_symlink() and path.is_file():  # The link's own name is the student's.
            target = HOST / "links" / str(len(self.sources)) / path.name
        if source.exists():  # If not, the command itself says so.
            self.sources[target] = source
        has_no_link = target == inside(Path(os.path.abspath(path)))  # noqa: PTH100
        return path.as_posix() if has_no_link and not path.is_absolute() else str(target)

    def write(self, folder: Path) -> str:
        folder.resolve().mkdir(mode=0o700, parents=True, exist_ok=True)
        self.writable.add(inside(folder.resolve()))
        return self.read(folder)

    def options(self) -> list[str]:
        return [
            f"--mount=type=bind,{_quoted(f'source={source}')},{_quoted(f'target={target}')}"
            + ("" if target in self.writable else ",readonly")
            for target, source in sorted(self._fewest().items())
        ]

    def _fewest(self) -> dict[PurePosixPath, Path]:
        """A class given as `folder/*.ipynb` takes one mount, as a command line has a limit."""
        files = Counter(target.parent for target, path in self.sources.items() if path.is_file())
        return dict(
            (target.parent, source.parent)
            if source.is_file() and files[target.parent] > 1
            else (target, source)
            for target, source in self.sources.items()
        )


def _quoted(text: str) -> str:
    """Both engines read a mount as one row of CSV."""
    return '"' + text.replace('"', '""') + '"'
