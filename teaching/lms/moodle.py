"""Moodle's offline grading worksheet, and its "Download all submissions".

The headings are in the teacher's language, but mod/assign/gradingtable.php always writes the
columns in this order. Those in brackets depend on the settings.

    identifier, [name, [email and ids]], status, [three dates], [team], [marker], grade, maximum,
    [workflow], can be changed, [time handed in, [online text]], time marked, [comments]
"""

import re
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

import dateutil.parser

from helpers.tables import Table
from teaching.lms import names
from teaching.lms.model import (
    Bundle,
    Kind,
    Options,
    Row,
    Sheet,
    State,
    as_csv,
    column,
    email_column,
    email_in,
    number,
    written,
)
from teaching.submission.files import Entry

FILE = re.compile(
    r"(?:[^/]*/)*?(?P<name>[^/]*?)(?:_(?P<number>\d+))?_assignsubmission_"
    r"(?P<plugin>[a-z]+)(?P<joint>_/|/|_)(?P<file>.+)",
    re.S,
)
PARTICIPANT = re.compile(r"(?P<word>\D+?)\s*(?P<number>\d+)")
DATE = re.compile(r"-|(?=.*\d{4}|.*\d/\d).*\d(?:[:.]| ?h ?|[時时点시] ?)\d\d.{0,12}")
MONTH = re.compile(r"(?i)\b(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)|\d{4}-\d\d-\d\d")
STATES = {
    "submitted for grading": State.HANDED_IN,
    "no submission": State.GONE,
    "reopened": State.GONE,
}
# Should a language be missing, Moodle itself skips the row, and the next sheet shows that.
WORDS_FOR_NO = "no nein non não nee nej nei ei nie ne nem nu hayır tidak нет ні όχι いいえ 否 لا"
NO = set(map(names.key, WORDS_FOR_NO.split()))
AMOUNT = re.compile(r"(\d{1,4}) (year|day|hour|min|sec)")
UNITS = {"year": timedelta(days=365), "day": timedelta(days=1), "hour": timedelta(hours=1)}
UNITS |= {"min": timedelta(minutes=1), "sec": timedelta(seconds=1)}
SLACK = timedelta(seconds=30)  # Moodle allows a minute. Half of that is left for wrong clocks.
WEST, EAST = timedelta(hours=12), timedelta(hours=14)  # The time zones furthest from UTC.


@dataclass
class _Columns:
    identifier: int
    grade: int
    maximum: int
    name: int | None = None
    email: int | None = None
    status: int | None = None
    team: int | None = None
    changeable: int | None = None
    handed_in: int | None = None
    marked: int | None = None
    due: int | None = None


def read_sheet(table: Table, homework: str, options: Options) -> Sheet | None:
    titles = [title.strip().lower() for title in table.header]
    identifier = titles.index("identifier") if "identifier" in titles else 0
    if options.id_column:
        identifier = table.index(options.id_column)
    numbers = _participants(table, identifier)
    if not numbers:
        return None
    own = {line: table.rows[line] for line in numbers}
    at = _find_columns(Table(table.name, table.header, own, "", ""), identifier, options)
    if at is None:
        return None
    rows = [_row(table, line, participant, at) for line, participant in numbers.items()]
    identifying = [i for i in (at.identifier, at.name, at.email) if i is not None]
    time_heading = "Last modified (grade)" if at.marked is None else table.header[at.marked].strip()
    return Sheet(Kind.MOODLE, table, rows, at.grade, identifying, time_heading)


def _participants(table: Table, index: int) -> dict[int, int]:
    """By line, if the column reads "Participant 12" in some language."""
    found = {line: PARTICIPANT.fullmatch(text) for line, text in column(table, index).items()}
    matches = {line: match for line, match in found.items() if match}
    if len({match["word"].lower() for match in matches.values()}) != 1:
        return {}
    return {line: int(match["number"]) for line, match in matches.items()}


