"""A course's web site, and the workers that grade what it receives. Call `start` first."""

import os

import django

from graders.errors import GraderError


def start() -> None:
    """Set Django up from the environment variables that `settings` reads."""
    os.environ["DJANGO_SETTINGS_MODULE"] = "graders.service.settings"
    try:
        django.setup()
    except ValueError as error:
        remedy = "Percent-encode any user name and password in it."
        raise GraderError(f"A GRADER_ variable cannot be read: {error}. {remedy}") from error


def migrate() -> None:
    from django.core.management import call_command

    call_command("migrate", verbosity=0)
