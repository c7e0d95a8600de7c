"""Who made each submission in Gradescope's export, from its submission_metadata.yml."""

import re
from collections.abc import Iterable, Iterator
from datetime import datetime
from functools import partial

from graders.errors import GraderError, UnreadableError
from graders.grading.submission import Origin, Person
from graders.intake import limits
from graders.intake.entries import Entry
from graders.intake.notebooks import field_of, text_of

METADATA = "submission_metadata.yml"
_FIELD = re.compile(rb"""  ['"]?:(\w+)""")
_ENTRY_BYTES = 100_000


def gradescope_origins(metadata: Entry) -> Iterator[tuple[str, Origin]]:
    """Each submission's folder name and origin."""
    import yaml  # Most downloads never need it, and it would delay the sandbox's start.

    try:
        limits.require_within(metadata.size, limits.METADATA_BYTES, "It is over {} bytes long.")
        with metadata.open() as stream:
            for text in _entries(iter(partial(stream.readline, limits.MB), b"")):
                # The base loader keeps an id as text, and builds no objects.
                for name, entry in dict(yaml.load(text, yaml.BaseLoader) or {}).items():
                    time = yaml.safe_load(_value(entry, ":created_at"))
                    yield name, _origin(name, field_of(entry, ":submitters"), time)
    except (UnreadableError, yaml.YAMLError, ValueError, TypeError, RecursionError) as fault:
        raise GraderError(f"{METADATA} cannot be read; export it again. {fault}") from fault


def _entries(lines: Iterable[bytes]) -> Iterator[bytes]:
    """Each entry's submitters and time. Old results, most of the file, are never parsed."""
    entry, wanted = bytearray(), False
    for line in lines:
        if line.startswith((b"---", b"...")):
            continue
        if line[:1].isalnum() or line.startswith((b"'", b'"')):
            yield bytes(entry)
            entry, wanted = bytearray(), True
        elif field := _FIELD.match(line):
            wanted = field[1] in (b"submitters", b"created_at")
        if wanted:
            entry += line
            limits.require_within(len(entry), _ENTRY_BYTES, "An entry is over {} bytes long.")
    yield bytes(entry)


def _origin(name: str, submitters: object, time: object) -> Origin:
    people = tuple(
        Person(*(_value(submitter, key) for key in (":name", ":email", ":sid")))
        for submitter in (submitters if isinstance(submitters, list) else ())
    )
    # A resubmission gets a new folder, so the row is named after the people. Names may repeat.
    key = "+".join(sorted(person.email or person.student_id or name for person in people))
    return Origin(key or name, people, time if isinstance(time, datetime) else None)


def _value(mapping: object, key: str) -> str:
    text = text_of(field_of(mapping, key)).strip()
    return "" if text in ("null", "~") else text
