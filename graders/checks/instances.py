"""Draw a problem's random instances: replayable from the seed, and telling nothing of it."""

import hashlib
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeVar

import numpy as np

from graders.checks.definition import Function, call_by_name, locate
from graders.errors import AuthorError
from graders.portable.plain import Plain, to_plain

Instance = dict[str, Plain]
Prepared = TypeVar("Prepared")

SCORED_SIZES = (0, 0, 1, 1, 2, 3, 5, 8)
SHOWN_SIZES = (0, 1, 0, 2, 3)
_REDRAWS = 30


class IllConditionedError(AuthorError):
    """Rounding alone moves the answer so far that right and wrong cannot be told apart."""


class TidyGenerator(np.random.Generator):
    """Draws short decimals, for examples that a student will read."""

    def normal(self, loc: Any = 0.0, scale: Any = 1.0, size: Any = None) -> Any:
        return loc + scale * self.standard_normal(size or np.broadcast(loc, scale).shape)

    def standard_normal(self, size: Any = None, *_: Any, **__: Any) -> Any:
        return np.round(super().standard_normal(size), 1) + 0.0

    def uniform(self, low: Any = 0.0, high: Any = 1.0, size: Any = None) -> Any:
        twentieths = super().integers(1, 20, size or np.broadcast(low, high).shape)
        return low + (high - low) * twentieths / 20


def random_stream(*key: object, tidy: bool = False) -> np.random.Generator:
    """A generator's state can be worked out from its draws, so the seed is hashed first."""
    entropy = int.from_bytes(hashlib.sha256(repr(key).encode()).digest(), "big")
    return (TidyGenerator if tidy else np.random.Generator)(np.random.PCG64(entropy))


def draw(generator: Function, rng: np.random.Generator, size: int = 0) -> Instance:
    instance = call_by_name(generator, {"rng": rng, "size": size})
    if not isinstance(instance, dict):
        raise AuthorError(f"{locate(generator)} must return a dict, such as dict(X=X, y=y).")
    return {name: to_plain(value) for name, value in instance.items()}


@dataclass(frozen=True)
class Instances:
    """Each method maps `prepare` over instances, and redraws those it finds ill-conditioned."""

    generator: Function | None
    key: tuple[object, ...]

    def scored(self, prepare: Callable[[Instance], Prepared]) -> list[Prepared]:
        """The instances that decide the score. No student ever sees one."""
        return [
            self._one(prepare, ("scored", at), size, tidy=at == 0)
            for at, size in enumerate(SCORED_SIZES)
        ]

    def shown(self, prepare: Callable[[Instance], Prepared]) -> list[Prepared]:
        """Small, readable instances for the handout and for feedback."""
        return [
            self._one(prepare, ("shown", at), size, tidy=True)
            for at, size in enumerate(SHOWN_SIZES)
        ]

    def _one(
        self, prepare: Callable[[Instance], Prepared], which: object, size: int, tidy: bool
    ) -> Prepared:
        assert self.generator, "the course loader requires a generator of these kinds"
        for attempt in range(_REDRAWS):
            # Short decimals can tie or cancel, so later attempts do without them.
            rounded = tidy and attempt < _REDRAWS // 2
            rng = random_stream(*self.key, which, attempt, tidy=rounded)
            try:
                return prepare(draw(self.generator, rng, size))
            except AuthorError as error:
                if not (rounded or isinstance(error, IllConditionedError)):
                    raise
                last = error
        raise last
