"""Write a copy of the course, or bring one up to date. A file that someone changed always stays.

Each copy has a list of the files that were written into it, with their digests. That is how an
old file of ours is told from an edit.
"""

import hashlib
import importlib.util
import json
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from teaching.course.disk import write_whole
from teaching.course.errors import CourseError

PACKAGE = Path(__file__).parent.parent
# A wheel carries the course inside this package. A checkout has it alongside.
SHIPPED = PACKAGE / "bundle" if (PACKAGE / "bundle").is_dir() else PACKAGE.parent
WRITTEN = "notebooks source docs nbgrader_config.py CHANGELOG.md LICENSE .gitignore"
BUILT = "release solutions"
LIST = ".course-files.json"
# Format 1 kept no list. These are the files that it wrote.
FORMAT_1 = Path(__file__).with_name("format-1.json")


@dataclass
class Outcome:
    added: list[str] = field(default_factory=list)
    replaced: list[str] = field(default_factory=list)
    kept: list[str] = field(default_factory=list)  # They differ from ours, by somebody's edit.
    deleted: list[str] = field(default_factory=list)  # By somebody, and not brought back.


def init(folder: Path) -> Outcome:
    """An instructor's copy. It only adds files."""
    parts = {name: SHIPPED / name for name in f"{WRITTEN} {BUILT}".split()}
    return _copy(parts, folder, replace=False, restore=True)


def update(folder: Path) -> Outcome:
    """An instructor's copy, apart from the folders that `course build` writes."""
    if folder.resolve() == SHIPPED.resolve():
        return Outcome()  # A checkout is the installed version.
    parts = {name: SHIPPED / name for name in WRITTEN.split()}
    return _copy(parts, folder, replace=True, restore=False)


def hand_out(course: Path, release: Path, folder: Path) -> Outcome:
    """The students' copy of a course."""
    if any((folder / name).exists() for name in ("source", "solutions", "gradebook.db")):
        raise CourseError(f"{folder} holds an instructor's files. Choose another folder.")
    helpers = importlib.util.find_spec("helpers")
    assert helpers and helpers.origin
    parts = {
        "notebooks": course / "notebooks",
        "release": release,
        "helpers": Path(helpers.origin).parent,
        "constraints.txt": SHIPPED / "requirements.txt",
        "LICENSE": SHIPPED / "LICENSE",
        ".": PACKAGE / "templates" / "students",
    }
    return _copy(parts, folder, replace=True, restore=True)


def _copy(parts: dict[str, Path], folder: Path, replace: bool, restore: bool) -> Outcome:
    before, after, outcome = _written(folder), {}, Outcome()
    for part, top in parts.items():
        for source, name in _files(top, Path(part)):
            target, content = folder / name, source.read_bytes()
            ours, theirs, last = _digest(content), _digest_of(target), before.pop(name, None)
            after[name] = ours
            if theirs == ours or (theirs and "/.released/" in name):
                continue
            if not target.exists() and (restore or not last):
                outcome.added.append(name)
                write_whole(target, content)
            elif replace and theirs and theirs == last:
                outcome.replaced.append(name)
                write_whole(target, content)
            elif target.exists():
                outcome.kept.append(name)
                after[name] = last or ours
            else:
                outcome.deleted.append(name)
    for name, last in before.items():  # A file that has since been withdrawn must not stay out.
        is_handed_out = name.startswith("release/") and "release" in parts and ".." not in name
        if replace and is_handed_out and _digest_of(folder / name) == last:
            (folder / name).unlink()
    write_whole(folder / LIST, json.dumps(after, indent=1, sort_keys=True).encode())
    return outcome


def _written(folder: Path) -> dict[str, str]:
    """By name, the digest that each file had when we wrote it."""
    if not (folder / LIST).is_file():
        return json.loads(FORMAT_1.read_bytes())
    try:
        return dict(json.loads((folder / LIST).read_bytes()))
    except (ValueError, TypeError):
        raise CourseError(f"{folder / LIST} is damaged. Delete it, and try again.") from None


def _digest(content: bytes) -> str:
    """Git on Windows may have changed the line endings, which is nobody's edit."""
    return hashlib.sha256(content.replace(b"\r\n", b"\n")).hexdigest()[:16]


def _digest_of(path: Path) -> str | None:
    return _digest(path.read_bytes()) if path.is_file() else None


def _files(path: Path, name: Path) -> Iterator[tuple[Path, str]]:
    if path.is_file():
        yield path, name.as_posix()
    elif path.is_dir():
        for child in sorted(path.iterdir()):
            hidden = child.name.startswith(".") and child.name != ".released"
            if not hidden and child.name not in ("__pycache__", "uploads"):
                yield from _files(child, name / child.name)
