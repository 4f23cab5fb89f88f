"""Which marks may be written into a sheet, and what became of the ones written before."""

import time
from collections import defaultdict
from dataclasses import dataclass, field

from teaching.gradebook.standing import Standing, Wait
from teaching.gradebook.store import Store
from teaching.gradebook.tables import Allowance, Export, Seat
from teaching.lms.formats import LMS
from teaching.lms.model import EXCUSED, Kind, Row, Sheet, as_csv, number
from teaching.lms.seating import current_deliveries


@dataclass
class Upload:
    """The file, and for the instructor a line on each student."""

    content: bytes = b""
    written: list[str] = field(default_factory=list)
    waiting: dict[Wait, list[str]] = field(default_factory=lambda: defaultdict(list))
    absent: list[str] = field(default_factory=list)
    missing: list[str] = field(default_factory=list)
    excused: list[str] = field(default_factory=list)
    to_exclude: list[str] = field(default_factory=list)  # Excused, in Moodle.
    locked: list[str] = field(default_factory=list)
    not_ours: list[str] = field(default_factory=list)
    capped: list[str] = field(default_factory=list)
    left_behind: list[str] = field(default_factory=list)  # Exported before, and no longer final.
    # Exported after the sheet was downloaded, so that it cannot say what the LMS holds now:
    unseen: list[str] = field(default_factory=list)
    unseen_and_changed: list[str] = field(default_factory=list)


class _History:
    """What we have written into each row."""

    def __init__(self, store: Store, homework: str, sheet: Sheet):
        self.sheet = sheet
        self.seats = {seat.key: seat for seat in store.all(Seat, homework=homework)}
        self.exports: dict[str, list[Export]] = defaultdict(list)
        for export in store.all(Export, homework=homework):
            self.exports[export.address].append(export)

    def address(self, row: Row) -> str:
        """A roster's rows can be sorted, so there a mark goes by its student."""
        return str(self.seats[row.key].student) if self.sheet.kind is Kind.NONE else row.key

    def who(self, row: Row) -> str:
        """As the LMS calls them, and as the gradebook does."""
        called = row.name or row.email or self.sheet.table.rows[row.line][0]
        student = self.seats[row.key].student
        return f"{called} ({student})" if student else called

    def of(self, row: Row) -> list[Export]:
        return self.exports[self.address(row)]

    def in_the_sheet(self, row: Row, points: float) -> Export | None:
        """The latest export of ours whose mark the row shows."""
        shown = number(row.mark)
        for export in reversed(self.of(row)):
            mark = export.share * (row.maximum or points) if export.mark is None else export.mark
            if shown is not None and abs(shown - mark) < 0.0051:
                return export
        return None


def reconcile(store: Store, homework: str, sheet: Sheet) -> list[str]:
    """Learn from a new sheet which exports arrived. Returns a line for each that did not."""
    history, missing = _History(store, homework, sheet), []
    points = store.gradebook.find_assignment(homework).max_score
    for row in sheet.rows:
        exports, arrived = history.of(row), history.in_the_sheet(row, points)
        if arrived:  # If an older mark of ours shows up after this, a person has put it back.
            for export in exports[: exports.index(arrived)]:
                store.db.delete(export)
        if not exports or exports[-1] is arrived or exports[-1].mark is None:
            continue
        if sheet.kind is not Kind.NONE and (arrived or not row.mark):
            shown = row.mark or "no mark"
            missing.append(f"{history.who(row)}: exported {exports[-1].mark:g}, sheet has {shown}")
    return missing


