"""Canvas's files. The homework is out of 20 there, so five automatic points are 10."""

import io
import zipfile

import nbformat
import pytest
from kit import zipped

from teaching.commands.settle import who
from teaching.gradebook.standing import Wait


def gradebook(ada="", bob="", column="ps1 (555)"):
    return (
        f"Student,ID,SIS User ID,SIS Login ID,Section,Notes,Midterm (7),{column},Final Score\n"
        ",,,,,,,Manual Posting,\n    Points Possible,,,,,,100.00,20.00,(read only)\n"
        f'"Ay, Ada",7,007,ada,A,keen,55.00,{ada},55\n"Bee 2, Bob",8,008,bob,A,,60.00,{bob},60\n'
        '"Two, Tom",2,002,tom,A,,,,\n'
    )


def test_the_upload_has_only_our_column_and_our_rows(term):
    term.grade({"ayada_7_901_ps1.ipynb": term.worth(5)}, gradebook(bob="12.00"))
    term.export()
    assert (term.out / "grades.csv").read_bytes().splitlines() == [
        b"Student,ID,SIS User ID,SIS Login ID,Section,ps1 (555)",
        b'"Ay, Ada",7,007,ada,A,10.00',
    ]


def test_split_names_after_excel(term):
    sheet = "\ufeffLastName;FirstName;ID;Section;PS 1 (55);ps10 (56)\n"
    sheet += "Points Possible;;;;15,00;5,00\nIşık;Çağ;7;A;;4,50\nOne;Excused;8;A;EX;\n"
    files = {"isikcag_LATE_7_101_ps1-1.ipynb": term.worth(5), "one_8_102_a.ipynb": term.worth(5)}
    term.grade(files, sheet)
    term.export()
    written = (term.out / "grades.csv").read_text("utf-8").splitlines()
    assert written == ["LastName,FirstName,ID,Section,PS 1 (55)", "Işık,Çağ,7,A,7.50"]
    assert "<h2>Late</h2>\n<p>Işık, Çağ" in (term.out / "report.html").read_text("utf-8")


@pytest.mark.parametrize("start", ["bob_bee_8_102", "bee_2bob_LATE_8_102", "bobbee_8_102_2021"])
def test_underscores_and_numbers_in_a_name(term, start):
    term.grade({f"{start}_ps1.ipynb": term.worth(5)}, gradebook())
    assert term.marks("7", "8", "2") == [None, 10, None]


def test_a_name_that_ends_in_another_students_id(term):
    term.grade({"bob_2_8_102_ps1.ipynb": term.worth(5)}, gradebook().replace("Bee 2, Bob", "Bob_2"))
    assert term.marks("8", "2") == [10, None]


def test_a_mark_that_is_not_ours_stays_and_our_own_is_replaced(term):
    files = {"ayada_7_901_ps1.ipynb": term.worth(2), "bob_8_902_ps1.ipynb": term.worth(2)}
    term.grade(files, gradebook())
    term.export()
    files = {"ayada_7_903_ps1.ipynb": term.worth(5), "bob_8_904_ps1.ipynb": term.worth(5)}
    term.grade(files, gradebook("19.00", "4.00"))
    assert term.marks("7", "8") == [None, 10]
    assert "the sheet has 19.00, and ours is 10" in term.said


def test_a_stale_gradebook_is_pointed_out_and_a_fresh_one_shows_what_is_missing(term):
    files = {"ayada_7_901_ps1.ipynb": term.worth(2), "bob_8_902_ps1.ipynb": term.worth(5)}
    term.grade(files, gradebook())
    first = term.export()
    assert "fresh gradebook" not in term.said
    assert term.export() == first
    assert "fresh gradebook" in term.said
    term.grade(sheet=gradebook("4.00"))
    assert "(bee-2-bob): exported 10, sheet has no mark" in term.said
    assert "(ay-ada): exported" not in term.said


def test_attachment_numbers_say_which_download_is_newer(term):
    term.grade({"ayada_7_950_ps1.ipynb": term.worth(5)}, gradebook())
    term.grade({"ayada_7_901_ps1.ipynb": term.worth(2)})
    assert term.marks("7") == [10]
    term.grade({"ayada_7_960_ps1.ipynb": "{"})
    term.grade({"ayada_7_950_ps1.ipynb": term.worth(5)})
    assert term.marks("7") == [None]
    term.grade({"ayada_7_901_ps1.ipynb": term.worth(2)}, force=True)
    assert term.marks("7") == [4]


def test_work_for_last_years_assignment_waits(term):
    term.grade({"ayada_7_901_ps1.ipynb": term.worth(5)}, gradebook())
    everyone = term.grade({"bob_8_2001_ps1.ipynb": term.worth(2)}, gradebook(column="ps1 (999)"))
    assert everyone["ay-ada"].wait is Wait.GONE
    assert term.marks("7", "8") == [None, 4]


def test_anonymous_work_waits_until_it_is_named(term):
    ada, bob = term.worth(5, why="So."), term.worth(2)
    term.grade({"anon_xY3kP_901_ps1.ipynb": ada, "LATE_anon_12345_902_ps1.ipynb": bob}, gradebook())
    term.mark("anon-xy-3-kp", why=4)
    assert term.export() == []
    assert "anon_xY3kP_901_ps1.ipynb" in term.feedback()
    term.do(who, "anon-12345", "bob")
    term.grade({"ayada_7_901_ps1.ipynb": ada})
    assert term.marks("7", "8") == [18, 4]
    assert not any("anon" in student for student in term.students())


def test_feedback_opens_under_the_name_that_canvas_gives_it(term):
    files = {
        "ayada_7_900_notes.pdf": "%PDF",
        "ayada_7_901_My ps1.ipynb": term.worth(5, why="It is $x^2$."),
        "bob_8_902_work.zip": zipped({"ps1.ipynb": term.worth(2)}),
        "twotom_2_903_scan.pdf": "%PDF",
    }
    term.grade(files, gradebook())
    feedback = term.feedback()
    assert set(feedback) == {"ayada_7_901_My ps1.ipynb", "bob_8_902_work.zip"}
    notebook = nbformat.reads(feedback["ayada_7_901_My ps1.ipynb"].decode(), 4)
    nbformat.validate(notebook)
    assert {cell.cell_type for cell in notebook.cells} == {"markdown"}
    assert "It is $x^2$." in [cell.source for cell in notebook.cells]
    page = zipfile.ZipFile(io.BytesIO(feedback["bob_8_902_work.zip"])).read("ps1-feedback.html")
    assert b"2 of 10 points" in page
    assert "No mark yet" in (term.out / "by-hand/two-tom.html").read_text("utf-8")


def test_a_late_enrolment_waits_for_a_sheet_that_has_them(term):
    assert (
        term.grade({"new_9_901_ps1.ipynb": term.worth(5)}, gradebook())["new"].wait
        is Wait.UNCLAIMED
    )
    term.grade(sheet=gradebook() + '"New, Nia",9,009,nia,A,,,,\n')
    assert term.marks("9") == [10]
