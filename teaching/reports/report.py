"""The instructor's report on a class."""

import statistics
from collections import Counter, defaultdict

from helpers.checks.tutor import UNANSWERED
from teaching.gradebook.standing import HELD, Standing
from teaching.grading.assess import Homework
from teaching.reports.pages import TEMPLATES, questions

BARS = 10


def report(homework: Homework, everyone: dict[str, Standing], late: list[str]) -> str:
    asked = questions(homework)
    points = sum(sum(question.parts.values()) for question in asked)
    graded = [standing for standing in everyone.values() if standing.pending != HELD]
    totals = [standing.total for standing in graded]
    bars = Counter(min(int(BARS * total / (points or 1)), BARS - 1) for total in totals)
    success, mistakes = [], defaultdict(list)
    for question in asked:
        marked = [s for s in graded if all(s.scores.get(key) is not None for key in question.parts)]
        earned = [sum(s.scores[key] or 0 for key in question.parts) for s in marked]
        most = sum(question.parts.values())
        share = statistics.fmean(earned) / most if earned and most else None
        success.append((question.title, share, earned.count(most), len(marked)))
        for standing in graded:
            # A student counts once, even if one mistake fails several of a question's tests.
            hints = {
                (standing.record.hints[k][1], question.revisit[k])
                for k in question.parts
                if k in standing.record.hints
            }
            for hint, revisit in hints:
                if hint != UNANSWERED:
                    mistakes[question.title, hint, revisit].append(standing.student)
    return TEMPLATES.get_template("report.html").render(
        homework=homework.name,
        points=points,
        everyone=list(everyone.values()),
        graded=graded,
        median=statistics.median(totals) if totals else 0,
        bars=[(points * i / BARS, bars[i]) for i in range(BARS)],
        success=success,
        mistakes=sorted(mistakes.items(), key=lambda item: (-len(item[1]), item[0]))[:12],
        held=[standing for standing in everyone.values() if standing.pending == HELD],
        late=[s for s in everyone.values() if s.student in late or s.seconds_late],
    )
