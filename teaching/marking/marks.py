"""Read and write marks, in nbgrader's tables. The caller commits, or rolls back."""

import math
from typing import Any, NamedTuple

from nbgrader import api
from sqlalchemy import Double, String, bindparam, delete, func, insert, select, update

from teaching.course.errors import CourseError
from teaching.gradebook.record import COMMENTS, GRADES, NOTEBOOKS, RUNS, SUBMISSIONS, Record
from teaching.gradebook.store import Store
from teaching.gradebook.tables import Item, Marking
from teaching.marking.questions import Question

MOST_CHARACTERS = 10_000  # Of a comment or an item.
MARKINGS = Marking.metadata.tables[Marking.__tablename__]


class Mark(NamedTuple):
    """One student's rows for one question. The last six are None without a Marking."""

    grade: str
    student: str
    submission: str
    comment_id: str | None
    automatic: float | None
    score: float | None
    is_open: bool
    comment: str | None
    score_then: float | None
    items: list[int] | None
    adjustment: float | None
    marker: str | None
    time: float | None
    batch: str | None

    @property
    def is_ours(self) -> bool:
        """Whether it stands as it was given here. Formgrader may have changed it since."""
        return self.batch is not None and self.score == self.score_then

    @property
    def state(self) -> tuple[Any, ...]:
        """It changes with anything that a marker does to this one mark, but not with an item."""
        given = (self.batch, self.time) if self.is_ours else self.score
        return given, self.automatic, self.is_open, self.comment or ""


class Marks:
    """Those of one question."""

    def __init__(self, store: Store, homework: str, question: Question):
        self.store, self.db, self.homework, self.question = store, store.db, homework, question
        notebook = store.gradebook.find_notebook(question.master.title, homework)
        graded = {cell.name: cell.id for cell in notebook.grade_cells + notebook.task_cells}
        commented = {cell.name: cell.id for cell in notebook.solution_cells + notebook.task_cells}
        self.cell = graded[question.name]
        grade, comment, marking = GRADES.c, COMMENTS.c, MARKINGS.c
        beside = comment.cell_id == commented.get(question.answer)
        self.query = (
            select(grade.id, SUBMISSIONS.c.student_id, SUBMISSIONS.c.id, comment.id)
            .add_columns(grade.auto_score, grade.manual_score, grade.needs_manual_grade)
            .add_columns(comment.manual_comment, marking.score, marking["items"])
            .add_columns(marking.adjustment, marking.marker, marking.time, marking.batch)
            .select_from(GRADES.join(NOTEBOOKS).join(SUBMISSIONS))
            .outerjoin(COMMENTS, beside & (comment.notebook_id == grade.notebook_id))
            .outerjoin(MARKINGS, marking.grade == grade.id)
            .where(grade.cell_id == self.cell)
        )

    def all(self) -> list[Mark]:
        return list(map(Mark._make, self.db.connection().execute(self.query).all()))

    def some(self, grades: list[str]) -> list[Mark]:
        query = self.query.where(GRADES.c.id.in_(grades)).order_by(GRADES.c.id)
        return list(map(Mark._make, self.db.connection().execute(query).all()))

    def records(self, marks: list[Mark]) -> list[Record]:
        wanted = RUNS.c.submission.in_([mark.submission for mark in marks])
        found = {row.submission: row.record for row in self.db.execute(select(RUNS).where(wanted))}
        return [Record(**found.get(mark.submission, {})) for mark in marks]

    def rubric(self) -> list[Item]:
        return self.store.all(Item, homework=self.homework, key=self.question.key, removed=False)

    def worth(self, items: list[int], adjustment: float, rubric: list[Item]) -> float:
        earned = sum(item.points for item in rubric if item.id in items) + adjustment
        return round(min(max(earned, 0), self.question.points), 6)

    def snapshot(self, mark: Mark) -> dict[str, Any]:
        """All that `write` changes, in the form that it takes."""
        row = self.db.execute(select(MARKINGS).filter_by(grade=mark.grade)).mappings().first()
        marking = dict(row) if row and mark.is_ours else None
        return {"score": mark.score, "open": mark.is_open, "comment": mark.comment, "how": marking}

    def write(self, marks: list[Mark], new: dict[str, Any]) -> None:
        """If `new` says how its score came about, that is worked out from today's rubric."""
        score, how = new["score"], new["how"]
        if how and score is not None:
            score = self.worth(how["items"], how["adjustment"], self.rubric())
        ids = [mark.grade for mark in marks]
        columns = {"manual_score": score, "needs_manual_grade": new["open"]}
        self.db.execute(update(GRADES).where(GRADES.c.id.in_(ids)).values(columns))
        commented = COMMENTS.c.id.in_([mark.comment_id for mark in marks])
        self.db.execute(update(COMMENTS).where(commented).values(manual_comment=new["comment"]))
        self.db.execute(delete(MARKINGS).where(MARKINGS.c.grade.in_(ids)))
        if how:
            self.db.execute(insert(MARKINGS), [how | {"grade": id, "score": score} for id in ids])

    def follow_the_rubric(self) -> None:
        """After an item has changed. A mark that is flagged stays so."""
        self.db.flush()
        rubric, changed = self.rubric(), []
        for mark in self.all():
            if mark.is_ours and mark.score is not None:
                score = self.worth(mark.items or [], mark.adjustment or 0, rubric)
                if score != mark.score:
                    changed.append({"row": mark.grade, "new": score})
        if changed:
            row, new = bindparam("row", type_=String), bindparam("new", type_=Double)
            connection = self.db.connection()
            connection.execute(
                update(GRADES).where(GRADES.c.id == row).values(manual_score=new), changed
            )
            connection.execute(
                update(MARKINGS).where(MARKINGS.c.grade == row).values(score=new), changed
            )


def open_counts(store: Store, cells: list[str]) -> dict[str, int]:
    query = select(api.Grade.cell_id, func.count()).where(api.Grade.cell_id.in_(cells))
    query = query.where(api.Grade.needs_manual_grade).group_by(api.Grade.cell_id)
    return {row[0]: row[1] for row in store.db.execute(query)}


def points(typed: object, least: float, most: float) -> float:
    try:
        value = float(str(typed).replace(",", ".").replace("−", "-"))
    except ValueError:
        value = math.nan
    if not least <= value <= most:
        raise CourseError(f"{typed!s:.20} is not a number from {least:g} to {most:g}.")
    return value


def text(typed: object) -> str:
    if not isinstance(typed, str) or len(typed) > MOST_CHARACTERS:
        raise CourseError(f"A comment is text of at most {MOST_CHARACTERS:,} characters.")
    return typed.encode(errors="replace").decode().strip()
