"""What the marking page asks of the server, without a browser."""

import contextlib
import json

import pytest
from kit import HOMEWORK, ROOT, cell, index_of, problem_set, prose, read

from teaching.commands.term import next_year
from teaching.course import cells
from teaching.course.errors import CourseError
from teaching.gradebook.store import connect
from teaching.marking import rubric
from teaching.marking.changes import Conflict
from teaching.marking.desk import Desk, Place
from teaching.marking.order import by_likeness

GUIDE = "Radii.\n\n**Marking guide.** 3 points for equal radii, and 2 for the centre. Be kind."
ESSAYS = {"ada": "All radii are equal.", "bob": "All  radii\nare equal. ", "cem": "It rolls."}


class Marker:
    """One tab. `seen` is the last reply."""

    def __init__(self, desk, name):
        self.desk, self.place = desk, Place(name, name)
        self.ask("go")

    def ask(self, kind, **given):
        try:
            self.desk.catch_up()
            self.seen = getattr(self.desk, kind)(self.place, **given)
        finally:
            self.desk.store.db.rollback()
        answer = self.answer = self.seen["answer"] or {}
        self.place.question = self.seen["question"]["key"]
        self.place.answer, self.place.version = answer.get("id", ""), answer.get("version", "")
        self.place.alone = self.seen["alone"]
        return answer

    def open(self, text):
        self.place.alone = False
        for _ in range(10):
            if text in self.ask("go", to="next")["html"]:
                return self
        raise LookupError(text)

    def give(self, *positions, **more):
        return self.ask("mark", items=[self.seen["rubric"][k]["id"] for k in positions], **more)

    def change_item(self, position, **given):
        item = self.seen["rubric"][position]
        seen = [item["points"], item["text"]]
        return self.ask("item", id=item["id"], seen=seen, **{"text": item["text"]} | given)


@pytest.fixture
def sit(term):
    """The class of ESSAYS, and a way to sit down to it."""
    master = problem_set()
    master[-1]["source"] = GUIDE
    term.author(master)
    term.grade({f"{name}.ipynb": term.worth(5, why=text) for name, text in ESSAYS.items()})
    with contextlib.ExitStack() as stack:
        desk = Desk(stack.enter_context(connect(term.course)), "ps1")
        yield lambda name="first": Marker(desk, name)


@pytest.mark.parametrize("homework", HOMEWORK)
def test_each_of_our_guides_gives_an_item_for_each_point(homework):
    listed = read(ROOT / f"solutions/{homework}/{homework}.ipynb")["cells"]
    written = [c for c in listed if cells.is_answer(c) and cells.is_graded(c)]
    assert written
    for answer in written:
        items = rubric.from_guide(answer["source"], cells.points(answer))
        assert [points for points, _ in items] == [1] * int(cells.points(answer))
        assert not [text for _, text in items if "point for" in text or text.count("$") % 2]


def test_a_guide_that_does_not_add_up_gives_one_item():
    assert rubric.from_guide("Marking guide: 1 point for trying.", 4) == [
        (4, "Right and complete.")
    ]


def test_identical_answers_are_marked_once_and_formgrader_agrees(term, sit):
    marker = sit().open("radii")
    assert marker.answer["count"] == 2
    marker.give(0, comment="Say <b>where</b> from.")
    assert (marker.seen["open"], marker.answer["marker"]) == (1, "first")
    assert "rolls" in marker.ask("go", to="open")["html"]
    with term.gradebook() as gradebook:
        assert gradebook.find_grade("ps1-why", "ps1", "ps1", "bob").score == 3
        assert "where" in gradebook.find_comment("ps1-why", "ps1", "ps1", "ada").comment
    assert term.marks("ada", "bob", "cem") == [8, 8, None]
    page = next(page for name, page in term.feedback().items() if "ada" in name).decode()
    assert "<b>0</b> of 2" in (term.out / "report.html").read_text("utf-8")
    assert ("+3 · For equal radii." in page, "centre" in page) == (True, False)
    assert (
        '<b>2</b> of 2<td class="n">+3<td>For equal radii.'
        in (term.out / "report.html").read_text()
    )


