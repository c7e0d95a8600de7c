import math
import shutil

import numpy as np
import pandas as pd
import pytest

from graders.errors import GraderError
from graders.portable.failure import Failure
from graders.portable.plain import Opaque
from graders.sandbox import launcher


def faults(student):
    return [(fault.cell, fault.line, fault.reason) for fault in student.faults]


def test_values_cross_exactly(run):
    got = run(r"""x <- list(
      matrix = matrix(1:6, 2), cube = array(1:24 / 7, 2:4), named = c(a = 0.1, b = NA),
      table = data.frame(g = factor(c("u", NA)), n = c(1L, NA), row.names = c("r", "s")),
      scalars = list(1 / 3, 4, 4L, -Inf, NA, TRUE, NULL), text = "\\b\"é\t\n😀",
      flags = c(TRUE, FALSE), counts = table(c("a", "b", "a")), real = eigen(diag(2) + 0i)$values,
      factor = factor(2:1), model = lm(mpg ~ wt, mtcars), empty = numeric()
    )
    y <- rep(list(numeric(1e6)), 3)
    options(OutDec = ",", digits = 3, warn = 2)
    paste <- c <- NULL; closeAllConnections()""").values("xy")
    x = got["x"]
    assert x["matrix"].tolist() == [[1, 3, 5], [2, 4, 6]]
    assert (x["cube"] == (np.arange(1, 25) / 7).reshape((2, 3, 4), order="F")).all()
    pd.testing.assert_series_equal(x["named"], pd.Series({"a": 0.1, "b": np.nan}))
    table = pd.DataFrame({"g": ["u", None], "n": [1, np.nan]}, index=["r", "s"])
    pd.testing.assert_frame_equal(x["table"], table)
    assert x["scalars"] == [1 / 3, 4, 4, -math.inf, None, True, None]
    assert (x["text"], x["factor"]) == ('\\b"é\t\n😀', ["2", "1"])
    assert (x["flags"].tolist(), x["real"].tolist()) == ([True, False], [1, 1])
    assert (x["counts"].to_dict(), x["empty"].size) == ({"a": 2, "b": 1}, 0)
    assert x["model"] == Opaque("an object of class lm")
    assert got["y"] == Opaque("more than 2,000,000 entries")


def test_arguments_arrive_exactly_and_fit_for_algebra(run):
    student = run("f <- function(a) a; x <- function(a) a * a; y <- function(a) a[1, ]")
    numbers = (
        np.random.default_rng(0).normal(size=(50, 3, 2))
        * 10.0 ** np.arange(-150, 150, 6)[:, None, None]
    )
    table = pd.DataFrame({"a b": [0.1, np.nan], "c": ["é\\", None]}, index=["r", "s"])
    given = [numbers, table, {"k": ["a", 1.5], "s": '"\u202e\n'}]
    same = student.call("f", [[each] for each in given])
    assert (same[0] == numbers).all()
    pd.testing.assert_frame_equal(same[1], table)
    assert same[2] == given[2]
    assert student.call("x", [[np.array([10**5, 3])]])[0].tolist() == [10**10, 9]
    assert student.call("y", [[np.arange(6).reshape(2, 3)]])[0].tolist() == [0, 1, 2]


def test_a_fault_costs_only_its_statement(run):
    student = run(
        "stop('no')\nx <- 1\nquit()\nsetwd('C:/Users/me'); install.packages('a'); View(x)",
        "f <- function(a) {\nx <- 2\nb c\n}\ny <- 'a\nb'\nlength(c(1,\nz <- x +\n2",
        "g <- function() {\n  solve(matrix(0))\n}",
        "g()\nknitr::opts_chunk$set(echo = TRUE); utils::install.packages('a')\nprint(z)",
        "again <- function() again()\nagain()",
    )
    assert faults(student)[:4] == [
        (1, 1, "Error: no"),
        (1, 3, "Error: the code asked R to quit"),
        (2, 3, "Syntax error: unexpected symbol"),
        (2, 7, "Syntax error: unexpected end of input"),
    ]
    singular, endless = student.faults[4:]
    assert (singular.cell, singular.line, endless.cell) == (3, 2, 5)
    assert "exactly singular" in singular.reason
    assert student.values("xyzf") == {"x": 1, "y": "a\nb", "z": 3, "f": student.faults[2]}
    assert student.outputs == {4: "[1] 3\n"}


def test_what_stops_r_is_left_out_of_the_next_run(run):
    student = run(
        "x <- 1\nuntil <- Sys.time() + 20; while (Sys.time() < until) try(1)",
        "do.call(get('quit', baseenv()), list('no'))\nbig <- numeric(1e8 * 2)\ny <- x + 1",
        "for (i in 1:200) cat(strrep('a', 1e5))\nf <- function() Sys.sleep(20)",
        cell_seconds=0.6,
        call_seconds=0.2,
        memory_mb=200,
    )
    assert faults(student) == [
        (1, 2, "it ran for more than 0.6 seconds"),
        (2, 1, "it ended R, or closed the grader's files"),
        (2, 2, "it used more than 200 MB of memory"),
    ]
    assert student.values("y") == {"y": 2}
    assert len(student.outputs[3]) == 16 * 1024
    [stopped] = student.call("f", [[]])
    assert (stopped.cell, stopped.line, stopped.reason) == (
        3,
        2,
        "it ran for more than 0.2 seconds",
    )


