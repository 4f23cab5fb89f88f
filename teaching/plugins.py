"""Lead nbgrader's own commands, and Formgrader's buttons, to the commands that `course` runs.

Each of nbgrader's converters makes an exporter of a class that the settings name, and then works
through its list of assignments. Ours do the whole job when they are made, and empty that list.
"""

import contextlib
import fnmatch
import io
from datetime import UTC, time
from typing import Any

from nbconvert.exporters import Exporter
from nbgrader.apps.dbapp import DbAssignmentAddApp
from nbgrader.converters import NbGraderException
from sqlalchemy import URL
from traitlets.config import Application, Config

from teaching.course.errors import CourseError
from teaching.course.folder import Course
from teaching.course.moments import for_nbgrader, moment


class _Takeover(Exporter):
    def __init__(self, parent: Any, **options: Any):
        super().__init__(parent=parent, **options)
        course = Course(parent.coursedir)
        try:
            for homework in fnmatch.filter(course.homework(), parent.coursedir.assignment_id):
                self.run(course, homework, parent)
        except CourseError as error:
            parent.log.error(str(error))
            raise NbGraderException(str(error)) from None
        parent.assignments = {}

    def run(self, course: Course, homework: str, converter: Any) -> None:
        raise NotImplementedError


class Build(_Takeover):
    def run(self, course: Course, homework: str, converter: Any) -> None:
        from teaching.commands.build import build

        with contextlib.redirect_stdout(printed := io.StringIO()):
            build(course, homework)
        converter.log.info(printed.getvalue().strip())  # Formgrader shows only the log.


class Grade(_Takeover):
    def run(self, course: Course, homework: str, converter: Any) -> None:
        from teaching.commands.grade import grade

        if not course.submissions(homework):
            return
        students = course.folders.student_id
        everyone = grade(course, homework, force=converter.force, students=students)
        for student in fnmatch.filter(everyone, students):
            for reason in everyone[student].record.held:
                converter.log.warning("%s is held for review: %s", student, reason)


class Feedback(_Takeover):
    def run(self, course: Course, homework: str, converter: Any) -> None:
        from teaching.commands.export import write_feedback

        if course.submissions(homework):
            write_feedback(course, homework, course.folders.student_id)


def _mend_due_date(change: Any = None) -> None:
    """nbgrader would read "17:00 +0300" as 300 seconds ahead of UTC, and "EDT" as UTC."""
    command = DbAssignmentAddApp.instance()
    if command.duedate:
        try:
            command.duedate = for_nbgrader(moment(command.duedate, UTC, time.min)).isoformat()
        except ValueError as error:
            raise SystemExit(f"The due date {error}.") from None


def plug_in(c: Config) -> None:
    if Application.initialized() and isinstance(Application.instance(), DbAssignmentAddApp):
        _mend_due_date()
        # The command line is applied once more after this file.
        Application.instance().observe(_mend_due_date, "duedate")
    c.ExchangeFactory.collect = "teaching.lms.exchange.Collect"
    c.CourseDirectory.solution_directory = "solutions"
    path = f"{c.CourseDirectory.get('root', '')}/gradebook.db"
    if {"%", "?"} & set(path) and "db_url" not in c.CourseDirectory:
        # nbgrader puts the path into an address as it is, where these would mean something else.
        c.CourseDirectory.db_url = URL.create("sqlite", database=path).render_as_string()
    c.GenerateAssignment.exporter_class = Build
    c.Autograde.exporter_class = Grade
    c.GenerateFeedback.exporter_class = Feedback
