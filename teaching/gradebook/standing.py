"""Where each student stands on a homework: their marks, and whether those are final."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from nbgrader import api
from sqlalchemy import select

from teaching.course.folder import Course
from teaching.gradebook.record import Record

HELD, UNMARKED = "held for review", "waiting for a marker"
CONFLICT, STALE = "changed since a marker marked it", "changed since it was graded"


@dataclass
class Standing:
    """`scores` and `comments` are keyed by "notebook/cell". A score of None is still open."""

    student: str
    name: str
    record: Record
    scores: dict[str, float | None] = field(default_factory=dict)
    comments: dict[str, str] = field(default_factory=dict)
    penalty: float = 0
    seconds_late: float = 0
    pending: str = ""  # Why the total is not final.

    @property
    def total(self) -> float:
        return max(0, sum(score or 0 for score in self.scores.values()) - self.penalty)


def standings(
    course: Course, gradebook: api.Gradebook, homework: str, student: str | None = None
) -> dict[str, Standing]:
    """Everyone who has been graded, or just one student, in a fixed number of queries."""
    submitted, assignment = api.SubmittedAssignment, gradebook.find_assignment(homework)
    chosen = [submitted.assignment_id == assignment.id]
    chosen += [submitted.student_id == student] if student else []
    found, owner = {}, {}
    for work, person in gradebook.db.execute(
        select(submitted, api.Student).join(api.Student).where(*chosen)
    ):
        name = " ".join(filter(None, (person.first_name, person.last_name))) or person.id
        record = Record.load(course, homework, person.id)
        found[person.id] = owner[work.id] = Standing(
            person.id, name, record, seconds_late=work.total_seconds_late
        )

    notebook, grade, comment = api.SubmittedNotebook, api.Grade, api.Comment
    graded = [cell for n in assignment.notebooks for cell in (*n.grade_cells, *n.task_cells)]
    answers = [cell for n in assignment.notebooks for cell in n.solution_cells]
    keys = {cell.id: f"{cell.notebook.name}/{cell.name}" for cell in graded + answers}
    withdrawn = {cell.id for cell in graded if not cell.max_score}

    def rows(*columns: Any, of: Any = None) -> Iterator[tuple[Standing, Any]]:
        query = select(notebook.assignment_id, *columns).select_from(submitted).join(notebook)
        for row in gradebook.db.execute((query.join(of) if of else query).where(*chosen)):
            yield owner[row.assignment_id], row

    for standing, row in rows(notebook.late_submission_penalty):
        standing.penalty += row.late_submission_penalty or 0
    for standing, row in rows(comment.cell_id, comment.manual_comment, of=comment):
        if row.manual_comment:
            standing.comments[keys[row.cell_id]] = row.manual_comment
    marks = grade.score, grade.manual_score, grade.extra_credit, grade.needs_manual_grade
    for standing, row in rows(grade.cell_id, *marks, of=grade):
        if row.cell_id in withdrawn:  # A mark from before it was set to 0 points no longer counts.
            standing.scores[keys[row.cell_id]] = row.extra_credit or 0
        elif row.needs_manual_grade:
            standing.scores[keys[row.cell_id]] = None
            changed = row.manual_score is not None or standing.pending == CONFLICT
            standing.pending = HELD if standing.record.held else CONFLICT if changed else UNMARKED
        else:
            standing.scores[keys[row.cell_id]] = row.score
    return dict(sorted(found.items()))
