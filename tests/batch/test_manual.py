import re

from tests.batch.classes import work
from tests.courses import REPOSITORY

MANUAL = (REPOSITORY / "docs/grading.md").read_text(encoding="utf-8")


def test_the_manuals_settings_and_marks_work_as_written(week):
    late, due, waivers = re.findall(r"(?s)```yaml\n(.*?)```", MANUAL)
    week.write(due + waivers.replace("hat_matrix", "double").replace("votes_plot", "seven"))
    with (week.course / "grader.yml").open("a") as settings:
        settings.write(late)
    marks = re.findall(r"(?s)```csv\n(.*?)```", MANUAL)[0]
    for theirs, ours in {"model_reason": "why", "ridge_variance": "why", ",40,": ",4,"}.items():
        marks = marks.replace(theirs, ours)
    week.out.mkdir()
    (week.out / "marks.csv").write_text(marks)
    week.hand_in(**{f"test{n}": work(seven="0") for n in range(1, 5)})
    assert week.grade().troubles == []
    assert list(week.column("final").values()) == ["4.5", "6", "4", "3"]
    assert week.column("slip_days_left")["test4"] == "1"
