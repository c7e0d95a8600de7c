"""Text to tree. The next token always settles which rule applies, so nothing is tried twice."""

import re
from collections.abc import Callable
from functools import cache, lru_cache, reduce
from itertools import accumulate
from typing import Any

from .spelling import respell, unknown_symbol
from .tree import ALL, ONE, TWO, ZERO, FormulaError, Node, apply

MAX_CHARACTERS = 1000
MAX_TOKENS = 400
MAX_NESTING = 16
_MAX_HEIGHT = 80
_MAX_NODES = 1500
_TOO_LONG = "This formula is too long to read."
_TOO_DEEP = "This formula is nested too deeply to read."

Named = tuple[tuple[str, tuple[str, ...]], ...]  # Each name, with its formula's tokens.


@lru_cache(maxsize=4096)
def tokenise(text: str, symbols: tuple[str, ...], named: Named = ()) -> tuple[str, ...]:
    """A name of the student's own is replaced by the formula that it stands for."""
    if len(text) > MAX_CHARACTERS:
        raise FormulaError(_TOO_LONG)
    formulas = {f"§{name}": ("(", *tokens, ")") for name, tokens in named}
    typed = respell(text, (*symbols, *dict(named)))
    tokens = tuple(part for token in typed for part in formulas.get(token, [token]))
    if len(tokens) > MAX_TOKENS:
        raise FormulaError(_TOO_LONG)
    return tokens


@lru_cache(maxsize=4096)
def parse(tokens: tuple[str, ...], symbols: tuple[str, ...], narrow: bool = False) -> Node:
    """A `∇` reaches over the whole product after it or, if `narrow`, over one factor."""
    from pyparsing import ParseBaseException

    depths = [0, *accumulate((token in "([{") - (token in ")]}") for token in tokens)]
    if depths[-1] or min(depths) < 0:
        raise FormulaError("The brackets do not pair up.")
    if max(depths) + sum(map(tokens.count, "∑∇")) // 2 > MAX_NESTING:
        raise FormulaError(_TOO_DEEP)
    spaced = " ".join(tokens)
    try:
        tree: Node = _grammar(narrow).parse_string(spaced, parse_all=True)[0]
    except ParseBaseException as error:
        rest = re.sub("[§#$ ]", "", spaced[error.loc :])[:20]
        where = f"from `{rest}` on" if rest else "to its end: something is missing"
        raise FormulaError(f"This formula cannot be read {where}.") from None
    except RecursionError:
        raise FormulaError(_TOO_DEEP) from None
    _check_size(tree)
    return _diagonals_by_entry(_resolve(tree, symbols))


def _check_size(tree: Node) -> None:
    level, count = [tree], 0
    for _ in range(_MAX_HEIGHT):
        level = [child for node in level for child in node.args]
        if (count := count + len(level)) > _MAX_NODES:
            break
        if not level:
            return
    raise FormulaError(_TOO_LONG)


def _resolve(node: Node, symbols: tuple[str, ...]) -> Node:
    """Refuse the letters that are no symbol, now that indices and sizes are told apart."""
    if node.op == "letter":
        raise unknown_symbol(node.text, symbols)
    args = node.args
    if node.op == "diag" and args[0].op == "letter" and args[0].text in "kmnp":
        return Node("eye")  # As in R's `diag(p)`.
    if node.op == "index" and args[0] == Node("letter", text="x") and "X" in symbols:
        args = (Node("symbol", text="X"), *args[1:])
    if node.op in ("eye", "ones", "sum"):
        # A size such as the n of `I_n` may be named though the problem does not supply it.
        body, sizes = (args[:1], args[1:]) if node.op == "sum" else ((), args)
        if any(part.op == "letter" for size in sizes for part in size.walk()):
            args = body
    return Node(node.op, tuple(_resolve(arg, symbols) for arg in args), node.text)


def _diagonals_by_entry(node: Node, in_diag: bool = False) -> Node:
    """Outside any sum, `diag(1 / d_j)` means `diag(1 / d)`."""
    if node.op == "sum":
        return node
    if in_diag and node.op == "index" and [place.op for place in node.args[1:]] == ["at"]:
        return node.args[0]
    in_diag = in_diag or node.op == "diag"
    return node._replace(args=tuple(_diagonals_by_entry(arg, in_diag) for arg in node.args))


