"""A master is corrected after release. What was released earlier is never the student's."""

import shutil

import pytest
from kit import Term, bare, cell, index_of, problem_set, prose, question, run

from teaching.commands.settle import decide
from teaching.course.errors import CourseError
from teaching.gradebook.standing import Wait

NEW = question("ps1-half", "def half(x):\n    return x / 2", "assert half(3) == 1.5", 10)
NEW_WRITTEN = [
    prose("## Discuss (10 points)\n\nWhat of spheres?", "ps1-more-question"),
    prose("They are round too.", "ps1-more", points=10, answer=True),
]


@pytest.fixture(scope="module")
def corrected(template, tmp_path_factory):
    """The course after a round of corrections, and a right notebook from before them."""
    term = Term(shutil.copytree(template, tmp_path_factory.mktemp("corrected") / "course"))
    old = problem_set(pi="3.41")
    old[2:2] = [
        prose("A remark that has no id, and that will be taken out."),
        cell("PI = 3.4", "x"),
    ]
    old[5]["source"] = old[5]["source"].replace("(r):", '(r):\n    """A first stub."""')
    old[6]["source"] = "assert area(0) == 0.0 < area(1)"
    term.author(old)
    handed_in, blank = term.worth(5), term.answered()
    term.author(problem_set(wording="Give the reason for which all wheels roll so smoothly."))
    return term.root, handed_in, blank


@pytest.mark.parametrize("saved", [lambda notebook: notebook, bare], ids=["metadata", "bare"])
@pytest.mark.parametrize("fresh_clone", [False, True])
def test_old_wording_and_old_code_are_ours(corrected, tmp_path, saved, fresh_clone):
    root, handed_in, blank = corrected
    left_out = shutil.ignore_patterns("gradebook.db", "release") if fresh_clone else None
    term = Term(shutil.copytree(root, tmp_path / "course", ignore=left_out))
    everyone = term.grade({"ada.ipynb": saved(handed_in), "bob/ps1.ipynb": saved(blank)})
    assert term.marks("ada", "bob") == [5, 0]
    assert "edited" not in term.said
    assert "3.4" not in term.view("ada")
    assert "A first stub" not in term.view("bob")
    assert everyone["bob"].record.repairs == []


def test_the_checksum_tells_where_the_history_is_lost(corrected, tmp_path):
    root, handed_in, _ = corrected
    term = Term(shutil.copytree(root, tmp_path / "course", ignore=shutil.ignore_patterns(".rel*")))
    notebook = handed_in | {"cells": [c for c in handed_in["cells"] if c["metadata"]]}
    term.grade({"ada.ipynb": notebook})
    assert term.marks("ada") == [5]


def test_what_a_student_typed_into_an_old_cell_is_kept_without_the_rest(corrected, tmp_path):
    root, handed_in, _ = corrected
    term = Term(shutil.copytree(root, tmp_path / "course"))
    notebook = bare(handed_in)
    for name, more in {
        "setup": "\nfrom operator import mul",
        "why-question": "\nMy reason.",
    }.items():
        notebook["cells"][index_of(handed_in, f"ps1-{name}")]["source"] += more
    notebook["cells"][index_of(handed_in, "ps1-area")]["source"] = "area = lambda r: mul(PI, r * r)"
    standing = term.grade({"ada.ipynb": notebook})["ada"]
    assert (standing.total, standing.wait) == (5, Wait.UNMARKED)
    assert "My reason." in term.view("ada")
    assert "Why is a disc round?" not in term.view("ada")


@pytest.mark.parametrize("more", [NEW, NEW_WRITTEN], ids=["code", "written"])
def test_a_question_that_was_added_is_decided_once_for_all(term, more):
    old = term.worth(5)
    term.author(problem_set(more=more))
    deleted_it = term.worth(5)
    del deleted_it["cells"][index_of(old, "ps1-why") + 2 :]
    files = {"ada.ipynb": old, "bob.ipynb": bare(old), "cem.ipynb": term.worth(5)}
    everyone = term.grade(files | {"dov.ipynb": deleted_it})
    assert [standing.wait for standing in everyone.values()] == [Wait.NEVER_GOT] * 2 + [None] * 2
    with pytest.raises(CourseError, match="nearest: ps1-"):
        term.do(decide, "ps1", "ps1-mor-half", "full")
    for choice, mark in (("full", 15), ("zero", 5), ("omit", 10)):
        term.do(decide, "ps1", more[-1]["id"], choice)
        assert term.marks("ada", "bob", "cem", "dov") == [mark, mark, 5, 5]
    assert b"left out" in term.feedback()["ada/ps1-feedback.html"]
    term.grade({"eve.ipynb": old})
    assert term.marks("eve") == [10]


def test_deciding_from_the_command_line_leaves_a_mark_by_hand_alone(term):
    old = term.worth(5)
    term.author(problem_set(more=NEW))
    term.grade({"ada.ipynb": old, "bob.ipynb": old})
    term.mark("ada", half_check=7)
    run(term.root, "course", "decide", "ps1", "ps1-half", "full")
    assert term.marks("ada", "bob") == [12, 15]


def test_a_test_added_to_an_old_question_is_simply_run(term):
    term.grade({"ada.ipynb": term.worth(5, why="So."), "bob.ipynb": term.worth(2)})
    term.mark("ada", why=4)
    master = problem_set()
    master.insert(8, cell("assert rim(0) == 0", "ps1-rim-more", points=1))
    master[5]["source"] = master[5]["source"].replace("3 points", "3 + 1 points")
    term.write_master(master)
    term.grade()
    assert term.marks("ada", "bob") == [10, 2]


@pytest.mark.parametrize(("old", "new"), [("PI", "CIRCLE"), ("area(", "surface(")])
def test_a_name_that_a_correction_changed_holds_the_answers_that_use_the_old_one(term, old, new):
    handed_in, master = term.worth(2), problem_set()
    for listed in master:
        listed["source"] = listed["source"].replace(old, new)
    term.write_master(master)
    standing = term.grade({"ada.ipynb": handed_in})["ada"]
    assert (standing.wait, standing.scores["ps1/ps1-rim-check"]) == (Wait.NEVER_GOT, 0)
    term.do(decide, "ps1", "ps1-area", "full")
    assert term.marks("ada") == [2]


def test_an_answer_that_was_right_for_its_own_edition_waits(term):
    files = {
        "literal.ipynb": term.worth(3, area="def area(r):\n    return 3.14 * r**2"),
        "wrong.ipynb": term.worth(3, area="def area(r):\n    return r"),
        "stub.ipynb": term.worth(5),
    }
    master = problem_set(pi="3.1416")
    term.write_master(master)
    everyone = term.grade(files)
    assert term.marks("literal", "wrong", "stub") == [None, 3, 5]
    assert everyone["literal"].record.never_got == ["ps1/ps1-area-check"]
    master[6]["source"] = master[6]["source"].replace("rim(r)", "rim(r, turns=1)")
    master[7]["source"] = master[7]["source"].replace("rim(1)", "rim(1, turns=1)")
    term.write_master(master)
    assert term.grade()["stub"].record.never_got == ["ps1/ps1-rim-check"]
