"""From a download to the files for upload."""

import contextlib
import csv
import io
import json
import zipfile

import pytest
from conftest import run, solved

from teaching.commands import grade as commands
from teaching.course.errors import CourseError
from teaching.demo.run import HEADER, demo
from teaching.lms.intake import Ledger, intake
from teaching.lms.people import Index, Person
from teaching.lms.sheet import Columns, read_sheet

NO_PROSE = {"zero": "YOUR ANSWER HERE", "universal": "YOUR ANSWER HERE"}
RIGHT = json.dumps(solved(**NO_PROSE))  # A final 15 of 20.
WRONG = json.dumps(solved(nand="nand_weights, nand_bias = [1, 1], -1.5", **NO_PROSE))  # 13.


def worksheet(*people):
    rows = [
        f'Participant {n},"{name}",{email},Submitted,,100.00,Yes,-,-,' for n, name, email in people
    ]
    return "\n".join([HEADER, *rows])


def inputs(course, entries, sheet=None):
    with zipfile.ZipFile(download := course.root / "download.zip", "w") as archive:
        for name, content in entries.items():
            archive.writestr(name, content)
    if sheet:
        (course.root / "sheet.csv").write_bytes(
            sheet if isinstance(sheet, bytes) else sheet.encode()
        )
    return download, course.root / "sheet.csv" if sheet else None


def take_in(course, entries, sheet=None, homework="hw1"):
    with course.gradebook() as gradebook:
        notes = intake(course, gradebook, homework, *inputs(course, entries, sheet), Columns())
    return notes, Ledger.load(course, homework).students


def exported(course):
    commands.export(course, "hw1", out := course.root / "out")
    with zipfile.ZipFile(out / "feedback.zip") as archive:
        pages = {name: archive.read(name).decode() for name in archive.namelist()}
    return (
        (out / "grades.csv").read_bytes().decode("utf-8-sig"),
        pages,
        (out / "report.html").read_text("utf-8"),
    )


def test_moodle_from_download_to_upload(course, capsys):
    names = [
        "Işık, Jr. Çağ",
        "=1+1",
        "Same Name",
        "Same Name",
        "Absent",
        "Broken",
        "Essay",
        "Escape",
    ]
    sheet = worksheet(*[(n, name, f"s{n}@example.org") for n, name in enumerate(names, 1)])
    sheet = sheet.replace("s5@example.org,Submitted,", "s5@example.org,Submitted,42")
    essay = solved(
        zero="<script>alert(1)</script> "
        "$\\text{<img src=x onerror=1>}$ ![](http://x/y.png) $a<b$ \ud800"
    )
    entries = {
        "Işık, Jr. Çağ_1_assignsubmission_file/hw1.ipynb": RIGHT,
        "=1+1_2_assignsubmission_file_/hw1.ipynb": WRONG,
        "Same Name_3_assignsubmission_file_x_1_assignsubmission_file_a.ipynb": RIGHT,
        "Same Name_4_assignsubmission_file/hw1.ipynb": WRONG,
        "Broken_6_assignsubmission_file/hw1.ipynb": "",
        "Essay_7_assignsubmission_file/hw1.ipynb": json.dumps(essay),
        "Escape_8_assignsubmission_file/../../../escaped.txt": "x",
        "stray.txt": "x",
    }
    commands.grade(course, "hw1", *inputs(course, entries, sheet))
    assert "stray.txt" in capsys.readouterr().out
    assert not list(course.root.parent.rglob("escaped.txt"))
    grades, pages, report = exported(course)
    before, after = (list(csv.reader(io.StringIO(text))) for text in (sheet, grades))
    assert [row.pop(4) for row in after][1:] == [
        "75.00",
        "65.00",
        "75.00",
        "65.00",
        "42",
        "",
        "",
        "",
    ]
    before[2][1] = "'=1+1"
    assert after == [row[:4] + row[5:] for row in before]
    told = capsys.readouterr().out
    assert all(why in told for why in ("no submission", "held for review", "waiting for a marker"))

    assert "signs are probably flipped" in pages["=1+1_2_assignsubmission_file_/hw1-feedback.html"]
    assert "Same Name_3_assignsubmission_file_hw1-feedback.html" in pages
    page = pages["Essay_7_assignsubmission_file/hw1-feedback.html"]
    assert "<math" in page
    assert not any(live in page for live in ("<script", "<img src", 'src="http'))
    lost = pages["Same Name_4_assignsubmission_file/hw1-feedback.html"]
    assert not any(
        secret in lost for secret in ("5, 7, 10", "HIDDEN", "Marking guide", "swap its sides")
    )
    assert all(
        x in report for x in ("signs are probably flipped", "lecture 2, section 3", "leads out")
    )
    run(course.root, "nbgrader", "generate_feedback", "hw1")
    assert (course.root / "feedback/same-name-2/hw1/hw1.html").read_text("utf-8") == lost

    (course.folder("submitted", "hw1", "same-name") / "notes.txt").write_text("added later")
    assert list(csv.reader(io.StringIO(exported(course)[0])))[3][4] == ""


