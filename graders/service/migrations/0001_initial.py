import uuid
from typing import Any

from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import migrations, models
from django.utils import timezone


def _table(name: str, /, **fields: "models.Field[Any, Any]") -> migrations.CreateModel:
    if not any(field.primary_key for field in fields.values()):
        key = models.BigAutoField("ID", auto_created=True, primary_key=True, serialize=False)
        fields = {"id": key, **fields}
    return migrations.CreateModel(name, list(fields.items()))


def _to(table: str, **options: Any) -> "models.Field[Any, Any]":
    return models.ForeignKey(f"service.{table}", models.PROTECT, **options)


def _of_student(null: bool = False) -> dict[str, "models.Field[Any, Any]"]:
    return {table: _to(table, null=null, related_name="+") for table in ("offering", "member")}


_FEEDBACK = {
    "full": "Scores and explanations",
    "scores": "Scores only",
    "receipt": "Only whether the notebook ran",
}
_COUNTS = {"last": "The last attempt", "best": "The best attempt"}


class Migration(migrations.Migration):
    initial = True

    operations = (
        _table(
            "Member",
            password=models.CharField("password", max_length=128),
            last_login=models.DateTimeField("last login", blank=True, null=True),
            name=models.CharField(blank=True, max_length=200),
            email=models.EmailField(blank=True, null=True, unique=True),
            student_id=models.CharField("student ID", blank=True, max_length=200),
            system_id=models.CharField("LMS ID or username", blank=True, max_length=200),
            is_staff=models.BooleanField("on the staff", default=False),
            is_active=models.BooleanField("in the course", default=True),
            link_key=models.UUIDField(default=uuid.uuid4),
            mailed=models.DateTimeField(null=True),
        ),
        migrations.AlterModelOptions("Member", {"ordering": ("name", "pk")}),
        _table(
            "Snapshot",
            digest=models.CharField(max_length=64, primary_key=True, serialize=False),
            archive=models.BinaryField(),
        ),
        _table(
            "Offering",
            name=models.CharField(max_length=200, unique=True),
            snapshot=_to("snapshot"),
            withheld=models.JSONField(default=list),
            opens=models.DateTimeField(blank=True, null=True),
            feedback=models.CharField(choices=_FEEDBACK, default="full", max_length=10),
            attempts_a_day=models.IntegerField(
                default=10, validators=[MinValueValidator(1), MaxValueValidator(100)]
            ),
            counts=models.CharField(choices=_COUNTS, default="last", max_length=10),
            published=models.BooleanField(default=False),
        ),
        _table(
            "Attempt",
            **_of_student(),
            at=models.DateTimeField(),
            timed=models.BooleanField(default=True),
            late=models.BooleanField(null=True),
            by_staff=models.BooleanField(default=False),
            digest=models.CharField(max_length=64),
            size=models.BigIntegerField(),
            status=models.CharField(default="waiting", max_length=10),
            score=models.FloatField(default=0),
            to_mark=models.JSONField(default=dict),
            trouble=models.TextField(default=""),
            times_recorded=models.IntegerField(default=0),
            queued=models.SmallIntegerField(default=0, null=True),
            turn=models.IntegerField(default=0),
            lease=models.DateTimeField(null=True),
            tries=models.IntegerField(default=0),
        ),
        migrations.AddIndex(
            "Attempt", models.Index(fields=["offering", "member", "at"], name="attempts")
        ),
        migrations.AddIndex(
            "Attempt",
            models.Index(
                fields=["queued", "id"], condition=models.Q(queued__isnull=False), name="queue"
            ),
        ),
        _table("File", attempt=_to("attempt"), name=models.TextField(), data=models.BinaryField()),
        _table(
            "Outcome",
            attempt=models.OneToOneField(
                "service.attempt", models.PROTECT, primary_key=True, serialize=False
            ),
            json=models.TextField(),
        ),
        _table("Extension", **_of_student(), due=models.DateTimeField()),
        migrations.AlterUniqueTogether("Extension", {("offering", "member")}),
        _table(
            "Mark",
            **_of_student(),
            problem=models.CharField(max_length=200),
            points=models.JSONField(),
            comment=models.TextField(blank=True),
            version=models.CharField(blank=True, max_length=20),
            at=models.DateTimeField(default=timezone.now),
        ),
        migrations.AlterUniqueTogether("Mark", {("offering", "member", "problem")}),
        _table(
            "Change",
            at=models.DateTimeField(default=timezone.now),
            who=_to("member", null=True, related_name="+"),
            **_of_student(null=True),
            what=models.TextField(),
            why=models.TextField(blank=True),
            is_regrade=models.BooleanField(default=False),
        ),
        migrations.AlterModelOptions("Change", {"ordering": ("-pk",)}),
    )
