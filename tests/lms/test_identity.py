"""Who is who: a match is exact, or it is a question. All the people here are generated."""

import pytest
from kit import run

from teaching.commands.settle import undo, who
from teaching.course.errors import CourseError
from teaching.gradebook.standing import Wait
from teaching.lms import names

CLASS = {
    "1": names.Known("Ada One", "ada@example.edu", ["1"]),
    "5": names.Known("Ed Five", "e.five@example.edu", ["5"]),
    "7": names.Known("Sam Lee", "", ["7"]),
    "703": names.Known("Sam Lee", "", ["703"]),
    "ali": names.Known("Ali Kaya", "ali@example.edu", ["2021_001"]),
    "demir": names.Known("Demir, Ali", "", []),
    "çağ": names.Known("Çağ Işık", "", []),
    "张": names.Known("张伟", "", []),
}


@pytest.mark.parametrize(
    ("label", "owner"),
    [
        ("Ed Five (1)", "5"),
        ("edfive-Copy1", "5"),
        ("FIVE, ed", "5"),
        ("e.five", "5"),
        ("ada@example.edu", "1"),
        ("1", "1"),
        ("0703", "703"),
        ("Sam Lee 7", "7"),
        ("ali_2021_001", "ali"),
        ("cag isik", "çağ"),
        ("C\u0327ag\u0306 Is\u0327ık", "çağ"),
        ("张伟", "张"),
        ("章伟", None),
        ("Homework (1)", None),
        ("v1 final", None),
        ("Sam Lee", None),
        ("703 Ed Five", None),
        ("Ali Can Kaya", None),
        ("Kaya", None),
        ("ali", None),
        ("Ed Five and Ada One", None),
    ],
)
def test_whose_file_is_it(label, owner):
    found = names.Index(CLASS).find(label)
    assert (found.pop() if len(found) == 1 else None) == owner


@pytest.mark.parametrize("heading", ["No", "ID", "Seat number"])
@pytest.mark.parametrize("start", [1, 101])
@pytest.mark.parametrize("emails", [True, False])
def test_numbers_that_only_count_rows_move_no_mark(term, heading, start, emails):
    def roster(*people):
        rows = [
            f"{n},{p},{p[:3].lower() + '@x.org' if emails else ''}"
            for n, p in enumerate(people, start)
        ]
        return "\n".join([f"{heading},Name,Email", *rows])

    files = {"Bea Kaya.ipynb": term.worth(5), "Cem Kaya.ipynb": term.worth(2)}
    term.grade(files, roster("Bea Kaya", "Cem Kaya"))
    term.grade(sheet=roster("Ada Kaya", "Bea Kaya", "Cem Kaya"))
    assert term.marks("Ada Kaya", "Bea Kaya", "Cem Kaya") == [None, 5, 2]
    term.grade(sheet=roster("Cem Kaya", "Ada Kaya"))
    assert term.marks("Ada Kaya", "Cem Kaya") == [None, 2]
    assert len(term.students()) == 3


def test_an_id_outlasts_a_new_name_and_an_email_outlasts_both(term):
    term.grade({"1001.ipynb": term.worth(5)}, "ID,Name,Email\n1001,Ada Ay,\n")
    term.grade(sheet="ID,Name,Email\n1001,Ada Stone,ada@x.org\n")
    assert term.marks("Ada Stone") == [5]
    term.grade(sheet="ID,Name,Email\n2002,Robin Field,ADA@x.org\n")
    assert (term.marks("Robin Field"), term.students()) == ([5], ["ada-ay"])


def test_an_id_that_passes_to_a_stranger_takes_no_mark_along(term):
    term.grade({"1001.ipynb": term.worth(5)}, "ID,Name\n1001,Ada Ay\n")
    everyone = term.grade(sheet="ID,Name\n1001,Zed Zee\n")
    assert (term.marks("Zed Zee"), everyone["ada-ay"].wait) == ([None], Wait.UNCLAIMED)


def test_one_answer_settles_a_file_for_the_term_and_keeps_its_marks(term):
    roster = "Name,Email\nAli Kaya,ali@x.org\nAda Ay,ada@x.org\n"
    everyone = term.grade({"Ali Can Kaya.ipynb": term.worth(5, why="So.")}, roster)
    assert everyone["ali-can-kaya"].wait is Wait.UNCLAIMED
    assert "course who" in term.said
    term.mark("ali-can-kaya", why=4, comment="Nearly.")
    assert term.marks("Ali Kaya") == [None]
    run(term.root, "course", "who", "ali-can-kaya", "ali@x.org")
    assert term.marks("Ali Kaya") == [9]
    assert b"Nearly." in term.feedback()["ali-kaya/ps1-feedback.html"]
    term.grade({"ALI_CAN_KAYA_ps2.ipynb": term.worth(3, "ps2")}, roster, "ps2")
    assert term.marks("Ali Kaya", name="ps2") == [3]
    assert term.students() == ["ada-ay", "ali-kaya"]
    assert [path.name for path in term.root.glob("[sa]*d/[!.]*")] == ["ali-kaya"] * 2


