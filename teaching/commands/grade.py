"""What `course grade` and `course export` do, and what they tell the instructor."""

from pathlib import Path

from rich.console import Console
from rich.progress import track
from rich.table import Table
from rich.text import Text

from teaching.course.errors import CourseError
from teaching.course.folder import Course
from teaching.gradebook.late import penalise
from teaching.gradebook.record import Record
from teaching.gradebook.standing import CONFLICT, HELD, UNMARKED, Standing, standings
from teaching.grading import masters, run
from teaching.lms.intake import intake
from teaching.lms.sheet import Columns

console = Console(markup=False, emoji=False, highlight=False)


def grade(
    course: Course,
    name: str,
    download: Path | None = None,
    sheet: Path | None = None,
    columns: Columns | None = None,
    force: bool = False,
) -> dict[str, Standing]:
    course.homework(name)
    if download and download.resolve() == course.folder("submitted", ".").resolve():
        download = None
    with course.locked(), course.gradebook() as gradebook:
        if not masters.is_current(course, gradebook, name):
            from teaching.authoring.build import build

            console.print(f"Building {name} first: the gradebook does not have its present tests.")
            build(course, name)
            gradebook.db.expire_all()
        notes = {}
        if download or sheet:
            notes = intake(course, gradebook, name, download, sheet, columns or Columns(), force)
        if not course.submissions(name):
            raise CourseError(f"Nothing has been handed in for {name}. Give a zip or a folder.")
        homework = masters.load(course, gradebook, name)
        students = run.due(course, gradebook, homework, force)
        graded, changes = run.grade(course, gradebook, homework, students), {}
        quiet = not (students and console.is_terminal)
        for student, old, new in track(
            graded, "Grading", len(students), console=console, disable=quiet
        ):
            if old.fingerprint and _automatic(old) != _automatic(new):
                changes[student] = f"{_automatic(old)} to {_automatic(new)}"
        penalise(course, gradebook, name)
        everyone = standings(course, gradebook, name)
    _summary(name, everyone, len(students), changes, notes)
    return everyone


def export(course: Course, name: str, out: Path) -> None:
    from teaching.commands.export import export

    course.homework(name)
    with course.locked(), course.gradebook() as gradebook:
        outcome = export(course, gradebook, name, out)
    table = _table(name)
    for heading, students in outcome.items():
        _row(table, heading, students, most=0 if heading == "Filled in" else 8)
    console.print(table)
    console.print(f"grades.csv, feedback.zip and report.html are in {out}", soft_wrap=True)


def _automatic(record: Record) -> str:
    return "held" if record.held else f"{record.total:g}"


def _summary(
    name: str,
    everyone: dict[str, Standing],
    fresh: int,
    changes: dict[str, str],
    notes: dict[str, list[str]],
) -> None:
    def those(why: str) -> list[Standing]:
        return [standing for standing in everyone.values() if standing.pending == why]

    repaired = [s for s in everyone.values() if s.record.repairs]
    late = [s for s in everyone.values() if s.seconds_late]
    table = _table(name)
    table.add_row(
        "Graded", str(len(everyone)), f"{fresh} in this run, {len(everyone) - fresh} unchanged"
    )
    for heading, lines in {
        "Points changed": [f"{student}: {change}" for student, change in changes.items()],
        "Repaired": [f"{s.student}: {'; '.join(s.record.repairs)}" for s in repaired],
        "Held for review": [f"{s.student}: {'; '.join(s.record.held)}" for s in those(HELD)],
        "Changed since marking": [s.student for s in those(CONFLICT)],
        "Late": [f"{s.student}: {s.seconds_late / 3600:.1f} hours" for s in late],
        **notes,
    }.items():
        _row(table, heading, lines)
    _row(table, "Waiting for a marker", [s.student for s in those(UNMARKED)], most=0)
    console.print(table)


def _table(title: str) -> Table:
    table = Table(title=title, show_header=False, show_lines=True, title_justify="left")
    table.add_column(max_width=36)
    table.add_column(justify="right")
    table.add_column(overflow="fold")
    return table


def _row(table: Table, heading: str, lines: list[str], most: int | None = None) -> None:
    """Names come from students, so control characters are kept away from the terminal."""
    shown = ["".join(c if c.isprintable() else "?" for c in line) for line in lines[:most]]
    shown += [f"and {len(lines) - len(shown)} more"] * (0 < len(shown) < len(lines))
    if lines:
        table.add_row(heading, str(len(lines)), Text("\n".join(shown)))
