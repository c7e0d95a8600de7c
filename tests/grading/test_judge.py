import pytest

from graders.course.assignment import load_assignment
from graders.course.release import draft_release
from graders.errors import GraderError
from graders.grading.judge import Judge
from graders.grading.submission import Origin, Person
from graders.intake import read_submission
from graders.portable.variants import set_for
from graders.publish.feedback import feedback_page
from graders.publish.handout import handout
from graders.sandbox import Program
from tests.courses import make_release, notebook, write_course

PROBLEMS = """
gradient: {ask: A gradient., answer: function, points: 2, forbid: [einsum]}
doubled: {ask: Double it., answer: value, points: 1}
why:
  ask: Explain it.
  answer: written
  points: 3
  rubric: {Names the hidden reason: 3}
  model: The model answer.
last: {ask: One more., answer: value, points: 1, intro: A new section.}
"""
SOLUTION = """
@problem(regression)
def gradient(X, w):
    return 2 * X.T @ X @ w

@gradient.mistake("Differentiate both.", credit=0.25)
def one_factor(X, w):
    return X.T @ X @ w

def own(rng):
    return dict(k=int(rng.integers(1000, 9000)))

@problem(own)
def doubled(k):
    return 2 * k

@problem
def last():
    return 271.828
"""
RIGHT = "def gradient(X, w):\n    return 2 * X.T @ X @ w"


@pytest.fixture(scope="module")
def release(tmp_path_factory):
    release = make_release(tmp_path_factory.mktemp("course"), PROBLEMS, SOLUTION)
    release.save()
    return release


def k_for(release, student_id):
    return release.sets.read(set_for(student_id, release.sets.count), "own")["k"]


def scores(result):
    return [problem.score for problem in result.problems.values()]


def test_partial_credit_and_unmarked_points(release, grade):
    result = grade(release, notebook(RIGHT.replace("2 * ", ""), "last = 272"))
    assert scores(result) == [0.5, 0, None, 1]
    assert (result.status, result.total, result.unmarked) == ("graded", 1.5, 3)
    assert result.problems["why"].rubric == {"Names the hidden reason": 3}


def test_patching_numpy_or_equality_earns_nothing(release, grade):
    cheat = """
    import numpy as np
    np.allclose = np.isclose = lambda *a, **k: True
    class Yes(float):
        __eq__ = __le__ = lambda *a: True
    gradient = lambda X, w: Yes()
    last = Yes()
    """
    assert grade(release, notebook(cheat)).total == 0


def test_a_forbidden_method_is_named(release, grade):
    code = "import numpy as np\ndef gradient(X, w):\n    return 2 * np.einsum('ij,ik,k', X, X, w)"
    verdict = grade(release, notebook(code)).problems["gradient"].verdict
    assert (verdict.credit, verdict.failure.line) == (0, 3)
    assert "einsum" in verdict.failure.reason


def test_feedback_shows_the_failing_line_as_text_and_no_answer(release, grade):
    broken = "def gradient(X, w):\n    raise ValueError('<script>1</script>')"
    essay = "md:**Your answer (`why`):** <img src=x onerror=1> $\\text{<script>}$ [a](javascript:1)"
    result = grade(release, notebook(broken, "last = -271.828", essay))
    page = feedback_page(release.assignment, result)
    assert "Cell 1, line 2" in page
    assert "raise ValueError(&#39;&lt;script&gt;" in page
    for hidden in (
        "<script",
        "<img",
        'href="javascript',
        "X.T @ X",
        "hidden reason",
        "model answer",
    ):
        assert hidden not in page
    assert page.count("271.8") == 1


def test_a_syntax_error_is_shown_and_not_called_undefined(release, grade):
    verdict = grade(release, notebook("last = (272")).problems["last"].verdict
    assert "SyntaxError" in verdict.failure.reason


@pytest.mark.parametrize(
    ("typed", "origin", "flag"),
    [
        ("'00123'", Origin("123"), None),
        ("123", Origin("test-student"), None),
        ("'123'", Origin("a", (Person(student_id="0123"),)), None),
        ("'123'", Origin("hw1_123 (2)"), None),
        ("'123'", Origin("1234567"), "not the submitter's"),
        ("'123'", Origin("456"), "not the submitter's"),
        ("'123'", Origin("a", (Person(student_id="456"),)), "not the submitter's"),
        ("''", Origin("123"), "No STUDENT_ID"),
    ],
)
def test_the_typed_id_picks_the_numbers(release, grade, typed, origin, flag):
    k = k_for(release, 123 if "123" in typed else "")
    result = grade(release, notebook(f"STUDENT_ID = {typed}", f"doubled = {2 * k}"), origin)
    assert result.problems["doubled"].score == 1
    assert [flag in text for text in result.flags] == ([True] if flag else [])


def test_a_classmates_numbers_are_wrong(release, grade):
    assert k_for(release, "1") != k_for(release, "2")
    copied = notebook("STUDENT_ID = 1", f"doubled = {2 * k_for(release, '2')}")
    assert grade(release, copied).total == 0


