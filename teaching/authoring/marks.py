"""Whether a homework's points add up, and whether a real kernel gives them to the right answers."""

import math
import shutil
import tempfile
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from nbformat import NotebookNode
from nbgrader.utils import determine_grade

from teaching.authoring.kernel import execute
from teaching.course import cells
from teaching.course.homework import Master
from teaching.course.outline import sections


def wrong_headings(master: Master) -> Iterator[str]:
    for section in sections(master):
        given = sum(section.parts.values())
        if section.promised is None or not section.parts or math.isclose(section.promised, given):
            continue
        if given < section.promised and 0 in section.parts.values():
            continue  # A question is withdrawn by giving it 0 points.
        yield (
            f"{master.title}.ipynb: the heading {section.title!r} says {section.promised:g} "
            f"points, but the cells under it have {given:g}."
        )


def wrong_marks(
    title: str, solved: NotebookNode, blank: NotebookNode, files: Path
) -> Iterator[str]:
    """Run both in a real kernel, keep their outputs, and score them as stock nbgrader does."""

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
