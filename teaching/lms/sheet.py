"""A grade sheet: Moodle's offline worksheet, Canvas's gradebook export, or a plain roster."""

import csv
import io
import re
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from helpers.tables import Table, decimal_marks, read_table
from teaching.course.errors import CourseError
from teaching.lms.people import Person, plain, words

ID_WORDS = {"id", "identifier", "number", "no", "numara", "numarasi", "username", "login"}
NAME_WORDS = {"name", "student", "firstname", "lastname", "surname", "ad", "adi", "soyad", "soyadi"}


@dataclass
class Columns:
    """Columns named on the command line, for a sheet where they cannot be recognised."""

    id: str | None = None
    grade: str | None = None
    maximum: str | None = None


@dataclass
class Sheet:
    """`people` and `maxima` are by line number. A row with no maximum takes the points unscaled."""

    kind: str
    table: Table
    grade: int
    people: dict[int, Person]
    maxima: dict[int, float] = field(default_factory=dict)
    late: set[str] = field(default_factory=set)

    def is_excused(self, line: int) -> bool:
        return self.table.rows[line][self.grade].strip().lower() in ("ex", "excused")

    def filled(self, shares: dict[int, float], points: float) -> bytes:
        """The sheet with a mark on each of these lines, given as a share of the points."""
        table, moodle = self.table, self.kind == "Moodle"
        # Older Moodles take nothing but commas and UTF-8, whatever a spreadsheet has made of it.
        separator, encoding = (",", "utf-8-sig") if moodle else (table.separator, table.encoding)
        seen = {tuple(decimal_marks(cell)) for row in table.rows.values() for cell in row}
        comma = not moodle and (".",) not in seen and ((",",) in seen or separator == ";")
        rows = {line: list(row) for line, row in table.rows.items()}
        for line, share in shares.items():
            mark = f"{share * self.maxima.get(line, points):.2f}"
            rows[line][self.grade] = mark.replace(".", ",") if comma else mark
        return as_csv(
            [table.header, *rows.values()], separator, "utf-8" if encoding == "ascii" else encoding
        )


def as_csv(rows: list[list[str]], separator: str = ",", encoding: str = "utf-8-sig") -> bytes:
    """A cell that a spreadsheet would run as a formula gets a leading apostrophe."""

    def inert(cell: str) -> str:
        risky = re.match(r"\s*[=+\-@]\s*\S", cell) and not decimal_marks(cell)
        return f"'{cell}" if risky else cell

    text = io.StringIO(newline="")
    csv.writer(text, delimiter=separator).writerows([map(inert, row) for row in rows])
    return text.getvalue().encode(encoding)


def read_sheet(path: Path, homework: str, chosen: Columns) -> Sheet:
    try:
        table = read_table(path)
        titles = [title.strip().lower() for title in table.header]
        if not table.rows:
            raise ValueError(f"{path.name} has a header but no students.")
        likely = ["identifier"] if "identifier" in titles else table.header[:1]
        ids = chosen.id or next((t for t in likely if _participants(table, t)), None)
        if ids and _participants(table, ids):
            sheet = _moodle(table, ids, chosen)
        elif {"student", "id", "section"} <= set(titles):
            sheet = _canvas(table, homework, chosen)
        else:
            sheet = _roster(table, homework, chosen)
    except ValueError as error:
        raise CourseError(str(error)) from None
    first: dict[str, int] = {}
    for line, person in sheet.people.items():
        if first.setdefault(person.key, line) != line:
            raise CourseError(
                f"{path.name}: lines {first[person.key]} and {line} are both {person.key!r}. "
                "Remove one, or name a column that tells them apart with --id-column."
            )
    return sheet


def _participants(table: Table, title: str) -> bool:
    """Whether the column reads "Participant 12", in any language."""
    values = list(table.column(title).values())
    stems = [re.sub(r"\d+$", "", value) for value in values if value[-1:].isdigit()]
    labels = {stem.strip().lower() for stem in stems}
    wordy = len(labels) == 1 and re.fullmatch(r"\D{7,}|\D*[^ -~]\D*", labels.pop())
    return bool(wordy) and 2 * len(stems) > len(values) and len(table.header) >= 6


def _emails(table: Table) -> dict[int, str]:
    for index in range(len(table.header)):
        values = {line: row[index].strip() for line, row in table.rows.items()}
        valid = {line: x for line, x in values.items() if re.fullmatch(r"[^@\s]+@[^@\s]+", x)}
        if 2 * len(valid) > len(values):
            return valid
    return {}


