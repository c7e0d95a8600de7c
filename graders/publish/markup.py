"""Markdown and LaTeX as HTML that needs no script, font or network, and is safe from anyone."""

from contextlib import suppress
from functools import cache, lru_cache
from typing import Any

import nh3
from jinja2 import Environment, PackageLoader, StrictUndefined
from markdown_it import MarkdownIt
from markupsafe import Markup
from mdit_py_plugins.dollarmath import dollarmath_plugin

_LONGEST_FORMULA = 5000
_MATHML = nh3.Cleaner(
    tags={
        *("math", "menclose", "mfrac", "mi", "mn", "mo", "mover", "mpadded", "mphantom", "mroot"),
        *("mrow", "mspace", "msqrt", "mstyle", "msub", "msubsup", "msup", "mtable", "mtd"),
        *("mtext", "mtr", "munder", "munderover"),
    },
    attributes={
        "*": {
            *("accent", "columnalign", "display", "displaystyle", "fence", "form", "linethickness"),
            *("lspace", "mathvariant", "maxsize", "minsize", "rspace", "stretchy", "width"),
        }
    },
)


@lru_cache(maxsize=4096)
def mathematics(latex: str, block: bool = False) -> Markup:
    """MathML; or the LaTeX as it was typed, where that cannot be read."""
    if len(latex) <= _LONGEST_FORMULA:
        from latex2mathml.converter import convert  # Slow to import, and not every page needs it.

        with suppress(Exception):  # Its many errors share no other base.
            # The converter copies \text{...} through unescaped.
            return Markup(_MATHML.clean(convert(latex, display="block" if block else "inline")))
    return Markup("<code>{}</code>").format(latex)


@cache
def _parser(full: bool) -> MarkdownIt:
    def render(latex: str, options: dict[str, Any]) -> str:
        return mathematics(latex, options["display_mode"])

    if full:
        parser = MarkdownIt("commonmark", {"html": False}).enable("table").disable("image")
    else:
        parser = MarkdownIt("zero").enable("backticks")
    # Without these two, "$5 and $10" would be set as mathematics.
    return parser.use(
        dollarmath_plugin,
        renderer=render,
        allow_digits=False,
        allow_labels=False,
        double_inline=True,
    )


@lru_cache(maxsize=512)
def prose(text: str) -> Markup:
    return Markup(_parser(full=True).render(text))


@lru_cache(maxsize=2048)
def remark(text: str) -> Markup:
    """One paragraph in which only `code` and $mathematics$ are special."""
    return Markup(_parser(full=False).renderInline(text))


@cache
def templates() -> Environment:
    environment = Environment(
        loader=PackageLoader("graders.publish"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    environment.filters.update(
        prose=prose,
        remark=remark,
        mathematics=mathematics,
        number=lambda n: f"{round(n, 2):g}",
        numbered=lambda names: {name: number for number, name in enumerate(names, 1)},
    )
    return environment
