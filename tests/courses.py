"""Small courses and notebooks for tests."""

import json
from pathlib import Path
from textwrap import dedent

from graders.course.assignment import load_assignment
from graders.course.course import Course
from graders.course.release import draft_release
from graders.portable.plain import to_plain

REPOSITORY = Path(__file__).parents[1]
HEADER = "import numpy as np\nimport pandas as pd\nfrom graders.authoring import *\n"
REGRESSION = """
def regression(rng, size):
    n, p = size + 6, size + 3
    return dict(X=rng.normal(size=(n, p)), y=rng.normal(size=n), w=rng.normal(size=p))
"""


def write_course(folder, problems, solution, top="", settings=""):
    """A course whose one assignment is `hw`. `problems` is the YAML under that key."""
    (folder / "assignments" / "data").mkdir(parents=True, exist_ok=True)
    (folder / "solutions").mkdir(exist_ok=True)
    (folder / "grader.yml").write_text(f"title: Test course\nseed: a-seed-for-tests\n{settings}")
    indented = "".join(f"  {line}\n" for line in dedent(problems).strip().splitlines())
    (folder / "assignments" / "hw.yaml").write_text(f"title: Test\n{top}problems:\n{indented}")
    (folder / "solutions" / "hw.py").write_text(HEADER + REGRESSION + dedent(solution))
    return Course.load(folder)


def make_release(folder, problems, solution, **more):
    return draft_release(load_assignment(write_course(folder, problems, solution, **more), "hw"))


def shipped_release(name):
    return draft_release(load_assignment(Course.load(REPOSITORY), name))


def verdict_on(release, name, answer, bindings=None):
    """Judge a value, or a Python function that takes the instance's names, with no sandbox."""
    check, bindings = release.assignment.checks[name], bindings or release.bindings()
    if check.reads == "calls":
        return bindings.judge(name, check.answer_of(answer, bindings.known(name)))
    return bindings.judge(name, to_plain(answer))


def notebook(*sources):
    """Each source is a code cell, or a Markdown cell if it starts with `md:`."""
    cells = [
        {"cell_type": "markdown", "metadata": {}, "source": source[3:]}
        if source.startswith("md:")
        else {"cell_type": "code", "metadata": {}, "source": dedent(source), "outputs": []}
        for source in sources
    ]
    return json.dumps({"cells": cells, "metadata": {}, "nbformat": 4, "nbformat_minor": 4})
