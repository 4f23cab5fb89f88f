"""What a marker is shown of one student's work. It comes from autograded/, which is safe HTML."""

import html
import re
from dataclasses import dataclass, field
from pathlib import Path

from markupsafe import Markup

from teaching.course import cells
from teaching.course.disk import digest
from teaching.marking.questions import Question
from teaching.submission import markup
from teaching.submission.view import ALIGNMENT, EXTRA, NOTICE, SAFE
from teaching.submission.work import SENTENCE, Work

MISSING = cells.new("markdown", "*Its graded copy is missing. Run `course grade`.*")


@dataclass
class Answer:
    own: list[cells.Cell]  # The answer, and the cells that were added beside it.
    elsewhere: list[cells.Cell] = field(default_factory=list)  # Other added cells, other files.
    documents: list[Path] = field(default_factory=list)
    whole: list[cells.Cell] = field(default_factory=list)

    @property
    def text(self) -> str:
        return "\n\n".join(_text(cell) for cell in self.own if not cells.is_test(cell)).strip()

    @property
    def content(self) -> str:
        """The same for two answers only if a marker would see no difference."""
        shown = [(_spacing_aside(cell), cell.get("outputs")) for cell in self.own + self.elsewhere]
        return digest(shown, *map(Path.read_bytes, self.documents))


def read(graded: Path, question: Question) -> Answer:
    """`graded` is the student's folder in autograded/."""
    title = question.master.title
    try:
        listed = cells.load(graded / f"{title}.ipynb")["cells"]
        listed = [cell for cell in listed if NOTICE not in cell["metadata"]]
        work = Work(question.master, [cell for cell in listed if EXTRA not in cell["metadata"]])
        section = work.section(question.answer, question.name)
    except (OSError, ValueError):
        return Answer([MISSING])
    own = [cell for cell in section if cells.is_students(cell)]
    if not question.is_written:
        own.append(work.cell(question.name))  # For what the test said.
    answer = Answer(own, [cell for cell in listed if EXTRA in cell["metadata"]], whole=listed)
    answer.documents = sorted((graded / "handed-in").glob(f"{title}-*"))
    if question.is_written:
        first = next((k for k, cell in enumerate(work.cells) if cells.is_answer(cell)), 0)
        names = [cell for cell in work.cells[:first] if len(_text(cell)) < SENTENCE]
        hidden = set(map(id, own + names))
        answer.elsewhere[:0] = [cell for cell in work.strays() if id(cell) not in hidden]
    return answer


def as_html(listed: list[cells.Cell], hide: list[str]) -> str:
    return without_names("".join(map(_html, listed)), hide)


def without_names(page: str, names: list[str]) -> str:
    """Only whole names are taken out, in either order: one word of a name may be just a word."""
    spellings = [re.findall(r"[^\W_]+", name) for name in names]
    patterns = [
        r"[\s_.,@'-]*".join(order) for w in spellings if _is_telling(w) for order in (w, w[::-1])
    ]
    name = re.compile(rf"(?i)(<[^>]*>)|(?<![^\W_])(?:{'|'.join(patterns) or '(?!)'})(?![^\W_])")
    return name.sub(lambda found: found[1] or "[name]", page)


def _is_telling(words: list[str]) -> bool:
    return len(words) > 1 or bool(words and re.search(r"\d{5}", words[0]))


def _html(cell: cells.Cell) -> str:
    if not cells.is_code(cell):
        source = cell["source"]
        return source.replace(ALIGNMENT, "") if source.startswith(SAFE) else markup.render(source)
    parts = [] if cells.is_test(cell) else [markup.as_code(cell["source"])]
    for output in cell.get("outputs", []):
        if picture := output.get("data", {}).get("image/png"):
            address = html.escape(f"data:image/png;base64,{picture}")
            parts.append(f'<img src="{address}" alt="A figure that this cell drew">')
        elif text := "".join(output.get("text") or output.get("evalue") or ""):
            parts.append(f"<samp>{html.escape(text)}</samp>")
    return "".join(parts)


def _text(cell: cells.Cell) -> str:
    return cell["source"] if cells.is_code(cell) else Markup(_html(cell)).striptags()


def _spacing_aside(cell: cells.Cell) -> str:
    """Spacing matters in code, and not in prose."""
    source = cell["source"]
    return source.strip() if cells.is_code(cell) else cells.squeezed(source.replace("&#10;", " "))
