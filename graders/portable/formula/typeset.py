"""Tree to LaTeX, with the brackets that show how it was read."""

import re
from collections.abc import Collection

from .spelling import GREEK, SHORT_GREEK
from .tree import Node

_SUM, _PREFIX, _PRODUCT, _SCRIPT, _ATOM = range(5)
_BINDING = {"add": _SUM, "negate": _SUM, "sum": _PREFIX, "grad": _PREFIX, "times": _PRODUCT}
_BINDING |= dict.fromkeys(("divide", "outer"), _PRODUCT)
_BINDING |= dict.fromkeys(("transpose", "power", "inv", "pinv"), _SCRIPT)
_SCRIPTS = {"transpose": r"\top", "inv": "-1", "pinv": "+"}
_AROUND = {
    "norm": r"\left\| %s \right\|",
    "abs": r"\left| %s \right|",
    "sqrt": r"\sqrt{%s}",
    "E": r"\mathrm{E}\left[%s\right]",
    "divide": r"\frac{%s}{%s}",
}
_LEAVES = {"eye": "I", "ones": r"\mathbf{1}", "blank": r"\ldots", "all": ":"}
_NAMES = {"trace": "tr", "total": "sum", "list": ""}


def typeset(tree: Node, entrywise: Collection[Node] = ()) -> str:
    """`entrywise` holds the products that were taken entry by entry."""

    def show(node: Node, binding: int = _SUM) -> str:
        latex = spell(node)
        return rf"\left({latex}\right)" if _BINDING.get(node.op, _ATOM) < binding else latex

    def spell(node: Node) -> str:
        op, args = node.op, node.args
        if op in ("symbol", "number", "at"):
            return symbol_latex(node.text)
        if op in _LEAVES:
            return _LEAVES[op] + (f"_{{{show(args[0])}}}" if args else "")
        if op == "add":
            signed = (show(a) if a.op == "negate" else f"+ {show(a, _PREFIX)}" for a in args)
            return " ".join(signed).removeprefix("+ ")
        if op == "negate":
            return f"- {show(args[0], _PREFIX)}"
        if op == "times":
            return product(node)
        if op == "outer":
            return rf"{show(args[0], _PRODUCT)} {show(args[1], _ATOM)}^{{\top}}"
        if op in _SCRIPTS or op == "power":
            return f"{show(args[0], _ATOM)}^{{{_SCRIPTS.get(op) or show(args[1])}}}"
        if op == "index":
            return f"{{{show(args[0], _ATOM)}}}_{{{', '.join(map(show, args[1:]))}}}"
        if op in ("sum", "grad"):
            sign = r"\sum" if op == "sum" else r"\nabla"
            under = f"_{{{symbol_latex(node.text)}}}" if node.text else ""
            return f"{sign}{under} {show(args[0], _PREFIX)}"
        if op == "column":
            return show(args[0], _ATOM)
        if op in _AROUND:
            return _AROUND[op] % tuple(map(show, args))
        name = _NAMES.get(op, op)
        return (name and rf"\mathrm{{{name}}}") + rf"\left({', '.join(map(show, args))}\right)"

    def product(node: Node) -> str:
        left, right = node.args
        after = show(right, _SCRIPT if right.op == "times" else _PRODUCT)
        if node in entrywise:
            return rf"\left({show(left, _SCRIPT)} \odot {after}\right)"
        dotted = node.text in ("·", "dot") or after[0] in "0123456789."
        return show(left, _PRODUCT) + (r" \cdot " if dotted else " ") + after

    return show(tree)


def symbol_latex(name: str) -> str:
    stem, _, mark = SHORT_GREEK.get(name, name).partition("_")
    if squared := re.fullmatch(r"([A-Za-z]{2,})2", stem):
        latex = f"{{{symbol_latex(squared[1])}^{{2}}}}"
    elif (stem := SHORT_GREEK.get(stem, stem)) in GREEK:
        latex = "\\" + stem
    else:
        latex = rf"\mathrm{{{stem}}}" if len(stem) > 1 and stem[0].isalpha() else stem
    if mark in ("hat", "bar", "tilde"):
        return rf"\{mark}{{{latex}}}"
    if mark == "star":
        return f"{{{latex}^{{*}}}}"
    return rf"{{{latex}_{{\mathrm{{{mark.replace('_', ',')}}}}}}}" if mark else latex
