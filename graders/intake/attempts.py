"""A student's attempts become one Upload."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import PurePosixPath

from graders.errors import UnreadableError
from graders.intake import limits
from graders.intake.entries import ATTACHMENT, BUNDLE, SCRIPT, Entry, Listing, list_zip
from graders.intake.exports import Claim
from graders.intake.reading import Upload, is_read

_CANVAS_COPY = re.compile(r"^([^.]+)-\d\d?(?=\.)")


def latest_attempts(claims: Iterable[Claim]) -> Iterator[Upload]:
    students: dict[str, dict[str, list[Claim]]] = defaultdict(lambda: defaultdict(list))
    for claim in claims:
        students[claim.origin.student][f"{claim.origin.submitted_at}"].append(claim)
    for by_time in students.values():
        attempts = [by_time[time] for time in sorted(by_time, reverse=True)]
        graded, origin, files = attempts[0], attempts[0][0].origin, _files(attempts[0])
        if len(attempts) > 1:
            graded, files = next(filter(_has_code, attempts), graded), _merged(attempts)
            which = "the latest" if graded is attempts[0] else "the latest with code"
            note = f"{which} of {len(attempts)} attempts was graded"
            origin = replace(graded[0].origin, notes=(note,))
        if origin.late is not None:  # Only Canvas says.
            files += _names_before_canvas(dict(files))
        yield Upload(origin, tuple(files), graded[0].return_name)


def _merged(attempts: list[list[Claim]]) -> Listing:
    """The newest work, with what came in other attempts: a PDF or a helper is often sent apart."""
    files: Listing = []
    for attempt in attempts:
        newer = {name for name, _ in files}
        scripts = {_stem(name) for name in newer if SCRIPT.search(name)}
        has_bundle = any(_is_bundle(*file) for file in files)
        for name, entry in _files(attempt):
            is_bundle = _is_bundle(name, entry)
            if is_bundle and (has_bundle or _stem(name) in scripts):
                continue
            if name not in newer:
                files.append((name, entry))
            elif is_bundle or ATTACHMENT.search(name):  # A phone gives every photo the same name.
                files.append((f"earlier-{PurePosixPath(name).name}", entry))
    return files


def _files(attempt: list[Claim]) -> Listing:
    return [(name, entry) for claim in attempt for name, entry in claim.files if is_read(name)]


def _has_code(attempt: list[Claim]) -> bool:
    return any(SCRIPT.search(name) or _is_bundle(name, entry) for name, entry in _files(attempt))


def _is_bundle(name: str, entry: Entry) -> bool:
    """Whether it stands for a whole piece of work, as a zip of photos or data does not."""
    if name.lower().endswith(".zip") and entry.size <= limits.SUBMISSION_BYTES:
        with suppress(UnreadableError):
            inside = (member for member, _ in list_zip(entry.read()) if is_read(member))
            return any(BUNDLE.search(member) or SCRIPT.search(member) for member in inside)
    return bool(BUNDLE.search(name))


def _stem(name: str) -> str:
    return name.partition(".")[0].lower()


def _names_before_canvas(files: dict[str, Entry]) -> list[tuple[str, Entry]]:
    """Canvas renames a second helper.py to helper-1.py, and the notebook knows nothing of it."""
    needed = (name for name in files if not (BUNDLE.search(name) or ATTACHMENT.search(name)))
    former = {_CANVAS_COPY.sub(r"\1", name): files[name] for name in sorted(needed)}
    return [(name, entry) for name, entry in former.items() if name not in files]
