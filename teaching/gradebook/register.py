"""Record a homework's cells in the gradebook, keeping the marks that it already holds."""

import json

from nbformat import NotebookNode
from nbgrader import api, utils

from teaching.course import cells
from teaching.course.errors import CourseError


def register(gradebook: api.Gradebook, homework: str, title: str, master: NotebookNode) -> None:
    """Bring one notebook's rows up to date, in one transaction.

    nbgrader's SaveCells refuses a new cell once anyone has submitted. Here every submission gets
    an unmarked row for it, so no mark is final until the next grading run.
    """
    gradebook.update_or_create_assignment(homework)
    kernelspec = json.dumps(master.metadata.get("kernelspec", {}))
    notebook = gradebook.update_or_create_notebook(title, homework, kernelspec=kernelspec)
    db = gradebook.db
    old = [*notebook.grade_cells, *notebook.solution_cells, *notebook.task_cells]
    unused = {(type(row), row.name): row for row in [*old, *notebook.source_cells]}
    for cell in master.cells:
        for kind, columns in _rows(cell):
            row = unused.pop((kind, cells.name(cell)), None)
            if row is None:
                db.add(row := kind(name=cells.name(cell), notebook=notebook, **columns))
                db.flush()
                for submission in notebook.submissions:
                    db.add_all(
                        mark(cell_id=row.id, notebook=submission) for mark in _MARKS.get(kind, ())
                    )
            for column, value in columns.items():
                setattr(row, column, value)
    for (kind, name), row in unused.items():
        for mark in (
            m for k in _MARKS.get(kind, ()) for m in db.query(k).filter_by(cell_id=row.id)
        ):
            if (
                mark.manual_score is not None
                if isinstance(mark, api.Grade)
                else mark.manual_comment
            ):
                db.rollback()
                raise CourseError(
                    f"The cell {name!r} has gone from {homework}, but a marker has marked it. "
                    "Put the cell back with that id, and give it 0 points if it should not count."
                )
            db.delete(mark)
        db.delete(row)
    db.commit()


_MARKS = {
    api.GradeCell: [api.Grade],
    api.SolutionCell: [api.Comment],
    api.TaskCell: [api.Grade, api.Comment],
}


def _rows(cell: NotebookNode) -> list[tuple[type, dict[str, object]]]:
    scored = {"max_score": cells.points(cell), "cell_type": cell.cell_type}
    source = {
        "cell_type": cell.cell_type,
        "locked": utils.is_locked(cell),
        "source": cell.source,
        "checksum": cells.tags(cell).get("checksum"),
    }
    wanted = [
        (utils.is_grade(cell), api.GradeCell, scored),
        (utils.is_solution(cell), api.SolutionCell, {}),
        (utils.is_task(cell), api.TaskCell, scored),
        (
            cells.is_graded(cell) or cells.is_answer(cell) or source["locked"],
            api.SourceCell,
            source,
        ),
    ]
    return [(kind, columns) for applies, kind, columns in wanted if applies]
