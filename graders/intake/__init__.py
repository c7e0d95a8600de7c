"""Files, folders and bulk downloads become submissions, and a gradebook export a roster."""

from graders.intake.finding import find_uploads
from graders.intake.reading import Upload, read_submission, upload_from_folder
from graders.intake.rosters import read_roster

__all__ = ["Upload", "find_uploads", "read_roster", "read_submission", "upload_from_folder"]
