"""`course build` and its gate, and the round trip through stock nbgrader."""

import pytest
from conftest import HOMEWORK, ROOT, copy_course, read, run, solved, write

from teaching.authoring.build import build
from teaching.course.errors import CourseError
from teaching.course.folder import Course


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    course = Course.at(copy_course(tmp_path_factory.mktemp("built"), *HOMEWORK))
    for homework in HOMEWORK:
        build(course, homework)
    return course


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
        ("answers.txt", "NOR: -1, -1, -0.5", "never mentions"),
        ("hw1-Copy1.ipynb", (ROOT / "source/hw1/hw1.ipynb").read_text("utf-8"), "same questions"),
    ],
    ids=range(8),
)
def test_gate_refuses_and_keeps_the_old_files(tmp_path, old, new, message):
    course = Course.at(copy_course(tmp_path, "hw1"))
    master = tmp_path / "source/hw1/hw1.ipynb"
    if old.endswith((".txt", ".ipynb")):
        master.with_name(old).write_text(new, "utf-8")
    else:
        notebook = read(master)
        for cell in notebook["cells"]:
            cell["source"] = cell["source"].replace(old, new)
        write(master, notebook)
    write(tmp_path / "release/hw1/hw1.ipynb", "the old release")
    with pytest.raises(CourseError, match=message):
        build(course, "hw1")
    assert "the old release" in (tmp_path / "release/hw1/hw1.ipynb").read_text()
    assert not (tmp_path / "solutions").exists()
