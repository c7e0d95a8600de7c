import io
import os
import pickle
import sys
import zipfile
from datetime import datetime, timedelta, timezone

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from graders.errors import GraderError, UnreadableError
from graders.grading.submission import Person
from graders.intake import find_uploads
from graders.intake.exports import written_time
from tests.intake.exports import KINDS, notebook, write_export, zipped

WORK, OLD = notebook("a = 1"), notebook("a = 0", "b = 'an older and longer attempt'")
seeded = settings(derandomize=True, deadline=None, max_examples=40, database=None)


def in_folder(folder, files):
    for name, data in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(data)
    return find_uploads([folder])


def in_zip(folder, files):
    (folder / "download.zip").write_bytes(zipped(files))
    return find_uploads([folder / "download.zip"])


def keys(uploads):
    return [upload.origin.student for upload in uploads]


def test_a_plain_folder(tmp_path):
    names = ["b.c.ipynb", "a.ipynb.json", "a.pdf", "d/x.ipynb", "e.pdf", ".DS_Store"]
    (tmp_path / "empty").mkdir()
    uploads = in_folder(tmp_path, {name: b"%PDF" if "pdf" in name else WORK for name in names})
    assert keys(uploads) == ["a", "b.c", "d", "e", "empty"]
    assert set(uploads[0].read().attachments) == {"a.pdf"}
    with pytest.raises(UnreadableError, match="no files"):
        uploads[-1].read()


def test_nobody_vanishes_in_a_collision(tmp_path):
    names = ["s.ipynb", "S.ipynb", "s.py", "s-2.ipynb", "s/x.ipynb"]
    uploads = in_zip(tmp_path, {name: notebook(name) for name in names})
    assert [key.lower() for key in keys(uploads)] == ["s", "s-2", "s-3", "s-4", "s-5"]
    assert {upload.read().cells[0].source for upload in uploads} == set(names)
    assert uploads[1].read().file_name == "s-2.ipynb"


def test_paths_that_hold_nothing(tmp_path):
    with pytest.raises(GraderError, match="does not exist"):
        find_uploads([tmp_path / "absent"])
    with pytest.raises(GraderError, match="holds no submissions"):
        find_uploads([tmp_path])
    with pytest.raises(GraderError, match="holds no submissions"):
        in_zip(tmp_path, {})


def test_one_students_zip_is_not_a_class(tmp_path):
    assert keys(in_zip(tmp_path, {"hw/hw.ipynb": WORK, "hw/helper.py": b"k = 1"})) == ["download"]


def test_a_zip_of_many_scripts_is_a_class(tmp_path):
    assert keys(in_zip(tmp_path, {f"hw/{name}.py": b"a = 1" for name in "abcdef"})) == [*"abcdef"]


def test_a_damaged_zip_keeps_a_row(tmp_path):
    (tmp_path / "a.zip").write_bytes(b"PK")
    with pytest.raises(UnreadableError, match="damaged"):
        find_uploads([tmp_path / "a.zip"])[0].read()


def test_a_name_that_starts_with_a_dot_is_not_hidden(tmp_path):
    (upload,) = in_zip(tmp_path, {". Test_5_assignsubmission_file/a.ipynb": WORK})
    assert upload.origin.people == (Person(". Test", system_id="5"),)


@pytest.mark.parametrize(
    "names",
    [
        ["hw_2030_101_a", "hw_2030_102_b"],
        ["a_2030_10_hw", "b_2030_10_hw"],
        ["a_2030_10_20T10_35_00_1"],
    ],
)
def test_plain_names_with_numbers_are_not_taken_for_canvas(tmp_path, names):
    assert keys(in_folder(tmp_path, {f"{name}.ipynb": WORK for name in names})) == names


@pytest.mark.parametrize("kind", KINDS)
def test_a_download_reads_alike_zipped_and_unpacked(tmp_path, kind):
    export = write_export(kind, tmp_path, [WORK, None, OLD])
    zipfile.ZipFile(export.download).extractall(tmp_path / "outer" / "inner")
    packed = pickle.loads(pickle.dumps(find_uploads([export.download])))
    unpacked = find_uploads([tmp_path / "outer" / "inner"])
    assert keys(packed) == keys(unpacked) == list(export.students.values())
    assert [upload.read().cells[0].source for upload in packed] == ["a = 1", "a = 0"]
    assert [(u.read(), u.digest()) for u in packed] == [(u.read(), u.digest()) for u in unpacked]
    assert packed[0].digest() != packed[1].digest()


