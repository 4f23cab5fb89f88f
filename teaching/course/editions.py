"""Every edition of a homework that was ever released.

A student may hand in any of them, and its wording must not be taken for theirs. Editions are files
in source/.released/, and not rows in the gradebook, so that a fresh clone has them too. Each has a
file of its own, named after its content, so that two histories merge by copying.
"""

import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, replace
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
    tests: dict[str, str] = field(default_factory=dict)  # With their hidden parts, as last built.


def load(source: Path) -> list[Edition]:
    """The editions of the homework whose master is in this folder."""
    editions = []
    for path in sorted(_folder(source).glob("*.json")):
        try:
            editions.append(Edition(**json.loads(path.read_bytes())))
        except (ValueError, TypeError):
            raise CourseError(f"{path} is damaged. Restore it from a backup.") from None
    return editions


def remember(
    source: Path, release: Path, built: Mapping[str, cells.Notebook] | None = None
) -> None:
    """Add the notebooks in a release folder. If they were just `built`, that has their tests."""
    known = {_file_name(edition): edition for edition in load(source)}
    for path in sorted(release.glob("*.ipynb")):
        try:
            edition = Edition(path.stem, essentials(cells.load(path)), found=built is None)
        except (ValueError, LookupError, TypeError):
            continue  # Nobody can have answered a file that is not a notebook.
        name = _file_name(edition)
        edition = known.get(name, edition)
        if built:
            tests = filter(cells.is_test, built[path.stem]["cells"])
            edition = replace(edition, tests={cells.name(cell): cell["source"] for cell in tests})
        if edition != known.get(name):
            text = json.dumps(asdict(edition), indent=1)
            write_whole(_folder(source) / name, f"{text}\n".encode())


def _file_name(edition: Edition) -> str:
    wording = [(cells.name(cell), cell["source"]) for cell in edition.cells]
    return f"{edition.title}-{digest(wording)}.json"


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
