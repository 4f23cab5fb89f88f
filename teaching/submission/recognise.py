"""Know a notebook, and each of its cells, from the editions that were released."""

import difflib
import functools
import json
import re
from dataclasses import dataclass, field
from typing import Any

from nbformat import from_dict
from nbgrader.utils import compute_checksum

from teaching.course import cells, python
from teaching.course.cells import squeezed
from teaching.course.homework import Master
from teaching.submission.files import Held

MOST_CELLS = 2000
RECOGNISED = 0.25  # The share of its cells by which a homework is known.


@dataclass(eq=False)
class Released:
    """One cell of the master, in every wording that it was released in."""

    kind: str
    is_answer: bool
    place: int | None  # Its index in today's release. None if it has been taken out.
    sources: list[str] = field(default_factory=list)

    @functools.cached_property
    def texts(self) -> set[str]:
        return set(map(squeezed, self.sources))

    @functools.cached_property
    def lines(self) -> set[str]:
        return {squeezed(line) for source in self.sources for line in source.splitlines()}

    @functools.cached_property
    def statements(self) -> set[str]:
        return {s.text for source in self.sources for s in python.statements(source) or ()}


@dataclass(eq=False)
class Found:
    """A cell of a notebook that was handed in."""

    kind: str
    source: str
    attachments: dict[str, Any] = field(default_factory=dict)
    tags: dict[str, Any] = field(default_factory=dict)  # nbgrader's, if they survive.
    ids: tuple[str, ...] = ()  # Jupyter's and Colab's.
    origin: Released | None = None

    @property
    def place(self) -> int | None:
        return self.origin.place if self.origin else None

    @functools.cached_property
    def text(self) -> str:
        return squeezed(self.source)

    @property
    def is_untouched(self) -> bool:
        """Whether it is as we released it. The checksum tells even of an edition we have lost."""
        if self.origin and self.text in self.origin.texts:
            return not (self.origin.is_answer and self.attachments)
        if "checksum" not in self.tags:
            return False
        cell = cells.new(self.kind, self.source, nbgrader=self.tags)
        try:
            return compute_checksum(from_dict(cell)) == self.tags["checksum"]
        except (LookupError, TypeError, ValueError):
            return False


def parse(name: str, content: bytes) -> list[Found]:
    """A notebook's cells. This asks less than nbformat does, since editors bend the format."""
    try:
        listed = json.loads(content)["cells"]
        if len(listed) > MOST_CELLS:
            raise Held(f"{name} has over {MOST_CELLS} cells")
        return [_found(cell) for cell in listed]
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        problem = "is cut short or is not a notebook" if content.strip() else "is empty"
        raise Held(f"{name} {problem}") from None


def salvage(content: bytes) -> list[Found]:
    """The whole cells at the start of a notebook that was cut short."""
    text, found = content.decode(errors="replace"), list[Found]()
    gap = re.search(r'"cells"\s*:\s*\[\s*', text)
    while gap and len(found) < MOST_CELLS:
        try:
            cell, end = json.JSONDecoder().raw_decode(text, gap.end())
            found.append(_found(cell))
        except (ValueError, TypeError, AttributeError, RecursionError):
            break
        gap = re.compile(r"\s*,\s*").match(text, end)
    return found


def _found(cell: dict[str, Any]) -> Found:
    metadata = cell.get("metadata") or {}
    source = "".join(cell.get("source") or "").replace("\r\n", "\n")
    attachments = cell.get("attachments")
    return Found(
        "code" if cell.get("cell_type") == "code" else "markdown",
        source.encode(errors="replace").decode(),  # Half a character would break every page.
        attachments if isinstance(attachments, dict) else {},
        dict(metadata.get("nbgrader") or {}),
        tuple(label for label in (cell.get("id"), metadata.get("id")) if isinstance(label, str)),
    )


