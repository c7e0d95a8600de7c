"""The whole site as one zip, which restores to either kind of database."""

import io
import tempfile
import zipfile
import zlib
from pathlib import Path
from uuid import uuid4

from django.apps import apps
from django.conf import settings
from django.core import serializers
from django.core.management import call_command
from django.db import connection, transaction
from django.db.migrations.recorder import MigrationRecorder

from graders.errors import GraderError
from graders.files import write_whole, writing_whole
from graders.service.models import Attempt, Change, Member
from graders.service.snapshots import course_files

_ROWS = "site.jsonl"
_SLIP_DAYS = "slip-days/*"  # Kept by `grader grade`; the site counts its own.


def _schema() -> str:
    return max(
        name for app, name in MigrationRecorder(connection).applied_migrations() if app == "service"
    )


def back_up(path: Path) -> int:
    """Reads one moment of a running site, and holds up no upload. Returns the attempts saved."""
    if not (settings.COURSE / "grader.yml").is_file():
        raise GraderError(
            f"A backup holds the course, but {settings.COURSE} is none. Pass --course."
        )
    isolation = "ISOLATION LEVEL REPEATABLE READ" if connection.vendor == "postgresql" else ""
    with writing_whole(path, durable=True) as stream, connection.cursor() as cursor:
        Path(stream.name).chmod(0o600)
        cursor.execute(f"BEGIN {isolation}")  # `atomic` would take SQLite's write lock.
        with zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
            archive.writestr("schema", _schema())
            for name, data in course_files(settings.COURSE, _SLIP_DAYS):
                archive.writestr(f"course/{name}", data)
            with io.TextIOWrapper(archive.open(_ROWS, "w", force_zip64=True), "utf-8") as text:
                for model in apps.get_app_config("service").get_models():
                    rows = model._default_manager.order_by("pk").iterator(chunk_size=10)
                    serializers.serialize("jsonl", rows, stream=text)
        count = Attempt.objects.count()
        cursor.execute("COMMIT")
    return count


def restore(path: Path) -> int:
    """Into a site that no one has used. The course is restored only where there is none."""
    if Member.objects.exclude(last_login=None).exists() or Change.objects.exists():
        raise GraderError("This site is not empty. Restore into a new data folder or database.")
    with tempfile.TemporaryDirectory(dir=settings.DATA) as scratch, transaction.atomic():
        folder = Path(scratch)
        try:
            with zipfile.ZipFile(path) as archive:
                schema = archive.read("schema").decode()
                archive.extractall(folder)
        except (zipfile.BadZipFile, zlib.error, KeyError) as error:
            raise GraderError(f"{path} is damaged, or is not from `grader backup`.") from error
        if schema != _schema():
            raise GraderError(f"Restore {path} with the version that made it, and then upgrade.")
        Member.objects.all().delete()  # The instructor that a first `serve` made.
        call_command("loaddata", folder / _ROWS, verbosity=0)
        Member.objects.update(link_key=uuid4())  # Or links used since the backup would work again.
        if not (settings.COURSE / "grader.yml").exists():
            for name, data in course_files(folder / "course", _SLIP_DAYS):
                write_whole(settings.COURSE / name, data)
                (settings.COURSE / Path(name).parts[0]).chmod(0o700 if "/" in name else 0o600)
    return Attempt.objects.count()
