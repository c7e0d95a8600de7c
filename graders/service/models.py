"""The database holds everything: people, the course as it is graded, uploads and the queue."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from typing import ClassVar
from uuid import uuid4

from django.contrib.auth.base_user import AbstractBaseUser
from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models, transaction
from django.db.models import PROTECT, Q
from django.utils import timezone

from graders.grading.submission import Origin, Person

UPLOADS_A_DAY = 100
NEW, AGAIN = 0, 1  # Places in the queue: a regrade never keeps a student waiting.


class Member(AbstractBaseUser):
    name = models.CharField(max_length=200, blank=True)
    email = models.EmailField(unique=True, null=True, blank=True)
    student_id = models.CharField("student ID", max_length=200, blank=True)
    system_id = models.CharField("LMS ID or username", max_length=200, blank=True)
    is_staff = models.BooleanField("on the staff", default=False)
    is_active = models.BooleanField("in the course", default=True)
    link_key = models.UUIDField(default=uuid4)  # A sign-in link works until this changes.
    mailed = models.DateTimeField(null=True)

    USERNAME_FIELD = "email"

    class Meta:
        ordering = ("name", "pk")

    def __str__(self) -> str:
        return self.name or self.key

    @property
    def key(self) -> str:
        return self.email or self.student_id or self.system_id or self.name

    @property
    def person(self) -> Person:
        return Person(self.name, self.email or "", self.student_id, self.system_id)

    def origin(self, sent: datetime | None = None, late: bool | None = None) -> Origin:
        return Origin(self.key, (self.person,), sent, late)

    def shut_out(self) -> None:
        """Once saved, ends all links, and all sessions, which Django ties to the password."""
        self.link_key = uuid4()
        self.set_unusable_password()


class Snapshot(models.Model):
    """The course's files, zipped."""

    digest = models.CharField(primary_key=True, max_length=64)
    archive = models.BinaryField()


class Offering(models.Model):
    """An assignment as this site runs it."""

    FEEDBACK: ClassVar = {
        "full": "Scores and explanations",
        "scores": "Scores only",
        "receipt": "Only whether the notebook ran",
    }
    COUNTS: ClassVar = {"last": "The last attempt", "best": "The best attempt"}

    name = models.CharField(unique=True, max_length=200)
    snapshot = models.ForeignKey(Snapshot, PROTECT)
    snapshot_id: str
    withheld = models.JSONField(default=list)  # Problems that are scored only once published.
    opens = models.DateTimeField(null=True, blank=True)
    feedback = models.CharField(max_length=10, choices=FEEDBACK, default="full")
    attempts_a_day = models.IntegerField(
        default=10, validators=[MinValueValidator(1), MaxValueValidator(UPLOADS_A_DAY)]
    )
    counts = models.CharField(max_length=10, choices=COUNTS, default="last")
    published = models.BooleanField(default=False)

    @property
    def is_open(self) -> bool:
        return self.opens is not None and self.opens <= timezone.now()

    @contextmanager
    def locked(self) -> Iterator[None]:
        """A transaction in which no upload, mark or regrade of this assignment comes between."""
        with transaction.atomic():  # On SQLite, this alone keeps other writers out.
            # A full lock would also block, and so deadlock with, a worker's line in the log.
            self.refresh_from_db(from_queryset=Offering.objects.select_for_update(no_key=True))
            yield


class OfStudent(models.Model):
    offering = models.ForeignKey(Offering, PROTECT, related_name="+")
    member = models.ForeignKey(Member, PROTECT, related_name="+")
    member_id: int

    class Meta:
        abstract = True


class Attempt(OfStudent):
    at = models.DateTimeField()
    timed = models.BooleanField(default=True)  # If not, `at` is only when staff uploaded it.
    late = models.BooleanField(null=True)  # What a download without times says.
    by_staff = models.BooleanField(default=False)
    digest = models.CharField(max_length=64)
    size = models.BigIntegerField()

    status = models.CharField(max_length=10, default="waiting")  # Then that of its result.
    score = models.FloatField(default=0)  # The automatic points, by which "best" is chosen.
    to_mark = models.JSONField(default=dict)  # The version of each answer that staff mark.
    trouble = models.TextField(default="")  # For staff: why its latest run was an error.
    times_recorded = models.IntegerField(default=0)

    queued = models.SmallIntegerField(null=True, default=NEW)
    turn = models.IntegerField(default=0)  # Only the worker that holds this turn may record.
    lease = models.DateTimeField(null=True)
    tries = models.IntegerField(default=0)

    class Meta:
        indexes = (
            models.Index(fields=["offering", "member", "at"], name="attempts"),
            models.Index(fields=["queued", "id"], condition=Q(queued__isnull=False), name="queue"),
        )


class File(models.Model):
    attempt = models.ForeignKey(Attempt, PROTECT)
    name = models.TextField()
    data = models.BinaryField()


class Outcome(models.Model):
    """An attempt's `Result`. Kept apart, so that attempts are quick to scan."""

    attempt = models.OneToOneField(Attempt, PROTECT, primary_key=True)
    json = models.TextField()


class Extension(OfStudent):
    due = models.DateTimeField()

    class Meta:
        unique_together = ("offering", "member")


class Mark(OfStudent):
    problem = models.CharField(max_length=200)
    points = models.JSONField()
    comment = models.TextField(blank=True)
    version = models.CharField(max_length=20, blank=True)
    at = models.DateTimeField(default=timezone.now)

    class Meta:
        unique_together = ("offering", "member", "problem")


class Change(models.Model):
    """A line of the log. Nothing edits or deletes one."""

    at = models.DateTimeField(default=timezone.now)
    who = models.ForeignKey(Member, PROTECT, null=True, related_name="+")
    offering = models.ForeignKey(Offering, PROTECT, null=True, related_name="+")
    member = models.ForeignKey(Member, PROTECT, null=True, related_name="+")
    what = models.TextField()
    why = models.TextField(blank=True)
    is_regrade = models.BooleanField(default=False)

    class Meta:
        ordering = ("-pk",)
