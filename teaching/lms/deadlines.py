"""How late each submission is. Where that cannot be known, and it matters, the mark waits."""

import contextlib
from collections import defaultdict
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

from nbgrader import api

from teaching.course.disk import digest
from teaching.course.moments import for_nbgrader, moment
from teaching.course.schedule import Schedule
from teaching.gradebook.late import penalise
from teaching.gradebook.store import Store
from teaching.gradebook.tables import Allowance, Delivery, Lateness, Seat
from teaching.lms.model import Kind, Row, Sheet, kind_of
from teaching.lms.seating import current_deliveries

EVER = timedelta(days=10_000)
CANVAS = "Canvas says only LATE. If it takes points off itself, set canvas_deducts = true in [late]"
NO_ROW = "it came after the deadline, and only Moodle's worksheet can show an extension"
UNREAD = "Moodle remarks on its time in a language that we do not read"
TWO_DEADLINES = "the deadlines in Moodle and in course.toml differ: mend `due`, or `timezone`"
CUT_SHORT = "Moodle gives its lateness only to the hour, and course.toml has no `due`"
NO_TIME = "the time at which it was handed in cannot be read"


@dataclass(frozen=True)
class Span:
    """The least and the most that work can be late by, and why those differ if they do."""

    least: timedelta = timedelta()
    most: timedelta = timedelta()
    doubt: str = ""

    @classmethod
    def exactly(cls, late: timedelta) -> "Span":
        return cls(max(late, timedelta()), max(late, timedelta()))

    @classmethod
    def unknown(cls, doubt: str) -> "Span":
        return cls(timedelta(), EVER, doubt)

    def lesser(self, other: "Span") -> "Span":
        """Of two deadlines that a student was given, the later counts."""
        return Span(
            min(self.least, other.least), min(self.most, other.most), self.doubt or other.doubt
        )


def settle(store: Store, homework: str, sheet: Sheet | None, schedule: Schedule) -> None:
    """Record the lateness of all that is late or may be, afresh."""
    clock, policy = _Clock(store, homework, sheet, schedule), schedule.late
    store.remove(Lateness, homework=homework)
    for holder in store.course.submissions(homework):
        span, told = clock.span(holder), clock.days_told(holder)
        row = Lateness(homework=homework, student=holder, days=0, doubt="")
        row.seconds = span.least.total_seconds()
        row.share = 0 if policy else None
        if policy and not (policy.canvas_deducts and clock.kind(holder) is Kind.CANVAS):
            row.days = policy.days(span.least) if told is None else told
            if told is None and policy.share(row.days) != policy.share(policy.days(span.most)):
                row.days, row.doubt = 0, span.doubt
            row.share = policy.share(row.days)
        if span.most or told:
            store.db.add(row)
    store.commit()
    penalise(store, homework)


def what_came(store: Store, homework: str, holder: str) -> str:
    """It changes when the student hands in again, and not when the instructor mends a file."""
    deliveries = store.all(Delivery, homework=homework, student=holder, replaced_by=None)
    stamp = store.course.folder("submitted", homework, holder) / "timestamp.txt"
    return deliveries[-1].digest if deliveries else digest(stamp.is_file() and stamp.read_bytes())


