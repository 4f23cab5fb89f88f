"""Grade every submission that is due, on all cores. Every way of grading comes through here.

The threads only pass messages and put notebooks together. The students' code, which takes the
time, runs in sandboxed processes.
"""

import itertools
import os
import shutil
from collections.abc import Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait

import psutil

from teaching.course.disk import write_whole
from teaching.course.errors import CourseError
from teaching.course.homework import Homework
from teaching.gradebook.record import Record, Recorder, records
from teaching.gradebook.store import Store
from teaching.grading.assess import Assessment, assess, faults_in_reference
from teaching.grading.runner import Examiners, examiners
from teaching.sandbox.session import require_confinement
from teaching.submission import files


def due(store: Store, homework: Homework) -> list[str]:
    """The students whose files, tests or grader have changed, or whose view is missing."""
    recorded, found = records(store, homework.name), []
    for student, folder in store.course.submissions(homework.name).items():
        record = recorded.get(student, Record())
        graded = store.course.folder("autograded", homework.name, student)
        if (
            (record.tests, record.grader) != (homework.tests, homework.grader)
            or record.files != files.digest(files.in_folder(folder))
            or not all((graded / f"{master.title}.ipynb").is_file() for master in homework.masters)
        ):
            found.append(student)
    return found


def grade(
    store: Store, homework: Homework, students: list[str]
) -> Iterator[tuple[str, Record, Record]]:
    """Yield each student with their old and new records, as soon as the marks are safe."""
    if not students:
        return
    require_confinement(homework.limits)
    recorder, recorded = Recorder(store, homework.name), records(store, homework.name)
    store.commit()
    with examiners(homework.limits, homework.support) as pool:
        for student, result in _assess_all(store, homework, students, pool):
            # The view goes first. After a kill in between, the old record makes the work due again.
            folder = store.course.folder("autograded", homework.name, student)
            shutil.rmtree(folder / "handed-in", ignore_errors=True)
            for name, content in result.view.items():
                write_whole(folder / name, content)
            old = recorded.pop(student, Record())
            recorder.save(student, old, result.record, result.untouched, result.time)
            yield student, old, result.record


def _assess_all(
    store: Store, homework: Homework, students: list[str], pool: Examiners
) -> Iterator[tuple[str, Assessment]]:
    workers, waiting, stalled = _workers(homework), iter(students), []
    folders = store.course.submissions(homework.name)
    running: dict[Future[Assessment], str] = {}
    threads = ThreadPoolExecutor(workers)
    try:
        sound = threads.submit(_prove_the_sandbox, homework, pool)
        while True:
            # Only a few are under way at a time, so that memory does not grow with the class.
            for student in itertools.islice(waiting, 2 * workers - len(running)):
                running[threads.submit(assess, folders[student], homework, pool)] = student
            sound.result()
            if not running:
                break
            for finished in wait(running, return_when=FIRST_COMPLETED).done:
                student, result = running.pop(finished), finished.result()
                if result.stalled and result.record.held:
                    stalled.append(student)
                else:
                    yield student, result
        # They are tried once more, now that the rest of the class is out of the way.
        again = threads.map(lambda student: assess(folders[student], homework, pool), stalled)
        yield from zip(stalled, again, strict=True)
    finally:
        threads.shutdown(wait=False, cancel_futures=True)


def _prove_the_sandbox(homework: Homework, pool: Examiners) -> None:
    """If the model answers fail here, every student's would, through no fault of theirs."""
    for master in homework.masters:
        for name, fault in faults_in_reference(master, pool).items():
            raise CourseError(
                f"Nobody was graded, because the model answers of {homework.name} fail in the "
                f"sandbox, at {name!r}: {fault}\nCheck that Python and its packages can be read, "
                "that `protected` does not cover them, and that the limits are not too tight."
            )


def _workers(homework: Homework) -> int:
    """One more than there are cores, to use the moments in which a process waits for us."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    # Each may need its full allowance of memory at the same time.
    room = psutil.virtual_memory().total // (2 * homework.limits.memory_mb << 20)
    return max(1, min((cores or 1) + 1, room))
