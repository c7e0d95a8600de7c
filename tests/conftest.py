import os

import pytest
from hypothesis import settings

os.environ.update(OPENBLAS_NUM_THREADS="1", MPLBACKEND="agg")
settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def warm_sandbox():
    from graders.course.course import DEFAULT_PACKAGES
    from graders.sandbox import Sandbox

    preload = ["matplotlib.pyplot", "scipy.stats", "sklearn.linear_model"]
    with Sandbox(DEFAULT_PACKAGES, [], preload) as sandbox:
        yield sandbox


@pytest.fixture
def grade(warm_sandbox):
    """Grade a notebook's text through the real sandbox."""
    from graders.grading.judge import Judge
    from graders.grading.submission import Origin
    from graders.intake import read_submission

    def grade(release, text, origin=None):
        judge = Judge(release.assignment, warm_sandbox, {release.id: release})
        files = {"hw.ipynb": text.encode()}
        return judge.grade(
            origin or Origin("test-student"), lambda _: read_submission(files)
        ).result

    return grade
