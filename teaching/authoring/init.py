"""`course init`: write a copy of the course, for an instructor or to hand out."""

import shutil
from collections.abc import Iterator
from pathlib import Path

import helpers
from teaching.course.errors import CourseError

PACKAGE = Path(__file__).parent.parent
# A wheel carries the course inside this package. A checkout has it alongside.
SHIPPED = PACKAGE / "bundle" if (PACKAGE / "bundle").is_dir() else PACKAGE.parent
INSTRUCTORS = "notebooks source release solutions docs nbgrader_config.py LICENSE .gitignore"


def init(folder: Path, students: bool) -> tuple[int, list[str]]:
    """Returns how many files were written, and the names of differing ones that were kept."""
    if students:
        if any((folder / name).exists() for name in ("source", "solutions", "gradebook.db")):
            raise CourseError(f"{folder} holds an instructor's files. Choose another folder.")
        # Run inside a course, it hands out that course, with the instructor's own changes.
        course = Path.cwd() if Path("nbgrader_config.py").is_file() else SHIPPED
        parts = {
            "notebooks": course / "notebooks",
            "release": course / "release",
            "helpers": Path(helpers.__file__).parent,
            "constraints.txt": SHIPPED / "requirements.txt",
            "LICENSE": SHIPPED / "LICENSE",
            ".": PACKAGE / "templates" / "students",
        }
    else:
        parts = {name: SHIPPED / name for name in INSTRUCTORS.split()}
    written, kept = 0, []
    for source, name in [pair for part, top in parts.items() for pair in _files(top, Path(part))]:
        target = folder / name
        if not target.exists():
            target.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(source, target)
            written += 1
        elif not target.is_file() or target.read_bytes() != source.read_bytes():
            kept.append(name.as_posix())
    return written, kept


def _files(path: Path, name: Path) -> Iterator[tuple[Path, Path]]:
    if not path.is_dir():
        yield path, name
        return
    for child in sorted(path.iterdir()):
        if not child.name.startswith(".") and child.name not in ("__pycache__", "uploads"):
            yield from _files(child, name / child.name)
