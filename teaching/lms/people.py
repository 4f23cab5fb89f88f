"""Who is who, for the whole term: by an exact email, lasting id or whole name, or by being told."""

import itertools
import re
from collections import Counter, defaultdict

from nbgrader import api

from teaching.gradebook.store import Store
from teaching.gradebook.tables import Alias, Allowance, Person
from teaching.lms import names
from teaching.lms.model import Row


class People:
    """All the gradebook's students. What is learnt is noted under `intake`, which can be undone."""

    def __init__(self, store: Store, intake: int | None = None):
        self.store, self.intake = store, intake
        self.students = {student.id: student for student in store.all(api.Student)}
        self.persons = {person.student: person for person in store.all(Person)}
        self.aliases = {alias.alias: alias for alias in store.all(Alias)}
        self.aliases_of: dict[str, list[Alias]] = defaultdict(list)
        for alias in self.aliases.values():
            self.aliases_of[alias.student].append(alias)
        # A student may have a folder in submitted/ before they have a row in the gradebook.
        top = store.course.top("submitted")
        folders = [path.name for path in top.iterdir()] if top.is_dir() else []
        self.taken = {name.lower() for name in (*self.students, *folders)}

    def name(self, student: str) -> str:
        """As sheets and files give it."""
        if student in self.persons:
            return self.persons[student].name
        return _full_name(self.students[student]) if student in self.students else ""

    def called(self, student: str) -> str:
        """As the gradebook has it, with any correction by hand."""
        return (student in self.students and _full_name(self.students[student])) or student

    def email(self, student: str) -> str:
        return (self.students[student].email or "").lower() if student in self.students else ""

    def is_listed(self, student: str) -> bool:
        """Whether more than a file's name vouches for them."""
        return bool(self.email(student)) or (
            student in self.persons and self.persons[student].listed
        )

    def known(self, student: str) -> names.Known:
        ids = [
            a.alias.removeprefix("id ") for a in self.aliases_of[student] if a.alias[:3] == "id "
        ]
        row = self.students.get(student)
        if student not in self.persons:  # The instructor or the exchange chose their id.
            ids.append(student)
        if row is not None and row.lms_user_id and not self.account(student):
            ids.append(row.lms_user_id)
        return names.Known(self.name(student), self.email(student), ids)

    def account(self, student: str) -> str:
        return next((a.alias for a in self.aliases_of[student] if a.source == "Canvas"), "")

    def meant_by(self, alias: str) -> str | None:
        found = self.aliases.get(alias)
        return found.student if found and found.student in self.students else None

    def remember(self, alias: str, student: str, source: str) -> None:
        known = self.aliases.get(alias)
        if known is None:
            known = self.aliases[alias] = Alias(alias=alias, source=source, intake=self.intake)
            self.store.db.add(known)
        elif known.student == student:
            return
        else:
            self.aliases_of[known.student].remove(known)
        known.student = student
        self.aliases_of[student].append(known)

    def unlearn(self, alias: str) -> None:
        if known := self.aliases.pop(alias, None):
            self.aliases_of[known.student].remove(known)
            self.store.db.delete(known)

    def add(self, name: str) -> str:
        """A new student, whom nothing vouches for yet."""
        stem = names.slug(name)
        choices = itertools.chain([stem], (f"{stem}-{n}" for n in itertools.count(2)))
        student = next(choice for choice in choices if choice not in self.taken)
        self.taken.add(student)
        self._person(student).intake = self.intake
        self._rename(student, name)
        return student

    def recognise(self, rows: list[Row]) -> dict[Row, str]:
        """The students whom these rows are known to be. Ids that do not last are dropped."""
        by_email = {self.email(student): student for student in self.students}
        by_name, by_id = defaultdict(list), defaultdict(set)
        for student in self.students:
            by_name[names.whole(self.name(student))].append(student)
            for value in self.known(student).ids:
                by_id[names.key(value)].add(student)

        def through_email(row: Row) -> str | None:
            email = row.email.lower()
            return (by_email.get(email) or self.meant_by(f"email {email}")) if email else None

        self._drop_shifting_ids(rows, {row: through_email(row) for row in rows})
        namesakes = Counter(names.whole(row.name) for row in rows)

        def through_id(row: Row) -> str | None:
            found = {s for value in row.ids.values() for s in by_id.get(names.key(value), ())}
            fitting = [s for s in found if names.alike(self.name(s), row.name)]
            fitting = list(filter(self.is_listed, fitting)) or fitting
            return fitting[0] if len(fitting) == 1 else None

        def through_name(row: Row) -> str | None:
            name = names.whole(row.name)
            fitting = [s for s in by_name.get(name, ()) if not self._is_someone_else(s, row)]
            return fitting[0] if name and len(fitting) == 1 and namesakes[name] == 1 else None

        found: dict[Row, str] = {}
        taken: set[str] = set()
        for clue in (
            lambda row: self.meant_by(row.account),
            through_email,
            through_id,
            through_name,
        ):
            for row in rows:
                if row not in found and (student := clue(row)) and student not in taken:
                    found[row] = student
                    taken.add(student)
        return found

    def _drop_shifting_ids(self, rows: list[Row], by_email: dict[Row, str | None]) -> None:
        """A column in which a number has passed from one student to another only counts rows."""
        on_the_sheet = {names.whole(row.name) for row in rows} - {""}
        shifting = set()
        for row in rows:
            for heading, value in row.ids.items():
                alias = self.aliases.get(f"id {names.key(value)}")
                if row.account or alias is None or alias.source != heading:
                    continue
                if by_email[row]:
                    has_passed = by_email[row] != alias.student
                else:
                    name = self.name(alias.student)
                    moved = names.whole(name) in on_the_sheet - {names.whole(row.name)}
                    has_passed = moved or not names.alike(name, row.name)
                if has_passed:
                    shifting.add(heading)
        for row in rows:
            row.ids = {title: value for title, value in row.ids.items() if title not in shifting}

    def _is_someone_else(self, student: str, row: Row) -> bool:
        """A namesake, as another email, account or id shows."""
        if row.email and self.email(student) or row.account and self.account(student):
            return True
        return any(alias.source in row.ids for alias in self.aliases_of[student])

    def enrol(self, student: str, row: Row) -> None:
        """Learn what a row says of its student."""
        if not (row.name or row.email or row.ids):
            return  # Blind marking.
        person = self._person(student)
        if not person.listed:
            person.listed, person.listed_by = True, self.intake
        self._rename(student, row.name)
        if row.email:
            self.remember(f"email {row.email.lower()}", student, "email")
            self.students[student].email = row.email
        if row.account:
            self.remember(row.account, student, "Canvas")
        for heading, value in row.ids.items():
            if self.meant_by(f"id {names.key(value)}") is None:
                self.remember(f"id {names.key(value)}", student, heading)
        lms_id = row.account.removeprefix("Canvas ") or next(iter(row.ids.values()), None)
        self.students[student].lms_user_id = self.students[student].lms_user_id or lms_id

    def forget(self, student: str, heir: str | None = None) -> None:
        """Remove a student who has no work. What meant them then means the heir, if any."""
        for alias in self.aliases_of.pop(student, []):
            if heir and (alias.source != "Canvas" or not self.account(heir)):
                alias.student = heir
                self.aliases_of[heir].append(alias)
            else:
                self.store.db.delete(self.aliases.pop(alias.alias))
        for allowance in self.store.all(Allowance, student=student):
            if heir and not self.store.db.get(Allowance, (allowance.homework, heir)):
                allowance.student = heir
            else:
                self.store.db.delete(allowance)
        self.store.db.flush()
        self.students.pop(student, None)
        self.persons.pop(student, None)
        self.store.remove(Person, student=student)
        self.store.remove(api.Student, id=student)

    def _person(self, student: str) -> Person:
        if student not in self.students:
            self.students[student] = api.Student(id=student)
            self.store.db.add(self.students[student])
        if student not in self.persons:
            self.persons[student] = Person(student=student, name="", listed=False)
            self.store.db.add(self.persons[student])
        return self.persons[student]

    def _rename(self, student: str, name: str) -> None:
        """The gradebook follows the sheet, until somebody corrects the name there by hand."""
        person, row = self.persons[student], self.students[student]
        if not name or name == person.name:
            return
        if _full_name(row) in ("", " ".join(_parts(person.name)).strip()):
            first, row.last_name = _parts(name)
            row.first_name = first or None
        person.name = name


def _parts(name: str) -> tuple[str, str]:
    """Formgrader would take angle brackets in a name for HTML."""
    first, _, last = " ".join(re.sub("[<>]", "", name).split()).rpartition(" ")
    return first, last


def _full_name(student: api.Student) -> str:
    return " ".join(filter(None, (student.first_name, student.last_name)))
