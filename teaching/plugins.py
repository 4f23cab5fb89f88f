"""Connect this course's steps to nbgrader's own commands, through its extension points."""

from pathlib import Path
from typing import Any

from nbconvert.exporters import Exporter
from nbformat import NotebookNode
from nbgrader.api import Gradebook
from nbgrader.converters import GenerateAssignment
from nbgrader.preprocessors import NbGraderPreprocessor, SaveCells
from traitlets.config import Config

from teaching.course.folder import Course
from teaching.gradebook.late import penalise
from teaching.gradebook.record import Recorder
from teaching.gradebook.register import register
from teaching.grading import masters
from teaching.grading.assess import assess
from teaching.sandbox.session import require_confinement

Step = tuple[NotebookNode, dict[str, Any]]


class RegisterCells(NbGraderPreprocessor):
    """Takes the place of SaveCells, so that a cell can be added after grading."""

    def preprocess(self, nb: NotebookNode, resources: dict[str, Any]) -> Step:
        ids = resources["nbgrader"]
        course_id = self.config.CourseDirectory.get("course_id") or "default_course"
        with Gradebook(ids["db_url"], course_id) as gradebook:
            register(gradebook, ids["assignment"], ids["notebook"], nb)
        return nb, resources


class _CourseExporter(Exporter):
    """nbgrader hands an exporter a file's name. These work from the student and homework."""

    parent: Any  # The nbgrader converter.

    def from_filename(self, filename: str, resources: Any = None, **options: Any) -> Any:
        ids, course = resources["nbgrader"], Course(self.parent.coursedir)
        text = self.text(course, ids["assignment"], ids["student"], Path(filename))
        return text, {**resources, "output_extension": self.file_extension}

    def text(self, course: Course, name: str, student: str, path: Path) -> str:
        raise NotImplementedError


class Grade(_CourseExporter):
    """`nbgrader autograde` passes each notebook through twice. The first pass does all the work."""

    file_extension = ".ipynb"

    def text(self, course: Course, name: str, student: str, path: Path) -> str:
        folder, graded = (
            course.folder(step, name, student) for step in ("submitted", "autograded")
        )
        if path == Path(self.parent.notebooks[0]) or not (graded / path.name).exists():
            with course.locked(), course.gradebook() as gradebook:
                homework = masters.load(course, gradebook, name)
                outcome = homework.fingerprint(folder), assess(folder, homework)
                record = Recorder(course, gradebook, homework).save(student, *outcome)
                penalise(course, gradebook, name, student)
            for reason in record.held:
                self.log.warning("%s is held for review: %s", student, reason)
        return (graded / path.name).read_text("utf-8")


class Feedback(_CourseExporter):
    """`nbgrader generate_feedback` writes the page that `course export` does."""

    file_extension = ".html"

    def text(self, course: Course, name: str, student: str, path: Path) -> str:
        from teaching.gradebook.standing import standings
        from teaching.reports.feedback import Pages

        with course.gradebook() as gradebook:
            standing = standings(course, gradebook, name, student)[student]
            return Pages(course, masters.load(course, gradebook, name)).render(standing)


def plug_in(c: Config) -> None:
    def expect_masters(assignment: str, student: str, notebooks: list[str]) -> None:
        """nbgrader skips files that it does not know by name, so give it the names it knows."""
        course, folder = Course.from_config(c), Path(notebooks[0]).parent
        require_confinement(course.limits())
        name = next(part for part in reversed(folder.parts) if part in course.homework())
        released = sorted(course.folder("release", name).glob("*.ipynb"))
        notebooks[:] = [str(folder / path.name) for path in released] or notebooks

    c.CourseDirectory.solution_directory = "solutions"
    stock = GenerateAssignment.preprocessors.default()
    c.GenerateAssignment.preprocessors = [RegisterCells if p is SaveCells else p for p in stock]
    c.Autograde.pre_convert_hook = expect_masters
    c.Autograde.sanitize_preprocessors = []
    c.Autograde.autograde_preprocessors = []
    c.Autograde.exporter_class = Grade
    c.GenerateFeedback.preprocessors = []
    c.GenerateFeedback.exporter_class = Feedback
