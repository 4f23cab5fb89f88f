"""Record a homework's cells in nbgrader's tables, keeping the marks that they already hold.

nbgrader's own SaveCells refuses a new cell once anyone has handed in. Here every submission gets
an unmarked row for it. Nothing is committed.
"""

import json

from nbformat import NotebookNode
from nbgrader import api, utils

from teaching.course import cells
from teaching.course.errors import CourseError
from teaching.gradebook.store import Store

# The rows that each submission has for a cell of each kind.
MARKS = {
    api.GradeCell: [api.Grade],
    api.SolutionCell: [api.Comment],
    api.TaskCell: [api.Grade, api.Comment],
    api.SourceCell: [],
}


def register(store: Store, homework: str, masters: dict[str, NotebookNode]) -> None:
    """`masters` has each notebook by title, with blank answers and whole tests."""
    assignment = next(iter(store.all(api.Assignment, name=homework)), None)
    if assignment is None:
        assignment = api.Assignment(homework, course_id=store.gradebook.course_id)
        store.db.add(assignment)
    known = {notebook.name: notebook for notebook in assignment.notebooks}
    for title in known.keys() - masters.keys():
        if assignment.submissions:
            raise CourseError(
                f"{title}.ipynb has been graded, so put it back in source/{homework}."
            )
        _update(store, known[title], [])
        store.db.delete(known[title])
    for title, master in masters.items():
        notebook = known.get(title) or api.Notebook(name=title, assignment=assignment)
        notebook.kernelspec = json.dumps(master.metadata.get("kernelspec", {}))
        store.db.add(notebook)
        _update(store, notebook, master.cells)
    store.db.flush()
    store.db.expire_all()


def _update(store: Store, notebook: api.Notebook, listed: list[NotebookNode]) -> None:
    old = notebook.grade_cells + notebook.solution_cells + notebook.task_cells
    unused = {(type(row), row.name): row for row in old + notebook.source_cells}
    for cell in listed:
        for kind, columns in _rows(cell).items():
            row = unused.pop((kind, cells.name(cell)), None)
            if row is not None:
                for column, value in columns.items():
                    setattr(row, column, value)
                continue
            row = kind(name=cells.name(cell), notebook=notebook, **columns)
            store.db.add(row)
            store.db.flush()
            for submission in notebook.submissions:
                store.db.add_all(mark(cell_id=row.id, notebook=submission) for mark in MARKS[kind])
    for (kind, name), row in unused.items():
        for table in MARKS[kind]:
            for mark in store.all(table, cell_id=row.id):
                if _is_by_hand(mark):
                    raise CourseError(
                        f"The cell {name!r} has gone from {notebook.name}.ipynb, but a marker has "
                        "marked it. Put the cell back with that id, and give it 0 points if it "
                        "should not count."
                    )
                store.db.delete(mark)
        store.db.delete(row)


def _is_by_hand(mark: api.Grade | api.Comment) -> bool:
    if isinstance(mark, api.Grade):
        return mark.manual_score is not None or bool(mark.extra_credit)
    return bool(mark.manual_comment)


def _rows(cell: NotebookNode) -> dict[type, dict[str, object]]:
    """The columns of each row that nbgrader keeps for this cell."""
    rows: dict[type, dict[str, object]] = {}
    scored = {"max_score": cells.points(cell), "cell_type": cell.cell_type}
    if utils.is_grade(cell):
        rows[api.GradeCell] = scored
    if utils.is_solution(cell):
        rows[api.SolutionCell] = {}
    if utils.is_task(cell):
        rows[api.TaskCell] = scored
    if rows or utils.is_locked(cell):
        rows[api.SourceCell] = {
            "cell_type": cell.cell_type,
            "locked": utils.is_locked(cell),
            "source": cell.source,
            "checksum": cells.tags(cell).get("checksum"),
        }
    return rows
