import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
import seaborn as sns

from tests.courses import make_release, verdict_on

DATA = pd.DataFrame({"bill": [1200.0, 2500, 3100, 4800, 9000], "tip": [2.0, 3, 7, 6, 11]})
PROBLEMS = """
scatter: {ask: Plot., answer: plot, points: 1}
curve: {ask: Plot., answer: plot, points: 1}
bars: {ask: Plot., answer: plot, points: 1}
"""
SOLUTION = """
import matplotlib.pyplot as plt
from tests.checks.test_plot import DATA

@problem
def scatter():
    return DATA.plot.scatter("bill", "tip")

@problem
def curve():
    x = np.linspace(1, 3, 100)
    return plt.semilogy(x, x**2)

@problem
def bars():
    return plt.bar(["Sat", "Sun"], [3, 5])
"""


@pytest.fixture(scope="module")
def release(tmp_path_factory):
    release = make_release(tmp_path_factory.mktemp("course"), PROBLEMS, SOLUTION)
    release.prepare()
    return release


@pytest.fixture(autouse=True)
def fresh_figure():
    plt.close("all")


def labelled(x="Bill ($)", y="Tip ($)"):
    plt.xlabel(x)
    plt.ylabel(y)
    return plt.gcf()


@pytest.mark.parametrize(
    "draw",
    [
        lambda: plt.scatter(DATA.bill, DATA.tip),
        lambda: plt.plot(DATA.bill, DATA.tip, "o"),
        lambda: plt.loglog(DATA.bill, DATA.tip, "x"),
        lambda: plt.scatter(DATA.bill / 1000, DATA.tip),
        lambda: [plt.scatter(part.bill, part.tip) for part in (DATA[:4], DATA[3:])],
        lambda: (plt.scatter(DATA.bill, DATA.tip), plt.plot(4120, 5.8, "x")),
        lambda: (plt.scatter(DATA.bill, DATA.tip), plt.scatter(DATA.bill, DATA.bill / 900)),
        lambda: DATA.plot("bill", "tip", kind="scatter"),
        lambda: sns.scatterplot(DATA, x="bill", y="tip", hue=DATA.tip > 5),
        lambda: sns.regplot(DATA, x="bill", y="tip", ci=None),
        lambda: sns.relplot(DATA, x="bill", y="tip"),
    ],
)
def test_a_scatter_however_it_is_drawn(release, draw):
    draw()
    assert verdict_on(release, "scatter", labelled()).right


@pytest.mark.parametrize(
    ("draw", "said"),
    [
        (lambda: plt.scatter(DATA.bill, DATA.tip), "x axis has no label"),
        (lambda: (plt.scatter(DATA.tip, DATA.bill), labelled())[1], "wrong way round"),
        (lambda: (plt.scatter(DATA.bill, DATA.tip), labelled("tip", "bill"))[1], "swapped"),
        (lambda: (plt.plot(DATA.bill, DATA.tip), labelled())[1], "no points"),
        (lambda: (plt.scatter(DATA.bill[1:], DATA.tip[1:]), labelled())[1], "not those"),
        (lambda: (plt.scatter(*np.mgrid[:9100:100, :12]), labelled())[1], "not those"),
        (labelled, "empty plot"),
        (lambda: None, "Figure or Axes"),
    ],
)
def test_a_wrong_scatter_says_why(release, draw, said):
    verdict = verdict_on(release, "scatter", draw())
    assert verdict.credit == 0
    assert said in verdict.message


@pytest.mark.parametrize(("shift", "right"), [(-9e-4, True), (9e-4, True), (21e-4, False)])
def test_a_point_may_be_off_by_a_thousandth_of_the_range(release, shift, right):
    plt.scatter(DATA.bill + shift * np.ptp(DATA.bill), DATA.tip - shift * np.ptp(DATA.tip))
    assert verdict_on(release, "scatter", labelled()).right == right


def test_a_curve_may_use_other_points_but_needs_its_scale(release):
    x = np.linspace(0.5, 4, 37)
    assert verdict_on(release, "curve", plt.semilogy(x, x**2)).right
    plt.close()
    assert "log scale" in verdict_on(release, "curve", plt.plot(x, x**2)).message
    plt.close()
    assert not verdict_on(release, "curve", plt.semilogy(x, x**2.1)).right


def test_bars_go_by_their_labels(release):
    assert verdict_on(release, "bars", pd.Series({"Sun": 5, "Sat": 3}).plot.barh()).right
    plt.close()
    assert not verdict_on(release, "bars", plt.bar(["Sun", "Sat"], [3, 5])).right
