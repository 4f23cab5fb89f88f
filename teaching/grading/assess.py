"""One submission, from its folder to its record and its view."""

from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path

from teaching.course import cells
from teaching.course.errors import CourseError
from teaching.course.homework import Homework, Master
from teaching.course.moments import for_nbgrader, moment
from teaching.gradebook.record import Record
from teaching.grading import reruns, verdicts
from teaching.grading.follow import follow_through
from teaching.grading.judge import judge
from teaching.grading.runner import Examiners
from teaching.grading.verdicts import Verdict
from teaching.submission import files
from teaching.submission.view import view
from teaching.submission.work import Work, assemble, blank, with_answers


@dataclass
class Assessment:
    record: Record
    view: dict[str, bytes] = field(default_factory=dict)  # The files for autograded/.
    untouched: set[str] = field(default_factory=set)  # Answers that were plainly not given.
    time: datetime | None = None  # When nbgrader's exchange took it in.
    stalled: bool = False  # If so, it is worth another run on a quieter machine.


def assess(submission: Path, homework: Homework, pool: Examiners) -> Assessment:
    # The digest comes first: if the files change meanwhile, the next run will notice.
    record = Record(files.digest(files.in_folder(submission)), homework.tests, homework.grader)
    result = Assessment(record, dict(homework.support))
    try:
        for work in assemble(submission, homework):
            _assess_work(work, result, pool)
    except CourseError:
        raise
    except Exception as error:  # One submission never stops another.
        for master in homework.masters:
            _assess_work(blank(master, f"grading failed with {error!r:.200}"), result, pool)
    _take_receipt(submission, result)
    record.repairs = list(dict.fromkeys(record.repairs))
    record.held = list(dict.fromkeys(record.held))
    return result


def run(work: Work, pool: Examiners) -> tuple[dict[str, Verdict], bool]:
    """Each test's verdict, and whether the run stalled. This may hold the work."""
    found, stalled = judge(work, pool)
    reruns.confirm_together(work, found, pool)
    reruns.try_own_edition(work, found, pool)
    return found, stalled


def faults_in_reference(master: Master, pool: Examiners) -> dict[str, str]:
    """For each test at which the model answers lose points, what went wrong."""
    work = with_answers(master, master.plan.reference)
    found, _ = run(work, pool)
    faults, first_error = {}, ""
    for cell in filter(cells.is_code, work.cells):
        errors = [output["evalue"] for output in cell.get("outputs", []) if "evalue" in output]
        first_error = first_error or "".join(errors[:1])
        verdict = found.get(cells.name(cell), Verdict(None, reason=work.held))
        if cells.is_test(cell) and verdict.score != cells.points(cell):
            faults[cells.name(cell)] = first_error or verdict.reason or verdict.hint
    return faults


def _assess_work(work: Work, result: Assessment, pool: Examiners) -> None:
    found: dict[str, Verdict] = {}
    if not work.held:
        found, stalled = run(work, pool)
        result.stalled |= stalled | follow_through(work, found, pool)
    record, holds = result.record, [work.held] if work.held else []
    for cell in work.cells:
        name, key = cells.name(cell), work.master.key(cell)
        if cells.is_answer(cell) and not (work.held or _may_be_answered(work, cell)):
            result.untouched.add(key)
        if not cells.is_graded(cell):
            continue
        verdict = _verdict(work, cell, found.get(name), key in result.untouched)
        lacked_it = name in work.never_got and verdict.score != cells.points(cell)
        if (lacked_it or verdict.outdated) and not work.held:
            record.never_got.append(key)
            verdict = Verdict(None)
        if verdict.reason and cells.points(cell):
            holds.append(f"{name}: {verdict.reason}")
        if verdict.hint:
            record.hints[key] = [verdict.observed, verdict.hint]
        if verdict.lent:
            record.lent[key] = list(verdict.lent)
        shown = work.shown(name, by_machine=verdict.score is not None)
        record.basis[key] = [shown, verdict.score, cells.points(cell)]
    record.held += holds
    record.repairs += work.repairs
    result.view |= view(work, holds)


def _may_be_answered(work: Work, answer: cells.Cell) -> bool:
    if cells.is_students(answer):
        return True
    if cells.is_code(answer):
        # No test would notice code for a marker, such as a plot, under the wrong heading.
        below = work.cells[work.cells.index(answer) :]
        strayed = cells.is_graded(answer) and any(
            cells.is_code(c) for c in below if cells.is_added(c)
        )
        return strayed or bool(work.code_elsewhere(cells.name(answer)))
    places = work.prose_elsewhere()
    if places:
        work.repairs.append(f"a written answer may be in {', '.join(places[:3])}")
    return bool(places)


def _verdict(work: Work, cell: cells.Cell, tested: Verdict | None, untouched: bool) -> Verdict:
    """A marker's cell is a final 0 only if there is plainly no answer to it."""
    if tested is None:
        return Verdict(0 if untouched else None)
    answer = work.master.answer_of[cells.name(cell)]
    has_failed = tested.score is not None and tested.score < cells.points(cell)
    if answer and has_failed and (places := work.code_elsewhere(answer)):
        return verdicts.held(f"the answer may be in {', '.join(places[:3])}")
    return tested


def _take_receipt(submission: Path, result: Assessment) -> None:
    """The exchange knows a submission by these files, and a late penalty goes by their time."""
    for name in files.RECEIPT:
        path = submission / name
        if path.is_symlink() or not path.is_file():
            continue
        try:
            if name == "timestamp.txt":
                result.time = for_nbgrader(moment(path.read_text("utf-8"), UTC))
            result.view[name] = path.read_bytes()
        except (ValueError, OverflowError):
            result.record.repairs.append(f"ignored an unreadable {name}")
