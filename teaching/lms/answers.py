"""The instructor's word on whose a file is."""

from teaching.course.errors import CourseError, nearest
from teaching.gradebook.store import Store
from teaching.gradebook.tables import Delivery, Seat
from teaching.lms import names, transfer
from teaching.lms.model import Kind, kind_of
from teaching.lms.people import People
from teaching.lms.seating import Arrival, current_deliveries

NOBODY = "nobody"


def assign(
    store: Store, called: str, owner: str, only: str | None, instead: bool = False
) -> tuple[str, list[str]]:
    """Give the work that is `called` this to its owner. Returns the owner, and the homeworks."""
    people = People(store)
    found = _work_called(store, called, store.course.homework(only))
    homeworks = [homework for homework, _, _ in found]
    if owner == NOBODY:
        for homework, holder, delivery in found:
            if not only:  # An earlier answer must not claim the next file of this name.
                people.unlearn(Arrival.of(delivery, holder).this_name())
            _set_apart(store, people, homework, holder)
        return NOBODY, homeworks
    student = find_student(people, owner, other_than={holder for _, holder, _ in found})
    taken = [
        h for h, holder, _ in found if holder != student and student in store.course.submissions(h)
    ]
    if taken and not instead:
        raise CourseError(
            f"{student} has work of their own for {', '.join(taken)}, so nothing was changed. If "
            f"{called} should count in its place, add --instead. The other is kept, with its marks."
        )
    for homework in taken:
        _set_apart(store, people, homework, student)
    for homework, holder, delivery in found:
        arrival = Arrival.of(delivery, holder)
        people.remember(arrival.these_files(homework), student, "instructor")
        if not only:
            _remember_for_the_term(store, people, arrival, student)
        if holder != student and delivery:  # The exchange would only put its own folder back.
            transfer.move_work(store, people, homework, holder, student)
        # They are one student, whose email or id has changed.
        is_left_over = holder != student and not store.all(Seat, student=holder)
        if is_left_over and not only and not transfer.has_work(store, holder):
            people.forget(holder, heir=student)
    store.commit()
    return student, homeworks


def _remember_for_the_term(store: Store, people: People, arrival: Arrival, student: str) -> None:
    """Unless the name is also somebody else's, or could be anybody's."""
    index = names.Index({known: people.known(known) for known in people.students})
    others = index.find(arrival.label) - {student}
    if not names.is_generic(arrival.label) and not any(store.all(Seat, student=s) for s in others):
        people.remember(arrival.this_name(), student, "instructor")
    is_account = kind_of(arrival.key) is Kind.CANVAS and " anon " not in arrival.key
    if is_account and not people.account(student) and not store.all(Seat, key=arrival.key):
        people.remember(arrival.key, student, "Canvas")


def _set_apart(store: Store, people: People, homework: str, holder: str) -> None:
    """The work then counts for nobody, and waits under a name of its own."""
    arrival = Arrival.of(current_deliveries(store, homework).get(holder), holder)
    stand_in = holder
    if people.is_listed(holder) or store.all(Seat, student=holder):
        stand_in = people.add(f"{holder} other")
        transfer.move_work(store, people, homework, holder, stand_in)
        arrival = arrival if arrival.digest else Arrival.of(None, stand_in)
    people.remember(arrival.these_files(homework), stand_in, "instructor")
    store.commit()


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
    by_label = [w for w in by_id or everything if w[2] and names.label(w[2].label) == label]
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
