"""Rounds with a model of Moodle. Five automatic points of ten are 50 there."""

import os
import re

import pytest
from kit import zipped
from moodle_model import ENGLISH, GERMAN, Moodle

from teaching.commands.grade import grade
from teaching.commands.settle import who
from teaching.course.errors import CourseError
from teaching.gradebook.standing import Wait

NAMES = ["Ada Ay", "Bob Bee", "Cem Cee", "Dov Dee"]
languages = pytest.mark.parametrize("words", [ENGLISH, GERMAN], ids=["English", "German"])


@pytest.fixture
def site(monkeypatch):
    return lambda **options: Moodle(NAMES, **options).lend_clock(monkeypatch)


def round_trip(term, moodle, feedback_first=False):
    everyone = term.grade(moodle.download(), moodle.worksheet(term))
    rows = term.export()
    if feedback_first:
        moodle.upload_feedback()
    moodle.upload_grades(rows)
    moodle.upload_feedback()
    return everyone


@languages
@pytest.mark.parametrize("zone", [-11, 3, 13])
@pytest.mark.parametrize("feedback_first", [True, False])
def test_three_uploads_arrive(term, site, words, zone, feedback_first):
    moodle = site(teacher_zone=zone, words=words)
    for points in (2, 3, 5):
        moodle.hand_in("Ada Ay", term.worth(points))
        round_trip(term, moodle, feedback_first)
        assert moodle.grades() == [10 * points, None, None, None]


@pytest.mark.parametrize("zone", [-11, 13])
def test_a_change_made_after_the_download_is_still_protected(term, site, zone):
    moodle = site(teacher_zone=zone)
    for name in NAMES[:2]:
        moodle.hand_in(name, term.worth(5))
    download, sheet = moodle.download(), moodle.worksheet(term)
    moodle.mark_by_hand("Ada Ay", 99)
    moodle.wait(hours=2)
    term.grade(download, sheet)
    moodle.upload_grades(term.export())
    assert moodle.grades()[:2] == [99, 50]
    moodle.upload_grades(term.export(sheet=moodle.worksheet(term)))
    assert moodle.grades()[:2] == [99, 50]
    assert "Ada Ay (ada-ay): the sheet has 99.00, and ours is 50" in term.said


def test_saving_the_sheet_again_days_later_does_not_lift_the_protection(term, site):
    moodle = site()
    moodle.hand_in("Ada Ay", term.worth(5))
    sheet = moodle.worksheet(term)
    moodle.wait(days=1)
    moodle.mark_by_hand("Ada Ay", 99)
    moodle.wait(days=1)
    os.utime(sheet, (moodle.time(), moodle.time()))
    term.grade(moodle.download(), sheet)
    moodle.upload_grades(term.export())
    assert moodle["Ada Ay"].grade == 99


def test_a_changed_mark_asks_for_a_fresh_sheet_which_shows_what_did_not_arrive(term, site):
    moodle = site()
    moodle.hand_in("Ada Ay", term.worth(5))
    round_trip(term, moodle)
    first = term.export()
    assert term.export() == first
    assert "fresh" not in term.said
    term.mark("ada-ay", why=3)
    moodle.upload_grades(term.export())
    assert "Needs a fresh worksheet" in term.said
    assert moodle["Ada Ay"].grade == 50
    moodle.upload_grades(term.export(sheet=moodle.worksheet(term)))
    assert "Ada Ay (ada-ay): exported 80, sheet has 50.00" in term.said
    assert "fresh" not in term.said
    assert moodle["Ada Ay"].grade == 80


def test_an_old_mark_of_ours_that_a_teacher_put_back_is_theirs(term, site):
    moodle = site()
    for points in (2, 5):
        moodle.hand_in("Ada Ay", term.worth(points))
        round_trip(term, moodle)
    term.grade(sheet=moodle.worksheet(term))
    moodle.mark_by_hand("Ada Ay", 20)
    round_trip(term, moodle)
    assert moodle["Ada Ay"].grade == 20


