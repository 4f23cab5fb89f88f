"""What lateness costs. The problem set has 10 points, of which each student here earns 5."""

import os
from datetime import UTC, datetime, timedelta

import pytest
from kit import run, write

from teaching.commands.allow import excuse, extend, late
from teaching.course.errors import CourseError
from teaching.course.moments import moment

POLICY = 'timezone = "Europe/Istanbul"\n[late]\npercent_per_day = 10\ngrace_minutes = 60\n'
DUE = "[homework.ps1]\ndue = 2026-03-02T17:00:00\n"
HEADER = "Identifier,Full name,Email address,Status,Grade,Maximum grade,Grade can be changed,"
HEADER += "Last modified (submission),Last modified (grade)"
CANVAS = "Student,ID,SIS Login ID,Section,ps1 (9)\nPoints Possible,,,,10\n"
CANVAS += '"Ay, Ada",1,ada,A,\n"Bee, Bob",2,bob,A,\n'
EXTENDED = "Extension granted until: Thursday, 5 March 2026, 5:00 PM"


def settings(term, text):
    (term.root / "course.toml").write_text(text)


def through_moodle(term, *students, zip_time=None, with_sheet=True):
    """Each student is the remarks on their status, and their time in March. Returns the points."""
    rows, files = [HEADER], {}
    for n, (remarks, time) in enumerate(students):
        status = " - ".join(filter(None, ["Submitted for grading", remarks]))
        when = datetime.fromisoformat(f"2026-03-{time}")
        shown = when.strftime("%A, %d %B %Y, %I:%M %p")
        rows.append(
            f"Participant {n + 1},Pupil "
            f'{"ABCDEFGHI"[n]},p{n}@example.edu,"{status}",,10,Yes,"{shown}",-'
        )
        path = f"Pupil {'ABCDEFGHI'[n]}_{n + 1}_assignsubmission_file/ps1.ipynb"
        files[path, when + zip_time if zip_time else when] = term.worth(5)
    term.grade(files, "\n".join(rows) if with_sheet else None)
    return term.marks(*(f"Pupil {letter}" for letter in "ABCDEFGHI"[: len(students)]))


def through_the_exchange(term, **stamps):
    files = {}
    for student, stamp in stamps.items():
        files |= {f"{student}/ps1.ipynb": term.worth(5), f"{student}/timestamp.txt": stamp}
    term.grade(files)
    return term.marks(*stamps)


@pytest.mark.parametrize(
    "typed",
    [
        "2027-03-01T17:00+0300",
        "2027-03-01 17:00 +0300",
        "2027-03-01 17:00:00.000 +03",
        "2027-03-01 17:00 UTC+3",
        "2027/3/1 14:00 GMT",
        "1 March 2027 5pm +03:00",
        "2027-03-01 10:00 EDT",
        "2027-03-01T14:00Z",
    ],
)
def test_an_offset_means_what_it_says(typed):
    assert moment(typed, None) == datetime(2027, 3, 1, 14, tzinfo=UTC)


@pytest.mark.parametrize(
    "typed", ["01/03/2027", "2027-02-30", "March 2027", "17:00", "soon", "", "2027-03-01 9:00 IST"]
)
def test_an_unclear_date_is_refused(typed):
    with pytest.raises(ValueError, match="like"):
        moment(typed, UTC)


@pytest.mark.parametrize("due", [DUE, ""])
def test_moodles_count_and_its_extensions_are_followed(term, due):
    settings(term, POLICY + due)
    assert through_moodle(
        term,
        ("", "02 16:59"),
        ("1 hour late", "02 18:00"),
        ("1 hour 1 min late", "02 18:01"),
        ("1 day 3 hours late - Graded", "03 20:30"),
        (EXTENDED, "04 12:00"),
        (f"2 hours late - {EXTENDED}", "05 19:00"),
        ("20 days 1 hour late", "22 18:00"),
    ) == [5, 5, 4, 3, 5, 4, 0]


def test_without_a_policy_nothing_is_taken_off(term):
    settings(term, DUE)
    assert through_moodle(term, ("3 days 1 hour late", "05 18:00")) == [5]
    assert "nothing taken off" in term.said


