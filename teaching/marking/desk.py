"""What the page asks for, and what it gets back. Each request is one transaction."""

import secrets
import time
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from sqlalchemy import select

from teaching.course.errors import CourseError
from teaching.gradebook import masters
from teaching.gradebook.store import Store
from teaching.gradebook.tables import Build, Seat
from teaching.lms.answers import find_student
from teaching.lms.people import People
from teaching.marking import answers, changes, marks, rubric
from teaching.marking.piles import Pile, Piles
from teaching.marking.questions import questions
from teaching.submission import markup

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
            self.stamp = stamp or ""

    def go(self, place: Place, to: str = "here") -> dict[str, Any]:
        """`to` is "here", "next" or "previous", or "open" for the next that has no mark."""
        if place.question not in self.piles:
            counts = self._open_counts()
            place.question = next(filter(counts.get, counts), next(iter(counts)))
        piles = self.piles[place.question]
        for _ in range(3):
            listed = piles.all()
            pile = self._chosen(listed, place, to)
            if not (pile and piles.check([pile.top])):
                break
            piles.check(piles.marks.all())  # If one was graded again, others may have been.
        self.leases[place.tab] = (pile.content if pile else "", time.time() + LEASE_SECONDS)
        return self._overview(piles, listed) | {"answer": pile and self._shown(piles, pile, listed)}

    def mark(self, place: Place, **given: Any) -> dict[str, Any]:
        piles = self.piles[place.question]
        action = changes.begin(self.store, self.name, place.marker, place.question)
        pile = self._pile(place)
        if piles.check(pile.marks):
            pile = self._pile(place)
        if pile.version != place.version:
            raise changes.Conflict(_why_changed(pile))
        # What is marked as one stays one. A part of it that is marked by itself becomes another.
        batch = pile.top.batch if pile.top.is_ours and not place.alone else None
        changes.mark(action, piles, pile, batch or secrets.token_hex(8), **given)
        self.store.db.commit()
        return self.go(place)

    def item(self, place: Place, **given: Any) -> dict[str, Any]:
        action = changes.begin(self.store, self.name, place.marker, place.question)
        number = changes.item(action, self.piles[place.question].marks, **given)
        self.store.db.commit()
        return self.go(place) | {"item": number}

    def undo(self, place: Place) -> dict[str, Any]:
        place.question, answer = changes.undo(self.store, self.name, place.marker, self.piles)
        self.store.db.commit()
        place.answer, place.alone = answer or place.answer, False
        return self.go(place)

    def find(self, place: Place, student: str) -> dict[str, Any]:
        student = find_student(People(self.store), student.strip(), other_than=set())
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
            return {"names": [self._names(mark.student)[0] for mark in pile.marks[:50]]}
        whole = self.piles[place.question].answer(pile.top).whole
        return {"notebook": answers.as_html(whole, self._names(pile.top.student))}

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

    def _open_counts(self) -> dict[str, int]:
        counts = marks.open_counts(self.store, [piles.marks.cell for piles in self.piles.values()])
        return {key: counts.get(piles.marks.cell, 0) for key, piles in self.piles.items()}

    def _overview(self, piles: Piles, listed: list[Pile]) -> dict[str, Any]:
        question, counts = piles.question, self._open_counts()
        uses: Counter[int] = Counter()
        for pile in listed:
            for number in (pile.top.is_ours and pile.top.items) or ():
                uses[number] += len(pile.marks)
        return {
            "questions": [
                {"key": q.key, "title": q.title, "written": q.is_written, "open": counts[q.key]}
                for q in (other.question for other in self.piles.values())
            ],
            "question": {
                name: getattr(question, name) for name in ("key", "points", "wording", "guide")
            },
            "rubric": [
                {"id": i.id, "points": i.points, "text": i.text, "uses": uses[i.id]}
                | {"html": markup.render(i.text)}
                for i in piles.marks.rubric()
            ],
            "total": sum(len(pile.marks) for pile in listed),
            "open": counts[question.key],
        }

    def _shown(self, piles: Piles, pile: Pile, listed: list[Pile]) -> dict[str, Any]:
        top = pile.top
        answer, names = piles.answer(top), self._names(top.student)
        how = piles.marks.snapshot(top)["how"] or {}
        twins = (p.top for p in listed if p.content == pile.content and p.top.score is not None)
        twin = next((mark for mark in twins if not mark.is_open), None)
        held = piles.marks.records([top])[0].held
        is_flagged = top.is_open and top.score is not None
        return _given(top) | {
            "id": top.grade,
            "version": pile.version,
            "count": len(pile.marks),
            "html": answers.as_html(answer.own, names),
            "elsewhere": answers.as_html(answer.elsewhere, names),
            "documents": [path.suffix for path in answer.documents],
            "held": [answers.without_names(reason, names) for reason in held],
            "automatic": top.automatic,
            "open": top.is_open,
            "marker": how.get("marker"),
            "earlier": answers.without_names(how["answer"], names) if is_flagged and how else None,
            "twin": _given(twin) if twin and top.is_open else None,
        }

    def _names(self, student: str) -> list[str]:
        row = self.store.gradebook.find_student(student)
        name = " ".join(filter(None, (row.first_name, row.last_name)))
        return list(filter(None, (name, student, row.email)))


def _has(pile: Pile, grade: str) -> bool:
    return any(mark.grade == grade for mark in pile.marks)


def _holding(listed: list[Pile], place: Place) -> Pile | None:
    pile = next((pile for pile in listed if _has(pile, place.answer)), None)
    if pile and place.alone:
        return Pile(pile.content, [mark for mark in pile.marks if mark.grade == place.answer])
    return pile


def _given(mark: marks.Mark) -> dict[str, Any]:
    items = mark.items if mark.is_ours else []
    is_free = bool(mark.adjustment) or not mark.is_ours
    return {"score": mark.score, "free": is_free, "items": items, "comment": mark.comment or ""}


def _why_changed(pile: Pile) -> str:
    top = pile.top
    if top.is_ours and not top.is_open:
        return f"{top.marker} has just marked this answer. Yours was not saved: look again."
    return "This answer or its mark was changed elsewhere. Yours was not saved: look again."