class _Clock:
    def __init__(self, store: Store, homework: str, sheet: Sheet | None, schedule: Schedule):
        self.store, self.homework, self.policy = store, homework, schedule.late
        due = schedule.due.get(homework)
        self.due = due and due.astimezone(UTC)  # In one zone, Python subtracts clock times.
        self.zone = schedule.zone_of(homework)  # Moodle's files do not name theirs.
        self.assignment = store.gradebook.find_assignment(homework)
        graded = store.all(api.SubmittedAssignment, assignment_id=self.assignment.id)
        self.graded = {work.student_id: work for work in graded}
        self.deliveries = current_deliveries(store, homework)
        self.allowances = {a.student: a for a in store.all(Allowance, homework=homework)}
        is_moodle = sheet and sheet.kind is Kind.MOODLE
        self.rows = {row.key: row for row in sheet.rows} if sheet and is_moodle else {}
        self.moodle_has_a_deadline = any(row.shows_a_deadline for row in self.rows.values())
        self.seats: dict[str | None, list[Seat]] = defaultdict(list)
        for seat in store.all(Seat, homework=homework):
            self.seats[seat.holder].append(seat)

    def kind(self, holder: str) -> Kind:
        return kind_of(self.deliveries[holder].key) if holder in self.deliveries else Kind.NONE

    def _granted(self, holder: str) -> list[Allowance]:
        """A team hands in once, so what one member was granted counts for them all."""
        owners = {holder, *(seat.student for seat in self.seats[holder])}
        return [self.allowances[owner] for owner in owners if owner in self.allowances]

    def days_told(self, holder: str) -> int | None:
        """By the instructor, of the files that are there now."""
        told = [a for a in self._granted(holder) if a.days is not None]
        files = told and what_came(self.store, self.homework, holder)
        return min((a.days or 0 for a in told if a.files == files), default=None)

    def span(self, holder: str) -> Span:
        granted = [datetime.fromisoformat(a.until) for a in self._granted(holder) if a.until]
        until = max(granted, default=None)
        if self.kind(holder) is Kind.NONE:
            return self._by_the_exchange(holder, until)
        delivery = self.deliveries[holder]
        if self.kind(holder) is Kind.CANVAS:
            span = Span.unknown(CANVAS) if delivery.late else Span()
        elif rows := [self.rows[seat.key] for seat in self.seats[holder] if seat.key in self.rows]:
            spans = (self._by_moodle(row, delivery, until) for row in rows)
            span = min(spans, key=lambda span: span.most)
        else:
            uploaded = self._uploaded(delivery)
            is_after = self.due and not (uploaded and uploaded <= max(self.due, until or self.due))
            span = Span.unknown(NO_ROW) if is_after else Span()
        if until:  # Whenever it was handed in, that was before it was unpacked here.
            folder = self.store.course.folder("submitted", self.homework, holder)
            unpacked = datetime.fromtimestamp(folder.stat().st_mtime, UTC)
            span = span.lesser(Span(span.least, max(unpacked - until, timedelta())))
        return Span(min(span.least, span.most), span.most, span.doubt)

    def _by_the_exchange(self, holder: str, until: datetime | None) -> Span:
        """A plain folder has no timestamp, so nothing says that it is late."""
        work = self.graded.get(holder)
        due = for_nbgrader(self.due) if self.due else self.assignment.duedate
        if work is None or due is None:
            return Span()
        if work.timestamp is None:
            folder = self.store.course.folder("submitted", self.homework, holder)
            return Span.unknown(NO_TIME) if (folder / "timestamp.txt").exists() else Span()
        due += work.extension or timedelta()
        return Span.exactly(work.timestamp - (max(due, for_nbgrader(until)) if until else due))

    def _by_moodle(self, row: Row, delivery: Delivery, until: datetime | None) -> Span:
        # The worksheet's time is in the teacher's zone, and the zip's in the site's.
        in_the_sheet = moment(row.times[0], self.zone) if row.times[0] else None
        times = [time for time in (in_the_sheet, self._uploaded(delivery)) if time]
        span = Span(row.late_by, row.late_by + row.late_by_up_to, CUT_SHORT)
        if row.has_unread_times:
            span = Span.unknown(UNREAD)
            if self.due and times and times[0] <= self.due:
                span = Span()
        elif self.due and not row.has_own_deadline:
            by_clock = {time: Span.exactly(time - self.due) for time in times}
            if not self.moodle_has_a_deadline:
                span = by_clock[times[0]] if times else Span.unknown(NO_TIME)
            elif agreeing := [time for time in times if self._agree(by_clock[time], span)]:
                times = agreeing
                span = by_clock[times[0]] if span.most > span.least else span
            elif times:
                span = Span.unknown(TWO_DEADLINES)
        if not (until and times):
            return span
        # Without a zone for the course, the instructor's own is the best clue to the teacher's.
        handed_in = times[0] if self.zone else times[0].replace(tzinfo=until.tzinfo)
        return span.lesser(Span.exactly(handed_in - until))

    def _agree(self, by_clock: Span, by_moodle: Span) -> bool:
        """Whether it makes no difference which is right. The worksheet's times have no seconds."""
        if self.policy is None:
            return True
        days = self.policy.days
        latest = by_clock.least + timedelta(seconds=59)
        return days(by_clock.least) <= days(by_moodle.most) and days(latest) >= days(
            by_moodle.least
        )

    def _uploaded(self, delivery: Delivery) -> datetime | None:
        with contextlib.suppress(ValueError):
            return moment(datetime.strptime(str(delivery.version), "%Y%m%d%H%M%S"), self.zone)
        return None
