import base64
import io
import re
import shutil
import zipfile
from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

import pytest

from tests.intake.exports import KINDS, write_export
from tests.service.course import ROSTER, work

DUE = datetime(2021, 3, 1, 23, 59, tzinfo=ZoneInfo("America/New_York"))
HOUR = timedelta(hours=1)


@pytest.fixture
def past(site):
    site.edit("assignments/hw.yaml", "2999-01-15", "2021-03-01")
    assert "Applied the new dates" in site.act("regrade").text
    return site


def mark(site, client, **fields):
    path = f"mark/why/{client.member.pk}"
    return site.act(path, version=site.hidden(path, "version"), **fields)


def filled(page):
    return base64.b64decode(re.search(r'base64,([^"]+)', page)[1])


def settled(site):
    return [row["hw"] for row in site.table("gradebook.csv")]


@pytest.mark.parametrize(("counts", "final"), [("last", "4.5"), ("best", "7")])
def test_which_attempt_counts(past, counts, final):
    past.set_up(counts=counts)
    for factor, hours in ((3, -9), (2, -8), (1, -7), (1, 25), (2, 100)):
        past.hand_in(past.one, work(factor), at=DUE + hours * HOUR)
    assert past.table()[0]["final"] == final


@pytest.mark.parametrize("few", [1, 200])
def test_slip_days_go_to_the_assignment_that_was_due_first(past, monkeypatch, few):
    monkeypatch.setattr("graders.service.standing._FEW", few)  # Past this, a class is cached.
    past.add_copy("early", "2021-02-01")
    past.hand_in(past.one, work(), at=DUE + HOUR)
    assert past.table()[0]["final"] == "7"
    past.hand_in(past.one, work(), "early", at=DUE - 27.5 * 24 * HOUR)
    assert past.table()[0]["final"] == "6.3"
    assert "Slip days left: 0" in past.one.get("/").text
    assert "Slip days left: 1" in past.two.get("/").text
    past.override(past.one.member, problem="why", points=3)
    assert settled(past)[0] == "9"
    past.act(f"students/{past.one.member.pk}", "early", extend="", due="2021-02-09T12:00")
    assert past.table()[0]["final"] == settled(past)[0] == "10"


def test_extensions_and_overrides_count_and_are_logged(past):
    past.hand_in(past.one, work(factor=1), at=DUE + 49 * HOUR)
    student, finals = f"students/{past.one.member.pk}", [past.table()[0]["final"]]
    for fields in (
        {"extend": "", "due": "2021-03-02T23:59", "why": "Ill"},
        {"override": "", "problem": "days_late", "points": 0, "why": "Outage"},
        {"override": "", "problem": "gradient", "points": 4, "why": "Appeal"},
        {"override": "", "problem": "gradient", "points": 5, "why": "Too many"},
        {"override": "", "problem": "gradient", "points": 1, "why": ""},
        {"override": "", "problem": "gradient", "points": "", "why": "Undone"},
    ):
        past.act(student, seen=past.hidden(student, "seen"), **fields)
        finals.append(past.table()[0]["final"])
    assert finals == ["4", "4.5", "5", "7", "7", "7", "5"]
    log = past.staff.get("/staff/log/").text
    assert (
        all(why in log for why in ("Ill", "Outage", "Appeal", "Undone")) and "Too many" not in log
    )


def test_a_changed_answer_is_held_until_it_is_marked_again(site):
    for client in (site.one, site.two):
        site.hand_in(client, work())
    assert settled(site) == ["", "", ""] and site.table()[2]["notes"] == ""
    assert "Test Student 2" in mark(site, site.one, line=["0", "1"]).text
    assert "Every answer to why is marked" in mark(site, site.two, total="0.5").text
    assert settled(site) == ["10", "7.5", ""]
    site.hand_in(site.one, work(why="It is not."), graded=False)
    assert settled(site)[0] == ""
    site.drain()
    assert settled(site)[0] == ""
    assert "has changed" in site.staff.get("/staff/assignments/hw/mark/why/", follow=True).text
    mark(site, site.one)
    assert settled(site)[0] == "7"


def test_an_edit_counts_from_the_regrade_and_a_broken_one_never(site):
    site.hand_in(site.one, work(factor=3))
    site.edit("solutions/hw.py", "return 2 *", "return 3 * *")
    assert "SyntaxError" in site.act("regrade").text
    assert site.hand_in(site.two, work()).score == 7
    site.edit("solutions/hw.py", "3 * *", "3 *")
    assert "files have changed" in site.staff.get("/staff/assignments/hw/").text
    assert "files have changed" not in site.act("regrade", why="The key was wrong").text
    site.drain()
    assert [row["total"] for row in site.table()] == ["7", "3", ""]
    log = site.staff.get("/staff/log/").text
    assert re.search(r"from 3 to 7<small>The key was wrong.*Test Student 1.*Instructor", log)


def test_a_batch_is_matched_to_the_roster_once(site):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name, factor in (("s1@example.edu", 2), ("1002", 1), ("stranger", 2)):
            archive.writestr(f"{name}.ipynb", work(factor))
    pages = [site.act("batch", files=site.file("all.zip", packed.getvalue())).text for _ in "12"]
    assert "queued: 2" in pages[0] and "queued: 0" in pages[1]
    assert "stranger is not on the roster" in pages[0]
    site.drain()
    assert [row["total"] for row in site.table()] == ["7", "5", ""]
    assert "one factor" in site.staff.get("/staff/assignments/hw/report/").text


def test_the_lms_export_comes_back_with_settled_scores(site):
    for client in (site.one, site.two):
        site.hand_in(client, work())
    mark(site, site.one, line=["1"])
    page = site.act("export", file=site.file("book.csv", ROSTER)).text
    book = filled(page).decode().splitlines()
    assert [line.rpartition(",")[2] for line in book] == ["Test", "8", "", ""]
    assert "Test Student 2 was left out" in page


