"""What a marker can do. Each action is recorded with what it takes to undo it."""

import secrets
import time
from typing import Any

from sqlalchemy import select

from teaching.course.disk import digest
from teaching.course.errors import CourseError
from teaching.gradebook.store import Store
from teaching.gradebook.tables import Action, Item
from teaching.marking import marks
from teaching.marking.marks import Mark, Marks
from teaching.marking.piles import Pile, Piles


class Conflict(CourseError):
    """What the marker saw is no longer so."""


def begin(store: Store, homework: str, marker: str, key: str) -> Action:
    """This write comes first, so that nobody can get in between our reading and our writing."""
    if not (isinstance(marker, str) and 0 < len(marker.strip()) <= 80):
        raise CourseError("Give your name first: each mark records who gave it.")
    store.db.add(action := Action(homework=homework, marker=marker, key=key, change={}))
    store.db.flush()
    return action


def mark(
    action: Action,
    piles: Piles,
    pile: Pile,
    alone: bool,
    items: list[int] | None = None,
    score: object = None,
    comment: str | None = None,
) -> None:
    """With `items` or a `score`, this gives a mark. A score of "" takes the mark away."""
    book, top = piles.marks, pile.top
    before = book.snapshot(top)
    new = before | {"comment": before["comment"] if comment is None else marks.text(comment)}
    if comment and top.comment_id is None:
        raise CourseError("This question has no answer cell, so nbgrader keeps no comment for it.")
    if score == "":
        new |= {"score": None, "open": top.automatic is None, "how": None}
    elif items is not None or score is not None:
        rubric = book.rubric()
        if items is None:
            items = top.items if top.is_ours else []
        chosen = [item for item in rubric if item.id in (items or [])]
        if set(items or []) - {item.id for item in rubric} - set(top.items or []):
            raise Conflict("Another marker has just removed that item. Yours was not saved.")
        adjustment = 0.0
        if score is not None:
            typed = marks.points(score, 0, book.question.points)
            adjustment = round(typed - sum(item.points for item in chosen), 6)
        # What is marked as one stays one. A part of it that is marked by itself becomes another.
        batch = top.batch if top.is_ours and not alone else secrets.token_hex(8)
        how = {"items": [item.id for item in chosen], "adjustment": adjustment, "batch": batch}
        how |= {"marker": action.marker, "time": time.time()}
        how["answer"] = piles.answer(top).text[: marks.MOST_CHARACTERS]
        new |= {"score": 0, "open": False, "how": how}  # `write` works the score out.
    book.write(pile.marks, new)
    ids = [mark.grade for mark in pile.marks]
    after = _fingerprint(book, ids)[1]
    action.change = {"grades": ids, "alone": alone, "before": before, "after": after}


def item(
    action: Action,
    book: Marks,
    points: object = 0,
    text: str = "",
    id: int | None = None,
    seen: list[Any] | None = None,
    remove: bool = False,
) -> int:
    """Add an item, or change the one with this `id`, whose points and text were `seen`."""
    most = book.question.points
    if id is None:
        row = Item(homework=action.homework, key=action.key, points=0, text="", removed=True)
        book.db.add(row)
    else:
        found = [other for other in book.rubric() if other.id == id]
        if not found or [found[0].points, found[0].text] != seen:
            raise Conflict("Another marker has just changed that item. Yours was not saved.")
        row = found[0]
    before = _values(row)
    row.removed = remove
    if not remove:
        row.points, row.text = marks.points(points, -most, most), marks.text(text)
        if not row.text:
            raise CourseError("An item needs some words: the student will read them.")
    book.follow_the_rubric()
    action.change = {"item": row.id, "before": before, "after": _values(row)}
    return row.id


def undo(store: Store, homework: str, marker: str, piles: dict[str, Piles]) -> Action:
    """Take back this marker's last action, and return it."""
    query = select(Action).filter_by(homework=homework, marker=marker).order_by(Action.id.desc())
    action = store.db.scalars(query.where(Action.key.in_(piles)).limit(1)).first()
    if action is None:
        raise CourseError("You have nothing to undo.")
    store.db.delete(action)
    store.db.flush()
    book, change = piles[action.key].marks, action.change
    if "item" in change:
        row = store.db.get_one(Item, change["item"])
        if _values(row) == change["after"]:
            row.points, row.text, row.removed = change["before"]
            book.follow_the_rubric()
            return action
    else:
        marked, fingerprint = _fingerprint(book, change["grades"])
        if fingerprint == change["after"]:
            book.write(marked, change["before"])
            return action
    store.db.commit()  # It can never be undone now, and must not stand in the way of earlier ones.
    raise Conflict("That has been changed since, by another marker or a regrade, so it stays.")


def _values(row: Item) -> list[Any]:
    return [row.points, row.text, row.removed]


def _fingerprint(book: Marks, ids: list[str]) -> tuple[list[Mark], str]:
    """These marks, and a digest of them and of the work that they are for."""
    marked, key = book.some(ids), book.question.key
    bases = [(record.basis.get(key), record.marked_on.get(key)) for record in book.records(marked)]
    return marked, digest([mark.state for mark in marked], bases)
