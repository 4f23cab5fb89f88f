"""A term in random order, against a simple model of what each student deserves."""

import contextlib
import shutil
import tempfile
from dataclasses import dataclass
from pathlib import Path

import pytest
from hypothesis import HealthCheck, Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)
from kit import Term, bare, problem_set
from moodle_model import Moodle
from sqlalchemy.orm import Session

NAMES = ["Cem Kaya", "Bea Kaya", "Ali Can Kaya", "Ali Kaya", "Ada Kaya"]
someone = st.integers(0, 99)


class Killed(BaseException):
    pass


@dataclass(frozen=True)
class Submission:
    points: int
    essay: str | None
    number: int  # Later ones have higher numbers.


class ATerm(RuleBasedStateMachine):
    """The model: `graded` is each student's newest work that was given to `course grade`."""

    template = monkeypatch = None
    checked = []  # Every mark that was compared, so that the test can show that it did something.

    def __init__(self):
        super().__init__()
        self.folder = Path(tempfile.mkdtemp())
        self.term = Term(shutil.copytree(self.template, self.folder / "course"))
        self.moodle = Moodle(NAMES[:2]).lend_clock(self.monkeypatch)
        self.latest, self.graded, self.by_hand, self.zips = {}, {}, {}, []
        self.count, self.backwards, self.corrections = 0, False, 0

    def teardown(self):
        shutil.rmtree(self.folder)

    def pick(self, among, n):
        return list(among)[n % len(among)]

    @initialize(lms=st.sampled_from(["moodle", "canvas", "roster"]))
    def begin(self, lms):
        self.lms = lms
        self.hand_in(0, 5, "One.", False)
        self.grade()

    @precondition(lambda self: len(self.moodle.people) < len(NAMES))
    @rule()
    def enrol(self):
        self.moodle.enrol(NAMES[len(self.moodle.people)], None)
        self.moodle[NAMES[len(self.moodle.people) - 1]].email = f"s{len(self.moodle.people)}@x.org"

    @rule()
    def sort_the_sheet_again(self):
        self.backwards = not self.backwards

    @rule(
        n=someone,
        points=st.sampled_from([0, 2, 3, 5]),
        essay=st.sampled_from([None, "One.", "Two."]),
        stripped=st.booleans(),
    )
    def hand_in(self, n, points, essay, stripped):
        name, self.count = self.pick(self.moodle.people, n), self.count + 1
        notebook = self.term.worth(points, **{"why": essay} if essay else {})
        notebook["metadata"] = {"saved": self.count}
        self.moodle.hand_in(name, bare(notebook) if stripped else notebook)
        self.latest[name] = Submission(points, essay, self.count)

    def download(self):
        if self.lms == "moodle":
            return self.moodle.download()
        files = {}
        for name, work in self.latest.items():
            person = self.moodle[name]
            canvas = f"{name.replace(' ', '').lower()}_{person.number}_{work.number}_ps1"
            files[f"{canvas if self.lms == 'canvas' else name}.ipynb"] = person.files["work.ipynb"]
        return files

    def sheet(self):
        if self.lms == "moodle":
            return self.moodle.worksheet(self.term, self.backwards)
        people = sorted(self.moodle.people.values(), key=lambda p: p.name, reverse=self.backwards)
        if self.lms == "roster":
            return "No,Name\n" + "".join(f"{n},{p.name}\n" for n, p in enumerate(people, 1))
        rows = "".join(f"{p.name},{p.number},A,\n" for p in people)
        return f"Student,ID,Section,ps1 (5)\nPoints Possible,,,100\n{rows}"

    @rule()
    def grade(self):
        self.zips.append(self.download())
        self.term.grade(self.zips[-1], self.sheet())
        self.graded = dict(self.latest)

    @rule(n=someone)
    def grade_an_old_zip(self, n):
        self.term.grade(self.pick(self.zips, n))

    @rule(step=st.integers(0, 14))
    def kill_a_run_and_run_it_again(self, step):
        """It dies before the nth commit or move of a file."""
        left = iter(range(step))

        def dying(function):
            def wrapper(*arguments):
                if next(left, None) is None:
                    raise Killed
                return function(*arguments)

            return wrapper

        with pytest.MonkeyPatch.context() as patch, contextlib.suppress(Killed):
            for owner, name in ((Session, "commit"), (Path, "rename"), (Path, "replace")):
                patch.setattr(owner, name, dying(getattr(owner, name)))
            self.term.grade(self.download(), self.sheet())
        self.grade()

    @rule()
    def correct_the_master(self):
        self.corrections += 1
        wording = f"Wording number {self.corrections}."
        self.term.write_master(problem_set(pi=f"3.14{self.corrections}", wording=wording))
        self.term.grade()

    @rule(n=someone, score=st.integers(0, 5))
    def mark(self, n, score):
        name = self.pick(self.graded, n)
        self.term.mark(self.id_of(name), why=score, comment=f"For {name}.")
        self.by_hand[name] = score, self.graded[name].essay

    def id_of(self, name):
        return name.lower().replace(" ", "-")

    def deserved(self, name):
        """None if it has to wait."""
        work = self.graded.get(name)
        if work is None:
            return None
        score, essay = self.by_hand.get(name, (0, None))
        return work.points + score if essay == work.essay else None

    @invariant()
    def export(self):
        """After every step, since an instructor may export at any time."""
        scale = 1 if self.lms == "roster" else 10
        expected = [self.deserved(name) for name in self.moodle.people]
        expected = [None if points is None else scale * points for points in expected]
        assert self.term.marks(*self.moodle.people) == expected
        self.checked.extend(expected)
        with self.term.gradebook() as gradebook:
            for name, (score, _) in self.by_hand.items():
                ids = "ps1-why", "ps1", "ps1", self.id_of(name)
                assert gradebook.find_grade(*ids).manual_score == score
                assert gradebook.find_comment(*ids).manual_comment == f"For {name}."
        assert set(self.term.students()) <= set(map(self.id_of, self.moodle.people))


def test_every_exported_mark_is_right_and_no_mark_by_hand_is_lost(template, monkeypatch):
    # The kernels of the gate are tested elsewhere, and would take most of the time here.
    monkeypatch.setattr("teaching.authoring.build.wrong_marks", lambda *arguments: [])
    monkeypatch.setattr(ATerm, "template", template)
    monkeypatch.setattr(ATerm, "monkeypatch", monkeypatch)
    options = settings(
        max_examples=15,
        stateful_step_count=25,
        phases=[Phase.generate],
        suppress_health_check=list(HealthCheck),
    )
    run_state_machine_as_test(ATerm, settings=options)
    assert len(set(ATerm.checked)) >= 8
