"""One Django in this process, on a real SQLite file, graded by a real worker and sandbox."""

import io
import os
import re
import shutil
from types import SimpleNamespace
from unittest.mock import patch

import pytest

from tests.service import course

OPEN = {"opens": "2020-01-01T00:00", "feedback": "full", "attempts_a_day": 10, "counts": "last"}


@pytest.fixture(scope="session")
def worker(tmp_path_factory):
    from graders import service

    with patch.dict(os.environ, GRADER_COURSE=str(tmp_path_factory.mktemp("site"))):
        service.start()
    service.migrate()
    from graders.service.worker import Worker

    with Worker() as worker:
        yield worker


class Site(SimpleNamespace):
    def client(self, member=None, **options):
        from django.test import Client

        client = Client(headers={"host": "127.0.0.1"}, **options)
        if member:
            client.force_login(member)
        client.member = member
        return client

    def file(self, name, text):
        file = io.BytesIO(text.encode() if isinstance(text, str) else text)
        file.name = name
        return file

    def set_up(self, name="hw", **changes):
        return self.act("settings", name, **OPEN | changes)

    def add_copy(self, name, due, **changes):
        """Another assignment like `hw`."""
        shutil.copy(self.root / "solutions" / "hw.py", self.root / "solutions" / f"{name}.py")
        text = (self.root / "assignments" / "hw.yaml").read_text()
        (self.root / "assignments" / f"{name}.yaml").write_text(re.sub(r"\d{4}-\S+", due, text))
        self.set_up(name, **changes)

    def act(self, path, name="hw", **fields):
        url = f"/staff/assignments/{name}/{path}/"
        return self.staff.post(url, {"why": "A reason", **fields}, follow=True)

    def hidden(self, path, field):
        page = self.staff.get(f"/staff/assignments/hw/{path}/", follow=True).text
        return re.search(rf'name="{field}" value="([^"]+)"', page)[1]

    def override(self, member, **fields):
        path = f"students/{member.pk}"
        return self.act(path, **{"override": "", "seen": self.hidden(path, "seen")} | fields)

    def hand_in(self, client, text, name="hw", graded=True, at=None):
        from graders.service.models import Attempt

        sent = client.post(f"/assignments/{name}/submit/", {"files": self.file("hw.ipynb", text)})
        if not sent.url.startswith("/receipts/"):
            return None
        attempt = Attempt.objects.filter(pk=sent.url.split("/")[2])
        if at:
            attempt.update(at=at)
        if graded:
            self.drain()
        return attempt.get()

    def drain(self):
        while self.worker.step():
            pass

    def edit(self, path, old, new):
        text = (self.root / path).read_text()
        assert old in text
        (self.root / path).write_text(text.replace(old, new))

    def table(self, path="assignments/hw/grades.csv"):
        from graders.sheets import read_sheet

        header, *rows = read_sheet(self.staff.get(f"/staff/{path}").content, "a.csv").rows
        return [dict(zip(header, row, strict=True)) for row in rows]


@pytest.fixture
def site(worker, tmp_path):
    """`hw` is open to three students."""
    from django.core.cache import cache
    from django.core.management import call_command
    from django.test import override_settings

    from graders.service.links import instructor
    from graders.service.people import students

    call_command("flush", interactive=False, verbosity=0)
    cache.clear()
    site = Site(worker=worker, root=course.write(tmp_path / "course").root)
    with override_settings(COURSE=site.root):
        site.staff = site.client(instructor())
        site.staff.post("/staff/people/", {"file": site.file("roster.csv", course.ROSTER)})
        site.set_up()
        site.one, site.two, site.three = map(site.client, students())
        yield site
