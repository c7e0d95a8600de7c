import pytest

from graders.course.course import Course
from graders.verify.assignment import verify_assignment
from tests.courses import REPOSITORY

COURSE = Course.load(REPOSITORY)


@pytest.mark.parametrize("name", COURSE.assignment_files)
def test_the_shipped_assignment_is_clean(name, warm_sandbox):
    reports = verify_assignment(COURSE, name, warm_sandbox, seeds=10)
    assert [note for report in reports for note in report.findings + report.survivors] == []
