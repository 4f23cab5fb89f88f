"""The term's table, and the page beside it."""

import enum
import statistics
from dataclasses import dataclass, field

from teaching.course.homework import Homework
from teaching.gradebook.standing import Standing
from teaching.reports import report
from teaching.reports.pages import TEMPLATES, number

PASS, FALL = 0.5, 0.25  # Shares of the points: a low mark, and a sharp fall from one's own mean.
NOT_LISTED = "does not have them on its sheet"
GOT_IT, MOST_IDEAS = 0.75, 10


class Gap(enum.StrEnum):
    """What stands in the table where there are no points."""

    EXCUSED = "excused"
    MISSING = "missing"
    WAITING = "waiting"
    NOT_DUE = "not due"


@dataclass
class Entry:
    """One student's outcome in one homework."""

    value: float | Gap
    why_not_final: str = ""
    note: str = ""

    def share(self, points: float) -> float | None:
        """None if it does not count, or not yet."""
        if isinstance(self.value, Gap):
            return 0 if self.value is Gap.MISSING else None
        return self.value / (points or 1)

    def __str__(self) -> str:
        return self.value.value if isinstance(self.value, Gap) else number(self.value)


@dataclass
class Column:
    name: str
    points: float
    weight: float
    entries: dict[str, Entry]  # By student.
    homework: Homework | None = None  # If any of it has been graded.
    graded: list[Standing] = field(default_factory=list)


@dataclass
class Line:
    """One student's row."""

    student: str
    name: str
    email: str
    columns: list[Column]

    @property
    def entries(self) -> list[Entry]:
        return [column.entries[self.student] for column in self.columns]

    @property
    def counted(self) -> list[tuple[Column, float]]:
        shares = ((c, c.entries[self.student].share(c.points)) for c in self.columns if c.weight)
        return [(column, share) for column, share in shares if share is not None]

    @property
    def total(self) -> float | None:
        """In percent, over the homework that counts so far."""
        weights = sum(column.weight for column, _ in self.counted)
        earned = sum(column.weight * share for column, share in self.counted)
        return 100 * earned / weights if weights else None

    @property
    def status(self) -> str:
        pairs = zip(self.columns, self.entries, strict=True)
        reasons = [f"{c.name} {e.why_not_final}" for c, e in pairs if e.why_not_final and c.weight]
        return f"not final: {'; '.join(reasons)}" if reasons else "final"

    @property
    def notes(self) -> str:
        pairs = zip(self.columns, self.entries, strict=True)
        return "; ".join(f"{column.name}: {entry.note}" for column, entry in pairs if entry.note)

    @property
    def worry(self) -> str:
        """Why they seem to be falling behind, going by their last two homeworks."""
        recent, earlier = self.counted[-2:], self.counted[:-2]
        missed = [c.name for c, _ in recent if c.entries[self.student].value is Gap.MISSING]
        if missed:
            is_unlisted = any(
                c.entries[self.student].why_not_final == NOT_LISTED for c, _ in recent
            )
            return (
                f"{'Not on the sheet of' if is_unlisted else 'Did not hand in'} "
                f"{' or '.join(missed)}"
            )
        if not recent:
            return ""
        lately = statistics.fmean(share for _, share in recent)
        before = statistics.fmean(share for _, share in earlier) if earlier else 0
        where = f"{lately:.0%} in {' and '.join(column.name for column, _ in recent)}"
        if before - lately >= FALL:
            return f"Fell from {before:.0%} to {where}"
        return where if lately < PASS else ""


def table(columns: list[Column], lines: list[Line]) -> list[list[str]]:
    names = [column.name for column in columns]
    rows = [["Student", "Name", "Email", *names, "Total (%)", "Status", "Notes"]]
    for line in lines:
        total = "" if line.total is None else number(line.total)
        who = [line.student, line.name, line.email]
        rows.append([*who, *map(str, line.entries), total, line.status, line.notes])
    return rows


def page(columns: list[Column], lines: list[Line]) -> str:
    ideas = [
        (column.name, outcome)
        for column in columns
        if column.homework
        for outcome in report.outcomes(column.homework, column.graded)
        if outcome.share is not None and outcome.share < GOT_IT
        # Blank answers get their 0 at once, so a question that is still being marked looks bad.
        if outcome.marked > len(column.graded) / 2
    ]
    return TEMPLATES.get_template("term.html").render(
        columns=columns,
        lines=lines,
        behind=sorted((line for line in lines if line.worry), key=lambda line: line.total or 0),
        ideas=sorted(ideas, key=lambda idea: idea[1].share or 0)[:MOST_IDEAS],
        got_it=GOT_IT,
    )
