"""`course extend`, `course excuse` and `course late`: what the instructor grants one student."""

from collections.abc import Iterator
from contextlib import contextmanager

from teaching.commands.build import build_if_stale
from teaching.commands.grade import recount
from teaching.course import moments, schedule
from teaching.course.errors import CourseError
from teaching.course.folder import Course
from teaching.gradebook.store import Store, open_store
from teaching.gradebook.tables import Allowance, Seat
from teaching.lms.answers import find_student
from teaching.lms.deadlines import what_came
from teaching.lms.model import Kind, kind_of
from teaching.lms.people import People
from teaching.lms.seating import current_deliveries
from teaching.reports.pages import counted

NONE = "none"  # In place of a date or a number, it takes back the last one.


def extend(course: Course, name: str, student: str, typed: str) -> None:
    course.homework(name)
    dates, until = schedule.of(course), None
    due = dates.due.get(name)
    if typed.lower() != NONE:
        try:
            until = moments.moment(typed, dates.zone_of(name))
        except ValueError as error:
            raise CourseError(f"{typed!r} {error}. Nothing was changed.") from None
        if due and until < due:
            raise CourseError(
                f"{moments.spelt(until)} is before the deadline of {name}, {moments.spelt(due)}, "
                "so nothing was changed."
            )
    with _allowance(course, name, student) as (_, allowance):
        allowance.until = until.isoformat() if until else None
        if until and allowance.days is not None:
            allowance.days = None
            print("This replaces the days that you gave with `course late`.")
        who = allowance.student
    granted = f"until {moments.spelt(until)}" if until else "no extension from you"
    print(f"{who} has {granted} for {name}.")


def excuse(course: Course, name: str, student: str, excused: bool = True) -> None:
    with _allowance(course, name, student) as (_, allowance):
        allowance.excused, who = excused, allowance.student
    print(f"{who} is {'' if excused else 'not '}excused from {name}.")


def late(course: Course, name: str, student: str, typed: str) -> None:
    """The number of days holds for the work that is here now, and not for any that replaces it."""
    if typed.lower() != NONE and not (typed.isdecimal() and len(typed) < 4):
        raise CourseError(f"{typed!r} is not a whole number of days, so nothing was changed.")
    policy = schedule.of(course).late
    if policy is None:
        raise CourseError("course.toml has no [late] policy, so lateness costs nothing.")
    with _allowance(course, name, student) as (store, allowance):
        seats = store.all(Seat, homework=name, student=allowance.student)
        holder = (seats and seats[0].holder) or allowance.student
        if holder not in course.submissions(name):
            raise CourseError(f"{allowance.student} has handed in nothing for {name}.")
        delivery = current_deliveries(store, name).get(holder)
        if policy.canvas_deducts and delivery and kind_of(delivery.key) is Kind.CANVAS:
            raise CourseError("course.toml leaves lateness to Canvas, so change it there.")
        allowance.days = int(typed) if typed.isdecimal() else None
        allowance.files = what_came(store, name, holder)
    amount = f"as {counted(int(typed), 'day')} late" if typed.isdecimal() else "by the clock"
    print(f"The {name} of {holder} counts {amount}.")


@contextmanager
def _allowance(course: Course, name: str, typed: str) -> Iterator[tuple[Store, Allowance]]:
    course.homework(name)
    schedule.of(course)  # A mistake in it must be found before anything changes.
    with open_store(course) as store:
        is_folder = typed in course.submissions(name)
        people = People(store)
        if not (is_folder or people.students):
            raise CourseError(
                f"The gradebook has no students yet. Give it a sheet: `course grade {name} "
                "--sheet FILE`."
            )
        student = typed if is_folder else find_student(people, typed, other_than=set())
        build_if_stale(store, name)
        allowance = store.db.get(Allowance, (name, student))
        allowance = allowance or Allowance(homework=name, student=student)
        yield store, allowance
        store.db.add(allowance)
        recount(store, name)