@cache
def _grammar(narrow: bool) -> Any:
    import pyparsing as pp

    def token(pattern: str, build: Callable[[str], Any]) -> Any:
        return pp.Regex(pattern).set_parse_action(lambda s, at, found: [build(found[0])])

    def rule(parts: Any, build: Callable[..., Any]) -> Any:
        return parts.set_parse_action(lambda s, at, found: [build(*found)])

    def skip(pattern: str) -> Any:
        return pp.Regex(pattern).suppress()

    total, term, atom = pp.Forward(), pp.Forward(), pp.Forward()
    leaf = token(r"[§$]\w+|[0-9]*\.?[0-9]+|I|…|:", _leaf)
    loop = rule(skip("∈") - leaf - skip(r"#range \(") - _listed(total) - skip(r"\)"), _loop)
    group = rule(skip(r"[(\[{]") - _listed(total, loop) - skip(r"[)\]}]"), _group)
    arguments = token(r"\( \)", lambda _: apply("list")) | group
    subscript = token(r"_ (?:\{[^{}=]*\}|\([^()=]*\)|\$\w \$\w(?! _)|\S+)", _subscripts)
    exponent = rule(pp.Opt(pp.Regex("[-+]")) + atom, _signed)
    postfix = (
        token("'", lambda _: lambda base: apply("transpose", base))
        | rule(skip(r"\^") - exponent, lambda power: lambda base: apply("power", base, power))
        | rule(pp.And([subscript]), lambda at: lambda base: _indexed(base, at))
        | token(r"\[ (?:[$§]\w|\d+|:)(?: , (?:[$§]\w|\d+|:))? \]", _bracketed)
        | rule(skip(r"\.(?= #)") - pp.Regex(r"#\w+") - arguments, _method)
        | token("↓", lambda _: lambda base: apply("column", base))
    )
    # One look at the next token spares five failed attempts after most operands.
    postfixes = pp.ZeroOrMore(skip(r"(?=['^_\[↓]|\. #)") + postfix)
    factor = rule(atom + postfixes, lambda base, *after: reduce(lambda a, f: f(a), after, base))
    index = token(r"_ (?:[{(] )?[$§]\w+(?: = [01])?(?: [})])?", lambda text: text)
    limit = pp.Opt(skip(r"\^") - atom)
    differentiated = group | factor if narrow else term
    atom <<= (
        leaf
        | group
        | rule(skip(r"#exp \^") - exponent, lambda power: apply("exp", power))
        | rule(pp.Regex(r"#\w+") - (arguments | factor), _call)
        | rule(skip("∑") - index - limit - term, _sum)
        | rule(skip("∇") - limit - pp.Opt(index) - limit - differentiated, _gradient)
        | rule(skip("÷") - atom - atom, lambda above, below: apply("divide", above, below))
        | rule(skip("<") - total - skip(",") - total - skip(">"), _inner)
    )
    joint = pp.Regex(r"[*@/·⊙](?: [-+])?|\.(?= [§$(])|(?=[§$#(\[{∑∇÷<I…0-9.])")
    term <<= rule(factor + pp.ZeroOrMore(joint - factor), _product)
    sign = pp.Regex("[-+](?: [-+])*")
    total <<= rule(pp.Opt(sign, "+") + term + pp.ZeroOrMore(sign - term), _total)
    return total


def _listed(item: Any, ending: Any = None) -> Any:
    from pyparsing import Suppress

    further = Suppress(",") - item
    return item + (further | ending if ending else further)[...]


def _leaf(text: str) -> Node:
    if text[0] in "§$":
        return Node("symbol" if text[0] == "§" else "letter", text=text[1:])
    named = {"I": Node("eye"), "…": Node("blank"), ":": ALL}
    return named.get(text, Node("number", text=text))


def _signed(*parts: Any) -> Node:
    node: Node = parts[-1]
    return apply("negate", node) if len(parts) > 1 and parts[0].count("-") % 2 else node


def _total(*parts: Any) -> Node:
    terms = [_signed(*pair) for pair in zip(parts[::2], parts[1::2], strict=True)]
    return terms[0] if len(terms) == 1 else apply("add", *terms)


def _product(left: Node, *rest: Any) -> Node:
    for joint, factor in zip(rest[::2], rest[1::2], strict=True):
        right, spelled = _signed(joint, factor), joint[:1].replace(".", "·")
        if spelled == "/":
            left = apply("divide", left, right)
        else:
            left = apply("times", left, right, text=spelled)
    return left


