# ruff: noqa: RUF012
import django.core.validators
import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = []

    operations = [
        migrations.CreateModel(
            name="Member",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("password", models.CharField(max_length=128, verbose_name="password")),
                (
                    "last_login",
                    models.DateTimeField(blank=True, null=True, verbose_name="last login"),
                ),
                ("name", models.CharField(blank=True, max_length=200)),
                ("email", models.EmailField(blank=True, max_length=254, null=True, unique=True)),
                (
                    "student_id",
                    models.CharField(blank=True, max_length=200, verbose_name="student ID"),
                ),
                (
                    "system_id",
                    models.CharField(blank=True, max_length=200, verbose_name="LMS ID or username"),
                ),
                ("is_staff", models.BooleanField(default=False, verbose_name="on the staff")),
                ("is_active", models.BooleanField(default=True, verbose_name="in the course")),
                ("links_used", models.IntegerField(default=0)),
                ("mailed", models.DateTimeField(null=True)),
            ],
            options={
                "ordering": ("name", "pk"),
            },
        ),
        migrations.CreateModel(
            name="Attempt",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("at", models.DateTimeField()),
                ("timed", models.BooleanField(default=True)),
                ("late", models.BooleanField(null=True)),
                ("by_staff", models.BooleanField(default=False)),
                ("digest", models.CharField(max_length=64)),
                ("size", models.BigIntegerField()),
                ("status", models.CharField(default="waiting", max_length=10)),
                ("score", models.FloatField(default=0)),
                ("has_picture", models.BooleanField(default=False)),
                ("trouble", models.TextField(default="")),
                ("times_recorded", models.IntegerField(default=0)),
                ("queued", models.SmallIntegerField(default=0, null=True)),
                ("turn", models.IntegerField(default=0)),
                ("lease", models.DateTimeField(null=True)),
                ("tries", models.IntegerField(default=0)),
                (
                    "member",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Offering",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.CharField(max_length=200, unique=True)),
                ("withheld", models.JSONField(default=list)),
                ("opens", models.DateTimeField(blank=True, null=True)),
                (
                    "feedback",
                    models.CharField(
                        choices=[
                            ("full", "Scores and explanations"),
                            ("scores", "Scores only"),
                            ("receipt", "Only whether the notebook ran"),
                        ],
                        default="full",
                        max_length=10,
                    ),
                ),
                (
                    "attempts_a_day",
                    models.IntegerField(
                        default=10,
                        validators=[
                            django.core.validators.MinValueValidator(1),
                            django.core.validators.MaxValueValidator(100),
                        ],
                    ),
                ),
                (
                    "counts",
                    models.CharField(
                        choices=[("last", "The last attempt"), ("best", "The best attempt")],
                        default="last",
                        max_length=10,
                    ),
                ),
                ("published", models.BooleanField(default=False)),
            ],
        ),
        migrations.CreateModel(
            name="Snapshot",
            fields=[
                ("digest", models.CharField(max_length=64, primary_key=True, serialize=False)),
                ("archive", models.BinaryField()),
            ],
        ),
        migrations.CreateModel(
            name="Outcome",
            fields=[
                (
                    "attempt",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.PROTECT,
                        primary_key=True,
                        serialize=False,
                        to="service.attempt",
                    ),
                ),
                ("json", models.TextField()),
            ],
        ),
        migrations.CreateModel(
            name="File",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.TextField()),
                ("data", models.BinaryField()),
                (
                    "attempt",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, to="service.attempt"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Change",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("at", models.DateTimeField(default=django.utils.timezone.now)),
                ("what", models.TextField()),
                ("why", models.TextField(blank=True)),
                ("is_regrade", models.BooleanField(default=False)),
                (
                    "member",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "who",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "offering",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="service.offering",
                    ),
                ),
            ],
            options={
                "ordering": ("-pk",),
            },
        ),
        migrations.AddField(
            model_name="attempt",
            name="offering",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.PROTECT, related_name="+", to="service.offering"
            ),
        ),
        migrations.AddField(
            model_name="offering",
            name="snapshot",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.PROTECT, to="service.snapshot"
            ),
        ),
        migrations.CreateModel(
            name="Mark",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("problem", models.CharField(max_length=200)),
                ("points", models.JSONField()),
                ("comment", models.TextField(blank=True)),
                ("version", models.CharField(blank=True, max_length=20)),
                ("at", models.DateTimeField(auto_now=True)),
                (
                    "member",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "offering",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="service.offering",
                    ),
                ),
            ],
            options={
                "unique_together": {("offering", "member", "problem")},
            },
        ),
        migrations.CreateModel(
            name="Extension",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("due", models.DateTimeField()),
                (
                    "member",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "offering",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="service.offering",
                    ),
                ),
            ],
            options={
                "unique_together": {("offering", "member")},
            },
        ),
        migrations.AddIndex(
            model_name="attempt",
            index=models.Index(
                fields=["offering", "member", "at"], name="service_att_offerin_62fd5c_idx"
            ),
        ),
        migrations.AddIndex(
            model_name="attempt",
            index=models.Index(
                condition=models.Q(("queued__isnull", False)), fields=["queued", "id"], name="queue"
            ),
        ),
    ]
