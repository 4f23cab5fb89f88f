"""The instructor's word on whose a file is."""

from teaching.course.errors import CourseError, nearest
from teaching.gradebook.store import Store
from teaching.gradebook.tables import Delivery, Seat
from teaching.lms import names, transfer
from teaching.lms.model import Kind, kind_of
from teaching.lms.people import People
from teaching.lms.seating import answer_aliases


def assign(store: Store, called: str, owner: str, only: str | None) -> tuple[str, list[str]]:
    """Give the work that is `called` this to its owner. Returns the owner, and the homeworks."""
    people = People(store)
    found = _work_called(store, called, store.course.homework(only))
    student = find_student(people, owner, other_than={holder for _, holder, _ in found})
    index = names.Index({known: people.known(known) for known in people.students})
    for homework, holder, delivery in found:
        key, label = (delivery.key, delivery.label) if delivery else (f"folder {holder}", holder)
        once, always = answer_aliases(homework, key, label)
        people.remember(once, student, "instructor")
        if not only:
            # A name that is also somebody else's cannot mean this student from now on.
            others = set(filter(people.is_listed, index.find(label))) - {student}
            if not any(store.all(Seat, student=other) for other in others):
                people.remember(always, student, "instructor")
            if kind_of(key) is Kind.CANVAS and not people.account(student) and " anon " not in key:
                people.remember(key, student, "Canvas")
        is_occupied = store.course.folder("submitted", homework, student).exists()
        if holder != student and (delivery or is_occupied):
            transfer.move_work(store, people, homework, holder, student)
        # They are one student, whose email or id has changed.
        is_left_over = holder != student and not store.all(Seat, student=holder)
        if is_left_over and not only and not transfer.has_work(store, holder):
            people.forget(holder, heir=student)
    store.commit()
    return student, list(dict.fromkeys(homework for homework, _, _ in found))


def _work_called(
    store: Store, called: str, homeworks: list[str]
) -> list[tuple[str, str, Delivery | None]]:
    """By the id under which it is listed, or failing that by the name on the file."""
    everything = []
    for homework in homeworks:
        current = store.all(Delivery, homework=homework, replaced_by=None)
        deliveries = {delivery.student: delivery for delivery in current}
        for holder in store.course.submissions(homework):
            everything.append((homework, holder, deliveries.get(holder)))
    seated = {(seat.homework, seat.student) for seat in store.all(Seat)}
    by_id = [work for work in everything if work[1] == called]
    unseated = [work for work in by_id if work[:2] not in seated]
    label = names.label(called.removesuffix(".ipynb"))
    by_label = [work for work in everything if work[2] and names.label(work[2].label) == label]
    found = unseated or by_label or by_id
    if not found:
        choices = [work[2].label if work[2] else work[1] for work in everything]
        raise CourseError(f"No work is called {called!r}.{nearest(called, choices)}")
    if not unseated and not by_label and len(found) > 1:
        raise CourseError(f"{called} has work in several homeworks. Choose one with --only.")
    if len({homework for homework, _, _ in found}) < len(found):
        holders = ", ".join(holder for _, holder, _ in found)
        raise CourseError(f"Several submissions are called {called!r}. Name one of: {holders}.")
    return found


def find_student(people: People, typed: str, other_than: set[str]) -> str:
    """By an id, an email or a whole name."""
    if typed in people.students:
        return typed
    if student := people.meant_by(f"email {typed.lower()}") or people.meant_by(f"Canvas {typed}"):
        return student
    known = {student: people.known(student) for student in people.students}
    found = names.Index(known).find(typed)
    found = {student for student in found - other_than if people.is_listed(student)} or found
    if len(found) == 1:
        return found.pop()
    if found:
        listed = ", ".join(f"{s} {known[s].email}".strip() for s in sorted(found))
        raise CourseError(f"{typed!r} could be several students. Give one's id or email: {listed}.")
    choices = [text for s, who in known.items() for text in (who.name or s, who.email) if text]
    raise CourseError(f"There is no student {typed!r}.{nearest(typed, choices)}")
