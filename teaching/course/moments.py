"""Dates and times as people type them. An offset always means what it says."""

import re
from datetime import UTC, date, datetime, time, tzinfo

import dateutil.parser

END_OF_DAY = time(23, 59, 59)
# The year comes first, or the month has a name. 01/02/2027 could be either of two days.
IS_CLEAR = re.compile(
    r"(?i)\d{4}[-/.]\d\d?[-/.]\d|(?=.*\d{4}).*\b(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)"
)
# Only the abbreviations that have one meaning. CST, IST and BST each have several.
HOURS_AHEAD = {"CET": 1, "CEST": 2, "EET": 2, "EEST": 3, "TRT": 3, "JST": 9, "EST": -5, "EDT": -4}
HOURS_AHEAD |= {"MST": -7, "MDT": -6, "PST": -8, "PDT": -7}


def moment(typed: object, zone: tzinfo | None, clock: time = END_OF_DAY) -> datetime:
    """Without an offset it is in `zone`, or this computer's. A day alone means `clock` on it.

    Raises ValueError, with a message that goes on from the name of the thing.
    """
    if isinstance(typed, str):
        typed = _parsed(typed.strip(), zone, clock)
    if not isinstance(typed, date):
        raise ValueError("must be a date, written like 2027-03-01T17:00")
    found = typed if isinstance(typed, datetime) else datetime.combine(typed, clock)
    if found.tzinfo:
        return found
    return found.replace(tzinfo=zone) if zone else found.astimezone()


def _parsed(text: str, zone: tzinfo | None, clock: time) -> datetime | None:
    if len(text) > 100 or not IS_CLEAR.match(text):
        return None
    text = re.sub(r"(?i)(UTC|GMT) ?(?=[-+]\d)", "", text)  # dateutil would reverse that sign.
    names: list[str] = []

    def offset_of(name: str | None, offset: int | None) -> int | None:
        if name and offset is None and name not in HOURS_AHEAD:
            names.append(name)
        return HOURS_AHEAD[name] * 3600 if offset is None and name in HOURS_AHEAD else offset

    try:  # What the text leaves out comes from the default, so two defaults show what that is.
        found, other = (
            dateutil.parser.parse(text, default=default, tzinfos=offset_of)
            for default in (datetime(2000, 1, 1, 0), datetime(2004, 3, 2, 1))
        )
    except (ValueError, OverflowError):
        return None
    if found.date() != other.date():
        return None
    if names and names[0] != moment(found, zone).tzname():
        raise ValueError(f"is in {names[0]}, which may mean several zones. Write it like +0300")
    return found if found.hour == other.hour else datetime.combine(found, clock, found.tzinfo)


def for_nbgrader(aware: datetime) -> datetime:
    """nbgrader's times are in UTC, and do not say so."""
    return aware.astimezone(UTC).replace(tzinfo=None)


def spelt(aware: datetime) -> str:
    return f"{aware:%a %d %b %Y, %H:%M} {aware.tzname() or aware.strftime('%z')}"
