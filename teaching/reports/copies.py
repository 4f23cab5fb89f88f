"""Pairs of submissions that share more than honest work does. This is evidence, and no verdict.

Each answer is a set of phrases, less those that the course gave out. Two answers to a question
count against a pair only if they are mostly the same, and then by the rare phrases that they share.
"""

import contextlib
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from teaching.course import cells, outline
from teaching.course.folder import Course
from teaching.course.homework import Homework
from teaching.reports import phrases
from teaching.submission.work import Work

SOLUTION = "solution"
# The share of the shorter answer's phrases that must be in the other. One new word spoils several.
ALIKE = {"code": 0.6, "comments": 0.6, "prose": 0.4}
ENOUGH = 100  # Evidence for a pair to be listed. A phrase that only the two have counts 1.
PROSE_WEIGHT = 3  # There are far more ways to put an argument than to code a formula.
MOST_SHARERS = 40  # A phrase is common if more have it than this, or than a fifth of the class.
MOST_PAIRS = 10  # For one student.
MOST_SHOWN = 5000  # Characters of one answer.


class Part(NamedTuple):
    """A question's code, the comments in that code, or its prose."""

    question: str
    kind: str


Texts = dict[Part, str]


@dataclass
class Pair:
    one: str
    other: str
    evidence: float = 0
    parts: dict[Part, float] = field(default_factory=dict)  # How alike each is, from 0 to 1.

    @property
    def questions(self) -> list[str]:
        return list(dict.fromkeys(part.question for part in self.parts))


class Comparison:
    """The whole class's. `names` and `written` are by student."""

    def __init__(
        self, course: Course, homework: Homework, names: dict[str, str], written: dict[str, Texts]
    ):
        solution = published(course, homework)
        self.pairs = suspicious(written, solution, given_out(course, homework))
        self.names, self.written = names | {SOLUTION: SOLUTION}, written | {SOLUTION: solution}

    def table(self) -> list[list[str]]:
        rows = [["Student", "Other", "Evidence", "Questions", "Student's name", "Other's name"]]
        for pair in self.pairs:
            what = [f"{pair.evidence:.0f}", "; ".join(pair.questions)]
            rows.append([pair.one, pair.other, *what, self.names[pair.one], self.names[pair.other]])
        return rows

    def side_by_side(self, pair: Pair) -> Iterator[tuple[str, float, str, str]]:
        """Each question, how alike its answers are, and their texts."""
        likeness: dict[Part, float] = {}
        for part, share in pair.parts.items():
            likeness.setdefault(part._replace(kind=part.kind.replace("comments", "code")), share)
        for part, share in likeness.items():
            one, other = (self.written[who][part] for who in (pair.one, pair.other))
            yield part.question, share, one[:MOST_SHOWN], other[:MOST_SHOWN]


def texts(works: list[Work], homework: Homework) -> Texts:
    """What a student wrote, by question. An added cell goes with the answer above it."""
    title_of = {k: s.title for s in outline.questions(tuple(homework.masters)) for k in s.parts}
    found: Texts = defaultdict(str)
    for work in works:
        master = work.master
        titles = {a: title_of[f"{master.title}/{name}"] for name, a in master.answer_of.items()}
        question = next(iter(titles.values()), master.title)
        for cell in work.cells:
            question = titles.get(cells.name(cell), question)
            if cells.is_students(cell):
                kind = "code" if cells.is_code(cell) else "prose"
                found[Part(question, kind)] += f"{cell['source']}\n"
    return dict(found)


def published(course: Course, homework: Homework) -> Texts:
    """The worked answers in solutions/."""
    works = []
    for master in homework.masters:
        listed = cells.load(course.folder("solution", homework.name) / f"{master.title}.ipynb")
        for cell in listed["cells"]:
            cell["metadata"]["answered"] = cells.is_answer(cell)
        works.append(Work(master, listed["cells"]))
    return texts(works, homework)


def given_out(course: Course, homework: Homework) -> set[int]:
    """The phrases of every edition of the homework, and of the lectures."""
    listed = [cell for master in homework.masters for cell in master.release["cells"]]
    listed += [c for master in homework.masters for old in master.editions for c in old.cells]
    for path in (course.root / "notebooks").glob("*.ipynb"):
        with contextlib.suppress(ValueError, LookupError, TypeError):  # It may be half written.
            listed += cells.load(path)["cells"]
    found: set[int] = set()
    for cell in listed:
        found |= phrases.of_prose(cell["source"])
        found |= phrases.of_code(cell["source"]) if cells.is_code(cell) else set()
    return found


