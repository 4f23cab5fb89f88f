"""The `course` command itself: its errors, its demo, and what a kill or a second run does."""

import csv
import shutil
import subprocess
import time

import pytest
from kit import Term, command_line, run, write

from teaching.commands.export import export
from teaching.course.errors import CourseError
from teaching.demo import sample
from teaching.demo.run import demo


def test_a_killed_run_resumes_and_a_second_run_waits(term, tmp_path):
    students = [f"s{n:02}" for n in range(80)]
    for n, student in enumerate(students):
        work = sample.attempt(term.answered("hw1"), sample.bank("hw1"), n)
        write(term.root / f"submitted/{student}/hw1/hw1.ipynb", work)
    unbroken = Term(shutil.copytree(term.root, tmp_path / "unbroken")).grade(name="hw1")
    line = command_line("course", "grade", "hw1")
    with subprocess.Popen(line, cwd=term.root) as killed:
        while killed.poll() is None and len(list(term.root.glob("autograded/*"))) < 4:
            time.sleep(0.005)
        killed.kill()
    with term.gradebook() as gradebook:
        assert 3 <= len(gradebook.assignment_submissions("hw1")) < len(students)
    with term.course.locked():
        second = subprocess.Popen(line, cwd=term.root, stdout=subprocess.PIPE, text=True)
        assert "Waiting" in second.stdout.readline()
    second.communicate()
    assert second.returncode == 0
    resumed = term.grade(name="hw1")
    assert "0 in this run" in term.said
    assert [x.scores for x in resumed.values()] == [x.scores for x in unbroken.values()]


def test_one_homeworks_export_makes_room_for_anothers(term, tmp_path):
    out = tmp_path / "for-upload"
    out.mkdir()
    (out / "grades.csv").write_text("the instructor's own file")
    for name in ("ps1", "ps1", "ps2"):
        term.grade({"ada.ipynb": term.worth(5, name)}, name=name)
        term.do(export, name, out)
    assert "held the export of ps1" in term.said
    sheets = {path.parent.name: path.read_text("utf-8") for path in out.rglob("grades.csv")}
    assert sheets.keys() == {"earlier", "ps1", "for-upload"}
    assert ("ps1 (of" in sheets["ps1"], "ps2 (of" in sheets["for-upload"]) == (True, True)


def test_the_demo(term, tmp_path):
    term.do(demo, "hw1", 8, tmp_path)
    text = (tmp_path / "for-upload/grades.csv").read_text("utf-8-sig")
    rows = list(csv.DictReader(text.splitlines()))
    assert [row["Full name"][-1] for row in rows] == list("123678")
    assert len({row["Grade"] for row in rows}) > 3
    assert not (term.root / "submitted").exists()


def test_help_imports_nothing_heavy_and_errors_are_plain(tmp_path):
    line = command_line("course", "--help")
    imported = subprocess.run([line[0], "-X", "importtime", *line[1:]], capture_output=True).stderr
    assert b"typer" in imported
    assert b"nbgrader" not in imported
    assert "not a course folder" in run(tmp_path, "course", "grade", "hw1", status=1)


def test_a_misspelt_setting_is_refused(term):
    term.configure("c.Grading.cell_second = 5")
    with pytest.raises(CourseError, match="cell_seconds"):
        term.grade()
