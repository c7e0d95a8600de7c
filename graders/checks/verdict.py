"""What a check concludes about one answer."""

from dataclasses import dataclass

from graders.portable.failure import Failure

NO_ANSWER = "No answer"


@dataclass(frozen=True)
class Example:
    """An unscored instance that shows the student what went wrong."""

    inputs: dict[str, str]
    got: str
    expected: str | None  # None where many answers are right.


@dataclass(frozen=True)
class Verdict:
    credit: float | None  # The share of the points earned; None until staff have marked it.
    message: str = ""  # Plain text, in which `code` and $mathematics$ are set as such.
    mistake: str | None = None  # The author's named mistake, or a general one such as "sign".
    example: Example | None = None
    failure: Failure | None = None  # Where the student's own code stopped.
    typeset: tuple[str, ...] = ()  # The answer as it was read, a line of LaTeX each.
    distance: float | None = None  # The worst error in tolerances: at most 1 is right.
    behaviour: str | None = None  # The same for wrong answers that behave the same.
    picture: str | None = None  # A plot for staff to mark, as a PNG in base64.

    @property
    def right(self) -> bool:
        return self.credit == 1

    @property
    def unanswered(self) -> bool:
        return self.message.startswith(NO_ANSWER)
