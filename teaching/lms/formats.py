"""Which kind a sheet or a download is. It goes by the structure that each LMS's source writes."""

import dataclasses
from typing import Protocol

from helpers.tables import Table, parse_table
from teaching.course.errors import CourseError
from teaching.gradebook.store import Store
from teaching.gradebook.tables import SavedSheet
from teaching.lms import canvas, moodle, names, roster
from teaching.lms.model import Bundle, Kind, Options, Row, Sheet
from teaching.submission.files import Entry

# Bytes of these letters mean the same in the Western, Central European and Turkish code pages.
SHARED_LETTERS = set("áâäçéëíîóôöúüßšÁÂÄÇÉËÍÎÓÔÖÚÜŠ")
TURKISH_LETTERS = set("çğıöşüâîûÇĞİÖŞÜÂÎÛ")
PUNCTUATION = set("‘’“”–—…€°\N{NO-BREAK SPACE}")


class Lms(Protocol):
    """What each of the modules moodle, canvas and roster provides."""

    def read_sheet(self, table: Table, homework: str, options: Options) -> Sheet | None:
        """None if the table is not of this kind."""

    def split(self, entries: list[Entry], homework: str, sheet: Sheet | None) -> list[Bundle]:
        """The files whose names are of this kind, by student."""

    def owners(self, sheet: Sheet, work: dict[str, str]) -> dict[str, list[Row]]:
        """For work with these keys and labels, the rows that the LMS itself says it belongs to."""

    def upload(self, sheet: Sheet, marks: dict[Row, float | str]) -> bytes:
        """The file that brings these marks into the LMS."""

    def feedback_name(self, reply: str, homework: str) -> str | None:
        """The name under which feedback reaches the student, if there is one."""


LMS: dict[Kind, Lms] = {Kind.MOODLE: moodle, Kind.CANVAS: canvas, Kind.NONE: roster}


def read_sheet(content: bytes, name: str, homework: str, options: Options) -> Sheet:
    try:
        for kind, lms in LMS.items():
            if options.lms in (None, kind):
                table = parse_table(content, name, options.encoding, roster.is_heading)
                if sheet := lms.read_sheet(table, homework, options):
                    _check_rows(sheet)
                    return sheet
    except ValueError as error:
        raise CourseError(str(error)) from None
    raise CourseError(f"{name} does not have the columns of a sheet from {options.lms}.")


def current_sheet(store: Store, homework: str) -> Sheet | None:
    saved = store.all(SavedSheet, homework=homework)
    if not saved:
        return None
    sheet = read_sheet(saved[-1].content, saved[-1].name, homework, Options(**saved[-1].options))
    return dataclasses.replace(sheet, downloaded=saved[-1].downloaded)


def require_sure_names(sheet: Sheet, options: Options) -> None:
    """A file does not say which code page it is in, and a wrong one garbles the names."""
    table = sheet.table
    if options.encoding or table.encoding.startswith(("utf", "ascii")):
        return
    text = "".join(cell for row in (table.header, *table.rows.values()) for cell in row)
    letters = {letter for letter in text if not letter.isascii()} - PUNCTUATION
    if not (letters <= SHARED_LETTERS or letters <= TURKISH_LETTERS):
        raise CourseError(
            f"{table.name} is not in UTF-8, and its encoding cannot be told for sure, so names "
            "could be garbled. In your spreadsheet, save it as CSV UTF-8. Or name its code page, "
            "as in --encoding cp1252 (Western), cp1250 (Central European) or cp1251 (Cyrillic)."
        )


def _check_rows(sheet: Sheet) -> None:
    if not sheet.rows:
        raise ValueError(f"{sheet.table.name} has a header but no students.")
    first: dict[object, int] = {}
    for row in sheet.rows:
        identity = row.key
        if sheet.kind is Kind.NONE:
            ids = " ".join(map(names.key, row.ids.values()))
            identity = ids or row.email.lower() or names.key(row.name)
        if first.setdefault(identity, row.line) != row.line:
            raise ValueError(
                f"{sheet.table.name}: lines {first[identity]} and {row.line} are both "
                f"{identity!r}. Remove one, or name a column that tells them apart with "
                "--id-column."
            )


def split(
    entries: list[Entry], homework: str, sheet: Sheet | None, chosen: str | None
) -> list[Bundle]:
    """A download is an LMS's if most of its files are named as that LMS names them."""
    plain = roster.split(entries, homework, sheet)
    for kind in (Kind.MOODLE, Kind.CANVAS):
        if chosen not in (None, kind):
            continue
        bundles = LMS[kind].split(entries, homework, sheet)
        if 2 * sum(len(bundle.entries) for bundle in bundles) <= len(entries) and not chosen:
            continue
        if kind is Kind.CANVAS and not chosen and sheet and sheet.kind is Kind.NONE:
            index = roster.index(sheet)  # ada_2021_101_hw1.ipynb may spell out a roster's id.
            if any(index.find(bundle.label) for bundle in plain):
                break
        return bundles
    return plain
