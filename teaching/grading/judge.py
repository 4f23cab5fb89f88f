"""Run a repaired notebook, and decide what each test earns."""

import ast
import contextlib
import io
import re
import time
import traceback
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from helpers import checks
from helpers.checks.tutor import CheckFailed, StudentError, describe
from teaching.course import cells
from teaching.course.limits import Limits
from teaching.sandbox.remote import Names, Remote, imports_in
from teaching.sandbox.session import Lost, Session
from teaching.submission import inert
from teaching.submission.files import Held

STOPPED = "Your code had to be stopped. Look for an endless loop, or far too much work."
FAILED = "The answer did not pass this test."


@dataclass
class Verdict:
    """A score of None needs a person. `observed` and `hint` may be shown to the student."""

    score: float | None
    observed: str = ""
    hint: str = ""


class Judge:
    """`verdicts()` fills in the notebook's outputs, and lists what it skipped in `notes`."""

    def __init__(self, notebook: cells.Notebook, given: dict[str, bytes], limits: Limits):
        self.code = [cell for cell in notebook["cells"] if cell["cell_type"] == "code"]
        self.given, self.limits, self.notes = given, limits, list[str]()
        self.apart = bool(notebook["metadata"].get("course", {}).get("tests_run_apart"))
        fixed = [c for c in self.code if not (cells.is_students(c) or cells.is_test(c))]
        self.imports = imports_in([cell["source"] for cell in fixed]) if self.apart else {}
        self.survived: list[cells.Cell] = []
        self.room = limits.output_kb * 10_000
        self.live: Remote | None = None

    def verdicts(self) -> dict[str, Verdict]:
        self.began, verdicts = time.monotonic(), {}
        try:
            for count, cell in enumerate(self.code, 1):
                cell["execution_count"] = count
                if cells.is_test(cell):
                    verdicts[cells.name(cell)] = self._test(cell)
                else:
                    self._run(cell)
            if self.apart:
                self._second_chance(verdicts)
        finally:
            self._end()
        self._hold_for_packages(verdicts)
        return verdicts

    def _hold_for_packages(self, verdicts: dict[str, Verdict]) -> None:
        """An answer may be right on the student's machine, with a package that is missing here."""
        errors = {id(c): " ".join(o.get("evalue", "") for o in c["outputs"]) for c in self.code}
        missing = re.findall(r"No module named '(?!google)([\w.]+)'", " ".join(errors.values()))
        trouble = ""
        for cell in self.code if missing else []:
            if cells.is_answer(cell):
                trouble = errors[id(cell)]
            failed = cells.is_test(cell) and verdicts[cells.name(cell)].score == 0
            if failed and re.search("NameError|ModuleNotFoundError", trouble + errors[id(cell)]):
                reason = f"it needs {missing[0]}: install that and use --force, or mark by hand"
                verdicts[cells.name(cell)] = Verdict(None, reason)

    def _second_chance(self, verdicts: dict[str, Verdict]) -> None:
        """Students run cells in any order, so an answer may lean on a cell further down."""
        failed = [
            cell
            for cell in filter(cells.is_test, self.code)
            if verdicts[cells.name(cell)].score == 0 and verdicts[cells.name(cell)].hint != STOPPED
        ]
        added = [c["execution_count"] for c in self.code if c["metadata"].get("added")]
        failed = [cell for cell in failed if cell["execution_count"] < max(added, default=0)]
        for cell in list(self.survived) if failed else []:
            if any(output.get("ename") == "NameError" for output in cell["outputs"]):
                self._run(cell)
        for cell in failed:
            first = cell["outputs"]
            if (verdict := self._test(cell)).score:
                verdicts[cells.name(cell)] = verdict
                self.notes.append("passed a test after running the cells below it")
            else:
                cell["outputs"] = first

    def _remote(self) -> Remote:
        """The student's process. After a loss, a new one runs the cells that had survived."""
        while True:
            if time.monotonic() - self.began > self.limits.notebook_seconds:
                raise Held(f"it ran for over {self.limits.notebook_seconds:g} seconds in all")
            if self.live:
                return self.live
            self.live = Remote(Session(self.limits, self.given))
            again, self.survived = self.survived, []
            for cell in again:
                self._run(cell)

    def _end(self) -> None:
        if self.live:
            self.live.session.close()
        self.live = None

    def _ask(self, action: str, cell: cells.Cell) -> Any:
        room = min(self.room, self.limits.output_kb * 1000)
        value, shown = self._remote().ask(action, cell["source"], room=room)
        cell["outputs"], used = _outputs(shown, room)
        self.room -= used
        return value

    def _run(self, cell: cells.Cell) -> None:
        try:
            self._ask("run", cell)
            self.survived.append(cell)
        except Lost as lost:
            self._end()
            cell["outputs"] = [_error(f"Stopped: this cell {lost}.")]
            self.notes.append(f"left out a cell that {lost}")

    def _test(self, cell: cells.Cell) -> Verdict:
        cell["outputs"], remote = [], self._remote()
        try:
            value = self._here(cell, remote) if self.apart else self._ask("test", cell)
            if isinstance(value, Exception):
                raise value
            return _credit(value, cells.points(cell))
        except Lost as lost:
            self._end()
            verdict, detail = Verdict(0, f"Your code {lost}.", STOPPED), f"Stopped: it {lost}."
        except CheckFailed as failure:
            verdict, detail = Verdict(0, failure.observed, failure.hint), f"CheckFailed: {failure}"
        except Held:
            raise
        except Exception as error:
            # Its message may quote a hidden test, so only the marker gets that.
            detail = str(error) if isinstance(error, StudentError) else describe(error)
            verdict = Verdict(0, f"The test ended with {type(error).__name__}.", FAILED)
            inside = (Path(f.filename).parent for f in traceback.extract_tb(error.__traceback__))
            if Path(checks.__file__).parent in inside and not isinstance(error, StudentError):
                verdict = Verdict(None, f"the check could not judge this answer ({detail})")
        cell["outputs"].append(_error(detail))
        return verdict

    def _here(self, cell: cells.Cell, remote: Remote) -> Any:
        """Run a test in this process, out of the student's reach. Returns its last value."""
        tree, names, printed = ast.parse(cell["source"]), Names(remote, self.imports), io.StringIO()
        last = cells.pop_value(tree, cell["source"])
        try:
            with contextlib.redirect_stdout(printed), np.errstate(all="ignore"):
                exec(compile(tree, "<test>", "exec"), names)
                return eval(compile(last, "<test>", "eval"), names)
        finally:
            cell["outputs"], _ = _outputs([["text", printed.getvalue()]], 10_000)


