"""The `course` command. Each subcommand imports its own work, so that --help is instant."""

import atexit
import enum
import gc
import io
import sys
import tempfile
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

from teaching.course.errors import CourseError

if TYPE_CHECKING:
    from teaching.course.folder import Course

app = typer.Typer(
    help="Build, grade and export the homework of the course in this folder.",
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
)
Homework = Annotated[str, Argument(help="A folder in source/, such as hw1.")]
Student = Annotated[str, Argument(help="An id, an email or a whole name.")]
Out = Annotated[Path, Option(help="The folder to write.", file_okay=False)]
Column = Annotated[str | None, Option(help="A heading in the sheet, if it is not recognised.")]
Sheet = Annotated[
    Path | None,
    Option(
        help="Moodle's worksheet, Canvas's gradebook or a roster, as CSV.",
        exists=True,
        dir_okay=False,
    ),
]
Lms = enum.StrEnum("Lms", "moodle canvas none")
Choice = enum.StrEnum("Choice", "full zero omit")


def here(runs_code: bool = False) -> "Course":
    if runs_code and sys.platform == "linux" and Path("nbgrader_config.py").is_file():
        from teaching.sandbox.launcher import launcher

        launcher().warm()  # On another core, while this one loads nbgrader.
    from teaching.course.folder import Course

    return Course.at(Path.cwd())


@app.command()
def build(homework: Annotated[str | None, Argument(help="All, if left out.")] = None) -> None:
    """Write release/ and solutions/, and register the homework in the gradebook."""
    course = here(runs_code=True)
    from teaching.commands.build import build

    build(course, homework)


@app.command()
def grade(
    homework: Homework,
    download: Annotated[
        Path | None, Argument(help="A zip or a folder. If left out, submitted/.", exists=True)
    ] = None,
    sheet: Sheet = None,
    id_column: Column = None,
    grade_column: Column = None,
    max_column: Column = None,
    encoding: Annotated[str | None, Option(help="The sheet's code page, such as cp1252.")] = None,
    lms: Annotated[Lms | None, Option(help="Where the files come from, if in doubt.")] = None,
    handed_in: Annotated[
        str | None, Option(help='The status that means "handed in" in Moodle\'s language.')
    ] = None,
    force: Annotated[
        bool, Option("--force", help="Take older files too, and grade everything again.")
    ] = False,
) -> None:
    """Grade whatever is new or has changed, and list what waits."""
    if not sheet and any((id_column, grade_column, max_column, encoding)):
        raise CourseError("The column and encoding options describe a sheet, so give --sheet too.")
    course = here(runs_code=True)
    from teaching.commands.grade import grade
    from teaching.lms.model import Options

    options = Options(id_column, grade_column, max_column, encoding, lms)
    grade(course, homework, download, sheet, options, force, handed_in)


@app.command()
def who(
    name: Annotated[str, Argument(help="The submission, as `course grade` lists it.")],
    student: Annotated[
        str, Argument(help="Its owner: an id, an email or a whole name. Or nobody.")
    ],
    only: Annotated[str | None, Option(help="One homework, and not the whole term.")] = None,
    instead: Annotated[
        bool, Option("--instead", help="Count it in place of the owner's other work.")
    ] = False,
) -> None:
    """Say whose a submission is. Its marks go with it, and the answer is remembered."""
    from teaching.commands.settle import who

    who(here(), name, student, only, instead)


@app.command()
def decide(
    homework: Homework,
    question: Annotated[str, Argument(help="A cell's id, as `course grade` lists it.")],
    choice: Annotated[Choice, Argument(help="With omit, the rest makes up the whole mark.")],
) -> None:
    """Say what a question counts for, for every student whose copy did not have it."""
    from teaching.commands.settle import decide

    decide(here(), homework, question, choice)


@app.command()
def undo(
    homework: Homework,
    force: Annotated[bool, Option("--force", help="Even if its work has been marked.")] = False,
) -> None:
    """Take back the last download and sheet that this homework was given."""
    from teaching.commands.settle import undo

    undo(here(), homework, force)


@app.command()
def mark(
    homework: Homework,
    port: Annotated[int, Option(help="Any free one, if left out.", min=0, max=65535)] = 0,
    browser: Annotated[bool, Option(help="Open the page.")] = True,
    host: Annotated[str, Option(help="The address to listen on.")] = "127.0.0.1",
) -> None:
    """Serve the page on which to mark, one question at a time, and to settle what waits."""
    course = here(runs_code=True)
    from teaching.commands.mark import mark

    mark(course, homework, host, port, browser)


