"""The one kind of error that `course` shows without a traceback."""

import difflib
from collections.abc import Iterable


class CourseError(Exception):
    """Something that the instructor can put right. The message says what, and how."""


def nearest(typed: str, choices: Iterable[str]) -> str:
    """A sentence to end a message with, if any of the choices is close to what was typed."""
    by_lower_case = {choice.lower(): choice for choice in choices}
    close = difflib.get_close_matches(typed.lower(), by_lower_case, n=3, cutoff=0.4)
    if not close:
        return ""
    return f" The nearest: {'; '.join(by_lower_case[choice] for choice in close)}."
