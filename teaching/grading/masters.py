"""Load what a homework is graded against: its release, and the gradebook's copy of its tests."""

import copy
import dataclasses
import hashlib
from pathlib import Path

from nbgrader.api import Gradebook, MissingEntry

import helpers
from teaching.course import cells
from teaching.course.errors import CourseError
from teaching.course.folder import Course
from teaching.grading.assess import Homework
from teaching.submission import files
from teaching.submission.repair import Master


def load(course: Course, gradebook: Gradebook, name: str) -> Homework:
    masters = []
    for row in gradebook.find_assignment(name).notebooks:
        path = course.folder("release", name) / f"{row.name}.ipynb"
        if not path.is_file():
            raise CourseError(f"{path} is missing. Run `course build {name}`.")
        release = cells.load(path)
        language = release["metadata"].get("kernelspec", {}).get("language", "python")
        if language != "python":
            raise CourseError(
                f"{name} is in {language}, and this grader runs only Python. "
                "Use `nbgrader autograde` with a config that leaves out plug_in(c)."
            )
        full, whole = copy.deepcopy(release), {cell.name: cell for cell in row.source_cells}
        for cell in full["cells"]:
            if cells.name(cell) in whole:
                cell["source"] = whole[cells.name(cell)].source
        masters.append(Master(row.name, release, full))
    support, limits = support_files(course.folder("release", name)), course.limits()
    # The checks and the grader decide marks too, so an upgrade of either brings a regrade.
    code = [
        *Path(helpers.__file__).parent.rglob("*.py"),
        *Path(__file__).parent.parent.rglob("*.py"),
    ]
    parts = (
        masters,
        support,
        dataclasses.replace(limits, protected=()),
        sorted(map(Path.read_bytes, code)),
    )
    return Homework(
        name, masters, support, limits, hashlib.sha256(ascii(parts).encode()).hexdigest()
    )


def support_files(release: Path) -> dict[str, bytes]:
    return files.read((e for e in files.in_folder(release) if ".ipynb" not in e.name), unzip=False)


def is_current(course: Course, gradebook: Gradebook, name: str) -> bool:
    """Whether the gradebook holds the tests and points that are now in source/."""
    for path in course.folder("source", name).glob("*.ipynb"):
        listed = cells.load(path)["cells"]
        graded = list(filter(cells.is_graded, listed))
        try:
            row = gradebook.find_notebook(path.stem, name)
        except MissingEntry:
            return False
        points = {cell.name: cell.max_score for cell in (*row.grade_cells, *row.task_cells)}
        sources = {cell.name: cell.source for cell in row.source_cells}
        if points != {cells.name(cell): cells.points(cell) for cell in graded}:
            return False
        for cell in listed:
            fixed = cells.is_test(cell) or cells.tags(cell).get("locked")
            # nbgrader rewrites the tests that it generates, so those cannot be compared.
            comparable = fixed and not cells.is_answer(cell) and "AUTOTEST" not in cell["source"]
            if comparable and sources.get(cells.name(cell)) != cell["source"]:
                return False
    return course.folder("release", name).is_dir()
