"""Draw the sets of numbers that a release ships, so that no student gets an unfair one."""

from collections import Counter
from collections.abc import Hashable, Mapping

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
    return [_draw_set(assignment, tables, index, hopeless) for index in range(count)]


def _draw_set(
    assignment: Assignment, tables: Mapping[str, Plain], index: int, hopeless: set[str]
) -> NumberSet:
    """Redraw numbers that are ill-conditioned, or on which a mistake happens to be right.

    A problem that no draw mends is `hopeless`: its numbers stand, and `verify` reports it.
    """
    generators, seed = assignment.generators, assignment.course.settings.seed
    attempts: Counter[str] = Counter()
    drawn: dict[str, Instance] = {}

    def numbers(problem: str) -> tuple[Mapping[str, Plain], Hashable]:
        function = assignment.checks[problem].definition.generator
        if problem not in generators or function is None:
            return {}, "draft"
        key = (assignment.name, generators[problem], index, attempts[generators[problem]])
        if generators[problem] not in drawn:
            drawn[generators[problem]] = draw(function, random_stream(seed, *key))
        return drawn[generators[problem]], key

    bindings = Bindings(assignment, tables, numbers)
    sources = {
        problem: {generators[n] for n in (problem, *bindings.ancestors(problem)) if n in generators}
        for problem in assignment.checks
        if problem not in assignment.forgiven
    }
    waiting = [problem for problem in sources if sources[problem]]
    while waiting:
        problem = waiting.pop(0)
        last_try = max(attempts[generator] for generator in sources[problem]) >= _REDRAWS
        if _is_fair(bindings, problem, last_try, hopeless):
            continue
        for generator in sources[problem]:
            attempts[generator] += 1
            del drawn[generator]
        waiting = [n for n in sources if n in waiting or sources[n] & sources[problem]]
    return {name: numbers(problem)[0] for problem, name in generators.items()}


def _is_fair(bindings: Bindings, problem: str, last_try: bool, hopeless: set[str]) -> bool:
    try:
        trials = wrong_trials(bindings.checks[problem], bindings.known(problem))
        fair = not any(trial.flaw for trial in trials)
    except IllConditionedError:
        if last_try:
            raise
        return False
    if last_try and not fair:
        hopeless.add(problem)
    return fair or problem in hopeless