@pytest.mark.parametrize(
    ("roster", "said"),
    [
        (ROSTER.upper(), "0 added, 3 already here"),
        (ROSTER + "Test Student 4,s4@example.edu,1004\n", "1 added, 3 already here"),
        (ROSTER + "Test Student 4,s4@example.edu,4\nTest Student 5,S4@example.edu,5\n", "are both"),
        ("Email,Student ID\ns1@example.edu,1002\n", "Nothing was imported"),
        ("%PDF-1.4", "neither CSV nor xlsx"),
    ],
)
def test_importing_a_roster_again(site, roster, said):
    page = site.staff.post("/staff/people/", {"file": site.file("r.csv", roster)}, follow=True)
    assert said in page.text
    assert len(site.table()) == 3 + said.startswith("1 added")


@pytest.mark.parametrize("kind", KINDS)
def test_from_an_lms_and_back(site, tmp_path, kind):
    from graders.service.people import students

    students().delete()
    export = write_export(kind, tmp_path, [work().encode(), None, work(1).encode()], title="Test")
    gradebook = export.gradebook.name, export.gradebook.read_bytes()
    for _ in range(2):
        site.staff.post("/staff/people/", {"file": site.file(*gradebook)})
    site.act("batch", files=site.file("download.zip", export.download.read_bytes()))
    site.drain()
    assert [row["total"] for row in site.table()] == ["7", "", "5"]
    for member in students():
        site.override(member, problem="final", points=6)
    assert export.scores(filled(site.act("export", file=site.file(*gradebook)).text)) == ["6"] * 3


@pytest.mark.skipif(not shutil.which("Rscript"), reason="R is not installed")
def test_a_picture_from_r_is_marked_like_a_written_answer(site):
    site.edit(
        "assignments/hw.yaml", "  why:", "  dots: {ask: Plot., answer: plot, points: 2}\n  why:"
    )
    plot = (
        "import matplotlib.pyplot as plt\n@problem\ndef dots():\n    return plt.plot([1], [3], 'o')"
    )
    site.edit("solutions/hw.py", "@problem(regression)", f"{plot}\n@problem(regression)")
    site.act("regrade")
    site.hand_in(site.one, work())
    site.two.post("/assignments/hw/submit/", {"files": site.file("hw.R", "dots <- plot(1, 3)")})
    site.drain()
    page = site.staff.get("/staff/assignments/hw/mark/dots/", follow=True).text
    assert all(part in page for part in ("Test Student 2", "0 of 1 marked", "data:image/png"))
    version = re.search(r'name="version" value="(\w+)"', page)[1]
    done = site.act(f"mark/dots/{site.two.member.pk}", line=["0"], version=version)
    assert "Every answer to dots is marked" in done.text
    assert [row["dots"] for row in site.table()] == ["0", "2", ""]


@pytest.mark.parametrize("problem", ["gradient", "final", "days_late"])
@pytest.mark.parametrize("graded", [False, True])
def test_an_override_is_only_for_work_that_staff_saw(site, problem, graded):
    from graders.service.models import Mark

    site.hand_in(site.one, work(factor=1))
    seen = site.hidden(f"students/{site.one.member.pk}", "seen")
    site.hand_in(site.one, work(), graded=graded)
    page = site.override(site.one.member, problem=problem, points=3, seen=seen)
    assert "has newer work" in page.text and not Mark.objects.exists()


@pytest.mark.parametrize("has_other_work", [False, True])
def test_a_final_score_settles_an_error_but_not_a_later_one(site, has_other_work):
    if has_other_work:
        site.hand_in(site.one, work())
    site.hand_in(site.one, work(more="# homework-grader release hw/deadbeef"))
    assert settled(site)[0] == ""
    site.override(site.one.member, problem="final", points=8)
    assert settled(site)[0] == "8"
    site.hand_in(site.one, work(factor=1, more="# homework-grader release hw/deadbeef"))
    assert settled(site)[0] == ""


def test_a_mark_that_no_longer_fits_its_rubric_is_asked_for_again(site):
    site.hand_in(site.one, work())
    mark(site, site.one, line=["0", "1"])
    site.edit("assignments/hw.yaml", "Hessian: 2,", "Hessian: 1, RUBRIC concludes: 1,")
    site.act("regrade")
    site.drain()
    assert "0 of 1 marked" in site.staff.get("/staff/assignments/hw/mark/why/", follow=True).text


def test_a_batch_that_goes_back_to_earlier_work(site, tmp_path):
    from graders.grading.submission import Origin
    from graders.intake import Upload
    from graders.intake.entries import Entry
    from graders.service.models import Offering
    from graders.service.uploads import _add_for

    for factor, hours in ((2, 1), (1, 2), (2, 3), (1, 2)):
        data = work(factor).encode()
        upload = Upload(Origin("", (), DUE + hours * HOUR), (("a.ipynb", Entry(data, len(data))),))
        _add_for(Offering.objects.get(), site.one.member, upload, site.staff.member)
    untimed = [site.act("batch", files=site.file("1002.ipynb", work(n))) for n in (2, 1, 2)]
    site.drain()
    assert [row["total"] for row in site.table()] == ["7", "5", ""]
    assert "which later work replaced" in untimed[2].text


def test_a_search_ignores_the_case_of_any_letter(site):
    site.staff.post("/staff/people/new/", {"name": "Test Élève (4)", "is_active": "on"})
    page = site.staff.get("/staff/people/", {"q": "éLÈVE (4"}).text
    assert "Test Élève" in page and "Test Student" not in page
