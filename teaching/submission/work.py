"""One student's work on one notebook of a homework, put together from whatever they handed in."""

from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath

from teaching.course import cells, python
from teaching.course.cells import Cell
from teaching.course.disk import digest
from teaching.course.editions import Edition
from teaching.course.homework import Homework, Master
from teaching.submission import extras, files
from teaching.submission.extras import Extra, Kind
from teaching.submission.files import Held
from teaching.submission.pictures import Pictures
from teaching.submission.rebuild import Rebuilt, rebuild
from teaching.submission.recognise import Found, parse, recogniser, salvage

SENTENCE = 40  # Characters. Anything shorter above the first answer is a name or a title.


@dataclass
class Work:
    """`cells` are the master's, with the student's among them. If it is `held`, none is run."""

    master: Master
    cells: list[Cell]
    repairs: list[str] = field(default_factory=list)
    held: str = ""
    never_got: set[str] = field(default_factory=set)
    editions: list[Edition] = field(default_factory=list)  # That it could have started from.
    extras: list[Extra] = field(default_factory=list)
    beside: dict[str, bytes] = field(default_factory=dict)  # What its code may read or import.
    rivals: dict[str, list[Cell]] = field(default_factory=dict)  # By file: the cells that differ.

    def cell(self, name: str) -> Cell:
        return next(cell for cell in self.cells if cells.name(cell) == name)

    def strays(self) -> list[Cell]:
        """The student's cells that are not in an answer's own place."""
        return [c for c in self.cells if cells.is_added(c) or c["metadata"].get("strayed")]

    def prose_elsewhere(self) -> list[str]:
        """The places where the answer to an untouched written question may be."""
        places = [extra.name for extra in self.extras if extra.may_hold_prose]
        least = SENTENCE
        for cell in self.cells:
            if cells.is_answer(cell):
                least = 1
            if _is_stray_prose(cell) and len(cell["source"].strip()) >= least:
                return [*places, "an added cell"]
        return places

    def code_elsewhere(self, answer: str) -> list[str]:
        """The files that may hold another answer to this question."""
        cell, names = self.cell(answer), self.master.asked_for.get(answer, set())
        places = [extra.name for extra in self.extras if extra.may_answer(cell, names)]
        if not cells.is_students(cell):
            places += [extra.name for extra in self.extras if extra.is_unreadable]
            prose = [stray for stray in self.strays() if not cells.is_code(stray)]
            if Extra("", Kind.NOTEBOOK, prose).may_answer(cell, names):
                places.append("a Markdown cell")
        return list(dict.fromkeys(places))

    def shown(self, graded: str, by_machine: bool) -> str:
        """A digest of the student's work that bears on one mark. A picture is in by its name."""
        section = self.section(self.master.answer_of[graded], graded)
        if self.held:
            relevant = list(filter(cells.is_students, self.cells))
        elif by_machine:
            return digest([cell["source"] for cell in section if cells.is_students(cell)])
        else:  # An answer may say "see below" or "see the PDF".
            relevant = [cell for cell in section if cells.is_students(cell)]
            if any(map(cells.is_code, relevant)):  # What it prints or draws depends on all above.
                above = self.cells[: self.cells.index(section[0])]
                relevant += [c for c in above if cells.is_students(c) and cells.is_code(c)]
            relevant += filter(_is_stray_prose, self.cells)
        sources = [cells.squeezed(cell["source"]) for cell in relevant]
        return digest(sources, sorted(extra.digest for extra in self.extras))

    def section(self, answer: str, graded: str) -> list[Cell]:
        """From the question's wording to the next question's."""
        names = [cells.name(cell) for cell in self.cells]
        start, end = names.index(answer or graded), names.index(graded) + 1
        while start > 0 and cells.is_added(self.cells[start - 1]):
            start -= 1
        while end < len(names) and cells.is_added(self.cells[end]):
            end += 1
        return self.cells[start:end]


def _is_stray_prose(cell: Cell) -> bool:
    if not (cells.is_added(cell) or cell["metadata"].get("strayed")):
        return False
    if not cells.is_code(cell):
        return True
    # Sentences in a code cell are not Python, or are only comments and strings.
    statements = python.statements(cell["source"])
    return statements is None or all(s.text[0] in "'\"" for s in statements)


def with_answers(master: Master, answers: dict[str, str]) -> Work:
    """The master, as a student who gave these answers would hand it in."""
    work = blank(master, held="")
    for cell in work.cells:
        if cells.name(cell) in answers:
            cell["source"] = answers[cells.name(cell)]
            cell["metadata"]["answered"] = True
    return work


def assemble(submission: Path, homework: Homework) -> list[Work]:
    """The work on each of the homework's notebooks, whatever is in the folder."""
    try:
        handed_in = files.read(files.in_folder(submission)) if submission.is_dir() else {}
        if files.REFUSAL in handed_in:
            raise Held(handed_in[files.REFUSAL].decode(errors="replace")[:300])
    except Held as reason:
        return [blank(master, str(reason)) for master in homework.masters]
    return [_Assembler(handed_in, master, homework).assemble() for master in homework.masters]


def blank(master: Master, held: str) -> Work:
    return Work(master, rebuild([], master).cells, held=held)


def is_notebook(name: str) -> bool:
    """A browser may have added .json or .txt to the name."""
    return ".ipynb" in name.lower() or name.lower().endswith(".json")


@dataclass
class _Version:
    """A file that is this notebook."""

    name: str
    rebuilt: Rebuilt
    damaged: bool = False

    @property
    def is_checkpoint(self) -> bool:
        return ".ipynb_checkpoints" in self.name

    @property
    def answers(self) -> list[str]:
        return [cells.squeezed(cell["source"]) for cell in self.rebuilt.own]


