"""The `course` command. Each subcommand imports its own work, so that --help is instant."""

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
Column = Annotated[str | None, Option(help="A heading in the sheet, if it is not recognised.")]


def here() -> "Course":
    from teaching.course.folder import Course

    return Course.at(Path.cwd())


@app.command()
def build(homework: Annotated[str | None, Argument(help="All, if left out.")] = None) -> None:
    """Write release/ and solutions/, and register the homework in the gradebook."""
    from teaching.authoring.build import build

    course = here()
    with course.locked():
        for name in course.homework(homework):
            print(f"{name}: built, {build(course, name):g} points", flush=True)


@app.command()
def grade(
    homework: Homework,
    download: Annotated[
        Path | None, Argument(help="A zip or a folder. If left out, submitted/.", exists=True)
    ] = None,
    sheet: Annotated[
        Path | None,
        Option(help="Moodle's worksheet, Canvas's gradebook or a roster, as CSV.", exists=True),
    ] = None,
    id_column: Column = None,
    grade_column: Column = None,
    max_column: Column = None,
    force: Annotated[bool, Option("--force", help="Grade unchanged work again too.")] = False,
) -> None:
    """Grade whatever is new or has changed, into the gradebook."""
    from teaching.commands import grade as commands
    from teaching.lms.sheet import Columns

    columns = Columns(id_column, grade_column, max_column)
    if columns != Columns() and not sheet:
        raise CourseError("The column options describe a sheet, so give --sheet with them.")
    commands.grade(here(), homework, download, sheet, columns, force)


@app.command()
def export(
    homework: Homework,
    out: Annotated[Path, Option(help="The folder to write.", file_okay=False)] = Path("for-upload"),
) -> None:
    """Write grades.csv, feedback.zip and report.html."""
    from teaching.commands import grade as commands

    commands.export(here(), homework, out)


@app.command()
def demo(
    homework: Homework = "hw1",
    students: Annotated[int, Option(help="The size of the class.", min=1)] = 16,
) -> None:
    """Take a generated Moodle class from download to upload, in a scratch folder."""
    from teaching.demo.run import demo

    demo(here(), homework, students, Path(tempfile.mkdtemp(prefix="course-demo-")))


@app.command()
def init(
    folder: Annotated[Path, Argument(help="Where to write it.", file_okay=False)],
    students: Annotated[bool, Option("--students", help="Write the copy to hand out.")] = False,
) -> None:
    """Write an instructor's or a student's copy of the course. It never overwrites a file."""
    from teaching.authoring.init import init

    written, kept = init(folder, students)
    print(f"Wrote {written} files to {folder}.")
    if kept:
        print(
            "These exist and differ from the course's, so they were left alone:", *kept, sep="\n  "
        )


def main() -> None:
    # jsonschema would spend a third of our start-up on this optional grammar for web addresses.
    sys.modules.setdefault("rfc3987_syntax", None)  # type: ignore[arg-type]
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # A name may not fit the terminal's encoding.
    try:
        app()
    except (CourseError, OSError) as error:
        print(error, file=sys.stderr)
        raise SystemExit(1) from None
