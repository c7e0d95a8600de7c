import os

from tests.courses import make_release


def test_every_file_of_a_saved_release_reaches_the_disk(tmp_path, monkeypatch):
    problems = "twice: {ask: Double it., answer: value, points: 1}"
    solution = "@problem(regression)\ndef twice(w):\n    return 2 * w"
    release, synced, fsync = make_release(tmp_path, problems, solution), set(), os.fsync
    monkeypatch.setattr(os, "fsync", lambda fd: (synced.add(os.fstat(fd).st_ino), fsync(fd)))
    release.save()
    saved = {path.stat().st_ino for path in (tmp_path / "releases").rglob("*") if path.is_file()}
    assert len(saved) == 3
    assert saved <= synced
