import pytest

from graders.course.assignment import load_assignment
from graders.course.data import plain_csv
from graders.course.release import current_release, draft_release
from graders.errors import GraderError
from tests.courses import REPOSITORY, verdict_on, write_course

CLEAN = "café,bill,size\nNoël,1016.5,2\nB,-0.25,3\nC,1.5E-03,NA\n"
GERMAN = CLEAN.replace(",", ";").replace(".", ",")


def handed_out(tmp_path, data):
    (tmp_path / "tips.csv").write_bytes(data.encode() if isinstance(data, str) else data)
    return plain_csv(tmp_path / "tips.csv")


@pytest.mark.parametrize(
    "saved",
    [
        GERMAN,
        GERMAN.replace("1016,5", "1.016,5"),
        GERMAN.replace("1016,5", "1\u00a0016,5"),
        f"Tips, 2027;;\n;;\n{GERMAN};;\n".replace("\n", "\r\n").encode("cp1252"),
        f"Tips\n\n{CLEAN}",
        CLEAN.replace("\nB", "\n,,\nB"),
        CLEAN.replace("\n", ",,\n"),
        CLEAN.replace(",", " , "),
        CLEAN.replace("1016.5", '"1,016.5"').replace("-0", "−0"),
        CLEAN.replace(",", "\t").encode("utf-16"),
        CLEAN.encode("cp1252"),
    ],
)
def test_however_it_was_saved_students_get_the_clean_file(tmp_path, saved):
    assert handed_out(tmp_path, saved) == CLEAN.encode()


@pytest.mark.parametrize(
    "data",
    [
        *(path.read_bytes() for path in (REPOSITORY / "assignments" / "data").glob("*.csv")),
        CLEAN.replace("\n", "\r\n").encode("utf-8-sig"),
        b'"","x","note"\n"1",1.250,"a; b, c"\n"2",,"two\nlines"',
        b"x\n007\n1e5\n",
        b"x,y\n" + b"1,2.5\n" * 120_000,
    ],
    ids=len,
)
def test_a_clean_file_stays_byte_for_byte(tmp_path, data):
    assert handed_out(tmp_path, data) == data


@pytest.mark.parametrize(
    ("data", "said"),
    [
        ('county,votes\nA,"152,846"\n', "tips.csv:2: 152,846 may be a fraction"),
        ("county;votes\nA;152.846\n", "tips.csv:2: 152.846 may be a fraction"),
        ("a,,c\n1,2,3\n4,5,6\n", "tips.csv:1: this row does not name every column"),
        ("", "needs a row that names every column"),
        (b"PK\x03\x04", "Save it as CSV"),
    ],
)
def test_an_ambiguous_file_is_refused_with_the_cause(tmp_path, data, said):
    with pytest.raises(GraderError, match=said):
        handed_out(tmp_path, data)


def test_the_saved_release_hands_out_and_grades_on_the_clean_file(tmp_path):
    problems = "top: {ask: The largest bill., answer: value, points: 1}"
    solution = "@problem\ndef top(tips):\n    return tips.bill.max()"
    course = write_course(tmp_path, problems, solution, top="data: {tips: tips.csv}\n")
    (course.data / "tips.csv").write_bytes(GERMAN.encode("cp1252"))
    assignment = load_assignment(course, "hw")
    draft_release(assignment).save()
    release = current_release(assignment)
    assert release.files == {"tips.csv": CLEAN.encode()}
    assert verdict_on(release, "top", 1016.5).right
