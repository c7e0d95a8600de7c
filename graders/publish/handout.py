"""What students receive: the same parts in every language, and the Python notebook."""

import base64
import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from graders.checks.base import Check
from graders.course.release import Release
from graders.files import write_whole
from graders.grading.written import PLACEHOLDER, anchor, label
from graders.portable.variants import ID_NAME
from graders.publish.kit import kit_archive

_HOW_IT_WORKS = """\
**How this {self.document} works.** Run the {self.unit}s in order, and replace each `{self.blank}` \
with your answer. Keep the names as they are; add as many {self.unit}s as you like. Each answer \
counts as it stands at its last `grader.check`, so change an answer above that line.{rounding}"""

_ROUNDING = (
    " A number that you type may be rounded to 3 or more significant digits, but a whole number "
    "must be exact. Functions should not round."
)

_SETUP = """\
# @title Setup: run this cell, and leave it as it is (homework-grader release {mark})
import base64, pathlib, sys, tempfile

_kit = pathlib.Path(tempfile.mkdtemp(), "kit.zip")
_kit.write_bytes(base64.b64decode("{kit}"))
sys.path.append(str(_kit))
from grader_kit import start as _start

grader, my_numbers = _start(_kit, {numbers_file!r}, globals())"""

_CLOSING = """\
## Before you submit {anchor}

{self.rerun}, to see that the {self.document} works from top to bottom. \
Then save it, and hand in the `.{self.suffix}` file."""


class Block(NamedTuple):
    source: str
    label: str | None = None  # Code has one, and Markdown has none.


@dataclass(frozen=True)
class Edition:
    """A handout's parts in Python. Another language overrides what it says differently."""

    release: Release

    document, unit, blank, suffix, assign = "notebook", "cell", "...", "ipynb", "="
    rerun = "Restart the kernel and run all cells"

    def blocks(self, answers: Mapping[str, str], student_id: str) -> Iterator[Block]:
        yield Block(self._introduction())
        if self.release.manifest.generators:
            hint = "Type your student ID between the quotes before you start: it picks your numbers"
            yield Block(f"# {hint}.\n{ID_NAME} {self.assign} {json.dumps(student_id)}", "your-id")
        yield from self.setup()
        yield from self._problems(answers)
        yield Block(_CLOSING.format(self=self, anchor=anchor("_")))

    def _introduction(self) -> str:
        assignment = self.release.assignment
        has_values = any(check.spec.answer == "value" for check in assignment.checks.values())
        parts = [
            self.heading(),
            f"{assignment.course.settings.title} · {points_text(assignment.points)}",
            assignment.spec.intro,
            _HOW_IT_WORKS.format(self=self, rounding=_ROUNDING * has_values),
            self.needs(),
        ]
        return "\n\n".join(part.strip() for part in parts if part)

    def _problems(self, answers: Mapping[str, str]) -> Iterator[Block]:
        release, loaded = self.release, None
        for number, (name, check) in enumerate(release.assignment.checks.items(), start=1):
            if check.spec.intro:
                yield Block(check.spec.intro.strip())
            yield Block(self.question(check, number))
            generator = release.manifest.generators.get(name)
            if generator and generator != loaded:
                names = list(release.sets.read(0, generator))
                yield Block(self.numbers(generator, names), f"numbers-{number}")
                loaded = generator
            if check.reads == "markdown":
                yield Block(f"{label(name)}\n\n{answers.get(name, PLACEHOLDER).strip()}")
            else:
                yield from self.answer(name, answers.get(name, self.stub(check)))

    def heading(self) -> str:
        return f"# {self.release.assignment.spec.title}"

    def needs(self) -> str:
        files = ", ".join(f"`{name}`" for name in self.release.files)
        beside = files and f", and {files} beside this notebook (in Colab, upload them under Files)"
        return f"You need otter-grader (`%pip install otter-grader`){beside}."

    def setup(self) -> Iterator[Block]:
        release = self.release
        kit = base64.b64encode(kit_archive(release)).decode()
        setup = _SETUP.format(mark=release.mark, kit=kit, numbers_file=release.numbers_file)
        yield Block(setup, "setup")
        data = release.manifest.data
        tables = [f'\n{name} = pd.read_csv("{file}")' for name, file in data.items()]
        imports = "import numpy as np\nimport pandas as pd\n"
        yield Block("".join([imports, *tables]).strip(), "read-data")

    def numbers(self, generator: str, names: Sequence[str]) -> str:
        return f'{", ".join(names)} = my_numbers("{generator}")'

    def question(self, check: Check[Any], number: int) -> str:
        heading = f"### {number}. {check.title} ({points_text(check.spec.points)})"
        return (
            f"{heading} {anchor(check.name)}\n\n{check.spec.ask.strip()}\n\n{check.instructions()}"
        )

    def stub(self, check: Check[Any]) -> str:
        return check.stub()

    def answer(self, name: str, code: str) -> Iterator[Block]:
        yield Block(code, name)
        yield Block(f'grader.check("{name}")', "check")


def handout(release: Release, answers: Mapping[str, str] = {}, student_id: str = "") -> str:
    """The notebook as JSON, with `answers` in place of their stubs."""
    cells = map(_cell, Edition(release).blocks(answers, student_id))
    notebook = {
        "cells": [{"id": f"cell-{at}", **cell} for at, cell in enumerate(cells, start=1)],
        "metadata": {
            "kernelspec": {"display_name": "Python 3", "language": "python", "name": "python3"},
            "language_info": {"name": "python"},
            "homework_grader": {"release": release.mark},
        },
        "nbformat": 4,
        "nbformat_minor": 5,
    }
    return json.dumps(notebook, indent=1, ensure_ascii=False) + "\n"


def write_handout(release: Release, text: str, path: Path, beside: Mapping[str, bytes]) -> None:
    """The release is saved first, so that no handout exists which could not be graded."""
    release.save()
    for name, contents in beside.items():
        write_whole(path.parent / name, contents)
    write_whole(path, text)


def points_text(points: float) -> str:
    return f"{points:g} point{'' if points == 1 else 's'}"


def _cell(block: Block) -> dict[str, Any]:
    cell = {"cell_type": "markdown", "metadata": {}, "source": block.source.splitlines(True)}
    if block.label is None:
        return cell
    folded = {"cellView": "form", "jupyter": {"source_hidden": True}}
    code = {"cell_type": "code", "metadata": folded if block.label == "setup" else {}}
    return {**cell, **code, "execution_count": None, "outputs": []}
