"""Collect from nbgrader's exchange, without taking a student's word for what is there.

Students write into the exchange themselves. nbgrader's own collector would take a folder under a
classmate's name, believe any timestamp, and follow a link with the instructor's rights.
"""

import os
import shutil
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any

from nbgrader.exchange.default import ExchangeCollect
from nbgrader.utils import ignore_patterns

from teaching.course.moments import moment

SLACK = timedelta(minutes=5)  # For copying, and for clocks that differ.
STAMP = "%Y-%m-%d %H:%M:%S.%f UTC"


class Collect(ExchangeCollect):
    src_records: list[dict[str, Any]]

    def init_src(self) -> None:
        """Each student's latest folder, among those that they made themselves."""
        super().init_src()
        latest: dict[str, dict[str, Any]] = {}
        wanted = {record["username"] for record in self.src_records}
        for record in sorted(self._genuine(wanted), key=self._preference):
            latest[record["username"]] = record
        self.src_records = list(latest.values())

    def do_copy(self, src: str, dest: str, log: Any = None) -> None:
        """A link stays a link, which grading holds and never reads through."""
        folders = self.coursedir
        if self.get_size(src) > 1000 * folders.max_dir_size:
            self.log.error("Not collected, because it is too large: %s", src)
            return
        left_out = ignore_patterns(folders.ignore, folders.include, folders.max_file_size, self.log)
        shutil.copytree(src, dest, symlinks=True, ignore=left_out)
        time = next(r["timestamp"] for r in self.src_records if r["filename"] == Path(src).name)
        stamp = Path(dest, "timestamp.txt")
        Path(dest).chmod(0o755)
        stamp.unlink(missing_ok=True)
        stamp.write_text(time.strftime(STAMP), "utf-8")

    def _genuine(self, students: set[str]) -> list[dict[str, Any]]:
        found = []
        for path in Path(self.inbound_path).iterdir():
            student, homework, typed, *_ = [*path.name.rsplit("+", 3), "", ""]
            if student not in students or homework != self.coursedir.assignment_id:
                continue
            is_staffs = path.lstat().st_uid in (0, os.getuid())
            if path.is_symlink() or not (is_staffs or self._is_by(path, student)):
                self.log.warning("Not collected, because %s did not make it: %s", student, path)
                continue
            time = moment(typed, UTC).astimezone(UTC)
            if not is_staffs and (changed := _last_change(path)) > time + SLACK:
                self.log.warning("%s was changed later than its name says, at %s.", path, changed)
                time = changed
            time = time.replace(tzinfo=None)
            found.append({"username": student, "filename": path.name, "timestamp": time})
        return found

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
    return datetime.fromtimestamp(max(path.lstat().st_ctime for path in paths), UTC)
