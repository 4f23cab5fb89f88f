"""Bring a download into submitted/, and remember what the export will need to know of it."""

import contextlib
import json
import shutil
import tempfile
import zipfile
from collections import defaultdict
from dataclasses import asdict, dataclass, field
from pathlib import Path

from nbgrader.api import Gradebook

from teaching.course.errors import CourseError
from teaching.course.folder import Course, write_whole
from teaching.gradebook.record import Record
from teaching.lms.download import Bundle, split
from teaching.lms.people import Index, Person, identify
from teaching.lms.sheet import Columns, Sheet, read_sheet
from teaching.submission import files

MOST_ENTRIES = 200_000


@dataclass
class Ledger:
    """What one homework's downloads have said. It lives in submitted/.lms, beside the sheet."""

    students: dict[str, str] = field(default_factory=dict)  # From a Person's key to a gradebook id.
    replies: dict[str, str] = field(default_factory=dict)  # How each feedback file's name starts.
    digests: dict[str, list[str]] = field(default_factory=dict)  # Of each student's downloads.
    late: list[str] = field(default_factory=list)
    columns: dict[str, str | None] = field(default_factory=dict)

    @staticmethod
    def path(course: Course, homework: str, suffix: str) -> Path:
        return course.root / course.folders.submitted_directory / ".lms" / f"{homework}{suffix}"

    @classmethod
    def load(cls, course: Course, homework: str) -> "Ledger":
        path = cls.path(course, homework, ".json")
        return cls(**json.loads(path.read_bytes())) if path.is_file() else cls()

    def save(self, course: Course, homework: str) -> None:
        write_whole(self.path(course, homework, ".json"), json.dumps(asdict(self)).encode())

    def sheet(self, course: Course, homework: str) -> Sheet | None:
        path = self.path(course, homework, ".csv")
        return read_sheet(path, homework, Columns(**self.columns)) if path.is_file() else None


def intake(
    course: Course,
    gradebook: Gradebook,
    homework: str,
    download: Path | None,
    sheet_path: Path | None,
    columns: Columns,
    force: bool = False,
) -> dict[str, list[str]]:
    """Returns lists for the instructor to read, by heading."""
    ledger, notes = Ledger.load(course, homework), defaultdict[str, list[str]](list)
    sheet = (
        read_sheet(sheet_path, homework, columns) if sheet_path else ledger.sheet(course, homework)
    )
    roster = {person.key: person for person in sheet.people.values()} if sheet else {}
    before = course.submissions(homework)
    with contextlib.ExitStack() as stack:
        kind, bundles = "", list[Bundle]()
        if download:
            kind, bundles, strays = split(_entries(download, stack), homework)
            notes["Files that match nobody"] = strays
        if sheet:
            _check_pair(sheet, kind, [b.person.key for b in bundles] or list(ledger.students))
            bundles = bundles if kind == sheet.kind else _by_name(bundles, roster)
        if sheet and sheet_path:
            _claim_earlier_work(ledger, roster, sheet.kind, set(before))
        # The sheet's people come first, so that a stray file cannot take one of their ids.
        people = roster | {b.person.key: b.person for b in bundles if b.person.key not in roster}
        doubtful = identify(gradebook, list(people.values()), ledger.students)
        late = {b.person.key for b in bundles if b.late} | (sheet.late if sheet else set())
        ledger.late = sorted({*ledger.late, *(ledger.students[key] for key in late)})
        ledger.replies |= {ledger.students[b.person.key]: b.reply for b in bundles if b.reply}
        if sheet_path:
            ledger.columns = asdict(columns)
            write_whole(Ledger.path(course, homework, ".csv"), sheet_path.read_bytes())
        ledger.save(course, homework)
        for bundle in bundles:
            student = ledger.students[bundle.person.key]
            seen = ledger.digests.setdefault(student, [])
            if force or Record.load(course, homework, student).held:
                del seen[:-1]  # An earlier version may come back.
            if (news := _store(course, homework, student, bundle, seen)) and before:
                notes[news].append(student)
        ledger.save(course, homework)
    listed, after = {ledger.students[key] for key in roster}, course.submissions(homework)
    notes["Not on the sheet"] = sorted(after.keys() - listed) if sheet else []
    notes["No file"] = sorted(listed - after.keys())
    notes["Late, according to the LMS"] = ledger.late
    notes["Namesakes, who need a sheet with emails to be followed between homeworks"] = doubtful
    return {heading: names for heading, names in notes.items() if names}


