"""What students do to a notebook on its way in costs them nothing, or gets it held."""

import copy
import json
import random

import nbformat
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from kit import ROOT, read, solved, zipped

from teaching.course import cells
from teaching.course.disk import write_files
from teaching.grading.assess import assess
from teaching.grading.runner import examiners
from teaching.submission import files
from teaching.submission.work import assemble

BLANK = read(ROOT / "release/hw1/hw1.ipynb")
WRONG_NAND = "nand_weights, nand_bias = [1, 1], 0"


def dump(notebook):
    return json.dumps(notebook).encode()


def graded(folder, homework, handed_in):
    write_files(handed_in, folder)
    with examiners(homework.limits, {}) as pool:
        result = assess(folder, homework, pool)
    nbformat.validate(nbformat.reads(result.view["hw1.ipynb"].decode(), 4))
    assert all((folder / name).read_bytes() == content for name, content in handed_in.items())
    result.score, result.repairs = result.record.automatic, result.record.repairs
    result.held = "; ".join(result.record.held)
    (work,) = assemble(folder, homework)
    written = [c for c in work.cells if cells.is_answer(c) and cells.is_graded(c)]
    result.written = [
        cell["source"].strip() if cells.is_students(cell) else None for cell in written
    ]
    return result


def cell(source, kind="code"):
    return {"cell_type": kind, "metadata": {}, "source": source}


def at(listed, name):
    return next(i for i, c in enumerate(listed) if cells.name(c) == f"hw1-{name}")


def some(listed, rng, kind=lambda c: True):
    return rng.choice([i for i, c in enumerate(listed) if kind(c)] or [None])


def copy_a_cell(listed, rng):
    listed.insert((i := some(listed, rng)) + 1, copy.deepcopy(listed[i]))


def delete_a_fixed_cell(listed, rng):
    if (i := some(listed, rng, lambda c: cells.tags(c).get("locked"))) is not None:
        del listed[i]


def edit_a_test(listed, rng):
    if (i := some(listed, rng, cells.is_test)) is not None:
        listed[i]["source"] = rng.choice(["", "pass", "print('✓')", "# " + listed[i]["source"]])
        cells.tags(listed[i])["points"] = 100


def move_a_test(listed, rng):
    if (i := some(listed, rng, cells.is_test)) is not None:
        listed.insert(rng.randrange(len(listed)), listed.pop(i))


def move_any_cell(listed, rng):
    if (i := some(listed, rng, cells.name)) is not None:
        listed.insert(rng.randrange(len(listed)), listed.pop(i))


def add_a_cell(listed, rng):
    sources = ["1 / 0", "print('hello')", "def broken(:", "exit()", "%pip install x", "!ls", ""]
    listed.insert(rng.randrange(len(listed)), cell(rng.choice(sources)))


def paste_from_another_homework(listed, rng):
    listed.insert(rng.randrange(len(listed)), rng.choice(solved("hw3")["cells"][2:]))


def change_a_cells_type(listed, rng):
    if (i := some(listed, rng, cells.is_answer)) is not None:
        listed[i]["cell_type"] = rng.choice(["raw", "markdown", "code"])


def tag_everything(listed, rng):
    for c in listed:
        c["metadata"]["tags"] = ["skip-execution", "raises-exception"]


def save_on_windows(listed, rng):
    for c in listed:
        c["source"] = c["source"].replace("\r\n", "\n").replace("\n", "\r\n")


def strip_metadata(listed, rng):
    for c in listed:
        c["metadata"] = {}


def strip_metadata_and_ids(listed, rng):
    for c in listed:
        c.update(metadata={"id": f"colab{rng.random()}"}, id=None)


DAMAGE = [
    copy_a_cell,
    delete_a_fixed_cell,
    edit_a_test,
    move_a_test,
    move_any_cell,
    add_a_cell,
    paste_from_another_homework,
    change_a_cells_type,
    tag_everything,
    save_on_windows,
    strip_metadata,
]


@settings(max_examples=60)
@given(st.lists(st.sampled_from(DAMAGE), min_size=1, max_size=8), st.integers(0, 10**6))
def test_random_damage_never_changes_the_score(tmp_path_factory, homework, damage, seed):
    notebook, rng = solved(nand=WRONG_NAND), random.Random(seed)
    for harm in damage:
        harm(notebook["cells"], rng)
    result = graded(tmp_path_factory.mktemp("s"), homework, {"hw1.ipynb": dump(notebook)})
    assert (result.held, result.score) == ("", 13)
    assert "On the row (0, 0)" in result.written[0]
    assert "build a detector" in result.written[1]


@pytest.mark.parametrize("harm", [*DAMAGE, strip_metadata_and_ids], ids=lambda f: f.__name__)
@pytest.mark.parametrize(("start", "score"), [(solved(), 15), (BLANK, 0)], ids=["solved", "blank"])
def test_each_kind_of_damage(tmp_path, homework, harm, start, score):
    notebook = copy.deepcopy(start)
    harm(notebook["cells"], random.Random(1))
    result = graded(tmp_path, homework, {"hw1.ipynb": dump(notebook)})
    assert (result.held, result.score) == ("", score)
    assert all(result.written) if score else not any(result.written)


