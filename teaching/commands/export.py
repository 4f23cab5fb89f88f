"""`course export`, and the feedback that nbgrader's exchange returns."""

import fnmatch
import html
import itertools
import re
import shutil
import zipfile
from pathlib import Path

from teaching.commands.build import build_if_stale
from teaching.commands.grade import recount
from teaching.commands.table import MISSING, Summary, console
from teaching.course.disk import write_whole
from teaching.course.errors import CourseError
from teaching.course.folder import Course
from teaching.course.homework import Homework
from teaching.gradebook import masters
from teaching.gradebook.standing import Standing, Wait, standings
from teaching.gradebook.store import Store, open_store
from teaching.gradebook.tables import Seat
from teaching.lms import upload
from teaching.lms.formats import LMS
from teaching.lms.intake import intake
from teaching.lms.model import Kind, Options, Sheet, as_csv, kind_of
from teaching.lms.seating import current_deliveries
from teaching.reports.copies import Comparison, Texts, texts
from teaching.reports.feedback import Feedback
from teaching.reports.report import report
from teaching.submission.files import RECEIPT
from teaching.submission.work import assemble

FILES = ("grades.csv", "feedback.zip", "report.html", "similar.csv", "by-hand")
# Feedback on such work would be a free trial of the hidden tests, or about other files.
NO_FEEDBACK = (Wait.UNGRADED, Wait.STALE, Wait.DRAFT, Wait.GONE, Wait.OUTDATED, Wait.STATUS)


def export(course: Course, name: str, out: Path, sheet_path: Path | None = None) -> None:
    course.homework(name)
    summary = Summary(name)
    with open_store(course) as store:
        build_if_stale(store, name)
        if sheet_path:
            news = intake(store, name, None, sheet_path, Options())
            summary.row("Older than the sheet that we have, so ignored", news.old_sheet)
            summary.row("Exported before, but did not arrive", news.not_arrived)
        sheet = recount(store, name)
        homework, everyone = _standings(store, name)
        if sheet:
            result = upload.fill_in(store, name, sheet, everyone, homework.points)
        else:
            result = upload.without_a_sheet(store, name, everyone, homework.points)
        store.commit()  # Better a mark recorded that was never written, than the other way round.
        handed_in = [s for s in everyone.values() if s.wait not in NO_FEEDBACK]
        _make_room(out, name, summary)
        (out / "grades.csv").unlink(missing_ok=True)  # After a kill, no old one looks new.
        by_hand, written = _feedback(store, homework, sheet, everyone, out)
        similar = Comparison(course, homework, {s.student: s.name for s in handed_in}, written)
        page = report(homework, handed_in, similar)
        write_whole(out / "report.html", page.encode(errors="replace"))
        write_whole(out / "similar.csv", as_csv(similar.table()))
        write_whole(out / "grades.csv", result.content)
    _summarise(summary, result, sheet)
    summary.late(everyone.values())
    summary.row("Feedback to attach by hand, from by-hand/", by_hand)
    pairs = [f"{pair.one} and {pair.other}" for pair in similar.pairs]
    summary.row("Similar, for you to read in the report", pairs, most=3)
    summary.print()
    console.print(f"{', '.join(FILES[:3])} and {FILES[3]} are in {out}", soft_wrap=True)


def write_feedback(course: Course, name: str, students: str = "*") -> None:
    """Into feedback/. The exchange returns a page only under the name of a notebook handed in."""
    with open_store(course) as store:
        build_if_stale(store, name)
        recount(store, name)
        homework, everyone = _standings(store, name)
    for student, standing in everyone.items():
        is_chosen = student == students or fnmatch.fnmatchcase(student, students)
        if not is_chosen or standing.wait in NO_FEEDBACK:
            continue
        source, target = (course.folder(step, name, student) for step in ("submitted", "feedback"))
        page = Feedback(homework, standing, assemble(source, homework)).named("feedback.html")
        titles = {master.title for master in homework.masters}
        for title in titles | {path.stem for path in source.glob("*.ipynb")}:
            write_whole(target / f"{title}.html", page)
        for receipt in (course.folder("autograded", name, student) / file for file in RECEIPT):
            if receipt.is_file():
                write_whole(target / receipt.name, receipt.read_bytes())


def _standings(store: Store, name: str) -> tuple[Homework, dict[str, Standing]]:
    homework = masters.load(store, name)
    everyone = standings(store, homework)
    if all(standing.wait in (Wait.UNGRADED, Wait.STALE) for standing in everyone.values()):
        raise CourseError(
            f"Nobody has been graded for {name} in its present form. Run `course grade {name}`."
        )
    return homework, everyone


