"""Both roles in Chromium, from sign-in to export."""

import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from bench.servers import Site
from tests.service import course

CHROMIUM = shutil.which("chromium")
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-gpu"]


def signed_in(browser, link, width, complaints):
    page = browser.new_page(viewport={"width": width, "height": 800})
    page.on("console", lambda message: complaints.append(message.text))
    page.on("pageerror", complaints.append)
    page.goto(link)
    page.get_by_role("button", name="Sign in").press("Enter")
    return page


def follow(page, *names):
    for name in names:
        page.get_by_role("link", name=name).first.click()
        page.wait_for_load_state()
        assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def downloaded(page, role, name):
    with page.expect_download() as download:
        page.get_by_role(role, name=name).click()
    return download.value.path().read_text(encoding="utf-8-sig")


def choose(page, label, name, text):
    file = {"name": name, "mimeType": "text/plain", "buffer": text.encode()}
    page.get_by_label(label).set_input_files(file)


@pytest.mark.skipif(not CHROMIUM, reason="needs chromium")
def test_a_week_of_the_course(tmp_path):
    complaints = []
    with (
        Site(course.write(tmp_path / "course").root, tmp_path, workers=1) as site,
        sync_playwright() as playwright,
        playwright.chromium.launch(executable_path=CHROMIUM, args=QUIET) as browser,
    ):
        staff = signed_in(browser, site.start().command("sign-in-link").strip(), 1200, complaints)
        follow(staff, "Import the roster")
        choose(staff, "Class list", "roster.csv", course.ROSTER)
        staff.get_by_role("button", name="Import").click()
        link = downloaded(staff, "button", "Download the links").splitlines()[1].split(",")[-1]
        follow(staff, "Assignments", "Set up hw")
        staff.get_by_role("button", name="Save").click()
        expect(staff.get_by_text("0 of 3")).to_be_visible(timeout=30_000)

        student = signed_in(browser, link, 375, complaints)
        student.locator("main").get_by_role("link", name="Test").click()
        assert "def gradient" in downloaded(student, "link", "Download the handout")
        choose(student, "Drop your notebook", "hw.ipynb", course.work(factor=1))
        student.get_by_role("button", name="Hand in").press("Enter")
        expect(student.get_by_text("w appears twice")).to_be_visible(timeout=60_000)
        follow(student, "Your attempts")

        follow(staff, "Report", "Class", "Mark why")
        expect(staff.locator("blockquote math")).to_be_visible()
        staff.keyboard.type("121cGood")
        staff.keyboard.press("Enter")
        expect(staff.get_by_text("Every answer to why is marked")).to_be_visible()
        follow(staff, "Manage")
        staff.locator("#publish_why").fill("All marked")
        staff.keyboard.press("Enter")
        expect(staff.get_by_text("Published the grades")).to_be_visible()
        follow(staff, "Export")
        choose(staff, "gradebook export", "book.csv", course.ROSTER)
        staff.get_by_role("button", name="Fill it in").click()
        assert "s1@example.edu,1001,6" in downloaded(staff, "link", "the filled gradebook")

        student.reload()
        follow(student, "Read your feedback")
        expect(student.get_by_text("6 of 10 points")).to_be_visible()
        expect(student.get_by_text("Good")).to_be_visible()
    assert complaints == []
