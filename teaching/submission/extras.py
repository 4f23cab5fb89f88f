"""The files beside a notebook in which there may be work too. The marker is shown them all."""

import enum
import re
from dataclasses import dataclass, field
from pathlib import PurePosixPath

from teaching.course import cells
from teaching.course.cells import Cell
from teaching.course.disk import digest
from teaching.submission import markup, pictures

DOCUMENT = re.compile(r"(?i)\.(pdf|docx?|odt|pages|rtf|pptx?|odp|rar|7z|tar|gz|tgz)$")
TEXT = re.compile(r"(?i)\.(txt|md|tex|html?)$")
MOST_CHARACTERS = 100_000  # Of a script or a text that is shown.


class Kind(enum.Enum):
    DOCUMENT = enum.auto()  # A picture, a PDF or a text. We cannot tell what it answers.
    SCRIPT = enum.auto()
    MODULE = enum.auto()  # A script that the notebook imports, and so is graded with it.
    NOTEBOOK = enum.auto()
    CHECKPOINT = enum.auto()  # Only its answers to questions that the notebook leaves open.


@dataclass
class Extra:
    name: str
    kind: Kind
    cells: list[Cell] = field(default_factory=list)  # To show, and never to run.
    download: bytes = b""  # If it cannot be shown in a page.

    @property
    def digest(self) -> str:
        """Without its name, which an LMS may change."""
        return digest(self.download, [cell["source"] for cell in self.cells])

    @property
    def may_hold_prose(self) -> bool:
        if self.kind is Kind.CHECKPOINT:
            return not all(map(cells.is_code, self.cells))
        return self.kind is not Kind.MODULE

    @property
    def is_unreadable(self) -> bool:
        """Whether only a person can tell what is in it, as with a photo or a printout."""
        return bool(self.download) or any(cell.get("attachments") for cell in self.cells)

    def may_answer(self, answer: Cell, names: set[str]) -> bool:
        """Whether it sets one of the names that a question asks for, and not as `answer` does."""
        if self.kind is Kind.MODULE or not names:
            return False
        if self.kind is Kind.CHECKPOINT:
            return any(cells.name(cell) == cells.name(answer) for cell in self.cells)
        text = "\n".join(cell["source"] for cell in self.cells)
        name = rf"\b(?:{'|'.join(map(re.escape, sorted(names)))})\b"
        sets = re.compile(rf"\b(?:def|class) +{name}|{name}[\w, ]{{0,200}}=(?!=)")
        # A script that was exported from the notebook holds the same answer, and nothing new.
        return bool(sets.search(cells.squeezed(text).replace(cells.squeezed(answer["source"]), "")))


def from_file(name: str, shelf: pictures.Pictures, code: str) -> Extra | None:
    """What to make of a file that is not a notebook. `code` is the student's. Data gives None."""
    content, path = shelf.files[name], PurePosixPath(name)
    if pictures.SUFFIX.search(name) and (picture := shelf.as_cell(name)):
        return Extra(name, Kind.DOCUMENT, [picture])
    if pictures.SUFFIX.search(name) or DOCUMENT.search(name) or content.startswith(b"%PDF"):
        return Extra(name, Kind.DOCUMENT, download=content)
    if path.suffix.lower() == ".py":
        module = re.escape(path.stem)
        used = re.search(rf"(?m)^\s*(import|from|%run)\s.*\b{module}\b(?!\.(?!py))", code)
        is_module = used and "helpers" not in used[0]  # As in `from helpers.checks import hw1`.
        script = cells.new("code", content.decode(errors="replace")[:MOST_CHARACTERS])
        return Extra(name, Kind.MODULE if is_module else Kind.SCRIPT, [script])
    if TEXT.search(name):
        cell = cells.new("markdown", content.decode(errors="replace"))
        if path.suffix.lower().startswith(".htm"):
            cell["source"] = markup.without_scripts(cell["source"])
        shelf.attach(cell)
        cell["source"] = cell["source"][:MOST_CHARACTERS]
        return Extra(name, Kind.DOCUMENT, [cell])
    return None
