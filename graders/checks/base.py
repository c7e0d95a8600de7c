"""The one interface behind which every kind of answer is judged."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, ClassVar, Generic, Literal, TypeVar, cast

from pydantic import BaseModel, ConfigDict, Field

from graders.checks.definition import Definition, Function, call_by_name, parameters
from graders.checks.instances import Instances
from graders.checks.verdict import Verdict
from graders.portable.plain import Plain, to_plain


class Spec(BaseModel):
    """What the YAML says of a problem. A kind with more to say extends it."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    ask: str = Field(min_length=1)
    answer: str
    points: float = Field(gt=0)
    title: str | None = None
    intro: str | None = None  # Set above the problem: a new section, or theory that it needs.


KindSpec = TypeVar("KindSpec", bound=Spec)
Shared = TypeVar("Shared")

# Stands in for a student's function: argument lists in, a result or a Failure for each out.
Calls = Callable[[Sequence[Sequence[Plain]]], list[Plain]]


class Known(dict[str, Any]):
    """What parameters can bind to: data tables, a student's own numbers and earlier answers."""

    def __init__(self, values: Mapping[str, Any] = {}, key: Hashable | None = None) -> None:
        super().__init__(values)
        # Equal for equal contents, so that a class shares one computation. None: never shared.
        self.key = key


@dataclass(frozen=True)
class Check(ABC, Generic[KindSpec]):
    """One problem, ready to judge answers. It runs nothing of the student's."""

    name: str
    spec: KindSpec
    definition: Definition
    instances: Instances
    memo: dict[Any, Any] = field(default_factory=dict, compare=False, repr=False)

    spec_type: ClassVar[type[Spec]] = Spec
    # Where the answer is: a function to call, a variable's value, or the notebook's Markdown.
    reads: ClassVar[Literal["calls", "value", "markdown"]] = "value"
    # A generator either makes hidden instances, or each student's own numbers.
    generates: ClassVar[Literal["instances", "numbers"]] = "numbers"
    # Whether the worked notebook shows the reference's code, or only what it returns.
    shows_code: ClassVar[bool] = True
    # Whether a later problem may take the answer, as `carried` gives it.
    can_be_built_on: ClassVar[bool] = False

    @property
    def title(self) -> str:
        words = self.name.replace("_", " ")
        return self.spec.title or words[0].upper() + words[1:]

    @abstractmethod
    def judge(self, answer: Any, known: Known) -> Verdict:
        """Judge plain data, or `Calls`. Only an author's fault raises, whatever was sent."""

    @abstractmethod
    def self_check(self, known: Known) -> dict[str, Plain]:
        """What the handout may know: `kind`, and the arguments of that kind's self-check."""

    def prepare(self, known: Known) -> None:
        """Do now what every student's check needs, so that the author's faults show at once."""
        self.judge(self.model_answer(known), known)

    def stub(self) -> str:
        """The code that the student completes."""
        return f"{self.name} = ..."

    def instructions(self) -> str:
        """Markdown that follows the author's wording: what to define, and in what form."""
        return f"Assign your answer to `{self.name}`."

    def answer_of(self, solution: Function, known: Known) -> Any:
        """What a student who solved the problem this way would hand in."""
        return to_plain(call_by_name(solution, known))

    def carried(self, answer: Plain, known: Known) -> Any:
        """The answer as later problems may build on it; None if they may not."""
        return None

    def for_marker(self, answer: Any) -> tuple[str, dict[str, float]]:
        """Where a verdict awaits staff: the answer as Markdown, and the rubric."""
        return "", {"It does all that the problem asks for": self.spec.points}

    def empty_answers(self, known: Known) -> Iterator[tuple[str, Any]]:
        """Answers that take no work, each with a description. `verify` wants them to fail."""
        yield from {"nothing": None, "zero": 0, "NaN": float("nan"), "empty text": ""}.items()

    def mutated_answers(self, known: Known) -> Iterator[tuple[str, Any]]:
        """Slightly wrong answers, for kinds whose mathematics is not in the reference's code."""
        yield from ()

    def kept(self, key: Hashable, compute: Callable[[], Shared]) -> Shared:
        if key not in self.memo:
            self.memo[key] = compute()
        return cast(Shared, self.memo[key])

    def shared(self, purpose: Hashable, known: Known, compute: Callable[[], Shared]) -> Shared:
        """Compute once for all the students who have these inputs."""
        return compute() if known.key is None else self.kept((purpose, known.key), compute)

    def shared_answer(self, solution: Function, known: Known) -> Any:
        return self.shared(solution, known, lambda: self.answer_of(solution, known))

    def model_answer(self, known: Known) -> Any:
        return self.shared_answer(self.definition.reference, known)

    @property
    def parameters(self) -> tuple[str, ...]:
        return parameters(self.definition.reference)