def test_changing_an_item_changes_the_marks_that_used_it_and_can_be_undone(term, sit):
    marker = sit().open("radii")
    marker.give(0, 1)
    marker.open("rolls").give(1, score="2,5")
    marker.change_item(1, points="1")
    assert term.marks("ada", "cem") == [9, 6.5]
    marker.change_item(0, remove=True)
    assert term.marks("ada", "cem") == [6, 6.5]
    for expected in ([9, 6.5], [10, 7.5], [10, None], [None, None]):
        marker.ask("undo")
        assert term.marks("ada", "cem") == expected
    with pytest.raises(CourseError, match="nothing to undo"):
        marker.ask("undo")


def test_a_mark_stays_within_the_questions_points(term, sit):
    marker = sit().open("rolls")
    marker.ask("item", points="-4", text="No reason is given.")
    assert marker.give(1, 2)["score"] == 0
    for typed in ("5.5", "-1", "nan", "five", [3]):
        with pytest.raises(CourseError, match="not a number from 0 to 5"):
            marker.ask("mark", score=typed)
    assert marker.ask("mark", score="")["open"]


def test_markers_are_sent_to_different_answers_and_none_overwrites_another(term, sit):
    first, second = sit("first"), sit("second")
    assert first.answer["id"] != second.answer["id"]
    first.open("rolls"), second.open("rolls")
    first.give(0)
    with pytest.raises(Conflict, match="first has just marked"):
        second.give(1)
    assert term.marks("cem") == [8]
    second.ask("go")
    second.give(1)
    with pytest.raises(Conflict, match="changed since"):
        first.ask("undo")
    assert term.marks("cem") == [7]
    first.change_item(0, points=4)
    with pytest.raises(Conflict, match="item"):
        second.change_item(0, points=1)
    first.change_item(0, remove=True)
    with pytest.raises(Conflict, match="removed"):
        second.give(0)


def test_a_change_in_formgrader_is_not_overwritten_and_leaves_the_rubric(term, sit):
    marker = sit().open("rolls")
    marker.give(0)
    term.mark("cem", why=1)
    with pytest.raises(Conflict):
        marker.give(1)
    marker.change_item(0, points=2)
    assert term.marks("cem") == [6]
    assert b"equal radii" not in b"".join(p for name, p in term.feedback().items() if "cem" in name)


def test_work_that_is_handed_in_again_meanwhile_gets_no_mark_unseen(term, sit):
    marker = sit().open("radii")
    term.grade({"bob.ipynb": term.worth(5, why="Something else.")})
    with pytest.raises(Conflict):
        marker.give(0, 1)
    assert marker.open("radii").answer["count"] == 1


def test_a_changed_answer_is_shown_with_what_was_marked_and_its_mark_can_be_kept(term, sit):
    sit().open("rolls").give(1)
    term.grade({"cem.ipynb": term.worth(5, why="It spins.")})
    assert term.marks("cem") == [None]
    marker = sit().open("spins")
    assert (marker.answer["earlier"], marker.answer["open"]) == ("It rolls.", True)
    marker.change_item(1, points=1)
    assert term.marks("cem") == [None]
    marker.ask("mark", score=marker.answer["score"])
    term.grade(force=True)
    assert term.marks("cem") == [6]


def test_one_student_can_be_marked_apart_and_a_latecomer_is_offered_their_twins_mark(term, sit):
    marker = sit().open("radii")
    marker.give(0)
    marker.ask("find", student="bob")
    marker.give()
    marker.ask("undo")
    marker.give(0, 1)
    assert term.marks("ada", "bob") == [8, 10]
    term.grade({"dov.ipynb": term.worth(5, why=ESSAYS["ada"])})
    assert marker.ask("find", student="dov")["twin"]["score"] in (3, 5)
    with pytest.raises(CourseError, match="nearest: ada"):
        marker.ask("find", student="adda")


