"""What the tests share: notebooks to hand in, and a course to run a term in."""

import contextlib
import copy
import csv
import functools
import io
import itertools
import json
import linecache
import os
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
from nbgrader.api import Gradebook
from PIL import Image

from teaching.commands.build import build
from teaching.commands.export import export
from teaching.commands.grade import grade
from teaching.commands.table import console
from teaching.course import cells
from teaching.course.cells import load as read
from teaching.course.folder import Course
from teaching.demo import sample
from teaching.lms.model import Options
from teaching.sandbox import walls

ROOT = Path(__file__).parent.parent
HOMEWORK = sorted(path.name for path in (ROOT / "source").glob("hw*"))
KERNEL = {"kernelspec": {"name": "python3", "display_name": "Python 3", "language": "python"}}
RIGHT_AREA = "def area(r):\n    return PI * r**2"
RIGHT_RIM = "def rim(r):\n    return 2 * PI * r"
confined = pytest.mark.skipif(bool(walls.obstacle()), reason=str(walls.obstacle()))
console.width = 300  # So that no message is broken across the lines of a table.


def write(path, notebook):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(notebook), "utf-8")


def as_bytes(content):
    if isinstance(content, dict):
        content = json.dumps(content)
    return content.encode() if isinstance(content, str) else content


def zipped(files):
    """A name may come with its time, as (name, datetime)."""
    with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            if isinstance(name, tuple):
                name = zipfile.ZipInfo(name[0], name[1].timetuple()[:6])
            archive.writestr(name, as_bytes(content))
    return file.getvalue()


def photo(kind="PNG", colour="teal", size=(64, 48)):
    Image.new("RGB", size, colour).save(file := io.BytesIO(), kind)
    return file.getvalue()


def solved(homework="hw1", **answers):
    """One of the course's releases with the model answers in it, except for those given."""
    name = f"{homework}/{homework}.ipynb"
    model = filter(cells.is_answer, read(ROOT / "solutions" / name)["cells"])
    sources = {cells.name(cell): cell["source"] for cell in model}
    sources |= {f"{homework}-{key}": source for key, source in answers.items()}
    return sample.answered(read(ROOT / "release" / name), sources)


def run_cell(source, namespace):
    """As a kernel runs it: the text stays at hand for tracebacks, and so for hints."""
    name = f"<ipython-input-{len(linecache.cache)}-{hash(source)}>"
    linecache.cache[name] = len(source), None, f"{source}\n".splitlines(keepends=True), name
    exec(compile(source, name, "exec"), namespace)


def up_to(homework, answer):
    """The names that the model answers above this one leave, its model answer, and its tests."""
    namespace, question, model, tests = {}, None, "", []
    for listed in filter(
        cells.is_code, read(ROOT / f"solutions/{homework}/{homework}.ipynb")["cells"]
    ):
        question = cells.name(listed) if cells.is_answer(listed) else question
        if question == answer:
            model = model or listed["source"]
            tests += [cells.name(listed)] if cells.is_test(listed) else []
        elif not (model or cells.is_test(listed) or cells.is_illustration(listed)):
            run_cell(listed["source"].split("\nplots.")[0], namespace)
    return namespace, model, tests


@functools.cache
def sources(folder, homework):
    """By name, the cells of the homework in source/ or release/."""
    listed = read(ROOT / folder / homework / f"{homework}.ipynb")["cells"]
    return {cells.name(c): c["source"] for c in listed}


def cell(source, name=None, kind="code", points=None, answer=False):
    made = cells.new(kind, source)
    if kind == "code":
        made |= {"outputs": [], "execution_count": None}
    if name:
        tags = {"grade_id": name, "grade": points is not None, "solution": answer}
        tags |= {"locked": not answer, "schema_version": 3, "task": False}
        made["metadata"]["nbgrader"] = tags if points is None else tags | {"points": points}
        made["id"] = name
    return made


def prose(source, name=None, **options):
    return cell(source, name, "markdown", **options)


def question(name, model, test, points=2, heading=None):
    """A heading, an answer whose last line is the solution, and a test."""
    *given, last = model.split("\n")
    indent = last.removesuffix(last.lstrip())
    hidden = [f"{indent}### BEGIN SOLUTION", last, f"{indent}### END SOLUTION"]
    return [
        prose(heading or f"## Write `{name}` ({points} points)", f"{name}-question"),
        cell("\n".join(given + hidden), name, answer=True),
        cell(test, f"{name}-check", points=points),
    ]


def problem_set(name="ps1", pi="3.14", wording="Why is a disc round?", hidden="10", more=()):
    """An instructor's own homework: 2 + 3 automatic points, and 5 written."""
    secret = f"assert abs(area({hidden}) - {pi} * {hidden} ** 2) < 1e-9"
    area_test = f"assert area(0) == 0\n### BEGIN HIDDEN TESTS\n{secret}\n### END HIDDEN TESTS"
    return [
        prose(f"# Circles\n\nThis is problem set {name}, on discs and rims.", f"{name}-intro"),
        cell(f"import math\nPI = {pi}", f"{name}-setup"),
        *question(f"{name}-area", RIGHT_AREA, area_test),
        *question(f"{name}-rim", RIGHT_RIM, "assert math.isclose(rim(1), 2 * PI)", 3),
        prose(f"## Explain (5 points)\n\nAnswer in a sentence.\n{wording}", f"{name}-why-question"),
        prose("Because every radius is as long.", f"{name}-why", points=5, answer=True),
        *more,
    ]