@pytest.mark.parametrize(
    ("kind", "time", "late"),
    [
        ("canvas", None, True),
        ("moodle", None, None),
        ("gradescope", datetime(2030, 9, 20, 13, 5, tzinfo=timezone(timedelta(hours=-7))), None),
        ("blackboard", datetime(2030, 9, 20, 13, 5), None),
        ("brightspace", datetime(2030, 9, 20, 13, 5), None),
    ],
)
def test_times(tmp_path, kind, time, late):
    (upload,) = find_uploads([write_export(kind, tmp_path, [None, None, WORK]).download])
    assert (upload.origin.submitted_at, upload.origin.late) == (time, late)


def test_canvas_oddities(tmp_path):
    anonymous, group, link, stray, student = in_zip(
        tmp_path,
        {
            "student_101_501_hw-1.ipynb": WORK,
            "student_101_502_helper-1.py": b"k = 1",
            "group_1_102_503_hw.ipynb": WORK,
            "linker_103_link.html": b"<html>",
            "LATE_anon_aB3x9_504_hw.ipynb": WORK,
            "stray.ipynb": WORK,
        },
    )
    assert "helper.py" in student.read().files
    assert group.origin.people == (Person("group_1", system_id="102"),)
    assert (anonymous.origin.people, anonymous.origin.late) == ((), True)
    assert keys([link, stray]) == ["linker_103", "stray"]


def test_a_gradescope_group_and_a_submission_with_no_owner(tmp_path):
    metadata = (
        "submission_1:\n  :submitters:\n  - :name: Test A\n    :sid:\n    :email: a@example.edu\n"
        "  - :name: Test B\n    :sid: 007\n    :email: b@example.edu\n"
        "  :history:\n  - :submitters:\n    - :name: Test C\n...\nsubmission_2:\n  :submitters:\n"
    )
    files = {"submission_1/a.ipynb": WORK, "submission_2/a.ipynb": WORK}
    group, orphan = in_zip(tmp_path, files | {"submission_metadata.yml": metadata})
    members = (Person("Test A", "a@example.edu"), Person("Test B", "b@example.edu", "007"))
    assert (group.origin.people, orphan.origin.student) == (members, "submission_2")


def test_the_latest_attempt_counts(tmp_path):
    stem = "hw_1_test_attempt_2030-09"
    files = {f"{stem}-09-23-00-00_a.ipynb": OLD, f"{stem}-10-01-00-00_b.ipynb": WORK}
    (upload,) = in_zip(tmp_path, files)
    assert (upload.origin.student, upload.read().file_name) == ("test", "b.ipynb")
    assert upload.origin.notes == ("the latest of 2 attempts was graded",)


def test_a_pdf_and_a_helper_sent_apart_join_the_notebook(tmp_path):
    stem = "1-2 - Test A - Sep 20, 2030"
    (upload,) = in_zip(
        tmp_path,
        {
            f"{stem} 1035 AM/hw.ipynb": OLD,
            f"{stem} 1205 PM/hw.ipynb": WORK,
            f"{stem} 105 PM - helper.py": b"k = 1",
            f"{stem} 1100 PM/proof.pdf": b"%PDF",
        },
    )
    work = upload.read()
    assert (len(work.cells), *work.files, *work.attachments) == (1, "helper.py", "proof.pdf")
    assert upload.origin.submitted_at == datetime(2030, 9, 20, 13, 5)


def test_attempts_in_no_known_order_each_keep_a_row(tmp_path):
    files = {f"1-2 - Test A - {day} août 2030 22h35/a.ipynb": WORK for day in (9, 10)}
    assert [upload.origin.submitted_at for upload in in_zip(tmp_path, files)] == [None, None]


words = st.text("abéñ测'", min_size=1, max_size=6)
file_names = st.text("aB é_-1(2)", max_size=12).map(lambda stem: f"h{stem}.ipynb")


