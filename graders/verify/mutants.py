"""Copies of a reference, each with one small change: a wrong one, or one that is still right."""

import ast
import copy
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from itertools import chain

from graders.checks.definition import Function
from graders.course.solution import Solution
from graders.verify.freedom import OTHERWISE, SIGNS

_SWAPS: dict[type[ast.operator], type[ast.operator]] = {
    ast.Add: ast.Sub,
    ast.Sub: ast.Add,
    ast.Mult: ast.Div,
    ast.Div: ast.Mult,
    ast.MatMult: ast.Mult,
    ast.Pow: ast.Mult,
}


@dataclass(frozen=True)
class Mutant:
    description: str
    function: Function
    drops_transpose: bool  # In the reference itself: it need not use all that a helper returns.


@dataclass(frozen=True)
class Source:
    """A reference, after the helpers that it calls, since the mathematics may be there."""

    solution: Solution
    functions: list[ast.FunctionDef]

    @classmethod
    def of(cls, solution: Solution, reference: Function) -> "Source":
        behind = copy.deepcopy(solution.behind(reference))
        functions = [node for node in behind if isinstance(node, ast.FunctionDef)]
        for function in functions:
            function.decorator_list = []
        return cls(solution, functions)

    def mutants(self) -> Iterator[Mutant]:
        for node in self._expressions():
            if changed := _changed(node):
                yield Mutant(
                    f"line {node.lineno}, `{ast.unparse(node)}` as `{ast.unparse(changed)}`",
                    self._with(node, changed),
                    isinstance(node, ast.Attribute) and node in ast.walk(self.functions[-1]),
                )

    def equals(self) -> Iterator[tuple[str, Function]]:
        """Copies in which one factorisation comes out otherwise, each with where that one is."""
        for node in self._expressions():
            if vary := OTHERWISE.get(self._library_name(node)):
                place = f"line {node.lineno}, `{ast.unparse(node)}`"
                varied = ast.Call(ast.Name("_vary", ast.Load()), [node], [])
                for signs in SIGNS:
                    yield place, self._with(node, varied, _vary=partial(vary, signs=signs))

    def _library_name(self, node: ast.expr) -> str:
        """The library's own name for what is called or read here, however it was imported."""
        match node:
            case ast.Call(ast.Attribute(attr=name)) | ast.Attribute(attr="components_" as name):
                return name
            case ast.Call(ast.Name(name)) if all(name != own.name for own in self.functions):
                function = vars(self.solution.module).get(name)  # None if imported in a function.
                return str(getattr(function, "__name__", name))
        return ""

    def _expressions(self) -> list[ast.expr]:
        nodes = chain.from_iterable(map(ast.walk, self.functions))
        return [node for node in nodes if isinstance(node, ast.expr)]

    def _with(self, old: ast.expr, new: ast.expr, **helpers: Function) -> Function:
        # A copy takes what its memo holds for a node, in place of copying that node.
        functions = copy.deepcopy(self.functions, {id(old): ast.copy_location(new, old)})
        module = ast.fix_missing_locations(ast.Module(list(functions), []))
        names: dict[str, Function] = vars(self.solution.module) | helpers
        exec(compile(module, self.solution.path, "exec"), names)
        return names[functions[-1].name]


def _changed(node: ast.expr) -> ast.expr | None:
    match node:
        case ast.BinOp(left, operator, right) if type(operator) in _SWAPS:
            return ast.BinOp(left, _SWAPS[type(operator)](), right)
        case ast.UnaryOp(ast.USub(), operand):
            return operand
        case ast.Attribute(matrix, "T"):
            return matrix
        case ast.Constant(int() | float() as number) if not isinstance(number, bool):
            return ast.Constant(number + 1)
    return None
