"""Scripts and text notebooks become cells."""

from graders.grading.submission import Cell, Submission


def is_script(name: str, data: bytes) -> bool:
    return name.lower().endswith(".py")


def read_script(name: str, data: bytes) -> Submission:
    return Submission((Cell("code", data.decode("utf-8-sig", "replace")),), name)
