"""What every LMS's files are read into."""

import csv
import enum
import io
import re
from dataclasses import dataclass, field
from datetime import datetime, timedelta

from helpers.tables import Table, decimal_marks
from teaching.submission.files import Entry

# What a spreadsheet would run. A telephone number or a dash before a remark is not.
FORMULA = re.compile(r"(?s)\s*(?:=\s*\S|[-+@].*?(?:[|!]|[^\W\d]\(|\w\s*[+*/^&]\s*\w))")
EMAIL = re.compile(r"[^@\s]+@[^@\s]+")


class Kind(enum.StrEnum):
    MOODLE = "moodle"
    CANVAS = "canvas"
    NONE = "none"  # A roster, or a folder of files.


@dataclass
class Options:
    """What the command line says of a sheet, where its structure does not."""

    id_column: str | None = None
    grade_column: str | None = None
    maximum_column: str | None = None
    encoding: str | None = None
    lms: str | None = None


class State(enum.Enum):
    """What a sheet says of a student's submission."""

    HANDED_IN = enum.auto()  # Or the sheet does not say.
    DRAFT = enum.auto()
    GONE = enum.auto()
    UNREAD = enum.auto()  # It says something, in a language that we do not read.


@dataclass(eq=False)
class Row:
    """A student's row. `key` is what the LMS knows it by, such as "Moodle 12" or "Canvas 7"."""

    line: int
    key: str
    name: str
    email: str = ""
    ids: dict[str, str] = field(default_factory=dict)  # By heading. They may or may not last.
    account: str = ""  # The key again, if it means the same student all term.
    mark: str = ""  # What stands in our column.
    maximum: float | None = None  # Without one, points are written as they are.
    team: str = ""
    status: str = ""
    state: State = State.HANDED_IN
    receipt: str = ""  # It changes when the LMS has other work for this student.
    times: list[datetime | None] = field(default_factory=list)  # In the teacher's time zone.
    late_by: timedelta = timedelta()  # As the LMS counts it,
    late_by_up_to: timedelta = timedelta()  # and how much of it the LMS may have cut off.
    shows_a_deadline: bool = False  # That the assignment has one in the LMS.
    has_own_deadline: bool = False  # By an extension or an override.
    may_still_hand_in: bool = False  # By an extension that has not run out.
    has_unread_times: bool = False  # Its status has some, in a language that we do not read.
    locked: bool = False

    @property
    def is_excused(self) -> bool:
        return self.mark.lower() in ("ex", "excused")

    @property
    def says_handed_in(self) -> bool:
        return bool(self.status) and self.state is State.HANDED_IN


@dataclass
class Sheet:
    kind: Kind
    table: Table
    rows: list[Row]
    grade: int  # The index of our column.
    identifying: list[int] = field(default_factory=list)  # The columns that go back with it.
    time_heading: str = ""
    downloaded: float = 0


@dataclass(eq=False)
class Bundle:
    """One student's or team's part of a download."""

    key: str  # As in a Row, or "file LABEL".
    label: str  # The name that it bears.
    entries: list[Entry] = field(default_factory=list)
    version: int | None = None  # Of two with the same key, the newer has the higher.
    reply: str = ""  # How the LMS wants its feedback to be named.
    late: bool = False
    digest: str = ""  # Of its files, once they are unpacked.

    def add(self, entry: Entry, name: str) -> None:
        if any(other.name == name for other in self.entries[:100]):
            name = f"{len(self.entries)}-{name}"
        self.entries.append(entry._replace(name=name))


def kind_of(key: str) -> Kind:
    return {"Moodle": Kind.MOODLE, "Canvas": Kind.CANVAS}.get(key.split(" ")[0], Kind.NONE)


EXCUSED = "EX"  # As Canvas writes it.


def written(mark: float | str) -> str:
    return mark if isinstance(mark, str) else f"{mark:.2f}"


def column(table: Table, index: int) -> dict[int, str]:
    return {line: row[index].strip() for line, row in table.rows.items()}


def email_column(table: Table, among: range) -> int | None:
    """Of the columns that hold a different address in most rows, the one plainly headed as such."""
    found = []
    for index in among:
        emails = [x.lower() for x in column(table, index).values() if EMAIL.fullmatch(x)]
        plainly = re.fullmatch(
            r"(?i)\W*(student.?s? ?)?e?-?mail( address)?\W*", table.header[index]
        )
        if emails and (plainly or 2 * len(set(emails)) > len(table.rows)):
            found.append((not plainly, index))
    return min(found)[1] if found else None


def email_in(row: list[str], index: int | None) -> str:
    text = "" if index is None else row[index].strip()
    return text if EMAIL.fullmatch(text) else ""


def number(text: str) -> float | None:
    """A mark or a maximum, with either decimal mark. A lone one is never a thousands separator."""
    marks = decimal_marks(text)
    if not marks:
        return None
    decimal = marks[0] if len(marks) == 1 else "," if "," in text else "."
    grouping = "." if decimal == "," else ","
    return float(text.strip().replace(grouping, "").replace(decimal, "."))


def as_csv(rows: list[list[str]], separator: str = ",", encoding: str = "utf-8-sig") -> bytes:
    """A cell that a spreadsheet would run as a formula gets a leading apostrophe."""
    text = io.StringIO(newline="")
    writer = csv.writer(text, delimiter=separator)
    for row in rows:
        writer.writerow(f"'{cell}" if FORMULA.match(cell) else cell for cell in row)
    return text.getvalue().encode(encoding)
