"""Real servers on loopback: kill -9, PostgreSQL with Redis, and backups."""

import subprocess

import pytest

from bench.rush import rush
from bench.servers import Site, Visitor, has_cluster, wait_for
from tests.service import course

NEEDS_CLUSTER = pytest.mark.skipif(not has_cluster(), reason="needs postgres and redis-server")


@pytest.mark.parametrize("cluster", [False, pytest.param(True, marks=NEEDS_CLUSTER)])
def test_crashes_lose_nothing_and_a_backup_restores(tmp_path, cluster):
    with Site(course.write(tmp_path / "course").root, tmp_path, cluster, workers=1) as site:
        site.environment["GRADER_LEASE_SECONDS"] = "2"
        students = [Visitor(link) for link in site.start().open_class("hw", 9)]
        site.staff.watch(site.staff.hand_in("hw", course.work()))
        crashes = [site.graders.crash_a_worker, site.server.crash]
        crashes += [site.redis.crash] if cluster else []
        slow = "import time; time.sleep(0.2)"  # So that a kill finds work in hand.
        texts = [course.work(factor=1 + at % 2, more=slow) for at in range(9)]
        uploads = rush(students, "hw", texts, 1.5, crashes)
        wait_for(lambda: site.staff.open("/staff/"))
        grades, rows = site.staff.open("/staff/assignments/hw/grades.csv").text, site.attempts()
        assert site.staff.open("/staff/assignments/hw/?q=00001").text.count("7 / 10") == 1
    found = [(rows[u.receipt]["times_recorded"], rows[u.receipt]["score"]) for u in uploads]
    assert found == [(1, 5 + at % 2 * 2) for at in range(9)]

    (tmp_path / "new").mkdir()
    with Site(tmp_path / "new", tmp_path, workers=1) as restored:
        assert f"restored: {len(rows)}" in restored.command("restore", tmp_path / "backup.zip")
        if not cluster:
            with pytest.raises(subprocess.CalledProcessError):
                restored.command("restore", tmp_path / "backup.zip")
        staff = Visitor(restored.start().command("sign-in-link").strip())
        assert staff.open("/staff/assignments/hw/grades.csv").text == grades
        assert "time.sleep" in staff.open(f"/staff/receipts/{uploads[0].receipt}/").text
        assert staff.hand_in("hw", course.work()) > max(rows)
