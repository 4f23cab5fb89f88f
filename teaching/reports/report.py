"""The instructor's report on a class."""

import statistics
from collections import Counter
from dataclasses import dataclass, field

from helpers.checks.python_errors import UNANSWERED
from teaching.course.homework import Homework
from teaching.course.outline import Section, questions
from teaching.gradebook.standing import ADJUSTMENT, Standing, Wait
from teaching.reports.copies import Comparison
from teaching.reports.pages import TEMPLATES

BARS, MOST_MISTAKES, MOST_PAIRS = 10, 12, 25


@dataclass
class Outcome:
    """How the class did on one question."""

    title: str
    revisit: str
    share: float | None = None  # The mean, of those that are marked.
    full: int = 0
    marked: int = 0
    hints: Counter[str] = field(default_factory=Counter)
    items: Counter[tuple[float, str]] = field(default_factory=Counter)  # Of its rubric.


def report(homework: Homework, everyone: list[Standing], copies: Comparison) -> str:
    points = homework.points
    held = [standing for standing in everyone if standing.wait is Wait.HELD]
    graded = [standing for standing in everyone if standing.wait is not Wait.HELD]
    totals = [standing.total for standing in graded]
    bars = Counter(min(int(BARS * total / (points or 1)), BARS - 1) for total in totals)
    found = outcomes(homework, graded)
    mistakes = [(count, hint, o) for o in found for hint, count in o.hints.items()]
    return TEMPLATES.get_template("report.html").render(
        homework=homework.name,
        points=points,
        everyone=everyone,
        graded=graded,
        median=statistics.median(totals) if totals else 0,
        bars=[(points * i / BARS, bars[i]) for i in range(BARS)],
        outcomes=found,
        mistakes=sorted(mistakes, key=lambda m: (-m[0], m[2].title, m[1]))[:MOST_MISTAKES],
        held=held,
        late=[standing for standing in everyone if standing.late],
        copies=copies,
        most_pairs=MOST_PAIRS,
    )


def outcomes(homework: Homework, graded: list[Standing]) -> list[Outcome]:
    return [_outcome(question, graded) for question in questions(tuple(homework.masters))]


def _outcome(question: Section, graded: list[Standing]) -> Outcome:
    """Extra credit is left out: it neither makes nor unmakes full marks."""
    revisit = dict.fromkeys(filter(None, map(question.revisit.get, question.parts)))
    outcome = Outcome(question.title, "; ".join(revisit))
    most, earned = sum(question.parts.values()), []
    for standing in graded:
        scores = [standing.scores.get(key) for key in question.parts]
        if None not in scores and not question.parts.keys() & standing.record.never_got:
            earned.append(min(sum(filter(None, scores)), most))
        # A student counts once, even if one mistake fails several of a question's tests.
        hints = standing.record.hints
        outcome.hints.update(
            {hints[key][1] for key in question.parts if key in hints} - {UNANSWERED}
        )
        for key in question.parts:
            outcome.items.update(i for i in standing.rubric.get(key, ()) if i[1] != ADJUSTMENT)
            outcome.items.update(dict.fromkeys(standing.unused.get(key, ()), 0))
    outcome.share = statistics.fmean(earned) / most if earned and most else None
    outcome.full, outcome.marked = sum(total > most - 1e-9 for total in earned), len(earned)
    return outcome
