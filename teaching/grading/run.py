"""Grade every submission that has changed, on all cores."""

import itertools
import multiprocessing
import os
from collections.abc import Iterator
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, ProcessPoolExecutor, wait
from typing import Any

import psutil
from nbgrader.api import Gradebook

from teaching.course.errors import CourseError
from teaching.course.folder import Course
from teaching.gradebook.record import Record, Recorder, is_fresh
from teaching.grading import worker
from teaching.grading.assess import Homework
from teaching.sandbox.session import ONE_THREAD, require_confinement


def due(course: Course, gradebook: Gradebook, homework: Homework, force: bool = False) -> list[str]:
    """The students whose files or tests have changed since they were last graded."""
    known = {row.student_id for row in gradebook.assignment_submissions(homework.name)}
    return [
        student
        for student in course.submissions(homework.name)
        if force or student not in known or not is_fresh(course, homework, student)
    ]


def grade(
    course: Course, gradebook: Gradebook, homework: Homework, students: list[str]
) -> Iterator[tuple[str, Record, Record]]:
    """Yield each student with their old and new records, as soon as the marks are safe."""
    if not students:
        return
    require_confinement(homework.limits)
    recorder, waiting = Recorder(course, gradebook, homework), iter(students)
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    # Each worker may need its full allowance of memory at the same time.
    room = psutil.virtual_memory().total // (homework.limits.memory_mb << 20)
    count = max(1, min(cores or 1, room, len(students)))
    os.environ.update(ONE_THREAD)
    spawn = multiprocessing.get_context("spawn")
    with ProcessPoolExecutor(count, spawn, worker.start, (homework,)) as pool:
        running: dict[Any, str] = {}
        while True:
            # Only a few are under way at a time, so that memory does not grow with the class.
            for student in itertools.islice(waiting, 2 * count - len(running)):
                folder = course.folder("submitted", homework.name, student)
                running[pool.submit(worker.work, folder)] = student
            if not running:
                return
            for finished in wait(running, return_when=FIRST_COMPLETED).done:
                student = running.pop(finished)
                if isinstance(finished.exception(), BrokenExecutor):
                    raise CourseError(
                        "A worker was killed. No mark is lost: run the command again."
                    )
                old = Record.load(course, homework.name, student)
                yield student, old, recorder.save(student, *finished.result())
