import os
import re
import socket
import subprocess
import sys
from datetime import timedelta

import pytest

from tests.service.course import work

PUBLIC = {"sign-in", "enter", "script"}
ANY_MEMBER = {"sign-out", "home", "assignment", "handout", "submit"}
OWNER = {"attempt", "state", "file"}


def every_route(site):
    from django.urls import reverse

    from graders.service.links import link_for
    from graders.service.models import File
    from graders.service.urls import urlpatterns

    attempt = site.hand_in(site.one, work())
    values = {
        "name": "hw",
        "problem": "why",
        "receipt": attempt.pk,
        "number": File.objects.get().pk,
        "pk": site.one.member.pk,
        "token": link_for(site.three.member).split("/")[-2],
    }
    return {
        route.name: reverse(route.name, kwargs={k: values[k] for k in route.pattern.converters})
        for route in urlpatterns
    }


@pytest.mark.parametrize("method", ["get", "post"])
def test_every_route_for_every_role(site, method):
    allowed = {
        None: PUBLIC,
        site.two.member: PUBLIC | ANY_MEMBER,
        site.one.member: PUBLIC | ANY_MEMBER | OWNER,
    }
    routes = every_route(site)
    assert len(routes) > 30
    for member, expected in {**allowed, site.staff.member: set(routes)}.items():
        reached = set()
        for name, path in routes.items():
            response = getattr(site.client(member), method)(path)
            assert response.status_code < 500
            assert "script-src 'self'" in response["Content-Security-Policy"]
            turned_away = member is None and response.get("Location") == "/sign-in/"
            if response.status_code != 404 and not turned_away:
                reached.add(name)
        assert reached == expected


def test_no_form_is_taken_without_its_token(site):
    staff = site.client(site.staff.member, enforce_csrf_checks=True)
    assert {staff.post(path).status_code for path in every_route(site).values()} == {403}


@pytest.mark.parametrize("opens", ["", "2999-01-01T00:00"])
def test_an_assignment_that_is_not_open_does_not_exist(site, opens):
    routes = every_route(site)
    site.set_up(opens=opens)
    for name in {"assignment", "handout", "submit"} | OWNER:
        assert site.one.post(routes[name]).status_code == 404
    assert "Nothing is open" in site.one.get("/").text


def test_a_link_survives_a_scanner_and_then_works_once(site):
    from graders.service.links import link_for

    link, visitor = link_for(site.one.member), site.client()
    assert [site.client().get(link).status_code for _ in range(2)] == [200, 200]
    assert visitor.post(f"{link}?next=https://example.org/").url == "/"
    assert "Test Student 1" in visitor.get("/").text
    assert site.client().post(link).status_code == 410


def test_links_that_do_not_work(site):
    from graders.service.links import link_for

    expired = link_for(site.one.member, timedelta(seconds=-1))
    altered = link_for(site.one.member).replace("/sign-in/", "/sign-in/A")
    readdressed, dropped = link_for(site.two.member), link_for(site.three.member)
    roster = "Email,Student ID\ns1@example.edu,1001\nnew@example.edu,1002\n"
    site.staff.post("/staff/people/", {"file": site.file("r.csv", roster), "drop_others": "on"})
    for link in (expired, altered, readdressed, dropped):
        assert site.client().post(link).status_code == 410
    assert site.two.get("/").url == site.three.get("/").url == "/sign-in/"


def test_a_corrected_address_signs_out_everyone_but_its_editor(site):
    from graders.service.models import Member

    Member.objects.filter(is_staff=True).update(email="wrong@example.edu")
    for number, client in enumerate((site.one, site.staff)):
        fields = {"email": f"right{number}@example.edu", "is_active": "on"}
        site.staff.post(f"/staff/people/{client.member.pk}/", fields)
    assert (site.one.get("/").url, site.staff.get("/").url) == ("/sign-in/", "/staff/")


