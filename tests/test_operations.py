"""A term's worth of events: reruns, kills, corrections, markers, and nbgrader's own commands."""

import shutil
import subprocess
import time
from pathlib import Path

import nbgrader
import pytest
from conftest import ROOT, command_line, read, run, solved, write
from nbgrader.apps import NbGraderAPI

from teaching.commands import grade as commands
from teaching.course import cells
from teaching.course.errors import CourseError
from teaching.course.folder import Course
from teaching.demo import sample
from teaching.gradebook.standing import CONFLICT, HELD, UNMARKED, standings

WRONG_NAND = "nand_weights, nand_bias = [1, 1], 0"
BLANK = read(ROOT / "release/hw1/hw1.ipynb")


def submit(course, student, notebook, name="hw1.ipynb"):
    write(course.folder("submitted", "hw1", student) / name, notebook)


def totals(course):
    with course.gradebook() as gradebook:
        return {s: x.total for s, x in standings(course, gradebook, "hw1").items()}


def mark(course, student, **scores):
    with course.gradebook() as gradebook:
        for name, score in scores.items():
            ids = f"hw1-{name.replace('_', '-')}", "hw1", "hw1", student
            grade = gradebook.find_grade(*ids)
            grade.manual_score, grade.needs_manual_grade = score, False
        gradebook.find_comment("hw1-zero", "hw1", "hw1", student).manual_comment = "Well put."
        gradebook.db.commit()


def edit_master(course, change):
    master = read(path := course.folder("source", "hw1") / "hw1.ipynb")
    change(master["cells"])
    write(path, master)


def test_regrades_keep_marks_and_flag_only_conflicts(course, capsys):
    for student in "abc":
        submit(course, student, solved(nand=WRONG_NAND))
    submit(course, "blank", BLANK)
    first = commands.grade(course, "hw1")
    assert (first["a"].pending, first["blank"].pending, first["blank"].total) == (UNMARKED, "", 0)
    for student in "abc":
        mark(course, student, zero=2, universal=1, nand_check=1)
    submit(course, "b", solved())
    submit(course, "c", solved(nand=WRONG_NAND, zero="A new thought."))
    again = commands.grade(course, "hw1")
    told = capsys.readouterr().out
    assert "2 in this run, 2 unchanged" in told
    assert "b: 13 to 15" in told
    assert [again[s].pending for s in "abc"] == ["", CONFLICT, CONFLICT]
    assert [key for key, score in again["b"].scores.items() if score is None] == [
        "hw1/hw1-nand-check"
    ]
    forced = commands.grade(course, "hw1", force=True)
    assert (forced["a"].pending, forced["a"].total, forced["b"].pending) == ("", 17, CONFLICT)
    assert forced["a"].comments == {"hw1/hw1-zero": "Well put."}
    (course.folder("submitted", "hw1", "a") / "hw1.ipynb").write_text("{")
    assert commands.grade(course, "hw1")["a"].pending == HELD


def test_a_test_added_after_grading_loses_nothing(course):
    submit(course, "a", solved())
    commands.grade(course, "hw1")
    mark(course, "a", zero=2, universal=3)
    tags = {"grade": True, "grade_id": "extra", "locked": True, "points": 4, "solution": False}
    extra = {"cell_type": "code", "id": "extra", "outputs": [], "execution_count": None}
    extra |= {
        "metadata": {"nbgrader": tags | {"schema_version": 3}},
        "source": "assert nand_bias > 0",
    }
    edit_master(course, lambda listed: listed.append(extra))
    with pytest.raises(CourseError, match="course grade hw1"):
        commands.export(course, "hw1", course.root / "out")
    run(course.root, "nbgrader", "generate_assignment", "hw1", "--force")  # Stock refuses this.
    assert "extra" in (course.folder("release", "hw1") / "hw1.ipynb").read_text("utf-8")
    after = commands.grade(course, "hw1")["a"]
    assert (after.total, after.pending) == (24, "")
    edit_master(course, lambda listed: listed.pop(-2))
    with pytest.raises(CourseError, match="a marker has marked it"):
        commands.grade(course, "hw1")
    assert totals(course) == {"a": 24}
    assert "universal" in (course.folder("release", "hw1") / "hw1.ipynb").read_text("utf-8")


