import pytest

from graders.grading.submission import Cell
from graders.intake import read_submission


def read(name, text):
    return read_submission({name: text.encode()})


def code(name, text):
    return [cell.source for cell in read(name, text).cells if cell.kind == "code"]


def test_a_plain_script_stays_whole():
    script = "a = [\n1,\n\n]\n\nif a:\n    b = 1\n\nelse:\n    b = 2\n# !rm a\n"
    assert code("hw.py", script.replace("\n", "\r\n")) == [script]


def test_jupytext_percent():
    text = "# %% [markdown]\n# Because.\n\n# %%\n# %matplotlib inline\na = 1\n"
    expected = (Cell("markdown", "Because."), Cell("code", "%matplotlib inline\na = 1"))
    assert read("hw.py", text).cells == expected


def test_jupytext_light():
    header = "# ---\n# jupyter:\n#   jupytext:\n#     formats: py:light\n# ---\n"
    assert code("hw.py", header + "\n# Words.\n\na = 1\n\nb = 2\n") == ["a = 1", "b = 2"]


def test_a_script_exported_by_jupyter():
    text = "#!/usr/bin/env python\n\n# In[1]:\n\n\na = 1\n\n\n# In[ ]:\n\n\nb = 2\n"
    assert [source.strip() for source in code("hw.py", text)][-2:] == ["a = 1", "b = 2"]


@pytest.mark.parametrize("fence", ["python\n", "{code-cell} ipython3\n:tags: [x]\n"])
def test_jupytext_markdown(fence):
    assert code("hw.md", f"Words.\n\n```{fence}a = 1\n```\n") == ["a = 1"]


@pytest.mark.parametrize(
    ("name", "text", "language"),
    [
        ("hw.R", "a <- 1", "r"),
        ("hw.Rmd", "Words\n```{r one, echo=FALSE}\na <- 1\n```", "r"),
        ("hw.qmd", "1. Item\n\n    ```{r}\n    a <- 1\n    ```\n```r\nshown only\n```", "r"),
        ("hw.qmd", "```{r}\nx\n```\n```{python}\na <- 1\n```\n```{bash}\nls -l -a\n```", "python"),
    ],
)
def test_language(name, text, language):
    assert (read(name, text).language, code(name, text)) == (language, ["a <- 1"])


@pytest.mark.parametrize(
    "off",
    [
        "```{r, eval=FALSE}\nb\n```\n",
        "```{r name, eval = F}\nb\n```\n",
        "```{r}\n#| label: x\n#| eval: false\nb\n```\n",
    ],
)
def test_a_chunk_that_is_switched_off_is_not_code(off):
    assert code("hw.qmd", f"{off}```{{r}}\na\n```\n") == ["a"]


@pytest.mark.parametrize(
    "start",
    [
        "---\nexecute:\n  eval: false\n---\n",
        "---\nknitr:\n  opts_chunk: {eval: FALSE}\n---\n",
        "```{r setup}\nknitr::opts_chunk$set(\n  fig.dim = c(4, 3),\n  eval = FALSE)\n```\n",
    ],
)
def test_a_document_that_is_switched_off_runs_only_chunks_switched_on(start):
    found = code("hw.Rmd", start + "```{r}\nb\n```\n```{r, eval=TRUE}\na\n```\n")
    assert found[-1] == "a" and "b" not in found


def test_other_settings_named_eval_switch_nothing_off():
    text = "---\nparams:\n  eval: false\n---\n```{r}\n# opts_chunk$set(eval = FALSE)\n```\n"
    assert code("hw.Rmd", text + "```{r}\na\n```\n")[-1] == "a"


def test_a_chunk_left_open_ends_at_the_next():
    assert code("hw.Rmd", "```{r}\na\n```{r}\nb") == ["a", "b"]
