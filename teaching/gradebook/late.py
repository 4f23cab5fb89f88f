"""Apply nbgrader's late penalties afresh, since a due date or a mark can change after grading."""

import nbformat
from nbgrader.api import Gradebook, SubmittedAssignment, SubmittedNotebook
from nbgrader.preprocessors import AssignLatePenalties

from teaching.course.folder import Course


def penalise(course: Course, gradebook: Gradebook, homework: str, student: str = "") -> None:
    """For everyone, or just one student."""
    rows = gradebook.db.query(SubmittedNotebook, SubmittedAssignment).join(SubmittedAssignment)
    rows = rows.filter_by(assignment_id=gradebook.find_assignment(homework).id)
    concerned = [
        {"notebook": notebook.name, "student": work.student_id}
        for notebook, work in (rows.filter_by(student_id=student) if student else rows)
        if work.total_seconds_late or notebook.late_submission_penalty
    ]
    gradebook.db.commit()  # The preprocessor opens the gradebook for itself.
    for ids in concerned:
        resources = {"nbgrader": {**ids, "assignment": homework, "db_url": course.folders.db_url}}
        AssignLatePenalties(config=course.config).preprocess(nbformat.v4.new_notebook(), resources)
