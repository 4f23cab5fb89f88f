"""Rosters and plain folders, the options that describe a sheet, and what is refused."""

import pytest
from kit import run, zipped

from teaching.course.errors import CourseError
from teaching.gradebook.standing import Wait

WORKSHEET = (
    "Kimlik;Tam isim;E-posta adresi;Durum;Not;En yüksek not;Not değiştirilebilir;Son değişiklik\n"
    "Katılımcı 12;Çağla Işıkgöz;a@x.org;Gönderildi;;10,50;Evet;-\n"
    "Katılımcı 13;İsmail Şahin;b@x.org;Gönderildi;;10,50;Evet;-\n"
)


def written(term):
    term.export()
    return (term.out / "grades.csv").read_bytes()


def test_a_plain_folder_and_a_turkish_roster(term):
    sheet = "Öğrenci No;Adı;Soyadı\n42;Çağ;Işık\n43;Ali;Kaya\n44;Ali Can;Kaya\n45;No;File\n"
    files = {
        "class/0042_ps1.ipynb": term.worth(5),
        "class/ALI CAN KAYA/ps1.ipynb": term.worth(3),
        "class/ps1-ali.kaya.ipynb": term.worth(2),
        "class/stranger.ipynb": term.worth(5),
        "class/readme.txt": "x",
    }
    assert term.grade(files, sheet)["stranger"].wait is Wait.UNCLAIMED
    assert "class/readme.txt" in term.said
    marks = [line.split(";")[-1] for line in written(term).decode().splitlines()]
    assert marks == ["ps1", "5,00", "2,00", "3,00", ""]


def test_a_roster_keeps_every_cell_and_only_a_formula_is_defused(term):
    rows = [
        "Login,Name,Email,Group,Midterm,Year,Phone,ps1,",
        "student01,Ada Ay,ada@x.org,A,88,2,+90 555 010 0101,,- see the note",
        "student02,Bob Bee,bob@x.org,B,-1.5,2,007,4,",
        "student03,=1+1,cem@x.org,B,,2,@cem,,left the course",
    ]
    term.grade({"student01.ipynb": term.worth(5), "bob.ipynb": term.worth(5)}, "\n".join(rows))
    rows[1], rows[3] = rows[1].replace(",,", ",5.00,"), rows[3].replace("=", "'=")
    assert written(term).decode().splitlines() == rows
    assert "(bob-bee): the sheet has 4, and ours is 5" in term.said


def test_our_own_export_can_serve_as_the_next_roster(term):
    term.grade({"Ada Ay.ipynb": term.worth(2)}, "Name\nAda Ay\nBob Bee\n")
    term.grade({"Ada Ay.ipynb": term.worth(5)}, written(term))
    assert term.marks("Ada Ay") == [5]


@pytest.mark.parametrize(
    "sheet",
    [
        "ID,Name,\n1001,Ada Ay,\n1002,Bob Bee,left the course\n",
        "ID,Name,\n1001,Ada Ay,late\n1002,Bob Bee,left\n",
        "Course:,Circles,Spring\n\nID,Name\n1001,Ada Ay\n1002,Bob Bee\n",
        "Student ID,Student name,Advisor name,Advisor email\n1001,Ada Ay,Zed,z@x.org\n"
        "1002,Bob Bee,Zed,z@x.org\n",
        "ID,Name,Midterm\n1001,Ada Ay,1\n1002,Bob Bee,2\nTotal,,3\n",
        "Candidate name,Candidate number\nAda Ay,1001\nBob Bee,1002\n",
        "Student,ID,Section\nAda Ay,1001,A\nBob Bee,1002,A\n",
    ],
    ids=range(7),
)
def test_notes_titles_and_other_peoples_columns_change_nothing(term, sheet):
    term.grade({"Ada Ay.ipynb": term.worth(5), "1002.ipynb": term.worth(2)}, sheet)
    assert term.marks("1001", "1002") == [5, 2]
    assert len(term.students()) == 2


@pytest.mark.parametrize("ids", [("2021_001", "2021_002"), ("2021_101", "2022_102")])
def test_numbered_files_are_not_canvas(term, ids):
    files = {f"ada_{ids[0]}_ps1.ipynb": term.worth(5), f"bob_{ids[1]}_ps1.ipynb": term.worth(2)}
    term.grade(files, f"ID,Name\n{ids[0]},Ada Ay\n{ids[1]},Bob Bee\n")
    assert term.marks("Ada Ay", "Bob Bee") == [5, 2]


def test_an_lms_number_is_never_taken_for_a_roster_id(term):
    files = {
        "Gen One_701_assignsubmission_file/a.ipynb": term.worth(5),
        "Gen Two_702_assignsubmission_file_/a.ipynb": term.worth(2),
        "Same Name_703_assignsubmission_file_a.ipynb": term.worth(3),
        "Same Name_704_assignsubmission_file_a.ipynb": term.worth(5),
    }
    term.grade(files, "ID,Name\n702,Gen One\n701,Gen Two\n703,Same Name")
    assert term.marks("Gen One", "Gen Two", "Same Name") == [5, 2, None]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1254"])
def test_a_worksheet_in_another_language(term, encoding):
    files = {"Çağla Işıkgöz_12_assignsubmission_file/a.ipynb": term.worth(5)}
    term.grade(files, WORKSHEET.encode(encoding))
    header, row = written(term).decode("utf-8-sig").splitlines()
    assert header == "Kimlik,Tam isim,E-posta adresi,Not,Son değişiklik"
    assert row.startswith("Katılımcı 12,Çağla Işıkgöz,a@x.org,5.25,20")


