import pytest

EARLIER = "import matplotlib.pyplot as plt, seaborn as sns\nplt.scatter([7], [7])"
DRAW = "plt.scatter([1], [2])"
LATER = "plt.scatter([9], [9])"


def points(drawing):
    return [panel.points.tolist() for panel in drawing.panels]


@pytest.mark.parametrize(
    "cells",
    [
        [f"{DRAW}\nplt.tight_layout()\nplt.savefig('a.png')\nx = plt.gcf()\nplt.show()"],
        [f"{DRAW}\nplt.show()\nx = plt.gcf()"],
        [f"{DRAW}\nplt.show()\nx = plt.gca()"],
        [DRAW, "x = plt.gcf()"],
        [f"{DRAW}\nx = plt"],
        [f"{DRAW}\nplt.show()\nx = plt"],
        ["x = plt\nx.scatter([1], [2])"],
        [f"{LATER}\nplt.show()\n{DRAW}\nx = plt.gcf()"],
        ["x = sns.relplot(x=[1], y=[2])"],
    ],
)
def test_the_figure_that_was_meant(run, cells):
    student = run(EARLIER, *cells, LATER)
    assert student.faults == []
    assert points(student.values("x")["x"]) == [[[1, 2]]]


def test_a_figure_left_empty_takes_no_other(run):
    assert points(run(EARLIER, "x, _ = plt.subplots()").values("x")["x"]) == []


def test_each_call_draws_afresh(run):
    student = run(EARLIER, "def f(n):\n  if n: plt.scatter([n], [n]); plt.show()\n  return plt")
    drawings = student.call("f", [[0], [1], [2], [0]])
    assert list(map(points, drawings)) == [[], [[[1, 1]]], [[[2, 2]]], []]
