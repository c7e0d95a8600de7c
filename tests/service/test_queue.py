from datetime import datetime, timezone

import psutil
import pytest

from tests.service.course import work

LONG_AGO = datetime(2020, 1, 1, tzinfo=timezone.utc)


def result_of(attempt, status):
    from graders.grading.result import Result

    return Result(assignment="hw", origin=attempt.member.origin(), status=status, reason="Why")


def test_a_worker_that_lost_its_lease_records_nothing(site):
    from graders.service.models import Attempt
    from graders.service.queue import claim, record

    attempt = site.hand_in(site.one, work(), graded=False)
    stalled = claim()
    assert claim() is None
    Attempt.objects.update(lease=LONG_AGO)
    site.drain()
    record(stalled, result_of(stalled, "unreadable"), 0)
    attempt.refresh_from_db()
    assert (attempt.status, attempt.score, attempt.times_recorded) == ("graded", 7, 1)


def test_work_that_stops_every_worker_becomes_an_error(site):
    from graders.service.models import Attempt
    from graders.service.queue import claim

    site.hand_in(site.one, work(), graded=False)
    for _ in range(5):
        claim()
        Attempt.objects.update(lease=LONG_AGO)
    site.drain()
    assert site.table()[0]["status"] == "error"
    site.act("regrade")
    site.drain()
    assert site.table()[0]["total"] == "7"


def test_a_regrade_waits_behind_new_work_and_its_failure_keeps_the_result(site):
    from graders.service.queue import claim, record

    old = site.hand_in(site.one, work())
    site.act("regrade")
    new = site.hand_in(site.two, work(), graded=False)
    first, again = claim(), claim()
    assert (first, again) == (new, old)
    record(again, result_of(again, "error"), 0)
    row = site.table()[0]
    assert row["total"] == "7" and "could not be graded: Why" in row["notes"]


@pytest.mark.parametrize("graded", [False, True])
def test_a_double_click_is_one_attempt(site, graded):
    first = site.hand_in(site.one, work(), graded=graded)
    type(first).objects.update(at=datetime.now(timezone.utc))  # However long the grading took.
    second = site.hand_in(site.one, work(), graded=False)
    assert first == second


def test_a_worker_replaces_its_warm_parent(site):
    site.hand_in(site.one, work())
    (sandbox,) = site.worker._sandboxes.values()
    psutil.Process(sandbox._parent.pid).kill()
    attempt = site.hand_in(site.two, work())
    assert (attempt.trouble, attempt.score) == ("", 7)


def test_a_regrade_voids_the_work_in_hand(site):
    from graders.service.queue import claim, record

    attempt = site.hand_in(site.one, work(factor=3), graded=False)
    held = claim()
    site.edit("solutions/hw.py", "return 2 *", "return 3 *")
    site.act("regrade")
    record(held, result_of(held, "graded"), 3)
    site.drain()
    attempt.refresh_from_db()
    assert (attempt.score, attempt.times_recorded) == (7, 1)


def test_a_linked_folder_of_the_course_is_copied(site, tmp_path):
    (tmp_path / "tables").mkdir()
    (tmp_path / "tables" / "t.csv").write_text("a,b\n1,2\n")
    (site.root / "assignments" / "data").rmdir()
    (site.root / "assignments" / "data").symlink_to(tmp_path / "tables")
    site.edit("assignments/hw.yaml", "problems:", "data: {t: t.csv}\nproblems:")
    site.act("regrade")
    assert "files have changed" not in site.staff.get("/staff/assignments/hw/").text
    assert site.hand_in(site.one, work()).score == 7


def test_a_full_database_gives_no_receipt_and_keeps_no_part(site):
    from django.db import connection

    from graders.service.models import Attempt

    client = site.client(site.one.member, raise_request_exception=False)
    files = [site.file("hw.ipynb", work()), site.file("photo.jpg", bytes(20_000_000))]
    connection.cursor().execute("PRAGMA max_page_count = 1")  # No more than it has.
    page = client.post("/assignments/hw/submit/", {"files": files})
    connection.close()
    assert page.status_code == 500 and "only once you have its receipt" in page.text
    assert not Attempt.objects.exists()


def test_work_waits_while_the_disk_is_full(site, monkeypatch, caplog):
    with monkeypatch.context() as patch:
        patch.setattr("graders.service.worker._ROOM", 10**18)
        attempt = site.hand_in(site.one, work())
    assert (attempt.status, attempt.tries) == ("waiting", 0) and "MB free" in caplog.text
    site.drain()
    assert site.table()[0]["total"] == "7"
