"""The faults that are reported to a person as a message, without a traceback."""


class GraderError(Exception):
    """Something that stops a command. The message names the cause and the remedy."""


class AuthorError(GraderError):
    """A fault in the course: its YAML, its data or a solution module. Never a student's zero."""


class UnreadableError(GraderError):
    """A submission that cannot be used. The message tells the student what to fix."""
