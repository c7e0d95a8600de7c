"""A formula as a tree, and the error that any step of reading one may raise."""

from collections.abc import Iterator
from typing import NamedTuple


class FormulaError(ValueError):
    """The formula cannot be used. The message is written for whoever typed it."""


class UnknownSymbolError(FormulaError):
    """The formula names something that the problem does not offer."""


class Node(NamedTuple):
    op: str
    args: tuple["Node", ...] = ()
    text: str = ""  # A symbol's name, a number's digits, an index, or how a product was spelled.

    def walk(self) -> Iterator["Node"]:
        waiting = [self]
        while waiting:
            yield (node := waiting.pop())
            waiting += reversed(node.args)


ZERO = Node("number", text="0")
ONE = Node("number", text="1")
TWO = Node("number", text="2")
ALL = Node("all")  # The colon of `X[i, :]`.


def apply(op: str, *args: Node, text: str = "") -> Node:
    return Node(op, args, text)
