"""`course build`: write release/ and solutions/ from source/, if they pass the gate."""

import copy
import dataclasses
import logging
import shutil
import tempfile
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import nbformat
from nbformat import NotebookNode
from nbgrader.converters import GenerateAssignment
from nbgrader.coursedir import CourseDirectory
from nbgrader.preprocessors import SaveCells
from nbgrader.utils import capture_log, determine_grade

from teaching.authoring.kernel import execute
from teaching.authoring.leaks import MARKERS, leaks
from teaching.course import cells
from teaching.course.errors import CourseError
from teaching.course.folder import Course
from teaching.gradebook.register import register
from teaching.grading.judge import Judge
from teaching.grading.masters import support_files
from teaching.plugins import RegisterCells, Step


def build(course: Course, homework: str) -> float:
    """Build one homework and return its points. Nothing changes unless the gate passes."""
    source = course.folder("source", homework)
    with tempfile.TemporaryDirectory(dir=course.root, prefix=".build-") as scratch:
        release, solutions = Path(scratch, "release", homework), Path(scratch, "solutions")
        masters = _generate(course, homework, release.parent)
        _refuse(homework, list(leaks(source, release)))
        shutil.copytree(release, solutions)
        for title, blank in masters.items():
            solved = _solve(blank, nbformat.read(source / f"{title}.ipynb", 4))
            _refuse(homework, list(_wrong_marks(title, solved, copy.deepcopy(blank), solutions)))
            _refuse(homework, list(_wrong_marks_here(course, title, solved, blank, release)))
            nbformat.write(solved, solutions / f"{title}.ipynb")
        with course.gradebook() as gradebook:
            known = gradebook.update_or_create_assignment(homework)
            for gone in {row.name for row in known.notebooks} - masters.keys():
                _refuse(
                    homework,
                    [f"{gone}.ipynb has been graded, so it must stay."] * bool(known.submissions),
                )
                gradebook.remove_notebook(gone, homework)
            for title, master in masters.items():
                register(gradebook, homework, title, master)
        for step, built in (("release", release), ("solution", solutions)):
            target = course.folder(step, homework)
            target.parent.mkdir(exist_ok=True)
            if target.exists():
                target.rename(Path(scratch, f"old-{step}"))
            built.rename(target)
    return sum(cells.points(cell) for master in masters.values() for cell in master.cells)


def _refuse(homework: str, faults: list[str]) -> None:
    if faults:
        lines = [f"{homework} was not built, and its old files are unchanged:", *faults]
        raise CourseError("\n- ".join(lines))


def _generate(course: Course, homework: str, release: Path) -> dict[str, NotebookNode]:
    """Run nbgrader's own generator. Returns each notebook with blank answers and whole tests."""
    masters = {}

    class Keep(RegisterCells):
        def preprocess(self, nb: NotebookNode, resources: dict[str, Any]) -> Step:
            masters[resources["nbgrader"]["notebook"]] = copy.deepcopy(nb)
            return nb, resources

    folders = CourseDirectory(config=course.config, root=str(course.root))
    folders.assignment_id, folders.release_directory = homework, str(release)
    log = logging.Logger("generate", logging.ERROR)
    generator = GenerateAssignment(folders, config=course.config, no_database=True, log=log)
    steps = generator.preprocessors
    generator.preprocessors = [Keep if p in (RegisterCells, SaveCells) else p for p in steps]
    result = capture_log(generator)
    if not result["success"]:
        lines = result["log"].splitlines()
        causes = [line for line in lines if line.split(":")[0].endswith("Error")]
        _refuse(homework, causes[-1:] or lines)
    return masters


def _solve(blank: NotebookNode, source: NotebookNode) -> NotebookNode:
    """Put the model answers back, and take the markers out."""
    answers = {cells.name(cell): cell.source for cell in source.cells if cells.is_answer(cell)}
    solved = copy.deepcopy(blank)
    for cell in solved.cells:
        lines = answers.get(cells.name(cell), cell.source).split("\n")
        cell.source = "\n".join(x for x in lines if not any(marker in x for marker in MARKERS))
    return solved


def _wrong_marks(
    title: str, solved: NotebookNode, blank: NotebookNode, files: Path
) -> Iterator[str]:
    """Run both in a real kernel, and score them as stock nbgrader does."""

    def run(notebook: NotebookNode) -> None:
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
            shutil.copytree(files, folder, dirs_exist_ok=True)
            execute(notebook, Path(folder), allow_errors=True)

    with ThreadPoolExecutor() as both:
        list(both.map(run, (solved, blank)))
    for good, empty in zip(solved.cells, blank.cells, strict=True):
        where = f"{title}.ipynb, cell {cells.name(good) or good.get('id')!r}"
        errors = [out for out in good.get("outputs", []) if out.output_type == "error"]
        if errors:
            yield f"{where}: the solution fails with {errors[0].ename}: {errors[0].evalue}"
        elif cells.is_test(good) and determine_grade(good)[0] < cells.points(good):
            yield f"{where}: the solution loses marks. Does the test warn, or end in a value?"
        if cells.is_test(empty) and determine_grade(empty)[0] > 0:
            yield f"{where}: a blank notebook earns marks here."


def _wrong_marks_here(
    course: Course, title: str, solved: NotebookNode, blank: NotebookNode, release: Path
) -> Iterator[str]:
    """Score both as `course grade` will, within its limits."""
    limits = dataclasses.replace(course.limits(), allow_unconfined=True)  # This is our own code.
    for notebook, share in ((solved, 1), (blank, 0)):
        run = copy.deepcopy(notebook)
        verdicts = Judge(run, support_files(release), limits).verdicts()
        for cell in filter(cells.is_test, run.cells):
            if verdicts[cells.name(cell)].score != share * cells.points(cell):
                error = [output["evalue"] for output in cell.outputs if "evalue" in output]
                fault = "the solution loses marks" if share else "a blank notebook earns marks"
                where = f"{title}.ipynb, cell {cells.name(cell)!r}"
                yield f"{where}: under `course grade`, {fault}. {''.join(error)}"
