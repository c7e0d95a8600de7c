"""A problem that is dropped or free must not stop the grading, even if its reference raises."""

from collections.abc import Callable
from typing import Any

from graders.checks.base import Check
from graders.checks.verdict import Verdict

_FALLBACKS: dict[str, object] = {
    "judge": Verdict(0, "This problem could not be judged.", mistake="unjudged"),
    "prepare": None,
    "answer_of": None,
    "carried": None,
    "empty_answers": [],
}


def forgive(checks: dict[str, Check[Any]], waived: set[str]) -> dict[str, Check[Any]]:
    """Make the waived checks lenient, except any that a problem which still counts builds on."""
    needed: set[str] = set()
    for name, check in reversed(checks.items()):
        if (name not in waived or name in needed) and check.generates == "numbers":
            needed.update(check.definition.needs)
    return {name: _lenient(c) if name in waived - needed else c for name, c in checks.items()}


def _lenient(check: Check[Any]) -> Check[Any]:
    def guarded(name: str) -> Callable[..., object]:
        def method(_: object, *arguments: object) -> object:
            try:
                found = getattr(check, name)(*arguments)
                return list(found) if name == "empty_answers" else found
            except Exception:
                return _FALLBACKS[name]

        return method

    methods = {name: guarded(name) for name in _FALLBACKS}
    # Bindings asks whether `carried` is overridden, to learn whether an answer can be built on.
    kind = type(
        type(check).__name__, (type(check),), methods | {"can_be_built_on": check.can_be_built_on}
    )
    lenient: Check[Any] = kind(check.name, check.spec, check.definition, check.instances)
    return lenient