def test_only_the_identifying_columns_and_ours_are_sent(term, site):
    moodle = site()
    moodle.hand_in("Bob Bee", term.worth(5))
    round_trip(term, moodle)
    (row,) = term.export()
    assert list(row) == [
        "Identifier",
        "Full name",
        "Email address",
        "Grade",
        "Last modified (grade)",
    ]
    assert list(term.feedback()) == ["Bob Bee_12_assignsubmission_file/ps1-feedback.html"]


def test_a_capped_mark_is_reported(term, site):
    moodle = site()
    moodle.hand_in("Ada Ay", term.worth(5))
    term.grade(moodle.download(), moodle.worksheet(term))
    term.mark("ada-ay", why=5, extra=1)
    moodle.upload_grades(term.export())
    assert moodle["Ada Ay"].grade == 100
    assert "Ada Ay (ada-ay): 110 became 100" in term.said


@languages
def test_a_draft_and_a_locked_row_wait(term, site, words):
    moodle = site(words=words)
    for name, state in zip(NAMES, ["submitted", "draft", "submitted"], strict=False):
        moodle.hand_in(name, term.worth(5), state)
    moodle["Cem Cee"].locked = True
    everyone = term.grade(moodle.download(), moodle.worksheet(term))
    assert everyone["bob-bee"].wait is Wait.DRAFT
    assert len(term.export()) == 1
    assert "(cem-cee): ours is 50" in term.said
    assert not any("Bob" in name for name in term.feedback())
    moodle["Bob Bee"].state = "submitted"
    round_trip(term, moodle)
    assert moodle.grades() == [50, 50, None, None]


@languages
@pytest.mark.parametrize("state", ["reopened", "none"])
def test_work_that_has_gone_waits(term, site, words, state):
    moodle = site(words=words)
    for name in NAMES[:3]:
        moodle.hand_in(name, term.worth(5))
    term.grade(moodle.download(), moodle.worksheet(term))
    moodle.hand_in("Bob Bee", None, state)
    everyone = round_trip(term, moodle)
    assert everyone["bob-bee"].wait in (Wait.GONE, Wait.OUTDATED)
    assert moodle.grades() == [50, None, 50, None]


def test_work_handed_in_since_the_download_waits_for_a_new_one(term, site):
    moodle = site()
    moodle.hand_in("Ada Ay", term.worth(2))
    old = moodle.download()
    term.grade(old, moodle.worksheet(term))
    moodle.hand_in("Ada Ay", term.worth(5))
    assert term.grade(old, moodle.worksheet(term))["ada-ay"].wait is Wait.OUTDATED
    term.grade(moodle.download())
    assert term.marks("Ada Ay") == [50]


def test_last_years_work_of_a_student_who_repeats_waits(term, site):
    last_year, moodle = site(), site(first=900)
    for name in NAMES[:2]:
        last_year.hand_in(name, term.worth(5))
    round_trip(term, last_year)
    moodle.wait(days=365)
    for name in NAMES[:2]:
        moodle.hand_in(name, term.worth(2))
    only_bob = {name: content for name, content in moodle.download().items() if "Bob" in name[0]}
    assert term.grade(only_bob, moodle.worksheet(term))["ada-ay"].wait is Wait.GONE
    assert term.marks("Ada Ay", "Bob Bee") == [None, 20]


def test_the_times_in_the_zip_and_the_sheet_say_which_is_newer(term, site):
    moodle = site()
    moodle.hand_in("Ada Ay", term.worth(2))
    old_zip, old_sheet = moodle.download(), moodle.worksheet(term)
    moodle.hand_in("Ada Ay", term.worth(5))
    term.grade(moodle.download(), moodle.worksheet(term))
    term.grade(old_zip, old_sheet)
    assert "ignored without --force" in term.said
    assert term.marks("Ada Ay") == [50]
    moodle.hand_in("Ada Ay", term.worth(2))  # The same bytes as at first, but newer.
    round_trip(term, moodle)
    assert moodle["Ada Ay"].grade == 20


