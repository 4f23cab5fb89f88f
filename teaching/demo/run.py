"""`course demo`: a generated Moodle download goes all the way to marks and feedback."""

import json
import shlex
import shutil
import sys
import zipfile
from pathlib import Path

from rich.prompt import Confirm

from teaching.commands.build import build
from teaching.commands.export import export
from teaching.commands.grade import grade
from teaching.commands.mark import mark
from teaching.commands.table import console
from teaching.course import cells
from teaching.course.folder import Course
from teaching.demo import sample
from teaching.gradebook import masters
from teaching.gradebook.standing import Wait, standings
from teaching.gradebook.store import open_store
from teaching.lms.model import as_csv

HEADER = """Identifier,Full name,Email address,Status,Grade,Maximum grade,Grade can be changed,\
Last modified (submission),Last modified (grade),Feedback comments"""
RENAMED, WITHOUT_TESTS, CUT_SHORT, ABSENT, LATE = (
    2,
    3,
    4,
    5,
    6,
)  # Students with the usual accidents.


def moodle_download(release: cells.Notebook, homework: str, size: int, folder: Path) -> None:
    """Write download.zip and worksheet.csv."""
    rows, bank = [HEADER.split(",")], sample.bank(homework)
    with zipfile.ZipFile(folder / "download.zip", "w") as download:
        for n in range(1, size + 1):
            name, work = (
                f"Generated {n:02}",
                sample.attempt(release, bank, n),
            )
            file, status = f"{homework}.ipynb", "Submitted for grading"
            if n == RENAMED:
                file = f"{homework.upper()} final (1).ipynb"
            if n == WITHOUT_TESTS:
                work["cells"] = [cell for cell in work["cells"] if not cells.is_test(cell)]
            if n == LATE:
                status += " - 2 hours late"
            text = json.dumps(work)[:2000] if n == CUT_SHORT else json.dumps(work)
            if n == ABSENT:
                status = "No submission"
            else:
                download.writestr(f"{name}_{700 + n}_assignsubmission_file/{file}", text)
            who = [f"Participant {700 + n}", name, f"generated{n}@example.org"]
            rows.append([*who, status, "", "100.00", "Yes", "-", "-", ""])
    (folder / "worksheet.csv").write_bytes(as_csv(rows))


def demo(course: Course, homework: str, size: int, folder: Path) -> None:
    course.homework(homework)
    shutil.copytree(course.folder("source", homework), folder / "source" / homework)
    # Not the instructor's own settings, which might point at a real gradebook.
    (folder / "nbgrader_config.py").write_text(
        "from teaching.plugins import plug_in\n\nc = get_config()\n"
        f"c.CourseDirectory.root = {ascii(str(folder))}\nplug_in(c)\n"
        "c.Grading.allow_unconfined = True  # Only generated answers run here.\n"
    )
    (folder / "course.toml").write_text("[late]\npercent_per_day = 10\n")
    scratch, say = Course.at(folder), console.print
    say(f"$ course build {homework}")
    build(scratch, homework)
    release = cells.load(scratch.folder("release", homework) / f"{homework}.ipynb")
    moodle_download(release, homework, size, folder)
    say(f"\n$ course grade {homework} download.zip --sheet worksheet.csv")
    everyone = grade(scratch, homework, folder / "download.zip", folder / "worksheet.csv")

    say("\nA marker would now run `course mark`. Here, written answers get half marks.\n")
    unmarked = [student for student, s in everyone.items() if s.wait is Wait.UNMARKED]
    _give_written_answers(scratch, homework, unmarked, share=0.5)
    with open_store(scratch) as store:
        for standing in standings(store, masters.load(store, homework)).values():
            outcome = standing.wait.value if standing.wait else f"{standing.total:4g}"
            say(f"  {standing.name}  {outcome}")
    say(f"\n$ course export {homework} --out for-upload")
    export(scratch, homework, folder / "for-upload")
    say(f"Open {(folder / 'for-upload' / 'report.html').as_uri()}", soft_wrap=True)

    _give_written_answers(scratch, homework, unmarked, share=None)
    say("\nThe half marks are taken away again, so that you can try the marking page:")
    say(f"  cd {shlex.quote(str(folder))}\n  course mark {homework}", soft_wrap=True)
    if (
        sys.stdin.isatty()
        and console.is_terminal
        and Confirm.ask("Open that page now?", default=True)
    ):
        mark(scratch, homework, "127.0.0.1", port=0, browser=True)


def _give_written_answers(
    course: Course, homework: str, students: list[str], share: float | None
) -> None:
    with open_store(course) as store:
        for student in students:
            for notebook in store.gradebook.find_submission(homework, student).notebooks:
                for given in (given for given in notebook.grades if given.auto_score is None):
                    given.manual_score = None if share is None else share * given.max_score
                    given.needs_manual_grade = share is None
        store.commit()
