"""A mark by hand is tied to what its marker was shown, and the gradebook is the only record."""

import base64
import shutil
import sqlite3

import pytest
from kit import cell, index_of, photo, problem_set, prose, run

from teaching.course.errors import CourseError
from teaching.gradebook.standing import Wait


def files(term, area=None, why="See ![it](attachment:a.png).", colour="teal", added=(), **beside):
    notebook = term.worth(5, why=why, **({"area": area} if area else {}))
    picture = {"image/png": base64.b64encode(photo(colour=colour)).decode()}
    notebook["cells"][index_of(notebook, "ps1-why")]["attachments"] = {"a.png": picture}
    for place, extra in added:
        notebook["cells"].insert(place, extra)
    beside = {"notes.pdf": "%PDF first", "data.csv": "1"} | beside
    return {"ada/ps1.ipynb": notebook} | {f"ada/{name}": x for name, x in beside.items() if x}


@pytest.mark.parametrize(
    ("change", "flagged"),
    [
        ({"why": "Another thought."}, True),
        ({"colour": "red"}, True),
        ({"notes.pdf": "%PDF second"}, True),
        ({"notes.pdf": None}, True),
        ({"photo.jpg": photo("JPEG")}, True),
        ({"added": [(99, prose("And more."))]}, True),
        ({"added": [(99, cell("print('an experiment')"))]}, True),
        ({"area": "def area(r):\n    return 0"}, False),
        ({"added": [(2, cell("import random"))]}, False),
        ({"data.csv": "2"}, False),
        ({"notes.pdf": None, "notes-1.pdf": "%PDF first"}, False),
    ],
    ids=range(11),
)
def test_a_mark_is_flagged_exactly_when_what_was_shown_changes(term, change, flagged):
    term.grade(files(term))
    term.mark("ada", why=4)
    assert (term.grade(files(term, **change))["ada"].wait is Wait.CHANGED) == flagged
    assert (term.grade(force=True)["ada"].wait is Wait.CHANGED) == flagged
    back = term.grade(files(term), force=True)["ada"]
    assert (back.wait, back.total) == (None, 9)


def test_a_resolved_mark_stands_for_the_new_answer(term):
    term.grade(files(term))
    term.mark("ada", why=4)
    term.grade(files(term, why="Better."))
    term.mark("ada", why=5)
    assert term.grade(force=True)["ada"].wait is None
    assert term.grade(files(term), force=True)["ada"].wait is Wait.CHANGED


def test_an_override_is_flagged_when_its_automatic_score_changes(term):
    term.grade({"ada.ipynb": term.worth(3, area="def area(r):\n    return 314 * (r > 0)")})
    term.mark("ada", area_check=1)
    term.write_master(problem_set(hidden="20"))
    assert term.grade()["ada"].flagged == ["ps1/ps1-area-check"]
    assert "ada: 5 to 3" in term.said


def test_new_points_flag_a_mark_and_no_points_withdraw_it(term):
    term.grade({"ada.ipynb": term.worth(5, why="So.")})
    term.mark("ada", why=4)
    master = problem_set()
    master[-1]["metadata"]["nbgrader"]["points"] = 3
    master[-2]["source"] = master[-2]["source"].replace("5 points", "3 points")
    term.write_master(master)
    assert term.grade()["ada"].wait is Wait.CHANGED
    master[-1]["metadata"]["nbgrader"]["points"] = 0
    term.write_master(master)
    withdrawn = term.grade()["ada"]
    assert (withdrawn.total, withdrawn.wait) == (5, None)
    term.write_master(master[:-2])
    with pytest.raises(CourseError, match="a marker has marked it"):
        term.grade()
    assert "ps1-why" in (term.root / "release/ps1/ps1.ipynb").read_text("utf-8")


def test_autograded_is_only_a_view(term):
    term.grade({"ada.ipynb": term.worth(5, why="Every radius.")})
    term.mark("ada", why=4, comment="Good.")
    shutil.rmtree(term.root / "autograded")
    assert term.marks("ada") == [9]
    assert b"Every radius." in term.feedback()["ada/ps1-feedback.html"]
    assert term.grade()["ada"].comments == {"ps1/ps1-why": "Good."}
    assert (term.marks("ada"), "Every radius." in term.view("ada")) == ([9], True)


def test_a_mark_for_other_files_or_other_tests_is_not_exported(term):
    term.grade({"ada.ipynb": term.worth(5), "bob.ipynb": term.worth(5)})
    (term.root / "submitted/ada/ps1/notes.txt").write_text("added later")
    assert term.marks("ada", "bob") == [None, 5]
    term.write_master(problem_set(hidden="20"))
    with pytest.raises(CourseError, match="course grade ps1"):
        term.export()


def test_late_penalties_follow_nbgraders_settings(term):
    term.configure("c.LateSubmissionPlugin.penalty_method = 'zero'")
    with term.gradebook() as gradebook:
        gradebook.update_or_create_assignment("ps1", duedate="2027-01-10 12:00 UTC")
    handed_in = {}
    for student, day in (("early", 9), ("late", 11)):
        handed_in[f"{student}/ps1.ipynb"] = term.worth(5)
        handed_in[f"{student}/timestamp.txt"] = f"2027-01-{day:02} 12:00:00 UTC"
    term.grade(handed_in)
    assert term.marks("early", "late") == [5, 0]
    with term.gradebook() as gradebook:
        gradebook.grant_extension("ps1", "late", days=2)
    assert term.marks("early", "late") == [5, 5]


@pytest.mark.parametrize("harm", ["text", "half", "empty"])
def test_a_damaged_gradebook_gets_a_plain_message(term, harm):
    term.grade({"ada.ipynb": term.worth(5)})
    path = term.root / "gradebook.db"
    whole = path.read_bytes()
    damaged = {"text": b"not a database" * 99, "half": whole[: len(whole) // 2], "empty": b""}[harm]
    path.write_bytes(damaged)
    with pytest.raises(CourseError, match="gradebook.db is damaged"):
        term.grade()
    assert path.read_bytes() == damaged


def test_a_locked_gradebook_gets_a_plain_message(term):
    term.grade({"ada.ipynb": term.worth(5)})
    term.configure(f"c.CourseDirectory.db_url = 'sqlite:///{term.root}/gradebook.db?timeout=0.1'")
    with sqlite3.connect(term.root / "gradebook.db") as other:
        other.execute("BEGIN IMMEDIATE")
        assert "is locked" in run(term.root, "course", "grade", "ps1", "--force", status=1)
    assert term.marks("ada") == [5]


def test_a_gradebook_from_a_later_version_is_left_alone(term):
    with sqlite3.connect(term.root / "gradebook.db") as other:
        other.execute("INSERT INTO course_format VALUES (99)")
    with pytest.raises(CourseError, match="format 99"):
        term.grade()
