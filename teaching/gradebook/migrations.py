"""Bring a gradebook to today's format. Each step is one transaction, after a backup."""

import json
import re
import time
from pathlib import Path
from typing import Any

from anyascii import anyascii
from nbgrader import api
from sqlalchemy import func, inspect, select, text

from teaching.course import cells
from teaching.course.errors import CourseError
from teaching.course.homework import Homework
from teaching.gradebook import masters, tables
from teaching.gradebook.record import Record
from teaching.gradebook.standing import standings
from teaching.gradebook.store import Store

FORMAT = 3
# Without these, finding one submission's marks takes longer as the term goes on.
INDEXES = {"grade": "notebook_id", "comment": "notebook_id", "submitted_notebook": "assignment_id"}


def migrate(store: Store) -> None:
    version = _version(store)
    if version == FORMAT:
        return
    if version > FORMAT:
        raise CourseError(
            f"The gradebook is in format {version}, and this version of the course knows only up "
            f"to {FORMAT}. Install the version that wrote it."
        )
    is_new = not store.all(api.Assignment)
    if not is_new and (copy := store.back_up(f"format-{version}")):
        print(f"Upgrading the gradebook. The old one is kept as {copy.name}.", flush=True)
    tables.Table.metadata.create_all(store.db.connection())
    for table, column in INDEXES.items():
        store.db.execute(text(f"CREATE INDEX IF NOT EXISTS course_{table} ON {table} ({column})"))
    for step in range(version, FORMAT):
        if not is_new and step in STEPS:
            STEPS[step](store)
        store.db.add(tables.Format(version=step + 1))
        store.commit()


def _version(store: Store) -> int:
    if not inspect(store.db.connection()).has_table(tables.Format.__tablename__):
        return 1
    return store.db.scalar(select(func.max(tables.Format.version))) or 1


def _from_1(store: Store) -> None:
    """Format 1 kept its facts in files: submitted/.lms/, and one beside each graded folder."""
    for assignment in store.all(api.Assignment):
        students = _import_ledger(store, assignment.name)
        try:
            homework = masters.load(store, assignment.name)
        except CourseError:  # Its release is missing. Its marks stay, and wait for a regrade.
            homework = None
        for submission in assignment.submissions:
            _import_record(store, submission, homework)
        store.db.flush()
        if homework and homework.points:
            _import_exports(store, homework, students)


def _read_json(path: Path) -> dict[str, Any]:
    try:
        return json.loads(path.read_bytes()) if path.is_file() else {}
    except ValueError:
        raise CourseError(f"{path} is damaged. Restore it, or move it away.") from None


def _import_record(store: Store, submission: Any, homework: Homework | None) -> None:
    folder = store.course.folder("autograded", submission.name, submission.student_id)
    old = _read_json(folder.with_name(f".{folder.name}.json"))
    if not old:
        return
    # The fingerprint is two SHA-256 digests: of the tests and the grader, and of the files.
    record = Record(old["fingerprint"][64:], repairs=old["repairs"], held=old["held"])
    # What was observed is left behind, because format 1 let that quote the hidden tests.
    record.hints = {key: ["", hint] for key, (_, hint) in old["hints"].items()}
    for notebook in submission.notebooks:
        for grade in notebook.grades:
            record.basis[f"{notebook.name}/{grade.name}"] = [
                None,
                grade.auto_score,
                grade.max_score,
            ]
    if homework and _was_graded_with(homework, folder):
        record.tests = homework.tests
    store.db.add(tables.Run(submission=submission.id, record=vars(record)))


def _was_graded_with(homework: Homework, graded: Path) -> bool:
    """Whether the graded notebooks hold today's tests and points."""

    def marking(listed: list[cells.Cell]) -> list[Any]:
        fixed = [c for c in listed if cells.name(c) and (cells.is_code(c) or cells.is_graded(c))]
        return [(cells.points(c), None if cells.is_answer(c) else c["source"]) for c in fixed]

    for master in homework.masters:
        path = graded / f"{master.title}.ipynb"
        if not path.is_file() or marking(cells.load(path)["cells"]) != marking(
            master.full["cells"]
        ):
            return False
    return True


