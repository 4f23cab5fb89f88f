import json
import shutil
import subprocess
import sys
from pathlib import Path

import matplotlib
import pytest
from hypothesis import settings

from teaching.course import cells
from teaching.course.cells import load as read
from teaching.demo import sample

matplotlib.use("Agg")
settings.register_profile("quick", derandomize=True, max_examples=40, deadline=None, database=None)
settings.load_profile("quick")

ROOT = Path(__file__).parent.parent
HOMEWORK = sorted(path.name for path in (ROOT / "source").glob("hw*"))


def write(path, notebook):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(notebook), "utf-8")


def copy_course(folder, *homework):
    shutil.copy(ROOT / "nbgrader_config.py", folder)
    for name in homework:
        shutil.copytree(ROOT / "source" / name, folder / "source" / name)
    return folder


@pytest.fixture(autouse=True)
def close_figures():
    yield
    import matplotlib.pyplot as plt

    plt.close("all")


def solved(homework="hw1", **answers):
    """The release with the model answers in it, except for those given."""
    name = f"{homework}/{homework}.ipynb"
    model = filter(cells.is_answer, read(ROOT / "solutions" / name)["cells"])
    sources = {cells.name(cell): cell["source"] for cell in model}
    sources |= {f"{homework}-{key}": source for key, source in answers.items()}
    return sample.answered(read(ROOT / "release" / name), sources)


def command_line(program, *arguments):
    start = "from teaching.cli import main; main()"
    head = ["-c", start] if program == "course" else ["-m", program]
    return [sys.executable, *head, *map(str, arguments)]


def run(folder, *command, status=0):
    result = subprocess.run(command_line(*command), cwd=folder, capture_output=True, text=True)
    assert result.returncode == status, result.stdout + result.stderr
    return result.stdout + result.stderr


@pytest.fixture(scope="session")
def template(tmp_path_factory):
    """A course in which hw1 and hw2 are released and registered."""
    folder = copy_course(tmp_path_factory.mktemp("template"), "hw1", "hw2")
    from teaching.course.folder import Course

    Course.at(folder)  # Puts alembic on the PATH, for nbgrader.
    run(folder, "nbgrader", "generate_assignment", "hw*")
    return folder


@pytest.fixture
def course(template, tmp_path):
    from teaching.course.folder import Course

    return Course.at(shutil.copytree(template, tmp_path / "my course ş"))


@pytest.fixture(scope="session")
def homework(template):
    from teaching.course.folder import Course
    from teaching.grading import masters

    course = Course.at(template)
    with course.gradebook() as gradebook:
        return masters.load(course, gradebook, "hw1")
