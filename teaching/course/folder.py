"""A course folder, as its nbgrader_config.py describes it."""

import contextlib
import dataclasses
import glob
import logging
import os
import sysconfig
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout
from nbgrader.api import Gradebook
from nbgrader.apps import NbGrader
from nbgrader.coursedir import CourseDirectory
from traitlets.config import Config

from teaching.course.errors import CourseError
from teaching.course.limits import Limits


def write_whole(path: Path, content: bytes) -> None:
    """Replace a file in one step, so that a kill leaves either the old one or the new one."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{path.name}.partial")
    partial.write_bytes(content)
    if path.exists():
        path.chmod(0o644)  # nbgrader leaves files read-only, and Windows will not replace those.
    partial.replace(path)


class Course:
    """The settings, folders and gradebook that nbgrader's own commands would use."""

    def __init__(self, folders: CourseDirectory):
        self.folders, self.config, self.root = folders, folders.config, Path(folders.root)

    @classmethod
    def at(cls, root: Path) -> "Course":
        if not (root / "nbgrader_config.py").is_file():
            raise CourseError(
                f"{root.resolve()} is not a course folder: it has no nbgrader_config.py."
            )
        # To create a gradebook, nbgrader runs `alembic`, even if this environment is not active.
        scripts = sysconfig.get_path("scripts")
        os.environ["PATH"] = os.pathsep.join([scripts, os.environ.get("PATH", "")])
        with contextlib.chdir(root):
            app = NbGrader(raise_config_file_errors=True, log_level=logging.ERROR)
            app.load_config_file()
            return cls.from_config(app.config)

    @classmethod
    def from_config(cls, config: Config) -> "Course":
        return cls(CourseDirectory(config=config))

    def folder(self, step: str, homework: str, student: str = ".") -> Path:
        """Where a step keeps its files: source, release, solution, submitted or autograded."""
        directory = getattr(self.folders, f"{step}_directory")
        return Path(self.folders.format_path(directory, student, homework))

    def homework(self, name: str | None = None) -> list[str]:
        """Every homework's name, or just `name` once it is known to be one."""
        sources = self.folder("source", ".").glob("*/*.ipynb")
        names = sorted({p.parent.name for p in sources if not p.parent.name.startswith(".")})
        if name is not None and name not in names:
            raise CourseError(f"There is no homework {name!r}. Choose from: {', '.join(names)}.")
        return names if name is None else [name]

    def submissions(self, homework: str) -> dict[str, Path]:
        """Each student's folder in submitted/."""
        before, _, after = str(self.folder("submitted", homework, "\0")).partition("\0")
        excluded = self.folders.student_id_exclude.split(",")
        found = {}
        for path in sorted(glob.glob(f"{glob.escape(before)}*{glob.escape(after)}")):  # noqa: PTH207
            student = path[len(before) : len(path) - len(after)]
            if Path(path).is_dir() and student not in excluded:
                found[student] = Path(path)
        return found

    def limits(self) -> Limits:
        settings: dict[str, Any] = dict(self.config.get("Grading", {}))
        known = [field.name for field in dataclasses.fields(Limits)]
        for name in settings.keys() - set(known):
            raise CourseError(
                f"c.Grading.{name} is not a setting. Choose from: {', '.join(known)}."
            )
        steps = ("source", "solution", "submitted", "autograded", "feedback")
        shut = [
            self.root,
            *(self.folder(step, ".") for step in steps),
            *settings.get("protected", ()),
        ]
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

    def gradebook(self) -> Gradebook:
        return Gradebook(self.folders.db_url, self.folders.course_id or "default_course")
