"""course.toml, and the students' copy from week to week."""

import json
import shutil
from datetime import UTC, datetime

import pytest
from kit import ROOT, problem_set, zipped

from helpers import update
from teaching.commands.build import for_students, hand_out
from teaching.course import schedule
from teaching.course.errors import CourseError


def read(tmp_path, text):
    (tmp_path / "notebooks").mkdir()
    (tmp_path / "notebooks/09_capacity.ipynb").touch()
    (tmp_path / "course.toml").write_text(text, "utf-8-sig")
    return schedule.read(tmp_path, ["hw1", "hw2"])


@pytest.mark.parametrize(
    ("written", "in_utc"),
    [
        ("2027-03-01T17:00:00", "2027-03-01T14:00:00"),
        ("2027-03-01 17:00:00", "2027-03-01T14:00:00"),
        ("2027-03-01T17:00:00-05:00", "2027-03-01T22:00:00"),
        ("2027-03-01T17:00:00Z", "2027-03-01T17:00:00"),
        ('"2027-03-01T17:00+0100"', "2027-03-01T16:00:00"),
        ("2027-03-01T17:00  # Monday", "2027-03-01T14:00:00"),
        ("2027-03-01 17:00 +0100", "2027-03-01T16:00:00"),
        ("2027-03-01", "2027-03-01T20:59:59"),
    ],
)
def test_a_date_means_what_it_says(tmp_path, written, in_utc):
    dates = read(tmp_path, f'timezone = "Europe/Istanbul"\n[homework.hw1]\ndue = {written}')
    assert dates.due["hw1"] == datetime.fromisoformat(in_utc).replace(tzinfo=UTC)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('timezone = "Europe/Istambul"', "timezone .*Europe/Istanbul"),
        ("[homework.hw1]\nopen = 2027-01-01", "homework.hw1.open is not known. Did you mean opens"),
        ("[homework.hw7]\nopens = 2027-01-01", "homework.hw7 is not known"),
        ("[lectures]\n9_capacity = 2027-01-01", "lectures.9_capacity .*09_capacity"),
        ('[lectures]\n09_capacity = "03/02/2027"', "lectures.09_capacity must be a date"),
        ("[homework.hw1]\ndue = 2027-02-30", "homework.hw1.due must be a date"),
        ("[homework.hw1]\ndue = soon", "`due = soon`"),
        ("[late]\npercent_per_day = 0.1", "write 10 for a tenth"),
        ("[late]\ntimezone = 'UTC'", "late.timezone belongs at the top"),
        ("[homework.hw1]\nweight = -1", "homework.hw1.weight must be a number"),
        ("[homework.hw1]\nopens = 2027-03-02\ndue = 2027-03-01", "homework.hw1.due is before"),
        ("homework = 3", "homework must be a table"),
    ],
)
def test_a_mistake_is_named_by_its_key(tmp_path, text, message):
    with pytest.raises(CourseError, match=message):
        read(tmp_path, text)


def test_the_students_copy_holds_only_what_has_opened(term):
    shutil.copytree(ROOT / "notebooks", term.root / "notebooks")
    dates = (
        "[homework]\nhw1.opens = 2999-01-01\nps1.opens = 2001-01-01\n[lectures]\n01_neurons = "
        "2999-01-01"
    )
    (term.root / "course.toml").write_text(dates)
    files, _ = term.do(for_students)
    assert not [name for name in files if "hw1" in name or "01_neurons" in name]
    assert {"release/ps1/ps1.ipynb", "release/ps2/ps2.ipynb", "notebooks/02_gates.ipynb"} <= set(
        files
    )
    questions = files["helpers/checks/quick.toml"]
    assert (b"[1a]" in questions, b"[10a]" in questions, b"[2a]" in questions) == (
        False,
        True,
        True,
    )


@pytest.mark.parametrize("route", ["the instructor writes into it", "the student updates it"])
def test_a_new_handout_replaces_what_is_untouched_and_keeps_what_is_not(term, tmp_path, route):
    copy = tmp_path / "student"
    term.do(hand_out, copy)

    def publish(wording):
        for name in ("ps1", "ps2"):
            term.author(problem_set(name, wording=wording), name)
        if "instructor" in route:
            return term.do(hand_out, copy)
        term.do(hand_out, fresh := tmp_path / wording)
        files = {
            f"course/{p.relative_to(fresh)}": p.read_bytes()
            for p in fresh.rglob("*")
            if p.is_file()
        }
        return update.main([str(term.file("course.zip", zipped(files)))], copy)

    def text(name):
        return (copy / "release" / name).read_text()

    (copy / "release/ps1/ps1.ipynb").write_text(mine := json.dumps(term.worth(5)))
    for _ in range(2):
        publish("Second")
    assert "Second" in text("ps2/ps2.ipynb")
    assert "Second" in text("ps1/ps1 (version 2).ipynb")
    (copy / "release/ps1/ps1 (version 2).ipynb").write_text("more of my work")
    publish("Third")
    assert (text("ps1/ps1.ipynb"), text("ps1/ps1 (version 2).ipynb")) == (mine, "more of my work")
    assert "Third" in text("ps1/ps1 (version 3).ipynb")
    assert len(list((copy / "release/ps1").iterdir())) == 3
