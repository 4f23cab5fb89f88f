"""Open the gradebook: nbgrader's tables and ours, in one file."""

import contextlib
import itertools
import os
import sqlite3
import sysconfig
from collections.abc import Iterator
from pathlib import Path
from typing import Any, TypeVar

from nbgrader import api
from sqlalchemy import delete, inspect, make_url, select
from sqlalchemy.exc import DBAPIError
from sqlalchemy.orm import Session

from teaching.course.errors import CourseError
from teaching.course.folder import Course
from teaching.gradebook.tables import Move

T = TypeVar("T")


class Store:
    def __init__(self, course: Course, gradebook: api.Gradebook):
        self.course, self.gradebook = course, gradebook
        self.db: Session = gradebook.db()

    def all(self, table: type[T], **conditions: Any) -> list[T]:
        """The rows with these values, in the order of their keys."""
        keys = inspect(table, raiseerr=True).primary_key
        return list(self.db.scalars(select(table).filter_by(**conditions).order_by(*keys)))

    def remove(self, table: type, **conditions: Any) -> None:
        self.db.execute(delete(table).filter_by(**conditions))

    def move_later(self, source: Path, target: Path) -> None:
        """Move a folder once this transaction is committed, even if we are killed in between."""
        root = self.course.root
        self.db.add(
            Move(source=os.path.relpath(source, root), target=os.path.relpath(target, root))
        )

    def commit(self) -> None:
        self.db.commit()
        moves = self.all(Move)
        for move in moves:
            source, target = self.course.root / move.source, self.course.root / move.target
            if source.exists() and not target.exists():  # Or it was done before the kill.
                target.parent.mkdir(parents=True, exist_ok=True)
                source.rename(target)
                with contextlib.suppress(OSError):
                    source.parent.rmdir()  # If that was the student's only homework.
        if moves:
            self.remove(Move)
            self.db.commit()

    def back_up(self, reason: str) -> Path | None:
        """Copy the gradebook as last committed, if it is a file. No earlier copy is replaced."""
        path = database_file(self.course)
        if path is None:
            return None
        endings = itertools.chain([""], (f"-{n}" for n in itertools.count(2)))
        copies = (path.with_name(f"{path.name}.{reason}{ending}") for ending in endings)
        copy = next(copy for copy in copies if not copy.exists())
        with (
            contextlib.closing(sqlite3.connect(path)) as source,
            contextlib.closing(sqlite3.connect(copy)) as target,
        ):
            source.backup(target)
        copy.chmod(path.stat().st_mode)
        return copy


def database_file(course: Course) -> Path | None:
    url = make_url(course.folders.db_url)
    if url.get_backend_name() != "sqlite" or not url.database:
        return None
    return course.root / url.database


@contextlib.contextmanager
def open_store(course: Course) -> Iterator[Store]:
    """The gradebook in today's format, with no other run at work on it. Commit what is to stay."""
    from teaching.gradebook.migrations import migrate

    # To create a gradebook, nbgrader runs `alembic`, even if this environment is not active.
    scripts, searched = sysconfig.get_path("scripts"), os.environ.get("PATH", "")
    if scripts not in searched.split(os.pathsep):
        os.environ["PATH"] = os.pathsep.join([scripts, searched])
    path = database_file(course)
    with course.locked():
        if path and path.exists() and not path.stat().st_size and course.top("autograded").exists():
            raise CourseError(_damaged(path.name, "it is empty"))
        with connect(course) as store:
            migrate(store)
            store.commit()
            yield store


@contextlib.contextmanager
def connect(course: Course) -> Iterator[Store]:
    """The gradebook as it is, while others may work on it too."""
    try:
        course_id = course.folders.course_id or "default_course"
        with api.Gradebook(course.folders.db_url, course_id) as gradebook:
            store = Store(course, gradebook)
            store.db.expire_on_commit = False
            yield store
    except (DBAPIError, sqlite3.Error, api.InvalidEntry) as error:
        path = database_file(course)
        raise CourseError(_explain(error, path.name if path else "The gradebook")) from None


def _explain(error: Exception, name: str) -> str:
    cause = str(getattr(error, "orig", error)).splitlines()[0]
    if "locked" in cause or "busy" in cause:
        return (
            f"{name} is locked: another program is writing to it. Close any database viewer or "
            "script that has it open, and run the command again. No mark is lost."
        )
    if "malformed" in cause or "not a database" in cause:
        return _damaged(name, cause)
    return f"{name} cannot be used: {cause}. Is the disk full, or the folder read-only?"


def _damaged(name: str, cause: str) -> str:
    return (
        f"{name} is damaged ({cause}). Restore it from a backup. Without one, move it away and "
        "give each download and sheet again: only the marks and comments given by hand are lost."
    )