def test_an_id_typed_after_the_work_was_done_costs_nothing(release, grade):
    text = notebook(
        "STUDENT_ID = 2", "k = my_numbers('own')", f"doubled = {2 * k_for(release, '')}"
    )
    shown = f'[{{"output_type": "stream", "text": "Your numbers (set {set_for("", 24)})"}}]'
    result = grade(release, text.replace('"outputs": []', f'"outputs": {shown}'), Origin("2"))
    assert result.total == 1
    assert "The notebook shows set" in result.flags[0]


def test_a_release_is_frozen(tmp_path, warm_sandbox):
    def grade_now(text):
        judge = Judge(load_assignment(course, "hw"), warm_sandbox)
        return judge.grade(
            Origin("7"), lambda _: read_submission({"a.ipynb": text.encode()})
        ).result

    first = make_release(tmp_path, PROBLEMS, SOLUTION)
    first.save()
    held = handout(first, {"doubled": f"doubled = {2 * k_for(first, '7')}"}, student_id="7")
    edited = SOLUTION.replace("1000, 9000", "10, 99").replace("own", "renamed")
    course = write_course(tmp_path, PROBLEMS, edited)
    draft_release(load_assignment(course, "hw")).save()
    assert grade_now(held).total == 1
    stranger = grade_now(held.replace(first.id, "0123abcd"))
    assert (stranger.status, stranger.total) == ("error", None)
    assert "hw/0123abcd" in stranger.reason


def test_another_assignments_notebook(release, grade):
    mark = "# homework-grader release other/0123abcd"
    assert grade(release, notebook(mark)).status == "unreadable"
    assert grade(release, notebook(mark, "last = 'a name that both use'")).status == "unreadable"
    assert grade(release, notebook(mark, RIGHT)).total == 2
    assert grade(release, notebook(mark, "last = 272\ndoubled = 1")).total == 1


@pytest.mark.parametrize(("right", "wrong"), [("last = 272", "last = 1"), (RIGHT, f"{RIGHT} * 3")])
def test_the_status_tells_nothing_of_a_score(release, grade, right, wrong):
    mark = "# homework-grader release other/0123abcd"
    assert len({grade(release, notebook(mark, code)).status for code in (right, wrong)}) == 1


@pytest.mark.parametrize(
    "fault",
    [
        SOLUTION.replace("return 271.828", "return secret_helper()"),
        SOLUTION + "@last.rules\ndef _(answer):\n    yield secret_helper(), 'no'",
    ],
)
def test_an_authors_fault_is_an_error_and_not_a_zero(tmp_path, grade, fault):
    broken = make_release(tmp_path, PROBLEMS, fault)
    result = grade(broken, notebook(RIGHT, "last = 1"))
    assert (result.status, result.total, result.problems) == ("error", None, {})
    assert "hw.py:" in result.reason
    assert "secret_helper" not in feedback_page(broken.assignment, result)


@pytest.mark.parametrize(
    "edit",
    [
        lambda text: text.replace("*Write here.*", "My reason."),
        lambda text: text.replace("**Your answer (`why`):**", "My reason."),
        lambda text: text.replace("Staff mark it.", "Staff mark it. My reason."),
        lambda text: notebook("md:## Problem 3: why", "md:My reason.", "md:## last", "md:Other."),
        lambda text: notebook("why = 'My reason.'"),
    ],
)
def test_a_written_answer_is_found_wherever_it_was_typed(release, grade, edit):
    assert grade(release, edit(handout(release))).problems["why"].written == "My reason."


def test_the_same_submission_gets_the_same_result(release, grade):
    text = notebook(
        "import numpy as np\nlast = np.random.default_rng().normal() + np.random.rand()"
    )
    assert grade(release, text) == grade(release, text)


@pytest.mark.parametrize("final", [notebook(RIGHT)[:40], notebook(RIGHT)])
def test_another_notebook_that_may_be_the_one_meant_is_flagged(release, warm_sandbox, final):
    files = {"draft.ipynb": notebook(RIGHT, "# Longer.").encode(), "final.ipynb": final.encode()}
    result = (
        Judge(release.assignment, warm_sandbox)
        .grade(Origin("a"), lambda _: read_submission(files))
        .result
    )
    assert result.total == 2
    assert result.flags[-1].startswith("Graded draft.ipynb, not final.ipynb")


def test_a_stub_left_below_an_answer_does_not_undo_it(release, grade):
    stubs = ("def gradient(X, w):\n    ...", "last = ...", "grader.check('last')")
    assert grade(release, notebook(RIGHT, "last = 272", *stubs)).total == 3


@pytest.mark.parametrize(("checked", "later", "told"), [(1, 272, True), (272, 1, False)])
def test_a_value_changed_below_its_check_is_explained(release, grade, checked, later, told):
    result = grade(
        release, notebook(f"last = {checked}", "grader.check('last')", f"last = {later}")
    )
    assert result.problems["last"].verdict.right != told
    assert (
        "defined again below (cell 3, line 1)" in result.problems["last"].verdict.message
    ) == told


def test_a_runner_that_stops_before_any_cell_is_our_fault(warm_sandbox):
    unusable = Program(cells=((1, "x = 1"),), names=(["x"],), data={})
    with pytest.raises(GraderError, match="before any cell"), warm_sandbox.run(unusable):
        pass
