import shutil
from contextlib import ExitStack

import pytest

from graders.sandbox import Limits, Program


@pytest.fixture(autouse=True, scope="package")
def _r_is_installed():
    if not shutil.which("Rscript"):
        pytest.skip("R is not installed (apt-get install r-base-core r-cran-ggplot2)")


@pytest.fixture
def run(warm_sandbox):
    """Run R chunks, from 1, in which `x`, `y`, `z`, `f` and the plots `p` and `q` are answers."""
    with ExitStack() as students:

        def run_chunks(*chunks, data=None, files=None, **limits):
            program = Program(
                tuple(enumerate(chunks, 1)),
                tuple("xyzfpq"),
                data or {},
                files or {},
                Limits(**limits),
                language="r",
                plots=("p", "q"),
            )
            return students.enter_context(warm_sandbox.run(program))

        yield run_chunks
