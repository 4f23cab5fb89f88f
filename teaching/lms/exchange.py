"""Collect from nbgrader's exchange, without taking a student's word for what is there.

Students write into the exchange themselves. nbgrader's own collector would take a folder under a
classmate's name, believe any timestamp, and follow a link with the instructor's rights.
"""

import os
import shutil
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any

from nbgrader.api import Gradebook, MissingEntry
from nbgrader.exchange.default import ExchangeCollect
from nbgrader.utils import ignore_patterns

from teaching.course.moments import for_nbgrader, moment
from teaching.submission.files import REFUSAL

SLACK = timedelta(minutes=5)  # For copying, and for clocks that differ.
STAMP = "%Y-%m-%d %H:%M:%S.%f UTC"


class Collect(ExchangeCollect):
    src_records: list[dict[str, Any]]

    def init_src(self) -> None:
        """Each student's latest folder, among those that they made themselves."""
        folders = self.coursedir
        inbound = Path(self.root, folders.course_id, "inbound")
        if not (folders.course_id and os.access(inbound, os.R_OK | os.X_OK)):
            self.fail(f"{inbound} cannot be read. Has the homework been released?")
        self.inbound_path, self.duedate = str(inbound), None
        with Gradebook(folders.db_url, folders.course_id) as gradebook, suppress(MissingEntry):
            self.duedate = gradebook.find_assignment(folders.assignment_id).duedate
        handed_in = inbound.glob(f"{folders.student_id or '*'}+{folders.assignment_id}+*")
        records = sorted(filter(None, map(self._record, handed_in)), key=self._preference)
        self.src_records = list({record["username"]: record for record in records}.values())

    def do_copy(self, src: str, dest: str, log: Any = None) -> None:
        """A link stays a link, which grading holds. What cannot be copied stops nobody else."""
        folders, target = self.coursedir, Path(dest)
        left_out = ignore_patterns(folders.ignore, folders.include, folders.max_file_size, self.log)
        try:
            if self.get_size(src) > 1000 * folders.max_dir_size:
                raise OSError(f"it has over {folders.max_dir_size} kB")
            shutil.copytree(src, dest, symlinks=True, ignore=left_out)
        except OSError as error:
            self.log.warning("%s was not collected whole: %s", src, error)
            target.mkdir(exist_ok=True)
            _put(target, REFUSAL, f"not collected whole: {error}")
        time = next(r["timestamp"] for r in self.src_records if r["filename"] == Path(src).name)
        _put(target, "timestamp.txt", time.strftime(STAMP))

    def _record(self, path: Path) -> dict[str, Any] | None:
        student, _, typed, *_ = path.name.rsplit("+", 3)
        is_staffs = path.lstat().st_uid in (0, os.getuid())
        if path.is_symlink() or not (is_staffs or self._is_by(path, student)):
            self.log.warning("Not collected, because %s did not make it: %s", student, path)
            return None
        try:
            time = for_nbgrader(moment(typed, UTC))
        except (ValueError, OverflowError):
            self.log.warning("Not collected, because its name holds no time: %s", path)
            return None
        if not is_staffs and (changed := _last_change(path)) - SLACK > time:
            self.log.warning("%s was changed later than its name says, at %s UTC.", path, changed)
            time = changed
        return {"username": student, "filename": path.name, "timestamp": time}

    def _is_by(self, path: Path, student: str) -> bool:
        """`check_owner = False` is for hubs on which a Unix user is not a student."""
        try:
            return not self.check_owner or path.owner() == student
        except KeyError:
            return False

    def _preference(self, record: dict[str, Any]) -> tuple[bool, datetime]:
        is_in_time = self.before_duedate and self.duedate and record["timestamp"] <= self.duedate
        return bool(is_in_time), record["timestamp"]


def _last_change(folder: Path) -> datetime:
    """By the file system's clock, which a student cannot set."""
    paths = [Path(top, name) for top, _, names in os.walk(folder) for name in [".", *names]]
    latest = max(path.lstat().st_ctime for path in [folder, *paths])
    return for_nbgrader(datetime.fromtimestamp(latest, UTC))


def _put(folder: Path, name: str, text: str) -> None:
    """Whatever the student has put under that name, this writes through no link."""
    folder.chmod(0o755)
    if (folder / name).is_dir() and not (folder / name).is_symlink():
        shutil.rmtree(folder / name)
    (folder / name).unlink(missing_ok=True)
    (folder / name).write_text(text, "utf-8", errors="replace")
