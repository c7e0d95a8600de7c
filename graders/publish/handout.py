"""The notebook that students receive."""

import base64
import json
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from graders.checks.base import Check
from graders.course.release import Release
from graders.files import write_whole
from graders.grading.written import PLACEHOLDER, anchor, label
from graders.portable.variants import ID_NAME
from graders.publish.kit import kit_archive

NotebookCell = dict[str, Any]

_HOW_IT_WORKS = """\
**How this notebook works.** Run the cells in order, and replace each `...` with your answer. \
Keep the names as they are; add as many cells as you like. Each answer counts as it stands at its \
last `grader.check`, so change an answer above that line.{rounding}

You need otter-grader (`%pip install otter-grader`){files}."""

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

_CLOSING = f"""\
## Before you submit {anchor("_")}

Restart the kernel and run all cells, to see that the notebook works from top to bottom. \
Then save it, and hand in the `.ipynb` file."""


def handout(release: Release, answers: Mapping[str, str] = {}, student_id: str = "") -> str:
    """The notebook as JSON, with `answers` in place of their stubs."""
    cells = [*_opening(release, student_id), *_problems(release, answers), _text(_CLOSING)]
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


def write_handout(release: Release, notebook: str, path: Path) -> None:
    """The release is saved first, so that no handout exists which could not be graded."""
    release.save()
    for name, contents in release.files.items():
        write_whole(path.parent / name, contents)
    write_whole(path, notebook)


def points_text(points: float) -> str:
    return f"{points:g} point{'' if points == 1 else 's'}"


def question(check: Check[Any], number: int) -> str:
    heading = f"### {number}. {check.title} ({points_text(check.spec.points)}) {anchor(check.name)}"
    return f"{heading}\n\n{check.spec.ask.strip()}\n\n{check.instructions()}"


def _opening(release: Release, student_id: str) -> Iterator[NotebookCell]:
    assignment = release.assignment
    course, spec = assignment.course.settings.title, assignment.spec
    files = ", ".join(f"`{name}`" for name in release.files)
    how = _HOW_IT_WORKS.format(
        rounding=_ROUNDING
        * any(check.spec.answer == "value" for check in assignment.checks.values()),
        files=files and f", and {files} beside this notebook (in Colab, upload them under Files)",
    )
    parts = [f"# {spec.title}", f"{course} · {points_text(assignment.points)}", spec.intro, how]
    yield _text("\n\n".join(part.strip() for part in parts if part))
    if release.manifest.generators:
        hint = "# Type your student ID between the quotes before you start: it picks your numbers."
        yield _code(f"{hint}\n{ID_NAME} = {json.dumps(student_id)}")
    kit = base64.b64encode(kit_archive(release)).decode()
    setup = _SETUP.format(mark=release.mark, kit=kit, numbers_file=release.numbers_file)
    yield _code(setup, cellView="form", jupyter={"source_hidden": True})
    tables = [f'\n{name} = pd.read_csv("{file}")' for name, file in release.manifest.data.items()]
    yield _code("".join(["import numpy as np\nimport pandas as pd\n", *tables]).strip())


def _problems(release: Release, answers: Mapping[str, str]) -> Iterator[NotebookCell]:
    loaded = None
    for number, (name, check) in enumerate(release.assignment.checks.items(), start=1):
        if check.spec.intro:
            yield _text(check.spec.intro.strip())
        yield _text(question(check, number))
        generator = release.manifest.generators.get(name)
        if generator and generator != loaded:
            names = ", ".join(release.sets.read(0, generator))
            yield _code(f'{names} = my_numbers("{generator}")')
            loaded = generator
        if check.reads == "markdown":
            yield _text(f"{label(name)}\n\n{answers.get(name, PLACEHOLDER).strip()}")
        else:
            yield _code(answers.get(name, check.stub()))
            yield _code(f'grader.check("{name}")')


def _text(source: str) -> NotebookCell:
    return {"cell_type": "markdown", "metadata": {}, "source": source.splitlines(keepends=True)}


def _code(source: str, **metadata: Any) -> NotebookCell:
    unrun: NotebookCell = {"execution_count": None, "outputs": []}
    return {**_text(source), "cell_type": "code", "metadata": metadata, **unrun}