def _feedback(
    store: Store, homework: Homework, sheet: Sheet | None, everyone: dict[str, Standing], out: Path
) -> tuple[list[str], dict[str, Texts]]:
    """Write the zip. Returns whose pages their LMS has no way to take, and what each one wrote."""
    written = {}
    deliveries, by_hand = current_deliveries(store, homework.name), []
    indirect = _not_from_their_own_account(store, homework.name, sheet)
    with zipfile.ZipFile(out / "feedback.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        for student, standing in everyone.items():
            if standing.wait in NO_FEEDBACK:
                continue
            kind = kind_of(deliveries[student].key) if student in deliveries else Kind.NONE
            reply = student if kind is Kind.NONE else deliveries[student].reply
            name = None if student in indirect else LMS[kind].feedback_name(reply, homework.name)
            folder = store.course.folder("submitted", homework.name, student)
            works = assemble(folder, homework)
            written[student] = texts(works, homework)
            content = Feedback(homework, standing, works).named(name or "feedback.html")
            if name:
                archive.writestr(name, content)
            else:
                write_whole(out / "by-hand" / f"{student}.html", content)
                by_hand.append(student)
    return by_hand, written


def _not_from_their_own_account(store: Store, homework: str, sheet: Sheet | None) -> set[str]:
    """Work that came by email, or that a classmate uploaded. A reply would not reach its owner."""
    if sheet is None or sheet.kind is Kind.NONE:
        return set()
    deliveries, teams = (
        current_deliveries(store, homework),
        {row.key: row.team for row in sheet.rows},
    )
    found = set()
    for seat in store.all(Seat, homework=homework):
        delivery = deliveries.get(seat.holder or "")
        is_team = teams[seat.key] and seat.holder != seat.student
        if seat.holder and not (delivery and (delivery.key == seat.key or is_team)):
            found.add(seat.holder)
    return found


def _make_room(out: Path, homework: str, summary: Summary) -> None:
    """Files of these names that are not this homework's export are moved, never replaced."""
    out.mkdir(parents=True, exist_ok=True)
    present = [out / name for name in FILES if (out / name).exists()]
    page = (out / "report.html").read_bytes() if (out / "report.html").is_file() else b""
    title = re.search(
        r"<title>([^/\\.][^/\\]*): class report</title>", page.decode(errors="replace")
    )
    owner = html.unescape(title[1]) if title else "earlier"
    if owner == homework:
        shutil.rmtree(out / "by-hand", ignore_errors=True)
    elif present:
        shelves = itertools.chain([owner], (f"{owner}-{n}" for n in itertools.count(2)))
        shelf = next(out / name for name in shelves if not (out / name).exists())
        shelf.mkdir()
        for path in present:
            path.rename(shelf / path.name)
        whose = f"the export of {owner}" if title else "files of the same names"
        summary.advice.append(f"{out} held {whose}, now moved to {shelf}.")


def _summarise(summary: Summary, result: upload.Upload, sheet: Sheet | None) -> None:
    where = ""
    if sheet:
        most = sheet.rows[0].maximum
        where = f"in {sheet.table.header[sheet.grade].strip()!r}" + (
            f", out of {most:g}" if most else ""
        )
    summary.table.add_row("Filled in", str(len(result.written)), where)
    summary.row(MISSING, result.missing)
    summary.row("Capped at Moodle's maximum", result.capped)
    summary.row("Not replaced, as this course did not write it", result.not_ours)
    summary.row("Locked or overridden in Moodle", result.locked)
    summary.row("Excused", result.excused)
    summary.row("Excused, so exclude the grade in Moodle's gradebook", result.to_exclude)
    summary.row("No submission", result.absent, most=8)
    for wait in Wait:
        summary.waiting(wait, result.waiting[wait], most=8 if wait is Wait.UNMARKED else None)
    summary.row(
        "On the sheet from an earlier export, but not final now: check by hand", result.left_behind
    )
    command = f"`course export {summary.homework} --sheet FILE`"
    if sheet and sheet.kind is Kind.MOODLE and result.unseen_and_changed:
        summary.row("Needs a fresh worksheet", result.unseen_and_changed)
        summary.advice.append(
            "Needs a fresh worksheet: these marks have changed since an earlier export. If you "
            f"uploaded that, Moodle will skip them. Download a fresh worksheet, and run {command}."
        )
    if sheet and sheet.kind is Kind.CANVAS and (result.unseen or result.unseen_and_changed):
        summary.advice.append(
            "The sheet is older than your last export, so it cannot show marks that were changed "
            f"in Canvas since. Download a fresh gradebook, and run {command} before you import."
        )
