"""Write a file whole or not at all."""

import os
from pathlib import Path


def write_whole(path: Path, contents: bytes | str) -> None:
    """Readers see the old file or the new one, even if the writer is killed or the disk fills."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{os.getpid()}.partial")
    try:
        partial.write_bytes(contents.encode() if isinstance(contents, str) else contents)
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)
