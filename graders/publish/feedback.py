"""One student's feedback, as a self-contained page."""

from graders.course.assignment import Assignment
from graders.grading.result import Result
from graders.publish.markup import templates


def feedback_page(assignment: Assignment, result: Result) -> str:
    return templates().get_template("feedback.html").render(assignment=assignment, result=result)
