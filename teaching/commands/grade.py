"""`course grade`, which nbgrader's autograde and Formgrader's button reach too."""

import fnmatch
from dataclasses import dataclass, field
from pathlib import Path

from rich.progress import track

from teaching.commands.build import build_if_stale
from teaching.commands.table import MISSING, Summary, console
from teaching.course import schedule
from teaching.course.errors import CourseError, nearest
from teaching.course.folder import Course
from teaching.course.homework import Homework
from teaching.gradebook import masters
from teaching.gradebook.record import Record, records
from teaching.gradebook.standing import Standing, Wait, standings
from teaching.gradebook.store import Store, open_store
from teaching.gradebook.tables import Seat, Status
from teaching.grading import pipeline
from teaching.lms import deadlines, formats
from teaching.lms.intake import intake
from teaching.lms.model import Options, Sheet
from teaching.lms.people import People
from teaching.lms.seating import Seating
from teaching.lms.unpack import News


@dataclass
class Progress:
    graded: set[str] = field(default_factory=set)
    changes: dict[str, str] = field(default_factory=dict)  # Of automatic points, by student.


def grade(
    course: Course,
    name: str,
    download: Path | None = None,
    sheet: Path | None = None,
    options: Options | None = None,
    force: bool = False,
    handed_in: str | None = None,
    students: str = "*",
) -> dict[str, Standing]:
    """`students` is a pattern of ids, as in nbgrader."""
    course.homework(name)
    schedule.of(course)  # A mistake in it must be found before anything changes.
    if download and download.resolve() == course.top("submitted").resolve():
        download = None
    with open_store(course) as store:
        build_if_stale(store, name)
        homework, progress, news = masters.load(store, name), Progress(), News()
        if download or sheet:
            # Marks from format 1 must be tied to the work that they are for, before it is replaced.
            old = [student for student, record in records(store, name).items() if not record.grader]
            _run(store, homework, [s for s in old if s in course.submissions(name)], progress)
            news = intake(store, name, download, sheet, options or Options(), force)
        if not course.submissions(name):
            kept = " The sheet is remembered." if sheet else ""
            raise CourseError(
                f"Nothing has been handed in for {name}. Give a zip or a folder.{kept}"
            )
        if handed_in:
            _learn_status(store, name, handed_in)
        return bring_up_to_date(store, homework, force, students, progress, news)


def bring_up_to_date(
    store: Store,
    homework: Homework,
    force: bool = False,
    students: str = "*",
    progress: Progress | None = None,
    news: News | None = None,
) -> dict[str, Standing]:
    """Match, grade what is due, and say where everyone stands."""
    progress, sheet = progress or Progress(), seat_everyone(store, homework.name)
    due = list(store.course.submissions(homework.name)) if force else pipeline.due(store, homework)
    chosen = [s for s in due if s == students or fnmatch.fnmatchcase(s, students)]
    _run(store, homework, chosen, progress)
    deadlines.settle(store, homework.name, sheet, schedule.of(store.course))
    everyone = standings(store, homework)
    _summarise(store, homework.name, sheet, everyone, progress, news or News())
    return everyone


def seat_everyone(store: Store, homework: str) -> Sheet | None:
    """Folders may have come by the exchange, or by hand, since the sheet did."""
    sheet = formats.current_sheet(store, homework)
    if sheet:
        Seating(store, homework, sheet, People(store)).settle()
    return sheet


def recount(store: Store, homework: str) -> Sheet | None:
    """Who has which work, and how late that is, as things stand now. It grades nothing."""
    sheet = seat_everyone(store, homework)
    deadlines.settle(store, homework, sheet, schedule.of(store.course))
    return sheet


def _run(store: Store, homework: Homework, students: list[str], progress: Progress) -> None:
    graded = pipeline.grade(store, homework, students)
    if students and console.is_terminal:
        graded = iter(track(graded, "Grading", len(students), console=console))
    for student, old, new in graded:
        progress.graded.add(student)
        if old.files and _automatic(old) != _automatic(new):
            progress.changes[student] = f"{_automatic(old)} to {_automatic(new)}"


def _automatic(record: Record) -> str:
    return "held" if record.held else f"{record.automatic:g}"


def _learn_status(store: Store, homework: str, text: str) -> None:
    sheet = formats.current_sheet(store, homework)
    statuses = {row.status for row in sheet.rows} if sheet else set()
    if text not in statuses:
        raise CourseError(f"No row of the sheet has the status {text!r}.{nearest(text, statuses)}")
    store.db.merge(Status(text=text))


def _summarise(
    store: Store,
    name: str,
    sheet: Sheet | None,
    everyone: dict[str, Standing],
    progress: Progress,
    news: News,
) -> None:
    summary, seats = Summary(name), store.all(Seat, homework=name)
    fresh = len(progress.graded & everyone.keys())
    counts = f"{fresh} in this run, {len(everyone) - fresh} unchanged"
    summary.table.add_row("Graded", str(len(everyone)), counts)
    summary.row("Points changed", [f"{s}: {change}" for s, change in progress.changes.items()])
    repaired = [standing for standing in everyone.values() if standing.record.repairs]
    summary.row("Repaired", [f"{s.student}: {'; '.join(s.record.repairs)}" for s in repaired])
    summary.row("New since the last download", news.new)
    summary.row("Handed in again", news.again)
    summary.row("Older than what we have, so ignored without --force", news.older + news.old_sheet)
    summary.row("Files that match nobody", news.strays)
    missing = {row.key for row in sheet.rows if row.says_handed_in} if sheet else set()
    empty = [(seat.student or seat.key, seat.key in missing) for seat in seats if not seat.holder]
    summary.row("No file", [who for who, is_missing in empty if not is_missing])
    summary.row(MISSING, [who for who, is_missing in empty if is_missing])
    summary.late(everyone.values())
    summary.row("Exported, but did not arrive", news.not_arrived)
    status_of = {row.key: row.status for row in sheet.rows} if sheet else {}
    statuses = {seat.holder: status_of.get(seat.key, "") for seat in seats}
    for wait in Wait:
        waiting = [standing for standing in everyone.values() if standing.wait is wait]
        lines = [_line(standing, statuses.get(standing.student, "")) for standing in waiting]
        summary.waiting(wait, lines, most=0 if wait is Wait.UNMARKED else None)
    summary.print()


def _line(standing: Standing, status: str) -> str:
    cells = standing.record.never_got if standing.wait is Wait.NEVER_GOT else standing.flagged
    details = standing.record.held
    if standing.wait in (Wait.NEVER_GOT, Wait.CHANGED):
        details = [key.partition("/")[2] for key in cells]
    elif standing.wait is Wait.LATE and standing.late:
        details = [standing.late.doubt]
    elif standing.wait in (Wait.GONE, Wait.STATUS) and status:
        details = [status]
    return f"{standing.student}: {'; '.join(details)}" if details else standing.student