@seeded
@given(
    st.lists(words, min_size=1, max_size=3),
    st.integers(100, 10**9),
    file_names,
    st.datetimes(datetime(2000, 1, 1), datetime(2099, 1, 1)),
)
def test_export_names_give_back_the_id_the_file_and_the_time(
    tmp_path_factory, name, number, file, time
):
    folder, spaced = tmp_path_factory.getbasetemp(), " ".join(name)
    time = time.replace(second=0, microsecond=0)
    clock = f"{time:%b} {time.day}, {time:%Y} {int(f'{time:%I%M}')} {time:%p}"
    for path, expected_time in {
        f"{'_'.join(name)}_{number}_77_{file}": None,
        f"{''.join(name)}_LATE_{number}_77_{file}": None,
        f"{spaced}_{number}_assignsubmission_file/{file}": None,
        f"{spaced}_{number}_assignsubmission_file_{file}": None,
        f"{'_'.join(name)}_{number}_attempt_{time:%Y-%m-%d-%H-%M-%S}_{file}": time,
        f"{number}-5 - {spaced} - {clock}/{file}": time,
        f"{number}-5 - {spaced} - {clock} - {file}": time,
    }.items():
        (upload,) = in_zip(folder, {path: WORK})
        assert upload.origin.people[0].system_id == str(number)
        assert (upload.read().file_name, upload.origin.submitted_at) == (file, expected_time)


@seeded
@given(st.sets(st.text("aAß.: ?\n-2é\u0301", min_size=1, max_size=3), min_size=2, max_size=12))
def test_keys_are_unique_and_safe(tmp_path_factory, stems):
    uploads = in_zip(tmp_path_factory.getbasetemp(), {f"x{s}.ipynb": WORK for s in stems})
    assert len({key.casefold() for key in keys(uploads)}) == len(stems)
    assert not any(set(key) & set(":?\n") or key[-1] in ". " for key in keys(uploads))


@pytest.mark.parametrize("find", [in_folder, in_zip])
@pytest.mark.parametrize(
    "path",
    [
        *(f"{name}/hw.ipynb" for name in ("venv", "renv", "node_modules", "site-packages", ".s")),
        *("venv.ipynb", ".s.ipynb", ".ipynb", "s/venv/hw.ipynb", "s/.hw.ipynb", "venv/a/hw.ipynb"),
        ".NET_5_assignsubmission_file/hw.ipynb",
    ],
)
def test_no_name_makes_work_into_clutter(tmp_path, find, path):
    uploads = find(tmp_path, {path: WORK, "x.ipynb": OLD, "y.ipynb": OLD})
    assert sorted(upload.read().cells[0].source for upload in uploads) == ["a = 0"] * 2 + ["a = 1"]


@pytest.mark.parametrize("find", [in_folder, in_zip])
@pytest.mark.parametrize(
    "clutter",
    [
        ".DS_Store",
        "._hw.ipynb",
        ".ipynb_checkpoints/hw-checkpoint.ipynb",
        ".stversions/hw.ipynb",
        "venv/bin/activate_this.py",
        "env/lib/python3.11/site-packages/six.py",
        "renv/activate.R",
        "node_modules/a/b.py",
    ],
)
def test_clutter_is_not_read_and_its_owner_keeps_a_row(tmp_path, find, clutter):
    tools = {".vscode/settings.json": b"{}", ".ipynb_checkpoints/x-checkpoint.ipynb": OLD}
    uploads = find(tmp_path, {f"s/{clutter}": OLD, "x.ipynb": WORK, "y.ipynb": WORK} | tools)
    assert keys(uploads) == ["s", "x", "y"]
    with pytest.raises(UnreadableError, match="no files"):
        uploads[0].read()


@pytest.mark.parametrize("kind", [*KINDS, "plain"])
@pytest.mark.parametrize("wrapping", ["zip", "a/b/c"])
def test_a_class_inside_a_folder_is_not_one_student(tmp_path, kind, wrapping):
    if kind == "plain":
        data, students = zipped({f"{name}.ipynb": WORK for name in "stuvwx"}), [*"stuvwx"]
    else:
        export = write_export(kind, tmp_path, [WORK, OLD])
        data, students = export.download.read_bytes(), list(export.students.values())
    if wrapping != "zip":
        zipfile.ZipFile(io.BytesIO(data)).extractall(tmp_path / "in" / wrapping)
    files = {"~class.csv": b"Name"} | ({"all.zip": data} if wrapping == "zip" else {})
    assert keys(in_folder(tmp_path / "in", files)) == [*students, "~class"]


