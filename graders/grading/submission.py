"""What one student handed in, already read from whatever file it came in."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime
from typing import Literal


@dataclass(frozen=True)
class Cell:
    kind: Literal["code", "markdown", "raw"]
    source: str
    shown: str = ""  # The start of the plain text that the cell's stored output showed.


@dataclass(frozen=True)
class Person:
    """A submitter, as far as the source of the submission names one."""

    name: str = ""
    email: str = ""
    student_id: str = ""  # The institution's number for the student.
    system_id: str = ""  # The learning management system's own key.


@dataclass(frozen=True)
class Origin:
    """Who sent a submission and when. Known without opening it."""

    student: str  # The key of its row; unique in a batch, and safe as a file name.
    people: tuple[Person, ...] = ()
    submitted_at: datetime | None = None  # Without a zone where the export gives none.
    late: bool | None = None  # Canvas gives this flag and no time.
    notes: tuple[str, ...] = ()  # For staff: "the latest of 3 attempts was graded".


@dataclass(frozen=True)
class Submission:
    cells: tuple[Cell, ...]
    file_name: str = ""
    language: Literal["python", "r"] = "python"
    metadata_mark: str = ""  # The notebook's `metadata.homework_grader.release`, if it has one.
    files: Mapping[str, bytes] = field(default_factory=dict)  # Helper modules and own data.
    attachments: Mapping[str, bytes] = field(default_factory=dict)  # PDFs and photos, for staff.
    passed_over: tuple[str, ...] = ()  # Other notebooks that may have been the one meant.
