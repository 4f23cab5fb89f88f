import csv

import pytest
from browser import chromium, needs_browser, serious_faults
from moodle_model import Moodle

from teaching.commands.allow import excuse, extend
from teaching.commands.settle import who
from teaching.commands.term import term as write_term
from teaching.course.errors import CourseError

NAMES = ["Ada Ay", "Bob Bee", "Cem Cee", "Dov Dee", "=Eve(1)"]
ROSTER = "Name,Email\n" + "".join(f"{name},{n}@example.edu\n" for n, name in enumerate(NAMES))


def table(term):
    term.do(write_term, term.root / "term")
    rows = csv.DictReader((term.root / "term/term.csv").read_text("utf-8-sig").splitlines())
    return {row["Name"]: row for row in rows}


def columns(row):
    return [row[heading] for heading in ("ps1", "ps2", "Total (%)", "Status")]


@pytest.fixture
def half_way(term):
    (term.root / "course.toml").write_text("[homework.ps2]\nweight = 3\n")
    term.grade({f"{name}.ipynb": term.worth(5) for name in NAMES[:4]}, ROSTER)
    second = {
        "Ada Ay.ipynb": term.worth(2, "ps2"),
        "Bob Bee.ipynb": term.worth(3, "ps2", why="So."),
    }
    term.grade(second, ROSTER, "ps2")
    term.do(excuse, "ps2", "Cem Cee")
    return term


def test_points_are_weighted_and_the_gaps_told_apart(half_way):
    rows = table(half_way)
    assert columns(rows["Ada Ay"]) == ["5", "2", "27.5", "final"]
    assert columns(rows["Bob Bee"]) == [
        "5",
        "waiting",
        "50",
        "not final: ps2 is waiting for a marker",
    ]
    assert columns(rows["Cem Cee"]) == ["5", "excused", "50", "final"]
    assert columns(rows["Dov Dee"]) == ["5", "missing", "12.5", "final"]
    assert columns(rows["'=Eve(1)"]) == ["missing", "missing", "0", "final"]
    assert (rows["Ada Ay"]["Email"], "hw1" in rows["Ada Ay"]) == ("0@example.edu", False)


def test_nobody_is_finally_missing_while_their_work_may_yet_turn_up(half_way):
    half_way.do(extend, "ps2", "Dov Dee", "2999-01-01")
    half_way.grade({"mystery.ipynb": half_way.worth(5)})
    rows = table(half_way)
    assert columns(rows["Dov Dee"]) == ["5", "not due", "50", "not final: ps2 is not due yet"]
    assert "nobody's yet" in rows["'=Eve(1)"]["Status"]
    assert len(rows) == len(NAMES)
    half_way.do(who, "mystery", "nobody")
    assert table(half_way)["'=Eve(1)"]["Status"] == "final"


def test_a_zero_from_before_a_student_enrolled_is_not_final(half_way):
    half_way.grade(sheet=f"{ROSTER}Fay Eff,fay@example.edu\n", name="ps2")
    assert "ps1 does not have them" in table(half_way)["Fay Eff"]["Status"]
    half_way.do(excuse, "ps1", "Fay Eff")
    assert table(half_way)["Fay Eff"]["Status"] == "final"


def test_homework_that_is_still_to_come_keeps_every_total_open(half_way):
    (half_way.root / "course.toml").write_text("[homework.hw1]\ndue = 2999-01-01\n")
    row = table(half_way)["Ada Ay"]
    assert (row["hw1"], row["Total (%)"], row["Status"][:9]) == ("not due", "35", "not final")


def test_a_mark_that_somebody_put_on_the_sheet_counts_and_is_noted(term):
    sheet = "Name,Email,ps1\nAda Ay,a@example.edu,7\nBob Bee,b@example.edu,EX\n"
    term.grade({"Ada Ay.ipynb": term.worth(5)}, sheet)
    rows = table(term)
    assert (rows["Ada Ay"]["ps1"], rows["Bob Bee"]["ps1"]) == ("7", "excused")
    assert "not our 5" in rows["Ada Ay"]["Notes"]


def test_each_member_of_a_team_has_its_mark_and_the_team_has_no_row(term):
    moodle = Moodle(NAMES[:3])
    moodle.form_teams(A=NAMES[:2])
    moodle.hand_in("Ada Ay", term.worth(5))
    term.grade(moodle.download(), moodle.worksheet(term))
    assert {name: row["ps1"] for name, row in table(term).items()} == {
        "Ada Ay": "5",
        "Bob Bee": "5",
        "Cem Cee": "missing",
    }


def test_blind_work_is_not_taken_for_missing(term):
    term.grade({"Ada Ay.ipynb": term.worth(5)}, ROSTER)
    moodle = Moodle(["Ada Ay"], blind=True)
    moodle.hand_in("Ada Ay", term.worth(5, "ps2"))
    term.grade(moodle.download(), moodle.worksheet(term), "ps2")
    rows = table(term)
    assert (len(rows), rows["Ada Ay"]["Status"][:9]) == (len(NAMES), "not final")


def test_an_empty_term_says_so(term):
    with pytest.raises(CourseError, match="course grade"):
        table(term)


@needs_browser
def test_the_page_names_who_is_behind_and_what_was_not_understood(half_way):
    table(half_way)
    with chromium() as page:
        page.goto((half_way.root / "term/term.html").as_uri())
        behind, ideas = (page.locator("table").nth(k).inner_text() for k in (0, 1))
        assert ["Dov Dee" in behind, "Ada Ay" in behind, "Cem Cee" in behind] == [True, True, False]
        assert ("ps2: Write `ps2-rim`" in ideas, "ps1-rim" in ideas) == (True, False)
        assert ("ps1: Explain" in ideas, "ps2: Explain" in ideas) == (True, False)
        assert serious_faults(page) == []
