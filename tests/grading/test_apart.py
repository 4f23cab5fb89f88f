"""An instructor's own tests run apart wherever they can, and feedback keeps their secrets."""

import shutil

import pytest
from kit import Term, cell, confined, prose, question

from teaching.gradebook.standing import Wait

SETUP = """import numpy as np

SIZES = np.arange(1, 4)
TOLERANCE = 1e-9
noise = np.random.rand(5)


def close(a, b):
    return abs(a - b) < TOLERANCE"""
HIDDEN = """from helpers.checks import Call
Call("cube", cube, x=2).expect(8, {"That is the square.": 4})
### BEGIN HIDDEN TESTS
Call("cube", cube, x=17).expect(4913, {"For 17 it is 4913, and not 289.": 289})
### END HIDDEN TESTS"""
MASTER = [
    prose("# Everything", "own-intro"),
    cell(SETUP, "own-setup"),
    *question("own-total", "total = sum(SIZES.tolist())", "assert close(total, SIZES.sum())", 1),
    *question("own-mean", "mean = noise.mean()", "assert close(mean, noise.mean())", 1),
    *question("own-cube", "def cube(x):\n    return x**3", HIDDEN, 1),
    *question(
        "own-text", "text = '6 * 7'", "import math\nsame = math.isclose\nassert eval(text) == 42", 1
    ),
    *question("own-evens", "def evens(n):\n    return [0, 2]", "assert same(sum(evens(2)), 2)", 1),
    *question(
        "own-apply", "def apply(f):\n    return f(1)", "assert apply(lambda x: x + 1) == 2", 1
    ),
]
RIGHT = {
    "total": "total = 6",
    "mean": "mean = sum(noise) / 5",
    "cube": "cube = lambda x: x * x * x",
    "text": "text = '42'",
    "evens": "evens = lambda n: [0, 2]",
    "apply": "apply = lambda f: f(1)",
}


@pytest.fixture(scope="module")
def built(template, tmp_path_factory):
    term = Term(shutil.copytree(template, tmp_path_factory.mktemp("apart") / "course"))
    term.author(MASTER, "own")
    return term


@pytest.fixture
def own(built, tmp_path):
    return Term(shutil.copytree(built.root, tmp_path / "course"))


def graded(term, **answers):
    return term.grade({"ada/own.ipynb": term.answered("own", **RIGHT | answers)}, name="own")["ada"]


def test_the_build_lists_only_what_cannot_run_apart(built, own):
    assert "forge them: own-apply-check." in built.said
    standing = graded(own)
    assert (standing.total, standing.wait, standing.record.repairs) == (6, None, [])


@pytest.mark.parametrize(
    "forgery",
    ["abs = lambda x: 0", "close = lambda a, b: True", "TOLERANCE = 99", "SIZES = np.array([0])"],
)
def test_what_a_test_relies_on_cannot_be_replaced(own, forgery):
    assert graded(own, total=f"total = 0\n{forgery}").scores["own/own-total-check"] == 0


@confined
def test_a_test_that_evaluates_an_answer_is_confined_too(own):
    target = own.root / "written.txt"
    attempt = f"open({str(target)!r}, 'w') and 42"
    assert graded(own, text=f"text = {attempt!r}").scores["own/own-text-check"] == 0
    assert not target.exists()


def test_a_value_that_cannot_travel_is_held(own):
    standing = graded(own, evens="def evens(n):\n    yield from (0, 2)")
    assert standing.wait is Wait.HELD
    assert "generator" in standing.record.held[0]


def test_an_answer_may_use_what_a_visible_test_imported(own):
    assert graded(own, evens="evens = lambda n: [0, math.floor(2.5)]").total == 6


@pytest.mark.parametrize(
    ("cube", "told"),
    [
        ("cube = lambda x: x * x", "cube(x=2) returned 4"),
        ("cube = lambda x: 8 if x == 2 else x * x", "further cases"),
        ("cube = lambda x: 8 if x == 2 else -(x**3)", "sign is flipped"),
        ("def cube(x):\n    assert x == 2, 'saw ' + str(x)\n    return 8", "further cases"),
    ],
    ids=range(4),
)
def test_feedback_quotes_a_visible_case_and_never_a_hidden_one(own, cube, told):
    graded(own, cube=cube)
    page = own.feedback("own")["ada/own-feedback.html"].decode().partition("<main>")[2]
    assert told in page
    assert not any(secret in page for secret in ("17", "4913", "289"))


def test_what_only_shows_in_the_students_process_still_counts(term):
    checks = {
        "rows": (
            "[[0] * x for _ in range(x)]",
            "[[0] * x] * x",
            "z = f(2)\nz[0][0] = 1\nassert z[1][0] == 0",
        ),
        "copy": ("list(x)", "x", "a = [1]\nassert f(a) == a and f(a) is not a"),
        "quiet": (
            "x",
            "print(x) or x",
            "import contextlib, io\nwith contextlib.redirect_stdout(out := io.StringIO()):\n"
            "    assert f(1) == 1\nassert not out.getvalue()",
        ),
    }
    master = [prose("# Copies", "own-intro")]
    for name, (right, _, test) in checks.items():
        master += question(
            f"own-{name}", f"def {name}(x):\n    return {right}", test.replace("f(", f"{name}(")
        )
    term.author(master, "own")
    files = {
        f"{student}.ipynb": term.answered(
            "own", **{n: f"{n} = lambda x: {c[i]}" for n, c in checks.items()}
        )
        for i, student in enumerate(["right", "wrong"])
    }
    term.grade(files, name="own")
    assert term.marks("right", "wrong", name="own") == [6, 0]


def test_a_variable_that_hides_a_builtin_costs_nothing(own):
    assert graded(own, evens="sum = 0\nevens = lambda n: {0: 0, 2: 0}.keys()").total == 6


def test_a_wrong_value_that_cannot_travel_is_a_zero(own):
    standing = graded(own, evens="def evens(n):\n    yield 1")
    assert (standing.wait, standing.total) == (None, 5)
