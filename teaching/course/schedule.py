"""The term's dates, weights and late policy. course.toml is optional, and so is each key in it."""

import difflib
import math
import re
import tomllib
from collections.abc import Collection
from dataclasses import dataclass, field
from datetime import UTC, datetime, time, timedelta, tzinfo
from pathlib import Path
from typing import TYPE_CHECKING, Any, NoReturn
from zoneinfo import ZoneInfo, available_timezones

from teaching.course.errors import CourseError
from teaching.course.moments import END_OF_DAY, moment

if TYPE_CHECKING:  # `course init` needs no nbgrader, which is slow to load.
    from teaching.course.folder import Course

# TOML wants seconds, and a colon in an offset. As text, a date is read the way that it was typed.
BARE_DATE = re.compile(r"""(?m)^([^#"'\n]*?= *)(\d{4}-\d\d?-\d[^#,}\n]*?)(?= *(?:[#,}]|$))""")


@dataclass(frozen=True)
class LatePolicy:
    percent_per_day: float
    grace: timedelta = timedelta()
    canvas_deducts: bool = False  # Canvas has a policy of its own, so ours leaves its work alone.

    def days(self, late: timedelta) -> int:
        """The days begun since the deadline, unless the work came within the grace."""
        return math.ceil(late / timedelta(days=1)) if late > self.grace else 0

    def share(self, days: int) -> float:
        """Of the homework's points."""
        return min(1, days * self.percent_per_day / 100)


@dataclass
class Schedule:
    """By the name of a lecture or a homework. Whatever has no date is open."""

    opens: dict[str, datetime] = field(default_factory=dict)
    due: dict[str, datetime] = field(default_factory=dict)
    weights: dict[str, float] = field(default_factory=dict)  # Of each homework that is named.
    late: LatePolicy | None = None
    zone: tzinfo | None = None  # None stands for this computer's own.
    offsets: dict[str, tzinfo] = field(default_factory=dict)  # Of deadlines that have their own.

    def is_open(self, name: str) -> bool:
        return name not in self.opens or self.opens[name] <= datetime.now(UTC)

    def zone_of(self, homework: str) -> tzinfo | None:
        """The zone of a time that names none, and that bears on this homework."""
        return self.zone or self.offsets.get(homework)


def of(course: "Course") -> Schedule:
    return read(course.root, course.homework())


def read(root: Path, homework: Collection[str]) -> Schedule:
    path, schedule = root / "course.toml", Schedule()
    if not path.is_file():
        return schedule
    try:
        settings = tomllib.loads(BARE_DATE.sub(r'\1"\2"', path.read_text("utf-8-sig")))
    except UnicodeDecodeError:
        raise CourseError("course.toml cannot be read, because it is not saved as UTF-8.") from None
    except ValueError as error:
        raise CourseError(f"course.toml cannot be read: {error}{_line(path, str(error))}") from None
    _table(settings, "", ["timezone", "late", "homework", "lectures"])
    zone = schedule.zone = _zone(settings.get("timezone"))
    schedule.late = _policy(settings.get("late", {}))
    lectures = [notebook.stem for notebook in (root / "notebooks").glob("*.ipynb")]
    for name, value in _table(settings.get("lectures", {}), "lectures", lectures).items():
        schedule.opens[name] = _moment(value, f"lectures.{name}", zone, time.min)
    for name, entry in _table(settings.get("homework", {}), "homework", homework).items():
        key = f"homework.{name}"
        _table(entry, key, ["opens", "due", "weight"])
        schedule.weights[name] = _number(entry.get("weight", 1), f"{key}.weight", 1_000_000)
        if "opens" in entry:
            schedule.opens[name] = _moment(entry["opens"], f"{key}.opens", zone, time.min)
        if "due" in entry:
            due = schedule.due[name] = _moment(entry["due"], f"{key}.due", zone, END_OF_DAY)
            if due < schedule.opens.get(name, due):
                _refuse(f"{key}.due", "is before it opens")
            if due.tzinfo and due.utcoffset() != due.astimezone().utcoffset():
                schedule.offsets[name] = due.tzinfo
    return schedule


def _policy(table: Any) -> LatePolicy | None:
    _table(table, "late", ["percent_per_day", "grace_minutes", "canvas_deducts"])
    percent = _number(table.get("percent_per_day", 0), "late.percent_per_day", 100)
    if 0 < percent < 1:
        _refuse("late.percent_per_day", "is in percent: write 10 for a tenth")
    grace = _number(table.get("grace_minutes", 0), "late.grace_minutes", 1_000_000)
    canvas_deducts = table.get("canvas_deducts", False)
    if not isinstance(canvas_deducts, bool):
        _refuse("late.canvas_deducts", "must be true or false")
    return LatePolicy(percent, timedelta(minutes=grace), canvas_deducts) if percent else None


def _number(value: Any, key: str, most: int) -> float:
    if type(value) not in (int, float) or not 0 <= value <= most:
        _refuse(key, f"must be a number from 0 to {most:,}, without quotation marks")
    return value


def _table(value: Any, key: str, known: Collection[str]) -> dict[str, Any]:
    if not isinstance(value, dict):
        _refuse(key, f"must be a table, under a heading such as [{key}]")
    for name in value:
        if key and name == "timezone":
            _refuse(f"{key}.{name}", "belongs at the top of the file, above every heading")
        if name not in known:
            choices = difflib.get_close_matches(name, known) or sorted(known)
            _refuse(
                f"{key}.{name}".lstrip("."), f"is not known. Did you mean {' or '.join(choices)}?"
            )
    return value


def _zone(name: Any) -> tzinfo | None:
    if name is None:
        return None
    if not isinstance(name, str) or name not in available_timezones():
        close = difflib.get_close_matches(str(name), available_timezones()) or ["Europe/Istanbul"]
        _refuse("timezone", f"is {name!r}, which is not known. Write it like {close[0]!r}")
    return ZoneInfo(name)


def _moment(value: Any, key: str, zone: tzinfo | None, clock: time) -> datetime:
    try:
        found = moment(value, zone, clock)
    except ValueError as error:
        _refuse(key, str(error))
    return found.astimezone(zone) if zone else found


def _line(path: Path, message: str) -> str:
    """TOML's own errors give only a line's number, and its text shows the key."""
    number = message.partition("at line ")[2].partition(",")[0]
    lines = path.read_text("utf-8-sig", "replace").splitlines()
    return (
        f", in `{lines[int(number) - 1].strip()}`"
        if number.isdecimal() and int(number) <= len(lines)
        else ""
    )


def _refuse(key: str, problem: str) -> NoReturn:
    raise CourseError(f"In course.toml, {key} {problem}{'' if problem.endswith('?') else '.'}")
