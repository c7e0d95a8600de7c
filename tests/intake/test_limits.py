import io
import stat
import struct
import subprocess
import sys
import zipfile

import pytest

from graders.errors import UnreadableError
from graders.grading.submission import Origin
from graders.intake import find_uploads, limits, read_submission, upload_from_folder
from tests.intake.exports import notebook, zipped

WORK = notebook("a = 1")


def zip_with(member, data, compression=zipfile.ZIP_DEFLATED):
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w") as archive:
        archive.writestr("hw.ipynb", WORK)
        archive.writestr(member, data, compression)
    return out.getvalue()


def link():
    member = zipfile.ZipInfo("helper.py")
    member.external_attr = (stat.S_IFLNK | 0o777) << 16
    return zip_with(member, "../solutions/hw.py")


def nested(depth):
    return zipped({"a.zip": nested(depth - 1)} if depth > 1 else {"a.ipynb": WORK})


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (link, "is a link"),
        (lambda: zip_with("../a.py", ""), "leaves the submission's folder"),
        (lambda: zip_with("a\\..\\..\\a.py", ""), "leaves the submission's folder"),
        (lambda: zip_with("/tmp/a.py", ""), "leaves the submission's folder"),
        (lambda: zip_with("C:\\a.py", ""), "leaves the submission's folder"),
        (lambda: zip_with("d/" * 21 + "a.py", ""), "more than 20 deep"),
        (lambda: zip_with("a.csv", "", zipfile.ZIP_BZIP2), "unusual compression"),
        (lambda: b"PK\x01\x02" * 50_001, "list more than 50,000 files"),
        (lambda: nested(4), "zips inside zips"),
        (lambda: zipped({f"{n}.csv": "" for n in range(1001)}), "more than 1,000 files"),
        (lambda: zipped({f"{n}.py": "a" for n in range(101)}), "more than 100 notebooks"),
        (lambda: zipped({f"{n}{'a' * 60_000}": "" for n in range(70)}), "too many files"),
        (lambda: zipped({"a.ipynb": notebook(*[""] * 5001)}), "more than 5,000 cells"),
        (lambda: zipped({"a.py": "a\n" * 20_001}), "more than 20,000 lines"),
        (lambda: zipped({"a.py": "a" * 2_000_001}), "over 2,000,000 bytes"),
    ],
)
def test_refusals(make, cause):
    with pytest.raises(UnreadableError, match=cause):
        read_submission({"hw.zip": make()})


def test_zips_nested_to_the_limit_are_read():
    assert read_submission({"hw.zip": nested(3)}).file_name == "a.ipynb"


def test_a_link_in_a_folder_is_not_followed(tmp_path):
    (tmp_path / "secret.py").write_text("a = 1")
    (tmp_path / "student").mkdir()
    (tmp_path / "student" / "hw.py").symlink_to(tmp_path / "secret.py")
    with pytest.raises(UnreadableError, match="is a link"):
        upload_from_folder(tmp_path / "student", Origin("s")).read()


def test_the_batch_goes_on(tmp_path):
    (tmp_path / "a.zip").write_bytes(link())
    (tmp_path / "b.ipynb").write_bytes(WORK)
    refused, good = find_uploads([tmp_path])
    with pytest.raises(UnreadableError):
        refused.read()
    assert good.read().cells[0].source == "a = 1"


_READ_UNDER_A_CAP = """
import resource, sys
from pathlib import Path
from graders.errors import UnreadableError
from graders.intake import find_uploads
resource.setrlimit(resource.RLIMIT_CPU, (20, 20))
in_use = int(Path("/proc/self/statm").read_text().split()[0]) * resource.getpagesize()
resource.setrlimit(resource.RLIMIT_AS, (in_use + 40_000_000,) * 2)
for upload in find_uploads([Path(sys.argv[1])]):
    upload.digest()
    try:
        upload.read()
    except UnreadableError as fault:
        print(upload.origin.student, fault)
"""


@pytest.mark.skipif(sys.platform != "linux", reason="needs an enforced address space limit")
def test_huge_and_deep_files_are_refused_in_40_mb(tmp_path):
    bomb = zipped({"a.ipynb": bytes(limits.SUBMISSION_BYTES + 1)})
    (tmp_path / "bomb.zip").write_bytes(bomb)
    size = struct.pack("<I", limits.SUBMISSION_BYTES + 1)
    (tmp_path / "liar.zip").write_bytes(bomb.replace(size, struct.pack("<I", 100)))
    (tmp_path / "deep.ipynb").write_text("[" * 1_000_000)
    (tmp_path / "wide.ipynb").write_text("[" + "[]," * 3_000_000 + "0]")
    with (tmp_path / "huge.ipynb").open("wb") as sparse:
        sparse.truncate(2 * limits.SUBMISSION_BYTES)
    command = [sys.executable, "-c", _READ_UNDER_A_CAP, tmp_path]
    lines = subprocess.run(command, capture_output=True, text=True, check=True, timeout=60).stdout
    causes = ["than 100 MB", "too deeply", "than 100 MB", "damaged", "4,000,000 values"]
    for line, cause in zip(lines.splitlines(), causes, strict=True):
        assert cause in line
