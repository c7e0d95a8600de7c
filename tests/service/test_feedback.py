import re

import pytest

from tests.service.course import work


def seen(site, attempt):
    """All that the student can read of it, less what tells two uploads apart."""
    paths = (f"/receipts/{attempt.pk}/", "/assignments/hw/", "/")
    text = "".join(site.client(attempt.member).get(path).text for path in paths)
    varying = r'value="\w{64}"|[Rr]eceipts?[ /]\d+|files/\d+|Student \d|<code>\w{16}<|\d\d:\d\d'
    return re.sub(varying, "", text)


@pytest.mark.parametrize(
    ("level", "score", "hint"),
    [("full", True, True), ("scores", True, False), ("receipt", False, False)],
)
def test_each_level_shows_what_staff_chose(site, level, score, hint):
    site.set_up(feedback=level)
    attempt = site.hand_in(site.one, work(factor=1, more="1 / 0"))
    page = seen(site, attempt)
    assert ("2 / 4" in page, "2 / 10" in page, "HINT" in page) == (score, score, hint)
    assert "ZeroDivisionError" in page
    site.act("publish")
    assert "HINT" in seen(site, attempt) and "5 / 10" in seen(site, attempt)


@pytest.mark.parametrize("level", ["full", "scores", "receipt"])
@pytest.mark.parametrize("counts", ["last", "best"])
def test_resubmitting_tells_nothing_of_a_choice(site, level, counts):
    site.set_up(feedback=level, counts=counts)
    pages = []
    for client, choices in ((site.one, ("log", "square")), (site.two, ("square", "log"))):
        attempts = [site.hand_in(client, work(choice=choice)) for choice in choices]
        pages.append([seen(site, attempt) for attempt in attempts])
    assert pages[0] == pages[1]


def test_a_choice_that_is_no_option_is_pointed_out(site):
    assert "0 / 2" in seen(site, site.hand_in(site.one, work(choice="cubic")))


def test_marks_wait_for_publication_and_rubrics_never_show(site):
    attempt = site.hand_in(site.one, work())
    version = site.hidden("mark/why", "version")
    site.act(f"mark/why/{site.one.member.pk}", line=["0"], comment="COMMENT", version=version)
    assert not re.search("RUBRIC|MODEL|COMMENT|2 / 3", seen(site, attempt))
    site.act("publish")
    page = seen(site, attempt)
    assert "COMMENT" in page and "9 / 10" in page and not re.search("RUBRIC|MODEL", page)


def test_publishing_closes_uploads_except_under_an_extension(site):
    site.act(f"students/{site.two.member.pk}", extend="", due="2999-02-01T12:00")
    site.act("publish")
    assert site.hand_in(site.one, work()) is None
    page = seen(site, site.hand_in(site.two, work()))
    assert "4 / 10" in page and "1 Feb 2999" in page


def test_an_error_is_explained_to_staff_alone_and_costs_nothing(site):
    site.set_up(attempts_a_day=2)
    site.hand_in(site.one, work())
    failed = site.hand_in(site.one, work(more="# homework-grader release hw/deadbeef"))
    unreadable = site.hand_in(site.one, '{"cells": [')
    assert (failed.status, unreadable.status) == ("error", "unreadable")
    assert "Restore it" in site.staff.get(f"/receipts/{failed.pk}/").text
    assert "Restore it" not in seen(site, failed) and "not a zero" in seen(site, failed)
    assert "could not be read" in seen(site, unreadable)
    row = site.table()[0]
    assert row["total"] == "7" and "could not be graded" in row["notes"]
    assert site.hand_in(site.one, work(factor=3)) and not site.hand_in(site.one, work(factor=4))
    assert "You have used your attempts" in site.one.get("/assignments/hw/").text


