"""An author's solution module: run it, and find the source behind each of its functions."""

import ast
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from importlib.util import decode_source
from pathlib import Path
from types import ModuleType

from graders.checks.definition import Definition, Function, last_line_in
from graders.errors import AuthorError


@dataclass(frozen=True)
class Solution:
    path: Path
    source: str
    module: ModuleType

    @classmethod
    def load(cls, path: Path) -> "Solution":
        if not path.is_file():
            raise AuthorError(f"{path} is missing. Write the assignment's references there.")
        module = ModuleType(f"solution {path}")
        module.__file__ = str(path)
        sys.modules[module.__name__] = module  # Dataclasses look their module up.
        try:
            source = decode_source(path.read_bytes())
            exec(compile(source, path, "exec"), vars(module))
        except SyntaxError as error:
            raise AuthorError(f"{path}:{error.lineno or 1}: SyntaxError: {error.msg}") from None
        except Exception as error:
            line = last_line_in(str(path), error) or 1
            raise AuthorError(f"{path}:{line}: {type(error).__name__}: {error}") from None
        return cls(path, source, module)

    @property
    def definitions(self) -> dict[str, Definition]:
        return {
            name: value
            for name, value in vars(self.module).items()
            if isinstance(value, Definition)
        }

    @cached_property
    def _statements(self) -> list[ast.stmt]:
        return ast.parse(self.source).body

    def behind(self, function: Function) -> list[ast.stmt]:
        """A function's definition, after the imports, constants and helpers that it uses."""
        line = function.__code__.co_firstlineno
        own = next(node for node in self._statements if (node.end_lineno or 0) >= line)
        binders = {name: node for node in self._statements for name in _bound_by(node)}
        found, waiting = {own}, [own]
        while waiting:
            for name in _used_by(waiting.pop()):
                if name in binders and binders[name] not in found:
                    found.add(binders[name])
                    waiting.append(binders[name])
        return [*sorted(found - {own}, key=lambda node: node.lineno), own]

    def text(self, node: ast.stmt) -> str:
        """With its comments and without its decorators."""
        return "\n".join(self.source.split("\n")[node.lineno - 1 : node.end_lineno])


def _bound_by(node: ast.stmt) -> Iterator[str]:
    if isinstance(node, ast.FunctionDef | ast.ClassDef):
        yield node.name
    elif isinstance(node, ast.Import | ast.ImportFrom):
        yield from ((alias.asname or alias.name).partition(".")[0] for alias in node.names)
    else:
        yield from _names(node, ast.Store)


def _used_by(node: ast.stmt) -> set[str]:
    if not isinstance(node, ast.FunctionDef):
        return _names(node, ast.Load)
    body = ast.Module([*node.body, *map(ast.Expr, node.args.defaults)], [])
    own = _names(body, ast.Store) | {argument.arg for argument in node.args.args}
    return _names(body, ast.Load) - own


def _names(node: ast.AST, use: type[ast.expr_context]) -> set[str]:
    return {at.id for at in ast.walk(node) if isinstance(at, ast.Name) and isinstance(at.ctx, use)}
