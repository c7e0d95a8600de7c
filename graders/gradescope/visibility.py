"""When each problem's score is shown, so that resubmitting cannot stand in for solving."""

from graders.course.gradescope import Visibility
from graders.course.guessable import guessable
from graders.course.release import Release


def visibilities(release: Release) -> dict[str, Visibility]:
    settings, held = release.assignment.spec.gradescope, guessable(release)
    return {name: settings.visibility_of(name, name in held) for name in release.assignment.checks}
