"""One submission, from its folder to its verdicts. This is all that a worker process does."""

import copy
import re
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath

from teaching.course import cells
from teaching.course.errors import CourseError
from teaching.course.limits import Limits
from teaching.grading.judge import Judge, Verdict
from teaching.submission import files, inert
from teaching.submission.repair import Master, repair

DOCUMENT = re.compile(r"(?i)\.(pdf|docx?|odt|pages|rtf|txt|md|tex|html|png|jpe?g|heic)$")
SENTENCE = 40  # Characters. Anything shorter is a name or a heading.


@dataclass(frozen=True)
class Homework:
    """All that grading needs. `version` changes whenever a regrade could give another mark."""

    name: str
    masters: list[Master]
    support: dict[str, bytes]  # The files that were released beside the notebooks.
    limits: Limits
    version: str

    def fingerprint(self, submission: Path) -> str:
        return self.version + files.digest(files.in_folder(submission))


@dataclass
class Result:
    """One graded notebook. If it is `held`, the notebook is the blank master under the reason."""

    notebook: cells.Notebook
    verdicts: dict[str, Verdict] = field(default_factory=dict)
    repairs: list[str] = field(default_factory=list)
    held: str = ""
    prose_elsewhere: bool = False  # If so, an untouched written answer is for a marker to settle.


def assess(submission: Path, homework: Homework) -> dict[str, Result]:
    """A result for each of the homework's notebooks, by title, whatever was handed in."""
    return {master.title: _one(submission, master, homework) for master in homework.masters}


def _one(submission: Path, master: Master, homework: Homework) -> Result:
    result = Result(copy.deepcopy(master.full))
    try:
        handed_in = files.read(files.in_folder(submission))
        if files.REFUSAL in handed_in:
            raise files.Held(handed_in[files.REFUSAL].decode(errors="replace")[:300])
        result.notebook, name, result.repairs = repair(handed_in, master)
        folder = PurePosixPath(name).parent
        beside = {
            str(PurePosixPath(other).relative_to(folder)): content
            for other, content in handed_in.items()
            if PurePosixPath(other).is_relative_to(folder) and ".ipynb" not in other
        }
        _look_for_prose(
            result, [n for n in handed_in if PurePosixPath(n).name not in homework.support]
        )
        judge = Judge(result.notebook, beside | homework.support, homework.limits)
        result.verdicts = judge.verdicts()
        result.repairs += dict.fromkeys(judge.notes)
    except CourseError:
        raise
    except Exception as error:  # One submission never stops another.
        known = isinstance(error, files.Held)
        result.held = str(error) if known else f"grading failed with {error!r:.200}"
        notice = f"**Held for review:** {inert.markdown(result.held)}."
        top = {"cell_type": "markdown", "metadata": {}, "source": notice}
        result.notebook = cells.notebook([top, *result.notebook["cells"]], master.full["metadata"])
    return result


def _look_for_prose(result: Result, names: list[str]) -> None:
    """A written answer that was left untouched may be in a document, or in a cell of its own."""
    prose = [cell for cell in result.notebook["cells"] if cell["cell_type"] == "markdown"]
    if all(cells.is_students(cell) for cell in prose if cells.is_answer(cell)):
        return
    places = [name for name in names if DOCUMENT.search(name) and name not in files.RECEIPT]
    stray = (c for c in prose if c["metadata"].get("added") or c["metadata"].get("strayed"))
    places += ["an added cell"] * any(len(cell["source"]) >= SENTENCE for cell in stray)
    if places:
        result.prose_elsewhere = True
        result.repairs.append(f"a written answer may be in {', '.join(places[:3])}")
