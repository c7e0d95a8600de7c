"""Recognise the lines of a student's derivation as steps that the author also took.

Every true line has the same value, so the value says nothing of the argument. But shake each symbol
on its own, so that no assumption holds, and the values of a line's terms tell what has been
substituted, multiplied out or cancelled so far, however the line is spelled.
"""

from collections import Counter
from collections.abc import Iterable
from functools import lru_cache

import numpy as np

from graders.portable.formula.algebra import Array, Identity
from graders.portable.formula.reading import Meaning
from graders.portable.formula.tree import FormulaError, Node

Signature = frozenset[str]


class Routes:
    """The steps of the author's chains. `ends` are the lines that students are given."""

    def __init__(self, steps: Iterable[Meaning], ends: list[Meaning]) -> None:
        self._steps: dict[str | Signature, str] = {}
        idle = {_signature(end, (end.tree,)) for end in ends}
        idle |= {frozenset(), *map(_signature_by_terms, ends)}
        for step in steps:
            # A step that only regroups one of the ends is known by its outline alone.
            name = step.outline.key
            if (signature := _signature_by_terms(step)) not in idle:
                name = self._steps.setdefault(signature, name)
            self._steps[step.outline.key] = name

    def recognise(self, line: Meaning) -> str | None:
        """The same name for every line that makes the same step."""
        return self._steps.get(line.outline.key) or self._steps.get(_signature_by_terms(line))


@lru_cache(maxsize=4096)
def _signature_by_terms(line: Meaning) -> Signature:
    return _signature(line, _terms(line.tree))


def _terms(node: Node) -> list[Node]:
    if node.op == "add":
        return [term for part in node.args for term in _terms(part)]
    if node.op in ("negate", "sum", "E"):
        body, *limit = node.args
        return [node._replace(args=(term, *limit)) for term in _terms(body)]
    return [node]


def _signature(line: Meaning, terms: Iterable[Node]) -> Signature:
    """The total of each term's entries, to eight digits. Equal terms are gathered."""
    evaluation = line.notation.evaluation(line.reading, _shaken(line.notation.matrices))
    try:
        values = [evaluation.run(term) for term in terms]
    except FormulaError:
        return frozenset()
    with np.errstate(all="ignore"):
        totals = [
            float(value.scale.sum() * line.shape[0] if isinstance(value, Identity) else value.sum())
            for value in values
        ]
    counts = Counter(f"{total:.8g}" for total in totals)
    return frozenset(f"{total * counts[f'{total:.8g}']:.8g}" for total in totals if total)


def _shaken(matrices: dict[str, Array]) -> dict[str, Array]:
    """A diagonal matrix stays one and a size stays whole, but a symbol that is 0 does not."""
    rng = np.random.default_rng(0)
    return {
        name: value
        if value.size == 1
        else (value if value.any() else 1) * rng.uniform(0.5, 1.5, value.shape)
        for name, value in matrices.items()
    }
