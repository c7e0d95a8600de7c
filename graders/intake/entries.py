"""Files in a folder or a zip, listed now and read later."""

import io
import os
import re
import stat
import struct
import unicodedata
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import IO, BinaryIO, cast

from graders.errors import UnreadableError
from graders.intake import limits
from graders.intake.limits import RefusedError

_CLUTTER = {"__macosx", "__pycache__", "__zip_filename__", "desktop.ini", "thumbs.db"}
_INSTALLED = {"node_modules", "site-packages", "venv", "renv"}
# A student with one name may be enrolled as ". Name", which is not a hidden file.
_HIDDEN = re.compile(r"\.[^. ]|~\$")
_ZIP_FAULTS = (zipfile.BadZipFile, zlib.error, struct.error, EOFError, OverflowError, ValueError)
_ENCRYPTED, _UTF8_NAME = 0x1, 0x800


@dataclass(frozen=True)
class Entry:
    """A file on disk, or a member of a zip on disk or in memory."""

    container: Path | bytes
    size: int
    member: zipfile.ZipInfo | None = None
    refusal: str = ""

    def read(self) -> bytes:
        with self.open() as stream:
            return stream.read(self.size)

    @contextmanager
    def open(self) -> Iterator[IO[bytes]]:
        if self.refusal:
            raise RefusedError(self.refusal)
        try:
            with _open(self.container) as stream:
                yield _inflating(stream, self.member) if self.member else stream
        except _ZIP_FAULTS as fault:
            raise UnreadableError("The zip is damaged. Make it again and resubmit.") from fault
        except OSError as fault:
            raise UnreadableError(f"A file cannot be opened: {fault.strerror}.") from fault


NOTHING = Entry(b"", 0)  # Stands for a folder.

Listing = list[tuple[str, Entry]]
"""Entries with their relative paths, written with `/`. A zip may repeat a path."""


def is_clutter(name: str) -> bool:
    """Whether a path is something that a computer, not a student, put there."""
    parts = name.lower().split("/")
    return any(part in _CLUTTER or part in _INSTALLED or _HIDDEN.match(part) for part in parts)


def tidy(name: str) -> str:
    """One spelling of a path, whichever system wrote it."""
    name = unicodedata.normalize("NFC", name.encode(errors="replace").decode()).replace("\\", "/")
    root = "/" if name.startswith("/") else ""
    return root + "/".join(part for part in name.split("/") if part not in ("", "."))


def file_entry(path: Path) -> Entry:
    status = path.lstat()
    refusal = "" if stat.S_ISREG(status.st_mode) else _not_a_file(tidy(path.name))
    return Entry(path, status.st_size, refusal=refusal)


def list_folder(folder: Path, depth: int = 0) -> Iterator[tuple[str, Entry]]:
    """The files under a folder. An empty folder is listed too, so that its owner keeps a row."""
    try:
        with os.scandir(folder) as scan:
            children = sorted(scan, key=lambda child: child.name)
        for child in children:
            name, path = tidy(child.name), Path(child.path)
            if is_clutter(name):
                continue
            if child.is_dir(follow_symlinks=False) and depth <= limits.FOLDER_DEPTH + 2:
                inside = list_folder(path, depth + 1)
                # A class may have any number of files, but one student's are cut off at the limit.
                found = list(islice(inside, limits.FILES + 1 if depth > 1 else None))
                yield from ((f"{name}/{below}", entry) for below, entry in found or [("", NOTHING)])
            else:
                yield name, file_entry(path)
    except OSError as fault:
        yield "?", Entry(b"", 0, refusal=f"A folder cannot be opened: {fault.strerror}.")


def list_zip(container: Path | bytes, index_limit: int = limits.ZIP_INDEX_BYTES) -> Listing:
    try:
        with _open(container) as stream, zipfile.ZipFile(_Capped(stream, index_limit)) as archive:
            members = archive.infolist()
    except (*_ZIP_FAULTS, NotImplementedError, OSError) as fault:
        raise UnreadableError("The zip is damaged or cut off. Make it again.") from fault
    named = ((_member_name(member), member) for member in members)
    return [
        (f"{name}/", NOTHING)
        if member.filename.endswith(("/", "\\"))
        else (name, Entry(container, member.file_size, member, _refusal(name, member)))
        for name, member in named
        if name and not is_clutter(name)
    ]


class _Capped:
    """zipfile loads a zip's whole index in one read, so capping reads caps its time and memory."""

    def __init__(self, stream: BinaryIO, limit: int) -> None:
        self._stream, self._limit = stream, limit
        self.seek, self.tell = stream.seek, stream.tell

    def read(self, size: int = -1, /) -> bytes:
        limits.require_within(size, self._limit, "The zip lists too many files. Zip fewer.")
        return self._stream.read(size)


def _open(container: Path | bytes) -> BinaryIO:
    return container.open("rb") if isinstance(container, Path) else io.BytesIO(container)


def _member_name(member: zipfile.ZipInfo) -> str:
    name = member.filename
    if not member.flag_bits & _UTF8_NAME:
        with suppress(UnicodeError):  # macOS and Canvas write UTF-8 names without the flag.
            name = name.encode("cp437").decode()
    return tidy(name)


def _refusal(name: str, member: zipfile.ZipInfo) -> str:
    if stat.S_ISLNK(member.external_attr >> 16):
        return _not_a_file(name)
    if member.flag_bits & _ENCRYPTED:
        return "The zip has a password. Make it again without one."
    # Only these two methods can be unpacked a bounded piece at a time.
    if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        return "The zip uses an unusual compression. Make it again with the standard one, Deflate."
    return ""


def _not_a_file(name: str) -> str:
    return f"{name[:200]} is a link or a device, not a file. Hand in the file itself."


def _inflating(stream: BinaryIO, member: zipfile.ZipInfo) -> IO[bytes]:
    """Go straight to the member: ZipFile would load the index again for every student."""
    stream.seek(member.header_offset)
    name_length, extra_length = struct.unpack("<26xHH", stream.read(30))
    stream.seek(name_length + extra_length, os.SEEK_CUR)
    return cast(IO[bytes], zipfile.ZipExtFile(stream, "r", member))
