"""Bring a download and a sheet in, and record what they said."""

import contextlib
import dataclasses
import time
import zipfile
from collections import defaultdict
from datetime import timedelta
from pathlib import Path

from helpers.tables import MOST_BYTES
from teaching.course import cells, editions
from teaching.course.errors import CourseError
from teaching.gradebook.store import Store
from teaching.gradebook.tables import Delivery, Intake, SavedSheet
from teaching.lms import formats, roster, upload
from teaching.lms.model import Bundle, Kind, Options, Sheet, kind_of
from teaching.lms.people import People
from teaching.lms.seating import Seating, current_deliveries
from teaching.lms.unpack import News, Unpacker
from teaching.submission import files
from teaching.submission.recognise import parse
from teaching.submission.work import is_notebook

MOST_ENTRIES = 200_000
ONE_SITTING = 3600  # Seconds, within which a zip and a sheet count as downloaded together.
TIME_ZONES = timedelta(hours=26)  # Two teachers' sheets may differ by this much for one moment.


def intake(
    store: Store,
    homework: str,
    download: Path | None,
    sheet_path: Path | None,
    options: Options,
    force: bool = False,
) -> News:
    """Everything is read and checked before anything changes."""
    news, saved = News(), None
    try:
        sheet = formats.current_sheet(store, homework)
    except CourseError:  # One that format 1 took may be unclear today. A new one replaces it.
        if not sheet_path:
            raise
        sheet = None
    made = download.stat().st_mtime if download else 0
    is_fresh = not sheet or made > sheet.downloaded
    if sheet_path:
        given, saved = _read_sheet(store, homework, sheet_path, options)
        if not force and sheet and _is_older(store, given, saved, sheet):
            news.old_sheet, saved = [sheet_path.name], None
        else:
            sheet, is_fresh = given, is_fresh and made > given.downloaded - ONE_SITTING
    with contextlib.ExitStack() as stack:
        bundles: list[Bundle] = []
        if download:
            entries = _entries(download, stack)
            bundles = formats.split(entries, homework, sheet, options.lms)
            used = {entry.open for bundle in bundles for entry in bundle.entries}
            news.strays = [entry.name for entry in entries if entry.open not in used]
            if not force:
                _check_homework(store, homework, bundles, download)
        if sheet and (download or not force):
            _check_pair(store, homework, sheet, bundles)
        given_names = " and ".join(path.name for path in (download, sheet_path) if path)
        store.db.add(row := Intake(homework=homework, files=given_names))
        store.db.flush()
        if saved:
            _save_sheet(store, saved, row.id)
        seating = Seating(store, homework, sheet, People(store, row.id))
        if sheet:  # Work that is here already finds its rows first.
            seating.settle(fresh_sheet=saved is not None and not bundles)
        Unpacker(seating, row.id, force, is_fresh, news).unpack(bundles)
    seating.settle(fresh_sheet=saved is not None)
    if sheet and saved:
        news.not_arrived = upload.reconcile(store, homework, sheet)
    if not store.all(SavedSheet, intake=row.id) and not store.all(Delivery, intake=row.id):
        store.db.delete(row)  # There is nothing to undo.
    store.commit()
    return news


def _read_sheet(
    store: Store, homework: str, path: Path, options: Options
) -> tuple[Sheet, SavedSheet]:
    with path.open("rb") as file:
        content = file.read(MOST_BYTES + 1)
    earlier, sheet = store.all(SavedSheet, homework=homework), None
    if options == Options() and earlier:  # Columns that were named once need not be named again.
        remembered = dataclasses.replace(Options(**earlier[-1].options), encoding=None, lms=None)
        with contextlib.suppress(CourseError):
            sheet, options = (
                formats.read_sheet(content, path.name, homework, remembered),
                remembered,
            )
    sheet = sheet or formats.read_sheet(content, path.name, homework, options)
    formats.require_sure_names(sheet, options)
    # A copy of a file is no fresher than the file was.
    times = [other.downloaded for other in earlier if other.content == content]
    sheet.downloaded = min([path.stat().st_mtime, time.time(), *times])
    saved = SavedSheet(homework=homework, name=path.name, content=content)
    saved.options, saved.downloaded = dataclasses.asdict(options), sheet.downloaded
    return sheet, saved


