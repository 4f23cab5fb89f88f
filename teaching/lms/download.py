"""Split a download into each student's files, knowing the LMS by the files' names."""

import re
from dataclasses import dataclass, field
from pathlib import PurePosixPath

from teaching.lms.people import Person, plain
from teaching.submission.files import Entry

MOODLE = re.compile(
    r"(?:[^/]*/)*?(?P<stem>(?P<name>[^/]*?)_(?P<key>\d+)_assignsubmission_)"
    r"(?P<plugin>[a-z]+)(?P<joint>_/|/|_)(?P<file>.+)",
    re.S,
)
CANVAS = re.compile(
    r"(?:[^/]*/)?(?P<stem>(?P<name>[^/_]*)(?P<late>_LATE|_late)?_(?P<key>\d+)_"
    r"(?:\d+_|(?=(?:text|link)\.html$)))(?P<file>[^/]+)"
)


@dataclass
class Bundle:
    """One student's part of a download. A feedback file's name starts with `reply`."""

    person: Person
    reply: str = ""
    late: bool = False
    entries: list[Entry] = field(default_factory=list)


def split(entries: list[Entry], homework: str) -> tuple[str, list[Bundle], list[str]]:
    """The kind of download, its bundles, and the names of files that belong to nobody."""
    for kind, pattern in (("Moodle", MOODLE), ("Canvas", CANVAS)):
        found = [pattern.fullmatch(entry.name) for entry in entries]
        if 2 * sum(map(bool, found)) > len(entries):
            return kind, *_named(entries, found, kind)
    return "plain", *_plain(entries, homework)


def _named(
    entries: list[Entry], found: list[re.Match[str] | None], kind: str
) -> tuple[list[Bundle], list[str]]:
    bundles: dict[str, Bundle] = {}
    for entry, parts in zip(entries, found, strict=True):
        if parts:
            number, canvas = plain(parts["key"]), kind == "Canvas"
            key = f"{kind} {number}"
            bundle = bundles.setdefault(
                key, Bundle(Person(key, parts["name"], number=number * canvas))
            )
            bundle.reply = parts["stem"] if canvas else f"{parts['stem']}file{parts['joint']}"
            bundle.late |= canvas and bool(parts["late"])
            twin = any(other.name == parts["file"] for other in bundle.entries[:100])
            bundle.entries.append(
                entry._replace(name=f"{len(bundle.entries)}-" * twin + parts["file"])
            )
    strays = [entry.name for entry, parts in zip(entries, found, strict=True) if not parts]
    return list(bundles.values()), strays


def _plain(entries: list[Entry], homework: str) -> tuple[list[Bundle], list[str]]:
    """A folder or a file for each student, perhaps all inside one more folder."""
    paths = [PurePosixPath(entry.name).parts for entry in entries]
    inside = {path[1].lower() for path in paths if len(path) > 1}
    one_student = len(inside) <= 3 and inside & {homework, f"{homework}.ipynb"}
    if all(len(path) > 1 and path[0] == paths[0][0] for path in paths) and not one_student:
        paths = [path[1:] for path in paths]
    bundles: dict[str, Bundle] = {}
    strays = []
    for entry, (top, *rest) in zip(entries, paths, strict=True):
        stem = top if rest else re.sub(r"(?i)(\.ipynb.*|\.zip)$", "", top)
        if top.startswith((".", "/")) or (stem == top and not rest):
            strays.append(entry.name)
            continue
        name = re.sub(rf"(?i){re.escape(homework)}(?!\d)", "", stem).strip(" _-") or stem
        key = f"file {name}"
        bundle = bundles.setdefault(key, Bundle(Person(key, name.replace("_", " "), number=name)))
        bundle.entries.append(entry._replace(name="/".join(rest) or top))
    return list(bundles.values()), strays
