from datetime import datetime, timezone

import psutil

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


def test_a_double_click_is_one_attempt(site):
    first, second = (site.hand_in(site.one, work(), graded=False) for _ in range(2))
    assert first == second


def test_a_worker_replaces_its_warm_parent(site):
    site.hand_in(site.one, work())
    (sandbox,) = site.worker._sandboxes.values()
    psutil.Process(sandbox._parent.pid).kill()
    attempt = site.hand_in(site.two, work())
    assert (attempt.trouble, attempt.score) == ("", 7)