def _moodle(table: Table, ids: str, chosen: Columns) -> Sheet:
    """The headings are in the site's language, but the maximum always follows the grade."""
    titles, emails, people = [title.strip().lower() for title in table.header], _emails(table), {}
    names = titles.index("full name") if "full name" in titles else table.index(ids) + 1
    for line, text in table.column(ids).items():
        if number := re.search(r"\d+$", text):
            people[line] = Person(
                f"Moodle {plain(number[0])}", table.rows[line][names].strip(), emails.get(line, "")
            )
    steady = [
        i
        for i in range(names + 2, len(titles))
        if len(values := {table.rows[line][i].strip() for line in people}) == 1
        and decimal_marks(values.pop())
    ]
    steady = [i for i in steady if i + 1 not in steady]  # Everyone may have the same grade, too.
    if chosen.maximum or "maximum grade" in titles:
        steady = [table.index(chosen.maximum or "maximum grade")]
    if len(steady) != 1:
        raise ValueError(
            f"{table.name} is a Moodle worksheet, but it is not clear where its marks go. Name the "
            f"columns with --grade-column and --max-column, from: {', '.join(table.header)}. "
            "(An assignment that is graded on a scale has no maximum, and cannot be filled in.)"
        )
    named = chosen.grade or ("grade" if "grade" in titles else None)
    maxima = dict(zip(table.rows, table.numbers(table.header[steady[0]]).tolist(), strict=True))
    for line in people:
        if not maxima[line] > 0:
            raise ValueError(f"{table.name}, line {line}: the maximum grade is missing.")
    status = table.column("status") if "status" in titles else {}
    late = {person.key for line, person in people.items() if " late" in status.get(line, "")}
    return Sheet(
        "Moodle", table, table.index(named) if named else steady[0] - 1, people, maxima, late
    )


def _canvas(table: Table, homework: str, chosen: Columns) -> Sheet:
    names, numbers, emails = (
        table.column("student"),
        table.column(chosen.id or "id"),
        _emails(table),
    )
    assignments = [title for title in table.header if re.search(r"\(\d+\)\s*$", title)]
    wanted = f" {' '.join(words(homework))} "
    fitting = [
        title
        for title in assignments
        if wanted in f" {' '.join(words(title)[:-1]).replace('homework', 'hw')} "
    ]
    if not chosen.grade and len(fitting) != 1:
        raise ValueError(
            f"{table.name}: which column is {homework}? "
            f"Name it with --grade-column, from: {', '.join(assignments or table.header)}."
        )
    grade = table.index(chosen.grade or fitting[0])
    possible = [
        line for line in table.rows if not numbers[line] and decimal_marks(table.rows[line][grade])
    ]
    people = {
        line: Person(f"Canvas {plain(number)}", names[line], emails.get(line, ""), plain(number))
        for line, number in numbers.items()
        if number
    }
    top = Table(
        table.name, table.header, {n: table.rows[n] for n in possible[:1]}, table.separator, ""
    )
    maximum = top.numbers(table.header[grade])
    return Sheet(
        "Canvas", table, grade, people, dict.fromkeys(people, maximum[0]) if np.any(maximum) else {}
    )


def _roster(table: Table, homework: str, chosen: Columns) -> Sheet:
    ids = chosen.id or next((t for t in table.header if ID_WORDS & set(words(t))), None)
    parts = [
        table.column(t)
        for t in table.header
        if NAME_WORDS & set(words(t)) and t != ids and "mail" not in t.lower()
    ]
    numbers, emails, people = table.column(ids) if ids else {}, _emails(table), {}
    if not (numbers or emails or parts):
        raise ValueError(
            f"{table.name}: which column says who each student is? "
            f"Name it with --id-column, from: {', '.join(table.header)}."
        )
    for line in table.rows:
        number, email = numbers.get(line, ""), emails.get(line, "")
        name = " ".join(part[line] for part in parts).strip()
        if key := plain(number) or email.lower() or plain(name):
            people[line] = Person(f"roster {key}", name or number or email, email, number)
    title = chosen.grade or homework
    if title.lower() not in (cell.strip().lower() for cell in table.header):
        table.header.append(title)
        for row in table.rows.values():
            row.append("")
    maxima = table.numbers(chosen.maximum).tolist() if chosen.maximum else []
    scaled = {line: most for line, most in zip(table.rows, maxima, strict=False) if most > 0}
    return Sheet("roster", table, table.index(title), people, scaled)
