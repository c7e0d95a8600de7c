"""What a student may see of a grade. A student's page is given nothing that has not passed here."""

from dataclasses import dataclass, replace
from functools import cached_property

from django.db.models import QuerySet
from django.utils import timezone

from graders.checks.verdict import Verdict
from graders.grading.result import ProblemResult, Result
from graders.policy import Grade, Lateness, grade_of
from graders.service.models import Attempt, Member, Offering, Outcome
from graders.service.standing import Entry, Standings

_WITHHELD = Verdict(None, "Answer received. Its score is shown when grades are published.")


@dataclass
class View:
    """One student's work on one assignment, as that student sees it or as staff do."""

    offering: Offering
    member: Member
    by_staff: bool = False

    def __post_init__(self) -> None:
        self._standings = Standings(self.offering, [self.member], discreet=not self.by_staff)
        self.outline = self._standings.outline
        self.due = self._standings.due(self.member)

    @cached_property
    def level(self) -> str:
        """An assignment stays unpublished, and open, for someone whose extension still runs."""
        if self.by_staff:
            return "staff"
        running = self.due != self.outline.due and not self.lateness_now.days
        return "published" if self.offering.published and not running else self.offering.feedback

    @cached_property
    def lateness_now(self) -> Lateness:
        return self.lateness(Attempt(at=timezone.now()))

    @property
    def is_final(self) -> bool:
        return self.level in ("staff", "published")

    @cached_property
    def counted(self) -> Entry | None:
        """Which attempt is the best would reveal the scores that are withheld."""
        is_known = self.is_final or self.offering.counts == "last"
        return self._standings.counted(self.member)[0] if is_known else None

    @cached_property
    def grade(self) -> Grade | None:
        """The grade that counts, with its marks."""
        return self._shown(next(self._standings.grades())[2]) if self.is_final else None

    def attempts(self) -> QuerySet[Attempt]:
        own = Attempt.objects.filter(offering=self.offering, member=self.member)
        return own.order_by("-at", "-pk")

    def lateness(self, attempt: Attempt) -> Lateness:
        return self._standings.lateness(self.member, attempt)

    def grade_of(self, attempt: Attempt) -> Grade | None:
        """None while it waits."""
        if attempt.status == "waiting":
            return None
        if self.is_final and self.counted and self.counted.pk == attempt.pk:
            return self.grade
        result = Result.model_validate_json(Outcome.objects.get(pk=attempt.pk).json)
        late, person = self.lateness(attempt), self.member.person
        return self._shown(grade_of(self.outline, result, (), late, person))

    def _shown(self, grade: Grade) -> Grade:
        if self.by_staff:
            return grade
        result = grade.result
        shown = {
            "problems": {name: self._problem(name, p) for name, p in result.problems.items()},
            "reason": result.reason if result.status == "unreadable" else "",
            "flags": (),
            "fits": {},
        }
        holds = ("Staff have yet to settle this grade.",) if grade.holds else ()
        return replace(grade, result=result.model_copy(update=shown), holds=holds)

    def _is_withheld(self, name: str) -> bool:
        # A result may be from before a regrade that renamed the problem.
        may_be_guessed = name in self.offering.withheld or name not in self.outline.spec.problems
        return not self.is_final and (may_be_guessed or self.level == "receipt")

    def _problem(self, name: str, problem: ProblemResult) -> ProblemResult:
        verdict, score, written = problem.verdict, problem.score, problem.written
        # These depend on no key: nothing was answered, or it is not one of the options.
        is_unread = verdict.credit == 0 and not verdict.mistake and verdict.behaviour is None
        is_void = verdict.unanswered or (problem.kind == "choice" and is_unread)
        if not (is_void or problem.kind == "written"):
            if self._is_withheld(name):
                verdict, score, written = _WITHHELD, None, None
            elif self.level == "scores":
                verdict = Verdict(verdict.credit)
        shown = {"verdict": verdict, "score": score, "written": written, "rubric": None}
        return problem.model_copy(update=shown)
