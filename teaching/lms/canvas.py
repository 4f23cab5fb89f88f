"""Canvas's gradebook export, and its "Download Submissions".

The formats are those of lib/gradebook_exporter.rb, gradebook_importer.rb and content_zipper.rb.
"""

import re

from helpers.tables import Table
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

# An import wants these first, and in this order.
IDENTIFYING = ["student", "lastname", "firstname", "id", "sis user id", "sis login id"]
IDENTIFYING += ["integration id", "root account", "section"]
ASSIGNMENT = re.compile(r"(?s)(?P<title>.*)\((?P<id>\d+)\)\s*")
# What follows the user: an attachment's number and name, or the page for a text or a link.
ATTACHMENT = r"_(?:(?P<attachment>[1-9]\d*)_(?P<file>.+)|(?P<page>(?:text|link)\.html))"
USER = re.compile(rf"(?P<late>_LATE|_late)?_(?P<user>[1-9]\d*){ATTACHMENT}", re.S)
ANONYMOUS = re.compile(rf"(?P<late>LATE_)?anon_(?P<user>[A-Za-z0-9]{{5}}){ATTACHMENT}", re.S)
# A returned file gets the name of the attachment whose number it bears. Best first:
REPLIES = (".ipynb", ".html", ".htm", ".zip", ".md", ".txt", ".py")


def read_sheet(table: Table, homework: str, options: Options) -> Sheet | None:
    titles = [title.strip().lower() for title in table.header]
    at = {title: titles.index(title) for title in IDENTIFYING if title in titles}
    named = "student" in at or {"lastname", "firstname"} <= at.keys()
    assignments = [title for title in table.header if ASSIGNMENT.fullmatch(title)]
    if not (named and {"id", "section"} <= at.keys()):
        return None
    has_points = "points possible" in map(names.key, column(table, at.get("student", 0)).values())
    if not (assignments or has_points or "sis user id" in at or options.lms == Kind.CANVAS):
        return None
    grade = table.index(options.grade_column or _column_for(homework, assignments, table))
    # "Points Possible" is the first row that has a number for us, and is nobody's.
    nobodys = [cells for cells in table.rows.values() if not cells[at["id"]].strip()]
    maximum = next(filter(None, (number(cells[grade]) for cells in nobodys)), None)
    assignment = ASSIGNMENT.fullmatch(table.header[grade])
    users = table.index(options.id_column) if options.id_column else at["id"]
    emails, rows = email_column(table, range(at["section"])), []
    for line, cells in table.rows.items():
        user = re.fullmatch(r"0*(\d+)(?:[.,]0+)?", cells[users].strip())
        if not user:
            continue
        text = {title: cells[index].strip() for title, index in at.items()}
        name = ", ".join(filter(None, map(text.get, ("student", "lastname", "firstname"))))
        row = Row(line, f"Canvas {user[1]}", name, email_in(cells, emails))
        row.account, row.mark, row.maximum = row.key, cells[grade].strip(), maximum
        row.ids = {
            title: text[title] for title in ("sis user id", "sis login id") if text.get(title)
        }
        row.receipt = assignment["id"] if assignment else ""
        rows.append(row)
    return Sheet(Kind.CANVAS, table, rows, grade, list(at.values()))


def _column_for(homework: str, assignments: list[str], table: Table) -> str:
    wanted = f" {names.key(homework)} "
    titles = {title: names.key(title.rpartition("(")[0]) for title in assignments}
    spelt = {title: f" {text.replace('homework', 'hw')} " for title, text in titles.items()}
    fitting = [title for title, text in spelt.items() if wanted.replace("homework", "hw") in text]
    if len(fitting) != 1:
        raise ValueError(
            f"{table.name}: which column is {homework}? "
            f"Name it with --grade-column, from: {', '.join(assignments or table.header)}."
        )
    return fitting[0]


def split(entries: list[Entry], homework: str, sheet: Sheet | None) -> list[Bundle]:
    """Nothing, if the names cannot be Canvas's: it calls one user by one name."""
    known = {row.key: names.glued(row.name) for row in sheet.rows} if sheet else {}
    bundles: dict[str, Bundle] = {}
    for entry in entries:
        *folders, file = entry.name.split("/")
        if len(folders) > 1 or not (reading := _read(file, known)):
            continue
        key, label, parts = reading
        bundle = bundles.setdefault(key, Bundle(key, label))
        if bundle.label != label:
            return []
        bundle.late |= bool(parts["late"])
        bundle.add(entry, parts["file"] or parts["page"])
        if parts["attachment"]:
            bundle.version = max(int(parts["attachment"]), bundle.version or 0)
            bundle.reply = min(bundle.reply or file, file, key=_rank)
    return list(bundles.values())


def _read(file: str, known: dict[str, str]) -> tuple[str, str, re.Match[str]] | None:
    """The key, the label and the parts of a file's name."""
    if parts := ANONYMOUS.fullmatch(file):
        return f"Canvas anon {parts['user']}", f"anon {parts['user']}", parts
    # A name may hold underscores, and end in a number. The sheet then tells where it ends.
    readings = [
        (f"Canvas {parts['user']}", file[: gap.start()], parts)
        for gap in re.finditer("_", file[:300])
        if re.fullmatch(r"[^\s.,-]*", file[: gap.start()])
        if (parts := USER.fullmatch(file, gap.start()))
    ]
    agreeing = [r for r in readings if known.get(r[0]) == names.glued(r[1])]
    return next(iter(agreeing or readings), None)


def _rank(file: str) -> int:
    return next((i for i, end in enumerate(REPLIES) if file.lower().endswith(end)), len(REPLIES))


def owners(sheet: Sheet, work: dict[str, str]) -> dict[str, list[Row]]:
    return {row.key: [row] for row in sheet.rows if row.key in work}


def upload(sheet: Sheet, marks: dict[Row, float | str]) -> bytes:
    """An import writes every column that it finds, and an empty cell erases a mark.

    So there is no other column, no other row, and no "Points Possible". Nor is there a byte order
    mark, behind which Canvas would not know "LastName".
    """
    columns = [*sheet.identifying, sheet.grade]
    lines = [[sheet.table.header[index].strip() for index in columns]]
    for row, mark in marks.items():
        identity = [sheet.table.rows[row.line][index].strip() for index in sheet.identifying]
        lines.append([*identity, written(mark)])
    return as_csv(lines, encoding="utf-8")


def feedback_name(reply: str, homework: str) -> str | None:
    """None if there is no attachment under whose name feedback could be opened."""
    if reply.endswith("_") and re.search(r"_\d+_\d+_$", reply):  # Format 1 kept only the start.
        return f"{reply}{homework}.ipynb"
    return reply if _rank(reply) < len(REPLIES) else None
