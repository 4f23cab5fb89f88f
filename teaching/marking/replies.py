"""What the page is told of a question, and of one pile of answers."""

from collections import Counter
from typing import Any

from teaching.gradebook.record import Record
from teaching.gradebook.store import Store
from teaching.marking import answers
from teaching.marking.marks import Mark
from teaching.marking.piles import Pile, Piles
from teaching.marking.questions import Question
from teaching.submission import markup


def overview(piles: Piles, listed: list[Pile], counts: dict[Question, int]) -> dict[str, Any]:
    """`counts` has the number of open marks for each question."""
    question = piles.question
    uses: Counter[int] = Counter()
    for pile in listed:
        for number in (pile.top.is_ours and pile.top.items) or ():
            uses[number] += len(pile.marks)
    return {
        "questions": [
            {"key": q.key, "title": q.title, "written": q.is_written, "open": count}
            for q, count in counts.items()
        ],
        "question": {
            name: getattr(question, name) for name in ("key", "points", "wording", "guide")
        },
        "rubric": [
            {"id": i.id, "points": i.points, "text": i.text, "uses": uses[i.id]}
            | {"html": markup.render(i.text)}
            for i in piles.marks.rubric()
        ],
        "total": sum(len(pile.marks) for pile in listed),
        "open": counts[question],
    }


def shown(piles: Piles, pile: Pile, listed: list[Pile]) -> dict[str, Any]:
    top = pile.top
    answer, hide = piles.answer(top), names(piles.marks.store, top.student)
    how = piles.marks.snapshot(top)["how"] or {}
    twins = (p.top for p in listed if p.content == pile.content and p.top.score is not None)
    twin = next((mark for mark in twins if not mark.is_open), None)
    record = piles.marks.records([top])[0]
    is_flagged = top.is_open and top.score is not None
    earlier = how.get("answer", "") if is_flagged else ""
    return _given(top) | {
        "id": top.grade,
        "version": pile.version,
        "count": len(pile.marks),
        "html": answers.as_html(answer.own, hide),
        "elsewhere": answers.as_html(answer.elsewhere, hide),
        "documents": [path.suffix for path in answer.documents],
        "held": [answers.without_names(reason, hide) for reason in record.held],
        "automatic": top.automatic,
        "open": top.is_open,
        "marker": how.get("marker"),
        "change": _what_changed(record, piles.question.key) if is_flagged else None,
        "earlier": answers.without_names(earlier, hide) if earlier != answer.text else "",
        "twin": _given(twin) if twin and top.is_open else None,
    }


def names(store: Store, student: str) -> list[str]:
    """All that would give them away, with their name first."""
    row = store.gradebook.find_student(student)
    name = " ".join(filter(None, (row.first_name, row.last_name)))
    return list(filter(None, (name, student, row.email, row.lms_user_id)))


def _given(mark: Mark) -> dict[str, Any]:
    items = mark.items if mark.is_ours else []
    adjustment = mark.adjustment if mark.is_ours else mark.score
    return {
        "score": mark.score,
        "adjustment": adjustment,
        "items": items,
        "comment": mark.comment or "",
    }


def _what_changed(record: Record, key: str) -> str:
    then, now = record.marked_on.get(key), record.basis.get(key)
    if then and now and then[2] != now[2]:
        return f"The question's points have changed from {then[2]:g} to {now[2]:g}"
    if then and now and then[0] == now[0]:
        return "The automatic score has changed"
    return "The student's work has changed"
