"""The table with which a command ends."""

from collections.abc import Iterable, Sequence

from rich.console import Console
from rich.table import Table
from rich.text import Text

from teaching.gradebook.standing import Standing, Wait
from teaching.reports.pages import lateness

console = Console(markup=False, emoji=False, highlight=False)

MISSING = "Handed in, not downloaded"
# What the instructor can do about each reason for which a mark waits.
REMEDIES = {
    Wait.UNGRADED: "Run `course grade {homework}`.",
    Wait.STALE: "Run `course grade {homework}`.",
    Wait.UNCLAIMED: "Say whose each is with `course who NAME STUDENT`, or give a newer sheet. "
    "Anonymous work needs a download with names.",
    Wait.CONTESTED: "Set one aside with `course who NAME nobody`.",
    Wait.DRAFT: "Once it is handed in, grade a new download with a fresh sheet.",
    Wait.GONE: "It was reopened, removed or another year's, or the sheet is old. Grade a new "
    "download with a fresh sheet.",
    Wait.OUTDATED: "Grade a new download. If the files are the same, add --force.",
    Wait.STATUS: 'Say which status means "handed in", with `--handed-in TEXT`.',
    Wait.HELD: "Settle it in `course mark {homework}`, or mend the cause and grade with --force.",
    Wait.NEVER_GOT: "Decide once for all with `course decide {homework} QUESTION full|zero|omit`.",
    Wait.CHANGED: "Keep or change each such mark in `course mark {homework}`.",
    Wait.LATE: "Mend the cause, or give the days with `course late {homework} STUDENT DAYS`.",
    Wait.UNMARKED: "Run `course mark {homework}`.",
}


class Summary:
    def __init__(self, homework: str):
        self.homework = homework
        self.table = Table(title=homework, show_header=False, show_lines=True, title_justify="left")
        self.table.add_column(max_width=28)
        self.table.add_column(justify="right")
        self.table.add_column(overflow="fold")
        self.advice: list[str] = []

    def row(self, heading: str, lines: Sequence[str], most: int | None = None) -> None:
        """Names come from students, so control characters are kept away from the terminal."""
        shown = ["".join(c if c.isprintable() else "?" for c in line) for line in lines[:most]]
        if 0 < len(shown) < len(lines):
            shown.append(f"and {len(lines) - len(shown)} more")
        if lines:
            self.table.add_row(heading, str(len(lines)), Text("\n".join(shown)))

    def waiting(self, wait: Wait, lines: list[str], most: int | None = None) -> None:
        heading = wait.value[0].upper() + wait.value[1:]
        self.row(heading, lines, most)
        if lines and wait in REMEDIES:
            self.advice.append(f"{heading}: {REMEDIES[wait].format(homework=self.homework)}")

    def late(self, everyone: Iterable[Standing]) -> None:
        self.row("Late", [f"{s.student}: {lateness(s)}" for s in everyone if s.late])

    def print(self) -> None:
        console.print(self.table)
        for line in self.advice:
            console.print(line, soft_wrap=True)
