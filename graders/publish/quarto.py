"""The Quarto document that students of R receive, and the file that it sources."""

import json
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from graders.checks.base import Check
from graders.checks.derivation import Derivation
from graders.checks.formula import Symbolic
from graders.course.release import Release
from graders.grading.r import asked_names, forms_of, in_r_words, setup_file
from graders.portable.plain import Plain, to_plain
from graders.portable.selfcheck import FORM_ONLY
from graders.portable.variants import ID_NAME
from graders.publish.handout import Block, Edition
from graders.publish.kit import self_checks
from graders.sandbox.r.literal import literal

_FRONT_MATTER = """\
---
title: {title}
format: html
editor: source
execute:
  error: true
homework_grader:
  release: {mark}
---"""

_NEEDS = """\
You need R 4.0 or later{files}. Grading has base R and ggplot2, and may lack any other package. \
Where a problem asks for several things, such as `(a, b)`, give a `list` or vector in that order, \
or with those names."""

_SETUP = """\
# Run this chunk, and leave it as it is (homework-grader release {mark})
source({file})"""


class Quarto(Edition):
    document, unit, blank, suffix, assign = "document", "chunk", "NULL", "qmd", "<-"
    rerun = "Restart R and run all chunks"

    def heading(self) -> str:
        title = json.dumps(self.release.assignment.spec.title, ensure_ascii=False)
        return _FRONT_MATTER.format(title=title, mark=json.dumps(self.release.mark))

    def needs(self) -> str:
        files = ", ".join(f"`{name}`" for name in (*self.release.data, setup_file(self.release)))
        return _NEEDS.format(files=f", and {files} beside this document")

    def setup(self) -> Iterator[Block]:
        release = self.release
        yield Block(_SETUP.format(mark=release.mark, file=literal(setup_file(release))), "setup")
        tables = [
            f"{name} <- read.csv({literal(file)}, check.names = FALSE)"
            for name, file in release.manifest.data.items()
        ]
        if tables:
            yield Block("\n".join(tables), "read-data")

    def numbers(self, generator: str, names: Sequence[str]) -> str:
        lines = [f"{name} <- numbers${name}" for name in names]
        return "\n".join([f'numbers <- my_numbers("{generator}")', *lines])

    def question(self, check: Check[Any], number: int) -> str:
        usual = check.instructions()
        return super().question(check, number).removesuffix(usual) + in_r_words(usual)

    def stub(self, check: Check[Any]) -> str:
        if check.reads == "calls":
            return f"{check.name} <- function({', '.join(check.parameters)}) {{\n  NULL\n}}"
        if not isinstance(check, Symbolic):
            return f"{check.name} <- NULL"
        # In a raw string, a backslash is only a backslash.
        start = check.stub().split('"""')[1] if isinstance(check, Derivation) else "..."
        return f'{check.name} <- r"({start})"'

    def answer(self, name: str, code: str) -> Iterator[Block]:
        yield Block(f'{code}\n\ngrader.check("{name}")', name)


def quarto(release: Release, answers: Mapping[str, str] = {}, student_id: str = "") -> str:
    """The document, with `answers` in place of their stubs."""
    parts = [
        source if label is None else f"```{{r}}\n#| label: {label}\n{source}\n```"
        for source, label in Quarto(release).blocks(answers, student_id)
    ]
    return "\n\n".join(parts) + "\n"


def quarto_files(release: Release) -> dict[str, bytes]:
    """What lies beside the document."""
    generators = dict.fromkeys(release.manifest.generators.values())
    sets = [
        {name: to_plain(release.sets.read(index, name)) for name in generators}
        for index in range(release.sets.count)
    ]
    checks = {
        name: _self_check(release.assignment.checks[name], public)
        for name, public in self_checks(release).items()
    }
    known = {"ID_NAME": ID_NAME, "FORM_ONLY": FORM_ONLY, "SETS": sets, "CHECKS": checks}
    code = Path(__file__).with_name("quarto.R").read_text(encoding="utf-8")
    lines = [f"{name} <- {literal(value)}" for name, value in known.items()]
    setup = "\n".join(["local(envir = new.env(parent = baseenv()), {", *lines, code, "})\n"])
    return {**release.data, setup_file(release): setup.encode()}


def _self_check(check: Check[Any], public: dict[str, Plain]) -> dict[str, Plain]:
    """Sizes, labels and example inputs: no expected number, not even an example's."""
    return {
        "kind": public["kind"],
        "forms": [_form(form, public.get("any_length", False)) for form in forms_of(public)],
        "names": asked_names(check),
        "inputs": [to_plain(example["inputs"]) for example in public.get("examples", ())],
        "options": public.get("options"),
        "several": public.get("several", False),
    }


def _form(template: Plain, any_length: bool) -> dict[str, Plain]:
    if isinstance(template, pd.DataFrame):
        return {"kind": "table", "columns": list(template.columns), "rows": len(template)}
    if isinstance(template, dict | list):
        keys = list(template) if isinstance(template, dict) else None
        parts = template.values() if isinstance(template, dict) else template
        return {"kind": "parts", "keys": keys, "parts": [_form(one, any_length) for one in parts]}
    if isinstance(template, str):
        return {"kind": "text"}
    shape = np.shape(template)
    return {"kind": "numbers", "shape": None if any_length and shape else list(shape)}