def test_the_handout_is_the_saved_release_with_the_students_id(site):
    import io
    import zipfile

    numbers = "def drawn(rng, size):\n    return dict(x=rng.normal(size=3))\n\n@problem(drawn)"
    site.edit(
        "solutions/hw.py", "@problem\ndef parameters(best_model)", f"{numbers}\ndef parameters(x)"
    )
    site.edit("solutions/hw.py", "len(best_model)", "x.sum()")
    (site.root / "solutions" / "hw.py").rename(site.root / "solutions" / "own.py")
    (site.root / "assignments" / "hw.yaml").rename(site.root / "assignments" / "own.yaml")
    site.edit("assignments/own.yaml", "problems:", "languages: [python, r]\nproblems:")
    site.set_up("own")
    site.edit("solutions/own.py", "size=3", "size=4")
    site.act("regrade", "own")
    archive = zipfile.ZipFile(io.BytesIO(site.two.get("/assignments/own/handout/").content))
    (saved,) = site.root.glob("releases/own/*/numbers.dat")
    assert archive.read(f"own-numbers-{saved.parent.name}.dat") == saved.read_bytes()
    assert rb"STUDENT_ID = \"1002\"" in archive.read("own.ipynb")
    assert b'STUDENT_ID <- "1002"' in archive.read("own.qmd")
    assert site.hand_in(site.two, archive.read("own.ipynb"), "own").status == "graded"


def test_the_note_on_a_redefined_name_tells_nothing_of_a_choice(site):
    pages = []
    for client, choice in ((site.one, "log"), (site.two, "square")):
        more = "grader.check('best_model')\nbest_model = 'linear'"
        attempt = site.hand_in(client, work(choice=choice, more=more))
        pages.append(seen(site, attempt))
    assert pages[0] == pages[1]
    site.act("publish")
    assert "defined again" in seen(site, attempt)


def test_renaming_a_choice_does_not_reveal_its_old_score(site):
    attempt = site.hand_in(site.one, work())
    for path in ("assignments/hw.yaml", "solutions/hw.py"):
        site.edit(path, "best_model", "pick")
    site.act("regrade")
    assert "4 / 10" in seen(site, attempt) and "2 / 2" not in seen(site, attempt)


def test_slip_days_on_published_work_do_not_reveal_the_best_of_earlier_work(site):
    site.edit("assignments/hw.yaml", "2999-01-15", "2021-03-01")
    site.add_copy("early", "2021-02-01", counts="best")
    site.act("regrade")
    for client, choices in ((site.one, ("log", "square")), (site.two, ("square", "log"))):
        for choice, day in zip(choices, (1, 2), strict=True):
            site.hand_in(client, work(choice=choice), "early", at=f"2021-02-0{day} 12:00Z")
        site.hand_in(client, work(), at="2021-03-02 12:00Z")
    site.act("publish")
    assert all("6.3 / 10" in client.get("/").text for client in (site.one, site.two))


def test_an_extension_runs_for_as_long_as_work_is_on_time(site):
    from datetime import datetime, timedelta
    from zoneinfo import ZoneInfo

    site.edit("grader.yml", "slip_days: 1", "grace_minutes: 180")
    site.act("regrade")
    for client, hours in ((site.one, 2), (site.two, 5)):
        due = datetime.now(ZoneInfo("America/New_York")) - timedelta(hours=hours)
        site.act(f"students/{client.member.pk}", extend="", due=due.isoformat())
    site.act("publish")
    assert site.hand_in(site.one, work()) and not site.hand_in(site.two, work())


def test_a_derivation_may_await_staff_and_keeps_to_the_feedback_level(site):
    problem = "problems:\n  gram: {ask: Expand it., answer: derivation, points: 1}\n"
    chain = "(Xw)'(Xw) = ||Xw||^2 = w'X'Xw"
    site.edit("assignments/hw.yaml", "problems:\n", problem)
    reference = f'@problem(regression)\ndef gram(X, w):\n    return "{chain}"\n\n@problem\n'
    site.edit("solutions/hw.py", "@problem\ndef best_model", f"{reference}def best_model")
    site.act("regrade")
    unusual = chain.replace("||Xw||^2", "trace(X w w'X')")
    attempt = site.hand_in(site.one, work(more=f"gram = {unusual!r}"))
    assert "could not follow" in seen(site, attempt)
    site.set_up(feedback="scores")
    assert "could not follow" not in seen(site, attempt)
    marking = site.staff.get(f"/staff/assignments/hw/mark/gram/{attempt.member.pk}/")
    assert "trace(X w" in marking.text
