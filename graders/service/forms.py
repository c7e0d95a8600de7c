"""What staff type."""

from __future__ import annotations

from typing import Any, ClassVar

from django import forms

from graders.course.outline import Outline
from graders.grading.roster import Roster
from graders.intake import read_roster
from graders.policy import DAYS_LATE, FINAL, Mark
from graders.service.models import Member, Offering
from graders.sheets import MAX_BYTES, read_sheet

_MOMENT = forms.DateTimeInput({"type": "datetime-local"}, "%Y-%m-%dT%H:%M")


class Reasoned(forms.Form):
    why = forms.CharField(label="Reason", max_length=2000, help_text="Kept in the log.")


class SignIn(forms.Form):
    email = forms.EmailField(widget=forms.EmailInput({"autofocus": True, "autocomplete": "email"}))


class Extend(Reasoned):
    due = forms.DateTimeField(
        label="New due time", required=False, widget=_MOMENT, help_text="Blank ends the extension."
    )
    field_order = ("due", "why")


class Override(forms.Form):
    problem = forms.ChoiceField()
    points = forms.FloatField(label="To", required=False, help_text="Blank ends the override.")
    why = forms.CharField(label="Reason", max_length=2000, help_text="The student will read it.")
    seen = forms.CharField(widget=forms.HiddenInput)  # The work that the page was showing.

    def __init__(self, outline: Outline, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        choices = [(name, f"{name} (of {points:g})") for name, points in outline.counted.items()]
        choices = [choice for choice in choices if choice[0] not in outline.spec.free]
        whole = [(FINAL, f"The final score (of {outline.out_of:g})"), (DAYS_LATE, "Days late")]
        self.fields["problem"] = forms.ChoiceField(label="Set", choices=[*whole, *choices])


class Marking(forms.Form):
    total = forms.FloatField(
        label="Or give points", required=False, help_text="For part of a line. Replaces the ticks."
    )
    comment = forms.CharField(
        max_length=2000, required=False, help_text="The student will read it."
    )
    version = forms.CharField(max_length=20, widget=forms.HiddenInput)

    def __init__(self, data: Any, worth: list[float], given: Mark | None, version: str) -> None:
        """`worth` is the points of each line of the rubric."""
        super().__init__(data, initial={"version": version, "comment": given and given.comment})
        self._worth, self.ticked = worth, []
        if given and len(given.points) == len(worth) and given.points[0] in (0, worth[0]):
            self.ticked = [line for line, earned in enumerate(given.points) if earned]
        elif given:
            self.initial["total"] = given.total or None

    def mark(self, problem: str, ticked: list[str]) -> Mark:
        typed = self.cleaned_data
        lines = tuple(worth * (str(line) in ticked) for line, worth in enumerate(self._worth))
        points = lines if typed["total"] is None else (typed["total"],)
        return Mark(problem, points, typed["comment"], typed["version"])


class Settings(forms.ModelForm):  # type: ignore[type-arg]
    why = forms.CharField(label="Reason", max_length=2000, required=False, help_text="For the log.")

    class Meta:
        model = Offering
        fields = ("opens", "feedback", "attempts_a_day", "counts")
        widgets: ClassVar = {"opens": _MOMENT}
        labels: ClassVar = {"feedback": "Feedback until published", "counts": "What counts"}
        help_texts: ClassVar = {
            "opens": "Blank hides the assignment from students.",
            "feedback": "Answers that could be found by guessing are scored only once published.",
        }

    def clean_why(self) -> str:
        if self.instance.pk and "counts" in self.changed_data and not self.cleaned_data["why"]:
            raise forms.ValidationError("Changing what counts can change grades. Say why.")
        return str(self.cleaned_data["why"])


class Person(forms.ModelForm):  # type: ignore[type-arg]
    class Meta:
        model = Member
        fields = ("name", "email", "student_id", "system_id", "is_staff", "is_active")

    def clean_email(self) -> str | None:
        return (self.cleaned_data["email"] or "").lower() or None

    def clean(self) -> None:
        super().clean()
        if not any(self.cleaned_data.get(field) for field in ("name", "email", "student_id")):
            raise forms.ValidationError("Give a name, an email or a student ID.")


class _SheetForm(forms.Form):
    def roster(self) -> Roster:
        file = self.cleaned_data["file"]
        return read_roster(read_sheet(file.read(MAX_BYTES + 1), file.name))


class RosterFile(_SheetForm):
    file = forms.FileField(label="Class list or gradebook export", help_text="CSV or xlsx.")
    drop_others = forms.BooleanField(label="Drop students who are not in it", required=False)


class GradebookFile(_SheetForm):
    file = forms.FileField(label="Your LMS's gradebook export")
    column = forms.CharField(required=False, help_text="Only if its title is not the assignment's.")
