"""Which work belongs to which row of the sheet. A match is exact, or the mark waits."""

import re
from collections import defaultdict
from typing import NamedTuple

from teaching.gradebook.standing import Wait
from teaching.gradebook.store import Store
from teaching.gradebook.tables import Delivery, Seat, Status
from teaching.lms import moodle, names, roster
from teaching.lms.formats import LMS
from teaching.lms.model import Bundle, Kind, Row, Sheet, State, kind_of
from teaching.lms.people import People
from teaching.lms.transfer import move_work

TRUSTED = "trusted"  # As a receipt: the files are current, whatever the next sheet's time for them.


def current_deliveries(store: Store, homework: str) -> dict[str, Delivery]:
    """For each folder that came from a download, its latest."""
    return {d.student: d for d in store.all(Delivery, homework=homework, replaced_by=None)}


class Arrival(NamedTuple):
    """What a piece of work says of itself."""

    key: str
    label: str
    digest: str = ""

    @classmethod
    def of(cls, work: Bundle | Delivery | None, folder: str = "") -> "Arrival":
        """A folder from nbgrader's exchange has only its name."""
        return cls(work.key, work.label, work.digest) if work else cls(f"folder {folder}", folder)

    def these_files(self, homework: str) -> str:
        """The alias under which the instructor's answer for these very files is kept."""
        return f"{homework}: {self.key} {self.digest}"

    def this_name(self) -> str:
        """The same, for any file of this name."""
        return f"called {names.label(self.label)}"