def test_an_answer_counts_as_at_its_last_check(run):
    student = run(
        "x <- 1; grader.check('x'); x <- 2; grader.check('x'); x <- 3",
        "y <- NULL; grader.check('y'); y <- 4",
        "k <- 10; f <- function(a) k * helper(a); grader.check('f'); k <- 20",
        "z <- later + helper(0)",
        "helper <- function(a) a + 1; later <- 5\nf <- function(a) 0",
        "p <- NULL; q <- function(a) { return(7) }",
    )
    assert student.values("xyzp") == {"x": 2, "y": 4, "z": 6, "p": Failure("`p` is still NULL")}
    assert (student.call("f", [[1]]), student.call("q", [[1]])) == ([20], [7])
    assert student.call("x", [[1]]) == [Failure("`x` must be a function")]
    assert set(student.redefinitions) == {"x", "f"}


def test_files_are_found_and_random_numbers_repeat(run):
    chunks = (
        r"""rm(list = ls(all.names = TRUE)); source("~/hw/helper.R")
        paths <- c("C:\\Users\\me\\D.csv", file.choose(), "https://example.invalid/d.csv?raw=1")
        x <- sapply(paths, function(path) twice(read.csv(path)$a), USE.NAMES = FALSE)
        y <- rnorm(2); set.seed(NULL); z <- runif(1); f <- function() rnorm(1)
        write.csv(1, "/elsewhere/d.csv")""",
    )
    given = {"data": {"d.csv": b"a\n7\n"}, "files": {"helper.R": b"twice <- function(a) 2 * a"}}
    first, second = (run(*chunks, **given) for _ in range(2))
    assert first.values("x")["x"].tolist() == [14, 14, 14]
    assert [fault.line for fault in first.faults] == [5]
    assert repr(first.values("yz")) == repr(second.values("yz"))
    assert first.call("f", [[], []]) == second.call("f", [[], []])


def test_a_missing_package_spares_the_rest_and_is_named(run):
    student = run("x <- ginv(diag(2))[1]\nlibrary(not.a.package)\ny <- its_verb(1)\nlibrary(MASS)")
    assert student.values("x") == {"x": 1}
    assert "no package called ‘not.a.package’" in student.faults[0].reason
    assert "may be in not.a.package" in student.values("y")["y"].reason


def test_forbidden_functions_are_caught_however_they_are_spelled(run):
    student = run("""f <- function(code) eval(str2lang(code), list(m = lm(mpg ~ wt, mtcars)))
        x <- function() {\n try(predict(lm(mpg ~ wt, mtcars))); 1 }
        y <- function() { predict <- function(a) a; predict(1) }""")
    calls = ["predict(m)", "stats::predict(m)", "predict.lm(m)", "lapply(list(m), predict)"]
    calls += ["do.call('predict', list(m))", "stats:::predict.lm(m)"]
    for result in student.call("f", [[code] for code in calls], ["predict"]):
        assert "asks you to do without" in result.reason
    assert student.call("x", [[]], ["predict"])[0].line == 3
    assert student.call("y", [[]], ["predict"]) == [1]
    assert student.call("f", [["ncol(residuals(m, 'partial'))"]], ["predict"]) == [1]
    assert student.call("f", [["length(predict(m))"]]) == [32]


def test_without_r_the_fault_is_ours(run, monkeypatch):
    monkeypatch.setattr(shutil, "which", lambda *_, **__: None)
    with pytest.raises(GraderError, match="apt-get install r-base-core"):
        run("x <- 1")


def test_without_ggplot2_the_fault_is_ours(run, monkeypatch, tmp_path):
    chunk = "library(ggplot2, lib.loc = '.')"
    assert "no package called ‘ggplot2’" in run(chunk).faults[0].reason
    usual = launcher._environment
    no_library = {"R_LIBS_SITE": str(tmp_path)}
    monkeypatch.setattr(launcher, "_environment", lambda root: usual(root) | no_library)
    with pytest.raises(GraderError, match="uses ggplot2, which is not installed"):
        run(chunk)


@pytest.mark.parametrize(
    "folder", ["data", "~/Downloads", "C:/Users/me", "https://example.invalid"]
)
def test_readr_finds_the_assignments_file_too(run, folder):
    elsewhere = 'dir.create("out"); readr::write_csv(data.frame(v = 9), "out/a.csv")'
    read = f'x <- sum(readr::read_csv("{folder}/a.csv")$v)'
    student = run(elsewhere, read, data={"a.csv": b"v\n1\n2\n"})
    if any("no package called" in fault.reason for fault in student.faults):
        pytest.skip("readr is not installed")
    assert student.values("x") == {"x": 3}
