"""Take what has not opened out of the students' files."""

import ast
import re

from teaching.course.schedule import Schedule

# A file that belongs to one lecture or homework has that name in its path.
OWNER = re.compile(
    r"notebooks/(.+)\.ipynb|release/(.+?)/.+|helpers/checks/(?:causes/)?(\w+)\.py",
)
QUICK, EXERCISES = "helpers/checks/quick.toml", "helpers/checks/exercises/"


def only_opened(files: dict[str, bytes], schedule: Schedule) -> dict[str, bytes]:
    # The label of a quick question or an exercise starts with the number of its lecture.
    starts = (name.partition("_")[0] for name in schedule.opens if not schedule.is_open(name))
    shut = {int(start) for start in starts if start.isdecimal()}
    kept = {}
    for name, content in files.items():
        owner = OWNER.fullmatch(name)
        if name == QUICK:
            kept[name] = _without_questions(content, shut)
        elif name.startswith(EXERCISES):
            kept[name] = _without_exercises(content, shut)
        elif not owner or schedule.is_open(owner[owner.lastindex or 0]):
            kept[name] = content
    return kept


def _lecture_of(label: str) -> int | None:
    found = re.match(r"\[?(\d+)(?:[a-z]\]|\.\d)", label)
    return int(found[1]) if found else None


def _without_questions(toml: bytes, shut: set[int]) -> bytes:
    entries = re.split(r"(?m)^(?=\[\d+[a-z]\]\s*$)", toml.decode())
    return "".join(entry for entry in entries if _lecture_of(entry) not in shut).encode()


def _without_exercises(module: bytes, shut: set[int]) -> bytes:
    """Each exercise is an entry of a dict, on lines of its own."""
    lines = module.splitlines(keepends=True)
    for statement in ast.parse(module).body:
        if isinstance(statement, ast.Assign) and isinstance(statement.value, ast.Dict):
            for key, value in zip(statement.value.keys, statement.value.values, strict=True):
                if isinstance(key, ast.Constant) and _lecture_of(str(key.value)) in shut:
                    for number in range(key.lineno - 1, value.end_lineno or 0):
                        lines[number] = b""
    return b"".join(lines)