def index_of(notebook, name):
    return next(i for i, c in enumerate(notebook["cells"]) if cells.name(c) == name)


def bare(notebook):
    """As an editor that drops all metadata and ids would save it."""
    notebook = copy.deepcopy(notebook)
    for listed in notebook["cells"]:
        listed["metadata"] = {}
        listed.pop("id", None)
    return notebook


def command_line(program, *arguments):
    start = "from teaching.cli import main; main()"
    head = ["-c", start] if program == "course" else ["-m", program]
    return [sys.executable, *head, *map(str, arguments)]


def run(folder, *command, status=0, stock=False):
    """A kernel that `stock` nbgrader shuts down sometimes prints a traceback of its own."""
    env = os.environ | {"COLUMNS": "300", "PATH": f"{Path(sys.executable).parent}:{os.defpath}"}
    line = command_line(*command)
    result = subprocess.run(line, cwd=folder, env=env, capture_output=True, text=True)
    assert result.returncode == status, result.stdout + result.stderr
    assert stock or "Traceback" not in result.stderr, result.stderr
    return result.stdout + result.stderr


class Term:
    """A course folder. `said` holds what the last command printed."""

    def __init__(self, root):
        self.root, self.said, self.count = root, "", itertools.count()

    @property
    def course(self):
        return Course.at(self.root)

    def do(self, command, *arguments, **options):
        with contextlib.redirect_stdout(printed := io.StringIO()):
            result = command(self.course, *arguments, **options)
        self.said = printed.getvalue()
        return result

    def configure(self, line):
        with (self.root / "nbgrader_config.py").open("a") as config:
            config.write(f"\n{line}\n")

    def file(self, name, content):
        path = self.root.parent / "files" / str(next(self.count)) / name
        path.parent.mkdir(parents=True)
        path.write_bytes(as_bytes(content))
        return path

    def write_master(self, listed, name="ps1"):
        notebook = {"cells": listed, "metadata": KERNEL, "nbformat": 4, "nbformat_minor": 5}
        write(self.root / "source" / name / f"{name}.ipynb", notebook)

    def author(self, listed, name="ps1"):
        self.write_master(listed, name)
        self.do(build, name)

    def answered(self, name="ps1", **answers):
        """Today's release, with these answers."""
        release = read(self.root / "release" / name / f"{name}.ipynb")
        return sample.answered(release, {f"{name}-{key}": text for key, text in answers.items()})

    def worth(self, points, name="ps1", **answers):
        """A problem set that earns 0, 2, 3 or 5 automatic points."""
        right = {"area": RIGHT_AREA} if points in (2, 5) else {}
        right |= {"rim": RIGHT_RIM} if points in (3, 5) else {}
        return self.answered(name, **right | answers)

    def grade(self, files=None, sheet=None, name="ps1", force=False, handed_in=None, **options):
        download = self.file("download.zip", zipped(files)) if files else None
        if sheet and not isinstance(sheet, Path):
            sheet = self.file("sheet.csv", sheet)
        return self.do(grade, name, download, sheet, Options(**options), force, handed_in)

    def export(self, name="ps1", sheet=None):
        """The exported rows. `out` then holds the files."""
        self.out = self.root.parent / f"out-{next(self.count)}"
        if sheet and not isinstance(sheet, Path):
            sheet = self.file("sheet.csv", sheet)
        self.do(export, name, self.out, sheet)
        return list(
            csv.DictReader((self.out / "grades.csv").read_text("utf-8-sig", "replace").splitlines())
        )

    def marks(self, *people, name="ps1"):
        """The exported mark in the row that names each person, or None."""
        rows, found = self.export(name), []
        for person in people:
            row = next((row for row in rows if person in row.values()), {})
            mark = next((v for k, v in row.items() if k == "Grade" or k.startswith(name)), "")
            found.append(float(mark) if mark else None)
        return found

    def feedback(self, name="ps1"):
        self.export(name)
        with zipfile.ZipFile(self.out / "feedback.zip") as archive:
            return {file: archive.read(file) for file in archive.namelist()}

    def view(self, student, name="ps1"):
        return (self.root / "autograded" / student / name / f"{name}.ipynb").read_text("utf-8")

    def gradebook(self):
        return Gradebook(self.course.folders.db_url, "neurons")

    def students(self):
        with self.gradebook() as gradebook:
            return sorted(student.id for student in gradebook.students)

    def mark(self, student, name="ps1", extra=None, comment=None, **scores):
        """As Formgrader does it."""
        with self.gradebook() as gradebook:
            for key, score in scores.items():
                ids = f"{name}-{key.replace('_', '-')}", name, name, student
                row = gradebook.find_grade(*ids)
                row.manual_score, row.extra_credit, row.needs_manual_grade = score, extra, False
                if comment:
                    gradebook.find_comment(*ids).manual_comment = comment
            gradebook.db.commit()
