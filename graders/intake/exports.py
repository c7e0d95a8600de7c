"""What the names in a bulk download say about whose files they are."""

import os
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime

from graders.errors import UnreadableError
from graders.grading.submission import Origin, Person
from graders.intake.entries import BUNDLE, NOTHING, SCRIPT, Entry, Listing
from graders.intake.gradescope import METADATA, gradescope_origins
from graders.sheets import decode

_LONGEST_NAME = 600
_RECEIPT_BYTES = 1_000_000

# A group's name may end in "_1", so a longer number is tried first as the user's id.
_CANVAS = [
    re.compile(
        rf"(?P<name>[^A-Z\s]*?)(?P<late>_LATE|_late)?_(?P<user>[1-9]\d{digits})_"
        r"(?:(?P<attachment>[1-9]\d*)_(?!\d\dT\d\d_)(?P<file>.+)|(?P<page>(?:text|link)\.html))"
    )
    for digits in ("{2,}", "*")
]
_CANVAS_ANONYMOUS = re.compile(
    r"(?P<late>LATE_)?(?P<name>anon)_(?P<user>[A-Za-z0-9]{5})_"
    r"(?:(?P<attachment>\d+)_(?P<file>.+)|(?P<page>(?:text|link)\.html))"
)
_MOODLE = re.compile(r"(?P<name>.*?)(?:_(?P<id>\d*))?_assignsubmission_[a-z]+(?:_(?P<file>.*))?")
_BLACKBOARD = re.compile(
    r"(?P<head>.+?)_(?:attempt|poging|Versuch|tentative|intento|tentativa)_"
    r"(?P<time>\d{4}(?:-\d\d){5})(?:_(?P<file>.+)|\.txt)"
)
_BRIGHTSPACE = re.compile(
    r"(?P<folder>(?P<id>\d+)-\d+ - (?P<name>.+?) - "
    r"(?P<time>(?:(?! - ).){0,30}\b20\d\d\b(?:(?! - ).){0,30}))(?: - (?P<file>.+))?"
)
_BRIGHTSPACE_CLOCK = re.compile(r"\s(\d\d?)[_.]?(\d\d)(?=\s?[AP]M$|$)", re.IGNORECASE)
# 01/02/2030 could be either of two days, and a day alone is no time.
_MONTH = "jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec"
_PLAIN_TIME = re.compile(rf"(\d{{4}}-\d\d-\d\d|.*({_MONTH}).*20\d\d).*\d:\d\d", re.IGNORECASE)


@dataclass(frozen=True)
class Claim:
    """Whose a file or folder at the top of a download is."""

    origin: Origin
    file_name: str = ""  # As the student named it; nothing for a folder or a receipt.
    return_name: str = ""
    files: Listing = field(default_factory=list)  # By their paths within the owner's submission.


_Tops = dict[str, Entry]


def claim_files(listing: Listing) -> tuple[list[Claim], Listing]:
    """The files that an LMS named, and the rest."""
    tops = {name.partition("/")[0]: entry for name, entry in listing}
    tops = {name: entry for name, entry in tops.items() if len(name) <= _LONGEST_NAME}
    layouts = (_gradescope, _moodle, _blackboard, _brightspace, _canvas)
    claims = next(filter(None, (dict(layout(tops)) for layout in layouts)), {})
    rest: Listing = []
    for name, entry in listing:
        top, slash, inner = name.partition("/")
        if claim := claims.get(top):
            claim.files.append((f"{claim.file_name}{slash}{inner}".removeprefix("/"), entry))
        elif not (claims and name in (METADATA, "index.html")):
            rest.append((name, entry))
    return list(claims.values()), rest


def _matches(match: Callable[[str], re.Match[str] | None], tops: _Tops) -> list[re.Match[str]]:
    return [found for name in tops if (found := match(name))]


def _gradescope(tops: _Tops) -> Iterator[tuple[str, Claim]]:
    if METADATA in tops:
        for name, origin in gradescope_origins(tops[METADATA]):
            yield name, Claim(origin, name if name.endswith(".pdf") else "")


