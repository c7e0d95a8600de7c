"""The notebooks in solved/ are model-written, from the handouts' text alone, except for these
answers, which were written with the references in view: `through_the_origin`,
`first_order_condition`, `noise_r_squared`, `noise_adjusted`, `perturbed`, `condition_numbers`,
`large_errors`, `timings` and `step_growth`.

They are stored without the handout's wording, and with SETUP for its setup cell.
"""

import json
from pathlib import Path

import pytest

from examples.example_class import BY_HAND
from graders.publish.handout import handout
from tests.courses import shipped_release
from tests.kernel import run_in_jupyter

SOLVED = sorted(Path(__file__).parent.glob("solved/*/*.ipynb"))


def with_setup(path):
    release = shipped_release(path.stem)
    setup = next(c for c in json.loads(handout(release))["cells"] if release.mark in c["source"][0])
    notebook = json.loads(path.read_text(encoding="utf-8"))
    next(cell for cell in notebook["cells"] if cell["source"] == ["SETUP"]).update(setup)
    return release, json.dumps(notebook)


@pytest.mark.parametrize("path", SOLVED, ids=lambda path: f"{path.parent.name}/{path.stem}")
def test_right_work_earns_every_automatic_point(path, grade):
    result = grade(*with_setup(path))
    assert result.status == "graded"
    problems = result.problems.items()
    assert {
        name: p.verdict.message for name, p in problems if p.score not in (None, p.points)
    } == {}
    assert all(problem.written for _, problem in problems if problem.kind == "written")


@pytest.mark.parametrize(
    "path", [p for p in SOLVED if p.parent.name == "textbook"], ids=lambda p: p.stem
)
def test_every_self_check_passes_in_jupyter(path, tmp_path):
    release, text = with_setup(path)
    for name, contents in release.files.items():
        (tmp_path / name).write_bytes(contents)
    checks, errors = run_in_jupyter(text, tmp_path)
    assert errors == []
    assert len(checks) == sum(c.reads != "markdown" for c in release.assignment.checks.values())
    assert {name: said for name, said in checks.items() if "cases passed" not in said} == {}


def test_a_formula_written_below_its_checked_stub_counts(grade):
    ridge = shipped_release("ridge")
    below = BY_HAND["ols_formula"] + "\n" + BY_HAND["hat_matrix"]
    assert grade(ridge, handout(ridge, {"supports_miscast": below})).total == 4
