"""The optional limit on graded attempts in any 24 hours."""

from collections.abc import Callable

from graders.gradescope.metadata import DAY, Metadata
from graders.gradescope.report import Report


def within_limit(
    metadata: Metadata, limit: int | None, grade: Callable[[], tuple[Report, bool]]
) -> Report:
    """`grade` gives a report, and whether the work could be graded."""
    used, earlier = metadata.counted, metadata.last_results
    if limit is None or len(used) < limit:
        report, counted = grade()
        note = (
            f"This is attempt {len(used) + 1} of {limit} in 24 hours." if limit and counted else ""
        )
    else:
        reopens = used[-limit] + DAY
        note = f"Your attempts ({limit} a day) are used up until {reopens:%d %b, %H:%M (UTC%z)}."
        report, counted = (earlier, False) if _has_scores(earlier) else grade()
        if report is earlier:
            report = earlier | {"output": ""}
            note = f"This upload was NOT graded: the results below are your earlier ones. {note}"
        elif counted:  # No earlier grade can stand in, and this one must not be lost.
            report = report | {"tests": [test | _held(test) for test in report["tests"]]}
            note = f"This upload was graded, but its scores are not shown yet. {note}"
    uncounted = [time.isoformat() for time in metadata.uncounted]
    return report | {
        "output": f"{note}\n\n{report['output']}".strip(),
        "extra_data": {"counted": counted, "uncounted": uncounted},
    }


def _has_scores(report: Report) -> bool:
    return any("score" in test for test in report.get("tests") or ())


def _held(test: Report) -> Report:
    return {} if test["visibility"] == "hidden" else {"visibility": "after_published"}
