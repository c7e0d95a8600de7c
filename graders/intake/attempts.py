"""A student's attempts become one Upload."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from datetime import datetime

from graders.intake.entries import Entry
from graders.intake.exports import Claim, Claimed
from graders.intake.reading import ATTACHMENT
from graders.intake.scripts import SCRIPT
from graders.intake.upload import Upload

BUNDLE = re.compile(r"\.(ipynb(\.json|\.txt)?|zip|qmd|rmd)$", re.IGNORECASE)
"""The name of a file that stands for a whole piece of work, as a script may not."""
_CANVAS_COPY = re.compile(r"^([^.]+)-\d\d?(?=\.)")


def latest_attempts(claimed: Claimed) -> Iterator[Upload]:
    students: dict[str, dict[datetime | None, Claimed]] = defaultdict(dict)
    for file in claimed:
        origin = file[0].origin
        students[origin.student].setdefault(origin.submitted_at, []).append(file)
    for attempts in students.values():
        times = sorted(attempts, key=lambda time: time.isoformat() if time else "", reverse=True)
        yield _merged([attempts[time] for time in times])


def _merged(attempts: list[Claimed]) -> Upload:
    """The newest work, with what came in other attempts: a PDF or a helper is often sent apart."""
    files: list[tuple[str, Entry]] = []
    for attempt in attempts:
        newer = {name for name, _ in files}
        stems = {_stem(name) for name in newer if SCRIPT.search(name)}
        replaced = any(map(BUNDLE.search, newer))
        files += [
            (name, entry)
            for _, name, entry in attempt
            if name and name not in newer
            if not (BUNDLE.search(name) and (replaced or _stem(name) in stems))
        ]
    graded = next(filter(_has_code, attempts), attempts[0])
    claim: Claim = graded[0][0]
    which = "the latest" if graded is attempts[0] else "the latest with code"
    notes = (f"{which} of {len(attempts)} attempts was graded",) if len(attempts) > 1 else ()
    if claim.origin.late is not None:
        files += _names_before_canvas(dict(files))
    return Upload(replace(claim.origin, notes=notes), tuple(files), claim.return_name)


def _has_code(attempt: Claimed) -> bool:
    return any(BUNDLE.search(name) or SCRIPT.search(name) for _, name, _ in attempt)


def _stem(name: str) -> str:
    return name.partition(".")[0].lower()


def _names_before_canvas(files: dict[str, Entry]) -> list[tuple[str, Entry]]:
    """Canvas renames a second helper.py to helper-1.py, and the notebook knows nothing of it."""
    needed = (name for name in files if not (BUNDLE.search(name) or ATTACHMENT.search(name)))
    former = {_CANVAS_COPY.sub(r"\1", name): files[name] for name in sorted(needed)}
    return [(name, entry) for name, entry in former.items() if name not in files]
