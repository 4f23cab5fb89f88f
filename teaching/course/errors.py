"""The one kind of error that `course` shows without a traceback."""


class CourseError(Exception):
    """Something that the instructor can put right. The message says what, and how."""
