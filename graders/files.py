"""Write a file whole or not at all, and a zip with the same bytes on any day and system."""

import io
import os
import threading
import zipfile
from collections.abc import Iterable, Iterator, Mapping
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
        if durable and os.name == "posix":  # The new name lies in the folder.
            _flush(path.parent)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from error
    finally:
        partial.unlink(missing_ok=True)


def _flush(folder: Path) -> None:
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


def write_whole(path: Path, contents: bytes | str, durable: bool = False) -> None:
    """A file that already holds `contents` is left as it is."""
    data = contents.encode(errors="replace") if isinstance(contents, str) else contents
    if not (path.is_file() and path.stat().st_size == len(data) and path.read_bytes() == data):
        with writing_whole(path, durable) as stream:
            stream.write(data)


def write_zip(stream: BinaryIO, files: Iterable[tuple[str, bytes | str]]) -> None:
    """Members have no date, and scripts are executable."""
    with zipfile.ZipFile(stream, "w") as archive:
        for name, contents in files:
            member = zipfile.ZipInfo(name)
            member.create_system = 3  # Unix, so that the mode is honoured.
            member.external_attr = (0o100755 if contents[:2] in ("#!", b"#!") else 0o100644) << 16
            archive.writestr(member, contents, zipfile.ZIP_DEFLATED)


def zipped(files: Mapping[str, bytes | str]) -> bytes:
    packed = io.BytesIO()
    write_zip(packed, files.items())
    return packed.getvalue()
