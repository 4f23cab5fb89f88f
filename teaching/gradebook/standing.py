"""Where each student stands on a homework: their marks, and whether those are final."""

import enum
from dataclasses import dataclass, field
from typing import Any

from nbgrader import api
from sqlalchemy import select

from teaching.course.homework import Homework
from teaching.gradebook.record import Choice, Record, decisions, records
from teaching.gradebook.store import Store
from teaching.gradebook.tables import Item, Lateness, Marking, Seat
from teaching.submission import files

ADJUSTMENT = "An adjustment to the sum of these."


class Wait(enum.Enum):
    """Why a mark is not final."""

    UNGRADED = "not graded yet"
    STALE = "changed since it was graded"
    UNCLAIMED = "not matched to a student on the sheet"
    CONTESTED = "one of two submissions for the same student"
    DRAFT = "a draft that was not handed in"
    GONE = "not the submission that the sheet describes"
    OUTDATED = "changed in the LMS since it was downloaded"
    STATUS = "in a state that the LMS names in another language"
    HELD = "held for review"
    NEVER_GOT = "from an edition in which a question was missing or different"
    CHANGED = "changed since a marker marked it"
    LATE = "perhaps late, by an amount that is not known"
    UNMARKED = "waiting for a marker"


@dataclass
class Standing:
    """Cells go by their keys. A score of None is still open."""

    student: str
    name: str
    record: Record
    scores: dict[str, float | None] = field(default_factory=dict)
    extra_credit: dict[str, float] = field(default_factory=dict)
    comments: dict[str, str] = field(default_factory=dict)
    flagged: list[str] = field(default_factory=list)  # Marked by hand, and changed since.
    omitted: list[str] = field(default_factory=list)  # Never got, and decided not to count.
    scale: float = 1  # What the other questions are multiplied by, to make up for those.
    rubric: dict[str, list[tuple[float, str]]] = field(default_factory=dict)  # Points and text.
    unused: dict[str, list[tuple[float, str]]] = field(default_factory=dict)  # Its other items.
    penalty: float = 0
    late: Lateness | None = None
    wait: Wait | None = None

    @property
    def earned(self) -> float:
        marks = sum(score or 0 for score in self.scores.values())
        return self.scale * marks + sum(self.extra_credit.values())

    @property
    def total(self) -> float:
        return max(0, self.earned - self.penalty)


def why_not_final(
    standing: Standing, homework: Homework, files_now: str | None, seats: list[Seat] | None
) -> Wait | None:
    """The one place that decides whether a mark is final.

    `files_now` is the digest of the student's folder, if there is one. `seats` are the rows of the
    current sheet that this work belongs to, or None if the homework has no sheet.
    """
    record = standing.record
    if not standing.scores:
        return Wait.UNGRADED
    if record.files and files_now and (record.files, record.tests) != (files_now, homework.tests):
        return Wait.STALE
    if seats == []:
        return Wait.UNCLAIMED
    for seat in seats or []:
        if seat.wait:
            return Wait[seat.wait]
    still_open = {key for key, score in standing.scores.items() if score is None}
    if still_open and record.held:
        return Wait.HELD
    if still_open & set(record.never_got):
        return Wait.NEVER_GOT
    if standing.flagged:
        return Wait.CHANGED
    if standing.late and standing.late.doubt:
        return Wait.LATE
    return Wait.UNMARKED if still_open else None


def standings(store: Store, homework: Homework) -> dict[str, Standing]:
    """Everyone who has handed in or has been graded, in a fixed number of queries."""
    folders, recorded = store.course.submissions(homework.name), records(store, homework.name)
    student = api.Student
    names = {
        row.id: " ".join(filter(None, (row.first_name, row.last_name)))
        for row in store.db.execute(select(student.id, student.first_name, student.last_name))
    }
    everyone = {
        key: Standing(key, names.get(key) or key, recorded.get(key, Record()))
        for key in sorted(folders.keys() | recorded.keys())
    }
    _read_marks(store, homework, everyone)
    sheet = store.all(Seat, homework=homework.name)
    seats: dict[str | None, list[Seat]] = {key: [] for key in everyone}
    for seat in sheet:
        seats.setdefault(seat.holder, []).append(seat)
    for key, standing in everyone.items():
        files_now = files.digest(files.in_folder(folders[key])) if key in folders else None
        standing.wait = why_not_final(standing, homework, files_now, seats[key] if sheet else None)
    return everyone


def _read_marks(store: Store, homework: Homework, everyone: dict[str, Standing]) -> None:
    assignment = store.gradebook.find_assignment(homework.name)
    work, notebook = api.SubmittedAssignment, api.SubmittedNotebook
    graded = [cell for n in assignment.notebooks for cell in n.grade_cells + n.task_cells]
    answers = [cell for n in assignment.notebooks for cell in n.solution_cells]
    keys = {cell.id: f"{cell.notebook.name}/{cell.name}" for cell in graded + answers}
    points = {keys[cell.id]: cell.max_score for cell in graded}
    decided = decisions(store, homework.name)

    def rows(table: Any, *columns: Any) -> Any:
        query = select(work.student_id, *columns).select_from(work).join(notebook)
        if table is not notebook:
            query = query.join(table)
        return store.db.execute(query.where(work.assignment_id == assignment.id))

    items = {item.id: item for item in store.all(Item, homework=homework.name, removed=False)}
    columns = Marking.grade, Marking.score, Marking.items
    markings = {row.grade: row for row in store.db.execute(select(*columns))}
    for student, penalty in rows(notebook, notebook.late_submission_penalty):
        everyone[student].penalty += penalty or 0
    for student, cell, text in rows(api.Comment, api.Comment.cell_id, api.Comment.manual_comment):
        if text:
            everyone[student].comments[keys[cell]] = text
    for row in rows(api.Grade, *api.Grade.__table__.columns):
        standing, key = everyone[row.student_id], keys[row.cell_id]
        if row.extra_credit:
            standing.extra_credit[key] = row.extra_credit
        if not points[key]:  # Withdrawn. A mark from before it was set to 0 no longer counts.
            standing.scores[key] = 0
        elif row.needs_manual_grade:
            standing.scores[key] = None
            if row.manual_score is not None or row.auto_score is not None:
                standing.flagged.append(key)
        elif row.manual_score is not None:
            standing.scores[key] = row.manual_score
            marking = markings.get(row.id)
            if marking and marking.score == row.manual_score:
                used = [(items[n].points, items[n].text) for n in marking.items if n in items]
                rest = round(row.manual_score - sum(worth for worth, _ in used), 6)
                if used and rest:  # The marker typed a mark, or the sum was out of range.
                    used.append((rest, ADJUSTMENT))
                standing.rubric[key] = used
                others = (i for i in items.values() if i.key == key and i.id not in marking.items)
                standing.unused[key] = [(item.points, item.text) for item in others]
        else:
            standing.scores[key] = row.auto_score
            if key in standing.record.never_got and decided.get(key) is Choice.OMIT:
                standing.omitted.append(key)
    for standing in everyone.values():
        left = sum(points.values()) - sum(points[key] for key in standing.omitted)
        if standing.omitted and left:
            standing.scale = sum(points.values()) / left
            standing.penalty *= standing.scale
    for late in store.all(Lateness, homework=homework.name):
        if late.student in everyone:
            everyone[late.student].late = late
            if late.share is not None:
                everyone[late.student].penalty = late.share * sum(points.values())
