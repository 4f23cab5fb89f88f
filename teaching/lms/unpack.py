"""Put what is new in a download into submitted/. What it replaces goes to submitted/.earlier/."""

import itertools
import shutil
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path

from teaching.course.disk import write_files
from teaching.gradebook.record import records
from teaching.gradebook.store import Store
from teaching.gradebook.tables import Delivery
from teaching.lms.model import Bundle, Kind, kind_of
from teaching.lms.seating import Seating
from teaching.lms.transfer import move_work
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
    def __init__(self, store: Store, seating: Seating, intake_id: int, force: bool, news: News):
        self.store, self.seating, self.homework = store, seating, seating.homework
        self.intake_id, self.force, self.news = intake_id, force, news
        self.staging = store.course.top("submitted") / ".incoming"
        self.had_work = bool(store.course.submissions(self.homework))
        self.held = {s for s, record in records(store, self.homework).items() if record.held}

    def unpack(self, bundles: list[Bundle]) -> None:
        shutil.rmtree(self.staging, ignore_errors=True)
        by_student = self._students(bundles)
        history = defaultdict(list)
        for delivery in self.store.all(Delivery, homework=self.homework):
            history[delivery.student].append(delivery)
        for number, (student, own) in enumerate(by_student.items()):
            self._deliver(student, own, history[student], self.staging / str(number))
        self.store.commit()
        shutil.rmtree(self.staging, ignore_errors=True)

    def _students(self, bundles: list[Bundle]) -> dict[str, list[Bundle]]:
        seating, found = self.seating, defaultdict(list)
        owners = seating.rows_for({bundle.key: bundle.label for bundle in bundles})
        current = self.store.all(Delivery, homework=self.homework, replaced_by=None)
        by_key = {delivery.key: delivery for delivery in current}
        anonymous = {d.version: d for d in current if " anon " in d.key and d.version}
        # Two accounts in an LMS are two students, whatever they are called.
        busy = {d.student for d in current if kind_of(d.key) is not Kind.NONE}
        for bundle in bundles:
            rows, earlier = owners.get(bundle.key), by_key.get(bundle.key)
            is_account = kind_of(bundle.key) is not Kind.NONE
            if rows and not seating.is_team(bundle.key, bundle.label, rows):
                student = seating.student_for(rows[0], bundle.label)
            elif earlier and (is_account or self._stays(earlier, bundle)):
                student = earlier.student
            else:
                student = seating.stand_in_for(bundle, busy if is_account else set())
            if is_account:
                busy.add(student)
            # Once names are shown, the same attachment comes under its owner's.
            unmasked = anonymous.get(bundle.version or 0) if bundle.key not in by_key else None
            if unmasked and kind_of(bundle.key) is Kind.CANVAS:
                if unmasked.student != student:
                    move_work(self.store, seating.people, self.homework, unmasked.student, student)
                unmasked.key, unmasked.label = bundle.key, bundle.label
            found[student].append(bundle)
        return found

    def _stays(self, earlier: Delivery, bundle: Bundle) -> bool:
        """A file whose name has become unclear stays with its student only if it is unchanged."""
        if earlier.student not in self.seating.row_of:
            return True
        return earlier.digest == _stage(bundle, self.staging / "trial")

    def _deliver(
        self, student: str, bundles: list[Bundle], history: list[Delivery], staged: Path
    ) -> None:
        """Running an old command again undoes neither late work nor a file mended by hand."""
        target = self.store.course.folder("submitted", self.homework, student)
        current = [delivery for delivery in history if delivery.replaced_by is None]
        places = [staged, *(staged / f"also-{n}" for n in range(1, len(bundles)))]
        digests = [_stage(bundle, place) for bundle, place in zip(bundles, places, strict=True)]
        known = {delivery.digest: delivery for delivery in current}
        changed = [(b, d) for b, d in zip(bundles, digests, strict=True) if d not in known]
        if target.exists() and not changed:
            for bundle, digest in zip(bundles, digests, strict=True):
                self._refresh(known[digest], bundle)
            return
        is_older = all(self._is_older(student, b, digest, history) for b, digest in changed)
        if target.exists() and is_older and not self.force:
            self.news.older.append(student)
            return
        displaced = None
        if target.exists():
            displaced = self._set_aside(student, target)
            self.news.again.append(student)
        elif self.had_work:
            self.news.new.append(student)
        for delivery in current:
            delivery.replaced_by = self.intake_id
        for bundle, digest in zip(bundles, digests, strict=True):
            delivery = Delivery(homework=self.homework, intake=self.intake_id, student=student)
            delivery.digest, delivery.displaced = digest, displaced
            self._refresh(delivery, bundle)
            self.store.db.add(delivery)
        self.store.move_later(staged, target)

    def _refresh(self, delivery: Delivery, bundle: Bundle) -> None:
        """Note what this download says of the files, which it shows to be still the student's."""
        is_same = (delivery.key, delivery.version) == (bundle.key, bundle.version)
        is_older = delivery.key == bundle.key and (bundle.version or 0) < (delivery.version or 0)
        if is_older and not self.force:
            return
        # A zip that Moodle made before a student handed in again would look just the same.
        is_dated = kind_of(bundle.key) is Kind.MOODLE and delivery.receipt != "draft"
        if self.force or not (is_same and is_dated):
            delivery.receipt = None
        delivery.key, delivery.label, delivery.version = bundle.key, bundle.label, bundle.version
        delivery.reply, delivery.late = bundle.reply, bundle.late

    def _is_older(self, student: str, bundle: Bundle, digest: str, history: list[Delivery]) -> bool:
        for delivery in history:
            is_current = delivery.replaced_by is None and delivery.key == bundle.key
            if is_current and bundle.version and delivery.version not in (None, bundle.version):
                return bundle.version < (delivery.version or 0)
        # Without times, only files that we have had before are known to be old. They may come
        # back if what replaced them is held, as after the download of another homework.
        is_comparable = kind_of(bundle.key) is Kind.NONE or any(
            delivery.replaced_by is None and delivery.key == bundle.key for delivery in history
        )
        seen = any(delivery.digest == digest for delivery in history)
        return seen and is_comparable and student not in self.held

    def _set_aside(self, student: str, target: Path) -> str:
        shelf = self.store.course.top("submitted") / ".earlier" / student / self.homework
        place = next(p for n in itertools.count(1) if not (p := shelf / str(n)).exists())
        self.store.move_later(target, place)
        return place.relative_to(self.store.course.top("submitted")).as_posix()


def _stage(bundle: Bundle, folder: Path) -> str:
    """Write the files, or else the reason why not. Returns their digest."""
    shutil.rmtree(folder, ignore_errors=True)
    try:
        write_files(files.read(bundle.entries, unzip=False), folder)
    except (files.Held, OSError) as problem:
        reason = problem if isinstance(problem, files.Held) else problem.strerror
        shutil.rmtree(folder, ignore_errors=True)
        write_files({files.REFUSAL: f"not unpacked: {reason}".encode(errors="replace")}, folder)
    return files.digest(files.in_folder(folder))
