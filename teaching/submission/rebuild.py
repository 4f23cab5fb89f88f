"""Put a student's cells into today's master. Each added cell follows the cell that it followed."""

import ast
import re
from collections import defaultdict
from dataclasses import dataclass

from teaching.course import cells, python
from teaching.course.cells import Cell, squeezed
from teaching.course.editions import Edition
from teaching.course.homework import Master
from teaching.submission.recognise import Found, Released, recogniser

TOP = -1  # The place of what comes before the master's first cell.
# The stub's `raise`, when the student's code follows it at the same depth.
LEFTOVER = re.compile(r"^([ \t]+)raise NotImplementedError\(\)[ \t]*\n(?=(?:\s*\n)?\1[^\s#])", re.M)


@dataclass
class Rebuilt:
    cells: list[Cell]
    repairs: list[str]
    never_got: set[str]  # The graded cells of questions that the student's edition did not have.
    editions: list[Edition]  # Those that the notebook could have started from.

    @property
    def own(self) -> list[Cell]:
        return list(filter(cells.is_students, self.cells))


def rebuild(found: list[Found], master: Master) -> Rebuilt:
    """The cells must have been through the master's recogniser."""
    return _Rebuilder(found, master).rebuild()


class _Rebuilder:
    def __init__(self, found: list[Found], master: Master):
        self.found, self.master = found, master
        self.release = master.release["cells"]
        self.places = [cell.place for cell in found if cell.place is not None]
        self.present = set(self.places)
        self.answers: dict[int, Found] = {}
        self.added: dict[int, list[Found]] = defaultdict(list)  # By the place that they follow.
        self.repairs: list[str] = []

    def rebuild(self) -> Rebuilt:
        self._sort()
        never_got = self._never_got()
        for place, cell in enumerate(self.release):
            is_open = cells.is_answer(cell) and place not in self.answers
            if is_open and cells.name(cell) not in never_got:
                self._look_nearby(place)
        if len(self.places) > len(self.present):
            self.repairs.append("merged a copied cell")
        elif self.places != sorted(self.places):
            self.repairs.append("put moved cells back in order")
        rebuilt = list(map(_added_cell, self.added[TOP]))
        for place, cell in enumerate(map(cells.copy, self.master.full["cells"])):
            if place in self.answers:
                self._fill_in(cell, self.answers[place])
            is_missing = place not in self.present and cells.name(cell) not in never_got
            if cells.is_test(cell) and is_missing:
                self.repairs.append("supplied a missing test")
            rebuilt += [cell, *map(_added_cell, self.added[place])]
        return Rebuilt(rebuilt, list(dict.fromkeys(self.repairs)), never_got, self._editions())

    def _editions(self) -> list[Edition]:
        """Those with the fewest given cells that the notebook lacks, or has in other words."""
        texts = {cell.text for cell in self.found}
        misses = [
            sum(squeezed(c["source"]) not in texts for c in edition.cells if not cells.is_answer(c))
            for edition in self.master.editions
        ]
        ranked = zip(self.master.editions, misses, strict=True)
        return [edition for edition, missed in ranked if missed == min(misses)]

    def _sort(self) -> None:
        """Go down the student's notebook, and keep whatever they wrote."""
        originals = self._originals()
        anchor = TOP
        for cell in self.found:
            place = cell.place
            is_original = place is not None and originals[place] is cell
            if cell.text and not cell.is_untouched:
                self._keep(cell, is_original, anchor)
            if place is not None and is_original and self._leads(place, anchor):
                anchor = place

    def _originals(self) -> dict[int, Found]:
        """A copy has its original's nbgrader id. The original is the one that is still in place."""
        best: dict[int, tuple[tuple[bool, bool], Found]] = {}
        previous = TOP
        for cell in self.found:
            if cell.place is None:
                continue
            claim = previous == cell.place - 1, self.release[cell.place].get("id") in cell.ids
            if cell.place not in best or claim > best[cell.place][0]:
                best[cell.place] = claim, cell
            previous = cell.place
        return {place: cell for place, (_, cell) in best.items()}

    def _leads(self, place: int, anchor: int) -> bool:
        """A test that was moved away from its answer takes no added cells with it."""
        if not cells.is_test(self.release[place]):
            return True
        skipped = [p for p in range(anchor + 1, place) if p in self.present]
        return place > anchor and not any(cells.is_answer(self.release[p]) for p in skipped)

    def _keep(self, cell: Found, is_original: bool, anchor: int) -> None:
        origin, place = cell.origin, cell.place
        if origin and not origin.is_answer:
            self._keep_what_was_typed_into(cell, origin, place if is_original else None, anchor)
        elif place is not None and is_original:
            self.answers[place] = cell
        elif place in self.answers and cell.text == self.answers[place].text:
            return
        elif place == anchor and place in self.answers and cell.kind == "markdown":
            first = self.answers[place]  # A written answer that goes on in a copy of its cell.
            first.source += f"\n\n{cell.source}"
            first.attachments = first.attachments | cell.attachments
        elif cell.text not in recogniser(self.master).stubs:
            self.added[anchor].append(cell)

    def _keep_what_was_typed_into(
        self, cell: Found, origin: Released, place: int | None, anchor: int
    ) -> None:
        """Outside JupyterLab nothing is locked, so an answer or an import may be in any cell."""
        is_test = place is not None and cells.is_test(self.release[place])
        if place is not None:
            self.repairs.append("restored an edited test" if is_test else "restored an edited cell")
            anchor = place - 1 if is_test else place
        typed = _typed_into(cell, origin, definitions_only=is_test)
        if typed.strip():
            self.added[anchor].append(Found(cell.kind, typed, cell.attachments))

    def _never_got(self) -> set[str]:
        """Questions of which the notebook has no trace, and that some edition did not have."""
        editions = self.master.editions
        unsure = not editions or any(edition.found for edition in editions)
        always = set(self.master.released)
        for edition in editions:
            always &= set(map(cells.name, edition.cells))
        place_of = {cells.name(cell): place for place, cell in enumerate(self.release)}
        parts: dict[str, set[str]] = defaultdict(set)
        for graded, answer in self.master.answer_of.items():
            if answer and (unsure or answer not in always):
                parts[answer] |= {answer, graded}
        never_got = set()
        for answer, names in parts.items():
            traces = {place_of[name] for name in names}
            if self._is_wording_of(place_of[answer] - 1, always, unsure):
                traces.add(place_of[answer] - 1)
            if not traces & self.present:
                never_got |= names
        return never_got

    def _is_wording_of(self, place: int, always: set[str], unsure: bool) -> bool:
        """Whether the cell above an answer came with it, as the question's wording."""
        if place == TOP:
            return False
        cell = self.release[place]
        if cells.is_code(cell) or cells.is_answer(cell):
            return False
        return unsure or cells.name(cell) not in always

    def _look_nearby(self, place: int) -> None:
        """An answer cell is missing or untouched, so look for the answer among the cells by it."""
        above = place - 1
        while above > TOP and above not in self.present and above not in self.answers:
            above -= 1
        kind = self.release[place]["cell_type"]
        near = [*self.added[above], *self.added[place]]
        picked = [cell for cell in near if cell.kind == kind]
        if kind == "code" and picked:
            self.answers[place] = Found(kind, picked[0].source)
            self.added[above], self.added[place] = [], [c for c in near if c is not picked[0]]
        elif kind == "markdown" and picked:
            pictures = {name: data for cell in picked for name, data in cell.attachments.items()}
            self.answers[place] = Found(kind, "\n\n".join(c.source for c in picked), pictures)
            for side in (above, place):
                self.added[side] = [cell for cell in self.added[side] if cell not in picked]
        elif kind == "markdown" and near:  # Prose must reach the marker, even from a code cell.
            self.answers[place] = Found(kind, "\n\n".join(f"```\n{c.source}\n```" for c in near))
        if place in self.answers:
            self.repairs.append("found an answer outside its cell")

    def _fill_in(self, cell: Cell, answer: Found) -> None:
        cell["metadata"].update(answered=True, strayed=answer.origin is None)
        if not cells.is_code(cell):
            cell.update(source=answer.source, attachments=answer.attachments)
            return
        code = answer.source
        if answer.kind != "code":
            code = re.sub(r"(?m)^```\w*$", "", code)
        cell["source"], leftovers = LEFTOVER.subn("", code)
        if leftovers:
            self.repairs.append("removed a leftover `raise`")


def _typed_into(cell: Found, origin: Released, definitions_only: bool) -> str:
    """What a cell of ours holds that no edition of it did."""
    statements = python.statements(cell.source) if cell.kind == "code" else None
    if statements is None:
        lines = cell.source.splitlines()
        return "\n".join(x for x in lines if not x.strip() or squeezed(x) not in origin.lines)
    new = [
        statement.text
        for statement in statements
        if statement.text not in origin.statements and not isinstance(statement.node, ast.Pass)
        if statement.binds or not definitions_only
    ]
    return "\n".join(new)


def _added_cell(found: Found) -> Cell:
    cell = cells.new(found.kind, found.source, added=True)
    if found.kind == "markdown":
        cell["attachments"] = found.attachments
    return cell
