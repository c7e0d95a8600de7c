"""A gradebook export or a plain class list becomes a Roster."""

import re
from collections.abc import Mapping, Sequence

from graders.errors import GraderError
from graders.grading.roster import Kind, Roster, Student, squashed
from graders.intake.exports import written_time
from graders.sheets import Sheet

Row = Sequence[str]

# Each field's headers without case, spaces or accents, the most telling first.
_HEADERS = {
    "name": "fullname studentname name student students nom nombre",
    "first": "firstname first givenname forename vorname prenom",
    "last": "lastname last surname familyname nachname",
    "email": "email emailaddress studentemail mail emailadresse courriel",
    "student_id": "sisuserid orgdefinedid studentid sid studentnumber studentno idnumber"
    " matrikelnummer id",
    "login": "sisloginid username login loginid netid userid user",
    "group": "group groupname team gruppe groupe grupo gruppo groep",
    "submitted": "lastmodifiedsubmission",
}
_NOT_A_STUDENT = {"pointspossible", "maxpoints", "points", "total", "totals", "average", "mean"}
_ROWS_ABOVE_HEADER = 30


def read_roster(sheet: Sheet) -> Roster:
    """Recognise whose export a sheet is, and find its students."""
    if not any(map(any, sheet.rows)):
        raise GraderError(f"{sheet.name} is empty. Give a gradebook export or a class list.")
    top = _header_row(sheet.rows[:_ROWS_ABOVE_HEADER])
    header = sheet.rows[top]
    kind, columns = _layout(header, [row for row in sheet.rows[top + 1 :] if any(row)])
    header_row = top if columns else None
    columns = columns or _columns_by_contents(header, sheet.name)
    students = tuple(
        _student(sheet, number, columns, kind)
        for number, row in enumerate(sheet.rows)
        if (header_row is None or (number > top and row != header)) and _is_student(row, columns)
    )
    if not students:
        raise GraderError(f"{sheet.name} lists no students under its header, row {top + 1}.")
    _require_aligned(sheet, header, students)
    return Roster(kind, sheet, header_row, columns, students)


def _header_row(rows: Sequence[Row]) -> int:
    """The row with the most known headers; failing that, the first of the fullest rows."""
    known = [len(_named_columns(row)) for row in rows]
    filled = [sum(map(bool, row)) for row in rows]
    return max(
        range(len(rows)),
        key=lambda i: (known[i], filled[i] if known[i] else filled[i] > 1, filled[i] > 0),
    )


def _named_columns(header: Row) -> dict[str, int]:
    titles = [squashed(title[:100]) for title in header]
    places = {
        field: [titles.index(word) for word in words.split() if word in titles]
        for field, words in _HEADERS.items()
    }
    columns = {field: found[0] for field, found in places.items() if found}
    return columns if columns.keys() - {"group", "submitted"} else {}


def _layout(header: Row, body: Sequence[Row]) -> tuple[Kind, dict[str, int]]:
    columns = _named_columns(header)
    titles = [squashed(title[:100]) for title in header]
    if {"id", "section"} <= set(titles) and _is_canvas(titles, header):
        if columns["student_id"] == titles.index("id"):
            del columns["student_id"]
        return "canvas", columns | {"system_id": titles.index("id")}
    if {"endoflineindicator", "orgdefinedid"} & set(titles):
        return "brightspace", columns
    if any(re.search(r"\|\d+$", title) for title in header):
        translated = {"last": 0, "first": 1, "login": 2} if "login" not in columns else {}
        return "blackboard", columns | translated
    if {"totalscore", "maxpoints"} <= set(titles):
        return "gradescope", columns
    if {"identifier", "grade"} <= set(titles):
        own = {"login": titles.index("identifier"), "grade": titles.index("grade")}
        return "moodle", columns | own
    if grade := _translated_moodle_grade(body):
        kept = {field: column for field, column in columns.items() if column > 1}
        return "moodle", kept | {"login": 0, "name": 1, "grade": grade}
    return "plain", columns


