from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
import sympy
from hypothesis import given
from hypothesis import strategies as st

from graders.checks.tolerance import Standard, measure
from graders.portable import wire
from graders.portable.compare import Expected, read
from graders.portable.forms import FormError, simplify
from graders.portable.plain import to_plain

VECTOR = np.array([0.5, -2.25, 3.0])
sizes = st.floats(1e-9, 1e9)


def passes(answer, value, **how):
    sent = wire.loads(wire.dumps(to_plain(answer)))
    return measure(lambda _: value, {"unused": 1.0}, Standard(**how)).distance(sent) <= 1


class EqualsAnything:
    def __eq__(self, other):
        return True


@pytest.mark.parametrize(
    "answer",
    [
        list(VECTOR),
        tuple(VECTOR),
        pd.Series(VECTOR),
        pd.Series(VECTOR, index=["const", "b", "a"]),
        pd.DataFrame({"w": VECTOR}),
        VECTOR[:, None],
        VECTOR[None, :],
        VECTOR[:, None].view(np.matrix),
        VECTOR.astype(object),
        VECTOR.astype("float32"),
        VECTOR + 0j,
        [np.array([0.5]), -2.25, 3],
        sympy.Matrix([sympy.Rational(1, 2), -2.25, sympy.sqrt(9)]),
    ],
)
def test_a_vector_in_any_container(answer):
    assert passes(answer, VECTOR)


@pytest.mark.parametrize(
    "answer", [np.array(0.5), [[0.5]], np.float32(0.5), Fraction(1, 2), sympy.cos(sympy.pi / 3)]
)
def test_a_scalar_in_any_container(answer):
    assert passes(answer, 0.5)


@pytest.mark.parametrize(
    ("answer", "said"),
    [
        (VECTOR[:2], "a vector of 2 numbers; it needs to be a vector of 3 numbers"),
        (np.eye(3), "a 3 × 3 matrix; it needs"),
        (0.5, "a number; it needs"),
        (None, "None; it needs"),
        (..., "the placeholder"),
        ("[0.5, -2.25, 3]", "text; it needs"),
        ((x for x in VECTOR), "a generator; it needs"),
        (EqualsAnything(), "an EqualsAnything; it needs"),
        (VECTOR + 1j, "complex numbers"),
        ([0.5, np.nan, 3], "NaN"),
        ([0.5, np.inf, 3], "infinite"),
    ],
)
def test_a_wrong_form_says_what_came_and_what_is_needed(answer, said):
    with pytest.raises(FormError) as error:
        read(to_plain(answer), VECTOR)
    assert said in str(error.value)


@given(sizes, st.floats(-5e-7, 5e-7), st.floats(3e-6, 10), st.integers(0, 2))
def test_the_verdict_does_not_depend_on_the_unit(unit, noise, error, at):
    wrong = VECTOR * unit
    wrong[at] *= 1 + error
    assert passes(VECTOR * unit * (1 + noise), VECTOR * unit)
    assert not passes(wrong, VECTOR * unit)


@given(sizes, st.integers(3, 12))
def test_a_value_may_be_rounded_to_three_digits_or_more(size, digits):
    value = size * np.pi
    assert passes(float(f"{value:.{digits}g}"), value, may_round=True)


@pytest.mark.parametrize(
    ("answer", "value", "right"),
    [
        (1400, 1399.16, True),
        (1399.2, 1399.16, True),
        (1399.1, 1399.16, False),
        (1398, 1399.16, False),
        (250, 250.8, False),
        (0.093, 0.0929156, False),
        (10.0, 9.9996, True),
        (3050, 3051, False),
        (12_345_679, 12_345_678, False),
        (3051.0000000001, 3051, True),
    ],
)
def test_rounding(answer, value, right):
    assert passes(answer, value, may_round=True) == right


def test_a_function_may_not_round():
    assert not passes(1399.2, 1399.16)


def test_labelled_values_are_matched_by_label():
    value = {"Thur": 0.9, "Sat": 0.8}
    assert passes(pd.Series({"sat": 0.8, "THUR": 0.9}), value)
    assert passes([0.9, 0.8], value)
    assert not passes({"Sat": 0.9, "Thur": 0.8}, value)


TABLE = pd.DataFrame({"day": ["Sat", "Sat", "Sun"], "mean tip": [2.99, 1.5, 3.26], "n": [8, 9, 7]})


def test_a_table_in_any_order():
    shuffled = TABLE.iloc[[2, 1, 0], [2, 0, 1]].rename(columns={"mean tip": "Mean_Tip"})
    assert passes(shuffled, TABLE)
    assert passes(TABLE.set_index("day"), TABLE)
    assert passes(TABLE, TABLE.set_index("day"))
    assert not passes(shuffled, TABLE, ordered=True)


@pytest.mark.parametrize(
    "wrong",
    [TABLE.assign(n=[9, 8, 7]), TABLE.iloc[[0, 0, 2]], TABLE.drop(columns="n"), TABLE.assign(x=1)],
)
def test_a_table_keeps_its_rows_together(wrong):
    assert not passes(wrong, TABLE)


def test_text_ignores_all_but_letters_and_numbers():
    assert simplify("  PALM-beach. ") == simplify("Palm Beach")
    assert len({simplify(text) for text in ("1.5", "15", "-15", "1/5")}) == 4


@pytest.mark.parametrize("entries", [np.arange(3), np.ones(3, dtype=bool)])
def test_whole_numbers_in_place_of_several_parts_are_only_wrong(entries):
    assert Expected([np.eye(2), np.ones(2), np.eye(2)], np.ones(10)).distance(entries) > 1
