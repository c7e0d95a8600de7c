"""Split a cell into statements that can succeed or fail one by one."""

import ast
import re
from collections.abc import Callable, Iterator
from functools import partial
from itertools import pairwise

from ...portable.failure import Failure
from ..notebook import Statement

GRADER = "__grader__"  # A builtin that `grader.check` is pointed at, whatever `grader` is by then.

_DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
_SCOPES = (ast.Lambda, ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)
# Without these wrappers the code inside is split, and blamed, like any other.
_WRAPPER = re.compile(r"\A(\s*)%%(?:time|capture)[ \t]*$|^([ \t]*)%time[ \t]+", re.MULTILINE)
_TOKEN = re.compile(
    r"""\#[^\n]* | ('''|\"\"\")(?:\\.|[^\\])*?(?:\1|\Z) | (['"])(?:\\.|[^\\\n])*?\2
    | \\\n | [][(){}\n]""",
    re.VERBOSE | re.DOTALL,
)
_CONTINUES = re.compile(r"\s*(#|$)|(else|elif|except|finally)\b")
_OPENS_BLOCK = re.compile(r"(async|class|def|for|if|try|while|with)\b|@|[^#]*:\s*(#|$)")


def split(cell: int, source: str, expand_magics: Callable[[str], str]) -> list[Statement]:
    if "%" in source:
        source = _WRAPPER.sub(lambda match: match[1] or match[2] or "", source)
    try:
        return _parse(cell, 0, source, expand_magics)
    except Exception:  # IPython and the parser raise more than SyntaxError at broken code.
        return list(_salvage(cell, source, expand_magics))


def _parse(cell: int, skipped: int, source: str, expand: Callable[[str], str]) -> list[Statement]:
    """`skipped` lines of the cell come before `source`."""
    try:
        tree = ast.parse("\n" * skipped + source)
    except SyntaxError:
        blank = source[: len(source) - len(source.lstrip())].count("\n")  # IPython drops these.
        tree = ast.parse("\n" * (skipped + blank) + expand(source))
    if "grader" in source:
        _redirect_checks(tree)
    return [
        Statement(
            cell,
            node.lineno,
            node.col_offset,
            binds=frozenset(_bound(node)),
            reads=partial(_names_in, node),
            defines=isinstance(node, (*_DEFINITIONS, ast.Import, ast.ImportFrom)),
            loops=isinstance(node, ast.For | ast.While),
            code=node,
        )
        for node in tree.body
    ]


def _names_in(statement: ast.stmt) -> frozenset[str]:
    return frozenset(node.id for node in ast.walk(statement) if isinstance(node, ast.Name))


def _redirect_checks(tree: ast.AST) -> None:
    for node in ast.walk(tree):
        match node:
            case ast.Attribute(ast.Name("grader") as name, "check" | "check_all" | "export"):
                name.id = GRADER


def _bound(node: ast.AST) -> Iterator[str]:
    if isinstance(node, _DEFINITIONS):
        yield node.name
    elif isinstance(node, ast.alias):
        yield node.asname or node.name.partition(".")[0]
    elif isinstance(getattr(node, "ctx", None), ast.Store) and not hasattr(node, "elts"):
        yield node.id if isinstance(node, ast.Name) else ast.unparse(node)
    elif not isinstance(node, (ast.Call, ast.BinOp, *_SCOPES)):
        for child in ast.iter_child_nodes(node):
            yield from _bound(child)


def _salvage(cell: int, source: str, expand: Callable[[str], str]) -> Iterator[Statement]:
    lines = source.split("\n")
    for start, end in pairwise([*_piece_starts(source, lines), len(lines)]):
        piece = "\n".join(lines[start:end])
        try:
            # IPython would forgive a stray indent, and run what was meant to be in a block.
            yield from _parse(cell, start, piece, str if piece[:1].isspace() else expand)
        except Exception as error:
            line = min(getattr(error, "lineno", None) or start + 1, end)
            reason = f"{type(error).__name__}: {getattr(error, 'msg', error)}"
            unparsed = Failure(reason, cell, line)
            yield Statement(cell, start + 1, 0, _meant_to_bind(piece), unparsed=unparsed)


def _piece_starts(source: str, lines: list[str]) -> Iterator[int]:
    """The lines that start a top-level statement, as far as broken code shows that."""
    in_block = decorated = False
    for index in _logical_starts(source):
        line = lines[index]
        if _CONTINUES.match(line) or (in_block and line[0].isspace()):
            continue
        if not decorated:
            yield index
        in_block = bool(_OPENS_BLOCK.match(line)) or line[0].isspace()
        decorated = line.startswith("@")


def _logical_starts(source: str) -> list[int]:
    """The lines outside strings and pairs of brackets. A bracket never closed hides none."""
    starts, brackets, line = [0], [], 0
    for token in (match[0] for match in _TOKEN.finditer(source)):
        line += token.count("\n")
        if token == "\n":
            starts.append(line)
        elif token in ("(", "[", "{"):
            brackets.append(len(starts))
        elif token in (")", "]", "}") and brackets:
            del starts[brackets.pop() :]
    return starts


def _meant_to_bind(piece: str) -> frozenset[str]:
    if defined := re.search(r"^(?:def|class)\s+(\w+)", piece, re.MULTILINE):
        return frozenset([defined[1]])
    targets = re.findall(r"^[ \t]*(\w[\w, ]*)=|\b(?:import|as|def) ([\w, ]+)", piece, re.MULTILINE)
    return frozenset(re.findall(r"\w+", " ".join(map(" ".join, targets))))
