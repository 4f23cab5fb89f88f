"""The items that a question starts with: last year's, or else those of its marking guide."""

import json
import re
from collections import defaultdict
from pathlib import Path

from teaching.course.disk import write_whole
from teaching.course.errors import CourseError
from teaching.gradebook.store import Store
from teaching.gradebook.tables import Item
from teaching.marking.questions import Question

FOLDER = ".rubrics"  # In source/. It has a file for each homework.
PART = re.compile(r"\(([a-z])\) (?=\d)")
# As in "1 point for the step, and 1 for the penalty." An item ends with its sentence.
ITEM = re.compile(
    r"(\d+(?:\.\d+)?) (?:(?:points?|pts?|marks?) )?for (.+?)"
    r"(?=[,;] (?:and )?\d\S* (?:\w+ )?for |\.\s|\.?$)",
    re.M,
)


def start(store: Store, homework: str, question: Question) -> None:
    """Give a written question its first items, unless it has had any."""
    if not question.is_written or store.all(Item, homework=homework, key=question.key):
        return
    kept = _kept(store.course.top("source"), homework).get(question.key)
    for points, text in kept or from_guide(question.guide_text, question.points):
        store.db.add(Item(homework=homework, key=question.key, points=points, text=text))
    store.db.commit()


def from_guide(model_answer: str, points: float) -> list[tuple[float, str]]:
    guide = re.split(r"(?i)marking guide", model_answer)[-1]
    items = []
    before, *parts = PART.split(guide)
    for letter, text in [("", before), *zip(parts[::2], parts[1::2], strict=True)]:
        for worth, reason in ITEM.findall(text):
            label = f"({letter}) " if letter else ""
            items.append((float(worth), f"{label}For {reason}."))
    adds_up = abs(sum(worth for worth, _ in items) - points) < 1e-9
    return items if adds_up else [(points, "Right and complete.")]


def keep(store: Store, source: Path) -> None:
    """Write every rubric into another course's source/."""
    for homework in store.course.homework():
        in_use = defaultdict(list)
        for item in store.all(Item, homework=homework, removed=False):
            in_use[item.key].append((item.points, item.text))
        if rubrics := _kept(store.course.top("source"), homework) | in_use:
            text = json.dumps(rubrics, indent=1, ensure_ascii=False)
            write_whole(source / FOLDER / f"{homework}.json", f"{text}\n".encode())


def _kept(source: Path, homework: str) -> dict[str, list[tuple[float, str]]]:
    path = source / FOLDER / f"{homework}.json"
    try:
        rubrics = json.loads(path.read_bytes()) if path.is_file() else {}
        return {key: [(float(n), str(text)) for n, text in rubrics[key]] for key in rubrics}
    except (ValueError, TypeError):
        raise CourseError(f"{path} is damaged. Mend it, or delete it.") from None