def _canvas(tops: _Tops) -> Iterator[tuple[str, Claim]]:
    files = _matches(_canvas_name, tops)
    for found in files if 2 * len(files) >= len(tops) and _is_canvas(files) else ():
        name, user = found["name"], found["user"]
        people = () if found.re is _CANVAS_ANONYMOUS else (Person(name, system_id=user),)
        origin = Origin(f"{name}_{user}", people, late=bool(found["late"]))
        file = found["file"] or found["page"]
        yield found[0], Claim(origin, file, f"{found[0].removesuffix(file)}feedback.html")


def _is_canvas(files: list[re.Match[str]]) -> bool:
    """Names such as hw_2024_10_a.py fit the pattern too, and must not become one student's."""
    attachments = [found["attachment"] for found in files if found["attachment"]]
    senders = {(found["name"], found["user"]) for found in files}
    users = {user for _, user in senders}
    names = {user if name == "anon" else name for name, user in senders}
    bundles = [found for found in files if BUNDLE.search(found[0])]
    works = bundles or [found for found in files if SCRIPT.search(found[0])]
    return (
        len(set(attachments)) == len(attachments)
        and len(senders) == len(users)
        and (len(names) > 1 or len(works) <= len(users))
    )


def _canvas_name(name: str) -> re.Match[str] | None:
    return next(filter(None, (p.fullmatch(name) for p in (_CANVAS_ANONYMOUS, *_CANVAS))), None)


def _moodle(tops: _Tops) -> Iterator[tuple[str, Claim]]:
    for found in _matches(_MOODLE.fullmatch, tops):
        name, number = found["name"], found["id"] or ""
        origin = Origin(f"{name}_{number}".rstrip("_"), (Person(name, system_id=number),))
        return_name = f"{name}_{number}_assignsubmission_file_feedback.html"
        yield found[0], Claim(origin, found["file"] or "", return_name)


def _blackboard(tops: _Tops) -> Iterator[tuple[str, Claim]]:
    files = _matches(_BLACKBOARD.fullmatch, tops)
    receipts = {found["head"]: tops[found[0]] for found in files if not found["file"]}
    heads = list({found["head"] for found in files})
    # Both the title and a username may hold underscores. What all names share is the title.
    title = os.path.commonprefix(heads).rpartition("_")[0]  # noqa: RUF071
    people = {head: _blackboard_person(head, title, receipts.get(head, NOTHING)) for head in heads}
    for found in files:
        person = people[found["head"]]
        time = written_time("{}-{}-{} {}:{}:{}".format(*found["time"].split("-")))
        yield found[0], Claim(Origin(person.system_id, (person,), time), found["file"] or "")


def _blackboard_person(head: str, title: str, receipt: Entry) -> Person:
    with suppress(UnreadableError):
        text = decode(receipt.read()) if receipt.size <= _RECEIPT_BYTES else ""
        named = re.match(r"[^:\n]{1,40}: *(.{0,300}) \((.{1,200})\)", text)
        if named and head.endswith(f"_{named[2]}"):
            return Person(named[1], system_id=named[2])
    username = head.removeprefix(f"{title}_")
    return Person(username, system_id=username)


def _brightspace(tops: _Tops) -> Iterator[tuple[str, Claim]]:
    for found in _matches(_BRIGHTSPACE.fullmatch, tops):
        time = written_time(_BRIGHTSPACE_CLOCK.sub(r" \1:\2", found["time"]))
        # Attempts whose order is unknown each keep a row.
        key = f"{found['name']}_{found['id']}" + ("" if time else f" {found['time']}")
        origin = Origin(key, (Person(found["name"], system_id=found["id"]),), time)
        yield found[0], Claim(origin, found["file"] or "", f"{found['folder']}/feedback.html")


def written_time(text: str) -> datetime | None:
    """A time with its month in English or its year first. None for anything else."""
    if _PLAIN_TIME.match(text[:100]):
        from dateutil.parser import parse  # Only some downloads have times.

        with suppress(ValueError, ArithmeticError):
            return parse(text, ignoretz=True)
    return None
