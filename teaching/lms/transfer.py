"""Move a student's work to another, or take it out, with its marks."""

import contextlib
from pathlib import Path

from nbgrader import api
from nbgrader.utils import rmtree
from sqlalchemy import update

from teaching.course.errors import CourseError
from teaching.gradebook.store import Store
from teaching.gradebook.tables import Delivery, Run
from teaching.lms.people import People


def move_work(store: Store, people: People, homework: str, holder: str, student: str) -> None:
    """Give one homework's files and marks to another student. If they have some, both are kept."""
    course, submissions = store.course, api.SubmittedAssignment
    assignment = store.gradebook.find_assignment(homework).id
    source, target = (course.folder("submitted", homework, s) for s in (holder, student))
    ours = store.all(submissions, assignment_id=assignment, student_id=holder)
    theirs = store.all(submissions, assignment_id=assignment, student_id=student)
    if ours and theirs:
        if has_marks_by_hand(ours[0]) and has_marks_by_hand(theirs[0]):
            raise CourseError(
                f"{holder} and {student} have both been marked by hand for {homework}. In "
                "Formgrader, clear the marks and comments of the one that should not count."
            )
        drop_submission(store, theirs[0] if has_marks_by_hand(ours[0]) else ours[0])
    store.db.execute(
        update(submissions)
        .filter_by(assignment_id=assignment, student_id=holder)
        .values(student_id=student)
    )
    for delivery in store.all(Delivery, homework=homework, student=holder):
        delivery.student = student
    store.move_later(source, target / holder if target.exists() else target)
    for step in ("autograded", "feedback"):
        if not course.folder(step, homework, student).exists():
            store.move_later(
                course.folder(step, homework, holder), course.folder(step, homework, student)
            )
    store.commit()
    discard_views(store, homework, holder)
    if not people.is_listed(holder) and not has_work(store, holder):
        people.forget(holder, heir=student)
        store.commit()


def has_marks_by_hand(submission: api.SubmittedAssignment) -> bool:
    for notebook in submission.notebooks:
        if any(grade.manual_score is not None or grade.extra_credit for grade in notebook.grades):
            return True
        if any(comment.manual_comment for comment in notebook.comments):
            return True
    return False


def drop_submission(store: Store, submission: api.SubmittedAssignment) -> None:
    """nbgrader's own way commits after each step."""
    for notebook in submission.notebooks:
        store.remove(api.Grade, notebook_id=notebook.id)
        store.remove(api.Comment, notebook_id=notebook.id)
    store.remove(api.SubmittedNotebook, assignment_id=submission.id)
    store.remove(Run, submission=submission.id)
    store.remove(api.SubmittedAssignment, id=submission.id)


def discard_views(store: Store, homework: str, student: str) -> None:
    for step in ("autograded", "feedback"):
        folder = store.course.folder(step, homework, student)
        if folder.exists():
            rmtree(str(folder))
        folder.with_name(f".{folder.name}.json").unlink(missing_ok=True)  # Format 1's record.
        with contextlib.suppress(OSError):
            folder.parent.rmdir()


def has_work(store: Store, student: str) -> bool:
    course = store.course
    folders = (course.folder("submitted", name, student) for name in course.homework())
    return bool(store.all(api.SubmittedAssignment, student_id=student)) or any(
        map(Path.exists, folders)
    )
