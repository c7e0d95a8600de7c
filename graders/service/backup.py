"""The whole site as one zip, which restores to either kind of database."""

import io
import tempfile
import zipfile
import zlib
from itertools import groupby
from pathlib import Path
from uuid import uuid4

from django.apps import apps
from django.conf import settings
from django.core import serializers
from django.core.management.color import no_style
from django.core.serializers.base import DeserializationError
from django.db import connection, transaction
from django.db.migrations.recorder import MigrationRecorder
from django.db.models import Model

from graders.errors import GraderError
from graders.files import write_whole, writing_whole
from graders.intake.limits import MB
from graders.service.models import Attempt, Change, Member
from graders.service.snapshots import course_files

_ROWS = "site.jsonl"
_SLIP_DAYS = "slip-days/*"  # Kept by `grader grade`; the site counts its own.


def _tables() -> list[type[Model]]:
    return list(apps.get_app_config("service").get_models())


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
                for model in _tables():
                    # `dumpdata` would hold 2,000 uploads in memory at a time.
                    rows = model._default_manager.order_by("pk").iterator(chunk_size=10)
                    serializers.serialize("jsonl", rows, stream=text)
        count = Attempt.objects.count()
        cursor.execute("COMMIT")
    return count


def restore(path: Path) -> int:
    """Into a site that no one has used. The course is restored only where there is none."""
    if Member.objects.exclude(last_login=None).exists() or Change.objects.exists():
        raise GraderError("This site is not empty. Restore into a new data folder or database.")
    try:
        with zipfile.ZipFile(path) as archive, transaction.atomic():
            if archive.read("schema").decode() != _schema():
                raise GraderError(f"Restore {path} with the version that made it, then upgrade.")
            Member.objects.all().delete()  # The instructor that a first `serve` made.
            _load_rows(archive)
            Member.objects.update(link_key=uuid4())  # Or links used since would work again.
            if not (settings.COURSE / "grader.yml").exists():
                _write_course(archive)
    except (zipfile.BadZipFile, zlib.error, DeserializationError, KeyError) as error:
        raise GraderError(f"{path} is damaged, or is not from `grader backup`.") from error
    return Attempt.objects.count()


def _load_rows(archive: zipfile.ZipFile) -> None:
    """As `loaddata` does, but many rows to a query."""
    with io.TextIOWrapper(archive.open(_ROWS), "utf-8") as text:
        while lines := text.readlines(4 * MB):
            rows = (row.object for row in serializers.deserialize("jsonl", lines))
            for model, alike in groupby(rows, lambda row: row.__class__):
                model._default_manager.bulk_create(alike)
    with connection.cursor() as cursor:
        for statement in connection.ops.sequence_reset_sql(no_style(), _tables()):
            cursor.execute(statement)


def _write_course(archive: zipfile.ZipFile) -> None:
    with tempfile.TemporaryDirectory(dir=settings.DATA) as scratch:
        archive.extractall(scratch, [name for name in archive.namelist() if name != _ROWS])
        for name, data in course_files(Path(scratch, "course"), _SLIP_DAYS):
            write_whole(settings.COURSE / name, data)
            (settings.COURSE / Path(name).parts[0]).chmod(0o700 if "/" in name else 0o600)
