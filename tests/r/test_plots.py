import base64

import numpy as np
import pytest

from graders.portable import wire
from graders.portable.drawing import Drawing


def test_ggplots_are_read_in_data_coordinates(run):
    student = run("""library(tidyverse)
      d <- data.frame(a = c(1, 10, 100), b = c(2, 20, 200), g = c("u", "v", "w"))
      base <- ggplot(d, aes(a, b))
      x <- list(
        logs = base + geom_point() + geom_line() + scale_x_log10("A") + labs(y = NULL),
        flipped = base + geom_point() + geom_text(aes(label = g)) + coord_flip(),
        fits = base + geom_smooth(method = "lm") + geom_abline(slope = 2),
        bars = ggplot(d, aes(b - 20, g)) + geom_col(),
        counts = ggplot(d, aes(a)) + geom_histogram(breaks = c(0, 50, 100)),
        facets = base + geom_point() + facet_wrap(~g), empty = base, boxes = base + geom_boxplot()
      )
      u <- 1:2; p <- ggplot(NULL, aes(u, u)) + geom_point(); u <- 1:9
      q <- ggplot(d, aes(a, misspelt)) + geom_point()""")
    assert all("these parts, which were loaded: ggplot2" in f.reason for f in student.faults)
    got = student.values("xpq")
    logs, flipped, fits, bars, counts = (x.panels[0] for x in list(got["x"].values())[:5])
    points = np.array([[1, 2], [10, 20], [100, 200]])
    assert np.allclose([logs.points, logs.lines[0], flipped.points[:, ::-1]], points)
    assert (logs.x_scale, logs.x_label, logs.y_label, flipped.x_label) == ("log", "A", "", "b")
    assert [np.allclose(line[:, 1], 2 * line[:, 0]) for line in fits.lines] == [True, True]
    assert (bars.bars[:, 2].tolist(), bars.bar_labels) == ([-18, 0, 180], ["u", "v", "w"])
    assert counts.bars.tolist() == [[0, 50, 2], [50, 50, 1]]
    assert (len(got["x"]["facets"].panels), got["x"]["empty"]) == (3, Drawing([]))
    assert [name for name, plot in got["x"].items() if plot.picture] == ["boxes"]
    assert len(got["p"].panels[0].points) == 2
    assert "misspelt" in got["q"].reason


def test_a_problem_gets_the_base_plot_that_is_drawn_beside_it(run):
    first, second = "plot(1:3); abline(0, 1)", "hist(1:9)"
    tidy = run(f"{first}; p <- recordPlot(); q <- {second}").values("pq")
    assert base64.b64decode(tidy["p"].picture).startswith(b"\x89PNG")
    assert tidy["p"] != tidy["q"]
    script = f"plot(0); x <- 1; p <- {first}; plot(5); y <- 2; png('a.png'); {second}; dev.off()"
    assert run(script, "grader.check('q'); plot(7)").values("pq") == tidy
    assert run(f"p <- NULL; grader.check('p'); {first}").values("p")["p"] == tidy["p"]
    unrelated = run("plot(1); x <- 1; p <- NULL; grader.check('p'); y <- 2; plot(2)").values("p")
    assert unrelated["p"].reason == "`p` is still NULL"


@pytest.mark.parametrize(
    "sent", ['iVBORw0KGgo"><b>', "PHN2Zz4=", "iVBORw0KGg" + "A" * 500_000], ids=len
)
def test_only_a_small_png_in_base64_is_kept(sent):
    assert wire.loads(wire.dumps(Drawing([], sent))).picture == ""