def test_work_that_is_passed_over_is_named(tmp_path):
    files = {f"late/{n}.ipynb": notebook(f"a = {n}", "b = 1" * (n == 4)) for n in range(5)}
    late, other = in_folder(tmp_path, files | {"x.ipynb": WORK})
    assert (late.may_be_several, other.may_be_several) == (True, False)
    work = late.read(["a", "b"])
    assert (work.file_name, work.passed_over[0], work.passed_over[-1]) == (
        "4.ipynb",
        "0.ipynb, which has 1 of the answers.",
        "1 more.",
    )


@pytest.mark.parametrize("suffix", ["ipynb", "IPYNB", "py", "Rmd", "zip"])
@pytest.mark.parametrize("sections", [(1, 1, 1), (1, 1, 2)])
def test_numbered_names_are_not_merged_as_one_canvas_user(tmp_path, suffix, sections):
    names = [f"section_{section}_{1000 + n}_hw" for n, section in enumerate(sections)]
    assert keys(in_folder(tmp_path, {f"{name}.{suffix}": WORK for name in names})) == names


def test_gradescope_namesakes_with_no_address_stay_apart(tmp_path):
    entries = (f"submission_{n}:\n  :submitters:\n  - :name: Test Twin\n" for n in (1, 2))
    files = {"submission_1/a.ipynb": WORK, "submission_2/a.ipynb": OLD}
    assert len(in_zip(tmp_path, files | {"submission_metadata.yml": "".join(entries)})) == 2


@pytest.mark.skipif(sys.platform != "linux", reason="needs file names that are any bytes")
def test_names_that_are_not_utf8_stay_apart(tmp_path):
    files = {os.fsdecode(name + b"/hw.ipynb"): WORK for name in (b"T\xe4st", b"T\xf6st")}
    assert len(in_folder(tmp_path, files)) == 2


def test_a_pdf_joins_only_the_notebook_beside_it(tmp_path):
    files = {f"{who}/hw.{suffix}": WORK for who in "ab" for suffix in ("ipynb", "pdf")}
    in_folder(tmp_path, files)
    uploads = find_uploads([tmp_path / name for name in files])
    assert [len(upload.entries) for upload in uploads] == [2, 2]


def test_every_page_of_prose_reaches_the_marker(tmp_path):
    stem = "hw_test_attempt_2030-09"
    files = {
        f"{stem}-09-23-00-00_image.jpg": b"page 1",
        f"{stem}-10-01-00-00_image.jpg": b"page 2",
        f"{stem}-10-01-00-00_proof.docx": b"PK",
        f"{stem}-10-01-00-00_onlinetext.html": b"<p>",
        f"{stem}-10-01-00-00_hw.ipynb": WORK,
    }
    (upload,) = in_zip(tmp_path, files)
    assert sorted(upload.read().attachments.values()) == [b"<p>", b"PK", b"page 1", b"page 2"]


@pytest.mark.parametrize(
    ("text", "time"),
    [
        ("Friday, 20 September 2030, 1:05 PM", datetime(2030, 9, 20, 13, 5)),
        ("Friday, September 20, 2030, 12:05\u202fAM", datetime(2030, 9, 20, 0, 5)),
        ("20 Sept. 2030 13:05", datetime(2030, 9, 20, 13, 5)),
        ("2030-09-10 13:05:00", datetime(2030, 9, 10, 13, 5)),
        *((text, None) for text in ("-", "Friday, 9/10/2030 1:05 PM", "20 September 2030")),
        *((text, None) for text in ("20. Oktober 2030, 13:05", "2030-13-10 13:05")),
        ("Sep 2030 1:" + "9" * 40, None),
    ],
)
def test_a_time_is_read_only_where_it_is_certain(text, time):
    assert written_time(text) == time


folder_names = st.sampled_from(
    ["s", "S", "venv", "renv", ".s", "a_1_2_b", "A_1_assignsubmission_file"]
)


@seeded
@given(
    st.sets(st.lists(folder_names, min_size=1, max_size=3).map("/".join), min_size=2, max_size=9)
)
def test_every_notebook_belongs_to_exactly_one_row(tmp_path_factory, stems):
    files = {f"{stem}.ipynb": stem.encode() for stem in stems}
    uploads = in_zip(tmp_path_factory.getbasetemp(), files)
    held = [entry.read() for upload in uploads for _, entry in upload.entries]
    visible = {data for name, data in files.items() if "/.s/" not in name}
    assert len(held) == len(set(held)) and visible <= set(held)
