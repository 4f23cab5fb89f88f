"""`course export`: the grade sheet, the feedback pages and the class report."""

import io
import zipfile
from collections import defaultdict
from pathlib import Path

from nbgrader.api import Gradebook

from teaching.course import cells
from teaching.course.errors import CourseError
from teaching.course.folder import Course, write_whole
from teaching.gradebook.late import penalise
from teaching.gradebook.record import is_fresh
from teaching.gradebook.standing import STALE, standings
from teaching.grading import masters
from teaching.lms.intake import Ledger
from teaching.lms.sheet import as_csv
from teaching.reports.feedback import Pages
from teaching.reports.report import report


def export(course: Course, gradebook: Gradebook, name: str, out: Path) -> dict[str, list[str]]:
    """Write the three files. Returns the students by what became of their marks."""
    if not masters.is_current(course, gradebook, name):
        raise CourseError(
            f"{name} has not been graded in its present form. Run `course grade {name}`."
        )
    penalise(course, gradebook, name)
    homework, ledger = masters.load(course, gradebook, name), Ledger.load(course, name)
    everyone, submitted = standings(course, gradebook, name), course.submissions(name)
    if not everyone:
        raise CourseError(f"Nobody has been graded for {name}. Run `course grade {name}` first.")
    for student, standing in everyone.items():
        if student in submitted and not is_fresh(course, homework, student, unrecorded=True):
            standing.pending = STALE
    points = sum(cells.points(c) for master in homework.masters for c in master.full["cells"])
    outcome = defaultdict(list)

    def share(student: str) -> float | None:
        absent = "not graded yet" if student in submitted else "no submission"
        why = everyone[student].pending if student in everyone else absent
        outcome[f"Left as it was: {why}" if why else "Filled in"].append(student)
        return None if why else everyone[student].total / (points or 1)

    if sheet := ledger.sheet(course, name):
        shares, listed = {}, set()
        for line, person in sheet.people.items():
            listed.add(student := ledger.students[person.key])
            if sheet.is_excused(line):
                outcome["Left as it was: excused"].append(student)
            elif (earned := share(student)) is not None:
                # Moodle skips a mark above the maximum, which extra credit could give.
                shares[line] = min(earned, 1) if sheet.kind == "Moodle" else earned
        outcome["Graded, but not on the sheet"] += sorted(everyone.keys() - listed)
        grades = sheet.filled(shares, points)
    else:
        rows = [["Student", "Name", f"{name} (of {points:g})"]]
        for student in sorted({*everyone, *submitted}):
            earned, known = share(student), everyone.get(student)
            mark = "" if earned is None else f"{earned * points:.2f}"
            rows.append([student, known.name if known else "", mark])
        grades = as_csv(rows)

    pages, archive = Pages(course, homework), io.BytesIO()
    with zipfile.ZipFile(archive, "w", zipfile.ZIP_DEFLATED) as feedback:
        for student, standing in everyone.items():
            start = ledger.replies.get(student, f"{student}/")
            feedback.writestr(f"{start}{name}-feedback.html", pages.render(standing))
    write_whole(out / "grades.csv", grades)
    write_whole(out / "feedback.zip", archive.getvalue())
    write_whole(out / "report.html", report(homework, everyone, ledger.late).encode())
    return {heading: students for heading, students in sorted(outcome.items()) if students}