@languages
@pytest.mark.parametrize("sheet_later", [False, True])
def test_a_team_is_marked_once_and_its_members_get_the_mark(term, site, words, sheet_later):
    moodle = site(words=words)
    moodle.form_teams(A=["Bob Bee", "Dov Dee"], B=["Ada Ay", "Cem Cee"])  # Team A's id is Ada's.
    moodle.hand_in("Dov Dee", term.worth(5, why="So."))
    moodle.hand_in("Cem Cee", term.worth(2))
    term.grade(moodle.download(), None if sheet_later else moodle.worksheet(term))
    term.mark("team-a", why=4)
    round_trip(term, moodle)
    assert moodle.grades() == [20, 90, 20, 90]
    assert sorted(name[:9] for name in term.feedback()) == ["Team A_11", "Team B_12"]


def test_a_teams_download_does_not_pass_for_individuals(term, site):
    teams, moodle = site(), site()
    teams.form_teams(A=["Bob Bee"], B=["Ada Ay"])
    teams.hand_in("Bob Bee", term.worth(5))
    with pytest.raises(CourseError, match="Nobody in the download"):
        term.grade(teams.download(), moodle.worksheet(term))


@languages
def test_blind_marks_reach_their_students_when_names_are_shown(term, site, words):
    term.grade({"ada.ipynb": term.worth(5, "ps2")}, "Name,Email\nAda Ay,ada@example.edu\n", "ps2")
    moodle = site(blind=True, words=words)
    moodle.hand_in("Ada Ay", term.worth(5, why="So."))
    moodle.hand_in("Bob Bee", term.worth(2))
    first, _ = term.grade(moodle.download(), moodle.worksheet(term))
    assert len(term.students()) == 3
    term.mark(first, why=4)
    term.grade(moodle.download())
    round_trip(term, moodle)
    assert moodle.grades() == [90, 20, None, None]
    moodle.blind = False
    assert round_trip(term, moodle)["ada-ay"].total == 9
    assert term.students() == ["ada-ay", "bob-bee", "cem-cee", "dov-dee"]


def test_namesakes_are_followed_by_email_and_a_sheet_may_come_later(term, site):
    first, second = Moodle([]), Moodle([], first=50)
    for moodle, order in ((first, "ab"), (second, "ba")):
        for key in order:
            moodle.enrol(key, "Same Name")
    for moodle, name in ((first, "ps1"), (second, "ps2")):
        moodle.hand_in("a", term.worth(5, name))
        moodle.hand_in("b", term.worth(2, name))
        term.grade(moodle.download(), name=name)
        everyone = term.grade(sheet=moodle.worksheet(term), name=name)
        assert {s: x.total for s, x in everyone.items()} == {"same-name": 5, "same-name-2": 2}


def test_of_two_statuses_in_another_language_the_instructor_names_one(term, site):
    moodle = site(words=GERMAN.replace("Entwurf (nicht abgegeben)", "Entwurf"))
    for name, state in zip(NAMES, ["submitted", "draft", "submitted"], strict=False):
        moodle.hand_in(name, term.worth(5), state)
    everyone = term.grade(moodle.download(), moodle.worksheet(term))
    assert {standing.wait for standing in everyone.values()} == {Wait.STATUS}
    with pytest.raises(CourseError, match="nearest: Zur Bewertung abgegeben"):
        term.grade(handed_in="Zur Bewertung")
    term.grade(handed_in="Zur Bewertung abgegeben")
    round_trip(term, moodle)
    assert moodle.grades() == [50, None, 50, None]