@app.command()
def extend(
    homework: Homework,
    student: Student,
    until: Annotated[list[str], Argument(help="Such as 2027-03-04T17:00. Or none.")],
) -> None:
    """Give one student a later deadline."""
    from teaching.commands.allow import extend

    extend(here(), homework, student, " ".join(until))


@app.command()
def excuse(
    homework: Homework,
    student: Student,
    undo: Annotated[bool, Option("--undo", help="Let it count again.")] = False,
) -> None:
    """Leave a homework out of one student's total."""
    from teaching.commands.allow import excuse

    excuse(here(), homework, student, not undo)


@app.command()
def late(
    homework: Homework,
    student: Student,
    days: Annotated[str, Argument(help="The days begun, or 0. With none, the clock decides.")],
) -> None:
    """Say how late one student's work is, where the LMS does not."""
    from teaching.commands.allow import late

    late(here(), homework, student, days)


@app.command()
def term(out: Out = Path("term")) -> None:
    """Write term.csv, with every student's total, and term.html."""
    from teaching.commands.term import term

    term(here(), out)


@app.command()
def next_year(folder: Annotated[Path, Argument(help="A new folder.", file_okay=False)]) -> None:
    """Start next year's course, with your edits and rubrics, and nothing of the students'."""
    from teaching.commands.term import next_year

    next_year(here(), folder)


@app.command()
def export(
    homework: Homework,
    out: Out = Path("for-upload"),
    sheet: Sheet = None,
) -> None:
    """Write grades.csv, feedback.zip, report.html and similar.csv."""
    from teaching.commands.export import export

    export(here(), homework, out, sheet)


@app.command()
def demo(
    homework: Homework = "hw1",
    students: Annotated[int, Option(help="The size of the class.", min=1)] = 16,
) -> None:
    """Take a generated Moodle class from download to upload, in a scratch folder."""
    course = here(runs_code=True)
    from teaching.demo.run import demo

    demo(course, homework, students, Path(tempfile.mkdtemp(prefix="course-demo-")))


@app.command()
def init(
    folder: Annotated[Path, Argument(help="Where to write it.", file_okay=False)],
    students: Annotated[bool, Option("--students", help="Write the copy to hand out.")] = False,
) -> None:
    """Write an instructor's or a student's copy of the course. An edited file always stays."""
    from teaching.authoring import copies

    if not students:
        outcome = copies.init(folder)
    elif Path("nbgrader_config.py").is_file():
        from teaching.commands.build import hand_out

        outcome = hand_out(here(), folder)
    else:
        from teaching.course.schedule import Schedule

        files = copies.for_students(copies.SHIPPED, copies.SHIPPED / "release", Schedule())
        outcome = copies.hand_out(files, folder)
    print(f"Wrote {len(outcome.added) + len(outcome.replaced)} files to {folder}.")
    _list("These exist and differ from the course's, so they were left alone:", outcome.kept)
    _list("Their new versions are beside them:", outcome.beside)


@app.command()
def site(
    folder: Annotated[Path, Argument(help="Where to write it.", file_okay=False)],
    pyodide: Annotated[
        Path | None,
        Option(
            help="A folder with Pyodide, so that it need not be fetched.",
            exists=True,
            file_okay=False,
        ),
    ] = None,
) -> None:
    """Write the students' web site, with all that has opened. Any static host can serve it."""
    course = here()
    from teaching.commands.build import for_students
    from teaching.site.publish import publish

    publish(course, *for_students(course), folder, pyodide)
    print(f"Wrote the site to {folder}. Upload that folder, and run this again when more opens.")


@app.command()
def update() -> None:
    """Bring this course folder to the installed version. Files that you changed stay."""
    from teaching.authoring.copies import SHIPPED
    from teaching.commands.build import update

    outcome = update(here())
    print(f"Added {len(outcome.added)} files, and brought {len(outcome.replaced)} up to date.")
    _list(f"You changed these, so they were left alone. Ours are in {SHIPPED}:", outcome.kept)
    _list("You deleted these. `course init .` would bring them back:", outcome.deleted)


def _list(heading: str, names: list[str]) -> None:
    if names:
        print(heading, *names, sep="\n  ")


def main() -> None:
    # jsonschema would spend a third of our start-up on this optional grammar for web addresses.
    sys.modules.setdefault("rfc3987_syntax", None)  # type: ignore[arg-type]
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # A name may not fit the terminal's encoding.
    atexit.register(
        gc.freeze
    )  # Python's last sweep of nbgrader's objects takes a tenth of a second.
    try:
        app()
    except (CourseError, OSError) as error:
        print(error, file=sys.stderr)
        raise SystemExit(1) from None
