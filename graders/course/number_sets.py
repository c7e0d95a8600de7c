"""Draw the sets of numbers that a release ships, so that no student gets an unfair one."""

from collections import Counter
from collections.abc import Hashable, Mapping
from dataclasses import dataclass, field

from graders.checks.audit import wrong_trials
from graders.checks.instances import IllConditionedError, Instance, draw, random_stream
from graders.course.assignment import Assignment
from graders.course.bindings import Bindings
from graders.portable.plain import Plain
from graders.portable.variants import NumberSet

_REDRAWS = 40


def draw_sets(assignment: Assignment, tables: Mapping[str, Plain]) -> list[NumberSet]:
    count = assignment.spec.variants if assignment.generators else 0
    hopeless: set[str] = set()
    return [_Draft(assignment, index, hopeless).settled(tables) for index in range(count)]


@dataclass
class _Draft:
    """One set of numbers, while it is being drawn."""

    assignment: Assignment
    index: int
    hopeless: set[str]  # Problems that no draw mends. Their numbers stand; `verify` reports them.
    attempts: Counter[str] = field(default_factory=Counter)  # By generator.
    drawn: dict[Hashable, Instance] = field(default_factory=dict)

    def numbers(self, problem: str) -> tuple[Mapping[str, Plain], Hashable]:
        name = self.assignment.generators.get(problem)
        generator = self.assignment.checks[problem].definition.generator
        if not (name and generator):
            return {}, "draft"
        key = (self.assignment.name, name, self.index, self.attempts[name])
        if key not in self.drawn:
            rng = random_stream(self.assignment.course.settings.seed, *key)
            self.drawn[key] = draw(generator, rng)
        return self.drawn[key], key

    def settled(self, tables: Mapping[str, Plain]) -> NumberSet:
        """Redraw numbers that are ill-conditioned, or on which a mistake happens to be right."""
        bindings = Bindings(self.assignment, tables, self.numbers)
        judged = (name for name in self.assignment.checks if name not in self.assignment.forgiven)
        sources = {problem: bindings.generators_behind(problem) for problem in judged}
        waiting = [problem for problem in sources if sources[problem]]
        while waiting:
            problem = waiting.pop(0)
            if not self._is_fair(bindings, problem):
                self.attempts.update(sources[problem])
                waiting = [n for n in sources if n in waiting or sources[n] & sources[problem]]
        generators = self.assignment.generators
        return {name: self.numbers(problem)[0] for problem, name in generators.items()}

    def _is_fair(self, bindings: Bindings, problem: str) -> bool:
        last_try = any(self.attempts[n] >= _REDRAWS for n in bindings.generators_behind(problem))
        try:
            trials = wrong_trials(bindings.checks[problem], bindings.known(problem))
            fair = not any(trial.flaw for trial in trials)
        except IllConditionedError:
            if last_try:
                raise
            return False
        if last_try and not fair:
            self.hopeless.add(problem)
        return fair or problem in self.hopeless
