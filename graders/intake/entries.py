"""Files in a folder or a zip, listed now and read later, and what their names say."""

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
from pathlib import Path
from typing import IO, BinaryIO, cast

from graders.errors import UnreadableError
from graders.intake import limits
from graders.intake.limits import RefusedError

BUNDLE = re.compile(r"\.(ipynb(\.json|\.txt)?|zip|qmd|rmd)$", re.IGNORECASE)
"""The name of a file that stands for a whole piece of work, as a script may not."""
SCRIPT = re.compile(r"\.(py|r|qmd|rmd)(\.txt)?$", re.IGNORECASE)
ATTACHMENT = re.compile(
    r"\.(pdf|png|jpe?g|heic|heif|gif|webp|tiff?|bmp|docx?|odt|rtf|pages|html?)$", re.IGNORECASE
)

# A student may be called venv, or have a name that starts with a dot, so neither is enough.
_CLUTTER = re.compile(
    r"""(?:^|/)(?:
        __macosx | __pycache__ | __zip_filename__ | desktop\.ini | thumbs\.db
      | (?:\._|\.~|~\$)[^/]*
      | (?!\.ipynb$)\.[^. /]+$  # Such as .DS_Store, and otter's pickled log.
      | \.(?:git|history|ipynb_checkpoints|trash[^/]*|venv|virtual_documents)
      | venv/(?:bin|etc|include|lib|lib64|scripts|share|pyvenv\.cfg)
      | renv/(?:library|staging|activate\.r|settings\.\w+)
      | lib(?:/python[\d.]+)?/site-packages
      | node_modules/[^/]+(?=/)
    )(?=/|$)""",
    re.IGNORECASE | re.VERBOSE,
)
_ZIP_FAULTS = (zipfile.BadZipFile, zlib.error, struct.error, EOFError, OverflowError, ValueError)
_ENCRYPTED, _UTF8_NAME = 0x1, 0x800


@dataclass(frozen=True, slots=True)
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
    """Whether a computer, not a student, put a file there. A folder's name ends in `/`."""
    return bool(_CLUTTER.search(name))


def tidy(name: str) -> str:
    """One spelling of a path, whichever system wrote it."""
    name = name.encode(errors="xmlcharrefreplace").decode()  # Names not in UTF-8 stay distinct.
    name = unicodedata.normalize("NFC", name).replace("\\", "/")
    root = "/" if name.startswith("/") else ""
    return root + "/".join(part for part in name.split("/") if part not in ("", "."))


def file_entry(path: Path) -> Entry:
    status = path.lstat()
    refusal = "" if stat.S_ISREG(status.st_mode) else _not_a_file(tidy(path.name))
    return Entry(path, status.st_size, refusal=refusal)


def list_folder(folder: Path, prefix: str = "") -> Iterator[tuple[str, Entry]]:
    """Folders are listed as well as files, so that the owner of an empty one keeps a row."""
    try:
        for path in sorted(folder.iterdir()):
            name = prefix + tidy(path.name)
            is_folder = path.is_dir() and not path.is_symlink()
            if is_folder and name.count("/") <= 2 * limits.FOLDER_DEPTH:
                if not is_clutter(f"{name}/"):
                    yield f"{name}/", NOTHING
                    yield from list_folder(path, f"{name}/")
            elif not is_clutter(name):
                yield name, file_entry(path)
    except OSError as fault:
        yield f"{prefix}?", Entry(b"", 0, refusal=f"A folder cannot be opened: {fault.strerror}.")


def list_zip(container: Path | bytes, index_limit: int = limits.ZIP_INDEX_BYTES) -> Listing:
    try:
        with _open(container) as stream, zipfile.ZipFile(_Capped(stream, index_limit)) as archive:
            members = archive.infolist()
    except (*_ZIP_FAULTS, NotImplementedError, OSError) as fault:
        raise UnreadableError("The zip is damaged or cut off. Make it again.") from fault
    listing: Listing = []
    for member in members:
        name = _member_name(member)
        if clutter := _CLUTTER.search(name):
            # Its folder stays, so that one who handed in nothing else keeps a row.
            name = name[: name.rfind("/", 0, clutter.end()) + 1]
        if name.endswith("/"):
            listing.append((name, NOTHING))
        elif name:
            entry = Entry(container, member.file_size, member, _refusal(name, member))
            listing.append((name, entry))
    return listing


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
    name = tidy(name)
    return f"{name}/" if name and member.filename.endswith(("/", "\\")) else name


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
