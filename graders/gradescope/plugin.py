"""Stock otter: our result in its classes, and the plugin that keeps `otter run` from running any
student code itself.
"""

import pickle
import shutil
import subprocess
import sys
from pathlib import Path

import nbformat
from otter.plugins import AbstractOtterPlugin
from otter.test_files import ExceptionTestFile, GradingResults, TestCase, TestCaseResult

from graders.gradescope.report import feedback, tested
from graders.grading.result import Result


def otter_results(result: Result) -> GradingResults:
    """Made of otter's classes alone, so that `otter grade` can unpickle it without us."""
    if result.status != "graded":
        return GradingResults.without_results(RuntimeError(f"{result.status}: {result.reason}"))
    tests = []
    for name, problem in tested(result).items():
        verdict, case = problem.verdict, TestCase(name, "", True, problem.points, None, None)
        test = ExceptionTestFile(name, f"tests/{name}", [case], all_or_nothing=False)
        test.test_case_results = [TestCaseResult(case, feedback(verdict), verdict.right)]
        test.update_score(problem.score or 0)
        tests.append(test)
    return GradingResults(tests)


class Plugin(AbstractOtterPlugin):  # type: ignore[misc]
    def before_grading(self, _: object) -> None:
        """The first moment that a plugin gets. Next, otter would unpickle .OTTER_LOG."""
        work = Path(self.submission_path)
        root = work.parents[1]
        shutil.rmtree(work.with_name("tests"))  # Otter's copy of ours, with the solutions.
        judge = [sys.executable, "run_otter.py", "otter", str(root)]
        subprocess.run(judge, cwd=root / "source", check=True)
        self._results = pickle.loads((root / "results/results.pkl").read_bytes())
        # Otter starts an unconfined kernel in this folder, which would import what is left in it.
        for number, path in enumerate(list(work.parent.iterdir())):
            path.rename(root / f"submitted-{number}")
        work.with_name("tests").mkdir()
        blank = nbformat.writes(nbformat.v4.new_notebook())  # type: ignore[no-untyped-call]
        work.write_text(blank if work.suffix == ".ipynb" else "", encoding="utf-8")

    def after_grading(self, results: GradingResults) -> None:
        vars(results).update(vars(self._results))
