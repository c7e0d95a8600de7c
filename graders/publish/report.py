"""The class report: how the class did, what went wrong most often, and who needs attention."""

import heapq
import statistics
from collections import Counter, defaultdict
from dataclasses import dataclass, field

from graders.checks.verdict import Verdict
from graders.course.outline import Outline
from graders.grading.result import ProblemResult
from graders.policy import Grade
from graders.publish.markup import templates

_BINS = 10
_NAMES_SHOWN = 5
_GROUPS_SHOWN = 4
_LOW_SHARE = 0.5
_TOPICS = {
    "error": "Not graded, through a fault of ours",
    "unreadable": "Could not be read",
    "held": "To settle before the gradebook",
    "flagged": "To look into: numbers, IDs and files",
    "missing": "Nothing handed in",
    "low": "Under half of the points marked so far",
}


@dataclass
class Alike:
    """Wrong answers that show one named mistake, or that behave the same."""

    verdict: Verdict
    count: int = 0
    students: list[str] = field(default_factory=list)


@dataclass
class ProblemTally:
    title: str
    points: float
    outcomes: Counter[str] = field(default_factory=Counter)
    named: dict[str, Alike] = field(default_factory=dict)
    unnamed: dict[str, Alike] = field(default_factory=dict)
    met_once: dict[str, str] = field(default_factory=dict)  # A behaviour, and its one student.

    def add(self, student: str, problem: ProblemResult) -> None:
        self.outcomes[problem.outcome] += 1
        verdict = problem.verdict
        if problem.outcome in ("right", "waiting"):
            return
        behaviour = verdict.behaviour or verdict.message
        if verdict.mistake:
            alike = self.named.setdefault(verdict.mistake, Alike(verdict))
        elif not behaviour:
            return
        elif (first := self.met_once.setdefault(behaviour, student)) == student:
            return  # Most are never met again, so no example is kept until one is.
        else:
            alike = self.unnamed.setdefault(behaviour, Alike(verdict, 1, [first]))
        alike.count += 1
        if len(alike.students) < _NAMES_SHOWN:
            alike.students.append(student)

    @property
    def success(self) -> float | None:
        """The share of the marked answers that earned every point."""
        marked = self.outcomes.total() - self.outcomes["waiting"]
        return self.outcomes["right"] / marked if marked else None


class Report:
    """Takes grades one at a time and keeps only tallies, so a class need not fit in memory."""

    def __init__(self, outline: Outline) -> None:
        self.outline = outline
        self.statuses: Counter[str] = Counter()
        self.totals: list[float] = []
        self.unmarked = 0
        self.problems: dict[str, ProblemTally] = {}
        self._attention: dict[str, list[tuple[str, str]]] = defaultdict(list)
        self._holders: dict[int | None, list[str]] = defaultdict(list)
        self._fits: dict[str, list[int]] = {}

    def add(self, grade: Grade) -> None:
        result = grade.result
        name, key = grade.person.name, result.origin.student
        student = f"{name} ({key})" if name and name not in key else key
        self.statuses[result.status] += 1
        if grade.holds:
            self._attention["held"].append((student, " ".join(grade.holds)))
        if result.total is None:
            self._attention[result.status].append((student, result.reason))
            return
        self.totals.append(result.total)
        self.unmarked += bool(result.unmarked)
        self._holders[result.variant].append(student)
        if result.flags:
            self._attention["flagged"].append((student, " ".join(result.flags)))
            self._fits[student] = sorted(set(result.fits.values()))
        marked = result.points - (result.unmarked or 0)
        if result.total < _LOW_SHARE * marked:
            self._attention["low"].append((student, f"{result.total:g} of {marked:g}"))
        for problem_id, problem in result.problems.items():
            if problem_id not in self.problems:
                self.problems[problem_id] = ProblemTally(problem.title, problem.points)
            self.problems[problem_id].add(student, problem)

    def page(self, warnings: list[str] | None = None) -> str:
        """For staff alone: it names students and shows expected results."""
        template = templates().get_template("report.html")
        return template.render(report=self, outline=self.outline, warnings=warnings)

    @property
    def mean(self) -> float:
        return statistics.fmean(self.totals or [0])

    @property
    def median(self) -> float:
        return statistics.median(self.totals or [0])

    def histogram(self) -> list[int]:
        """Counts in tenths of the points. Full marks fall in the last."""
        shares = (total / (self.outline.out_of or 1) for total in self.totals)
        counts = Counter(min(_BINS - 1, int(share * _BINS + 1e-9)) for share in shares)
        return [counts[index] for index in range(_BINS)]

    def commonest_named(self) -> list[tuple[str, Alike]]:
        return _largest({name: tally.named for name, tally in self.problems.items()})

    def commonest_unnamed(self) -> list[tuple[str, Alike]]:
        return _largest({name: tally.unnamed for name, tally in self.problems.items()})

    def attention(self) -> dict[str, list[tuple[str, str]]]:
        flagged = [(who, why + self._others_sets(who)) for who, why in self._attention["flagged"]]
        listed = self._attention | {"flagged": flagged}
        return {title: listed[topic] for topic, title in _TOPICS.items() if listed.get(topic)}

    def _others_sets(self, student: str) -> str:
        said = ""
        for index in self._fits[student]:
            holders = self._holders[index]
            more = f" and {len(holders) - _NAMES_SHOWN} more" if holders[_NAMES_SHOWN:] else ""
            said += f" Set {index} went to {', '.join(holders[:_NAMES_SHOWN]) or 'no one'}{more}."
        return said


def _largest(groups: dict[str, dict[str, Alike]]) -> list[tuple[str, Alike]]:
    """The largest few groups of each problem, with that problem's id."""
    found = [
        (name, alike)
        for name, alikes in groups.items()
        for alike in heapq.nlargest(_GROUPS_SHOWN, alikes.values(), key=lambda alike: alike.count)
    ]
    return sorted(found, key=lambda pair: -pair[1].count)
