"""A plain list of students, and a plain folder of their files."""

import re
from pathlib import PurePosixPath

from helpers.tables import Table, decimal_marks
from teaching.lms import names
from teaching.lms.model import (
    Bundle,
    Kind,
    Options,
    Row,
    Sheet,
    as_csv,
    column,
    email_column,
    email_in,
    number,
    written,
)
from teaching.submission.files import Entry

ID_WORDS = {"id", "identifier", "number", "no", "username", "login"}
ID_WORDS |= {"numara", "numarasi", "matrikelnummer"}
# A whole heading, once "student" is taken off it. "Team name" and "Advisor's name" are not here.
FIRST_NAMES = {"first name", "firstname", "given name", "given names", "forename", "ad", "adi"}
FIRST_NAMES |= {"vorname", "prenom", "nombre"}
OTHER_NAMES = {"", "name", "full name", "fullname", "middle name", "last name", "lastname"}
OTHER_NAMES |= {"surname", "family name", "name surname", "soyad", "soyadi", "ad soyad"}
OTHER_NAMES |= {"adi soyadi", "nachname", "nom", "apellidos"}
WHOLE_NAMES = {"full name", "fullname"}


def read_sheet(table: Table, homework: str, options: Options) -> Sheet:
    emails = email_column(table, range(len(table.header)))
    ids = _id_columns(table, options, emails)
    parts = [i for i in _name_columns(table) if i not in ids and i != emails]
    if not (ids or parts or emails is not None):
        raise ValueError(
            f"{table.name}: which column says who each student is? "
            f"Name it with --id-column, from: {', '.join(table.header)}."
        )
    title = options.grade_column or homework
    if title.lower() not in (cell.strip().lower() for cell in table.header):
        table.header.append(title)
        for cells in table.rows.values():
            cells.append("")
    grade, rows = table.index(title), []
    maxima = table.column(options.maximum_column) if options.maximum_column else {}
    for line, cells in table.rows.items():
        name = " ".join(" ".join(cells[i] for i in parts).split())
        row = Row(line, f"line {line}", name, email_in(cells, emails), mark=cells[grade].strip())
        row.ids = {names.key(table.header[i]): cells[i].strip() for i in ids if cells[i].strip()}
        row.maximum = number(maxima.get(line, "")) or None
        is_remark = parts and not re.search(r"\d", "".join(row.ids.values()))  # Such as "Total".
        if not (row.name or row.email) and (is_remark or not row.ids):
            continue
        if maxima and not row.maximum:
            raise ValueError(f"{table.name}, line {line}: the maximum is missing.")
        rows.append(row)
    return Sheet(Kind.NONE, table, rows, grade)


def is_heading(title: str) -> bool:
    """Whether a sheet's header, of any kind, may have this cell."""
    words = names.words(title)
    is_id = bool(words) and len(words) <= 3 and words[-1] in ID_WORDS
    return is_id or _is_name(title) or names.key(title) in ("email", "e mail", "email address")


def _bare(title: str) -> str:
    return re.sub(r"^(student s|student|ogrenci|ogrencinin)\b ?", "", names.key(title))


def _is_name(title: str) -> bool:
    return bool(names.key(title)) and _bare(title) in FIRST_NAMES | OTHER_NAMES


def _name_columns(table: Table) -> list[int]:
    """First names first. A column of whole names makes the others needless."""
    found = [i for i, title in enumerate(table.header) if _is_name(title)]
    if not found:  # Such as "Candidate name", if it is the only one and tells students apart.
        named = [i for i, title in enumerate(table.header) if "name" in names.words(title)]
        values = list(column(table, named[0]).values()) if len(named) == 1 else ["", ""]
        return named if len(set(values)) == len(values) else []
    whole = [i for i in found if _bare(table.header[i]) in WHOLE_NAMES]
    return whole[:1] or sorted(found, key=lambda i: _bare(table.header[i]) not in FIRST_NAMES)


def _id_columns(table: Table, options: Options, emails: int | None) -> list[int]:
    """The columns that tell students apart. Whether an id lasts is for `people` to find out."""
    if options.id_column:
        return [table.index(options.id_column)]
    found = []
    for i, title in enumerate(table.header):
        words = set(names.words(title))
        values = [names.key(value) for value in column(table, i).values() if value]
        if i == emails or not words & ID_WORDS or len(set(values)) < len(values):
            continue
        counts_the_rows = set(values) == {str(n) for n in range(1, len(values) + 1)}
        if "id" in words or not counts_the_rows:
            found.append(i)
    return found


def split(entries: list[Entry], homework: str, sheet: Sheet | None) -> list[Bundle]:
    """A folder or a file for each student, perhaps all inside one more folder."""
    paths = [PurePosixPath(entry.name).parts for entry in entries]
    if _has_a_wrapper(paths, homework):
        paths = [path[1:] for path in paths]
    bundles: dict[str, Bundle] = {}
    loose = []
    for entry, (top, *rest) in zip(entries, paths, strict=True):
        stem = top if rest else re.sub(r"(?i)(\.ipynb.*|\.zip)$", "", top)
        if top.startswith((".", "/")):
            continue
        if stem == top and not rest:
            loose.append((entry, top))
            continue
        label = _label(stem, homework)
        bundle = bundles.setdefault(label, Bundle(f"file {label}", label))
        bundle.add(entry, "/".join(rest) or top)
    listed = index(sheet)
    for entry, top in loose:  # Such as "Ada Ay.pdf", with or without "Ada Ay.ipynb".
        label = _label(PurePosixPath(top).stem, homework)
        if label in bundles or listed.find(label):
            bundles.setdefault(label, Bundle(f"file {label}", label)).add(entry, top)
    return list(bundles.values())


def index(sheet: Sheet | None) -> names.Index:
    """Finds rows, by their keys."""
    rows = sheet.rows if sheet else []
    return names.Index(
        {row.key: names.Known(row.name, row.email, row.ids.values()) for row in rows}
    )


def _has_a_wrapper(paths: list[tuple[str, ...]], homework: str) -> bool:
    """A lone folder is one student's if it holds the homework under its own name."""
    if not all(len(path) > 1 and path[0] == paths[0][0] for path in paths):
        return False
    return not {path[1].lower() for path in paths} & {homework.lower(), f"{homework.lower()}.ipynb"}


def _label(stem: str, homework: str) -> str:
    return re.sub(rf"(?i){re.escape(homework)}(?!\d)", "", stem).strip(" _-") or stem


def owners(sheet: Sheet, work: dict[str, str]) -> dict[str, list[Row]]:
    """A plain file has no key that a sheet knows. Only its name can tell."""
    return {}


def upload(sheet: Sheet, marks: dict[Row, float | str]) -> bytes:
    """The whole roster, with its separator, its decimal mark and its encoding."""
    table = sheet.table
    seen = {tuple(decimal_marks(cell)) for cells in table.rows.values() for cell in cells}
    uses_commas = (".",) not in seen and ((",",) in seen or table.separator == ";")
    lines = {line: list(cells) for line, cells in table.rows.items()}
    for row, mark in marks.items():
        lines[row.line][sheet.grade] = written(mark).replace(".", "," if uses_commas else ".")
    encoding = "utf-8" if table.encoding == "ascii" else table.encoding
    return as_csv([table.header, *lines.values()], table.separator, encoding)


def feedback_name(reply: str, homework: str) -> str | None:
    return f"{reply}/{homework}-feedback.html"
