"""The plugin that makes stock `otter run` grade through our judge, and run nothing itself."""

import pickle
import shutil
import subprocess
import sys
from pathlib import Path

import nbformat
from otter.plugins import AbstractOtterPlugin
from otter.test_files import GradingResults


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
