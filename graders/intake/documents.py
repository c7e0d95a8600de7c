"""Quarto, R Markdown and Jupytext Markdown documents become cells."""

import re
import textwrap
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from typing import Literal, NamedTuple

from graders.grading.submission import Cell, Submission
from graders.intake.notebooks import field_of, text_of

_FRONT_MATTER = re.compile(r"\s*--- *\n(.{0,10000}?)\n(?:---|\.\.\.) *\n", re.DOTALL)
_FENCE = re.compile(r"[ \t]*(`{3,})([^`]*)")
_ENGINE = re.compile(r"\{ *(?:(r|python)\b|code-cell\} *(i?r\b)?)", re.IGNORECASE)
_EVAL_ARGUMENT = r"""\beval *= *["']?(?P<value>TRUE|FALSE|T|F)\b"""
_EVAL_IN_HEADER = re.compile(_EVAL_ARGUMENT, re.IGNORECASE)
_EVAL_IN_BODY = re.compile(r"^# ?\| *eval *[:=] *(?:!expr +)?(?P<value>\w+)", re.MULTILINE)
_EVAL_FROM_HERE = re.compile(
    rf"^ *(?:knitr::)?opts_chunk\$set\((?:[^()#]|#.*\n|\([^()]*\)){{0,500}}?{_EVAL_ARGUMENT}",
    re.MULTILINE,
)
_EVAL_KEYS = (("execute", "eval"), ("knitr", "opts_chunk", "eval"), ("eval",))
_FALSE = ("false", "f", "no")


class _Part(NamedTuple):
    header: str | None  # What follows a block's opening fence. Prose has none.
    engine: str
    body: str


def read_document(text: str, plain_fences_run: bool) -> Submission:
    """Chunks that are switched off, or in the document's lesser language, become raw cells."""
    front = _FRONT_MATTER.match(text)
    settings = _settings(front[1]) if front else None
    parts = list(_parts(text[front.end() if front else 0 :], plain_fences_run))
    sizes: Counter[str] = Counter()
    for part in parts:
        sizes[part.engine] += len(part.body)
    language: Literal["python", "r"] = "r" if sizes["r"] > sizes["python"] else "python"
    runs = not any(text_of(field_of(settings, *place)).lower() in _FALSE for place in _EVAL_KEYS)
    cells = []
    for header, engine, body in parts:
        if header is None:
            cells.append(Cell("markdown", body))
            continue
        option = _EVAL_IN_BODY.search(body) or _EVAL_IN_HEADER.search(header)
        if engine == language and _is_on(runs, option):
            cells.append(Cell("code", _without_myst_options(header, body)))
            runs = _is_on(runs, _EVAL_FROM_HERE.search(body))
        else:
            cells.append(Cell("raw", body))
    mark = text_of(field_of(settings, "homework_grader", "release"))
    return Submission(tuple(cells), language=language, metadata_mark=mark)


def _settings(front_matter: str) -> object:
    import yaml  # Most classes never need it, and it would delay the sandbox's start.

    with suppress(yaml.YAMLError, RecursionError, ValueError):
        return yaml.load(front_matter, yaml.BaseLoader)  # Builds only text, lists and mappings.
    return None


def _parts(text: str, plain_fences_run: bool) -> Iterator[_Part]:
    for header, lines in _blocks(text):
        if body := textwrap.dedent("\n".join(lines)).strip("\n"):
            yield _Part(header, _engine(header, plain_fences_run), body)


def _blocks(text: str) -> Iterator[tuple[str | None, list[str]]]:
    ticks, header = "", None
    lines: list[str] = []
    for line in text.split("\n"):
        fence = _FENCE.fullmatch(line)
        if not fence or len(fence[1]) < len(ticks):
            lines.append(line)
            continue
        yield header, lines
        # As in knitr, a new chunk's header also ends a chunk that was left open.
        opens = not ticks or fence[2].strip()
        ticks, header = (fence[1], fence[2].strip()) if opens else ("", None)
        lines = []
    yield header, lines


def _engine(header: str | None, plain_fences_run: bool) -> str:
    if found := _ENGINE.match(header or ""):
        return (found[1] or ("r" if found[2] else "python")).lower()
    word = (header or "").lower().partition(" ")[0]
    return word if plain_fences_run and word in ("python", "r") else ""


def _is_on(default: bool, option: re.Match[str] | None) -> bool:
    return option["value"].lower() not in _FALSE if option else default


def _without_myst_options(header: str, body: str) -> str:
    options = r"\A(?::\w.*\n)+|\A---\n(?:.*\n)*?---\n"
    return re.sub(options, "", body) if "code-cell" in header else body