def fill_in(
    store: Store, homework: str, sheet: Sheet, everyone: dict[str, Standing], points: float
) -> Upload:
    """The marks are recorded as exported when the caller commits."""
    history, result, excused = _History(store, homework, sheet), Upload(), _excused(store, homework)
    marks: dict[Row, float | str] = {}
    for row in sheet.rows:
        who, standing = history.who(row), everyone.get(history.seats[row.key].holder or "")
        if row.is_excused:
            result.excused.append(who)
        elif excused & {history.seats[row.key].student, history.seats[row.key].holder}:
            result.excused.append(who)
            has_mark = row.mark not in ("", "-")
            if sheet.kind is Kind.MOODLE:  # It would take any word for a 0.
                result.to_exclude.append(f"{who}: it has {row.mark}" if has_mark else who)
            elif has_mark and not history.in_the_sheet(row, points):
                result.not_ours.append(f"{who}: the sheet has {row.mark}, and ours is {EXCUSED}")
            else:
                marks[row] = EXCUSED
        elif standing is None or standing.wait:
            if standing and standing.wait:
                result.waiting[standing.wait].append(who)
            elif row.says_handed_in:
                result.missing.append(who)
            else:
                result.absent.append(who)
            if history.in_the_sheet(row, points):
                result.left_behind.append(f"{who}: {row.mark}")
        else:
            share = standing.total / (points or 1)
            mark = _mark(row, who, share, points, sheet.kind, result)
            if _may_write(row, who, mark, history, points, result):
                marks[row] = mark
                _note_export(store, homework, sheet, row, mark, share, history, result)
    seated = {seat.holder for seat in history.seats.values()}
    for student, standing in everyone.items():
        if student not in seated and standing.wait:
            result.waiting[standing.wait].append(student)
    result.content = LMS[sheet.kind].upload(sheet, marks)
    return result


def _excused(store: Store, homework: str) -> set[str]:
    return {row.student for row in store.all(Allowance, homework=homework, excused=True)}


def marks_of_others(store: Store, homework: str, sheet: Sheet, points: float) -> dict[str, float]:
    """By the key of each row with a mark that this course did not write: that mark, in points."""
    history, found = _History(store, homework, sheet), {}
    for row in sheet.rows:
        if (mark := number(row.mark)) is not None and not history.in_the_sheet(row, points):
            found[row.key] = mark * points / row.maximum if row.maximum else mark
    return found


def _mark(row: Row, who: str, share: float, points: float, kind: Kind, result: Upload) -> float:
    mark = round(share * (row.maximum or points), 2)
    if kind is Kind.MOODLE and row.maximum and mark > row.maximum:  # Moodle would skip the row.
        result.capped.append(f"{who}: {mark:g} became {row.maximum:g}")
        return int(row.maximum * 100 + 1e-6) / 100
    return mark


def _may_write(
    row: Row, who: str, mark: float, history: _History, points: float, result: Upload
) -> bool:
    if row.locked:
        result.locked.append(f"{who}: ours is {mark:g}")
        return False
    if row.mark not in ("", "-") and not history.in_the_sheet(row, points):
        result.not_ours.append(f"{who}: the sheet has {row.mark}, and ours is {mark:g}")
        return False
    return True


def _note_export(
    store: Store,
    homework: str,
    sheet: Sheet,
    row: Row,
    mark: float,
    share: float,
    history: _History,
    result: Upload,
) -> None:
    who, exports = history.who(row), history.of(row)
    result.written.append(who)
    unseen = [e for e in exports if e.time > sheet.downloaded and e.mark is not None]
    if unseen and sheet.kind is not Kind.NONE and not number(row.mark) == mark == exports[-1].mark:
        changed = any(export.mark != mark and export.mark != number(row.mark) for export in unseen)
        (result.unseen_and_changed if changed else result.unseen).append(who)
    if exports and exports[-1].mark == mark:
        exports[-1].time = time.time()
    else:
        address = history.address(row)
        export = Export(homework=homework, address=address, mark=mark, share=share)
        export.time = time.time()
        store.db.add(export)


def without_a_sheet(
    store: Store, homework: str, everyone: dict[str, Standing], points: float
) -> Upload:
    result, deliveries = Upload(), current_deliveries(store, homework)
    lines = [["Student", "Name", f"{homework} (of {points:g})", "Handed in as"]]
    excused = _excused(store, homework)
    for student, standing in everyone.items():
        if student in excused:
            mark = EXCUSED
            result.excused.append(student)
        elif standing.wait:
            mark = ""
            result.waiting[standing.wait].append(student)
        else:
            mark = f"{standing.total:.2f}"
            result.written.append(student)
        label = deliveries[student].label if student in deliveries else student
        lines.append([student, standing.name, mark, label])
    result.content = as_csv(lines)
    return result