def test_canvas_after_excel(course):
    sheet = (
        "\ufeffStudent;ID;SIS User ID;Section;Homework 1 (55);hw10 (56);Final Score\n"
        "Points Possible;;;;10,00;5,00;(read only)\n"
        "Işık, Çağ;7;0042;A;;4,50;\nExcused, One;8;0043;A;EX;;\nLate, One;9;0044;A;;;\n"
    )
    entries = {
        "isikcag_7_101_hw1.ipynb": RIGHT,
        "excusedone_8_102_hw1.ipynb": RIGHT,
        "lateone_LATE_9_103_hw1-1.ipynb": WRONG,
    }
    commands.grade(course, "hw1", *inputs(course, entries, sheet))
    grades, pages, report = exported(course)
    expected = sheet[1:].replace("0042;A;", "0042;A;7,50").replace("0044;A;", "0044;A;6,50")
    assert grades.splitlines() == expected.splitlines()
    assert "lateone_LATE_9_103_hw1-feedback.html" in pages
    assert "<h2>Late</h2>\n<p>Late, One" in report


def test_a_plain_folder_and_a_roster(course):
    sheet = "Öğrenci No;Adı;Soyadı\n42;Çağ;Işık\n43;Ali;Kaya\n44;Ali Can;Kaya\n45;No;File\n"
    entries = {
        "class/0042_hw1.ipynb": RIGHT,
        "class/ALI CAN KAYA/hw1.ipynb": WRONG,
        "class/hw1-ali.kaya.ipynb": RIGHT,
        "class/stranger.ipynb": RIGHT,
    }
    notes, _ = take_in(course, entries, sheet)
    assert (notes["Not on the sheet"], notes["No file"]) == (["stranger"], ["no-file"])
    commands.grade(course, "hw1")
    marks = [line.split(";")[-1] for line in exported(course)[0].splitlines()]
    assert marks == ["hw1", "15,00", "15,00", "13,00", ""]


@pytest.mark.parametrize(
    ("label", "key"),
    [
        ("Ed Five (1)", "5"),
        ("Homework (1)", None),
        ("v1 final", None),
        ("1", "1"),
        ("Sam Lee", None),
        ("Sam Lee 7", "7"),
        ("0703", "703"),
        ("703 Ed Five", None),
        ("edfive-Copy1", "5"),
    ],
)
def test_whose_file_is_it(label, key):
    names = {"1": "Ada One", "5": "Ed Five", "7": "Sam Lee", "703": "Sam Lee"}
    found = Index({n: Person(n, name, number=n) for n, name in names.items()}).find(label)
    assert (found and found.key) == key


def test_a_stray_file_takes_nobodys_identity(course):
    sheet = "ID,Name,Email\n701,Sam Lee,a@x.org\n702,Sam Lee,b@x.org\n"
    _, one = take_in(course, {"701.ipynb": RIGHT, "702.ipynb": RIGHT}, sheet)
    notes, two = take_in(course, {"Sam Lee.ipynb": RIGHT}, sheet, "hw2")
    assert [two[key] for key in one] == list(one.values())
    assert notes["Not on the sheet"] == ["sam-lee-3"]


def test_identity_lasts_between_homeworks_and_a_sheet_may_come_later(course):
    def folders(*people):
        return {f"{name}_{n}_assignsubmission_file/a.ipynb": email for n, name, email in people}

    first = [(1, "Same Name", "a@x.org"), (2, "Same Name", "b@x.org"), (3, "Old Name", "c@x.org")]
    second = [(1, "New Name", "C@x.org"), (8, "Same Name", "b@x.org"), (9, "Same Name", "a@x.org")]
    notes, _ = take_in(course, folders(*first))
    assert any(heading.startswith("Namesakes") for heading in notes)
    _, one = take_in(course, folders(*first), worksheet(*first))
    _, two = take_in(course, folders(*second), worksheet(*second), "hw2")
    assert [one[f"Moodle {key}"] for key in "123"] == [two[f"Moodle {key}"] for key in "981"]
    assert len(set(one.values())) == 3


