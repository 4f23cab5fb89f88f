"""Every edition of a homework that was ever released.

A student may hand in any of them, and its wording must not be taken for theirs. Editions are files
in source/.released/, and not rows in the gradebook, so that a fresh clone has them too. Each has a
file of its own, named after its content, so that two histories merge by copying.
"""

import json
from dataclasses import asdict, dataclass
from pathlib import Path

from teaching.course import cells
from teaching.course.disk import digest, write_whole
from teaching.course.errors import CourseError


@dataclass(frozen=True)
class Edition:
    title: str
    cells: list[cells.Cell]
    # It was found in release/ and not built here, so there may have been others before it.
    found: bool = False


def load(source: Path) -> list[Edition]:
    """The editions of the homework whose master is in this folder."""
    editions = []
    for path in sorted(_folder(source).glob("*.json")):
        try:
            editions.append(Edition(**json.loads(path.read_bytes())))
        except (ValueError, TypeError):
            raise CourseError(f"{path} is damaged. Restore it from a backup.") from None
    return editions


def remember(source: Path, release: Path, found: bool = False) -> None:
    """Add the notebooks in a release folder, unless they are known already."""
    for path in sorted(release.glob("*.ipynb")):
        try:
            edition = Edition(path.stem, essentials(cells.load(path)), found)
        except (ValueError, LookupError, TypeError):
            continue  # Nobody can have answered a file that is not a notebook.
        wording = [(cells.name(cell), cell["source"]) for cell in edition.cells]
        target = _folder(source) / f"{path.stem}-{digest(wording)}.json"
        if not target.exists():
            write_whole(target, json.dumps(asdict(edition), indent=1).encode() + b"\n")


def essentials(notebook: cells.Notebook) -> list[cells.Cell]:
    """What it takes to know each cell again."""
    kept = []
    for cell in notebook["cells"]:
        tags = {"grade_id": cells.name(cell), "solution": cells.is_answer(cell)}
        kept.append(cells.new(cell["cell_type"], cell["source"], nbgrader=tags))
        kept[-1]["id"] = cell.get("id")
    return kept


def _folder(source: Path) -> Path:
    return source.parent / ".released" / source.name