def test_an_answer_can_be_for_one_homework_and_can_be_corrected(term):
    roster = "Name,Group\nAli Kaya,A\nAda Ay,A\n"
    term.grade({"Untitled.ipynb": term.worth(5)}, roster)
    term.do(who, "Untitled", "Ali Kaya", "ps1")
    term.do(who, "Untitled", "Ada Ay", "ps1")
    term.grade({"Untitled.ipynb": term.worth(5)}, roster)
    assert term.marks("Ali Kaya", "Ada Ay") == [None, 5]
    term.grade({"Untitled.ipynb": term.worth(5, "ps2")}, roster, "ps2")
    assert term.marks("Ali Kaya", "Ada Ay", name="ps2") == [None, None]


def test_a_file_replaces_its_owners_work_only_if_told_to_and_that_can_be_taken_back(term):
    files = {"Ada Ay.ipynb": term.worth(2, why="A."), "Bob Bee.ipynb": term.worth(5, why="B.")}
    term.grade(files, "Name,Group\nAda Ay,A\nBob Bee,A\n")
    for student, score in (("ada-ay", 1), ("bob-bee", 4)):
        term.mark(student, why=score)
    with pytest.raises(CourseError, match="--instead"):
        term.do(who, "ada-ay", "Bob Bee")
    run(term.root, "course", "who", "ada-ay", "Bob Bee", "--instead")
    assert term.marks("Ada Ay", "Bob Bee") == [None, 3]
    term.do(who, "bob-bee-other", "Ada Ay")
    term.grade(files)
    assert (term.marks("Ada Ay", "Bob Bee"), len(term.students())) == ([9, 3], 2)
    term.do(who, "ada-ay", "nobody")
    assert term.marks("Ada Ay", "Bob Bee") == [None, 3]


def test_a_name_that_could_be_anybodys_is_asked_about_each_time(term):
    term.grade({"Untitled.ipynb": term.worth(2)}, "Name,Group\nAda Ay,A\n")
    term.do(who, "Untitled", "Ada Ay")
    for points in (5, 3):
        everyone = term.grade({"Untitled.ipynb": term.worth(points)})
    assert term.marks("Ada Ay") == [2]
    assert [x.total for x in everyone.values() if x.wait is Wait.UNCLAIMED] == [5, 3]


@pytest.mark.parametrize(
    ("called", "owner", "message"),
    [
        ("strangr", "Ada Ay", "nearest: stranger"),
        ("stranger", "Ada Ey", "nearest: Ada Ay"),
        ("stranger", "Sam Lee", "a@x.org, sam-lee-2 b@x.org"),
    ],
)
def test_a_wrong_answer_changes_nothing(term, called, owner, message):
    roster = "Name,Email\nAda Ay,ada@x.org\nSam Lee,a@x.org\nSam Lee,b@x.org\n"
    term.grade({"stranger.ipynb": term.worth(5)}, roster)
    with pytest.raises(CourseError, match=message):
        term.do(who, called, owner)
    assert "stranger" in term.students()


def test_a_namesakes_file_is_a_question_even_after_the_other_has_left(term):
    roster = "ID,Name\n701,Sam Lee\n702,Sam Lee\n"
    term.grade({"Sam Lee.ipynb": term.worth(5), "702.ipynb": term.worth(2)}, roster)
    assert term.marks("701", "702") == [None, 2]
    term.grade(sheet="ID,Name\n701,Sam Lee\n")
    assert term.marks("701") == [None]


def test_work_that_came_before_the_sheet_finds_its_student(term):
    term.grade({"ada.ipynb": term.worth(5, "ps2")}, "Name,Email\nAda Ay,ada@x.org\n", "ps2")
    term.grade({"1001.ipynb": term.worth(5, why="So."), "Bob Bee.ipynb": term.worth(2)})
    term.mark("1001", why=1)
    term.grade(sheet="ID,Name,Email\n1001,Ada Ay,ada@x.org\n1002,Bob Bee,bob@x.org\n")
    assert term.marks("Ada Ay", "Bob Bee") == [6, 2]
    assert term.students() == ["ada-ay", "bob-bee"]