def test_the_penalty_comes_off_the_whole_mark_once_and_shows(term):
    settings(term, POLICY)
    files = {"Pupil A_1_assignsubmission_file/a.ipynb": term.worth(0, why="Round.")}
    row = (
        "Participant 1,Pupil A,a@example.edu,Submitted for grading - 1 day 2 hours late,,10,Yes,-,-"
    )
    term.configure("c.LateSubmissionPlugin.penalty_method = 'zero'")
    term.grade(files, f"{HEADER}\n{row}")
    term.mark("pupil-a", why=5, extra=1)
    term.grade(force=True)
    assert term.marks("Pupil A") == term.marks("Pupil A") == [4]
    page = next(iter(term.feedback().values())).decode()
    assert "2 days late" in page
    assert "2 came off your 6" in page
    with term.gradebook() as gradebook:
        assert gradebook.find_submission("ps1", "pupil-a").notebooks[0].late_submission_penalty == 2


def test_where_moodle_has_no_deadline_ours_counts(term):
    settings(term, POLICY + DUE)
    assert through_moodle(term, ("", "02 17:00"), ("", "03 17:01")) == [5, 3]


def test_a_teacher_in_another_time_zone_changes_nothing(term):
    settings(term, POLICY + DUE)
    students = ("", "02 21:30"), ("22 hours late", "03 20:00")
    assert through_moodle(term, *students, zip_time=timedelta(hours=-5)) == [5, 4]


def test_two_deadlines_that_disagree_make_the_mark_wait(term):
    settings(term, POLICY + DUE.replace("03-02", "03-04"))
    assert through_moodle(term, ("", "02 12:00"), ("1 day 2 hours late", "03 19:00")) == [5, None]
    term.do(late, "ps1", "p1@example.edu", "0")
    assert term.marks("Pupil B") == [5]


def test_an_amount_that_was_cut_at_a_days_edge_needs_our_deadline(term):
    settings(term, POLICY)
    students = ("1 day late", "03 17:00"), ("1 day late", "03 17:40")
    assert through_moodle(term, *students) == [None, None]
    settings(term, POLICY + DUE)
    assert term.marks("Pupil A", "Pupil B") == [4, 3]


def test_lateness_that_cannot_be_read_waits(term):
    settings(term, POLICY + DUE)
    assert through_moodle(term, ("", "02 12:00"), ("2 Tage zu spät", "04 19:00")) == [5, None]


def test_without_a_worksheet_an_extension_cannot_be_ruled_out(term):
    settings(term, POLICY + DUE)
    assert through_moodle(term, ("", "02 12:00"), ("", "04 19:00"), with_sheet=False) == [5, None]


@pytest.mark.parametrize(
    ("until", "points"),
    [("2026-03-05T17:00", 5), ("2026-03-04 17:00 +0300", 4), ("2026-03-04 17:00 +0000", 5)],
)
def test_the_instructors_own_extension(term, until, points):
    settings(term, POLICY + DUE)
    assert through_moodle(term, ("2 days 2 hours late", "04 19:00")) == [2]
    term.do(extend, "ps1", "pupil a", until)
    assert term.marks("Pupil A") == [points]
    term.do(extend, "ps1", "P0@example.edu", "none")
    assert term.marks("Pupil A") == [2]


def test_canvas_lateness_is_never_guessed_or_taken_twice(term):
    files = {"ayada_1_11_ps1.ipynb": term.worth(5), "beebob_LATE_2_12_ps1.ipynb": term.worth(5)}
    term.grade(files, CANVAS)
    people = "Ay, Ada", "Bee, Bob"
    assert term.marks(*people) == [5, 5]
    settings(term, POLICY + DUE)
    assert term.marks(*people) == [5, None]
    assert "course late ps1" in term.said
    term.do(late, "ps1", "Bob Bee", "2")
    assert term.marks(*people) == [5, 3]
    term.grade({"beebob_LATE_2_13_ps1.ipynb": term.worth(3)})
    assert term.marks(*people) == [5, None]
    term.do(extend, "ps1", "Bob Bee", "2999-01-01")
    assert term.marks(*people) == [5, 3]
    term.do(extend, "ps1", "Bob Bee", "none")
    settings(term, f"{POLICY}canvas_deducts = true\n{DUE}")
    assert term.marks(*people) == [5, 3]