def _inner(left: Node, right: Node) -> Node:
    return apply("times", apply("transpose", left), right)


def _group(*items: Node) -> Node:
    if items[-1].op == "loop":
        return apply("sum", items[0], *items[-1].args, text=items[-1].text)
    return items[0] if len(items) == 1 else apply("list", *items)


def _loop(index: Node, *bounds: Node) -> Node:
    count = bounds[0] if len(bounds) == 1 else _total("+", bounds[1], "-", bounds[0])
    return apply("loop", count, text=index.text)


def _subscripts(text: str) -> list[Node]:
    places = re.findall(r"[$§]\w+|[0-9]+|:", text)
    if not places or re.search(r"[-+*/^#]", text):
        raise FormulaError("A subscript is an index such as `i`, or a number.")
    return [_leaf(place) for place in places]


def _indexed(base: Node, places: Any) -> Node:
    if base.op == "eye" or base == ONE:
        return apply("eye" if base.op == "eye" else "ones", places[0])
    indices = (at if at.op in ("number", "all") else Node("at", text=at.text) for at in places)
    return apply("index", base, *indices)


def _bracketed(text: str) -> Callable[[Node], Node]:
    """Python counts from 0 and subscripts count from 1."""
    places = _subscripts(re.sub(r"[0-9]+", lambda number: str(int(number[0]) + 1), text))
    return lambda base: _indexed(base, places)


def _sum(index: str, *rest: Node) -> Node:
    *limit, body = rest
    counts = [apply("add", last, ONE) if "= 0" in index else last for last in limit]
    return apply("sum", body, *counts, text=_subscripts(index)[0].text)


def _gradient(*parts: Any) -> Node:
    *marks, body = parts
    variable = next((_subscripts(mark)[0].text for mark in marks if isinstance(mark, str)), "")
    if any(isinstance(mark, Node) and mark != TWO for mark in marks):
        raise FormulaError("Only first and second derivatives can be read.")
    return apply(
        "grad", apply("grad", body, text=variable) if TWO in marks else body, text=variable
    )


def _method(name: str, inside: Node) -> Callable[[Node], Node]:
    rest = inside.args if inside.op == "list" else (inside,)
    return lambda base: _call(name, apply("list", base, *rest))


def _covariance(left: Node, right: Node) -> Node:
    left, right = (_total("+", side, "-", apply("E", side)) for side in (left, right))
    return apply("E", apply("times", left, apply("transpose", right)))


_SHORTHAND: dict[tuple[str, int], Callable[..., Node]] = {
    ("solve", 1): lambda a: apply("inv", a),
    ("solve", 2): lambda a, b: apply("times", apply("inv", a), b, text="@"),
    ("dot", 2): lambda a, b: apply("times", a, b, text="dot"),
    ("matmul", 2): lambda a, b: apply("times", a, b, text="@"),
    ("multiply", 2): lambda a, b: apply("times", a, b, text="⊙"),
    ("crossprod", 1): lambda a: _inner(a, a),
    ("crossprod", 2): _inner,
    ("tcrossprod", 1): lambda a: apply("outer", a, a),
    ("tcrossprod", 2): lambda a, b: apply("outer", a, b),
    ("outer", 2): lambda a, b: apply("outer", a, b),
    ("square", 1): lambda a: apply("times", a, a, text="⊙"),
    ("matrix_power", 2): lambda a, b: apply("power", a, b),
    ("Var", 1): lambda a: _covariance(a, a),
    ("Cov", 2): _covariance,
    ("total", 1): lambda a: a if a.op == "sum" else apply("total", a),
    ("norm", 2): lambda a, order: apply("norm", a) if order == TWO else apply("list"),
    ("zeros", 1): lambda size: ZERO,
    ("ones", 1): lambda size: apply("ones", *(size.args[:1] if size.op == "list" else [size])),
}


def _call(marked: str, inside: Node) -> Node:
    name, args = marked[1:], inside.args if inside.op == "list" else (inside,)
    if (name, len(args)) in _SHORTHAND:
        return _SHORTHAND[name, len(args)](*args)
    if len(args) != 1 or name == "range" or (name, 2) in _SHORTHAND.keys() - {("norm", 2)}:
        raise FormulaError(f"`{name}` cannot be used with {len(args)} argument(s).")
    return apply(name, *args)
