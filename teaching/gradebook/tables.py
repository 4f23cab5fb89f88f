"""What nbgrader has no column for. These tables share its file, and its transactions.

Students and homework are named by nbgrader's ids, without foreign keys, so that nbgrader's own
commands can still remove them.
"""

from typing import Any

from sqlalchemy import JSON, Double, LargeBinary
from sqlalchemy.orm import DeclarativeBase, Mapped, mapped_column


class Table(DeclarativeBase):
    type_annotation_map = {dict[str, Any]: JSON, list[int]: JSON, bytes: LargeBinary, float: Double}


class Format(Table):
    """One row for each migration that this gradebook has been through."""

    __tablename__ = "course_format"
    version: Mapped[int] = mapped_column(primary_key=True)


class Build(Table):
    """What `course build` last made of a homework."""

    __tablename__ = "course_build"
    homework: Mapped[str] = mapped_column(primary_key=True)
    stamp: Mapped[str]  # A digest of the source and of the release that came from it.
    plans: Mapped[dict[str, Any]]  # A Plan for each notebook, by title.


class Run(Table):
    """What grading last found in a submission: a Record."""

    __tablename__ = "course_run"
    submission: Mapped[str] = mapped_column(primary_key=True)  # nbgrader's id for it.
    record: Mapped[dict[str, Any]]


class Decision(Table):
    """What a question counts for, for the students who never got it."""

    __tablename__ = "course_decision"
    homework: Mapped[str] = mapped_column(primary_key=True)
    key: Mapped[str] = mapped_column(primary_key=True)
    choice: Mapped[str]


class Intake(Table):
    """One command that brought in a download, a sheet or both. It can be undone."""

    __tablename__ = "course_intake"
    __table_args__ = {"sqlite_autoincrement": True}
    id: Mapped[int] = mapped_column(primary_key=True)
    homework: Mapped[str]
    files: Mapped[str]  # Their names, for messages.


class SavedSheet(Table):
    """A sheet as it was given. A homework's last one is its current one."""

    __tablename__ = "course_sheet"
    id: Mapped[int] = mapped_column(primary_key=True)
    homework: Mapped[str]
    intake: Mapped[int | None]
    name: Mapped[str]
    content: Mapped[bytes] = mapped_column(deferred=True)
    options: Mapped[dict[str, Any]]
    downloaded: Mapped[float]  # Like every time here, in seconds since 1970.


class Delivery(Table):
    """One version of one student's files, from a download."""

    __tablename__ = "course_delivery"
    id: Mapped[int] = mapped_column(primary_key=True)
    homework: Mapped[str] = mapped_column(index=True)
    intake: Mapped[int | None]
    student: Mapped[str]  # Whose folder in submitted/ it went to.
    key: Mapped[str]  # As in a Bundle, like the next four.
    label: Mapped[str]
    version: Mapped[int | None]
    reply: Mapped[str]
    late: Mapped[bool]
    digest: Mapped[str]
    receipt: Mapped[str | None]  # What a sheet of the same time said of this submission.
    replaced_by: Mapped[int | None]  # The intake that brought newer files. None while current.
    displaced: Mapped[str | None]  # Where the files that it replaced were put.
    marks: Mapped[dict[str, Any] | None]  # What markers had given those, for undoing it.


class Person(Table):
    """A student whom a sheet or a download named."""

    __tablename__ = "course_person"
    student: Mapped[str] = mapped_column(primary_key=True)
    name: Mapped[str]  # As it was given there, whatever has since been corrected by hand.
    listed: Mapped[bool]  # On a sheet. Otherwise only a file's name vouches for them.
    intake: Mapped[int | None]  # The one that first named them.
    listed_by: Mapped[int | None]


class Alias(Table):
    """Something that means one student: an email, an id, or a name that the instructor settled."""

    __tablename__ = "course_alias"
    alias: Mapped[str] = mapped_column(primary_key=True)
    student: Mapped[str]
    source: Mapped[str]  # For an id, the heading that it stood under.
    intake: Mapped[int | None]


