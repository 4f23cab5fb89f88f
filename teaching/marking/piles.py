"""The answers to one question. Identical ones with the same mark lie in one pile."""

from collections import defaultdict
from dataclasses import dataclass
from typing import Any, NamedTuple

from teaching.course.disk import digest
from teaching.gradebook.record import Record
from teaching.marking import answers
from teaching.marking.marks import Mark, Marks
from teaching.marking.order import by_likeness


@dataclass
class Pile:
    content: str
    marks: list[Mark]

    @property
    def top(self) -> Mark:
        return self.marks[0]

    @property
    def version(self) -> str:
        """A marker may change a pile only while it is as they saw it."""
        return digest(self.content, self.top.state, sorted(mark.grade for mark in self.marks))


class Known(NamedTuple):
    basis: tuple[Any, ...]  # Of the graded work from which `content` was read.
    content: str
    is_held: bool


class Piles:
    """Marks are read afresh each time, since others change them. The answers are remembered."""

    def __init__(self, marks: Marks):
        self.marks, self.question = marks, marks.question
        self.known: dict[str, Known] = {}  # By the id of the grade.
        self.places: dict[str, int] = {}  # Of each content, in the order of marking.

    def all(self) -> list[Pile]:
        marks = self.marks.all()
        self.check([mark for mark in marks if mark.grade not in self.known])
        together = defaultdict(list)
        for mark in marks:
            together[self.known[mark.grade].content, mark.state].append(mark)
        piles = [Pile(content, listed) for (content, _), listed in together.items()]
        return sorted(piles, key=self._place)

    def _place(self, pile: Pile) -> tuple[bool, int, str]:
        return self.known[pile.top.grade].is_held, self.places[pile.content], pile.top.grade

    def answer(self, mark: Mark) -> answers.Answer:
        course = self.marks.store.course
        graded = course.folder("autograded", self.marks.homework, mark.student)
        return answers.read(graded, self.question)

    def check(self, marks: list[Mark]) -> bool:
        """Read any of these that is new, or has been graded again. Returns whether one was."""
        texts: dict[str, str] = {}
        for mark, record in zip(marks, self.marks.records(marks), strict=True):
            basis = self._basis(record)
            if mark.grade not in self.known or self.known[mark.grade].basis != basis:
                answer = self.answer(mark)
                # Held work may lie in files that are not shown, so it is identical to no other.
                content = mark.grade + digest(basis) if record.held else answer.content
                self.known[mark.grade] = Known(basis, content, bool(record.held))
                texts[content] = answer.text
        new = sorted(texts.keys() - self.places.keys())
        for position in by_likeness([texts[content] for content in new]):
            self.places[new[position]] = len(self.places)
        return bool(texts)

    def _basis(self, record: Record) -> tuple[Any, ...]:
        return record.files, record.grader, record.basis.get(self.question.key)
