import pytest

from graders.course.assignment import load_assignment
from graders.course.course import Course
from graders.course.release import draft_release
from graders.errors import AuthorError, GraderError
from tests.courses import write_course

GOOD = "mean:\n  ask: The mean.\n  answer: value\n  points: 1"
REFERENCE = "@problem\ndef mean():\n    return 2.5\n"


@pytest.mark.parametrize(
    ("problems", "solution", "said"),
    [
        (
            GOOD.replace("points", "pionts"),
            REFERENCE,
            "hw.yaml:6: unknown key `pionts`. Did you mean `points`?",
        ),
        (
            GOOD.replace("value", "Value"),
            REFERENCE,
            "hw.yaml:5: `answer` must name a kind of answer. Did you mean `value`?",
        ),
        (GOOD.replace("1", "-1"), REFERENCE, "hw.yaml:6: `points`: it should be greater than 0"),
        (GOOD.replace("  ask: The mean.\n", ""), REFERENCE, "hw.yaml:3: `ask` is missing"),
        (GOOD.replace("The mean.", "a: b"), REFERENCE, "hw.yaml:4: mapping values"),
        (GOOD.replace("The mean.", r'"$X^\top$"'), REFERENCE, "hw.yaml:4: double quotes ate"),
        (GOOD.replace("The mean.", r'"$\Lambda$"'), REFERENCE, "hw.yaml:4: double quotes ate"),
        (f"{GOOD}\n{GOOD}", REFERENCE, "hw.yaml:7: found duplicate key"),
        (GOOD.replace("mean:", "total:"), REFERENCE, "hw.yaml:3: the name `total` is already"),
        (GOOD.replace("mean:", "q-1:"), REFERENCE, "hw.yaml:3: `q-1` must be a Python name"),
        (GOOD, "", "hw.yaml:3: `mean` has no reference"),
        (GOOD, REFERENCE + REFERENCE.replace("mean", "spare"), "hw.py:11: `spare` is not in"),
        (GOOD, "def mean(:", "hw.py:8: SyntaxError"),
        (GOOD, "\nimport nosuch", "hw.py:9: ModuleNotFoundError"),
        (
            GOOD,
            REFERENCE.replace("()", "(tips)"),
            "hw.py:8: `mean`: nothing binds to the parameter `tips`",
        ),
        (GOOD, REFERENCE.replace("2.5", "1 / 0"), "hw.py:10: `mean` raised ZeroDivisionError"),
        (GOOD, REFERENCE.replace("2.5", "None"), "hw.py:8: `mean`: it returned None"),
        (GOOD.replace("value", "function"), REFERENCE, "Write `@problem(generator)`"),
        (GOOD.replace("value", "example"), REFERENCE, "Say which with `@mean.rules`"),
        (
            "why: {ask: Why, answer: written, points: 2, rubric: {a: 1}, model: So}",
            "",
            "adds up to 1",
        ),
    ],
)
def test_a_fault_gives_file_line_and_remedy(tmp_path, problems, solution, said):
    with pytest.raises(AuthorError) as error:
        draft_release(load_assignment(write_course(tmp_path, problems, solution), "hw")).prepare()
    assert said in str(error.value)


def test_a_misspelt_limit_is_an_error(tmp_path):
    with pytest.raises(AuthorError, match=r"grader.yml:4: .*Did you mean `cell_seconds`"):
        write_course(tmp_path, GOOD, REFERENCE, settings="limits:\n  cell_second: 3\n")


def test_an_assignment_overrides_only_the_limits_that_it_sets(tmp_path):
    limits = "limits: {cell_seconds: 3, memory_mb: 900}\n"
    course = write_course(tmp_path, GOOD, REFERENCE, "limits: {cell_seconds: 5}\n", limits)
    merged = load_assignment(course, "hw").limits
    assert (merged.cell_seconds, merged.memory_mb) == (5, 900)


def test_a_wrong_folder_or_name_says_what_to_do(tmp_path):
    with pytest.raises(GraderError, match="grader init"):
        Course.load(tmp_path)
    with pytest.raises(GraderError, match="Did you mean `hw`"):
        load_assignment(write_course(tmp_path, GOOD, REFERENCE), "HW")