def _save_sheet(store: Store, saved: SavedSheet, intake_id: int) -> None:
    earlier = store.all(SavedSheet, homework=saved.homework)
    if not earlier or (earlier[-1].content, earlier[-1].options) != (saved.content, saved.options):
        saved.intake = intake_id
        store.db.add(saved)


def _is_older(store: Store, given: Sheet, saved: SavedSheet, current: Sheet) -> bool:
    """Whether an LMS wrote this sheet before the one that we have of the same assignment."""
    rows = {row.key: row for row in current.rows}
    pairs = [(row, rows[row.key]) for row in given.rows if row.key in rows]
    if given.kind is Kind.NONE or not pairs:
        return False
    if given.kind is Kind.CANVAS and pairs[0][0].receipt != pairs[0][1].receipt:
        return False
    earlier, later = given.downloaded < current.downloaded, False
    for new, old in pairs:
        for new_time, old_time in zip(new.times, old.times, strict=True):
            later |= bool(new_time and (not old_time or new_time > old_time))
            earlier |= bool(new_time and old_time and new_time < old_time - TIME_ZONES)
    is_same_file = store.all(SavedSheet, homework=saved.homework)[-1].content == saved.content
    return earlier and not later and not is_same_file


def _entries(download: Path, stack: contextlib.ExitStack) -> list[files.Entry]:
    if download.is_dir():
        entries = list(files.in_folder(download))
    elif zipfile.is_zipfile(download):
        try:
            entries = list(files.in_zip(stack.enter_context(zipfile.ZipFile(download))))
        except files.DAMAGED as error:
            raise CourseError(f"{download} is damaged ({error}). Download it again.") from None
    else:
        raise CourseError(f"{download} is neither a folder nor a whole zip file.")
    if not 0 < len(entries) <= MOST_ENTRIES:
        raise CourseError(f"{download} has {len(entries):,} files. It needs 1 to {MOST_ENTRIES:,}.")
    return entries


def _check_homework(store: Store, homework: str, bundles: list[Bundle], download: Path) -> None:
    """One student may hand in the wrong notebook. If all of them did, it is the wrong download."""
    owner: dict[str, set[str]] = defaultdict(set)  # The homeworks that have a cell of each id.
    for name in store.course.homework():
        for edition in editions.load(store.course.folder("source", name)):
            for cell in filter(cells.name, edition.cells):
                owner[cells.name(cell)].add(name)
    found: list[str] = []
    for bundle in bundles[:20]:
        homeworks = {name for cell in _cell_ids(bundle) for name in owner.get(cell, ())}
        if homework in homeworks:
            return
        found += sorted(homeworks)[:1]
    if found and 2 * len(found) > len(bundles[:20]):
        raise CourseError(
            f"{download.name} holds {found[0]}, not {homework}, so nothing was changed. "
            "To take it in anyway, add --force."
        )


def _cell_ids(bundle: Bundle) -> list[str]:
    found = []
    with contextlib.suppress(files.Held):
        for name, content in files.read(bundle.entries).items():
            if is_notebook(name):
                found += [str(cell.tags.get("grade_id")) for cell in parse(name, content)]
    return found


def _check_pair(store: Store, homework: str, sheet: Sheet, bundles: list[Bundle]) -> None:
    arrivals: list[Bundle | Delivery] = [*(bundles or current_deliveries(store, homework).values())]
    work = {a.key: a.label for a in arrivals if kind_of(a.key) is not Kind.NONE}
    kinds = {kind_of(key) for key in work}
    if sheet.kind is Kind.NONE or not work:
        return
    if sheet.kind not in kinds:
        raise CourseError(
            f"The download is from {min(kinds).title()}, but the sheet from {sheet.kind.title()}."
        )
    named = {key: label for key, label in work.items() if " anon " not in key}
    if not named or formats.LMS[sheet.kind].owners(sheet, named):
        return
    # One or two strangers may just have enrolled late.
    listed, keys = roster.index(sheet), {row.key for row in sheet.rows}
    if len(named) > 2 or named.keys() & keys or any(map(listed.find, named.values())):
        raise CourseError(
            f"Nobody in the download is on the sheet, {sheet.table.name}. Are both from one "
            "assignment? Give the download together with its own sheet."
        )
