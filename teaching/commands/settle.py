"""`course who`, `course decide` and `course undo`: the instructor's answers to what waits."""

from teaching.commands.build import build_if_stale
from teaching.commands.grade import bring_up_to_date
from teaching.course.disk import write_whole
from teaching.course.errors import CourseError, nearest
from teaching.course.folder import Course
from teaching.gradebook import masters
from teaching.gradebook.record import Choice, records
from teaching.gradebook.store import Store, open_store
from teaching.gradebook.tables import Decision
from teaching.grading import pipeline
from teaching.lms import answers
from teaching.lms.undo import undo as take_back
from teaching.submission.files import CHOICE
from teaching.submission.work import assemble


def who(
    course: Course, called: str, owner: str, only: str | None = None, instead: bool = False
) -> None:
    with open_store(course) as store:
        student, homeworks = answers.assign(store, called, owner, only, instead)
        print(f"{called} is {student}, in {', '.join(homeworks)}.")
        for name in homeworks:
            _refresh(store, name)


def decide(course: Course, name: str, question: str, choice: str) -> None:
    """`question` is the id of an answer cell or of one of its tests. It stands for them all.

    An empty `choice` takes the decision back.
    """
    course.homework(name)
    with open_store(course) as store:
        build_if_stale(store, name)
        homework = masters.load(store, name)
        answer_of = {
            f"{master.title}/{graded}": answer
            for master in homework.masters
            for graded, answer in master.answer_of.items()
        }
        meant = {a for key, a in answer_of.items() if question in (a, key.partition("/")[2])}
        keys = {key for key, answer in answer_of.items() if answer in meant}
        lacking = {student: record.never_got for student, record in records(store, name).items()}
        students = [student for student, missed in lacking.items() if keys & set(missed)]
        if not students:
            open_ones = {key.partition("/")[2] for missed in lacking.values() for key in missed}
            raise CourseError(
                f"Nobody who was graded for {name} waits on a question called {question!r}."
                f"{nearest(question, open_ones)}"
            )
        for key in keys:
            store.remove(Decision, homework=name, key=key)
            if choice:
                store.db.add(Decision(homework=name, key=key, choice=Choice(choice)))
        store.commit()
        present = course.submissions(name)
        list(pipeline.grade(store, homework, [s for s in students if s in present]))
        print(f"Decided for {len(students)}, and for anyone else who hands in without it.")
        bring_up_to_date(store, homework)


def choose(course: Course, name: str, student: str, notebook: str) -> None:
    """Count one of a student's finished notebooks. An empty name takes the choice back."""
    with open_store(course) as store:
        folder = course.submissions(name).get(student)
        if folder is None:
            raise CourseError(f"{student} has no work for {name}.")
        works = assemble(folder, masters.load(store, name))
        if notebook and not any(notebook in work.rivals for work in works):
            raise CourseError(f"{notebook} is not one of the notebooks to choose from.")
        path = folder / CHOICE  # Work that is handed in again replaces the folder, and this too.
        earlier = path.read_bytes() if notebook and path.is_file() else b""
        path.unlink(missing_ok=True)
        if notebook:
            write_whole(path, earlier + f"\n{notebook}".encode())
        _refresh(store, name)


def undo(course: Course, name: str, force: bool = False) -> None:
    course.homework(name)
    with open_store(course) as store:
        print(f"Took back {take_back(store, name, force)}. Its files are in submitted/.undone/.")
        if course.submissions(name):
            _refresh(store, name)


def _refresh(store: Store, name: str) -> None:
    build_if_stale(store, name)
    bring_up_to_date(store, masters.load(store, name))
