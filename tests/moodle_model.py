"""One Moodle assignment, as far as its downloads and its import rules go.

The rules are those of mod/assign/feedback/offline/locallib.php in Moodle 4.4.
"""

import csv
import io
import os
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta, timezone

ENGLISH = """Identifier|Full name|Email address|Status|Group|Grade|Maximum grade|\
Grade can be changed|Last modified (submission)|Last modified (grade)|Feedback comments|\
Participant|Yes|No|Submitted for grading|Draft (not submitted)|Reopened|No submission"""
GERMAN = """ID|Vollständiger Name|E-Mail-Adresse|Status|Gruppe|Bewertung|Bestwertung|Änderbar|\
Zuletzt geändert (Abgabe)|Zuletzt geändert (Bewertung)|Kommentar|Teilnehmer/in|Ja|Nein|\
Zur Bewertung abgegeben|Entwurf (nicht abgegeben)|Erneut geöffnet|Keine Abgabe"""
STATES = ("submitted", "draft", "reopened", "none")


@dataclass
class Participant:
    number: int
    name: str
    email: str
    team: str = ""
    state: str = "none"
    files: dict = field(default_factory=dict)
    handed_in: datetime | None = None
    grade: float | None = None
    marked: datetime | None = None  # The time of its grade record, if it has one.
    locked: bool = False


class Moodle:
    def __init__(self, names, first=11, teacher_zone=3, words=ENGLISH, blind=False):
        self.now = datetime(2026, 3, 2, 9, tzinfo=UTC)
        self.site, self.teacher = (timezone(timedelta(hours=h)) for h in (3, teacher_zone))
        self.words, self.blind, self.first = words.split("|"), blind, first
        self.people, self.teams = {}, {}
        for name in names:
            self.enrol(name)

    def __getitem__(self, name):
        return self.people[name]

    def time(self):
        return self.now.timestamp()

    def wait(self, **span):
        self.now += timedelta(**span or {"minutes": 5})

    def enrol(self, key, name=None):
        number = self.first + len(self.people)
        self.people[key] = Participant(number, name or key, f"{key.split()[0].lower()}@example.edu")

    def form_teams(self, **members):
        for number, (team, names) in enumerate(members.items(), self.first):
            self.teams[f"Team {team}"] = number
            for name in names:
                self[name].team = f"Team {team}"

    def hand_in(self, name, notebook, state="submitted"):
        self.wait()
        team = [p for p in self.people.values() if p.team and p.team == self[name].team]
        for person in team or [self[name]]:
            person.files = {"work.ipynb": notebook} if notebook else {}
            person.state, person.handed_in = state, None if state == "none" else self.now

    def mark_by_hand(self, name, grade):
        self.wait()
        self[name].grade, self[name].marked = grade, self.now

    def download(self):
        files = {}
        for person in self.people.values():
            folder = f"{self.words[11] if self.blind else person.name}_{person.number}"
            if person.team:
                folder = f"{person.team}_{self.teams[person.team]}"
            for name, content in person.files.items():
                path = f"{folder.replace('/', '')}_assignsubmission_file/{name}"
                files[path, person.handed_in.astimezone(self.site)] = content
        return files

    def worksheet(self, term, backwards=False):
        """Saved as a browser saves it: with the time of the download."""
        self.wait()
        rows = [self._row(person) for person in self.people.values()]
        shown = [
            i for i in range(11) if (i != 4 or self.teams) and not (self.blind and i in (1, 2))
        ]
        text = io.StringIO()
        lines = [self.words, *(reversed(rows) if backwards else rows)]
        csv.writer(text).writerows([line[i] for i in shown] for line in lines)
        path = term.file("worksheet.csv", text.getvalue().encode("utf-8-sig"))
        os.utime(path, (self.time(), self.time()))
        self.wait()
        return path

    def _row(self, person):
        grade = "" if person.grade is None else f"{person.grade:.2f}"
        status = self.words[14 + STATES.index(person.state)]
        who = [f"{self.words[11]} {person.number}", person.name, person.email]
        dates = [self._date(person.handed_in), self._date(person.marked)]
        changeable = self.words[12 + person.locked]
        return [*who, status, person.team, grade, "100.00", changeable, *dates, "A comment."]

    def _date(self, time):
        if time is None:
            return "-"
        english = self.words[0] == "Identifier"
        form = "%A, %d %B %Y, %I:%M %p" if english else "Montag, %d. März %Y, %H:%M"
        return time.astimezone(self.teacher).strftime(form)

    def upload_feedback(self):
        """It makes an empty grade record, dated like the submission."""
        self.wait()
        for person in self.people.values():
            if person.files and person.marked is None:
                person.marked = person.handed_in

    def upload_grades(self, rows):
        self.wait()
        by_number = {person.number: person for person in self.people.values()}
        for row in rows:
            assert self.words[10] not in row, "that column would flatten the comments"
            person = by_number[int(row[self.words[0]].split()[-1])]
            as_of = datetime.fromisoformat(row[self.words[9]])
            is_stale = person.marked and person.marked > as_of + timedelta(seconds=60)
            grade = float(row[self.words[5]])
            if not (is_stale or person.locked or grade > 100 or grade == person.grade):
                person.grade, person.marked = grade, self.now

    def grades(self):
        return [person.grade for person in self.people.values()]

    def lend_clock(self, monkeypatch):
        monkeypatch.setattr("teaching.lms.upload.time", self)
        monkeypatch.setattr("teaching.lms.intake.time", self)
        return self
