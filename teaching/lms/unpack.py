"""Put what is new in a download into submitted/. What it replaces goes to submitted/.earlier/."""

import itertools
import shutil
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path

from teaching.course.disk import write_files
from teaching.gradebook.record import records
from teaching.gradebook.tables import Delivery
from teaching.lms import names
from teaching.lms.model import Bundle, Kind, kind_of
from teaching.lms.seating import TRUSTED, Arrival, Seating
from teaching.lms.transfer import marks_by_hand, move_work
from teaching.submission import files


@dataclass
class News:
    """For the instructor to read. Each list is of students, unless it says otherwise."""

    new: list[str] = field(default_factory=list)
    again: list[str] = field(default_factory=list)
    older: list[str] = field(default_factory=list)
    strays: list[str] = field(default_factory=list)  # Files.
    old_sheet: list[str] = field(default_factory=list)  # Its name.
    not_arrived: list[str] = field(default_factory=list)


class Unpacker:
    def __init__(self, seating: Seating, intake_id: int, force: bool, is_fresh: bool, news: News):
        """The download `is_fresh` if it was made after the last sheet, or with this one."""
        self.store, self.seating, self.homework = seating.store, seating, seating.homework
        self.intake_id, self.force, self.is_fresh, self.news = intake_id, force, is_fresh, news
        self.had_work = bool(self.store.course.submissions(self.homework))
        self.records = records(self.store, self.homework)

    def unpack(self, bundles: list[Bundle]) -> None:
        staging = self.store.course.top("submitted") / ".incoming"
        shutil.rmtree(staging, ignore_errors=True)
        staged = {bundle: staging / str(number) for number, bundle in enumerate(bundles)}
        for bundle, folder in staged.items():
            bundle.digest = _stage(bundle, folder)
        by_student = self._students(bundles)
        history = defaultdict(list)
        for delivery in self.store.all(Delivery, homework=self.homework):
            history[delivery.student].append(delivery)
        for student, own in by_student.items():
            self._deliver(student, {bundle: staged[bundle] for bundle in own}, history[student])
        self.store.commit()
        shutil.rmtree(staging, ignore_errors=True)

    def _students(self, bundles: list[Bundle]) -> dict[str, list[Bundle]]:
        seating, found = self.seating, defaultdict(list)
        owners = seating.rows_for(list(map(Arrival.of, bundles)))
        current = self.store.all(Delivery, homework=self.homework, replaced_by=None)
        unchanged = {(delivery.key, delivery.digest): delivery.student for delivery in current}
        by_key = {d.key: d.student for d in current if not seating.told(Arrival.of(d))}
        anonymous = {d.version: d for d in current if " anon " in d.key and d.version}
        # Two accounts in an LMS are two students, whatever they are called.
        busy = {d.student for d in current if kind_of(d.key) is not Kind.NONE}
        for bundle in bundles:
            rows, earlier = owners.get(Arrival.of(bundle)), by_key.get(bundle.key)
            is_account = kind_of(bundle.key) is not Kind.NONE
            is_open = earlier not in seating.row_of and not names.is_generic(bundle.label)
            if rows and not seating.is_team(bundle.key, bundle.label, rows):
                student = seating.student_for(rows[0], bundle.label)
            elif (bundle.key, bundle.digest) in unchanged:
                student = unchanged[bundle.key, bundle.digest]
            elif earlier and (is_account or is_open):
                student = earlier
            else:
                student = seating.stand_in_for(bundle, busy if is_account else set())
            if is_account:
                busy.add(student)
            if kind_of(bundle.key) is Kind.CANVAS and bundle.version in anonymous:
                self._unmask(anonymous[bundle.version], bundle, student)
            found[student].append(bundle)
        return found

    def _unmask(self, delivery: Delivery, bundle: Bundle, student: str) -> None:
        """Once names are shown, the same attachment comes under its owner's."""
        if not self.store.course.folder("submitted", self.homework, student).exists():
            move_work(self.store, self.seating.people, self.homework, delivery.student, student)
        if delivery.student == student:
            delivery.key, delivery.label = bundle.key, bundle.label

    def _deliver(self, student: str, staged: dict[Bundle, Path], history: list[Delivery]) -> None:
        """Running an old command again undoes neither late work nor a file mended by hand."""
        target = self.store.course.folder("submitted", self.homework, student)
        current = [delivery for delivery in history if delivery.replaced_by is None]
        known = {delivery.digest: delivery for delivery in current}
        changed = [bundle for bundle in staged if bundle.digest not in known]
        if target.exists() and not changed:
            for bundle in staged:
                self._refresh(known[bundle.digest], bundle)
            return
        is_older = all(self._is_older(student, bundle, history) for bundle in changed)
        if target.exists() and is_older and not self.force:
            self.news.older.append(student)
            return
        displaced, marks = None, {}
        if target.exists():
            displaced = self._set_aside(student, target)
            marks = marks_by_hand(self.store, self.homework, student)
            self.news.again.append(student)
        elif self.had_work:
            self.news.new.append(student)
        for delivery in current:
            delivery.replaced_by = self.intake_id
        for number, (bundle, folder) in enumerate(staged.items()):
            delivery = Delivery(homework=self.homework, intake=self.intake_id, student=student)
            delivery.digest, delivery.displaced, delivery.marks = bundle.digest, displaced, marks
            self._refresh(delivery, bundle)
            self.store.db.add(delivery)
            self.store.move_later(folder, target / f"also-{number}" if number else target)

    def _refresh(self, delivery: Delivery, bundle: Bundle) -> None:
        """Note what this download says of the files, which it shows to be still the student's."""
        is_same = (delivery.key, delivery.version) == (bundle.key, bundle.version)
        is_older = delivery.key == bundle.key and (bundle.version or 0) < (delivery.version or 0)
        if is_older and not self.force:
            return
        was_a_draft = delivery.receipt == "draft"
        if self.force or (was_a_draft and self.is_fresh):
            delivery.receipt = TRUSTED
        elif not (is_same and kind_of(bundle.key) is Kind.MOODLE):
            # Otherwise it may be a zip from before the student handed in again.
            delivery.receipt = None
        delivery.key, delivery.label, delivery.version = bundle.key, bundle.label, bundle.version
        delivery.reply, delivery.late = bundle.reply, bundle.late

    def _is_older(self, student: str, bundle: Bundle, history: list[Delivery]) -> bool:
        current = [delivery.key for delivery in history if delivery.replaced_by is None]
        kinds = [kind_of(key) for key in (bundle.key, *current)]
        if Kind.NONE not in kinds and bundle.key not in current:
            return False  # The files that we have are another assignment's.
        versions = [d.version for d in history if d.key == bundle.key and d.version]
        if bundle.version and versions and bundle.version != versions[-1]:
            return bundle.version < versions[-1]
        # Without times, only files that we have had before are known to be old. They may come
        # back if what replaced them is held, as after the download of another homework.
        is_held = student in self.records and self.records[student].held
        return any(delivery.digest == bundle.digest for delivery in history) and not is_held

    def _set_aside(self, student: str, target: Path) -> str:
        shelf = self.store.course.top("submitted") / ".earlier" / student / self.homework
        place = next(p for n in itertools.count(1) if not (p := shelf / str(n)).exists())
        self.store.move_later(target, place)
        return place.relative_to(self.store.course.top("submitted")).as_posix()


def _stage(bundle: Bundle, folder: Path) -> str:
    """Write the files, or else the reason why not. Returns their digest."""
    try:
        write_files(files.read(bundle.entries, unzip=False), folder)
    except (files.Held, OSError) as problem:
        reason = problem if isinstance(problem, files.Held) else problem.strerror
        shutil.rmtree(folder, ignore_errors=True)
        write_files({files.REFUSAL: f"not unpacked: {reason}".encode(errors="replace")}, folder)
    return files.digest(files.in_folder(folder))
