"""Everything else that somebody waits for. These have no peer."""

import contextlib
import io
import sys
import tempfile
from functools import partial
from pathlib import Path

import nbformat

from benchmarks.grading import COURSE, timed
from benchmarks.timing import ROOT, duration, seconds
from teaching.authoring.kernel import execute
from teaching.course import cells


def report(wait: str, time: float) -> None:
    print(f"| {wait} | {duration(time)} |", flush=True)


def checks(homework: Path) -> None:
    """Each test cell with the model answers, hidden part included."""
    namespace: dict[str, object] = {}
    times: dict[str, float] = {}
    for cell in cells.load(homework)["cells"]:
        if cell["cell_type"] == "code":
            with contextlib.redirect_stdout(io.StringIO()):
                time = seconds(partial(exec, cell["source"], namespace))
            times |= {cells.name(cell): time} if cells.is_test(cell) else {}
    slowest = max(times, key=times.__getitem__)
    report(f"slowest of {homework.stem}'s {len(times)} checks ({slowest})", times[slowest])


def main() -> None:
    print("\n| Wait | Time |\n|---|--:|")
    for module in ("helpers", "helpers.plots", "helpers.playground"):
        report(f"`import {module}`", timed(ROOT, sys.executable, "-c", f"import {module}")[0])
    for path in sorted(ROOT.glob("notebooks/*.ipynb")):
        lecture = nbformat.read(path, 4)
        report(f"lecture {path.stem}", seconds(partial(execute, lecture, path.parent)))
    for path in sorted(ROOT.glob("solutions/*/*.ipynb")):
        checks(path)
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        timed(folder, "git", "clone", str(ROOT), "clone")
        install = timed(folder / "clone", "make", f"PYTHON={sys.executable}", ".venv/.lab")
        report("the first install of `make lab`", install[0])
        for command in ("--help", "init .", "init out --students", "build hw1", "build", "demo"):
            report(f"`course {command}`", timed(folder, *COURSE, *command.split())[0])
