"""R, and the one package that handouts promise: their absence is never the student's fault."""

import re
import shutil
import subprocess
from collections.abc import Mapping

from ...errors import GraderError
from ..program import Program
from ..student import Student

_WANTS_GGPLOT = re.compile(r"ggplot2|tidyverse")
_FIND_GGPLOT = "invisible(find.package('ggplot2'))"
_REMEDY = (
    "On Debian or Ubuntu, run `apt-get install r-base-core r-cran-ggplot2 "
    "--no-install-recommends`. For a container or "
    "Gradescope, put `languages: [python, r]` in the assignment's YAML."
)


def require_r(environment: Mapping[str, str]) -> None:
    if not shutil.which("Rscript", path=environment["PATH"]):
        raise GraderError(f"This submission is in R, which is not installed. {_REMEDY}")


def require_ggplot(program: Program, student: Student, environment: Mapping[str, str]) -> None:
    """A fault can be made up, so R itself is asked."""
    failed = any("no package called" in fault.reason for fault in student.faults)
    if failed and any(_WANTS_GGPLOT.search(source) for _, source in program.cells):
        command = ["Rscript", "--vanilla", "--default-packages=NULL", "-e", _FIND_GGPLOT]
        if subprocess.run(command, env=environment, capture_output=True, check=False).returncode:
            raise GraderError(f"This submission uses ggplot2, which is not installed. {_REMEDY}")
