"""Move a student's work to another, or take it out, with its marks."""

import contextlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from nbgrader import api
from nbgrader.utils import rmtree
from sqlalchemy import update

from teaching.course.errors import CourseError
from teaching.gradebook.store import Store
from teaching.gradebook.tables import Delivery, Run
from teaching.lms.people import People


def move_work(store: Store, people: People, homework: str, holder: str, student: str) -> None:
    """Give one homework's files and marks to another student, who has no files of their own."""
    course, submissions = store.course, api.SubmittedAssignment
    assignment = store.gradebook.find_assignment(homework).id
    source, target = (course.folder("submitted", homework, s) for s in (holder, student))
    for left_over in store.all(submissions, assignment_id=assignment, student_id=student):
        if has_marks_by_hand(left_over):  # Its files were deleted by hand.
            raise CourseError(f"{student} has marks for {homework} already. Clear those first.")
        drop_submission(store, left_over)
    store.db.flush()
    store.db.execute(
        update(submissions)
        .filter_by(assignment_id=assignment, student_id=holder)
        .values(student_id=student)
    )
    for delivery in store.all(Delivery, homework=homework, student=holder):
        delivery.student = student
    store.move_later(source, target)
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


def marks_by_hand(store: Store, homework: str, student: str) -> dict[str, Any]:
    """By cell: the score, the extra credit, the comment, and the basis that they were given on."""
    found = {}
    for key, grade, comment, run in _marks(store, homework, student):
        basis = run.record["marked_on" if grade.needs_manual_grade else "basis"].get(key)
        if basis and grade.manual_score is not None:
            text = comment.manual_comment if comment else None
            found[key] = [grade.manual_score, grade.extra_credit, text, basis]
    return found


def restore_marks(store: Store, homework: str, student: str, marks: dict[str, Any]) -> None:
    """Where other work has been on show since. The next run finds them to stand again."""
    for key, grade, comment, run in _marks(store, homework, student):
        if key in marks and marks[key][-1] != run.record["basis"].get(key):
            grade.manual_score, grade.extra_credit, text, basis = marks[key]
            grade.needs_manual_grade = True
            if comment:
                comment.manual_comment = text
            run.record = run.record | {"marked_on": run.record["marked_on"] | {key: basis}}


def _marks(store: Store, homework: str, student: str) -> Iterator[tuple[str, Any, Any, Run]]:
    assignment = store.gradebook.find_assignment(homework).id
    for work in store.all(api.SubmittedAssignment, assignment_id=assignment, student_id=student):
        run = store.db.get(Run, work.id)
        for notebook in work.notebooks if run else ():
            comments = {comment.name: comment for comment in notebook.comments}
            for grade in notebook.grades:
                assert run
                yield f"{notebook.name}/{grade.name}", grade, comments.get(grade.name), run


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
