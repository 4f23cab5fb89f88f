"""`course build` and its gate, and the round trip through stock nbgrader."""

import shutil

import pytest
from kit import HOMEWORK, ROOT, Term, problem_set, read, run, solved, write

from teaching.commands.build import build
from teaching.course.errors import CourseError


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    term = Term(tmp_path_factory.mktemp("built"))
    shutil.copy(ROOT / "nbgrader_config.py", term.root)
    shutil.copytree(ROOT / "source", term.root / "source")
    term.do(build)
    assert "cannot run apart" not in term.said
    return term


def test_every_release_is_in_the_committed_history(built):
    new, old = (
        sorted(path.name for path in root.glob("source/.released/*/*"))
        for root in (built.root, ROOT)
    )
    assert new == old, "run course build"


@pytest.mark.parametrize("homework", HOMEWORK)
def test_committed_files_are_fresh(built, homework):
    name = f"{homework}/{homework}.ipynb"
    assert read(built.root / "release" / name) == read(ROOT / "release" / name), "run course build"
    new, old = (read(root / "solutions" / name)["cells"] for root in (built.root, ROOT))
    assert [c["source"] for c in new] == [c["source"] for c in old], "run course build"


def test_stock_nbgrader_with_an_empty_config_grades_the_release(built):
    (built.root / "empty.py").touch()
    for homework in HOMEWORK:
        write(built.root / f"submitted/solved/{homework}/{homework}.ipynb", solved(homework))
    write(built.root / "submitted/blank/hw1/hw1.ipynb", read(ROOT / "release/hw1/hw1.ipynb"))
    assert "Success" in run(built.root, "nbgrader", "validate", "submitted/solved/hw1/hw1.ipynb")
    run(built.root, "nbgrader", "autograde", "hw*", "--config=empty.py")
    with built.gradebook() as gradebook:
        assert gradebook.find_submission("hw1", "blank").score == 0
        for homework in HOMEWORK:
            work = gradebook.find_submission(homework, "solved")
            assert work.score == work.max_code_score > 0


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("### BEGIN HIDDEN TESTS", "### BEGIN HIDEN TESTS", "misspelt BEGIN HIDDEN TESTS"),
        ("HIDDEN TESTS", "hidden tests", "misspelt"),
        ("### END SOLUTION", "", "no end solution"),
        ("nand_bias = 1.5", "nand_bias = 0.5", "'hw1-nand-check': the solution fails"),
        ('hw1.check_network("XOR", xor_network)', "pass", "blank notebook earns"),
        ("Sketch the four", "nand_weights = [-1, -1]\nnand_bias = 1.5", "can be read in hw1"),
        ("NOT (2 points)", "NOT (3 points)", "'3. NOT' says 3 points, but the cells .* have 2"),
        ("NAND (2 + 2 points)", "NAND [2 + 1 pts]", "says 3 points, but the cells .* have 4"),
        ("XOR (3 points)", "XOR: 2 marks", "'5. XOR' says 2 points"),
        ("answers.txt", "NOR: -1, -1, -0.5", "never mentions"),
        ("hw1-Copy1.ipynb", (ROOT / "source/hw1/hw1.ipynb").read_text("utf-8"), "same questions"),
    ],
    ids=range(11),
)
def test_gate_refuses_and_keeps_the_old_files(term, old, new, message):
    master = term.root / "source/hw1/hw1.ipynb"
    if old.endswith((".txt", ".ipynb")):
        master.with_name(old).write_text(new, "utf-8")
    else:
        notebook = read(master)
        for cell in notebook["cells"]:
            cell["source"] = cell["source"].replace(old, new)
        write(master, notebook)
    built = [*term.root.glob("[rs][eo]l*/hw1/*"), *term.root.glob("source/.released/hw1/*")]
    before = [path.read_bytes() for path in built]
    with pytest.raises(CourseError, match=message):
        term.do(build, "hw1")
    assert len(built) == 3
    assert [path.read_bytes() for path in built] == before


def test_the_handout_is_never_stale_and_keeps_a_students_work(term, tmp_path):
    out = tmp_path / "handout"
    (term.root / "notebooks").mkdir()
    (term.root / "notebooks/mine.ipynb").write_text("my own lecture")
    run(term.root, "course", "init", out, "--students")
    (out / "release/ps2/ps2.ipynb").write_text("somebody's answers")
    for name in ("ps1", "ps2"):
        term.write_master(problem_set(name, wording="A corrected question."), name)
    term.write_master([], "unfinished")
    for step in ("source", "release"):
        shutil.rmtree(term.root / step / "hw1")
    assert "release/ps2/ps2.ipynb" in run(term.root, "course", "init", out, "--students")
    assert "A corrected question." in (out / "release/ps1/ps1.ipynb").read_text("utf-8")
    assert (out / "release/ps2/ps2.ipynb").read_text() == "somebody's answers"
    assert not (out / "release/hw1/hw1.ipynb").exists()
    assert [path.name for path in (out / "notebooks").iterdir()] == ["mine.ipynb"]
    assert "instructor's files" in run(term.root, "course", "init", ".", "--students", status=1)