def _check_pair(sheet: Sheet, kind: str, keys: list[str]) -> None:
    if {kind, sheet.kind} == {"Moodle", "Canvas"}:
        raise CourseError(f"The download is from {kind}, but the sheet is from {sheet.kind}.")
    expected = {key for key in keys if key.startswith(sheet.kind) and sheet.kind != "roster"}
    if expected and not expected & {person.key for person in sheet.people.values()}:
        raise CourseError("Nobody in the download is on the sheet. Are both from one homework?")


def _claim_earlier_work(
    ledger: Ledger, roster: dict[str, Person], kind: str, students: set[str]
) -> None:
    """Work that came in before the sheet did is matched to it by name."""
    keys, index = {student: key for key, student in ledger.students.items()}, Index(roster)
    claims = defaultdict(list)
    for student in students:
        source, _, label = keys.get(student, "").partition(" ")
        if source != kind and (person := index.find(label if source == "file" else student)):
            claims[person.key].append(student)
    for key, (student, *rivals) in claims.items():
        if not rivals and ledger.students.get(key) not in students:
            ledger.students[key] = student


def _entries(download: Path, stack: contextlib.ExitStack) -> list[files.Entry]:
    if download.is_dir():
        entries = list(files.in_folder(download))
    elif zipfile.is_zipfile(download):
        try:
            entries = list(files.in_zip(stack.enter_context(zipfile.ZipFile(download))))
        except files.DAMAGED as error:
            raise CourseError(f"{download} is damaged ({error}). Download it again.") from None
    else:
        raise CourseError(f"{download} is neither a folder nor a whole zip file.")
    if not 0 < len(entries) <= MOST_ENTRIES:
        raise CourseError(f"{download} has {len(entries):,} files. It needs 1 to {MOST_ENTRIES:,}.")
    return entries


def _by_name(bundles: list[Bundle], roster: dict[str, Person]) -> list[Bundle]:
    """The download and the sheet share no ids, so match them up by the files' names."""
    index, merged = Index(roster), dict[str, Bundle]()
    alike = defaultdict(list)
    for bundle in bundles:
        person = index.find(bundle.person.name)
        alike[person.key if person else None].append(bundle)
    for key, group in alike.items():
        for n, bundle in enumerate(group):
            # Two LMS accounts are two students, even if only one of that name is on the sheet.
            if key is None or (bundle.reply and len(group) > 1):
                merged[bundle.person.key] = bundle
            elif n == 0:
                bundle.person, merged[key] = roster[key], bundle
            else:
                merged[key].entries += [e._replace(name=f"{n}/{e.name}") for e in bundle.entries]
    return list(merged.values())


def _store(course: Course, homework: str, student: str, bundle: Bundle, seen: list[str]) -> str:
    """Put the files in place if they are new, and say what happened.

    They are compared with the downloads `seen` before, so that neither a file mended by hand nor
    late work is undone by running an old command again. What they replace is kept.
    """
    target = course.folder("submitted", homework, student)
    target.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=target.parent, prefix=".") as scratch:
        staged = Path(scratch, "new")
        try:
            files.write(files.read(bundle.entries, unzip=False), staged)
        except (files.Held, OSError) as problem:
            reason = problem if isinstance(problem, files.Held) else problem.strerror
            shutil.rmtree(staged, ignore_errors=True)
            files.write({files.REFUSAL: f"not unpacked: {reason}".encode(errors="replace")}, staged)
        digest, existed = files.digest(files.in_folder(staged)), target.exists()
        if existed:
            if digest in (seen[-1:] or [files.digest(files.in_folder(target))]):
                return ""
            if digest in seen:
                return "Same as an earlier download, so ignored without --force"
            earlier = (
                course.root / course.folders.submitted_directory / ".earlier" / student / homework
            )
            earlier.mkdir(parents=True, exist_ok=True)
            target.rename(earlier / str(len(list(earlier.iterdir())) + 1))
        staged.rename(target)
        seen.append(digest)
    return "Handed in again" if existed else "New since the last download"
