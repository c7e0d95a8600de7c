"""Write a file whole or not at all."""

import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

PARTIAL = ".*.partial"  # What a killed writer can leave behind.


@contextmanager
def writing_whole(path: Path, durable: bool = False) -> Iterator[BinaryIO]:
    """Readers see the old file or the new one, even if the writer is killed or the disk fills.

    What cannot be made again should be `durable`, which also outlasts a power cut.
    """
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(PARTIAL.replace("*", str(threading.get_native_id())))
    try:
        with partial.open("wb") as stream:
            yield stream
            if durable:
                stream.flush()
                os.fsync(stream.fileno())
        partial.replace(path)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from error
    finally:
        partial.unlink(missing_ok=True)


def write_whole(path: Path, contents: bytes | str, durable: bool = False) -> None:
    """A file that already holds `contents` is left as it is."""
    data = contents.encode(errors="replace") if isinstance(contents, str) else contents
    if not (path.is_file() and path.stat().st_size == len(data) and path.read_bytes() == data):
        with writing_whole(path, durable) as stream:
            stream.write(data)
