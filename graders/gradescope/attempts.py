"""What earlier attempts mean for this one: a score to keep, and the optional limit a day."""

from graders.gradescope.metadata import DAY, Metadata
from graders.gradescope.report import PLAIN, Report, fitted

OUR_FAULT = (
    "Something went wrong on our side. Your work is safe, and this does not count as an attempt. "
    "Tell the course staff, who can see the cause and grade it again."
)


def ungraded(metadata: Metadata, why: str) -> Report:
    """Gradescope has no blank score, and counts the last upload. So the score before it stands."""
    score, tests = _earlier_grade(metadata)
    shown = "The score is that of an earlier upload." if tests else "The 0 is not your score."
    notice = {"name": "NOT GRADED", "output": fitted(why), "status": "failed"}
    return PLAIN | {
        "score": score,
        "output": f"This upload was NOT GRADED. {shown}",
        "tests": [notice | {"visibility": "visible"}, *tests],
        "extra_data": ledger(metadata, counted=False),
    }


def _earlier_grade(metadata: Metadata) -> tuple[float, list[Report]]:
    for attempt in reversed(metadata.earlier):
        if attempt.results.scored:
            return attempt.results.score, attempt.results.scored
        if attempt.score:  # Only the total is known, and that may be one that is not shown yet.
            total = {"name": "Earlier upload", "score": attempt.score}
            return attempt.score, [total | {"visibility": "after_published"}]
    return 0, []


def used_up(metadata: Metadata, limit: int | None) -> str:
    """When to try again, or nothing if an attempt is left."""
    used = [time for time, counted in metadata.last_day.items() if counted]
    if limit is None or len(used) < limit:
        return ""
    reopens = used[-limit] + DAY
    return f"Your attempts ({limit} a day) are used up until {reopens:%d %b, %H:%M (UTC%z)}."


def ledger(metadata: Metadata, counted: bool) -> Report:
    uncounted = [time.isoformat() for time, counts in metadata.last_day.items() if not counts]
    return {"counted": counted, "uncounted": uncounted}
