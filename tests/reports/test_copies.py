import csv
import re
import shutil

import pytest
from kit import ROOT, Term, solved

from benchmarks.copies import listed, read
from teaching.commands.build import build
from teaching.demo import sample
from teaching.gradebook import masters
from teaching.gradebook.store import open_store
from teaching.reports import phrases

HONEST, COPIED = read("honest"), read("copied")


@pytest.fixture(scope="module")
def course(template, tmp_path_factory):
    term = Term(shutil.copytree(template, tmp_path_factory.mktemp("copies") / "course"))
    shutil.copytree(ROOT / "source/hw4", term.root / "source/hw4")
    term.do(build, "hw4")
    return term


def pairs(term, answers):
    with open_store(term.course) as store:
        return listed(term.course, masters.load(store, "hw4"), answers)


def model_code():
    return {c["id"]: c["source"] for c in solved("hw4")["cells"] if c["cell_type"] == "code"}


def test_names_spacing_quotes_and_comments_change_no_phrase():
    one = 'def f(p, X):\n    """Doc."""\n    A = X @ p["W"] + 1  # why\n    return np.exp(-A * A)'
    other = "def f(q,rows):\n  z=rows@q['W']+1.0\n\n  # so\n  return numpy.exp(-z*z)"
    assert phrases.of_code(one) == phrases.of_code(other) != phrases.of_code(one.replace("+", "-"))


def test_disguised_copies_are_found_and_honest_work_is_not(course):
    assert pairs(course, HONEST) == set()
    assert pairs(course, HONEST | COPIED) == {
        frozenset((name, name.rpartition("-")[2])) for name in COPIED
    }


def test_what_much_of_the_class_has_or_was_given_is_no_evidence(course):
    common = {key: HONEST["s3"][key] for key in ("hw4-forward", "hw4-gradients")}
    stubs = {c["id"]: c["source"] for c in course.answered("hw4")["cells"]}
    assert (
        pairs(course, {s: own | common for s, own in HONEST.items()} | {"a": stubs, "b": stubs})
        == set()
    )


def test_the_solution_is_found_however_many_paste_it(course):
    renamed = {key: re.sub(r"\bH\b", "bumps", text) for key, text in model_code().items()}
    found = pairs(course, {f"p{n}": renamed for n in range(30)})
    assert found == {frozenset((f"p{n}", "solution")) for n in range(30)}


def test_the_export_lists_them_for_the_instructor_alone(course):
    release = course.answered("hw4")
    copy = COPIED["renamed-s1"] | {"hw4-explain": "<script>alert(1)</script>"}
    answers = {"one": HONEST["s1"], "two": copy, "three": HONEST["s2"]}
    files = {f"{name}.ipynb": sample.answered(release, own) for name, own in answers.items()}
    course.grade(files | {"four.ipynb": solved("hw4")}, name="hw4")
    feedback = b"".join(course.feedback("hw4").values())
    rows = list(csv.reader((course.out / "similar.csv").read_text("utf-8-sig").splitlines()))
    assert [row[:2] for row in rows[1:]] == [["four", "solution"], ["one", "two"]]
    report = (course.out / "report.html").read_text("utf-8")
    assert ('<div class="pair"><pre>' in report, "<script" in report) == (True, False)
    assert not re.search(rb"(?i)similar work|evidence", feedback)
