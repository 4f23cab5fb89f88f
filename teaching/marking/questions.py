"""What is asked, with its marking guide."""

from dataclasses import dataclass

from teaching.course import cells, outline
from teaching.course.folder import Course
from teaching.course.homework import Homework, Master
from teaching.submission import markup
from teaching.submission.pictures import Pictures


@dataclass(frozen=True, eq=False)
class Question:
    """A cell that has points: a written answer, or a test of some code."""

    master: Master
    name: str
    title: str
    points: float
    is_written: bool
    wording: str  # As HTML, like the next.
    guide: str
    guide_text: str

    @property
    def key(self) -> str:
        return f"{self.master.title}/{self.name}"

    @property
    def answer(self) -> str:
        """The name of the cell that the student wrote in."""
        return self.master.answer_of[self.name] or self.name


def questions(course: Course, homework: Homework) -> dict[str, Question]:
    """By key, with the written ones first."""
    sections = outline.questions(tuple(homework.masters))
    section_of = {key: section for section in sections for key in section.parts}
    found = []
    for master in homework.masters:
        solved = cells.load(course.folder("solution", homework.name) / f"{master.title}.ipynb")
        models = {cells.name(cell): cell for cell in solved["cells"]}
        for name, answer in master.answer_of.items():
            cell = master.released[name]
            section, model = section_of[master.key(cell)], models[answer or name]
            title = f"{section.title} ({name})" if len(section.parts) > 1 else section.title
            wording = "".join(_html(c, homework) for c in _wording(master, answer or name))
            is_written, guide = not cells.is_test(cell), _html(model, homework)
            text = model["source"] if is_written else ""
            if points := cells.points(cell):
                found.append(
                    Question(master, name, title, points, is_written, wording, guide, text)
                )
    return {question.key: question for question in sorted(found, key=lambda q: not q.is_written)}


def _wording(master: Master, answer: str) -> list[cells.Cell]:
    """The prose from the last heading down to the answer."""
    found: list[cells.Cell] = []
    for cell in master.release["cells"]:
        if not (cells.is_code(cell) or cells.is_answer(cell)):
            found = [cell] if outline.HEADING.search(cell["source"]) else [*found, cell]
        if cells.name(cell) == answer:
            break
    return found


def _html(cell: cells.Cell, homework: Homework) -> str:
    if cells.is_code(cell):
        return markup.as_code(cell["source"])
    Pictures(homework.support).attach(cell := cells.copy(cell))
    return markup.render(cell["source"], cell["attachments"])
