import re
import shutil

import pytest

from graders.course.assignment import load_assignment
from graders.course.course import Course
from graders.verify.assignment import verify_assignment
from tests.courses import REPOSITORY

PAGES = [*REPOSITORY.glob("*.md"), *REPOSITORY.glob("docs/**/*.md")]


def blocks(page, language):
    text = (REPOSITORY / "docs" / page).read_text(encoding="utf-8")
    return re.findall(rf"(?ms)^```{language}\n(.*?)^```", text)


@pytest.mark.parametrize("page", ["authoring.md", "formulas.md"])
def test_the_examples_are_a_sound_assignment(page, tmp_path, warm_sandbox):
    shutil.copy(REPOSITORY / "grader.yml", tmp_path)
    shutil.copytree(REPOSITORY / "assignments" / "data", tmp_path / "assignments" / "data")
    (tmp_path / "solutions").mkdir()
    (tmp_path / "assignments" / "tour.yaml").write_text("".join(blocks(page, "yaml")))
    (tmp_path / "solutions" / "tour.py").write_text("\n".join(blocks(page, "python")))
    reports = verify_assignment(Course.load(tmp_path), "tour", warm_sandbox, seeds=2)
    assert len(reports) > 2
    assert [note for report in reports for note in report.findings + report.survivors] == []


def test_a_function_problem_takes_ten_lines():
    code = blocks("authoring.md", "yaml")[1] + blocks("authoring.md", "python")[1]
    assert len([line for line in code.splitlines() if line]) <= 10


def anchors(page):
    headings = re.findall(r"(?m)^#+ (.*)", page.read_text(encoding="utf-8"))
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    links = re.findall(r"\]\(([\w./-]*)(?:#([\w-]+))?\)", page.read_text(encoding="utf-8"))
    for path, anchor in links:
        target = page.parent / (path or page.name)
        assert target.exists()
        assert not anchor or anchor in anchors(target)


def test_the_table_of_assignments_is_current():
    course = Course.load(REPOSITORY)
    page = (REPOSITORY / "docs" / "assignments.md").read_text(encoding="utf-8")
    kinds = re.search(r"\| Assignment \| (.*) \| Points", page)[1].lower().split(" | ")
    for name in course.assignment_files:
        assignment = load_assignment(course, name)
        specs = [check.spec for check in assignment.checks.values()]
        counts = [sum(spec.answer == kind for spec in specs) for kind in kinds]
        automatic = sum(spec.points for spec in specs if spec.answer != "written")
        cells = [*counts, f"{assignment.points:g}", f"{automatic / assignment.points:.0%}"]
        assert sum(counts) == len(specs)
        assert f"| `{name}` | {' | '.join(map(str, cells))} |" in page
