"""What goes into an instructor's or a student's copy of the course. `helpers.update` writes it."""

import json
from collections.abc import Iterator
from pathlib import Path

import helpers
from helpers import update as writer
from helpers.update import Outcome
from teaching.authoring.opened import only_opened
from teaching.course.errors import CourseError
from teaching.course.schedule import Schedule

PACKAGE = Path(__file__).parent.parent
# A wheel carries the course inside this package. A checkout has it alongside.
SHIPPED = PACKAGE / "bundle" if (PACKAGE / "bundle").is_dir() else PACKAGE.parent
WRITTEN = "notebooks source docs nbgrader_config.py CHANGELOG.md LICENSE .gitignore"
BUILT = "release solutions"
# Format 1 kept no list. These are the files that it wrote.
FORMAT_1 = Path(__file__).with_name("format-1.json")


def init(folder: Path) -> Outcome:
    """An instructor's copy. It only adds files."""
    files = _read({name: SHIPPED / name for name in f"{WRITTEN} {BUILT}".split()})
    return writer.copy(files, folder, _written(folder), replace=False, restore=True)


def update(folder: Path) -> Outcome:
    """An instructor's copy, apart from the folders that `course build` writes."""
    if folder.resolve() == SHIPPED.resolve():
        return Outcome()  # A checkout is the installed version.
    files = _read({name: SHIPPED / name for name in WRITTEN.split()})
    return writer.copy(files, folder, _written(folder), replace=True, restore=False)


def hand_out(files: dict[str, bytes], folder: Path) -> Outcome:
    if any((folder / name).exists() for name in ("source", "solutions", "gradebook.db")):
        raise CourseError(f"{folder} holds an instructor's files. Choose another folder.")
    return writer.hand_out(files, folder, _written(folder))


def for_students(course: Path, release: Path, schedule: Schedule) -> dict[str, bytes]:
    """The students' copy, with only what has opened."""
    parts = {
        "notebooks": course / "notebooks",
        "release": release,
        "helpers": Path(helpers.__file__).parent,
        "constraints.txt": SHIPPED / "requirements.txt",
        "LICENSE": SHIPPED / "LICENSE",
        ".": PACKAGE / "templates" / "students",
    }
    return only_opened(_read(parts), schedule)


def _written(folder: Path) -> dict[str, str]:
    listed = writer.written(folder)
    return json.loads(FORMAT_1.read_bytes()) if listed is None else listed


def _read(parts: dict[str, Path]) -> dict[str, bytes]:
    found = (file for part, top in parts.items() for file in _files(top, Path(part)))
    return {name: path.read_bytes() for path, name in found}


def _files(path: Path, name: Path) -> Iterator[tuple[Path, str]]:
    if path.is_file():
        yield path, name.as_posix()
    elif path.is_dir():
        for child in sorted(path.iterdir()):
            hidden = child.name.startswith(".") and child.name != ".released"
            if not hidden and child.name not in ("__pycache__", "uploads"):
                yield from _files(child, name / child.name)
