"""Copies of a reference, each with one small change."""

import ast
import copy
from collections.abc import Iterator
from dataclasses import dataclass

from graders.checks.definition import Function
from graders.course.solution import Solution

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


def mutants(solution: Solution, reference: Function) -> Iterator[Mutant]:
    """The helpers that the reference calls are changed too, since the mathematics may be there."""
    functions = [node for node in solution.behind(reference) if isinstance(node, ast.FunctionDef)]
    module = ast.Module(list(copy.deepcopy(functions)), [])
    for function in module.body:
        assert isinstance(function, ast.FunctionDef)
        function.decorator_list = []
    for node in list(ast.walk(module)):
        if isinstance(node, ast.expr) and (changed := _changed(node)):
            memo = {id(node): ast.copy_location(changed, node)}
            mutated = ast.fix_missing_locations(copy.deepcopy(module, memo))
            names = dict(vars(solution.module))
            exec(compile(mutated, solution.path, "exec"), names)
            yield Mutant(
                f"line {node.lineno}, `{ast.unparse(node)}` as `{ast.unparse(changed)}`",
                names[functions[-1].name],
                isinstance(node, ast.Attribute) and node in ast.walk(module.body[-1]),
            )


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
