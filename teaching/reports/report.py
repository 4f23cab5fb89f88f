"""The instructor's report on a class."""

import statistics
from collections import Counter

from helpers.checks.python_errors import UNANSWERED
from teaching.course.homework import Homework
from teaching.course.outline import Section, questions
from teaching.gradebook.standing import Standing, Wait
from teaching.reports.pages import TEMPLATES

BARS, MOST_MISTAKES = 10, 12


def report(homework: Homework, everyone: list[Standing], late: set[str]) -> str:
    asked, points = questions(tuple(homework.masters)), homework.points
    held = [standing for standing in everyone if standing.wait is Wait.HELD]
    graded = [standing for standing in everyone if standing.wait is not Wait.HELD]
    totals = [standing.total for standing in graded]
    bars = Counter(min(int(BARS * total / (points or 1)), BARS - 1) for total in totals)
    return TEMPLATES.get_template("report.html").render(
        homework=homework.name,
        points=points,
        everyone=everyone,
        graded=graded,
        median=statistics.median(totals) if totals else 0,
        bars=[(points * i / BARS, bars[i]) for i in range(BARS)],
        success=[_success(question, graded) for question in asked],
        mistakes=_mistakes(asked, graded),
        held=held,
        late=[s for s in everyone if s.student in late or s.seconds_late],
    )


def _success(question: Section, graded: list[Standing]) -> tuple[str, float | None, int, int]:
    """The title, the mean share, the number with full marks, and the number marked.

    Extra credit is left out: it neither makes nor unmakes full marks.
    """
    most, earned = sum(question.parts.values()), []
    for standing in graded:
        scores = [standing.scores.get(key) for key in question.parts]
        if None not in scores and not question.parts.keys() & standing.record.never_got:
            earned.append(min(sum(filter(None, scores)), most))
    share = statistics.fmean(earned) / most if earned and most else None
    return question.title, share, sum(total > most - 1e-9 for total in earned), len(earned)


def _mistakes(asked: list[Section], graded: list[Standing]) -> list[tuple[tuple[str, ...], int]]:
    """The commonest (question, hint, section to revisit), each with its number of students."""
    counts: Counter[tuple[str, ...]] = Counter()
    for standing in graded:
        hints = standing.record.hints
        # A student counts once, even if one mistake fails several of a question's tests.
        counts.update(
            {
                (question.title, hints[key][1], question.revisit[key])
                for question in asked
                for key in question.parts
                if key in hints and hints[key][1] != UNANSWERED
            }
        )
    return sorted(counts.items(), key=lambda item: (-item[1], item[0]))[:MOST_MISTAKES]
