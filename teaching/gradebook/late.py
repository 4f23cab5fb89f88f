"""Write the late penalties into nbgrader's own column, since a mark can change after grading."""

from nbgrader import api
from nbgrader.preprocessors import AssignLatePenalties
from sqlalchemy import select

from teaching.gradebook.store import Store
from teaching.gradebook.tables import Lateness


def penalise(store: Store, homework: str) -> None:
    """Without a policy in course.toml, nbgrader's own settings apply, to timestamped work."""
    settings = AssignLatePenalties(config=store.course.config)
    plugin = settings.plugin_class(parent=settings)
    late = {row.student: row for row in store.all(Lateness, homework=homework)}
    work, notebook = api.SubmittedAssignment, api.SubmittedNotebook
    store.db.expire_all()
    assignment = store.gradebook.find_assignment(homework)
    still_owed = {student: (row.share or 0) * assignment.max_score for student, row in late.items()}
    query = select(notebook.id, notebook.late_submission_penalty, work.student_id, work.timestamp)
    query = query.join(work).where(work.assignment_id == assignment.id)
    for key, old, student, timestamp in store.db.execute(query).all():
        if old is None and student not in late:
            continue
        row, lateness = store.db.get_one(notebook, key), late.get(student)
        penalty = None
        if lateness and lateness.share:
            penalty = min(still_owed[student], row.score)
            still_owed[student] -= penalty
        elif lateness and lateness.share is None and lateness.seconds and timestamp:
            penalty = plugin.late_submission_penalty(student, row.score, lateness.seconds)
        row.late_submission_penalty = None if penalty is None else min(max(penalty, 0), row.score)
    store.commit()