def test_an_automatic_score_can_be_overridden_and_given_back(term, sit):
    marker = sit().open("rolls")
    marker.give(0, 1)
    marker.place.question = "ps1/ps1-rim-check"
    assert marker.ask("find", student="cem")["automatic"] == 3
    marker.ask("mark", score=1, comment="It was copied from the board.")
    assert term.marks("cem") == [8]
    marker.ask("mark", score="")
    assert term.marks("cem") == [10]


def test_experiments_are_shown_with_their_figures_and_names_are_not(term, sit):
    work = term.worth(5, why="As Dov Dee sees it, the figure shows it.")
    work["cells"].insert(index_of(work, "ps1-setup"), prose("Dee, 1234"))
    work["cells"].append(cell("import matplotlib.pyplot as plt\nplt.plot([1, 2]); print(6 * 7)"))
    term.grade({"Dov Dee/ps1.ipynb": work, "Dov Dee/Dov_Dee notes.txt": "A further thought."})
    marker = sit().open("the figure")
    shown = json.dumps(marker.seen)
    assert [part in shown for part in ("data:image/png", "<samp>42", "further thought")] == [
        True
    ] * 3
    assert [part in shown.lower() for part in ("dee,", "dov", "1234")] == [False] * 3
    assert marker.desk.reveal(marker.place, "names") == {"names": ["Dov Dee"]}


def test_stars_between_letters_are_multiplication(term, sit):
    term.grade({"dov.ipynb": term.worth(5, why="*So* w1*x1 + w2*x2 + a**2 + b**2 $\\not> 0$")})
    shown = sit().open("So").answer["html"]
    assert ("<em>So</em> w1*x1 + w2*x2 + a**2 + b**2" in shown, "≯" in shown) == (True, True)


def test_similar_answers_come_together():
    texts = ["round radii equal", "cats purr loudly", "radii all equal", "cats purr", "equal radii"]
    kinds = "".join("c" if "cats" in texts[k] else "r" for k in by_likeness(texts))
    assert kinds in ("rrrcc", "ccrrr")


def test_next_year_has_the_rubric_and_the_edits_and_no_student(term, sit, tmp_path):
    marker = sit().open("rolls")
    marker.ask("item", points=1, text="Motion is a fair start.")
    marker.give(2, comment="Dear Cem")
    (term.root / "course.toml").write_text("[homework.ps1]\ndue = 2026-03-02T17:00:00\n")
    (term.root / "roster.csv").write_text("cem@example.edu")
    term.grade(sheet="Name,Email\ncem,cem@example.edu")
    (term.root / "notebooks").mkdir()
    (term.root / "notebooks/misplaced.csv").write_text("x,Cem@example.edu,3")
    term.do(next_year, folder := tmp_path / "next")
    assert "roster.csv" in term.said
    assert "2027-03-01T17:00:00" in (folder / "course.toml").read_text()
    everything = b"".join(path.read_bytes() for path in folder.rglob("*") if path.is_file())
    assert not [text for text in (b"Dear Cem", b"It rolls", b"em@") if text in everything]
    assert term.marks("cem") == [6]
    later = type(term)(folder)
    later.count = term.count
    later.grade({"eve.ipynb": later.worth(5, why="It is.")})
    with connect(later.course) as store:
        items = Marker(Desk(store, "ps1"), "first").seen["rubric"]
    assert [item["text"] for item in items][1:] == ["For the centre.", "Motion is a fair start."]
    with pytest.raises(CourseError, match="not empty"):
        term.do(next_year, folder)


def test_next_year_refuses_to_share_this_years_gradebook(term, tmp_path):
    term.configure(f"c.CourseDirectory.db_url = 'sqlite:///{tmp_path}/marks.db'")
    with pytest.raises(CourseError, match="would share"):
        term.do(next_year, tmp_path / "next")
    assert not list((tmp_path / "next").iterdir())
