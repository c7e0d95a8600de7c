"""Paths become one Upload for each student."""

import re
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from graders.errors import GraderError, UnreadableError
from graders.grading.submission import Origin, Person
from graders.intake import limits
from graders.intake.attempts import latest_attempts
from graders.intake.entries import (
    ATTACHMENT,
    BUNDLE,
    SCRIPT,
    Entry,
    Listing,
    file_entry,
    list_folder,
    list_zip,
    tidy,
)
from graders.intake.exports import claim_files
from graders.intake.reading import Upload

_SUFFIX = re.compile(r"(\.ipynb|\.py)?\.[^.]*$", re.IGNORECASE)
_UNSAFE = re.compile(
    r'[\x00-\x1f\x7f/\\:*?"<>|]|^\.|[. ]$|^(?=(con|prn|aux|nul|(com|lpt)\d)$)', re.I
)
_KEY_BYTES = 120
_MOST_WORKS_OF_ONE_STUDENT = 5


def find_uploads(paths: Sequence[Path]) -> list[Upload]:
    """One upload a student, sorted, from files, folders and bulk downloads. Opens no notebook."""
    uploads: list[Upload] = []
    loose: dict[Path, Listing] = defaultdict(list)
    for place, path in {path.resolve(): path for path in paths}.items():
        if not path.exists():
            raise GraderError(f"{path} does not exist. Give a submission, a folder or a download.")
        file = [(tidy(path.name), file_entry(place))]
        listing = list(list_folder(place)) if path.is_dir() else _unpacked(file)
        # A zip that is the only path is likelier a small class than one student's drafts.
        is_small_class = len(paths) == 1 and (not listing or _count(BUNDLE, listing) > 1)
        if not (path.is_dir() or is_small_class or (listing != file and _is_class(listing))):
            loose[path.parent] += file
        elif found := _uploads_in(listing):
            uploads += found
        else:
            raise GraderError(f"{path} holds no submissions.")
    for files in loose.values():
        uploads += _uploads_in(files)
    return _with_unique_keys(uploads)


def _uploads_in(listing: Listing, depth: int = 0) -> list[Upload]:
    """Where all the work is in one subfolder or zip, that may be the class and not a student."""
    claimed, rest = claim_files(listing)
    uploads = _by_file_name(rest)
    worked = [upload for upload in uploads if _count_works(upload.entries)] or uploads
    if not claimed and len(worked) == 1 and depth < limits.FOLDER_DEPTH:
        inside = _unpacked([(name, entry) for name, entry in worked[0].entries if name])
        if _is_class(inside):
            uploads.remove(worked[0])
            uploads += _uploads_in(inside, depth + 1)
    return [*latest_attempts(claimed), *uploads]


def _unpacked(files: Listing) -> Listing:
    """The members of a lone zip on disk, and without the folders that zipping puts around them."""
    if len(files) == 1:
        name, entry = files[0]
        if name.lower().endswith(".zip") and not (entry.member or entry.refusal):
            with suppress(UnreadableError):  # It keeps a row, where reading it gives the cause.
                files = list_zip(entry.container, limits.DOWNLOAD_INDEX_BYTES)
    for _ in range(limits.FOLDER_DEPTH):
        tops = {name.partition("/")[0] if "/" in name else None for name, _ in files}
        if len(tops) != 1 or None in tops or _is_download(files):
            break
        files = [(inner, entry) for name, entry in files if (inner := name.partition("/")[2])]
    return files


def _is_class(listing: Listing) -> bool:
    return _count_works(listing) > _MOST_WORKS_OF_ONE_STUDENT or _is_download(listing)


def _is_download(listing: Listing) -> bool:
    claims, _ = claim_files(listing)
    return bool(claims)


def _count_works(files: Sequence[tuple[str, Entry]]) -> int:
    return _count(BUNDLE, files) or _count(SCRIPT, files)


def _count(kind: re.Pattern[str], files: Sequence[tuple[str, Entry]]) -> int:
    return sum(bool(kind.search(name)) for name, _ in files)


def _by_file_name(listing: Listing) -> list[Upload]:
    """A subfolder is a student and so is a file, but a PDF or photo joins the work of its name."""
    folders: dict[str, Listing] = defaultdict(list)
    files: Listing = []
    for name, entry in listing:
        top, slash, inner = name.partition("/")
        if slash:
            # A path that leaves the zip stays whole, so that reading refuses it.
            folders[top].append((name if top in ("", "..") else inner, entry))
        else:
            files.append((name, entry))
    # A hidden folder with no work in it is some tool's.
    works = [(top, held) for top, held in folders.items() if top[:1] != "." or _count_works(held)]
    by_stem = dict(works)
    for name, entry in sorted(files, key=lambda file: (bool(ATTACHMENT.search(file[0])), file[0])):
        stem = _SUFFIX.sub("", name)
        if ATTACHMENT.search(name) and stem in by_stem:
            by_stem[stem].append((name, entry))
        else:
            works.append((stem, [(name, entry)]))
            by_stem.setdefault(*works[-1])
    return [Upload(Origin(stem), tuple(entries)) for stem, entries in works]


def _with_unique_keys(uploads: list[Upload]) -> list[Upload]:
    keys = [_file_name(upload.origin.student) for upload in uploads]
    reserved = {key.casefold() for key in keys}
    last_number: dict[str, int] = {}
    unique = []
    for key, upload in zip(keys, uploads, strict=True):
        origin = replace(upload.origin, student=key)
        folded = key.casefold()
        number = last_number.get(folded, 0) + 1
        if number > 1:
            while f"{folded}-{number}" in reserved:
                number += 1
            origin = _renamed(upload, key, number)
        last_number[folded] = number
        return_name = (number == 1 and upload.return_name) or f"{origin.student}.html"
        unique.append(replace(upload, origin=origin, return_name=return_name))
    return sorted(unique, key=lambda upload: upload.origin.student.casefold())


def _renamed(upload: Upload, key: str, number: int) -> Origin:
    """The roster must still see the name that the file had, and so report both submissions."""
    origin = upload.origin
    held = ", ".join(name for name, _ in upload.entries[:3])
    notes = (*origin.notes, f"another submission is also named {key}; this one holds {held}")
    people = origin.people or (Person(origin.student),)
    return replace(origin, student=f"{key}-{number}", people=people, notes=notes)


def _file_name(student: str) -> str:
    short = tidy(student.replace("/", "_")).encode()[:_KEY_BYTES].decode(errors="ignore")
    return _UNSAFE.sub("_", short.strip()) or "_"
