"""Whatever keeps a mark from being final, other than an answer that nobody has marked yet."""

from typing import Any

from teaching.course import cells
from teaching.course.homework import Homework
from teaching.gradebook import masters
from teaching.gradebook.standing import Standing, Wait, standings
from teaching.gradebook.store import Store
from teaching.gradebook.tables import Seat
from teaching.lms.people import People
from teaching.submission import markup
from teaching.submission.work import assemble


def waiting(store: Store, name: str) -> dict[str, Any]:
    homework, people = masters.load(store, name), People(store)
    everyone, seats = standings(store, homework), store.all(Seat, homework=name)
    cases = [
        _case(store, homework, standing)
        for standing in everyone.values()
        if standing.wait not in (None, Wait.UNMARKED)
    ]
    owners = [seat.student for seat in sorted(seats, key=lambda s: bool(s.holder)) if seat.student]
    return {"cases": cases, "students": [[owner, people.name(owner)] for owner in owners]}


def _case(store: Store, homework: Homework, standing: Standing) -> dict[str, Any]:
    assert standing.wait
    still_open = [key for key, score in standing.scores.items() if score is None]
    case: dict[str, Any] = {"student": standing.student, "name": standing.name}
    case |= {"wait": standing.wait.name, "reason": standing.wait.value, "details": []}
    if standing.wait is Wait.HELD:
        folder = store.course.folder("submitted", homework.name, standing.student)
        case |= {"details": standing.record.held, "questions": still_open}
        case["notebooks"] = [
            {"name": name, "html": "".join(map(_html, differing))}
            for work in assemble(folder, homework)
            for name, differing in work.rivals.items()
        ]
    elif standing.wait is Wait.CHANGED:
        case["questions"] = standing.flagged
    elif standing.wait is Wait.NEVER_GOT:
        case["never_got"] = [key for key in standing.record.never_got if key in still_open]
    elif standing.wait is Wait.LATE and standing.late:
        case["details"] = [standing.late.doubt]
    return case


def _html(cell: cells.Cell) -> str:
    return markup.as_code(cell["source"]) if cells.is_code(cell) else markup.render(cell["source"])
