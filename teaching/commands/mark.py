"""`course mark`, and the commands that its page can run to settle what waits."""

import asyncio
import contextlib
import functools
import gc
import ipaddress
import webbrowser
from typing import Any

from teaching.commands import allow, settle
from teaching.commands.build import build_if_stale
from teaching.commands.grade import bring_up_to_date, recount
from teaching.course.errors import CourseError
from teaching.course.folder import Course
from teaching.gradebook import masters
from teaching.gradebook.store import connect, open_store
from teaching.grading import pipeline
from teaching.lms.seating import current_deliveries
from teaching.marking import server
from teaching.marking.desk import Desk
from teaching.marking.waiting import waiting


def mark(course: Course, name: str, host: str, port: int, browser: bool) -> None:
    course.homework(name)
    if not course.submissions(name):
        raise CourseError(f"Nothing has been handed in for {name}. Run `course grade` first.")
    _grade_what_is_due(course, name)

    def ready(link: str) -> None:
        print(f"Mark {name} at\n\n    {link}\n")
        print(
            "Whoever has this link can read and mark the class's work. Ctrl+C stops it.", flush=True
        )
        if not _is_loopback(host):
            print(
                "Others on the network can read this traffic. An SSH tunnel is safer.", flush=True
            )
        if browser:
            asyncio.get_running_loop().run_in_executor(None, webbrowser.open, link)

    # It takes no lock on the course, so that other commands can run meanwhile.
    with connect(course) as store, contextlib.suppress(KeyboardInterrupt):
        desk, settler = Desk(store, name), functools.partial(_settle, course, name)
        gc.freeze()  # Otherwise Python now and then sweeps all of nbgrader while a marker waits.
        asyncio.run(server.serve(desk, settler, host, port, ready))


def _grade_what_is_due(course: Course, name: str) -> None:
    with open_store(course) as store:
        build_if_stale(store, name)
        recount(store, name)
        homework = masters.load(store, name)
        if pipeline.due(store, homework):
            bring_up_to_date(store, homework)


def _is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def _settle(course: Course, name: str, action: str, quietly: bool = False, **given: Any) -> Any:
    """What still waits afterwards, with what was `done`, and the request that takes it `back`."""
    done, back = _do(course, name, action, **given)
    with open_store(course) as store:
        recount(store, name)
        return waiting(store, name) | {"done": "" if quietly else done, "back": back}


def _do(
    course: Course,
    name: str,
    action: str,
    student: str = "",
    notebook: str = "",
    owner: str = "",
    question: str = "",
    choice: str = "",
    days: str = "",
) -> tuple[str, dict[str, str] | None]:
    if action == "choose":
        settle.choose(course, name, student, notebook)
        return f"{notebook} counts for {student}.", {"action": action, "student": student}
    if action == "decide":
        settle.decide(course, name, question.partition("/")[2], choice)
        return f"{question}: {choice}.", {"action": action, "question": question}
    if action == "late":
        allow.late(course, name, student, days.strip())
        back = {"action": action, "student": student, "days": allow.NONE}
        return f"Days late for {student}: {days}.", back
    if action == "who":
        with open_store(course) as store:
            delivery = current_deliveries(store, name).get(student)
        settle.who(course, student, owner, only=name if owner == "nobody" else None)
        back = {"action": action, "student": delivery.label if delivery else student}
        return f"{student} is {owner}.", None if owner == "nobody" else back | {"owner": "nobody"}
    if action == "count":
        settle.who(course, student, student, only=name)
        return f"The work of {student} counts as it is.", None
    if action == "grade":
        _grade_what_is_due(course, name)
    return "", None
