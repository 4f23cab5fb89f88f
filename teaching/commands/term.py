"""`course term`, and `course next-year`."""

from datetime import UTC, datetime
from pathlib import Path

from teaching.authoring import next_year as copier
from teaching.commands.build import build_if_stale
from teaching.commands.grade import recount
from teaching.commands.table import Summary, console
from teaching.course import schedule
from teaching.course.disk import write_whole
from teaching.course.errors import CourseError
from teaching.course.folder import Course
from teaching.course.schedule import Schedule
from teaching.gradebook import masters
from teaching.gradebook.standing import Standing, Wait, standings
from teaching.gradebook.store import Store, open_store
from teaching.gradebook.tables import Allowance, SavedSheet, Seat
from teaching.lms import upload
from teaching.lms.model import Row, as_csv
from teaching.lms.people import People
from teaching.lms.seating import Arrival, current_deliveries
from teaching.marking import rubric
from teaching.reports import term as reports
from teaching.reports.pages import counted, number
from teaching.reports.term import Column, Entry, Gap, Line


def term(course: Course, out: Path) -> None:
    dates = schedule.of(course)
    with open_store(course) as store:
        names = [name for name in course.homework() if _is_set(store, dates, name)]
        if not any(map(course.submissions, names)):
            raise CourseError("Nothing has been handed in yet. Run `course grade` first.")
        if dates.due.keys() >= set(names):
            names.sort(key=dates.due.__getitem__)
        books = [_Book(store, dates, name) for name in names]
        people = People(store)
        students = _the_class(books, people)
        columns = [book.column(students) for book in books]
        lines = [Line(s, people.called(s), people.email(s), columns) for s in sorted(students)]
        write_whole(out / "term.csv", as_csv(reports.table(columns, lines)))
        write_whole(out / "term.html", reports.page(columns, lines).encode(errors="replace"))
    summary = Summary("The term")
    summary.row("Counted", [f"{column.name}, with weight {column.weight:g}" for column in columns])
    unused = [name for name in course.homework() if name not in names]
    summary.row("Left out: it has no work, and is not in course.toml", unused)
    summary.row("Final totals", [line.student for line in lines if line.status == "final"], most=0)
    open_ones = [f"{line.student}, {line.status}" for line in lines if line.status != "final"]
    summary.row("Not final", open_ones, most=8)
    strays = [f"{book.name}: {holder}" for book in books for holder in book.nobodys(students)]
    summary.row("Work that is nobody's yet: see `course who`", strays, most=8)
    summary.print()
    console.print(f"term.csv and term.html are in {out}", soft_wrap=True)


def next_year(course: Course, folder: Path) -> None:
    has_dates = schedule.of(course).opens or schedule.of(course).due
    with open_store(course) as store:
        left = copier.copy_course(
            course, folder, {s.email for s in People(store).students.values()}
        )
        rubric.keep(store, folder / course.top("source").relative_to(course.root))
    print(f"Next year's course is in {folder}. This one is unchanged.")
    if left:
        print("These may hold students' data, so they were not copied:", *left, sep="\n  ")
    if has_dates:
        print("The dates in its course.toml are 52 weeks later. Check them.")
    if "root" in course.config.Exchange:
        print("Move this year's folder out of the exchange, or its work will be collected again.")


def _is_set(store: Store, dates: Schedule, name: str) -> bool:
    has_work = store.course.submissions(name) or store.all(SavedSheet, homework=name)
    return bool(has_work or dates.weights.get(name))


def _the_class(books: list["_Book"], people: People) -> set[str]:
    """Those whom any sheet names, and those who handed in where there is no sheet."""
    if not any(book.has_a_sheet for book in books):
        return set(people.students).union(*(book.everyone for book in books))
    seated = {student for book in books for student in book.seats}
    named = set(filter(people.is_listed, seated))
    unlisted = (book.everyone for book in books if not book.has_a_sheet)
    return (named or seated).union(*unlisted)  # If marking was blind throughout, none is named.


class _Book:
    """All that is known of one homework."""

    def __init__(self, store: Store, dates: Schedule, name: str):
        build_if_stale(store, name)
        sheet = recount(store, name)
        self.name, self.weight, self.due = name, dates.weights.get(name, 1), dates.due.get(name)
        self.homework, self.has_a_sheet = masters.load(store, name), sheet is not None
        self.everyone = standings(store, self.homework)
        self.seats = {seat.student: seat for seat in store.all(Seat, homework=name) if seat.student}
        self.rows = {row.key: row for row in sheet.rows} if sheet else {}
        self.allowances = {row.student: row for row in store.all(Allowance, homework=name)}
        people, deliveries = People(store), current_deliveries(store, name)
        arrivals = {holder: Arrival.of(deliveries.get(holder), holder) for holder in self.everyone}
        self.settled = {h for h, a in arrivals.items() if people.meant_by(a.these_files(name)) == h}
        points = self.homework.points
        self.by_others = upload.marks_of_others(store, name, sheet, points) if sheet else {}

    def nobodys(self, students: set[str]) -> list[str]:
        """Work that matches no row, or whose row has no name, unless it was set aside."""
        owned = {self.seats[s].holder for s in students & self.seats.keys()}
        return sorted(self.everyone.keys() - students - owned - self.settled)

    def column(self, students: set[str]) -> Column:
        has_strays = bool(self.nobodys(students))
        entries = {student: self._entry(student, has_strays) for student in students}
        graded = [s for s in self.everyone.values() if s.wait in (None, Wait.UNMARKED, Wait.LATE)]
        return Column(self.name, self.homework.points, self.weight, entries, self.homework, graded)

    def _entry(self, student: str, has_strays: bool) -> Entry:
        seat = self.seats.get(student)
        holder, row = (seat.holder, self.rows[seat.key]) if seat else (student, None)
        standing = self.everyone.get(holder or "")
        granted = [self.allowances[s] for s in (student, holder) if s in self.allowances]
        if any(allowance.excused for allowance in granted) or (row and row.is_excused):
            return Entry(Gap.EXCUSED)
        if row and row.key in self.by_others:  # An export leaves it alone, so it is their mark.
            ours = f", not our {number(standing.total)}" if standing and not standing.wait else ""
            return Entry(self.by_others[row.key], note=f"the mark on the sheet{ours}")
        if standing:
            return _from_work(standing)
        extensions = [datetime.fromisoformat(a.until) for a in granted if a.until]
        return self._without_work(row, extensions, has_strays)

    def _without_work(self, row: Row | None, extensions: list[datetime], has_strays: bool) -> Entry:
        if row and row.says_handed_in:
            return Entry(Gap.WAITING, "was handed in, but is in no download")
        deadlines = [*extensions, *filter(None, [self.due])]
        is_open = deadlines and max(deadlines) > datetime.now(UTC)
        if is_open and (extensions or not self.everyone) or (row and row.may_still_hand_in):
            return Entry(Gap.NOT_DUE, "is not due yet")
        if not self.everyone:
            return Entry(Gap.WAITING, "has not been graded")
        if has_strays:
            return Entry(Gap.MISSING, "has work that is nobody's yet")
        if self.has_a_sheet and row is None:  # They enrolled after it, or have left.
            return Entry(Gap.MISSING, reports.NOT_LISTED)
        return Entry(Gap.MISSING, "can still be handed in" if is_open else "")


def _from_work(standing: Standing) -> Entry:
    if standing.wait:
        return Entry(Gap.WAITING, f"is {standing.wait.value}")
    lost = standing.earned - standing.total
    return Entry(standing.total, note=f"{counted(lost, 'point')} off for lateness" if lost else "")
