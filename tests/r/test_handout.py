"""The Quarto handout, run as on a student's own computer."""

import re
import subprocess

import pytest
from click.testing import CliRunner

from graders.cli import grader
from graders.portable.selfcheck import FORM_ONLY
from graders.portable.variants import set_for
from graders.publish.quarto import quarto, quarto_files
from graders.sandbox.r.literal import literal
from tests.courses import make_release, shipped_release, write_course
from tests.r.answers import BASE_R


@pytest.fixture(scope="module")
def ridge():
    return shipped_release("ridge")


def output_of(code, release, folder):
    for name, contents in quarto_files(release).items():
        (folder / name).write_bytes(contents)
    (folder / "run.R").write_text(code, encoding="utf-8")
    command = ["Rscript", "--vanilla", "run.R"]
    return subprocess.check_output(command, cwd=folder, text=True, timeout=60)


def chunks(document):
    return "".join(re.findall(r"(?ms)^```\{r\}\n(.*?)^```", document))


def test_self_checks_pass_right_forms_and_say_what_is_wrong_with_others(ridge, tmp_path):
    wrong = {
        "thin_svd": "thin_svd <- function(X) svd(X, nu = nrow(X))",
        "hat_row_sums": "hat_row_sums <- list(1:5, 1:4)",
        "best_model": "best_model <- 5",
        "r_squared": "r_squared <- c(1, 2, 3, NA)",
        "votes_beyond": "votes_beyond <- 0",
    }
    solved, blank, mistaken = (chunks(quarto(ridge, each, "s1")) for each in (BASE_R, {}, wrong))
    code = 'cat("@"); rm(list = ls()); graphics.off()\n'.join([solved, blank, mistaken])
    solved, blank, mistaken = output_of(code, ridge, tmp_path).split("@")
    assert solved.count(FORM_ONLY) == blank.count("Not yet") == len(BASE_R)
    assert re.search(r"`thin_svd` gave a result that is a list of 3 items .* needs to be", mistaken)
    assert "`hat_row_sums` is a list of 2 items (a vector of 5 numbers, a vector of 4" in mistaken
    assert "`best_model` needs to be one of: 1, 2, 3, 4." in mistaken
    assert "`r_squared` is NA" in mistaken
    assert f"votes_beyond: {FORM_ONLY}" in mistaken


def test_an_id_picks_the_same_numbers_as_in_python(ridge, tmp_path):
    ids = ["", "s123", " S-123 ", "007", 7, 100000, "José.Ñ", "z9" * 80, None, "0", "A0012345"]
    lines = [f"STUDENT_ID <- {literal(each)}; my_numbers('small_design')" for each in ids]
    said = output_of(
        "\n".join([chunks(quarto(ridge)).split("#| label: read")[0], *lines]), ridge, tmp_path
    )
    sets = [set_for(each, ridge.sets.count) for each in ids]
    assert list(map(int, re.findall(r"set (\d+)", said))) == sets
    rows = [list(map(int, row)) for row in re.findall(r"\[\d,\] +(\d) +(\d)", said)]
    assert rows[-5:] == ridge.sets.read(sets[-1], "small_design")["X"].tolist()


def test_the_handout_is_the_same_whatever_the_answers_are(tmp_path):
    problems = """
        f: {ask: Do., answer: function, points: 1}
        v: {ask: Do., answer: value, points: 1}
        t: {ask: Do., answer: text, points: 1}
        c: {ask: Do., answer: choice, options: [1, 2, 3], points: 1}"""
    solution = (
        "@problem(regression)\ndef f(X): return K * X\n@problem\ndef v(): return {'a': K / 7}\n"
        "@problem\ndef t(): return 'k' * K\n@problem\ndef c(): return K\n"
    )
    one, other = (make_release(tmp_path / k, problems, f"K = {k}\n{solution}") for k in "23")
    assert (quarto(one), quarto_files(one)) == (quarto(other), quarto_files(other))


def test_knitr_knits_it(ridge, tmp_path):
    (tmp_path / "hw.qmd").write_text(quarto(ridge, BASE_R, "s1"), encoding="utf-8")
    code = 'if (requireNamespace("knitr")) knitr::knit("hw.qmd", "hw.md", quiet = TRUE)'
    if not output_of(code, ridge, tmp_path):
        pytest.skip("knitr is not installed (apt-get install r-cran-knitr)")
    knitted = (tmp_path / "hw.md").read_text(encoding="utf-8")
    assert (knitted.count(FORM_ONLY), knitted.count("## Error")) == (len(BASE_R), 0)


@pytest.mark.parametrize("top", ["", "languages: [python, r]\n"])
def test_release_writes_r_only_where_it_is_offered(tmp_path, top):
    problems, solution = "v: {ask: Do., answer: value, points: 1}", "@problem\ndef v(): return 2"
    write_course(tmp_path, problems, solution, top)
    words = ["release", "hw", "--language", "r", "--course", tmp_path, "--out", tmp_path / "out"]
    done = CliRunner().invoke(grader, list(map(str, words)))
    assert (tmp_path / "out/hw.qmd").exists() == (done.exit_code == 0) == bool(top)
    assert ("hw-setup-" if top else "languages: [python, r]") in f"{done.output}{done.exception}"
