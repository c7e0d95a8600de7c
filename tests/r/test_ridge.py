"""The ridge assignment, in model-written R."""

import json

import pytest

from graders.grading.judge import Judge
from graders.grading.submission import Origin
from graders.intake import read_submission
from graders.portable.variants import set_for
from graders.publish.quarto import quarto
from tests.courses import make_release, shipped_release
from tests.r.answers import BASE_R, RIGHT

NO_PLOTS = RIGHT | {"votes_plot": "", "best_model": "best_model <- log(y) ~ log(x)"}


@pytest.fixture(scope="module")
def ridge():
    return shipped_release("ridge")


@pytest.fixture
def grade_r(warm_sandbox, ridge):
    def grade(text, name="hw.qmd", release=ridge):
        judge = Judge(release.assignment, warm_sandbox, {release.id: release})
        result = judge.grade(
            Origin("s123"), lambda _: read_submission({name: text.encode()})
        ).result
        assert result.status == "graded", result.reason
        return result

    return grade


def lost(result):
    return {
        n: p.verdict.message for n, p in result.problems.items() if p.score not in (None, p.points)
    }


def test_idiomatic_r_earns_every_automatic_point(grade_r, ridge):
    result = grade_r(quarto(ridge, RIGHT | {"why_standardise": "Units."}, "S-123"))
    assert (lost(result), result.faults, result.flags) == ({}, (), ())
    assert result.variant == set_for("s123", ridge.sets.count)
    written = {n: p.written for n, p in result.problems.items() if p.score is None}
    assert written == dict.fromkeys(written, "") | {"why_standardise": "Units."}
    assert {result.problems[name].kind for name in written} == {"written"}


def test_the_untouched_handout_earns_nothing(grade_r, ridge):
    result = grade_r(quarto(ridge))
    assert (result.total, result.faults) == (0, ())
    assert lost(result)["thin_svd"] == "No answer: `thin_svd` is still NULL."
    assert "votes_plot" in lost(result)


def test_typical_mistakes_get_the_authors_messages(grade_r, ridge):
    slips = {
        "thin_svd": ("s$v)", "t(s$v))", "transposed_factor"),
        "ridge_variance": (" %*% crossprod(X) %*% W", "", "one_inverse"),
        "u_products": ("svd(X)", "svd(X, nu = 5)", "square_u"),
        "r_squared": ("summary(model)$r.squared", "sqrt(summary(model)$r.squared)", "correlations"),
        "prediction_interval": ("qt((1 + level) / 2, n - 2)", "qnorm((1 + level) / 2)", "z_for_t"),
        "palm_beach_prediction": ("exp(", "(", "prediction_in_logs"),
        "palm_beach_interval": ('"prediction"', '"confidence"', "interval_for_the_mean"),
    }
    answers = {name: RIGHT[name].replace(old, new) for name, (old, new, _) in slips.items()}
    result = grade_r(quarto(ridge, NO_PLOTS | answers, "s123"))
    for name, (*_, mistake) in slips.items():
        known = {m.name: m for m in ridge.assignment.checks[name].definition.mistakes}[mistake]
        verdict = result.problems[name].verdict
        assert (verdict.message, verdict.credit) == (known.message, known.credit)
    assert result.problems["votes_beyond"].verdict.right


def test_a_script_and_an_r_kernel_notebook_are_graded_alike(grade_r):
    cells = [
        'STUDENT_ID = 123; X <- my_numbers("small_design")$X; rm(STUDENT_ID)',
        'votes <- read.csv("C:/Users/me/florida-votes-2000.csv", stringsAsFactors = TRUE)',
        *NO_PLOTS.values(),
        "thin_svd <- function(X) svd(X)",
    ]
    notebook = {
        "cells": [{"cell_type": "code", "source": cell} for cell in cells],
        "metadata": {"kernelspec": {"name": "ir", "language": "R"}},
        "nbformat": 4,
    }
    for result in (grade_r("\n".join(cells), "hw.R"), grade_r(json.dumps(notebook), "hw.ipynb")):
        assert (list(lost(result)), result.faults) == (["votes_plot"], ())


def test_feedback_names_the_chunk_and_speaks_of_r(grade_r, ridge):
    answers = {
        "thin_svd": "thin_svd <- function(X) {\n  X %*% X\n}",
        "ols_formula": "#| eval: false\n" + RIGHT["ols_formula"],
        "hat_row_sums": "not.a.package::hat(X)",
        "ridge_variance": "ridge_variance <- function(X, lam, sigma2) if (FALSE) 1",
        "prediction_interval": "prediction_interval <- function(x, y, x0, level) "
        'predict(lm(y ~ x), list(x = x0), interval = "prediction", level = level)',
    }
    result = grade_r(quarto(ridge, answers, "s123"))
    assert result.flags == ("It uses the R package not.a.package, which is not installed.",)
    problems = result.problems
    failure = problems["thin_svd"].verdict.failure
    assert (failure.place, failure.source) == ("chunk 4 (thin_svd), line 3", "X %*% X")
    assert failure.reason == "Error in %*%(): non-conformable arguments"
    assert problems["ols_formula"].score == problems["prediction_interval"].score == 0
    assert "is NULL; it needs to be" in problems["ridge_variance"].verdict.message
    assert "calls `predict`" in problems["prediction_interval"].verdict.failure.reason


def test_a_base_plot_awaits_staff(grade_r, ridge):
    result = grade_r(quarto(ridge, BASE_R, "s123"))
    plot = result.problems["votes_plot"]
    assert (lost(result), plot.score, sum(plot.rubric.values())) == ({}, None, plot.points)
    assert plot.verdict.picture.startswith("iVBORw0KGg")


def test_names_decide_where_they_are_the_asked_ones(grade_r, tmp_path):
    forms = {
        "c(high = 2.5, low = 1.5)": 1,
        "data.frame(lo = 1.5, hi = 2.5)": 1,
        "list(HIGH = 2.5, LOW = 1.5)": 1,
        "cbind(fit = 2, lwr = 1.5, upr = 2.5)": 1,
        "c(high = 1.5, low = 2.5)": 0,
        "c(a = 2.5, b = 1.5)": 0,
        "c(a = 2, b = 1.5, c = 2.5)": 0,
    }
    problem = "a{}: {{ask: 'Give `(low, high)`.', answer: value, points: 1}}\n"
    release = make_release(
        tmp_path,
        "".join(problem.format(at) for at in range(len(forms))),
        "".join(f"@problem\ndef a{at}():\n    return 1.5, 2.5\n" for at in range(len(forms))),
    )
    script = "\n".join(f"a{at} <- {form}" for at, form in enumerate(forms))
    problems = grade_r(script, "hw.R", release).problems
    assert dict(zip(forms, (p.score for p in problems.values()), strict=True)) == forms
