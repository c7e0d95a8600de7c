"""Real servers on loopback: kill -9, PostgreSQL with Redis, and backups."""

import socket
import subprocess
from concurrent.futures import ThreadPoolExecutor
from http.client import HTTPConnection
from urllib.parse import urlsplit

import pytest
import requests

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
        if has_cluster() and not cluster:
            restored.use_postgres()  # So each kind of database is restored into the other.
        assert f"restored: {len(rows)}" in restored.command("restore", tmp_path / "backup.zip")
        with pytest.raises(subprocess.CalledProcessError):
            restored.command("restore", tmp_path / "backup.zip")
        restored.start().open_class("hw", 10)
        staff = restored.staff
        assert staff.open("/staff/assignments/hw/grades.csv").text.startswith(grades)
        assert "time.sleep" in staff.open(f"/staff/receipts/{uploads[0].receipt}/").text
        receipt = staff.hand_in("hw", course.work(more="# A new file, so no double click."))
        assert receipt > max(rows) and "7 of 10" in staff.watch(receipt)


@NEEDS_CLUSTER
def test_uploads_that_race_each_other_and_a_regrade(tmp_path):
    with Site(course.write(tmp_path / "course").root, tmp_path, workers=1) as site:
        site.use_postgres()
        (student,) = map(Visitor, site.start().open_class("hw", 1))
        settings = {"opens": "2020-01-01T00:00", "feedback": "full", "counts": "best"}
        site.staff.send_form("/staff/assignments/hw/settings/", **settings, attempts_a_day=5)
        site.staff.watch(site.staff.hand_in("hw", course.work(factor=3)))
        solution = site.course / "solutions" / "hw.py"
        solution.write_text(solution.read_text().replace("return 2 *", "return 3 *"))
        with ThreadPoolExecutor(13) as pool:
            sent = [pool.submit(site.staff.send_form, "/staff/assignments/hw/regrade/", why="Key")]
            for number in range(12):
                files = {"files": ("hw.ipynb", course.work(factor=3, more=f"# {number}"))}
                sent.append(pool.submit(student.send_form, "/assignments/hw/submit/", files))
        assert {each.result().status_code for each in sent} == {302}
        wait_for(lambda: "queue</dt><dd>0" in site.staff.open("/staff/assignments/hw/").text)
        assert [row["score"] for row in site.attempts().values()] == [7] * 6


def test_an_upload_is_taken_whole_or_not_at_all(tmp_path):
    with Site(course.write(tmp_path / "course").root, tmp_path, workers=0) as site:
        (student,) = map(Visitor, site.start().open_class("hw", 1))
        url, token = f"{site.url}/assignments/hw/submit/", {"csrfmiddlewaretoken": student.token}

        def form(photos):
            files = [("files", (f"{n}.jpg", b"x" * 3000)) for n in range(photos)]
            files.insert(0, ("files", ("hw.ipynb", course.work())))
            return student.prepare_request(requests.Request("POST", url, files=files, data=token))

        cut, connection = form(1), HTTPConnection(urlsplit(url).netloc, timeout=30)
        connection.request("POST", cut.path_url, cut.body[:-1000], cut.headers)
        connection.sock.shutdown(socket.SHUT_WR)
        assert "was cut off" in connection.getresponse().read().decode()
        connection.close()
        assert student.post(url, iter([b"in chunks"])).status_code == 411
        assert "at most 1,000 files" in student.send(form(1000)).text
        assert "Handed in" in student.send(form(999)).text
        assert len(site.attempts()) == 1