def test_students_in_no_team_get_their_mark_and_their_feedback_by_hand(term, site):
    moodle = site()
    moodle.form_teams(A=["Ada Ay"])
    moodle["Bob Bee"].team, moodle.teams["Default group"] = "Default group", 0
    moodle.hand_in("Bob Bee", term.worth(5))
    files = {(name.replace("_0_", "_"), time): x for (name, time), x in moodle.download().items()}
    term.grade(files, moodle.worksheet(term))
    assert (term.marks("Bob Bee"), term.feedback()) == ([50], {})
    assert (term.out / "by-hand/default-group.html").is_file()


def test_further_columns_in_another_language(term):
    header = "Identificador,Nombre completo,Departamento,Estado,Grupo,Calificación,Máxima,"
    header += "Se puede cambiar,Modificación (entrega),Modificación (calificación)"
    date = '"lunes, 2 de marzo de 2026, 14:10"'
    states = ["Enviado para calificar", "Borrador (no enviado)", "Enviado para calificar"]
    rows = [
        f"Participante {n},{NAMES[n]},Física,{state},Equipo {'ABC'[n]},,10,"
        f"{'No' if n == 2 else 'Sí'},{date},-"
        for n, state in enumerate(states)
    ]
    files = {
        f"Equipo {x}_{n}_assignsubmission_file/a.ipynb": term.worth(5)
        for n, x in enumerate("CAB", 1)
    }
    term.grade(files, "\n".join([header, *rows]))
    assert [(row["Nombre completo"], row["Calificación"]) for row in term.export()] == [
        ("Ada Ay", "5.00")
    ]


def test_work_that_came_by_email_outlasts_the_next_download(term, site):
    moodle = site()
    moodle.hand_in("Ada Ay", term.worth(0))
    round_trip(term, moodle)
    term.grade({"Ada Ay.ipynb": term.worth(5)})
    round_trip(term, moodle)
    assert (moodle["Ada Ay"].grade, term.feedback()) == (50, {})
    assert (term.out / "by-hand/ada-ay.html").is_file()
    moodle.hand_in("Ada Ay", term.worth(3))
    round_trip(term, moodle)
    assert moodle["Ada Ay"].grade == 30


def test_an_answer_about_a_classmates_upload_is_for_those_files_alone(term, site):
    moodle = site()
    moodle.hand_in("Ada Ay", term.worth(2))
    term.grade(moodle.download(), moodle.worksheet(term))
    term.do(who, "ada-ay", "Cem Cee")
    assert (term.marks("Ada Ay", "Cem Cee"), term.feedback()) == ([None, 20], {})
    moodle.hand_in("Ada Ay", term.worth(5))
    round_trip(term, moodle)
    assert moodle.grades() == [50, None, 20, None]


def test_a_zip_that_is_days_behind_its_first_sheet(term, site):
    moodle = site()
    moodle.hand_in("Ada Ay", term.worth(2))
    old = moodle.download()
    moodle.wait(days=3)
    for name in NAMES[:2]:
        moodle.hand_in(name, term.worth(5))
    sheet = moodle.worksheet(term)
    assert term.grade(old, sheet)["ada-ay"].wait is Wait.OUTDATED
    assert re.search("not downloaded.*bob-bee", term.said)
    assert term.grade(old, sheet, force=True)["ada-ay"].wait is None


def test_a_draft_that_was_handed_in_needs_a_download_made_since(term, site):
    moodle = site()
    moodle.hand_in("Ada Ay", term.worth(2), "draft")
    old_zip = term.file("old.zip", zipped(moodle.download()))
    os.utime(old_zip, (moodle.time(), moodle.time()))
    term.do(grade, "ps1", old_zip, moodle.worksheet(term))
    moodle.wait(days=3)
    moodle["Ada Ay"].state = "submitted"
    download, moodle["Ada Ay"].handed_in = moodle.download(), moodle.now
    assert term.do(grade, "ps1", old_zip, moodle.worksheet(term))["ada-ay"].wait is Wait.OUTDATED
    assert term.grade(download, moodle.worksheet(term))["ada-ay"].wait is None
