"""Paths become one Upload for each student."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from graders.errors import GraderError, UnreadableError
from graders.grading.submission import Origin, Person
from graders.intake import limits
from graders.intake.attempts import BUNDLE, latest_attempts
from graders.intake.entries import Listing, file_entry, list_folder, list_zip, tidy
from graders.intake.exports import claim_files
from graders.intake.reading import ATTACHMENT
from graders.intake.scripts import SCRIPT
from graders.intake.upload import Upload

_SUFFIX = re.compile(r"(\.ipynb|\.py)?\.[^.]*$", re.IGNORECASE)
_UNSAFE = re.compile(
    r'[\x00-\x1f\x7f/\\:*?"<>|]|^\.|[. ]$|^(?=(con|prn|aux|nul|(com|lpt)\d)$)', re.I
)
_KEY_BYTES = 120
_MOST_WORKS_OF_ONE_STUDENT = 5


def find_uploads(paths: Sequence[Path]) -> list[Upload]:
    """One upload a student, sorted, from files, folders and bulk downloads. Opens no notebook."""
    uploads: list[Upload] = []
    loose: Listing = []
    for path in {path.resolve(): path for path in paths}.values():
        if not path.exists():
            raise GraderError(f"{path} does not exist. Give a submission, a folder or a download.")
        if path.is_dir():
            found = _uploads_in(list(list_folder(path.resolve())))
        elif listing := _class_in_zip(path, alone=len(paths) == 1):
            found = _uploads_in(listing)
        else:
            loose.append((tidy(path.name), file_entry(path.resolve())))
            continue
        if not found:
            raise GraderError(f"{path} holds no submissions.")
        uploads += found
    return _with_unique_keys(uploads + _uploads_in(loose))


def _class_in_zip(path: Path, alone: bool) -> Listing:
    """The members of a zip that holds a class's work. Nothing for any other file."""
    if path.suffix.lower() != ".zip":
        return []
    try:
        listing = list_zip(path.resolve(), limits.DOWNLOAD_INDEX_BYTES)
    except UnreadableError:
        return []  # It keeps a row, where reading it gives the cause.
    if alone and not listing:
        raise GraderError(f"{path} holds no submissions.")
    listing = _unwrapped(listing)
    notebooks = sum(bool(BUNDLE.search(name)) for name, _ in listing)
    works = notebooks or sum(bool(SCRIPT.search(name)) for name, _ in listing)
    several = works > (1 if alone and notebooks else _MOST_WORKS_OF_ONE_STUDENT)
    return listing if several or claim_files(listing)[0] else []


def _unwrapped(listing: Listing) -> Listing:
    """Without the folder that unzipping or zipping again puts around a download."""
    tops = {name.partition("/")[:2] for name, _ in listing}
    if len(tops) != 1 or not tops.pop()[1] or claim_files(listing)[0]:
        return listing
    return [(inner, entry) for name, entry in listing if (inner := name.partition("/")[2])]


def _uploads_in(listing: Listing) -> list[Upload]:
    claims, rest = claim_files(listing)
    if not claims and (wrapped := claim_files(_unwrapped(listing)))[0]:
        claims, rest = wrapped
    return [*latest_attempts(claims), *_by_file_name(rest)]


def _by_file_name(listing: Listing) -> Iterator[Upload]:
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
    works = list(folders.items())
    by_stem = dict(works)
    for name, entry in sorted(files, key=lambda item: (_is_printout(item[0]), item[0])):
        stem = _SUFFIX.sub("", name)
        if _is_printout(name) and stem in by_stem:
            by_stem[stem].append((name, entry))
        else:
            works.append((stem, [(name, entry)]))
            by_stem.setdefault(*works[-1])
    return (Upload(Origin(stem), tuple(entries)) for stem, entries in works)


def _is_printout(name: str) -> bool:
    return bool(ATTACHMENT.search(name)) or name.lower().endswith(".html")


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