def _import_ledger(store: Store, homework: str) -> dict[str, str]:
    """Returns the student of each key, such as "Moodle 12", "Canvas 7" or "roster 1001"."""
    folder = store.course.top("submitted") / ".lms"
    ledger, sheet = _read_json(folder / f"{homework}.json"), folder / f"{homework}.csv"
    if sheet.is_file():
        options = {f"{name}_column": title for name, title in ledger.get("columns", {}).items()}
        saved = tables.SavedSheet(homework=homework, name=sheet.name, options=options)
        saved.content, saved.downloaded = sheet.read_bytes(), sheet.stat().st_mtime
        store.db.add(saved)
    keys_of: dict[str, list[str]] = {}
    for key, student in ledger.get("students", {}).items():
        if known := store.db.get(api.Student, student):  # It may have been removed by hand.
            keys_of.setdefault(student, []).append(key)
            _import_person(store, known, key, sheet.is_file())
    for student, keys in keys_of.items():
        _import_deliveries(store, homework, student, keys, ledger)
    return {key: student for student, keys in keys_of.items() for key in keys}


def _import_person(store: Store, student: api.Student, key: str, has_sheet: bool) -> None:
    kind, _, value = key.partition(" ")
    person = store.db.get(tables.Person, student.id)
    if person is None:
        # The id was made from the name as it was given, which may since have been corrected.
        name = " ".join(filter(None, (student.first_name, student.last_name)))
        spelling = "-".join(re.findall(r"[a-z]+|\d+", anyascii(name).lower()))[:60]
        if not re.fullmatch(rf"{spelling}(-\d+)?", student.id):
            name = re.sub(r"-\d+$", "", student.id).replace("-", " ")
        person = tables.Person(student=student.id, name=name, listed=False)
        store.db.add(person)
    person.listed |= bool(has_sheet and (kind == "roster" or student.email or kind == "Canvas"))
    if kind == "Canvas":
        store.db.merge(tables.Alias(alias=key, student=student.id, source="Canvas"))
    store.db.flush()


def _import_deliveries(
    store: Store, homework: str, student: str, keys: list[str], ledger: dict[str, Any]
) -> None:
    reply, version = ledger["replies"].get(student, ""), None
    key = next((key for key in keys if not key.startswith("roster")), f"file {student}")
    label = key.removeprefix("file ")
    if parts := re.match(r"(.*?)_(\d+)_assignsubmission_", reply):
        key, label = f"Moodle {parts[2]}", parts[1]
    elif parts := re.fullmatch(r"([^_]*)(?:_LATE|_late)?_(\d+)_(\d+)_", reply):
        key, label, version = f"Canvas {parts[2]}", parts[1], int(parts[3])
    digests = ledger["digests"].get(student, [])
    for count, digest in enumerate(digests, 1):
        delivery = tables.Delivery(homework=homework, student=student, key=key, label=label)
        delivery.reply, delivery.late, delivery.digest = reply, student in ledger["late"], digest
        if count < len(digests):
            delivery.replaced_by = 0
        else:
            delivery.version = version
        store.db.add(delivery)


def _import_exports(store: Store, homework: Homework, students: dict[str, str]) -> None:
    """No record was kept of exports. If the LMS holds a student's final mark, it is ours."""
    everyone = standings(store, homework)
    for key, student in students.items():
        if student in everyone and everyone[student].wait is None:
            address = key if key.startswith(("Moodle", "Canvas")) else student
            export = tables.Export(homework=homework.name, address=address, time=time.time())
            export.share = everyone[student].total / homework.points
            store.db.add(export)


STEPS = {1: _from_1}  # Format 3 only has more tables than format 2.