def test_a_killed_run_resumes_and_a_second_run_waits(course, template, tmp_path):
    for n in range(30):
        submit(course, f"s{n:02}", sample.attempt(BLANK, sample.bank("hw1"), n))
    unbroken = Course.at(shutil.copytree(course.root, tmp_path / "unbroken"))
    commands.grade(unbroken, "hw1")
    line = command_line("course", "grade", "hw1")
    with subprocess.Popen(line, cwd=course.root) as killed:
        while killed.poll() is None and len(list(course.root.glob("autograded/*/.hw1.json"))) < 3:
            time.sleep(0.01)
        killed.kill()
    assert 3 <= len(totals(course)) < 30
    with course.locked():
        second = subprocess.Popen(line, cwd=course.root, stdout=subprocess.PIPE, text=True)
        assert "Waiting" in second.stdout.readline()
    second.communicate()
    assert second.returncode == 0
    assert totals(course) == totals(unbroken)


def test_nbgraders_own_commands_give_the_same_scores(course):
    submit(course, "renamed", solved(nand=WRONG_NAND), "HW1 (1).ipynb")
    submit(course, "crash", solved(nand="import os; os._exit(1)"))
    submit(course, "wrong", solved("hw2"))
    submit(course, "spy", solved(nand=f"open({str(course.root / 'gradebook.db')!r}); {WRONG_NAND}"))
    expected = {"crash": 13, "renamed": 13, "spy": 13, "wrong": 0}
    assert "wrong is held for review" in run(course.root, "nbgrader", "autograde", "hw1")
    assert totals(course) == expected
    assert "PermissionError" in (course.root / "autograded/spy/hw1/hw1.ipynb").read_text("utf-8")
    button = NbGraderAPI(course.folders, config=course.config).autograde("hw1", "renamed")
    assert button["success"], button
    assert totals(course) == expected
    assert commands.grade(Course.at(course.root), "hw1", force=True)["wrong"].pending == HELD
    assert totals(course) == expected


def test_late_penalties_follow_nbgraders_settings(course):
    course.config.LateSubmissionPlugin.penalty_method = "zero"
    with course.gradebook() as gradebook:
        gradebook.update_or_create_assignment("hw1", duedate="2027-01-10 12:00 UTC")
    for student, day in (("early", 9), ("late", 11)):
        submit(course, student, solved())
        stamp = course.folder("submitted", "hw1", student) / "timestamp.txt"
        stamp.write_text(f"2027-01-{day:02} 12:00:00 UTC")
    commands.grade(course, "hw1")
    assert totals(course) == {"early": 15, "late": 0}
    with course.gradebook() as gradebook:
        gradebook.grant_extension("hw1", "late", days=2)
    commands.export(course, "hw1", course.root / "out")
    assert totals(course) == {"early": 15, "late": 15}


def test_changing_the_points_of_a_marked_question(course):
    submit(course, "a", solved())
    commands.grade(course, "hw1")
    mark(course, "a", zero=2, universal=3)
    edit_master(course, lambda listed: cells.tags(listed[-1]).update(points=1))
    assert commands.grade(course, "hw1")["a"].pending == CONFLICT
    edit_master(course, lambda listed: cells.tags(listed[-1]).update(points=0))
    withdrawn = commands.grade(course, "hw1")["a"]
    assert (withdrawn.total, withdrawn.pending) == (17, "")


