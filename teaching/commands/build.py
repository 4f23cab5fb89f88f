"""`course build`, `course init` and `course update`."""

from pathlib import Path

from teaching.authoring import build as builder
from teaching.authoring import copies
from teaching.course import cells, schedule
from teaching.course.folder import Course
from teaching.course.schedule import Schedule
from teaching.gradebook.store import Store, open_store

SHARED = ("root", "path_includes_course", "timezone")  # The exchange's settings that students need.


def build(course: Course, homework: str | None = None) -> None:
    names = course.homework(homework)
    with open_store(course) as store:
        for name in names:
            _build(store, name)


def build_if_stale(store: Store, homework: str) -> None:
    if not builder.is_current(store, homework):
        print(f"Building {homework} first, from its present master.", flush=True)
        _build(store, homework)


def _build(store: Store, homework: str) -> None:
    masters = builder.build(store, homework)
    points = sum(cells.points(cell) for master in masters for cell in master.full["cells"])
    print(f"{homework}: built, {points:g} points", flush=True)
    together = [test for master in masters for test in master.plan.together]
    if together:
        print(
            "  These tests cannot run apart from the student's code, which could therefore read "
            f"or forge them: {', '.join(together)}. docs/grading.md says why that happens."
        )


def for_students(course: Course) -> tuple[dict[str, bytes], Schedule]:
    """What has opened, with every released homework as its master now stands."""
    dates = schedule.of(course)
    opened = filter(dates.is_open, course.homework())
    released = [
        name for name in opened if course.folder("release", name).is_dir() or name in dates.opens
    ]
    if released:
        with open_store(course) as store:
            for name in released:
                build_if_stale(store, name)
    return copies.for_students(course.root, course.folder("release", "."), dates), dates


def hand_out(course: Course, folder: Path) -> copies.Outcome:
    files, exchange = for_students(course)[0], course.config.Exchange
    if "root" in exchange:
        settings = {f"Exchange.{name}": exchange[name] for name in SHARED if name in exchange}
        settings["CourseDirectory.course_id"] = course.folders.course_id
        lines = [f"c.{name} = {value!r}" for name, value in settings.items()]
        text = "\n".join(["# Where homework is fetched and handed in.", "c = get_config()", *lines])
        files["nbgrader_config.py"] = f"{text}\n".encode()
    return copies.hand_out(files, folder)


def update(course: Course) -> copies.Outcome:
    with open_store(course) as store:
        outcome = copies.update(course.root)
        changed = outcome.added + outcome.replaced
        for name in course.homework():
            if any(path.startswith(f"source/{name}/") for path in changed):
                _build(store, name)
    return outcome
