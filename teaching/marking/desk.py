"""What the page asks for, and what it gets back. Each request is one transaction."""

import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from sqlalchemy import select

from teaching.course.errors import CourseError
from teaching.gradebook import masters
from teaching.gradebook.store import Store
from teaching.gradebook.tables import Build, Seat
from teaching.lms import names
from teaching.lms.answers import find_student
from teaching.lms.people import People
from teaching.marking import answers, changes, marks, replies, rubric
from teaching.marking.piles import Pile, Piles
from teaching.marking.questions import Question, questions

LEASE_SECONDS = 300  # For so long, others are not sent to the answer that a marker has open.


@dataclass
class Place:
    """Where one tab of one marker's browser is."""

    tab: str
    marker: str
    question: str = ""
    answer: str = ""  # The id of a grade in the pile.
    alone: bool = False  # That one student's, and not the whole pile.
    version: str = ""


class Desk:
    """`go`, `mark`, `item`, `undo`, `find` and `reveal` each answer one kind of request."""

    def __init__(self, store: Store, homework: str):
        self.store, self.name, self.stamp = store, homework, ""
        self.leases: dict[str, tuple[str, float]] = {}  # By tab: a content, and until when.
        self.catch_up()

    def catch_up(self) -> None:
        """The homework may have been built again since the last request."""
        self.store.db.expire_all()
        stamp = self.store.db.scalar(select(Build.stamp).filter_by(homework=self.name))
        if stamp != self.stamp:
            homework = masters.load(self.store, self.name)
            self.piles: dict[str, Piles] = {}
            for key, question in questions(self.store.course, homework).items():
                rubric.start(self.store, self.name, question)
                self.piles[key] = Piles(marks.Marks(self.store, self.name, question))
                if question.is_written:
                    self.piles[key].all()
            if not self.piles:
                raise CourseError(
                    f"No cell of {self.name} has points, so there is nothing to mark."
                )
            self.stamp = stamp or ""

    def go(self, place: Place, to: str = "here") -> dict[str, Any]:
        """`to` is "here", "next" or "previous", or "open" for the next that has no mark."""
        if place.question not in self.piles:
            counts = self._open_counts()
            place.question = next(filter(counts.get, counts), next(iter(counts))).key
        piles = self.piles[place.question]
        for _ in range(3):
            listed = piles.all()
            pile = self._chosen(listed, place, to)
            if not (pile and piles.check([pile.top])):
                break
            piles.check(piles.marks.all())  # If one was graded again, others may have been.
        self.leases[place.tab] = (pile.content if pile else "", time.time() + LEASE_SECONDS)
        alone = place.alone and to == "here" and bool(pile and pile.top.grade == place.answer)
        answer = pile and replies.shown(piles, pile, listed)
        return replies.overview(piles, listed, self._open_counts()) | {
            "answer": answer,
            "alone": alone,
        }

    def mark(self, place: Place, **given: Any) -> dict[str, Any]:
        piles = self.piles[place.question]
        action = changes.begin(self.store, self.name, place.marker, place.question)
        pile = self._pile(place)
        if piles.check(pile.marks):
            pile = self._pile(place)
        if pile.version != place.version:
            raise changes.Conflict(_why_changed(pile))
        changes.mark(action, piles, pile, place.alone, **given)
        self.store.db.commit()
        return self.go(place)

    def item(self, place: Place, **given: Any) -> dict[str, Any]:
        action = changes.begin(self.store, self.name, place.marker, place.question)
        number = changes.item(action, self.piles[place.question].marks, **given)
        self.store.db.commit()
        return self.go(place) | {"item": number}

    def undo(self, place: Place) -> dict[str, Any]:
        action = changes.undo(self.store, self.name, place.marker, self.piles)
        place.question = action.key
        if "grades" in action.change:
            place.answer, place.alone = action.change["grades"][0], action.change["alone"]
        self.store.db.commit()
        return self.go(place)

    def find(self, place: Place, student: str) -> dict[str, Any]:
        people, words = People(self.store), set(names.words(student))
        fitting = [s for s in people.students if words <= set(names.words(people.name(s)))]
        if student in people.students or len(fitting) != 1:  # One word will do, if it is clear.
            fitting = [find_student(people, student.strip(), other_than=set())]
        student = fitting[0]
        seats = self.store.all(Seat, homework=self.name, student=student)
        holder = (seats and seats[0].holder) or student
        found = [mark for mark in self.piles[place.question].marks.all() if mark.student == holder]
        if not found:
            raise CourseError(f"{student} has no graded work for {self.name}.")
        place.answer, place.alone = found[0].grade, True
        return self.go(place)

    def reveal(self, place: Place, what: str) -> dict[str, Any]:
        """The "names" in a pile, or the "notebook" on top of it."""
        pile = self._pile(place)
        if what == "names":
            return {
                "names": [replies.names(self.store, mark.student)[0] for mark in pile.marks[:50]]
            }
        whole = self.piles[place.question].answer(pile.top).whole
        return {"notebook": answers.as_html(whole, replies.names(self.store, pile.top.student))}

    def document(self, place: Place, number: int) -> Path:
        return self.piles[place.question].answer(self._pile(place).top).documents[number]

    def _pile(self, place: Place) -> Pile:
        pile = _holding(self.piles[place.question].all(), place)
        if pile is None:
            raise changes.Conflict("That submission has been taken back.")
        return pile

    def _chosen(self, listed: list[Pile], place: Place, to: str) -> Pile | None:
        here = _holding(listed, place)
        if here and to == "here":
            return here
        at = next((k for k, pile in enumerate(listed) if _has(pile, place.answer)), -1)
        if listed and to in ("next", "previous"):
            return listed[(at + 1 if to == "next" else max(at, 0) - 1) % len(listed)]
        waiting = [pile for pile in listed[at + 1 :] + listed[: at + 1] if pile.top.is_open]
        now = time.time()
        taken = {c for tab, (c, until) in self.leases.items() if tab != place.tab and until > now}
        return next(iter([pile for pile in waiting if pile.content not in taken] or waiting), None)

    def _open_counts(self) -> dict[Question, int]:
        counts = marks.open_counts(self.store, [piles.marks.cell for piles in self.piles.values()])
        return {piles.question: counts.get(piles.marks.cell, 0) for piles in self.piles.values()}


def _has(pile: Pile, grade: str) -> bool:
    return any(mark.grade == grade for mark in pile.marks)


def _holding(listed: list[Pile], place: Place) -> Pile | None:
    pile = next((pile for pile in listed if _has(pile, place.answer)), None)
    if pile and place.alone:
        return Pile(pile.content, [mark for mark in pile.marks if mark.grade == place.answer])
    return pile


def _why_changed(pile: Pile) -> str:
    top = pile.top
    if top.is_ours and not top.is_open:
        return f"{top.marker} has just marked this answer. Yours was not saved: look again."
    return "This answer or its mark was changed elsewhere. Yours was not saved: look again."