def _find_columns(table: Table, identifier: int, options: Options) -> _Columns | None:
    """None if this is no worksheet. ValueError if it may be one, but cannot be filled in."""
    titles = [title.strip().lower() for title in table.header]
    values = [set(column(table, index).values()) for index in range(len(titles))]
    dates = [i for i, found in enumerate(values) if all(map(DATE.fullmatch, found))]

    def titled(title: str, chosen: str | None = None) -> int | None:
        if chosen:
            return table.index(chosen)
        return titles.index(title) if title in titles else None

    is_english = titles[identifier] == "identifier" and all(
        value.lower().startswith("participant") for value in values[identifier]
    )
    if not (is_english or options.lms == Kind.MOODLE or (dates and len(titles) >= 6)):
        return None
    maximum = titled("maximum grade", options.maximum_column)
    if maximum is None:
        maximum = next(
            (i for i in reversed(range(3, len(titles))) if _is_maximum(i, values, dates)), None
        )
    if maximum is None:
        raise ValueError(
            f"{table.name} looks like a Moodle worksheet, but it is not clear where its marks go. "
            "Name the columns with --grade-column and --max-column, from: "
            f"{', '.join(table.header)}. An assignment that is graded on a scale has no maximum, "
            "and cannot be filled in. If this is a plain roster, add --lms none."
        )
    grade = titled("grade", options.grade_column)
    at = _Columns(identifier, maximum - 1 if grade is None else grade, maximum)
    if is_english:
        at.name, at.status, at.team = titled("full name"), titled("status"), titled("group")
        at.changeable = titled("grade can be changed")
        at.handed_in = titled("last modified (submission)")
        at.marked = titled("last modified (grade)")
        at.email, at.due = titled("email address"), titled("due date")
    else:
        _place_by_order(table, at, values, dates)
    return at


def _is_maximum(index: int, values: list[set[str]], dates: list[int]) -> bool:
    """One number for all, after the marks, and one or two columns before a date."""
    return (
        len(values[index]) == 1
        and bool(number(min(values[index])))
        and all(not mark or number(mark) is not None for mark in values[index - 1])
        and (index + 2 in dates or index + 3 in dates)
        and all(word and number(word) is None for word in values[index + 1])
    )


def _place_by_order(table: Table, at: _Columns, values: list[set[str]], dates: list[int]) -> None:
    later = [index for index in dates if index > at.maximum]
    if later:
        at.changeable, at.marked = later[0] - 1, later[-1]
        at.handed_in = later[0] if later[1:] else None
    at.email = email_column(table, range(at.grade))
    between = [i for i in range(at.identifier + 1, at.grade) if i not in dates and i != at.email]
    if not between:
        return
    at.status = max(between, key=lambda index: _likeness_to_a_status(table, index, at))
    if between[0] != at.status:
        at.name = between[0]
    at.team = next((index for index in between if index > at.status), None)


def _likeness_to_a_status(table: Table, index: int, at: _Columns) -> tuple[int, ...]:
    """A name, an id, a department or a team may stand on either side of the status."""
    texts = column(table, index)
    states = {line: text.split(" - ")[0] for line, text in texts.items()}
    times = {} if at.handed_in is None else column(table, at.handed_in)
    with_work = {states[line] for line, time in times.items() if time != "-"}
    without = {states[line] for line, time in times.items() if time == "-"}
    return (
        all(state and not re.search(r"\d", state) for state in states.values()),
        not with_work & without,
        index != at.identifier + 1 and any(" - " in x or x.endswith(")") for x in texts.values()),
        -len(set(states.values())),
        index,
    )


def _row(table: Table, line: int, participant: int, at: _Columns) -> Row:
    cells = table.rows[line]

    def text(index: int | None) -> str:
        return "" if index is None else cells[index].strip()

    row = Row(line, f"Moodle {participant}", text(at.name), email_in(cells, at.email))
    row.mark, row.maximum, row.team = text(at.grade), number(text(at.maximum)), text(at.team)
    if not row.maximum:
        found = f"{text(at.maximum)!r:.40}"
        raise ValueError(f"{table.name}, line {line}: the maximum grade, {found}, is no number.")
    row.status, *remarks = text(at.status).split(" - ")
    for remark in remarks:
        _read_remark(remark.lower(), row)
    if at.due is not None and text(at.due) not in ("", "-"):
        row.has_own_deadline = row.shows_a_deadline = True
    row.locked = names.key(text(at.changeable)) in NO
    row.times = [time_of(text(at.handed_in)), time_of(text(at.marked))]
    row.receipt = str(row.times[0] or text(at.handed_in))
    if row.status.lower() in STATES:
        row.state = STATES[row.status.lower()]
    elif row.status.endswith((")", "）")):  # As in "Draft (not submitted)", in every language.
        row.state, row.receipt = State.DRAFT, "draft"
    elif row.status:
        row.state = State.UNREAD
    return row


def _read_remark(remark: str, row: Row) -> None:
    """Moodle cuts an amount to two units, and leaves out the second if it is 0."""
    if not re.search(r"\d", remark):
        return
    row.shows_a_deadline = True
    amounts = {unit: int(count) for count, unit in AMOUNT.findall(remark)}
    if remark.endswith(" late") and amounts:
        row.late_by = sum((count * UNITS[unit] for unit, count in amounts.items()), timedelta())
        if "day" in amounts or "year" in amounts:  # Seconds that were cut off are forgiven.
            row.late_by_up_to = timedelta(minutes=59)
    elif remark.startswith("extension granted"):
        row.has_own_deadline = True
        until = time_of(remark.partition(":")[2])
        row.may_still_hand_in = bool(until and until.replace(tzinfo=UTC) + WEST > datetime.now(UTC))
    elif "overdue" not in remark:
        row.has_unread_times = True


