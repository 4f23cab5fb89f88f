"""Copy a course without its class. Only what is known to be the instructor's goes along."""

import re
import shutil
from datetime import date, timedelta
from pathlib import Path

from helpers.update import LIST
from teaching.authoring.copies import WRITTEN
from teaching.course.errors import CourseError
from teaching.course.folder import Course
from teaching.gradebook.store import database_file

A_YEAR = timedelta(weeks=52)  # So that a Monday stays a Monday.
ALSO = [LIST, "course.toml", "autotests.yml"]
TABLES = (".csv", ".tsv", ".txt", ".html")
CLUTTER = shutil.ignore_patterns(".ipynb_checkpoints", "__pycache__", "uploads")


def copy_course(course: Course, folder: Path, emails: set[str | None]) -> list[str]:
    """A table with one of the students' `emails` in it is left behind, wherever it lies.

    Returns the names that were left behind, other than those of the class's own records.
    """
    if folder.exists() and any(folder.iterdir()):
        raise CourseError(f"{folder} is not empty. Choose a new folder.")
    if folder.resolve().is_relative_to(course.root.resolve()):
        raise CourseError(f"{folder} is inside this year's course. Choose a folder beside it.")
    built = [course.top(step) for step in ("source", "release", "solution")]
    kept = {course.root / name for name in [*WRITTEN.split(), *ALSO]} | set(built)
    if outside := [path for path in built if not path.is_relative_to(course.root)]:
        raise CourseError(f"{outside[0]} is not in the course folder, so copy the course by hand.")
    folder.mkdir(parents=True, exist_ok=True)
    for path in filter(Path.exists, kept):
        target = folder / path.relative_to(course.root)
        if path.is_dir():
            shutil.copytree(path, target, ignore=CLUTTER)
        else:
            shutil.copyfile(path, target)
    if (folder / "course.toml").is_file():
        settings = (folder / "course.toml").read_bytes()
        (folder / "course.toml").write_bytes(re.sub(rb"\d{4}-\d\d-\d\d", _a_year_on, settings))
    _require_its_own_records(course, folder)
    records = {course.top(step) for step in ("submitted", "autograded", "feedback")}
    left = set(course.root.iterdir()) - kept - records
    names = [path.name for path in left if not path.name.startswith((".", "gradebook.db"))]
    return sorted(names + _take_out_misplaced(folder, {e.lower() for e in emails if e}))


def _take_out_misplaced(folder: Path, emails: set[str]) -> list[str]:
    found = []
    for path in folder.rglob("*"):
        if path.suffix.lower() in TABLES and path.is_file():
            text = path.read_bytes().replace(b"\0", b"").decode(errors="replace").lower()
            if emails.intersection(re.findall(r"[\w.+'-]{1,64}@[\w.-]+", text)):
                path.unlink()
                found.append(path.relative_to(folder).as_posix())
    return found


def _a_year_on(found: re.Match[bytes]) -> bytes:
    try:
        return str(date.fromisoformat(found[0].decode()) + A_YEAR).encode()
    except ValueError:  # Something in a comment.
        return found[0]


def _require_its_own_records(course: Course, folder: Path) -> None:
    new = Course.at(folder)
    shares_the_marks = database_file(new) == database_file(course)
    if shares_the_marks or new.top("submitted") == course.top("submitted"):
        for path in list(folder.iterdir()):
            shutil.rmtree(path) if path.is_dir() else path.unlink()
        raise CourseError(
            "nbgrader_config.py names this year's gradebook or folders by their whole path, so "
            "the copy would share them. Make those paths relative to the file, and try again."
        )
