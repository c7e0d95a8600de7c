import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
import seaborn as sns

from graders import authoring as rules
from graders.portable.plain import to_plain

RNG = np.random.default_rng(0)
X = RNG.normal(size=(7, 3))
VALUES = RNG.normal(size=300)


@pytest.mark.parametrize("unit", [1e-12, 1, 1e12])
def test_properties_hold_or_fail_in_any_unit(unit):
    A = unit * X
    assert rules.positive_semidefinite(A @ A.T)
    assert not rules.positive_semidefinite(A @ A.T - 0.01 * unit**2 * np.eye(7))
    assert not rules.positive_semidefinite(np.triu(A.T @ A))
    assert rules.same_column_space(A, np.linalg.qr(X)[0])
    assert not rules.same_column_space(A[:, :2], X)
    assert not rules.same_column_space(A[::-1], X)
    assert rules.same_columns(A[:, ::-1], A)
    assert not rules.same_columns(A[:, [0, 0, 1]], A)
    assert rules.as_good_as(unit * (1 + 1e-9), unit)
    assert not rules.as_good_as(unit * 1.001, unit)
    assert rules.differs(A, 1.01 * A)
    assert not rules.differs(A, 1.00001 * A)


def test_zero_needs_a_scale():
    with pytest.raises(ValueError, match="scale="):
        rules.close(1e-17, 0)


def test_orthonormal_and_chance():
    assert rules.orthonormal(np.linalg.qr(X)[0])
    assert not rules.orthonormal(2 * np.linalg.qr(X)[0])
    assert rules.within_chance(0.55, 0.5, 0.01)
    assert not rules.within_chance(0.57, 0.5, 0.01)


@pytest.mark.parametrize("bad", [np.nan, np.inf])
def test_no_property_holds_of_nan_or_infinity(bad):
    with np.errstate(all="ignore"):
        assert not rules.close(bad, 1)
        assert not rules.close(1, bad)
        assert not rules.close(1, 0, scale=bad)
        assert not rules.as_good_as(bad, 1)
        assert not rules.within_chance(bad, 0, 1)


@pytest.mark.parametrize(
    "draw",
    [
        lambda v: plt.hist(v),
        lambda v: plt.hist(v, bins=200, density=True),
        lambda v: plt.hist(v, bins=15, rwidth=0.8),
        lambda v: plt.hist(v, bins=[-5, -1, 0, 0.5, 5], density=True),
        lambda v: plt.hist(v, histtype="step"),
        lambda v: plt.hist(v, orientation="horizontal"),
        lambda v: plt.stairs(*np.histogram(v)),
        lambda v: pd.Series(v).plot.hist(),
        lambda v: sns.histplot(v, kde=True, stat="percent"),
        lambda v: sns.histplot(v, element="step"),
        lambda v: sns.displot(v),
    ],
)
def test_a_histogram_however_it_is_drawn(draw):
    plt.close("all")
    draw(VALUES)
    (panel,) = to_plain(plt.gcf()).panels
    assert rules.histogram_of(panel, VALUES)
    assert not rules.histogram_of(panel, np.abs(VALUES))
    assert not rules.histogram_of(panel, VALUES / 2)
