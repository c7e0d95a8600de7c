"""A course's web site, and the workers that grade what it receives. Call `start` first."""

import os

import django


def start() -> None:
    """Set Django up from the environment variables that `settings` reads."""
    os.environ["DJANGO_SETTINGS_MODULE"] = "graders.service.settings"
    django.setup()


def migrate() -> None:
    from django.core.management import call_command

    call_command("migrate", verbosity=0)
