"""Run nbgrader's own generator into a scratch folder, without touching the gradebook."""

import copy
import logging
import os
from pathlib import Path
from typing import Any

from nbconvert.exporters import NotebookExporter
from nbformat import NotebookNode
from nbgrader.converters import GenerateAssignment
from nbgrader.coursedir import CourseDirectory
from nbgrader.preprocessors import NbGraderPreprocessor, SaveCells
from nbgrader.utils import capture_log

from teaching.course.errors import CourseError
from teaching.course.folder import Course


def generate(course: Course, homework: str, releases: Path) -> dict[str, NotebookNode]:
    """Write `releases`/`homework`. Returns each notebook with blank answers and whole tests."""
    source, masters = course.folder("source", homework), {}

    class KeepCells(NbGraderPreprocessor):
        def preprocess(self, nb: NotebookNode, resources: dict[str, Any]) -> Any:
            masters[resources["nbgrader"]["notebook"]] = copy.deepcopy(nb)
            return nb, resources

    class Generator(GenerateAssignment):
        def init_notebooks(self) -> None:
            """nbgrader would take brackets in the course's path for a pattern."""
            spelt = folders.format_path(folders.source_directory, ".", homework)
            names = sorted(path.name for path in source.glob("[!.]*.ipynb"))
            self.assignments = {spelt: [f"{spelt}{os.sep}{name}" for name in names]}

    folders = CourseDirectory(config=course.config, root=str(course.root))
    folders.assignment_id, folders.notebook_id = homework, "*"
    folders.release_directory = str(releases)
    log = logging.Logger("generate", logging.ERROR)
    generator = Generator(folders, config=course.config, no_database=True, log=log)
    generator.exporter_class = NotebookExporter  # The course's settings name one that leads here.
    generator.preprocessors = [
        KeepCells if step in (SaveCells, "nbgrader.preprocessors.SaveCells") else step
        for step in generator.preprocessors
    ]
    result = capture_log(generator)
    if not result["success"]:
        lines = result.get("log", result["error"]).splitlines()
        causes = [line for line in lines if line.split(":")[0].endswith("Error")]
        raise refusal(homework, causes[-1:] or lines)
    return masters


def refusal(homework: str, faults: list[str]) -> CourseError:
    lines = [f"{homework} was not built, and its old files are unchanged:", *faults]
    return CourseError("\n- ".join(lines))
