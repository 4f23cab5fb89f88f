"""Know a notebook, and each of its cells, by content rather than by name."""

import difflib
import json
from dataclasses import dataclass, field
from typing import Any

from teaching.course import cells
from teaching.submission import inert
from teaching.submission.files import Held

MOST_CELLS = 2000


@dataclass
class Found:
    """A cell of the student's. `place` is the index of the released cell that it is, if any."""

    kind: str
    source: str
    labels: tuple[str, ...] = ()  # Its nbgrader id and its own ids, as far as they survive.
    attachments: dict[str, Any] = field(default_factory=dict)
    place: int | None = None


def squeezed(text: str) -> str:
    return " ".join(text.split())


def parse(name: str, content: bytes) -> list[Found]:
    """A notebook's cells. This asks less than nbformat does, since editors bend the format."""
    try:
        listed = json.loads(content)["cells"]
        if len(listed) > MOST_CELLS:
            raise Held(f"{name} has over {MOST_CELLS} cells")
        return [_cell(cell) for cell in listed]
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        problem = "is cut short or is not a notebook" if content.strip() else "is empty"
        raise Held(f"{name} {problem}") from None


def _cell(cell: dict[str, Any]) -> Found:
    metadata = cell.get("metadata") or {}
    labels = (metadata.get("nbgrader") or {}).get("grade_id"), cell.get("id"), metadata.get("id")
    source = "".join(cell.get("source") or "").replace("\r\n", "\n")
    return Found(
        "code" if cell.get("cell_type") == "code" else "markdown",
        source,
        tuple(label for label in labels if isinstance(label, str)),
        inert.attachments(cell.get("attachments")),
    )


def match(found: list[Found], release: list[cells.Cell]) -> float:
    """Set each cell's place, and return the share of the release that is recognised."""
    by_label = {
        key: i for i, c in enumerate(release) for key in (c.get("id"), cells.name(c)) if key
    }
    fixed = {i: squeezed(c["source"]) for i, c in enumerate(release) if not cells.is_answer(c)}
    last = -1
    for cell in found:
        cell.place = next((by_label[key] for key in cell.labels if key in by_label), None)
        if cell.place is None:
            twins = [i for i, text in fixed.items() if text and text == squeezed(cell.source)]
            cell.place = next((i for i in twins if i > last), twins[0] if twins else None)
        last = last if cell.place is None else cell.place
    placed = {cell.place for cell in found}
    for cell in (cell for cell in found if cell.place is None):
        for i in (i for i in fixed if i not in placed and release[i]["cell_type"] == cell.kind):
            if _alike(cell.source, fixed[i], 0.8):
                cell.place = i
                placed.add(i)
                break
    # Another homework may use the same ids. Its questions, though, will read differently.
    prose = {i for i in fixed if release[i]["cell_type"] == "markdown"}
    agree = {c.place for c in found if c.place in prose and _alike(c.source, fixed[c.place], 0.4)}
    return (len(placed - {None}) - 4 * len(placed & prose - agree)) / len(release)


def _alike(text: str, released: str, least: float) -> bool:
    """Whether `text` holds at least this share of the released words, in order."""
    wanted = released.split()[:400]
    blocks = difflib.SequenceMatcher(None, wanted, text.split()[:800]).get_matching_blocks()
    return sum(block.size for block in blocks) >= least * len(wanted)
