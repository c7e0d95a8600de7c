"""A problem's mathematics, as its solution module declares it."""

import inspect
import traceback
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from typing import Any, TypeVar

from graders.checks.verdict import Verdict
from graders.errors import AuthorError

Function = Callable[..., Any]
Decorated = TypeVar("Decorated", bound=Function)


@dataclass(frozen=True)
class Mistake:
    function: Function
    message: str
    credit: float

    @property
    def name(self) -> str:
        return self.function.__name__

    def named_in(self, verdict: Verdict) -> Verdict:
        return replace(verdict, credit=self.credit, message=self.message, mistake=self.name)


@dataclass(eq=False)
class Definition:
    """What `@problem` makes of a reference function. Calling it calls the reference."""

    reference: Function
    generator: Function | None = None
    unique: bool = True
    finite: bool = True
    mistakes: list[Mistake] = field(default_factory=list)
    alternatives: list[Function] = field(default_factory=list)
    rule_sets: list[Function] = field(default_factory=list)

    def __call__(self, *arguments: Any, **named: Any) -> Any:
        return self.reference(*arguments, **named)

    def mistake(self, message: str, credit: float = 0) -> Callable[[Decorated], Decorated]:
        """Name a wrong solution, with what to tell a student whose answer matches it."""
        if not isinstance(message, str) or not 0 <= credit < 1:
            raise ValueError('write .mistake("what to tell the student"), with 0 <= credit < 1')

        def register(function: Decorated) -> Decorated:
            self.mistakes.append(Mistake(function, message, credit))
            return function

        return register

    def alternative(self, function: Decorated) -> Decorated:
        """List another right solution. `grader verify` checks that it earns the points."""
        self.alternatives.append(function)
        return function

    def rules(self, function: Decorated) -> Decorated:
        """Add a generator of (holds, message) pairs that every right `answer` satisfies."""
        self.rule_sets.append(function)
        return function

    @cached_property
    def needs(self) -> list[str]:
        """Every name that one of its functions takes."""
        wrong = [mistake.function for mistake in self.mistakes]
        functions = [self.reference, *self.alternatives, *wrong, *self.rule_sets]
        return list(dict.fromkeys(name for each in functions for name in parameters(each)))


@cache
def parameters(function: Function) -> tuple[str, ...]:
    return tuple(inspect.signature(function).parameters)


def bound(function: Function, known: Mapping[str, Any]) -> dict[str, Any]:
    """What each of its parameters names."""
    if unknown := [name for name in parameters(function) if name not in known]:
        raise AuthorError(
            f"{locate(function)}: nothing is called `{unknown[0]}`. "
            f"Parameters bind by name to one of: {', '.join(known) or '(nothing)'}."
        )
    return {name: known[name] for name in parameters(function)}


def call_by_name(function: Function, known: Mapping[str, Any]) -> Any:
    """Call an author's function. It gets copies, so it cannot spoil an instance for the next."""
    arguments = {name: _copy(value) for name, value in bound(function, known).items()}
    try:
        return function(**arguments)
    except Exception as error:
        raise blame(function, error) from error


def blame(function: Function, error: Exception) -> AuthorError:
    line = last_line_in(function.__code__.co_filename, error)
    return AuthorError(f"{locate(function, line)} raised {type(error).__name__}: {error}")


def last_line_in(file_name: str, error: Exception) -> int | None:
    """The last line of the author's file that the error passed."""
    frames = traceback.walk_tb(error.__traceback__)
    lines = [line for frame, line in frames if frame.f_code.co_filename == file_name]
    return lines[-1] if lines else None


def locate(function: Function, line: int | None = None) -> str:
    code = function.__code__
    return f"{code.co_filename}:{line or code.co_firstlineno}: `{function.__name__}`"


def _copy(value: Any) -> Any:
    if isinstance(value, list):
        return [_copy(item) for item in value]
    return value.copy() if hasattr(value, "copy") else value