def test_a_restore_revives_no_link_and_a_damaged_one_changes_nothing(site, tmp_path):
    from django.core.management import call_command

    from graders.errors import GraderError
    from graders.service.backup import back_up, restore
    from graders.service.links import instructor, link_for
    from graders.service.models import Member

    link, path = link_for(site.one.member), tmp_path / "backup.zip"
    site.hand_in(site.one, work())
    back_up(path)
    call_command("flush", interactive=False, verbosity=0)
    first, whole = instructor(), path.read_bytes()
    damage = whole.index(b"site.jsonl") + 500
    for damaged in (b"", whole[:-30], whole[:damage] + bytes(20) + whole[damage + 20 :]):
        path.write_bytes(damaged)
        with pytest.raises(GraderError, match="is damaged"):
            restore(path)
        assert Member.objects.get() == first
    path.write_bytes(whole)
    assert (restore(path), Member.objects.count()) == (1, 4)
    assert site.client().post(link).status_code == 410


def test_a_foreign_host_and_a_large_body_are_refused(site):
    assert site.client().get("/sign-in/", HTTP_HOST="example.org").status_code == 400
    assert site.client().post("/sign-in/", CONTENT_LENGTH="2000000").status_code == 413
    assert site.one.post("/assignments/hw/submit/", CONTENT_LENGTH="100000001").status_code == 413


def test_what_a_student_sends_stays_text(site):
    tag = "<img src=x onerror=alert(1)>"
    text = work(why=f"{tag} $\\text{{{tag}}}$ [a](javascript:1)", more=f"raise ValueError('{tag}')")
    sent = {"files": site.file(f"{tag}.ipynb", text)}
    receipt = site.one.post("/assignments/hw/submit/", sent).url
    site.drain()
    for path in (receipt, f"/staff{receipt}", "/staff/assignments/hw/mark/why/"):
        page = site.staff.get(path, follow=True).text
        assert "&lt;img" in page and "<img" not in page and 'href="javascript' not in page
    download = site.one.get(
        re.search(r'"(/receipts/\d+/files/\d+/)"', site.one.get(receipt).text)[1]
    )
    assert download.content == text.encode()
    assert download["Content-Disposition"].startswith("attachment")


def test_student_code_reaches_nothing_of_the_site(site):
    from django.conf import settings

    attempt = site.hand_in(site.one, work())
    copy = settings.DATA / "courses" / attempt.offering.snapshot_id / "solutions" / "hw.py"
    paths = [settings.DATA / "site.sqlite3", settings.DATA / "secret-key", copy]
    assert all(path.is_file() for path in paths)
    with socket.create_server(("127.0.0.1", 0)) as broker:
        lines = [f"open({str(path)!r}, 'rb')" for path in paths]
        lines.append(f"__import__('socket').create_connection({broker.getsockname()}, 1)")
        attempt = site.hand_in(site.one, work(more="\n".join(lines)))
    assert site.one.get(f"/receipts/{attempt.pk}/").text.count("PermissionError") == 4


def test_the_deployment_check_passes_behind_https(tmp_path):
    variables = {"GRADER_DATA": str(tmp_path), "GRADER_URL": "https://grader.example.edu"}
    check = ["check", "--deploy", "--fail-level=WARNING", "--settings=graders.service.settings"]
    subprocess.run([sys.executable, "-m", "django", *check], env=os.environ | variables, check=True)


def test_the_migrations_match_the_models(site):
    from django.core.management import call_command

    call_command("makemigrations", check=True, dry_run=True, verbosity=0)


@pytest.mark.parametrize("odd", ["\0", "\ud800"])
def test_odd_characters_are_graded_and_shown(site, odd):
    attempt = site.hand_in(site.one, work(why=f"a{odd}b", more=f"raise ValueError({odd!r})"))
    assert attempt.score == 7
    for path in (f"/receipts/{attempt.pk}/", f"/staff/receipts/{attempt.pk}/"):
        assert site.staff.get(path).status_code == 200


def test_a_fault_of_ours_gets_a_page_that_tells_nothing(site):
    from graders.service.models import Outcome

    attempt = site.hand_in(site.one, work())
    Outcome.objects.update(json="SECRET")
    client = site.client(site.one.member, raise_request_exception=False)
    page = client.get(f"/receipts/{attempt.pk}/")
    assert page.status_code == 500 and "on our side" in page.text and "SECRET" not in page.text
