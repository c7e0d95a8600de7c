import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from graders.portable.formula import check_derivation_form, check_formula_form
from graders.portable.formula.reading import Notation, read

rng = np.random.default_rng(0)
EXAMPLE = {name: rng.normal(size=(4, 4)) for name in "AB"} | {"x": rng.normal(size=4), "lam": 1.5}
NOTATION = Notation(EXAMPLE)
seeded = settings(derandomize=True, database=None, deadline=None, max_examples=120)

# Each operation in textbook, NumPy and LaTeX spelling, and what it computes.
OPERATIONS = [
    ("({0})({1})", "({0}) @ ({1})", r"\left({0}\right) \cdot ({1})", lambda a, b: a @ b),
    ("{0} - ({1})", "{0}-({1})", r"{0} - \left[{1}\right]", lambda a, b: a - b),
    ("({0})'", "({0}).T", r"({0})^{{\top}}", lambda a, b: a.T),
    ("({0})²", "np.linalg.matrix_power({0}, 2)", "({0})^{{2}}", lambda a, b: a @ a),
    ("λ({0})/2", "lam * ({0}) / 2", r"\frac{{\lambda}}{{2}} ({0})", lambda a, b: 0.75 * a),
    ("{0} + I", "{0} + np.eye(4)", r"{0} + \mathbf{{I}}", lambda a, b: a + np.eye(4)),
]


def combine(operation, left, right):
    texts = [form.format(left[at], right[at]) for at, form in enumerate(operation[:3])]
    return (*texts, operation[3](left[3], right[3]))


formulas = st.recursive(
    st.sampled_from([(name, name, name, EXAMPLE[name]) for name in "AB"]),
    lambda inner: st.builds(combine, st.sampled_from(OPERATIONS), inner, inner),
    max_leaves=6,
)
PIECES = (
    "A B x x lam I 1 0 2 99 ' ^ ^-1 _i _j _1 ( ) ( ) [ ] { } + - * @ / , = || < > sum sum_i grad_x "
    "E inv diag tr det pinv exp eye ones len .T .dot \\frac [:,None] ... ∈ ↓ ⊙ \n \x00 ٣ é"
)
soup = st.lists(st.sampled_from(PIECES.split(" ")), max_size=10).map(" ".join)


def complaints(text):
    task = {"start": "A x + B x", "goal": "(A + B) x"}
    return (
        check_formula_form(text, example=EXAMPLE, shape=[4, 1])[0],
        check_derivation_form(text, example=EXAMPLE, task=task)[0],
    )


@seeded
@given(formulas)
def test_every_spelling_and_its_typesetting_compute_what_numpy_does(formula):
    *texts, expected = formula
    meanings = [read(text, NOTATION) for text in texts]
    for meaning in (*meanings, read(meanings[0].latex, NOTATION)):
        np.testing.assert_allclose(meaning.on(NOTATION.matrices), expected, atol=1e-8)


@seeded
@given(formulas, st.sampled_from(["1*({})", "(({})) + 0", "I ({})", "({})''", "-(-({}))"]))
def test_padding_leaves_the_outline_alone(formula, padding):
    padded = read(padding.format(formula[0]), NOTATION)
    assert padded.outline.key == read(formula[0], NOTATION).outline.key


@settings(seeded, max_examples=400)
@given(soup | st.text(max_size=20))
def test_any_text_is_read_or_gets_a_complaint(text):
    assert all(complaint is None or complaint.strip() for complaint in complaints(text))


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("A" * 30_000, "too long"),
        ("A" * 300 + "x", "too long"),
        ("(" * 100 + "x" + ")" * 100, "too deeply"),
        ("inv " * 200 + "A", "too"),
        ("Var(" * 12 + "x" + ")" * 12, "too long"),
        ("x\n" * 100, "more than 80 lines"),
        ("A^99999999 x", "cannot be raised"),
        ("eye(10^9) x", "not a size"),
        ("grad_x " * 8 + "x'x", "too much work"),
        ("sum_i sum_j sum_k sum_l sum_a sum_b sum_c sum_f x_i x_j x_k x_l x_a x_b x_c x_f", "work"),
    ],
    ids=lambda text: text[:20],
)
def test_limits(text, said):
    assert all(said in complaint for complaint in complaints(text))
