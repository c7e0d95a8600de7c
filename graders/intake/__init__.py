"""Files, folders and bulk downloads become submissions, and a gradebook export a roster."""

from graders.intake.finding import find_uploads
from graders.intake.reading import read_submission
from graders.intake.rosters import read_roster
from graders.intake.upload import Upload, upload_from_folder

__all__ = ["Upload", "find_uploads", "read_roster", "read_submission", "upload_from_folder"]