@pytest.mark.parametrize(
    "handed_in",
    [
        {"hw1 (1).ipynb": dump(solved())},
        {"HW1.IPYNB": dump(solved())},
        {"hw1.ipynb.json": dump(solved())},
        {"my work/hw1/hw1.ipynb": b"\xef\xbb\xbf" + dump(solved())},
        {"a.zip": zipped({"hw/x.ipynb": dump(solved()), "__MACOSX/hw/._x.ipynb": b"\0"})},
        {"hw1.ipynb": dump(BLANK), "hw1-Copy1.ipynb": dump(solved())},
        {"a.ipynb": dump(solved()), "b.ipynb": dump(solved()), "hw2.ipynb": dump(solved("hw2"))},
        {"a.ipynb": dump(solved()), ".ipynb_checkpoints/a.ipynb": dump(solved(nand=WRONG_NAND))},
        {"a.ipynb": dump(solved()), "numpy.py": b"1 / 0", "helpers/__init__.py": b"1 / 0"},
        {
            "a.ipynb": dump(solved(nand="from mine import *")),
            "mine.py": b"nand_weights, nand_bias = [-1, -1], 2",
        },
    ],
    ids=range(10),
)
def test_a_notebook_is_known_by_its_content(tmp_path, homework, handed_in):
    result = graded(tmp_path, homework, handed_in)
    assert result.score == 15
    assert result.repairs[0].startswith("graded ")


@pytest.mark.parametrize(
    ("handed_in", "reason"),
    [
        ({"hw1.ipynb": b""}, "is empty"),
        ({"hw1.ipynb": dump(solved())[:-200]}, "cut short"),
        ({"hw1.ipynb": b"[" * 100_000}, "not a notebook"),
        ({"hw1.ipynb": dump(BLANK), "done.ipynb": dump(solved())[:-200]}, "done.ipynb is cut"),
        ({"hw1.ipynb": dump(solved("hw2"))}, "is not hw1"),
        ({"hw1.ipynb": dump(solved("hw2")).replace(b'"hw2-', b'"hw1-')}, "is not hw1"),
        (
            {"a.ipynb": dump(solved()), "b.ipynb": dump(solved(nand=WRONG_NAND))},
            "different answers",
        ),
        ({"hw1.pdf": b"%PDF"}, "no notebook, only hw1.pdf"),
        ({"a.zip": zipped({"../hw1.ipynb": dump(solved())})}, "leads out"),
        ({"a.zip": zipped({"big": b"0" * (files.MOST_BYTES + 1)})}, "over 100 MB"),
        (
            {"a.zip": zipped({"b.zip": zipped({"c.zip": zipped({"d.zip": zipped({})})})})},
            "deep",
        ),
        ({"a.zip": b"PK"}, "damaged"),
    ],
    ids=range(12),
)
def test_what_cannot_be_decided_is_held(tmp_path, homework, handed_in, reason):
    result = graded(tmp_path, homework, handed_in)
    assert reason in result.held
    assert {score for _, score, _ in result.record.basis.values()} == {None}


def test_a_link_to_the_solutions_is_not_followed(tmp_path, homework):
    (tmp_path / "hw1.ipynb").symlink_to(ROOT / "solutions/hw1/hw1.ipynb")
    assert "is a link" in graded(tmp_path, homework, {}).held


def test_answers_that_stray_from_their_cells(tmp_path, homework):
    stub = BLANK["cells"][at(BLANK["cells"], "not")]["source"]
    leftover = "def wide_nand(n):\n    raise NotImplementedError()\n    return design(n)"
    notebook = solved(wide=leftover, zero="YOUR ANSWER HERE", universal="YOUR ANSWER HERE")
    listed = notebook["cells"]
    listed[at(listed, "not")]["source"] = f"{stub}\nnot_weights, not_bias = [-1], 1"
    listed[at(listed, "nand")]["source"] = "nand_weights, nand_bias = design(2)"
    listed[at(listed, "nor-check")]["source"] += "\n" + listed.pop(at(listed, "nor"))["source"]
    listed.insert(at(listed, "zero") + 1, cell("In a new cell.", "markdown"))
    listed[at(listed, "universal-question")]["source"] += "\nTyped under the question."
    listed.append(cell("def design(n):\n    return [-1] * n, n - 0.5"))
    result = graded(tmp_path, homework, {"hw1.ipynb": dump(notebook)})
    assert result.score == 15
    assert result.written == ["In a new cell.", "Typed under the question."]


def test_an_experiment_below_a_test_does_not_spoil_it(tmp_path, homework):
    notebook = solved()
    notebook["cells"].insert(at(notebook["cells"], "nand-check") + 1, cell(WRONG_NAND))
    assert graded(tmp_path, homework, {"hw1.ipynb": dump(notebook)}).score == 15
