"""`course who`, `course decide` and `course undo`: the instructor's answers to what waits."""

from teaching.commands.build import build_if_stale
from teaching.commands.grade import bring_up_to_date
from teaching.course.errors import CourseError, nearest
from teaching.course.folder import Course
from teaching.gradebook import masters
from teaching.gradebook.record import Choice, records
from teaching.gradebook.store import Store, open_store
from teaching.gradebook.tables import Decision
from teaching.grading import pipeline
from teaching.lms import answers
from teaching.lms.undo import undo as take_back


def who(
    course: Course, called: str, owner: str, only: str | None = None, instead: bool = False
) -> None:
    with open_store(course) as store:
        student, homeworks = answers.assign(store, called, owner, only, instead)
        print(f"{called} is {student}, in {', '.join(homeworks)}.")
        for name in homeworks:
            _refresh(store, name)


def decide(course: Course, name: str, question: str, choice: str) -> None:
    """`question` is the id of an answer cell or of one of its tests. It stands for them all."""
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
            store.db.merge(Decision(homework=name, key=key, choice=Choice(choice)))
        store.commit()
        present = course.submissions(name)
        list(pipeline.grade(store, homework, [s for s in students if s in present]))
        print(f"Decided for {len(students)}, and for anyone else who hands in without it.")
        bring_up_to_date(store, homework)


def undo(course: Course, name: str, force: bool = False) -> None:
    course.homework(name)
    with open_store(course) as store:
        print(f"Took back {take_back(store, name, force)}. Its files are in submitted/.undone/.")
        if course.submissions(name):
            _refresh(store, name)


def _refresh(store: Store, name: str) -> None:
    build_if_stale(store, name)
    bring_up_to_date(store, masters.load(store, name))
