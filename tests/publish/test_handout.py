import base64
import io
import json
import re
import zipfile

import numpy as np
import pytest

from examples.example_class import BY_HAND
from graders.portable import wire
from graders.portable.forms import flatten
from graders.publish.handout import handout
from graders.publish.kit import self_checks
from tests.courses import shipped_release
from tests.kernel import run_in_jupyter

PASSED = "All test cases passed"
SLIPS = {
    "thin_svd": "def thin_svd(X):\n    return np.linalg.svd(X)",
    "ols_formula": "ols_formula = 'V U y'",
    "ridge_variance": BY_HAND["ridge_variance"].replace("sigma2 * ", ""),
    "u_products": "u_products = ...",
    "best_model": "best_model = 7",
    "palm_beach_prediction": "palm_beach_prediction = 1.5",
    "palm_beach_interval": "palm_beach_interval = [1, 2, 3]",
    "votes_beyond": "votes_beyond = float('nan')",
}


@pytest.fixture(scope="module")
def ridge():
    return shipped_release("ridge")


@pytest.fixture(scope="module")
def said(ridge, tmp_path_factory):
    folder = tmp_path_factory.mktemp("student")
    for name, contents in ridge.files.items():
        (folder / name).write_bytes(contents)
    checks, errors = run_in_jupyter(handout(ridge, BY_HAND | SLIPS, "7"), folder)
    assert errors == []
    return checks


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("prediction_interval", "right on 2 worked examples. That is all this check tries"),
        ("palm_beach_prediction", "That is all this check tries: it may still be wrong"),
        ("ols_variance_formula", r"\sigma^{2}"),
        ("thin_svd", "it needs to be 3 items (a 6 × 3 matrix"),
        ("ridge_variance", "but should return"),
        ("u_products", "has no answer yet"),
        ("best_model", "needs to be one of: 1, 2, 3, 4"),
        ("palm_beach_interval", "a vector of 3 numbers; it needs to be a vector of 2 numbers"),
        ("votes_beyond", "NaN"),
    ],
)
def test_a_self_check_says_what_it_tried(said, name, words):
    assert words in said[name]


def test_self_checks_agree_with_the_grader(ridge, said, grade):
    result = grade(ridge, handout(ridge, BY_HAND | SLIPS, "7"))
    refused = {name for name, text in said.items() if PASSED not in text}
    wrong = {name for name in said if not result.problems[name].verdict.right}
    assert refused == wrong - {"palm_beach_prediction"} == set(SLIPS) - {"palm_beach_prediction"}


def test_the_handout_holds_no_secret(ridge):
    cells = ["".join(cell["source"]) for cell in json.loads(handout(ridge))["cells"]]
    packed = base64.b64decode(re.search(r'b64decode\("(.*?)"', "\n".join(cells))[1])
    with zipfile.ZipFile(io.BytesIO(packed)) as kit:
        everything = "\n".join([*cells, *(kit.read(name).decode() for name in kit.namelist())])
    secrets = [ridge.assignment.course.settings.seed, "Palm Beach", "V D^-1 U' y", "A @ A.T"]
    for check in ridge.assignment.checks.values():
        secrets += [mistake.message for mistake in check.definition.mistakes]
        secrets += getattr(check.spec, "rubric", [])
        for case in getattr(check, "scored", []):
            secrets.append(wire.dumps(case.inputs[check.parameters[0]]).decode())
    assert [secret for secret in secrets if secret in everything] == []
    public = self_checks(ridge)
    forms = [form for check in public.values() for form in check.get("forms", [])]
    forms += [example["value"] for example in public["thin_svd"]["examples"]]
    assert not np.any(flatten(forms)[0])
    assert not any(flatten(forms)[1])
