"""Write release/ and solutions/ from source/, if they pass the gate. Every build comes here."""

import copy
import dataclasses
import shutil
import tempfile
from collections.abc import Iterable
from pathlib import Path

import nbformat
from nbformat import NotebookNode

from teaching.authoring.generate import generate, refusal
from teaching.authoring.leaks import MARKERS, leaks
from teaching.authoring.marks import wrong_headings, wrong_marks
from teaching.authoring.trial import best_plan
from teaching.course import cells, editions
from teaching.course.disk import digest
from teaching.course.folder import Course
from teaching.course.homework import Master, Plan
from teaching.gradebook.masters import support_files
from teaching.gradebook.register import register
from teaching.gradebook.store import Store
from teaching.gradebook.tables import Build
from teaching.grading.runner import examiners
from teaching.submission import files


def is_current(store: Store, homework: str) -> bool:
    """Whether the release and the gradebook were built from what is now in source/."""
    built = store.db.get(Build, homework)
    release = store.course.folder("release", homework)
    return built is not None and built.stamp == _stamp(store.course, homework, release)


def build(store: Store, homework: str) -> list[Master]:
    """Nothing changes unless the gate passes."""
    course = store.course
    source = course.folder("source", homework)
    with tempfile.TemporaryDirectory(dir=course.root, prefix=".build-") as scratch:
        release, solutions = Path(scratch, "release", homework), Path(scratch, "solutions")
        blanks = generate(course, homework, release.parent)
        _refuse(homework, leaks(source, release))
        shutil.copytree(release, solutions)
        masters = [
            _pass_the_gate(course, homework, title, blank, release, solutions)
            for title, blank in blanks.items()
        ]
        register(store, homework, blanks)
        plans = {master.title: dataclasses.asdict(master.plan) for master in masters}
        stamp = _stamp(course, homework, release)
        store.db.merge(Build(homework=homework, stamp=stamp, plans=plans))
        editions.remember(source, course.folder("release", homework))
        editions.remember(source, release, blanks)
        for step, built in (("release", release), ("solution", solutions)):
            if course.folder(step, homework).exists():
                store.move_later(course.folder(step, homework), Path(scratch, f"old-{step}"))
            store.move_later(built, course.folder(step, homework))
        store.commit()
    return masters


def _pass_the_gate(
    course: Course, homework: str, title: str, blank: NotebookNode, release: Path, solutions: Path
) -> Master:
    """Check one notebook, work out its plan, and write its solutions."""
    name = f"{title}.ipynb"
    language = blank.metadata.get("kernelspec", {}).get("language", "python")
    if language != "python":
        advice = "Use nbgrader's own commands, with a config that leaves out plug_in(c)."
        _refuse(homework, [f"{name} is in {language}, and this grader runs only Python. {advice}"])
    solved = _solve(blank, nbformat.read(course.folder("source", homework) / name, 4))
    answers = [cell for cell in solved.cells if cells.is_answer(cell) and cells.is_code(cell)]
    reference = {cells.name(cell): cell.source for cell in answers}
    master = Master(title, cells.load(release / name), copy.deepcopy(blank), Plan(reference))
    if not _is_out_already(master, course.folder("release", homework) / name):
        _refuse(homework, wrong_headings(master))
    _refuse(homework, wrong_marks(title, solved, copy.deepcopy(blank), release))
    limits = dataclasses.replace(course.limits(), allow_unconfined=True)  # This is our own code.
    with examiners(limits, support_files(release)) as pool:
        plan, faults = best_plan(master, pool)
    where = f"{name}, cell {{!r}}: under `course grade`, {{}}"
    _refuse(homework, (where.format(cell, fault) for cell, fault in faults.items()))
    nbformat.write(solved, solutions / name)
    return dataclasses.replace(master, plan=plan)


def _refuse(homework: str, faults: Iterable[str]) -> None:
    if listed := list(faults):
        raise refusal(homework, listed)


def _is_out_already(master: Master, path: Path) -> bool:
    """If students have these very headings and points, holding back the build helps nobody."""
    try:
        old = cells.load(path)["cells"]
    except (OSError, ValueError, LookupError, TypeError):
        return False
    new = master.release["cells"]
    return [(c["source"], cells.points(c)) for c in old] == [
        (c["source"], cells.points(c)) for c in new
    ]


def _solve(blank: NotebookNode, source: NotebookNode) -> NotebookNode:
    """Put the model answers back, and take the markers out."""
    answers = {cells.name(cell): cell.source for cell in source.cells if cells.is_answer(cell)}
    solved = copy.deepcopy(blank)
    for cell in solved.cells:
        lines = answers.get(cells.name(cell), cell.source).split("\n")
        cell.source = "\n".join(x for x in lines if not any(marker in x for marker in MARKERS))
    return solved


def _stamp(course: Course, homework: str, release: Path) -> str:
    def contents(folder: Path) -> str:
        entries = files.in_folder(folder) if folder.is_dir() else ()
        return files.digest(e for e in entries if ".ipynb_checkpoints" not in e.name)

    source = course.folder("source", homework)
    # A header, a footer or generated tests may come from beside the homework's folder.
    shared = [*sorted(source.parent.glob("*.ipynb")), *course.root.glob("autotests.yml")]
    return digest(contents(source), contents(release), *map(Path.read_bytes, shared))