def test_a_participant_number_is_never_taken_for_a_roster_id(course):
    take_in(
        course,
        {
            f"Gen {name}_{n}_assignsubmission_file/a.ipynb": name
            for n, name in [(701, "One"), (702, "Two")]
        },
    )
    with course.gradebook() as gradebook:
        for text in ("ID,Name\n702,Gen One\n701,Gen Two", worksheet((9, "Gen One", "a@x.org"))):
            (sheet := course.root / "sheet.csv").write_text(text)
            with pytest.raises(CourseError) if "Participant" in text else contextlib.nullcontext():
                intake(course, gradebook, "hw1", None, sheet, Columns())
    students = Ledger.load(course, "hw1").students
    assert (students["roster 702"], students["roster 701"]) == ("gen-one", "gen-two")


def test_the_right_download_undoes_the_wrong_homeworks(course):
    for content, total in [(RIGHT, 15), (json.dumps(solved("hw2")), 0), (RIGHT, 15)]:
        everyone = commands.grade(course, "hw1", *inputs(course, {"a_7_1_x.ipynb": content}))
        assert everyone["a"].total == total


def test_a_later_download_touches_only_what_changed(course):
    a, b, c = (f"{name}_{n}_assignsubmission_file/hw1.ipynb" for n, name in enumerate("abc"))
    take_in(course, {a: "cut short", b: WRONG})
    (mended := course.folder("submitted", "hw1", "a") / "hw1.ipynb").write_text(RIGHT)
    notes, _ = take_in(course, {a: "cut short", b: RIGHT, c: RIGHT})
    assert notes == {"Handed in again": ["b"], "New since the last download": ["c"]}
    assert mended.read_text() == RIGHT
    notes, _ = take_in(course, {a: "cut short", b: WRONG})  # The first download, by mistake.
    assert list(notes.values()) == [["b"]]
    assert (course.folder("submitted", "hw1", "b") / "hw1.ipynb").read_text() == RIGHT
    assert (course.root / "submitted/.earlier/b/hw1/1/hw1.ipynb").read_text() == WRONG


TURKISH = (
    "Kimlik;Tam isim;E-posta adresi;Durum;Not;En yüksek not;Not değiştirilebilir;Son değişiklik\n"
    "Katılımcı 12;Çağla Işıkgöz;a@x.org;Gönderildi;;10,50;Evet;-\n"
    "Katılımcı 13;İsmail Şahin;b@x.org;Gönderildi;;10,50;Evet;-\n"
)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1254"])
def test_a_worksheet_in_another_language(tmp_path, encoding):
    (tmp_path / "a.csv").write_bytes(TURKISH.encode(encoding))
    filled = read_sheet(tmp_path / "a.csv", "hw1", Columns()).filled({2: 0.5}, 20)
    assert 'Katılımcı 12,Çağla Işıkgöz,a@x.org,Gönderildi,5.25,"10,50"' in filled.decode()


@pytest.mark.parametrize(
    ("sheet", "message"),
    [
        (TURKISH.replace("10,50", "iyi"), "--grade-column and --max-column"),
        (TURKISH.replace("13", "12"), "lines 2 and 3"),
        ("Student,ID,Section,Quiz (1)\nA,1,x,", "--grade-column"),
        ("foo,bar\nx,y", "--id-column"),
        (worksheet((99, "Other", "o@x.org")), "Nobody in the download"),
    ],
    ids=range(5),
)
def test_an_unclear_sheet_is_refused_before_anything_changes(course, sheet, message):
    with pytest.raises(CourseError, match=message):
        take_in(course, {"a_1_assignsubmission_file/hw1.ipynb": RIGHT}, sheet)
    assert not (course.root / "submitted").exists()


def test_the_demo(course, tmp_path, capsys):
    demo(course, "hw1", 8, tmp_path)
    rows = list(
        csv.DictReader((tmp_path / "for-upload/grades.csv").read_text("utf-8-sig").splitlines())
    )
    assert [row["Full name"][-1] for row in rows if not row["Grade"]] == ["4", "5"]
    assert len({row["Grade"] for row in rows}) > 3
    assert not (course.root / "submitted").exists()
