"""Quarto, R Markdown and Jupytext Markdown documents become cells."""

import re
import textwrap
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from typing import Literal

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
_FALSE = ("false", "f", "no")


def read_document(text: str, plain_fences_run: bool) -> Submission:
    """Chunks that are switched off, or in the document's lesser language, become raw cells."""
    front = _FRONT_MATTER.match(text)
    settings = _settings(front[1]) if front else None
    parts = list(_parts(text[front.end() if front else 0 :]))
    engines = [_engine(header, plain_fences_run) for header, _ in parts]
    sizes: Counter[str] = Counter()
    for engine, (_, body) in zip(engines, parts, strict=True):
        sizes[engine] += len(body)
    language: Literal["python", "r"] = "r" if sizes["r"] > sizes["python"] else "python"
    places = (("execute", "eval"), ("knitr", "opts_chunk", "eval"), ("eval",))
    runs = not any(text_of(field_of(settings, *place)).lower() in _FALSE for place in places)
    cells = []
    for engine, (header, body) in zip(engines, parts, strict=True):
        if header is None:
            cells.append(Cell("markdown", body))
        elif engine == language and _is_on(
            runs, _EVAL_IN_BODY.search(body) or _EVAL_IN_HEADER.search(header)
        ):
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


def _parts(text: str) -> Iterator[tuple[str | None, str]]:
    """Prose, with the header None, and fenced blocks with what follows their opening fence."""
    ticks, header, lines = "", None, []
    for line in [*text.split("\n"), None]:
        fence = _FENCE.fullmatch(line or "")
        if line is not None and not (fence and len(fence[1]) >= len(ticks)):
            lines.append(line)
            continue
        if body := textwrap.dedent("\n".join(lines)).strip("\n"):
            yield header, body
        # As in knitr, a new chunk's header also ends a chunk that was left open.
        opens = fence and (not ticks or fence[2].strip())
        ticks, header = (fence[1], fence[2].strip()) if fence and opens else ("", None)
        lines = []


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
