"""Time per submission and peak memory, as the class grows and as the term goes on."""

import shutil
import tempfile
from pathlib import Path

from benchmarks.grading import COURSE, STUDENTS, timed
from benchmarks.timing import ROOT, duration
from teaching.course import cells
from teaching.demo.run import moodle_download


def term(folder: Path, size: int, homeworks: int) -> None:
    """Each homework is a copy of hw1, from a Moodle download, and all share one gradebook."""
    shutil.copy(ROOT / "nbgrader_config.py", folder)
    moodle_download(cells.load(ROOT / "release/hw1/hw1.ipynb"), "hw1", size, folder)
    for number in range(1, homeworks + 1):
        name = f"week{number}"
        shutil.copytree(ROOT / "source/hw1", folder / "source" / name)
        timed(folder, *COURSE, "build", name)
        command = [*COURSE, "grade", name, "download.zip", "--sheet", "worksheet.csv"]
        first, peak = timed(folder, *command, memory=True)
        if number in (1, homeworks):
            figures = [duration(first), duration(first / size), f"{peak:.0f} MB"]
            figures.append(duration(timed(folder, *command)[0]))
            print(f"| {size:,} | {number} | {' | '.join(figures)} |", flush=True)


def main() -> None:
    print("\n| Students | Homework of the term | Grade | Each | Peak memory | Again |")
    print("|--:|--:|--:|--:|--:|--:|")
    for size, homeworks in ((1, 1), (STUDENTS, 1), (10 * STUDENTS, 6)):
        with tempfile.TemporaryDirectory() as scratch:
            term(Path(scratch), size, homeworks)