def _credit(value: Any, points: float) -> Verdict:
    """As in nbgrader, a test that ends in a number earns that number. One that is false earns 0."""
    if isinstance(value, bool | np.bool_ | np.ndarray) and np.asarray(value).dtype == bool:
        value = points * bool(np.all(value))
    with contextlib.suppress(TypeError, ValueError, OverflowError):
        if np.ndim(value) == 0 and not isinstance(value, str):
            if float(value) > points:
                return Verdict(None, f"the test gave {float(value):g} of {points:g} points")
            score = float(value) if float(value) > 0 else 0.0
            return Verdict(score, hint=FAILED * (score < points))
    return Verdict(points)


def _outputs(shown: Any, room: int) -> tuple[list[dict[str, Any]], int]:
    """Notebook outputs from what the process claims to have shown: text and PNG only."""
    outputs: list[dict[str, Any]] = []
    used = 0
    for item in shown if isinstance(shown, list) else []:
        if not (isinstance(item, list) and len(item) == 2 and isinstance(item[1], str)):
            continue
        kind, text = item
        if (used := used + len(text) + 16) > room + 100:
            break
        if kind == "png" and inert.picture(text):
            outputs.append(
                {"output_type": "display_data", "data": {"image/png": text}, "metadata": {}}
            )
        elif kind == "error":
            outputs.append(_error(text))
        elif outputs and outputs[-1]["output_type"] == "stream":
            outputs[-1]["text"].append(text)
        elif text:
            outputs.append({"output_type": "stream", "name": "stdout", "text": [text]})
    return outputs, used


def _error(text: str) -> dict[str, Any]:
    name = text.replace(":", " ").split(" ")[0]
    return {"output_type": "error", "ename": name, "evalue": text, "traceback": [text]}