@pytest.mark.parametrize(
    ("name", "encoding"),
    [("Łucja Wróbel", "cp1250"), ("Jiří Nový", "cp1250"), ("Юлия Орлова", "cp1251")]
    + [("Νίκη Ράλλη", "cp1253"), ("Inés Muñoz", "cp1252"), ("佐藤 花子", "cp932")],
)
def test_a_code_page_that_is_not_sure_is_asked_for(term, name, encoding):
    sheet, files = f"ID,Name\n1001,{name}\n".encode(encoding), {"1001.ipynb": term.worth(5)}
    with pytest.raises(CourseError, match="CSV UTF-8"):
        term.grade(files, sheet)
    (standing,) = term.grade(files, sheet, encoding=encoding).values()
    assert standing.name == name
    assert written(term).decode(encoding).splitlines()[1] == f"1001,{name},5.00"


def test_letters_that_every_western_code_page_shares_need_no_question(term):
    sheet = "ID,Name\n1001,José Müller\n".encode("cp1252")
    assert term.grade({"1001.ipynb": term.worth(5)}, sheet)["jose-muller"].name == "José Müller"


def test_the_column_options_are_used_and_remembered(term):
    sheet = "Kenmerk,Cijfer,Van\nx1,,40\nx2,,20\n"
    download = term.file("d.zip", zipped({"x1.ipynb": term.worth(5), "x2.ipynb": term.worth(5)}))
    command = "course", "grade", "ps1", download, "--sheet", term.file("s.csv", sheet)
    assert "--id-column" in run(term.root, *command, status=1)
    run(term.root, *command, "--id-column=kenmerk", "--grade-column=Cijfer", "--max-column=Van")
    assert [row["Cijfer"] for row in term.export()] == ["20.00", "10.00"]
    term.grade(sheet=sheet.replace("40", "80"))
    assert [row["Cijfer"] for row in term.export()] == ["40.00", "10.00"]
    assert "give --sheet" in run(term.root, "course", "grade", "ps1", "--id-column=x", status=1)


def test_the_column_options_for_an_lms(term):
    canvas = "Student,ID,Section,Circles (5),Squares (6)\nPoints Possible,,,40,8\nAda,7,A,,\n"
    term.grade({"ada_7_1_a.ipynb": term.worth(5)}, canvas, grade_column="Circles (5)")
    assert term.export()[0]["Circles (5)"] == "20.00"
    moodle = WORKSHEET.replace("10,50", "20", 1)  # No column is the same for all.
    files = {"Çağla Işıkgöz_12_assignsubmission_file/a.ipynb": term.worth(5, "ps2")}
    term.grade(files, moodle, "ps2", grade_column="Not", maximum_column="En yüksek not")
    assert term.export("ps2")[0]["Not"] == "10.00"


@pytest.mark.parametrize(
    ("sheet", "options", "message"),
    [
        (WORKSHEET.replace("10,50", "iyi"), {}, "--grade-column and --max-column"),
        (WORKSHEET.replace("13", "12"), {}, "lines 2 and 3"),
        (WORKSHEET, {}, "Nobody in the download"),
        (WORKSHEET, {"grade_column": "Nott"}, "no column called 'Nott'"),
        (WORKSHEET, {"lms": "canvas"}, "columns of a sheet from canvas"),
        ("Student,ID,Section,Quiz (1)\nA,1,x,", {}, "--grade-column"),
        ("Student,ID,Section,ps1 (1)\nA,1,x,", {}, "from Moodle, but the sheet from Canvas"),
        ("No,Name\n1,Sam Lee\n2,Sam Lee", {}, "tells them apart"),
        ("foo,bar\nx,y", {}, "--id-column"),
        ("ID,Name\n", {}, "no students"),
        ("ID,Name\n1,a", {"encoding": "nonsense"}, "nonsense"),
    ],
    ids=range(11),
)
def test_an_unclear_sheet_is_refused_before_anything_changes(term, sheet, options, message):
    with pytest.raises(CourseError, match=message):
        files = {"İsmail Şahin_1_assignsubmission_file/ps1.ipynb": term.worth(5)}
        term.grade(files, sheet, **options)
    assert not (term.root / "submitted").exists()
    assert term.students() == []


def test_a_later_download_touches_only_what_changed(term):
    first = {"a.ipynb": "cut short", "b.ipynb": term.worth(2)}
    term.grade(first)
    term.file("a.ipynb", term.worth(3)).rename(term.root / "submitted/a/ps1/a.ipynb")  # Mended.
    term.grade(first | {"b.ipynb": term.worth(5), "c.ipynb": term.worth(5)})
    term.grade(first)  # The first download, by mistake.
    assert "ignored without --force" in term.said
    assert term.marks("a", "b", "c") == [3, 5, 5]
    assert (term.root / "submitted/.earlier/b/ps1/1/b.ipynb").is_file()


def test_a_path_that_leads_outside_holds_only_its_student(term):
    files = {
        "A_1_assignsubmission_file/../../../escaped.txt": "x",
        "B_2_assignsubmission_file/a.ipynb": term.worth(5),
    }
    everyone = term.grade(files)
    assert "leads out" in everyone["a"].record.held[0]
    assert everyone["b"].total == 5
    assert not list(term.root.parent.rglob("escaped.txt"))
