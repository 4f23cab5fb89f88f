"""A course folder in format 1 opens whole.

data/format-1.json holds the files, and a dump of the gradebook, that version 0.1.0 left after two
downloads of ps1 from the model of Moodle, and a roster and a folder for ps2. All are generated.

In ps1, Ada is marked. Bob was marked and then handed in again. Cem is held. Dov's file was mended
by hand. In ps2, a heading has the wrong points, and Zed is not on the roster.
"""

import json
import sqlite3

import pytest
from kit import ROOT, Term, run
from moodle_model import Moodle

from teaching.course.disk import write_files
from teaching.gradebook.standing import Wait

OLD = json.loads((ROOT / "tests/data/format-1.json").read_bytes())
NAMES = ["Ada Ay", "Bob Bee", "Cem Cee", "Dov Dee", "Eve Ege"]


@pytest.fixture
def old(tmp_path):
    root = tmp_path / "course"
    write_files({name: text.encode() for name, text in OLD.items() if name[-4:] != ".sql"}, root)
    with sqlite3.connect(root / "gradebook.db") as gradebook:
        gradebook.executescript(OLD["gradebook.sql"])
    return Term(root)


def test_it_exports_at_once_and_is_backed_up_first(old):
    assert old.marks(*NAMES) == [90, None, None, 30, None]
    assert "gradebook.db.format-1" in old.said
    with sqlite3.connect(old.root / "gradebook.db.format-1") as backup:
        assert "\n".join(backup.iterdump()) == OLD["gradebook.sql"]
    page = old.feedback()["Ada Ay_11_assignsubmission_file/ps1-feedback.html"].decode()
    assert ("Well put." in page, "Adalet Ay" in page) == (True, True)
    assert [(row["Midterm"], row["ps2"]) for row in old.export("ps2")] == [
        ("70", "5.00"),
        ("60", "3.00"),
    ]
    assert "zed-zee" in old.said
    assert len(list(old.root.glob("gradebook.db.*"))) == 1


def test_a_regrade_keeps_marks_flags_holds_and_files(old):
    waits = {student: standing.wait for student, standing in old.grade().items()}
    assert waits == {"ada-ay": None, "bob-bee": Wait.CHANGED, "cem-cee": Wait.HELD, "dov-dee": None}
    assert old.grade(name="ps2")["bob-bee"].total == 3
    assert old.students() == ["ada-ay", "bob-bee", "cem-cee", "dov-dee", "eve-ege", "zed-zee"]
    kept = [name for name in OLD if name.startswith(("submitted/", "source/"))]
    assert any(".earlier" in name for name in kept)
    assert [name for name in kept if (old.root / name).read_bytes() != OLD[name].encode()] == []


def test_the_term_goes_on_with_the_next_download(old):
    moodle = Moodle(NAMES)
    moodle.wait(days=1)
    moodle.hand_in("Ada Ay", old.worth(2, why="So."))
    moodle.hand_in("Dov Dee", "{")
    moodle["Ada Ay"].grade, moodle["Dov Dee"].grade = 90, 77  # Ours, and a teacher's.
    everyone = old.grade(moodle.download(), moodle.worksheet(old))
    assert (everyone["dov-dee"].total, everyone["ada-ay"].name) == (3, "Adalet Ay")
    assert old.marks("Ada Ay", "Dov Dee") == [60, None]
    run(old.root, "course", "who", "zed-zee", "Eve Ege")
    assert "zed-zee" not in old.students()
