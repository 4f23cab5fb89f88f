"""Apply nbgrader's late penalties afresh, since a due date or a mark can change after grading."""

from nbgrader import api
from nbgrader.preprocessors import AssignLatePenalties
from sqlalchemy import select

from teaching.gradebook.store import Store


def penalise(store: Store, homework: str) -> None:
    settings = AssignLatePenalties(config=store.course.config)
    policy = settings.plugin_class(parent=settings)
    work, notebook = api.SubmittedAssignment, api.SubmittedNotebook
    store.db.expire_all()
    query = (
        select(notebook, work)
        .join(work)
        .where(work.assignment_id == store.gradebook.find_assignment(homework).id)
        .where(work.timestamp.is_not(None) | notebook.late_submission_penalty.is_not(None))
    )
    for row, submission in store.db.execute(query).all():
        penalty = None
        if seconds := submission.total_seconds_late:
            penalty = policy.late_submission_penalty(submission.student_id, row.score, seconds)
        row.late_submission_penalty = None if penalty is None else min(max(penalty, 0), row.score)
    store.commit()