def test_a_folder_of_the_exchange_stays_where_it_is(term):
    term.grade({"Bob Bee.ipynb": term.worth(2)}, "Name,Login\nAda Ay,aay1\nBob Bee,bbe2\n")
    (term.root / "submitted/aay1/ps1").mkdir(parents=True)
    term.file("ps1.ipynb", term.worth(5)).rename(term.root / "submitted/aay1/ps1/ps1.ipynb")
    term.grade()
    assert term.marks("Ada Ay", "Bob Bee") == [5, 2]
    assert (term.root / "submitted/aay1/ps1").is_dir()


def test_a_name_corrected_by_hand_stays_corrected(term):
    roster = "Name,Email\nADA AY,ada@x.org\nBob Be,bob@x.org\n"
    term.grade({"ada.ipynb": term.worth(5)}, roster)
    with term.gradebook() as gradebook:
        gradebook.update_or_create_student("ada-ay", first_name="Adalet", last_name="Ay")
    term.grade(
        {"Ada Ay.ipynb": term.worth(2)}, roster.replace("ADA AY", "Ada Ay").replace("Be,", "Bee,")
    )
    with term.gradebook() as gradebook:
        found = {(student.first_name, student.last_name) for student in gradebook.students}
    assert found == {("Adalet", "Ay"), ("Bob", "Bee")}
    assert term.marks("Ada Ay") == [2]


def test_a_wrong_download_is_undone_without_a_trace(term):
    roster = "Name,Email\nAda Ay,ada@x.org\n"
    term.grade({"Ada Ay.ipynb": term.worth(5, why="So.")}, roster)
    term.mark("ada-ay", why=4)
    other_class = {"Ada Ay.ipynb": term.worth(2, why="No."), "Zed Zee.ipynb": term.worth(3)}
    everyone = term.grade(other_class, roster + "Zed Zee,zed@x.org\nYan Yu,yan@x.org\n")
    assert everyone["ada-ay"].wait is Wait.CHANGED
    term.mark("ada-ay", why=0, comment="For the wrong work.")
    run(term.root, "course", "undo", "ps1")
    assert b"wrong work" not in term.feedback()["ada-ay/ps1-feedback.html"]
    assert (term.marks("Ada Ay"), len(term.export())) == ([9], 1)
    assert term.students() == ["ada-ay"]
    assert [path.name for path in term.root.glob("[sa]*d/[!.]*")] == ["ada-ay"] * 2
    assert len(list(term.root.glob("submitted/.undone/*/*/ps1/*.ipynb"))) == 2


def test_undo_asks_before_it_drops_a_mark(term):
    term.grade({"ada.ipynb": term.worth(5, why="So.")})
    term.mark("ada", why=4)
    with pytest.raises(CourseError, match="marked by hand"):
        term.do(undo, "ps1")
    assert term.marks("ada") == [9]
    term.do(undo, "ps1", force=True)
    assert term.students() == []
    assert (term.root / "gradebook.db.before-undo").exists()
    with pytest.raises(CourseError, match="no download"):
        term.do(undo, "ps1")


def test_another_homeworks_download_is_refused_at_the_door(term):
    with pytest.raises(CourseError, match="holds ps2, not ps1"):
        term.grade({"ada.ipynb": term.worth(5, "ps2"), "bob.ipynb": term.worth(0, "ps2")})
    assert term.students() == []
    everyone = term.grade({"ada.ipynb": term.worth(5, "ps2"), "bob.ipynb": term.worth(2)})
    assert (everyone["ada"].wait, everyone["bob"].wait) == (Wait.HELD, None)


def test_an_answer_never_takes_a_later_file_from_its_rightful_owner(term):
    roster = "ID,Name\n701,Sam Lee\n702,Sam Lee\n703,Ali Kaya\n"
    term.grade({"Sam Lee.ipynb": term.worth(5), "Ali Can Kaya.ipynb": term.worth(2)}, roster)
    term.do(who, "Sam Lee", "702")
    term.do(who, "Ali Can Kaya", "703")
    assert term.marks("701", "702", "703") == [None, 5, 2]
    files = {"Sam Lee.ipynb": term.worth(5, "ps2"), "Ali Can Kaya.ipynb": term.worth(2, "ps2")}
    everyone = term.grade(files, roster + "704,Ali Can Kaya\n", "ps2")
    assert [standing.wait for standing in everyone.values()] == [Wait.UNCLAIMED] * 2