class _Assembler:
    def __init__(self, handed_in: dict[str, bytes], master: Master, homework: Homework):
        self.handed_in, self.master, self.homework = handed_in, master, homework
        self.versions: list[_Version] = []
        self.others: list[Extra] = []  # Notebooks of the student's own making.
        self.unreadable: list[str] = []
        self.foreign: list[str] = []
        self.rivals: dict[str, list[Cell]] = {}

    def assemble(self) -> Work:
        expected = f"{self.master.title}.ipynb"
        for name in sorted(filter(is_notebook, self.handed_in), key=lambda n: (n != expected, n)):
            self._read(name)
        wanted = self.handed_in.get(files.CHOICE, b"").decode(errors="replace").splitlines()
        if picked := [version for version in self.versions if version.name in wanted]:
            self.versions = picked
        chosen, held = self._choose()
        work, folder = blank(self.master, held), "."
        work.rivals = self.rivals
        if chosen:
            work.cells, work.repairs = chosen.rebuilt.cells, chosen.rebuilt.repairs
            work.never_got, work.editions = chosen.rebuilt.never_got, chosen.rebuilt.editions
            folder = str(PurePosixPath(chosen.name).parent)
            rivals = [version for version in self.versions if not version.is_checkpoint]
            if not held and (chosen.name != expected or rivals[1:]):
                work.repairs.insert(0, f"graded {chosen.name}")
            work.extras = self._other_versions(chosen)
        work.extras += self.others
        self._add_files(work, folder)
        return work

    def _read(self, name: str) -> None:
        damaged = False
        try:
            found = parse(name, self.handed_in[name])
        except Held as problem:
            if ".ipynb" not in name.lower():
                return  # A JSON file of data.
            found, damaged = salvage(self.handed_in[name]), True
            if ".ipynb_checkpoints" not in name:
                self.unreadable.append(str(problem))
        if recogniser(self.master).recognise(found):
            self.versions.append(_Version(name, rebuild(found, self.master), damaged))
            return
        self.foreign.append(f"{name} is not {self.master.title}")
        if found and ".ipynb_checkpoints" not in name and not self._is_other_homework(found):
            shown = [cells.new(c.kind, c.source) | {"attachments": c.attachments} for c in found]
            self.others.append(Extra(name, Kind.NOTEBOOK, shown))

    def _is_other_homework(self, found: list[Found]) -> bool:
        """A notebook that was made by pasting a few of our cells is not."""
        for cell in found:
            if cell.origin is None and cell.tags.get("locked"):
                return True
        siblings = [master for master in self.homework.masters if master is not self.master]
        return any(recogniser(sibling).recognise(found) for sibling in siblings)

    def _choose(self) -> tuple[_Version | None, str]:
        """The version to grade or to show, and the reason to hold it, if there is one."""
        whole = [version for version in self.versions if not version.damaged]
        started = [version for version in whole if version.answers]
        # Jupyter's own backups count only if there is no work anywhere else.
        finished = [version for version in started if not version.is_checkpoint] or started
        differing = [version for version in finished if version.answers != finished[0].answers]
        if differing:
            shared = set.intersection(*(set(version.answers) for version in finished))
            for version in finished:
                own = version.rebuilt.own
                self.rivals[version.name] = [
                    cell for cell in own if cells.squeezed(cell["source"]) not in shared
                ]
            names = " and ".join(version.name for version in [finished[0], *differing][:3])
            return finished[0], f"{names} hold different answers"
        if finished and not (self.unreadable and finished[0].is_checkpoint):
            return finished[0], ""
        if self.unreadable:
            fullest = max(self.versions, key=lambda version: len(version.answers), default=None)
            return fullest, "; ".join(self.unreadable[:3])
        if whole:
            return whole[0], ""
        names = ", ".join(PurePosixPath(name).name for name in list(self.handed_in)[:3])
        if self.foreign and self.homework.masters[1:]:
            return None, f"{self.master.title}.ipynb is missing"
        return None, "; ".join(
            self.foreign[:3]
        ) or f"there is no notebook, only {names or 'nothing'}"

    def _other_versions(self, chosen: _Version) -> list[Extra]:
        answered = set(map(cells.name, chosen.rebuilt.own))
        known, found = set(chosen.answers), []
        for version in self.versions:
            new = [c for c in version.rebuilt.own if cells.squeezed(c["source"]) not in known]
            kind = Kind.CHECKPOINT if version.is_checkpoint else Kind.NOTEBOOK
            if version.is_checkpoint:
                new = [c for c in new if cells.is_answer(c) and cells.name(c) not in answered]
            if new:
                found.append(Extra(version.name, kind, new))
        return found

    def _add_files(self, work: Work, folder: str) -> None:
        """Pictures go into the cells that refer to them, and other files among the extras."""
        support = self.homework.support
        shelf, masters_shelf = Pictures(support | self.handed_in, folder), Pictures(support)
        for cell in work.cells:
            if not cells.is_code(cell) and ("![" in cell["source"] or cells.is_students(cell)):
                (shelf if cells.is_students(cell) else masters_shelf).attach(cell)
        for cell in (cell for extra in work.extras for cell in extra.cells):
            if not cells.is_code(cell):
                shelf.attach(cell)
        code = "\n".join(c["source"] for c in work.cells if cells.is_students(c))
        released = set(support.values())
        for name, content in self.handed_in.items():
            path = PurePosixPath(name)
            if ".ipynb" in name.lower() or name in files.RECEIPT:
                continue
            if path.is_relative_to(folder):
                work.beside[str(path.relative_to(folder))] = content
            is_ours = content in released or "helpers" in path.parts[:-1]
            if is_ours or name in shelf.used:
                continue
            if extra := extras.from_file(name, shelf, code):
                work.extras.append(extra)
