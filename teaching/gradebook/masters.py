"""Load what a homework is graded against: its release, and the gradebook's copy of its tests."""

import dataclasses
import functools
import importlib.util
from pathlib import Path

from teaching.course import cells, editions
from teaching.course.disk import digest
from teaching.course.errors import CourseError
from teaching.course.homework import Homework, Master, Plan
from teaching.gradebook.store import Store
from teaching.gradebook.tables import Build
from teaching.submission import files


def load(store: Store, name: str) -> Homework:
    course, build = store.course, store.db.get(Build, name)
    history = editions.load(course.folder("source", name))
    masters = []
    for row in store.gradebook.find_assignment(name).notebooks:
        path = course.folder("release", name) / f"{row.name}.ipynb"
        if not path.is_file():
            raise CourseError(f"{path} is missing. Run `course build {name}`.")
        release = cells.load(path)
        full = release | {"cells": list(map(cells.copy, release["cells"]))}
        whole = {cell.name: cell.source for cell in row.source_cells}
        for cell in full["cells"]:
            source = whole.get(cells.name(cell), cell["source"])
            if cells.is_test(cell):
                cell["source"] = source
            elif source != cell["source"] and not cells.is_answer(cell):
                cell["metadata"]["with_mark_scheme"] = source  # For Formgrader, not for feedback.
        plan = Plan(**build.plans[row.name]) if build else Plan()
        own_history = [edition for edition in history if edition.title == row.name]
        masters.append(Master(row.name, release, full, plan, own_history))
    support, limits = support_files(course.folder("release", name)), course.limits()
    asked = [
        (master.key(cell), cells.points(cell), cell["source"] if cells.is_code(cell) else "")
        for master in masters
        for cell in master.full["cells"]
        if cells.is_code(cell) or cells.is_graded(cell)
    ]
    settings = dataclasses.replace(limits, protected=())
    grader = digest(_code(), settings, [(master.release, master.plan) for master in masters])
    return Homework(name, masters, support, limits, digest(asked, support), grader)


def support_files(release: Path) -> dict[str, bytes]:
    beside = (entry for entry in files.in_folder(release) if ".ipynb" not in entry.name)
    try:
        return files.read(beside, unzip=False)
    except files.Held as problem:
        raise CourseError(f"The files of {release.name} cannot be used: {problem}.") from None


@functools.cache
def _code() -> str:
    """The checks and the grader decide marks too, so an upgrade of either brings a regrade."""
    sources = []
    for package in ("helpers", "teaching"):
        spec = importlib.util.find_spec(package)
        assert spec and spec.origin
        sources += sorted(Path(spec.origin).parent.rglob("*.py"))
    return digest(*map(Path.read_bytes, sources))