def _is_canvas(titles: Row, header: Row) -> bool:
    """A typed list may have an ID and a Section too, but its ID is not Canvas's."""
    return "sisloginid" in titles or any(re.search(r" \(\d+\)$", title) for title in header)


def _translated_moodle_grade(body: Sequence[Row]) -> int | None:
    """In any language a worksheet's rows start "<word> <id>", and the grade precedes a maximum."""
    starts = {re.sub(r"\d+$", "#", row[0]) for row in body}
    if len(starts) != 1 or not re.fullmatch(r"\D{3,}#", starts.pop()):
        return None
    for column in range(3, len(body[0]) - 3):
        values = {row[column] for row in body}
        changeable = all(row[column + 1].isalpha() for row in body)
        if changeable and len(values) == 1 and re.fullmatch(r"\d+([.,]\d+)?", values.pop()):
            return column - 1
    return None


def _columns_by_contents(first: Row, file_name: str) -> dict[str, int]:
    """For a list with no header, whose first row is already a student."""
    columns: dict[str, int] = {}
    for column, cell in enumerate(first):
        text = "last" if "first" in columns else "first"
        field = "email" if "@" in cell else "student_id" if re.fullmatch(r"\w?\d+", cell) else text
        if cell:
            columns.setdefault(field, column)
    if len(columns) > 1 and not columns.keys() & {"email", "student_id"}:
        raise GraderError(
            f"{file_name} has no column headed Name, Email, Student ID or Username. "
            f"Its first row starts: {', '.join(first[:4])[:200]}."
        )
    return columns


def _is_student(row: Row, columns: Mapping[str, int]) -> bool:
    if "system_id" in columns:  # Canvas's rows of posting policy and points have no ID.
        return bool(row[columns["system_id"]])
    cells = {squashed(row[column]) for field, column in columns.items() if field != "grade"}
    return bool(cells - _NOT_A_STUDENT - {""})


def _student(sheet: Sheet, number: int, columns: Mapping[str, int], kind: Kind) -> Student:
    cell = dict.fromkeys([*_HEADERS, "system_id"], "")
    cell |= {field: sheet.rows[number][column] for field, column in columns.items()}
    ids = {field: _id(cell[field], sheet, number) for field in ("student_id", "system_id", "login")}
    if kind == "moodle":
        ids["system_id"] = re.sub(r"^.*\D", "", ids["login"])
    name, time = _name(cell), written_time(cell["submitted"])
    return Student(number, name, cell["email"], group=cell["group"], submitted_at=time, **ids)


def _name(cell: Mapping[str, str]) -> str:
    """Beside a first name, a column headed "Name" or "Nom" may hold the last name alone."""
    if cell["name"] and set(cell["first"].split()) <= set(re.split(r"[ ,]+", cell["name"])):
        return cell["name"]
    return f"{cell['first']} {cell['last'] or cell['name']}".strip()


def _id(text: str, sheet: Sheet, number: int) -> str:
    if re.fullmatch(r"\d[.,]\d+E\+\d+", text, re.IGNORECASE):
        raise GraderError(
            f"{sheet.name}, row {number + 1}: a spreadsheet rounded the id to {text}. "
            "Export the file again, and use it without saving it from a spreadsheet."
        )
    return re.sub(r"^[#']|(?<=\d)\.0$", "", text)


def _require_aligned(sheet: Sheet, header: Row, students: Sequence[Student]) -> None:
    """A comma in an unquoted name shifts a row, so its grade would land in the wrong column."""
    width = max(column for column, title in enumerate(header) if title) + 1
    for student in students if sheet.delimiter == "," else ():
        if any(sheet.rows[student.row][width:]):
            raise GraderError(
                f"{sheet.name}, row {student.row + 1} has more cells than the header. "
                "Give every column a title, and put quotation marks around a name with a comma."
            )