def test_the_exchange_goes_by_its_timestamps_in_any_zone(term):
    settings(term, POLICY + DUE)
    stamps = {"a": "2026-03-02 15:00:00.0 UTC", "b": "2026-03-02 15:00:01.0 UTC"}
    stamps |= {"c": "2026-03-02 17:30:00.0 +03", "d": "2026-03-03 09:00:01.0 EST", "e": "smudged"}
    assert through_the_exchange(term, **stamps) == [5, 4, 5, 3, None]
    term.do(extend, "ps1", "d", "2026-03-03")
    assert term.marks("d") == [5]
    settings(term, POLICY)
    assert term.marks("b") == [5]


def test_without_a_time_zone_moodles_times_are_in_that_of_the_extension(term):
    settings(term, POLICY.partition("\n")[2])
    assert through_moodle(term, ("1 day 2 hours late", "03 19:00")) == [3]
    term.do(late, "ps1", "Pupil A", "1")
    term.do(extend, "ps1", "Pupil A", "2026-03-03T19:30+09:00")
    assert term.marks("Pupil A") == [5]


def test_a_due_date_given_to_nbgrader_keeps_its_offset(term):
    settings(term, POLICY)
    add = "nbgrader", "db", "assignment", "add", "ps1", "--duedate"
    run(term.root, *add, "2026-03-02 17:00 +0300")
    assert "several zones" in run(term.root, *add, "2026-03-02 17:00 CST", status=1)
    assert through_the_exchange(term, a="2026-03-02 14:00 UTC", b="2026-03-02 16:00 UTC") == [5, 4]


def test_an_excused_student_gets_no_mark_in_moodle_and_ex_in_canvas(term):
    assert through_moodle(term, ("", "02 12:00"), ("", "02 12:00")) == [5, 5]
    term.do(excuse, "ps1", "Pupil B")
    assert [row["Full name"] for row in term.export()] == ["Pupil A"]
    term.do(excuse, "ps1", "Pupil B", False)
    assert term.marks("Pupil B") == [5]
    term.grade({"ayada_1_11_ps2.ipynb": term.worth(5, "ps2")}, CANVAS.replace("ps1", "ps2"), "ps2")
    term.do(excuse, "ps2", "Bob Bee")
    assert [row["ps2 (9)"] for row in term.export("ps2")] == ["5.00", "EX"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("ps1", "Pupel A", "2026-03-09"), "nearest: Pupil A"),
        (("sp1", "Pupil A", "2026-03-09"), "nearest: ps1"),
        (("ps1", "Pupil A", "09/03/2026"), "like 2027-03-01T17:00"),
        (("ps1", "Pupil A", "2025-03-09"), "before the deadline"),
    ],
)
def test_a_wrong_argument_changes_nothing(term, arguments, message):
    settings(term, POLICY + DUE)
    through_moodle(term, ("2 hours late", "02 19:00"))
    with pytest.raises(CourseError, match=message):
        term.do(extend, *arguments)
    assert term.marks("Pupil A") == [4]


def test_a_change_of_the_clocks_neither_adds_an_hour_nor_takes_one(term):
    settings(term, POLICY.replace("Istanbul", "Berlin") + DUE.replace("03-02", "03-28"))
    assert through_moodle(term, ("23 hours 30 mins late", "29 17:30")) == [4]


def test_collecting_follows_no_link_and_one_odd_folder_stops_nobody(term, tmp_path):
    term.configure(f"c.Exchange.root = '{tmp_path}/exchange'")
    inbound = tmp_path / "exchange/neurons/inbound"
    for student in ("ada", "bob", "cem"):
        write(inbound / f"{student}+ps1+2026-03-02 12:00:00.0 UTC+x/ps1.ipynb", term.worth(5))
    (inbound / "dov+ps1+never+x").mkdir()
    (next(inbound.glob("bob*")) / "mine.txt").symlink_to(term.root / "solutions/ps1/ps1.ipynb")
    os.mkfifo(next(inbound.glob("cem*")) / "pipe")
    assert "holds no time" in run(term.root, "nbgrader", "collect", "ps1")
    term.grade()
    assert term.marks("ada", "bob", "cem") == [5, None, None]
    assert b"every radius" not in b"".join(term.feedback().values())
