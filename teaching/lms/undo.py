"""Take back the last download and sheet that a homework was given."""

import itertools

from nbgrader import api

from teaching.course.errors import CourseError
from teaching.gradebook.store import Store
from teaching.gradebook.tables import Alias, Delivery, Intake, Person, SavedSheet, Seat
from teaching.lms import formats, transfer
from teaching.lms.people import People
from teaching.lms.seating import Seating


def undo(store: Store, homework: str, force: bool = False) -> str:
    """Returns the names of the files that were taken back. Students' files are set aside."""
    intakes = store.all(Intake, homework=homework)
    if not intakes:
        raise CourseError(f"There is no download or sheet of {homework} to undo.")
    last = intakes[-1]
    arrivals = {delivery.student: delivery for delivery in store.all(Delivery, intake=last.id)}
    leaving = [student for student, delivery in arrivals.items() if not delivery.displaced]
    _drop_submissions(store, homework, leaving, force)
    top = store.course.top("submitted")
    for student, delivery in arrivals.items():
        folder = store.course.folder("submitted", homework, student)
        shelves = (top / ".undone" / str(n) / student / homework for n in itertools.count(last.id))
        store.move_later(folder, next(shelf for shelf in shelves if not shelf.exists()))
        if delivery.displaced:
            store.move_later(top / delivery.displaced, folder)
            transfer.restore_marks(store, homework, student, delivery.marks or {})
    for delivery in store.all(Delivery, replaced_by=last.id):
        delivery.replaced_by = None
    for table in (Delivery, SavedSheet, Alias):
        store.remove(table, intake=last.id)
    store.remove(Seat, homework=homework)
    for person in store.all(Person, listed_by=last.id):
        person.listed, person.listed_by = False, None
        if row := store.db.get(api.Student, person.student):
            row.email = row.lms_user_id = None
    store.db.delete(last)
    store.commit()
    for student in leaving:
        transfer.discard_views(store, homework, student)
    _forget_strangers(store, last.id)
    for name in store.course.homework():  # Another homework's sheet may vouch for some of them.
        if sheet := formats.current_sheet(store, name):
            Seating(store, name, sheet, People(store)).settle()
    return last.files


def _drop_submissions(store: Store, homework: str, students: list[str], force: bool) -> None:
    assignment = store.gradebook.find_assignment(homework)
    submissions = [work for work in assignment.submissions if work.student_id in students]
    marked = [work.student_id for work in submissions if transfer.has_marks_by_hand(work)]
    if marked and not force:
        raise CourseError(
            f"Nothing was undone, because the work of {', '.join(marked[:8])} came with that "
            "download and has been marked by hand. Add --force to drop those marks. The gradebook "
            "is backed up first."
        )
    if marked:
        store.back_up("before-undo")
    for submission in submissions:
        transfer.drop_submission(store, submission)


def _forget_strangers(store: Store, intake_id: int) -> None:
    people, seated = People(store), {seat.student for seat in store.all(Seat)}
    for person in store.all(Person, intake=intake_id):
        if person.student not in seated and not transfer.has_work(store, person.student):
            people.forget(person.student)
    store.commit()