class Recogniser:
    """All that was ever released of one master."""

    def __init__(self, master: Master):
        self.by_name: dict[str, Released] = {}
        self.by_id: dict[str, Released] = {}
        self.all: list[Released] = []
        for place, cell in enumerate(master.release["cells"]):
            self._add(cell, Released(cell["cell_type"], cells.is_answer(cell), place))
        for edition in master.editions:
            for cell in edition.cells:
                self._add(cell, self._same_cell(cell))
        sizes = [len(edition.cells) for edition in master.editions]
        self.size = min([len(master.release["cells"]), *sizes])
        self.fixed = [released for released in self.all if not released.is_answer]
        self.stubs = {text for r in self.all if r.is_answer for text in r.texts}

    def _add(self, cell: cells.Cell, released: Released) -> None:
        if not released.sources:
            self.all.append(released)
        released.sources.append(cell["source"])
        if cells.name(cell):
            self.by_name.setdefault(cells.name(cell), released)
        if cell.get("id"):
            self.by_id.setdefault(cell["id"], released)

    def _same_cell(self, cell: cells.Cell) -> Released:
        """What a cell of an earlier edition has become."""
        known = self.by_name.get(cells.name(cell)) or self.by_id.get(cell.get("id") or "")
        if known is None and not cells.is_answer(cell):
            known = next((r for r in self.all if cell["source"] in r.sources), None)
        return known or Released(cell["cell_type"], cells.is_answer(cell), None)

    def recognise(self, found: list[Found]) -> bool:
        """Set each cell's origin, and say whether the notebook is this homework."""
        labelled = [cell for cell in found if cell.tags.get("locked")]
        if len(labelled) > len(found) / 3 and not any(map(self._by_label, labelled)):
            return False  # Its labels have survived, and are those of another homework.
        last = -1
        for cell in found:
            cell.origin = self._by_label(cell) or self._by_text(cell, last)
            if cell.place is not None:
                last = cell.place
        present = {cell.origin for cell in found if cell.origin}
        for cell in found:
            if cell.origin is None and (edited := self._edited_from(cell, present)):
                cell.origin = edited
                present.add(edited)
        # Another homework may use the same ids. Its questions, though, will read differently.
        questions = {r for r in present if r.kind == "markdown" and not r.is_answer}
        agreeing = {c.origin for c in found if c.origin in questions and _holds(c, c.origin, 0.4)}
        return len(present) - 4 * len(questions - agreeing) >= RECOGNISED * self.size

    def _by_label(self, cell: Found) -> Released | None:
        name = cell.tags.get("grade_id")
        if isinstance(name, str) and name in self.by_name:
            return self.by_name[name]
        return next((self.by_id[label] for label in cell.ids if label in self.by_id), None)

    def _by_text(self, cell: Found, last: int) -> Released | None:
        """Of several cells with this very text, the next one in order."""
        twins = [released for released in self.fixed if cell.text and cell.text in released.texts]
        later = [twin for twin in twins if twin.place is not None and twin.place > last]
        return next(iter(later or twins), None)

    def _edited_from(self, cell: Found, present: set[Released]) -> Released | None:
        """A cell that lost its labels and was also typed into still holds most of its words."""
        for released in self.fixed:
            fits = released not in present and released.kind == cell.kind
            if fits and _holds(cell, released, 0.8):
                return released
        return None


@functools.lru_cache(maxsize=50)
def recogniser(master: Master) -> Recogniser:
    return Recogniser(master)


def _holds(cell: Found, released: Released, least: float) -> bool:
    """Whether the cell holds this share of the words of one released wording, in order."""
    if cell.text in released.texts:
        return True
    words = cell.source.split()[:800]
    for text in filter(None, released.texts):
        wanted = text.split()[:400]
        if len(words) >= least * len(wanted):
            blocks = difflib.SequenceMatcher(None, wanted, words).get_matching_blocks()
            if sum(block.size for block in blocks) >= least * len(wanted):
                return True
    return False
