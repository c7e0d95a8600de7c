"""One student's feedback, as a self-contained page."""

from graders.course.outline import Outline
from graders.grading.result import Result
from graders.policy import Grade, grade_of
from graders.publish.markup import templates


def feedback_page(outline: Outline, graded: Grade | Result, *partners: Grade) -> str:
    """A group shares one page, so it takes the other members' grades: their lateness may differ."""
    grade = graded if isinstance(graded, Grade) else grade_of(outline, graded)
    page = templates().get_template("feedback.html")
    return page.render(outline=outline, grade=grade, result=grade.result, group=(grade, *partners))
