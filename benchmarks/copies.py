"""The search for copies: its hits and false alarms, and its time for a large class."""

import random
import tempfile
import tomllib
from functools import partial
from itertools import combinations
from pathlib import Path

from benchmarks.grading import COURSE, STUDENTS, timed
from benchmarks.timing import ROOT, duration, seconds
from teaching.course.folder import Course
from teaching.course.homework import Homework
from teaching.gradebook import masters
from teaching.gradebook.store import open_store
from teaching.reports import copies
from teaching.submission.work import with_answers

WRITTEN = ROOT / "tests/data/written"
Answers = dict[str, dict[str, str]]


def read(kind: str) -> Answers:
    return {p.stem: tomllib.loads(p.read_text("utf-8")) for p in sorted(WRITTEN.glob(f"{kind}/*"))}


def listed(course: Course, homework: Homework, answers: Answers) -> set[frozenset[str]]:
    works = {student: [with_answers(homework.masters[0], own)] for student, own in answers.items()}
    written = {student: copies.texts(own, homework) for student, own in works.items()}
    pairs = copies.Comparison(course, homework, {}, written).pairs
    return {frozenset((pair.one, pair.other)) for pair in pairs}


def large_class(honest: Answers, size: int) -> Answers:
    """Each takes answers from several of the honest students, and changes a few of their words."""
    rng, found = random.Random(0), {}
    for number in range(size):
        own = {key: rng.choice(list(honest.values())).get(key, "") for key in honest["s1"]}
        found[f"generated-{number}"] = {
            key: " ".join(
                f"w{rng.randrange(99)}" if rng.random() < 0.1 else w for w in text.split(" ")
            )
            for key, text in own.items()
        }
    return found


def main() -> None:
    honest, copied = read("honest"), read("copied")
    true = {frozenset((name, name.rpartition("-")[2])) for name in copied}
    innocent = set(map(frozenset, combinations([*honest, copies.SOLUTION], 2)))
    print(f"\n| Homework | Copies found | False alarms | Time for {10 * STUDENTS:,} |")
    print("|---|--:|--:|--:|")
    with tempfile.TemporaryDirectory() as scratch:
        timed(Path(scratch), *COURSE, "init", ".")
        for name in ("hw1", "hw2", "hw4", "hw6"):
            timed(Path(scratch), *COURSE, "build", name)
            with open_store(course := Course.at(Path(scratch))) as store:
                homework = masters.load(store, name)
            hits = listed(course, homework, honest | copied) & true
            alarms = listed(course, homework, honest)
            time = seconds(partial(listed, course, homework, large_class(honest, 10 * STUDENTS)))
            counts = f"{len(hits)} of {len(true)} | {len(alarms)} of {len(innocent)} pairs"
            print(f"| {name} | {counts} | {duration(time)} |", flush=True)