def time_of(text: str) -> datetime | None:
    """A date with an English month, or in ISO form. 01/02/2027 could be either of two."""
    if not MONTH.search(text):
        return None
    try:
        return dateutil.parser.parse(text, ignoretz=True)
    except (ValueError, OverflowError):
        return None


def split(entries: list[Entry], homework: str, sheet: Sheet | None) -> list[Bundle]:
    """A folder's number is a participant's, or in a team assignment a group's."""
    bundles: dict[int, Bundle] = {}
    for entry in entries:
        parts = FILE.fullmatch(entry.name)
        if not parts:
            continue
        owner = int(parts["number"] or 0)  # Students who are in no team share "Default group".
        bundle = bundles.setdefault(owner, Bundle(f"Moodle {owner}", parts["name"]))
        bundle.reply = f"{parts['name']}_{owner}_assignsubmission_file{parts['joint']}"
        bundle.add(entry, parts["file"])
        if entry.time and parts["plugin"] == "file":  # Online text is dated by the download.
            version = int("".join(f"{part:02}" for part in entry.time))
            bundle.version = max(version, bundle.version or 0)
    found = list(bundles.values())
    if _is_blind(found):
        for owner, bundle in bundles.items():
            bundle.label = f"{bundle.label} {owner}"
    return found


def is_behind(version: int | None, row: Row) -> bool:
    """Whether the sheet has a later submission than the zip, by more than time zones explain."""
    handed_in = next(iter(row.times), None)
    if not (version and handed_in) or row.state is State.DRAFT:
        return False
    return int((handed_in - WEST - EAST).strftime("%Y%m%d%H%M%S")) > version


def _is_blind(bundles: list[Bundle]) -> bool:
    """Every folder then bears the one word for "Participant"."""
    labels = {bundle.label for bundle in bundles}
    if len(labels) != 1:
        return False
    return labels == {"Participant"} or (len(bundles) > 1 and " " not in bundles[0].label)


def owners(sheet: Sheet, work: dict[str, str]) -> dict[str, list[Row]]:
    """For work with these keys and labels, the rows that it belongs to."""
    teams: dict[str, list[Row]] = {}
    for row in sheet.rows:
        if row.team:
            teams.setdefault(names.key(row.team), []).append(row)
    if any(names.key(label) in teams for label in work.values()):
        found = {key: teams.get(names.key(label), []) for key, label in work.items()}
        # "A/B" and "A_B" get the same folder name, so neither can be told to be whose.
        return {key: rows for key, rows in found.items() if len({r.team for r in rows}) == 1}
    by_key = {row.key: row for row in sheet.rows}
    found = {key: [by_key[key]] for key in work if key in by_key}
    # If no name agrees, the numbers are not participants' but those of teams that the sheet lacks.
    for key, (row,) in found.items():
        blind = not row.name or work[key].endswith(key.removeprefix("Moodle"))
        if blind or names.alike(row.name, work[key]):
            return found
    return {}


def upload(sheet: Sheet, marks: dict[Row, float | str]) -> bytes:
    """Without the comments column, which would flatten or erase what markers wrote in Moodle."""
    columns = sheet.identifying
    header = [sheet.table.header[index].strip() for index in (*columns, sheet.grade)]
    lines = [[*header, sheet.time_heading]]
    for row, mark in marks.items():
        identity = [sheet.table.rows[row.line][index].strip() for index in columns]
        lines.append([*identity, written(mark), _as_of(sheet, row).strftime("%Y-%m-%dT%H:%M:%SZ")])
    return as_csv(lines)


def _as_of(sheet: Sheet, row: Row) -> datetime:
    """Moodle skips a row that has changed since the time in it, so this is when we last saw it.

    The sheet's own dates are in a zone that it does not name. The file's date has no such doubt,
    but saving the file again makes it late. So the row's dates set a bound on it.
    """
    downloaded = datetime.fromtimestamp(sheet.downloaded, UTC) - SLACK
    known = [time.replace(tzinfo=UTC) for time in row.times if time]
    if not known:
        return downloaded
    latest_possible = max(known) + WEST + timedelta(minutes=1)
    if downloaded < max(known) - EAST:  # The file's date cannot be right.
        return latest_possible
    return min(downloaded, latest_possible)


def feedback_name(reply: str, homework: str) -> str | None:
    """Moodle's import has no way to reach the students who are in no team."""
    return None if "_0_assignsubmission_" in reply else f"{reply}{homework}-feedback.html"
