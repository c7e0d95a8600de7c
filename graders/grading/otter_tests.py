"""Each problem as an otter test, which otter's own runner executes in the judge."""

import importlib.util
import sys
from collections.abc import Callable
from copy import copy
from functools import cache
from typing import Any

from graders.checks.verdict import Verdict

_SOURCE = """\
from otter.test_files import test_case

OK_FORMAT = False
name = {name!r}


@test_case(name=name, points={points!r}, hidden=True)
def test(answer):
    verdict = answer.judge()
    if not verdict.right:
        raise AssertionError(verdict.message)
"""


class StandIn:
    """What a test sees in place of the student's own object, which stays behind the wall."""

    def __init__(self, judge: Callable[[], Verdict]) -> None:
        self._judge = judge
        self.outcome: Verdict | Exception = RuntimeError("otter did not run the test")

    def judge(self) -> Verdict:
        try:
            self.outcome = self._judge()
        except Exception as error:
            self.outcome = error
            raise
        return self.outcome


def _test_files() -> Any:
    """Otter's test runner, without the notebook converters that `import otter` takes 0.3 s over."""
    if "otter" in sys.modules:
        return importlib.import_module("otter.test_files")
    spec: Any = importlib.util.find_spec("otter")
    sys.modules["otter"] = importlib.util.module_from_spec(spec)
    try:
        return importlib.import_module("otter.test_files")
    finally:
        del sys.modules["otter"]  # Whoever needs all of it imports it as usual.


_TEST_FILE = _test_files().ExceptionTestFile


@cache
def _unrun_test(name: str, points: float) -> Any:
    return _TEST_FILE.from_string(_SOURCE.format(name=name, points=points), f"tests/{name}")


def run_test(name: str, points: float, judge: Callable[[], Verdict]) -> tuple[float, Verdict]:
    """Otter's score, and the verdict behind it."""
    test, stand_in = copy(_unrun_test(name, points)), StandIn(judge)
    test.run({"answer": stand_in})
    # Otter counts any exception as a failed test, but a fault of ours is never a student's zero.
    if isinstance(stand_in.outcome, Exception):
        raise stand_in.outcome
    if stand_in.outcome.credit and not stand_in.outcome.right:
        test.update_score(round(stand_in.outcome.credit * points, 2))
    return test.score, stand_in.outcome
