"""Each student's own numbers: one file holds every set, and an ID picks one."""

import io
import re
import zipfile
from collections.abc import Mapping, Sequence

from . import wire
from .forms import simplify
from .plain import Plain

ID_NAME = "STUDENT_ID"
SHOWN_SET = re.compile(r"Your numbers \(set (\d{1,4})\)")

NumberSet = Mapping[str, Mapping[str, Plain]]  # By generator, then by name.


def clean_id(typed: object) -> str:
    """The same for `"00123"`, `123` and `" 1-23 "`; empty when nothing was typed."""
    is_id = isinstance(typed, str | int) and not isinstance(typed, bool)
    return simplify(str(typed)).replace("-", "").lstrip("0")[:100] if is_id else ""


def set_for(typed: object, count: int) -> int:
    """Base R has neither a digest nor Unicode folding, and its handout must pick the same set."""
    state, text = 0, str(typed) if clean_id(typed) else ""
    for byte in re.sub("[^0-9A-Za-z]", "", text).lower().lstrip("0")[:100].encode():
        state = (state + byte) * 48271 % (2**31 - 1)
    return state % count


def pack(sets: Sequence[NumberSet]) -> bytes:
    """An archive, so that one set can be read alone. Equal numbers give equal bytes."""
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for index, numbers in enumerate(sets):
            for generator, instance in numbers.items():
                entry = zipfile.ZipInfo(f"{index}/{generator}.json")
                entry.create_system = 3
                archive.writestr(entry, wire.dumps(instance))
    return packed.getvalue()


class NumberSets:
    def __init__(self, packed: bytes) -> None:
        self._archive = zipfile.ZipFile(io.BytesIO(packed))
        self.count = len({name.partition("/")[0] for name in self._archive.namelist()})

    def read(self, index: int, generator: str) -> dict[str, Plain]:
        return dict(wire.loads(self._archive.read(f"{index}/{generator}.json")))
