"""A notebook's questions, as its headings divide it."""

import functools
import re
from dataclasses import dataclass, field

from teaching.course import cells
from teaching.course.homework import Master

HEADING = re.compile(r"(?m)^(#{1,6}) +(.+?) *$")
FENCED = re.compile(r"(?ms)^```.*?^```")
# Such as "(2 + 2 points)", "[1.5 pts]", "(4 points, written)" and a closing ": 3 marks".
AMOUNT = r"(\d+(?:\.\d+)?(?: *\+ *\d+(?:\.\d+)?)*) *(?:points?|pts?|marks?)\b(?! each)"
POINTS = re.compile(
    rf"(?i) *[(\[](?:[^()\[\]\d]*[,;:] *)?{AMOUNT}[^()\[\]]*[)\]]| *[-–—:,·] +{AMOUNT}\.?$"
)


@dataclass
class Section:
    """A heading, and the graded cells from there to the next heading of its rank or above."""

    title: str
    rank: int
    promised: float | None  # The points that the heading states.
    parts: dict[str, float] = field(default_factory=dict)  # The points of each cell, by key.
    revisit: dict[str, str] = field(default_factory=dict)  # Its last "Builds on" line, by key.


def sections(master: Master) -> list[Section]:
    """Every heading in order, after one section for the whole notebook."""
    found = [Section(master.title, 0, None)]
    enclosing, revisit = list(found), ""
    for cell in master.release["cells"]:
        if cell["cell_type"] == "markdown" and not cells.is_answer(cell):
            for hashes, text in HEADING.findall(FENCED.sub("", cell["source"])):
                section = Section(POINTS.sub("", text), len(hashes), _promised(text))
                enclosing = [outer for outer in enclosing if outer.rank < section.rank]
                enclosing.append(section)
                found.append(section)
                if section.rank <= 2:
                    revisit = ""
            for line in re.findall(r"Builds on (.+?)\.?\*", cell["source"]):
                revisit = line
        if cells.is_graded(cell):
            for section in enclosing:
                section.parts[master.key(cell)] = cells.points(cell)
                section.revisit[master.key(cell)] = revisit
    return found


@functools.lru_cache(maxsize=10)
def questions(masters: tuple[Master, ...]) -> list[Section]:
    """Each graded cell once, under the nearest `#` or `##` heading above it."""
    found: list[Section] = []
    for master in masters:
        major = [section for section in sections(master) if section.rank <= 2]
        taken: set[str] = set()
        for section in reversed(major):  # A section comes after those that enclose it.
            section.parts = {key: n for key, n in section.parts.items() if key not in taken}
            taken |= section.parts.keys()
        found += [section for section in major if section.parts]
    return found


def _promised(heading: str) -> float | None:
    stated = POINTS.search(heading)
    if not stated:
        return None
    return sum(float(term) for term in (stated[1] or stated[2]).split("+"))
