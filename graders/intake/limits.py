"""How much one student may hand in. docs/submissions.md states these figures."""

from dataclasses import dataclass

from graders.errors import UnreadableError

MB = 1_000_000
SUBMISSION_BYTES = 100 * MB
NOTEBOOK_BYTES = 50 * MB
SCRIPT_BYTES = 2 * MB
ZIP_INDEX_BYTES = 4 * MB
DOWNLOAD_INDEX_BYTES = 16 * MB
METADATA_BYTES = 1_000 * MB
FILES = 1_000
FOLDER_DEPTH = 20
PATH_BYTES = 255
ZIP_ENTRIES = 50_000
ZIP_DEPTH = 3
WORKS = 100
SCRIPT_LINES = 20_000
CELLS = 5_000
JSON_VALUES = 4_000_000


class RefusedError(UnreadableError):
    """A submission past a limit or built unsafely. No other file in it makes up for that."""


def require_within(amount: int, limit: int, what: str) -> None:
    """Refuse an amount past its limit. `what` says so, with `{}` where the limit goes."""
    if amount > limit:
        raise RefusedError(what.replace("{}", f"{limit:,}"))


@dataclass
class Allowance:
    """Counts a submission's files, in all its zips together, before any of them is read."""

    files: int = 0
    size: int = 0
    listed: int = 0
    script_lines: int = 0

    def spend_on_zip(self, data: bytes) -> None:
        """Listing a zip takes time even for the entries that are then ignored."""
        self.listed += data.count(b"PK\x01\x02")
        require_within(self.listed, ZIP_ENTRIES, "The zips list more than {} files. Zip fewer.")

    def spend_on_script(self, text: str) -> None:
        lines = self.script_lines + text.count("\n")
        too_long = "The scripts have more than {} lines. Put data in a file of its own."
        require_within(lines, SCRIPT_LINES, too_long)
        self.script_lines = lines

    def spend(self, name: str, size: int) -> None:
        self.files += 1
        self.size += size
        remedy = "Hand in only the notebook, with its outputs cleared, and the files it needs."
        require_within(self.files, FILES, f"The submission has more than {{}} files. {remedy}")
        too_large = f"The submission is larger than {SUBMISSION_BYTES // MB} MB. {remedy}"
        require_within(self.size, SUBMISSION_BYTES, too_large)
        too_deep = f"The submission nests folders more than {{}} deep. {remedy}"
        require_within(name.count("/"), FOLDER_DEPTH, too_deep)
        if name.startswith("/") or name[1:3] == ":/" or ".." in name.split("/") or "\0" in name:
            raise RefusedError(f"The path {name[:200]!r} leaves the submission's folder. {remedy}")
