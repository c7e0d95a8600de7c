"""Feedback pages packed for return."""

import zipfile
from collections.abc import Iterable
from typing import IO


def pack_feedback(pages: Iterable[tuple[str, bytes]], out: IO[bytes]) -> None:
    """Zip each page under its upload's `return_name`, by which the LMS finds the student."""
    with zipfile.ZipFile(out, "w") as archive:
        for name, page in pages:
            member = zipfile.ZipInfo(name)  # Undated, so the same pages give the same bytes.
            member.external_attr = 0o644 << 16
            archive.writestr(member, page, zipfile.ZIP_DEFLATED)