class Seating:
    """One homework's sheet, or its lack of one. `settle` records the outcome."""

    def __init__(self, store: Store, homework: str, sheet: Sheet | None, people: People):
        self.store, self.homework, self.sheet, self.people = store, homework, sheet, people
        self.rows = sheet.rows if sheet else []
        self.student_of = people.recognise(self.rows)
        self.by_key = {row.key: row for row in self.rows}
        self.row_of = {student: row for row, student in self.student_of.items()}
        # A student who has left the sheet is still somebody whom a file's name could mean.
        self.index = roster.index(sheet)
        self.others = names.Index(
            {s: people.known(s) for s in people.students if s not in self.row_of}
        )

    def rows_for(self, arrivals: list[Arrival]) -> dict[Arrival, list[Row]]:
        """The rows that each piece of work belongs to: one, none, or for a team several."""
        if self.sheet is None:
            return {}
        kind = self.sheet.kind
        own = {a.key: a.label for a in arrivals if kind_of(a.key) is kind and kind is not Kind.NONE}
        by_the_lms = LMS[kind].owners(self.sheet, own)
        accounts = defaultdict(set)  # Two accounts are two students, whatever they are called.
        for arrival in arrivals:
            if kind_of(arrival.key) is not Kind.NONE:
                accounts[names.whole(arrival.label)].add(arrival.key)
        found = {}
        for arrival in arrivals:
            student = self.told(arrival)
            if student is None and arrival.key in own:
                found[arrival] = by_the_lms.get(arrival.key, [])
            elif student := student or self.people.meant_by(arrival.key):
                found[arrival] = [self.row_of[student]] if student in self.row_of else []
            if not found.get(arrival) and arrival.key not in own and not self.told(arrival):
                is_shared = len(accounts[names.whole(arrival.label)]) > 1
                found[arrival] = [] if is_shared else self._by_name(arrival)
        return found

    def told(self, arrival: Arrival) -> str | None:
        """Whose the instructor has said these very files are."""
        return self.people.meant_by(arrival.these_files(self.homework))

    def _by_name(self, arrival: Arrival) -> list[Row]:
        student = self.people.meant_by(arrival.this_name())
        if student is None:
            return self._spelt_out(arrival.label)
        # Somebody of that very name may have enrolled since the instructor's answer.
        rivals = {self.student_of.get(self.by_key[key]) for key in self.index.find(arrival.label)}
        return [self.row_of[student]] if student in self.row_of and rivals <= {student} else []

    def _spelt_out(self, label: str) -> list[Row]:
        keys = self.index.find(label)
        if len(keys) != 1 or any(map(self.people.is_listed, self.others.find(label))):
            return []
        return [self.by_key[keys.pop()]]

    def is_team(self, key: str, label: str, rows: list[Row]) -> bool:
        is_named = bool(rows[0].team) and names.key(rows[0].team) == names.key(label)
        return is_named and kind_of(key) is Kind.MOODLE

    def student_for(self, row: Row, label: str = "") -> str:
        """The row's student, who is added if need be."""
        if row not in self.student_of:
            called = [row.name, *row.ids.values(), row.email, label]
            self._bind(row, self.people.add(next(filter(None, called), "")))
        return self.student_of[row]

    def _bind(self, row: Row, student: str) -> None:
        self.student_of[row], self.row_of[student] = student, row

    def stand_in_for(self, bundle: Bundle, busy: set[str]) -> str:
        """Whose folder takes work that is on no row. The students in `busy` have other work."""
        arrival = Arrival.of(bundle)
        meant = map(self.people.meant_by, (bundle.key, arrival.this_name()))
        student = self.told(arrival) or next(filter(None, meant), None)
        if student and student not in self.row_of:
            return student
        is_account = kind_of(bundle.key) is Kind.CANVAS and " anon " not in bundle.key
        found = self.others.find(bundle.label) - busy - self.row_of.keys()
        found = {s for s in found if not (is_account and self.people.account(s))}
        if len(found) == 1 and not (
            self.index.find(bundle.label) or names.is_generic(bundle.label)
        ):
            student = found.pop()
        else:
            student = self.people.add(bundle.label.replace("_", " "))
            self.others.add(student, self.people.known(student))
        if is_account:
            self.people.remember(bundle.key, student, "Canvas")
        return student

    def settle(self, fresh_sheet: bool = False) -> None:
        """Give each row its student and its work, and move work that was in the wrong folder.

        With `fresh_sheet`, the sheet is at least as new as the work, and so describes it.
        """
        deliveries = current_deliveries(self.store, self.homework)
        folders = self.store.course.submissions(self.homework)
        work = {holder: Arrival.of(deliveries.get(holder), holder) for holder in folders}
        owners = self.rows_for(list(work.values()))
        claims: dict[Row, list[str]] = defaultdict(list)
        for holder, arrival in work.items():
            rows = owners.get(arrival, [])
            is_certain = kind_of(arrival.key) is not Kind.NONE or self.told(arrival)
            if holder in self.row_of and not (rows and is_certain):
                rows = [self.row_of[holder]]  # It was matched when it came in.
            elif rows and self.is_team(arrival.key, arrival.label, rows):
                if holder in self.row_of or self.people.is_listed(holder):
                    holder = self._move(holder, self.people.add(arrival.label))
            elif rows:
                holder = self._bring_home(holder, rows[0], arrival)
            for row in rows:
                claims[row].append(holder)
        self._record(claims, fresh_sheet)

    def _bring_home(self, holder: str, row: Row, arrival: Arrival) -> str:
        """Returns the folder in which the work now is."""
        is_free = holder not in self.row_of and not self.people.is_listed(holder)
        if kind_of(arrival.key) is not Kind.NONE and re.search(r"^anon | \d+$", arrival.label):
            is_free = False  # An id such as participant-22 would mislead in later homework.
        if row not in self.student_of and (is_free or not (row.name or row.email)):
            self._bind(row, holder)
        student = self.student_for(row)
        occupied = self.store.course.folder("submitted", self.homework, student).exists()
        # The exchange would only put its own folder back.
        if student == holder or occupied or not arrival.digest:
            return holder
        return self._move(holder, student)

    def _move(self, holder: str, student: str) -> str:
        move_work(self.store, self.people, self.homework, holder, student)
        return student

    def _record(self, claims: dict[Row, list[str]], fresh_sheet: bool) -> None:
        deliveries = current_deliveries(self.store, self.homework)
        handed_in = self._statuses_that_mean_handed_in([row for row in self.rows if claims[row]])
        self.store.remove(Seat, homework=self.homework)
        for row in self.rows:
            if row.name or row.email or row.ids:
                self.people.enrol(self.student_for(row), row)
            student, holders = self.student_of.get(row), claims[row]
            holder = student if student in holders else next(iter(holders), None)
            wait = None
            if holders[1:]:
                wait = Wait.CONTESTED
            elif holder:
                wait = self._cause_to_wait(row, deliveries.get(holder), handed_in, fresh_sheet)
            seat = Seat(homework=self.homework, key=row.key, student=student, holder=holder)
            seat.wait = wait.name if wait else None
            self.store.db.add(seat)
        self.store.commit()

    def _cause_to_wait(
        self, row: Row, delivery: Delivery | None, handed_in: set[str], fresh_sheet: bool
    ) -> Wait | None:
        assert self.sheet
        if delivery is None or kind_of(delivery.key) is not self.sheet.kind:
            return None  # It reached the instructor in some other way, such as by email.
        if self.sheet.kind is Kind.NONE or self.told(Arrival.of(delivery)):
            return None
        if fresh_sheet and delivery.receipt in (None, TRUSTED):
            is_behind = delivery.receipt is None and moodle.is_behind(delivery.version, row)
            delivery.receipt = "behind" if is_behind else row.receipt
        is_own = delivery.key == row.key or self.is_team(delivery.key, delivery.label, [row])
        if row.state is State.DRAFT:
            return Wait.DRAFT
        if row.state is State.GONE or not is_own:
            return Wait.GONE
        if delivery.receipt not in (None, TRUSTED, row.receipt):
            return (
                Wait.GONE if row.receipt == "-" or self.sheet.kind is Kind.CANVAS else Wait.OUTDATED
            )
        if row.state is State.UNREAD and row.status not in handed_in:
            return Wait.STATUS
        return None

    def _statuses_that_mean_handed_in(self, rows_with_work: list[Row]) -> set[str]:
        """If all the work in a download has one status, and it is no draft, that is the one."""
        known = {status.text for status in self.store.all(Status)}
        unread = [row for row in rows_with_work if row.state is State.UNREAD]
        statuses = {row.status for row in unread if row.receipt != "-"} or {
            r.status for r in unread
        }
        is_sure = any(row.state is State.HANDED_IN for row in self.rows) or any(
            row.status in known for row in self.rows
        )
        if len(statuses) == 1 and not is_sure:
            self.store.db.add(Status(text=min(statuses)))
            known |= statuses
        return known
