"""A course folder, as its nbgrader_config.py describes it."""

import contextlib
import dataclasses
import glob
import logging
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout
from nbgrader.apps import NbGrader
from nbgrader.coursedir import CourseDirectory

from teaching.course.errors import CourseError, nearest
from teaching.course.limits import Limits


class Course:
    """The settings and folders that nbgrader's own commands would use."""

    def __init__(self, folders: CourseDirectory):
        self.folders = folders
        self.config = folders.config
        self.root = Path(folders.root)

    @classmethod
    def at(cls, root: Path) -> "Course":
        if not (root / "nbgrader_config.py").is_file():
            raise CourseError(
                f"{root.resolve()} is not a course folder: it has no nbgrader_config.py."
            )
        with contextlib.chdir(root):
            app = NbGrader(raise_config_file_errors=True, log_level=logging.ERROR)
            app.load_config_file()
            return cls(CourseDirectory(config=app.config))

    def top(self, step: str) -> Path:
        """A step's folder: source, release, solution, submitted, autograded or feedback."""
        return self.root / getattr(self.folders, f"{step}_directory")

    def folder(self, step: str, homework: str, student: str = ".") -> Path:
        """Where a step keeps one homework's files."""
        directory = getattr(self.folders, f"{step}_directory")
        return Path(self.folders.format_path(directory, student, homework))

    def homework(self, name: str | None = None) -> list[str]:
        """Every homework's name, or just `name` once it is known to be one."""
        sources = self.folder("source", ".").glob("*/*.ipynb")
        names = sorted({p.parent.name for p in sources if not p.parent.name.startswith(".")})
        if name is None:
            return names
        if name not in names:
            choices = f"Choose from: {', '.join(names)}.{nearest(name, names)}"
            raise CourseError(f"There is no homework {name!r}. {choices}")
        return [name]

    def submissions(self, homework: str) -> dict[str, Path]:
        """Each student's folder in submitted/."""
        before, _, after = str(self.folder("submitted", homework, "\0")).partition("\0")
        excluded = self.folders.student_id_exclude.split(",")
        found = {}
        for path in sorted(glob.glob(f"{glob.escape(before)}*{glob.escape(after)}")):  # noqa: PTH207
            student = path.removeprefix(before).removesuffix(after)
            if Path(path).is_dir() and student not in excluded:
                found[student] = Path(path)
        return found

    def limits(self) -> Limits:
        settings: dict[str, Any] = dict(self.config.get("Grading", {}))
        known = [field.name for field in dataclasses.fields(Limits)]
        for name in settings:
            if name not in known:
                raise CourseError(
                    f"c.Grading.{name} is not a setting. Choose from: {', '.join(known)}."
                )
        steps = ("source", "solution", "submitted", "autograded", "feedback")
        shut = [self.root, *map(self.top, steps), *settings.get("protected", ())]
        return dataclasses.replace(Limits(**settings), protected=tuple(map(str, shut)))

    @contextlib.contextmanager
    def locked(self) -> Iterator[None]:
        """One writer at a time. The system frees the lock if its holder is killed."""
        lock = FileLock(self.root / ".course.lock", is_singleton=True)
        try:
            lock.acquire(timeout=0)
        except Timeout:
            print("Another run is working on this course. Waiting for it to finish.", flush=True)
            lock.acquire()
        try:
            yield
        finally:
            lock.release()
