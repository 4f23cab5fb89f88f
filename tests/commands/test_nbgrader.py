"""nbgrader's own commands and Formgrader's buttons reach the same gate and the same pipeline."""

import shutil
from pathlib import Path

import nbgrader
import pytest
from kit import ROOT, Term, problem_set, run, write, zipped
from nbgrader.apps import NbGraderAPI

from teaching.gradebook.standing import Wait


def submit(term, student, notebook, name="ps1.ipynb"):
    write(term.root / "submitted" / student / "ps1" / name, notebook)


def buttons(term):
    course = term.course
    return NbGraderAPI(course.folders, config=course.config)


def test_autograde_and_its_button_give_the_scores_of_course_grade(term):
    submit(term, "renamed", term.worth(2), "PS1 (1).ipynb")
    submit(term, "crash", term.worth(3, area="import os; os._exit(1)"))
    submit(term, "wrong", term.answered("hw1"))
    (term.root / "submitted/packed/ps1").mkdir(parents=True)
    (term.root / "submitted/packed/ps1/a.zip").write_bytes(zipped({"a.ipynb": term.worth(5)}))
    students, expected = ("renamed", "crash", "wrong", "packed"), [2, 3, None, 5]
    assert "wrong is held for review" in run(term.root, "nbgrader", "autograde", "ps1")
    assert term.marks(*students) == expected
    submit(term, "crash", term.worth(5))
    assert buttons(term).autograde("ps1", "renamed")["success"]
    assert term.marks(*students) == [2, None, None, 5]  # The button was for one student.
    term.grade(force=True)
    assert term.marks(*students) == [2, 5, None, 5]


def test_the_button_neither_clears_a_flag_nor_uses_old_tests(term):
    submit(term, "ada", term.worth(5, why="So."), "mine.ipynb")
    term.grade()
    term.mark("ada", why=4)
    submit(term, "ada", term.worth(3, why="No.", area="area = lambda r: 31.4 * r"), "mine.ipynb")
    term.write_master(problem_set(hidden="20"))
    assert buttons(term).autograde("ps1", "ada")["success"]
    standing = term.grade()["ada"]
    assert "0 in this run" in term.said
    assert (standing.wait, standing.total) == (Wait.CHANGED, 3)


def test_the_generate_button_passes_the_gate(term):
    release = term.root / "release/ps1/ps1.ipynb"
    before, master = release.read_text("utf-8"), problem_set(wording="Why so round?")
    master[4]["source"] = master[4]["source"].replace("HIDDEN", "HIDEN")
    term.write_master(master)
    refused = buttons(term).generate_assignment("ps1")
    assert (refused["success"], "misspelt" in refused["log"]) == (False, True)
    assert "misspelt" in run(term.root, "nbgrader", "generate_assignment", "ps1", "-f", status=1)
    assert release.read_text("utf-8") == before
    term.write_master(problem_set(wording="Why so round?"))
    assert buttons(term).generate_assignment("ps1")["success"]
    assert "Why so round?" in release.read_text("utf-8")


@pytest.mark.parametrize("name", ["Neural%20Networks", "ann [2027] (a+b)?"])
def test_any_name_will_do_for_the_course_folder(term, name):
    term.root = term.root.rename(term.root.with_name(name))
    term.author(problem_set(pi="3.1416"))
    term.grade({"ada.ipynb": term.worth(5)})
    assert term.marks("ada") == [5]
    assert "ada" in run(term.root, "nbgrader", "db", "student", "list")
    assert sorted(path.name for path in term.root.parent.glob("*/gradebook.db")) == ["gradebook.db"]


def test_a_round_through_the_exchange_reaches_a_renamed_notebook(term, tmp_path):
    exchange, desk = tmp_path / "exchange", tmp_path / "desk"
    shared = f"c.Exchange.root = {str(exchange)!r}\nc.Exchange.cache = {str(tmp_path / 'c')!r}\n"
    for folder in (exchange, desk):
        folder.mkdir()
    term.configure(shared)
    (desk / "nbgrader_config.py").write_text(shared + "c.CourseDirectory.course_id = 'neurons'")
    run(term.root, "nbgrader", "release_assignment", "ps1")
    write(desk / "ps1/my ps1.ipynb", term.worth(3))
    run(desk, "nbgrader", "submit", "ps1")
    run(term.root, "nbgrader", "collect", "ps1")
    term.grade()
    run(term.root, "nbgrader", "generate_feedback", "ps1")
    run(term.root, "nbgrader", "release_feedback", "ps1")
    run(desk, "nbgrader", "fetch_feedback", "ps1")
    (page,) = desk.glob("ps1/feedback/*/my ps1.html")
    assert b"3 of 10 points" in page.read_bytes()
    assert [page.read_bytes()] == list(term.feedback().values())


def test_nbgraders_user_guide_assignment_earns_its_stock_scores_and_follow_through(tmp_path):
    guide = Path(nbgrader.__file__).parent / "docs/source/user_guide"
    stock, ours = Term(tmp_path / "stock"), Term(tmp_path / "ours")
    for side in (stock, ours):
        for folder in ("source/ps1", "submitted"):
            shutil.copytree(guide / folder, side.root / folder)
    stock.configure(f"c.CourseDirectory.root = {str(stock.root)!r}")
    run(stock.root, "nbgrader", "generate_assignment", "ps1")
    run(stock.root, "nbgrader", "autograde", "ps1", stock=True)
    shutil.copy(ROOT / "nbgrader_config.py", ours.root)
    ours.grade()
    assert "forge them: squares_invalid_input" not in ours.said

    def scores(side):
        with side.gradebook() as gradebook:
            notebooks = [n for s in gradebook.assignment_submissions("ps1") for n in s.notebooks]
            grades = [grade for notebook in notebooks for grade in notebook.grades]
            return {(g.student.id, g.name): (g.auto_score, g.needs_manual_grade) for g in grades}

    # Its `sum_of_squares` is right, and calls a `squares` that is wrong.
    followed = {("bitdiddle", "correct_sum_of_squares"): (0.5, False)}
    assert scores(stock) != scores(ours) == scores(stock) | followed
    assert sum(score or 0 for score, _ in scores(stock).values()) > 0
