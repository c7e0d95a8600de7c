from contextlib import ExitStack

import pytest

from graders.sandbox import Limits, Program, Sandbox

PACKAGES = ("numpy", "scipy", "pandas", "matplotlib", "sklearn", "statsmodels", "seaborn")


@pytest.fixture(scope="session")
def sandbox():
    preload = ("matplotlib.pyplot", "seaborn", "sklearn.linear_model", "statsmodels.api")
    with Sandbox(PACKAGES, secrets=[], preload=preload) as shared:
        yield shared


@pytest.fixture
def run(sandbox):
    """Run cells, numbered from 1, in which `x`, `y`, `z` and `f` are answers."""
    with ExitStack() as students:

        def run_cells(*cells, data=None, files=None, seed=0, **limits):
            numbered = tuple(enumerate(cells, 1))
            names = ("x", "y", "z", "f")
            program = Program(numbered, names, data or {}, files or {}, Limits(**limits), seed)
            return students.enter_context(sandbox.run(program))

        yield run_cells
