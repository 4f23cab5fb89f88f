"""`course demo`: a generated Moodle download goes all the way to marks and feedback."""

import json
import shutil
import zipfile
from pathlib import Path

from teaching.authoring.build import build
from teaching.commands import grade as commands
from teaching.course import cells
from teaching.course.folder import Course
from teaching.demo import sample
from teaching.gradebook.standing import standings
from teaching.lms.sheet import as_csv

HEADER = """Identifier,Full name,Email address,Status,Grade,Maximum Grade,Grade can be changed,\
Last modified (submission),Last modified (grade),Feedback comments"""


def moodle_download(release: cells.Notebook, homework: str, size: int, folder: Path) -> None:
    """Write download.zip and worksheet.csv. The first few students have the usual accidents."""
    rows = [HEADER.split(",")]
    with zipfile.ZipFile(folder / "download.zip", "w") as download:
        for n in range(1, size + 1):
            name, work = f"Generated {n:02}", sample.attempt(release, sample.bank(homework), n)
            file, status = f"{homework}.ipynb", "Submitted for grading"
            if n == 2:
                file = f"{homework.upper()} final (1).ipynb"
            if n == 3:
                work["cells"] = [cell for cell in work["cells"] if not cells.is_test(cell)]
            text = json.dumps(work)[: 2000 if n == 4 else None]
            if n == 5:
                status = "No submission"
            else:
                download.writestr(f"{name}_{700 + n}_assignsubmission_file/{file}", text)
            status += " - 2 hours late" * (n == 6)
            row = [
                f"Participant {700 + n}",
                name,
                f"generated{n}@example.org",
                status,
                "",
                "100.00",
            ]
            rows.append([*row, "Yes", "-", "-", ""])
    (folder / "worksheet.csv").write_bytes(as_csv(rows))


def demo(course: Course, homework: str, size: int, folder: Path) -> None:
    course.homework(homework)
    shutil.copytree(course.folder("source", homework), folder / "source" / homework)
    # Not the instructor's own settings, which might point at a real gradebook.
    (folder / "nbgrader_config.py").write_text(
        "from teaching.plugins import plug_in\n\nc = get_config()\nplug_in(c)\n"
        f"c.CourseDirectory.root = {ascii(str(folder))}\n"
        f"c.CourseDirectory.db_url = {ascii(f'sqlite:///{folder}/gradebook.db')}\n"
        "c.Grading.allow_unconfined = True  # Only generated answers run here.\n"
    )
    scratch, say = Course.at(folder), commands.console.print
    say(f"$ course build {homework}")
    build(scratch, homework)
    release = cells.load(scratch.folder("release", homework) / f"{homework}.ipynb")
    moodle_download(release, homework, size, folder)
    say(f"\n$ course grade {homework} download.zip --sheet worksheet.csv")
    commands.grade(scratch, homework, folder / "download.zip", folder / "worksheet.csv")

    say("\nA marker would now open Formgrader. Here, written answers get half marks.\n")
    with scratch.gradebook() as gradebook:
        for student, standing in standings(scratch, gradebook, homework).items():
            for grade in gradebook.find_submission_notebook(homework, homework, student).grades:
                if grade.needs_manual_grade and not standing.record.held:
                    grade.manual_score, grade.needs_manual_grade = grade.max_score / 2, False
        gradebook.db.commit()
        for standing in standings(scratch, gradebook, homework).values():
            say(f"  {standing.name}  {standing.pending or format(standing.total, '4g')}")
    say(f"\n$ course export {homework} --out for-upload")
    commands.export(scratch, homework, folder / "for-upload")
    say(f"Open {(folder / 'for-upload' / 'report.html').as_uri()}", soft_wrap=True)