def test_no_final_zero_for_work_that_is_somewhere_else(course):
    untouched = {"zero": "YOUR ANSWER HERE", "universal": "YOUR ANSWER HERE"}
    submit(course, "pdf", solved(**untouched))
    (course.folder("submitted", "hw1", "pdf") / "answers.pdf").write_bytes(b"%PDF")
    both = solved(**untouched)
    text = "Question 2: zero in gives zero out. Question 7: one detector for each row."
    both["cells"].append({"cell_type": "markdown", "metadata": {}, "source": text})
    submit(course, "end", both)
    wide = "from not_here import bar\ndef wide_nand(n):\n    return [-1 for _ in bar(range(n))], n"
    submit(course, "package", solved(wide=wide, nand=WRONG_NAND, **untouched))
    everyone = commands.grade(course, "hw1")
    still_open = {s: [k[8:] for k, x in everyone[s].scores.items() if x is None] for s in everyone}
    assert sorted(still_open["pdf"]) == sorted(still_open["end"]) == ["universal", "zero"]
    assert still_open["package"] == ["wide-check"]
    assert "needs not_here" in everyone["package"].record.held[0]


def test_a_round_through_nbgraders_exchange(course, tmp_path):
    exchange, desk = tmp_path / "exchange", tmp_path / "desk"
    shared = (
        f"c.Exchange.root = {str(exchange)!r}\nc.Exchange.cache = {str(tmp_path / 'cache')!r}\n"
    )
    for folder in (exchange, desk):
        folder.mkdir()
    with (course.root / "nbgrader_config.py").open("a") as config:
        config.write(shared)
    (desk / "nbgrader_config.py").write_text(shared + "c.CourseDirectory.course_id = 'neurons'")
    run(course.root, "nbgrader", "release_assignment", "hw1")
    write(desk / "hw1/hw1.ipynb", solved(nand=WRONG_NAND))
    run(desk, "nbgrader", "submit", "hw1")
    run(course.root, "nbgrader", "collect", "hw1")
    commands.grade(course, "hw1")
    run(course.root, "nbgrader", "generate_feedback", "hw1")
    run(course.root, "nbgrader", "release_feedback", "hw1")
    run(desk, "nbgrader", "fetch_feedback", "hw1")
    assert "13 of 20" in next(desk.glob("hw1/feedback/*/hw1.html")).read_text("utf-8")


def test_nbgraders_user_guide_assignment_earns_its_stock_scores(tmp_path):
    guide = Path(nbgrader.__file__).parent / "docs/source/user_guide"
    scores = []
    for side in (tmp_path / "stock", tmp_path / "ours"):
        for folder in ("source/ps1", "submitted"):
            shutil.copytree(guide / folder, side / folder)
        if side.name == "stock":
            (side / "nbgrader_config.py").write_text(f"c.CourseDirectory.root = {str(side)!r}")
            course = Course.at(side)
            run(side, "nbgrader", "generate_assignment", "ps1")
            run(side, "nbgrader", "autograde", "ps1")
        else:
            shutil.copy(ROOT / "nbgrader_config.py", side)
            commands.grade(course := Course.at(side), "ps1")
        with course.gradebook() as gradebook:
            notebooks = [n for s in gradebook.assignment_submissions("ps1") for n in s.notebooks]
            grades = [grade for notebook in notebooks for grade in notebook.grades]
            scores.append(
                {(g.student.id, g.name): (g.auto_score, g.needs_manual_grade) for g in grades}
            )
    assert scores[0] == scores[1]
    assert sum(score or 0 for score, _ in scores[0].values()) > 0


def test_help_imports_nothing_heavy_and_errors_are_plain(tmp_path):
    line = command_line("course", "--help")
    imported = subprocess.run([line[0], "-X", "importtime", *line[1:]], capture_output=True).stderr
    assert b"typer" in imported
    assert b"nbgrader" not in imported
    assert "not a course folder" in run(tmp_path, "course", "grade", "hw1", status=1)


def test_a_misspelt_setting_is_refused(course):
    course.config.Grading.cell_second = 5
    with pytest.raises(CourseError, match="cell_seconds"):
        course.limits()
