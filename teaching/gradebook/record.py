"""Write a submission's marks to the gradebook, and its notebooks to autograded/.

Beside them goes a small record of what nbgrader has no column for. It is written last, so a run
that is killed part of the way leaves a submission that the next run grades again.
"""

import hashlib
import json
from dataclasses import asdict, dataclass, field
from pathlib import Path

from nbgrader import api
from nbgrader.utils import parse_utc

from teaching.course import cells
from teaching.course.folder import Course, write_whole
from teaching.grading.assess import Homework, Result
from teaching.submission import files


@dataclass
class Record:
    """`hints` and `marked` are keyed by "notebook/cell"."""

    fingerprint: str = ""
    total: float | None = None
    repairs: list[str] = field(default_factory=list)
    held: list[str] = field(default_factory=list)
    hints: dict[str, tuple[str, str]] = field(default_factory=dict)  # What happened, and the hint.
    marked: dict[str, str] = field(default_factory=dict)  # A digest of what a marker saw.

    @staticmethod
    def path(course: Course, homework: str, student: str) -> Path:
        # Outside the folder, which `nbgrader autograde --force` deletes before it starts.
        folder = course.folder("autograded", homework, student)
        return folder.with_name(f".{folder.name}.json")

    @classmethod
    def load(cls, course: Course, homework: str, student: str) -> "Record":
        path = cls.path(course, homework, student)
        return cls(**json.loads(path.read_bytes())) if path.is_file() else cls()


def is_fresh(course: Course, homework: Homework, student: str, unrecorded: bool = False) -> bool:
    """Whether the marks belong to the present files and tests. Stock nbgrader leaves no record."""
    graded, submitted = (
        course.folder(s, homework.name, student) for s in ("autograded", "submitted")
    )
    if not all((graded / f"{master.title}.ipynb").is_file() for master in homework.masters):
        return False
    fingerprint = Record.load(course, homework.name, student).fingerprint
    return fingerprint == homework.fingerprint(submitted) if fingerprint else unrecorded


def _json(data: object) -> bytes:
    """A student's text may hold half a character, which would break every page that shows it."""
    return json.dumps(data, indent=1, ensure_ascii=False).encode("utf-8", "replace")


class Recorder:
    def __init__(self, course: Course, gradebook: api.Gradebook, homework: Homework):
        self.course, self.db, self.homework = course, gradebook.db, homework
        assignment = gradebook.find_assignment(homework.name)
        self.assignment_id = assignment.id
        self.ids = {
            row.name: (
                row.id,
                {cell.name: cell.id for cell in (*row.grade_cells, *row.task_cells)},
                {cell.name: cell.id for cell in (*row.solution_cells, *row.task_cells)},
            )
            for row in assignment.notebooks
        }

    def save(self, student: str, fingerprint: str, results: dict[str, Result]) -> Record:
        """All of one student's marks go in as one transaction."""
        course, name = self.course, self.homework.name
        old, new = Record.load(course, name, student), Record(fingerprint, 0)
        stamp = course.folder("submitted", name, student) / "timestamp.txt"
        self._row(api.Student, id=student)
        submission = self._row(
            api.SubmittedAssignment, assignment_id=self.assignment_id, student_id=student
        )
        try:
            stamped = stamp.is_file() and not stamp.is_symlink()
            submission.timestamp = parse_utc(stamp.read_text("utf-8").strip()) if stamped else None
        except (ValueError, OverflowError):
            new.repairs.append("ignored an unreadable timestamp.txt")
            stamped = False
        for title, result in results.items():
            self._notebook(submission.id, title, result, old, new)
        self.db.commit()

        folder = course.folder("autograded", name, student)
        for title, result in results.items():
            write_whole(folder / f"{title}.ipynb", _json(result.notebook))
        # Formgrader shows pictures from here, and the exchange knows a submission by its receipt.
        copies = self.homework.support | {
            path.name: path.read_bytes()
            for path in map(stamp.with_name, files.RECEIPT)
            if path.is_file() and not path.is_symlink() and (stamped or path != stamp)
        }
        for path, content in copies.items():
            write_whole(folder / path, content)
        write_whole(Record.path(course, name, student), _json(asdict(new)))
        return new

    def _notebook(
        self, submission: str, title: str, result: Result, old: Record, new: Record
    ) -> None:
        notebook_id, graded, commented = self.ids[title]
        row = self._row(api.SubmittedNotebook, assignment_id=submission, notebook_id=notebook_id)
        grades, comments = (
            {mark.cell_id: mark for mark in marks} for marks in (row.grades, row.comments)
        )
        held, answer = [result.held] * bool(result.held), ""
        for cell in result.notebook["cells"]:
            name, key = cells.name(cell), f"{title}/{cells.name(cell)}"
            untouched = cells.is_answer(cell) and not cells.is_students(cell) and not result.held
            untouched &= not (result.prose_elsewhere and cell["cell_type"] == "markdown")
            answer = cell["source"] if cells.is_answer(cell) else answer
            if name in commented:
                comment = comments.get(commented[name]) or api.Comment(
                    cell_id=commented[name], notebook_id=row.id
                )
                comment.auto_comment = "No response." if untouched else None
                self.db.add(comment)
            if name not in graded:
                continue
            verdict = result.verdicts.get(name)
            grade = grades.get(graded[name]) or api.Grade(cell_id=graded[name], notebook_id=row.id)
            grade.auto_score = verdict.score if verdict else 0 if untouched else None
            new.marked[key] = hashlib.sha256(
                ascii((answer, grade.auto_score, cells.points(cell))).encode()
            ).hexdigest()[:16]
            if grade.manual_score is None:
                grade.needs_manual_grade = grade.auto_score is None
            elif old.marked.get(key) != new.marked[key]:
                grade.needs_manual_grade = True  # A person marked something that has since changed.
            self.db.add(grade)
            new.total = (new.total or 0) + (grade.auto_score or 0)
            if verdict and verdict.score is None:
                held.append(f"{name}: {verdict.observed}")
            elif verdict and verdict.hint:
                new.hints[key] = verdict.observed, verdict.hint
        row.flagged = bool(held or (row.flagged and not old.held))
        new.held += [reason for reason in held if reason not in new.held]
        new.repairs += [repair for repair in result.repairs if repair not in new.repairs]

    def _row(self, kind: type, **keys: str) -> api.Base:
        row = self.db.query(kind).filter_by(**keys).one_or_none()
        if row is None:
            self.db.add(row := kind(**keys))
            self.db.flush()
        return row