class Seat(Table):
    """A row of a homework's current sheet, and the work that its mark comes from."""

    __tablename__ = "course_seat"
    homework: Mapped[str] = mapped_column(primary_key=True)
    key: Mapped[str] = mapped_column(primary_key=True)
    student: Mapped[str | None]  # None under blind marking, until there is work.
    holder: Mapped[str | None]  # Whose folder holds the work: the student's own, or a team's.
    wait: Mapped[str | None]  # The name of a Wait, if the sheet gives cause for one.


class Status(Table):
    """A status, in a language that we do not read, which is known to mean "handed in"."""

    __tablename__ = "course_status"
    text: Mapped[str] = mapped_column(primary_key=True)


class Export(Table):
    """A mark that we wrote into a sheet, and that the LMS may therefore hold."""

    __tablename__ = "course_export"
    id: Mapped[int] = mapped_column(primary_key=True)
    homework: Mapped[str] = mapped_column(index=True)
    address: Mapped[str]  # The row's key in an LMS, and on a roster the student.
    mark: Mapped[float | None]  # None if format 1 may have exported it: that kept no record.
    share: Mapped[float]  # Of the homework's points.
    time: Mapped[float]


class Allowance(Table):
    """What the instructor has granted one student, or said of their lateness."""

    __tablename__ = "course_allowance"
    homework: Mapped[str] = mapped_column(primary_key=True)
    student: Mapped[str] = mapped_column(primary_key=True)
    until: Mapped[str | None]  # In ISO form, with the offset that it was given in.
    excused: Mapped[bool] = mapped_column(default=False)
    days: Mapped[int | None]
    files: Mapped[str] = mapped_column(default="")  # The work that the days were said of.


class Lateness(Table):
    """Work that is late, or may be. Every command works these out afresh."""

    __tablename__ = "course_lateness"
    homework: Mapped[str] = mapped_column(primary_key=True)
    student: Mapped[str] = mapped_column(primary_key=True)  # Whose folder holds the work.
    seconds: Mapped[float]  # At least.
    days: Mapped[int]  # As the policy counts them.
    share: Mapped[float | None]  # Of the homework's points, to take off. None without a policy.
    doubt: Mapped[str]  # Why the days cannot be known, if so.


class Item(Table):
    """One line of a question's rubric."""

    __tablename__ = "course_item"
    id: Mapped[int] = mapped_column(primary_key=True)
    homework: Mapped[str]
    key: Mapped[str]
    points: Mapped[float]
    text: Mapped[str]
    removed: Mapped[bool] = mapped_column(default=False)  # It stays, so that this can be undone.


class Marking(Table):
    """How a mark came about on the marking page. The mark itself is in nbgrader's row."""

    __tablename__ = "course_marking"
    grade: Mapped[str] = mapped_column(primary_key=True)  # nbgrader's id for that row.
    score: Mapped[float | None]  # If that row has another, it was changed elsewhere since.
    items: Mapped[list[int]]
    adjustment: Mapped[float]
    marker: Mapped[str]
    time: Mapped[float]
    batch: Mapped[str]  # The same for identical answers that were marked as one.
    answer: Mapped[str]  # Its text at the time.


class Action(Table):
    """Something that a marker did, with what it takes to undo it."""

    __tablename__ = "course_action"
    id: Mapped[int] = mapped_column(primary_key=True)
    homework: Mapped[str]
    marker: Mapped[str]
    key: Mapped[str]
    change: Mapped[dict[str, Any]]


class Move(Table):
    """A folder that is still to be moved. The move was decided in a finished transaction."""

    __tablename__ = "course_move"
    id: Mapped[int] = mapped_column(primary_key=True)
    source: Mapped[str]
    target: Mapped[str]