def suspicious(everyone: dict[str, Texts], solution: Texts, given: set[int]) -> list[Pair]:
    """The most suspicious first."""
    model = _phrases(solution, given)
    own = {student: _phrases(written, given) for student, written in everyone.items()}
    # However many paste the solution, that does not make it common.
    pasted = [_with_solution(student, own[student], model) for student in own]
    pairs = [pair for pair in pasted if pair]
    for pair in pairs:
        own[pair.one] = {p: found - model.get(p, set()) for p, found in own[pair.one].items()}
    by_student = defaultdict(list)
    for pair in _rare_in_common([*own.items(), (SOLUTION, model)]):
        by_student[pair.one].append(pair)
    for listed in by_student.values():
        pairs += sorted(listed, key=lambda pair: -pair.evidence)[:MOST_PAIRS]
    return sorted(pairs, key=lambda pair: (-round(pair.evidence, 6), pair.one, pair.other))


Phrases = dict[Part, frozenset[int]]


def _phrases(written: Texts, given: set[int]) -> Phrases:
    found = {}
    for part, text in written.items():
        if part.kind == "code":
            found[part] = phrases.of_code(text) - given
            found[part._replace(kind="comments")] = phrases.of_prose(phrases.comments(text)) - given
        else:
            found[part] = phrases.of_prose(text) - given
    return {part: left for part, left in found.items() if left}


def _weight(part: Part) -> int:
    return 1 if part.kind == "code" else PROSE_WEIGHT


def _likeness(one: frozenset[int], other: frozenset[int]) -> float:
    return len(one & other) / max(1, min(len(one), len(other)))


def _with_solution(student: str, own: Phrases, model: Phrases) -> Pair | None:
    """If they have much of the solution's prose or comments, or nearly all of its code."""
    pair, shared, whole = Pair(student, SOLUTION), Counter[str](), Counter[str]()
    for part, theirs in model.items():
        whole[part.kind] += len(theirs)
        if (likeness := _likeness(own.get(part, frozenset()), theirs)) >= ALIKE[part.kind]:
            pair.parts[part] = likeness
            shared[part.kind] += _weight(part) * len(own[part] & theirs)
    pair.evidence = shared.total()
    has_the_code = shared["code"] >= max(ENOUGH, ALIKE["code"] * whole["code"])
    return pair if has_the_code or pair.evidence - shared["code"] >= ENOUGH else None


def _rare_in_common(everyone: list[tuple[str, Phrases]]) -> Iterator[Pair]:
    """An index from each phrase to those who have it means that most pairs are never looked at."""
    size = len(everyone)
    most = min(MOST_SHARERS, max(4, size // 5))
    holders = defaultdict(list)
    for number, (_, own) in enumerate(everyone):
        for part, found in own.items():
            for phrase in found:
                holders[part, phrase].append(number)
    shared: list[dict[tuple[Part, tuple[int, ...]], float]] = [defaultdict(float) for _ in everyone]
    for (part, _), numbers in holders.items():
        if 1 < len(numbers) <= most:
            group = tuple(numbers)
            for number in numbers[:-1]:
                shared[number][part, group] += _weight(part) / (len(numbers) - 1) ** 0.5
    for number, groups in enumerate(shared):
        evidence: dict[Part, Any] = defaultdict(lambda: np.zeros(size))
        for (part, group), worth in groups.items():
            evidence[part][list(group)] += worth
        student, own = everyone[number]
        for other in np.flatnonzero(sum(evidence.values(), np.zeros(size)) >= ENOUGH):
            if other <= number:
                continue
            pair, theirs = Pair(student, everyone[other][0]), everyone[other][1]
            for part in (part for part in own if part in evidence and evidence[part][other]):
                if (likeness := _likeness(own[part], theirs[part])) >= ALIKE[part.kind]:
                    pair.parts[part] = likeness
                    pair.evidence += evidence[part][other]
            if pair.evidence >= ENOUGH:
                yield pair
