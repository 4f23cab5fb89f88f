"""The pages to read: the front page, and for each lecture a page and its slides."""

import json
import re
from dataclasses import dataclass
from datetime import datetime
from pathlib import PurePosixPath
from typing import Any

import nbformat
from jinja2 import Environment, PackageLoader
from pygments.formatters import HtmlFormatter

from teaching.course.moments import spelt
from teaching.course.schedule import Schedule
from teaching.site.lecture import Lecture
from teaching.submission import markup

TEMPLATES = Environment(loader=PackageLoader("teaching.site"), autoescape=True, trim_blocks=True)
TEMPLATES.filters["spelt"] = spelt


@dataclass
class Item:
    """A lecture or a homework. Before it opens, only its name and its dates are known."""

    name: str
    opens: datetime | None
    due: datetime | None
    path: str = ""
    title: str = ""
    question: str = ""


def pages(handout: dict[str, bytes], schedule: Schedule, homework: list[str]) -> dict[str, bytes]:
    notebooks = {
        path: nbformat.reads(content.decode(), 4)
        for path, content in handout.items()
        if re.fullmatch(r"(notebooks|release/.+)/[^/]+\.ipynb", path)
    }
    items = [_item(path, notebook, schedule) for path, notebook in notebooks.items()]
    opened = [item for item in items if item.path.startswith("notebooks/")]
    files: dict[str, bytes] = {}
    index: list[dict[str, str]] = []
    for before, item, after in zip([None, *opened], opened, [*opened[1:], None], strict=False):
        lecture = Lecture(item.name, notebooks[item.path], {i.name for i in opened}, handout)
        shared = {"item": item, "lecture": lecture}
        files[f"{item.name}.html"] = _render("lecture.html", before=before, after=after, **shared)
        files[f"{item.name}-slides.html"] = _render("slides.html", **shared)
        files |= lecture.figures
        index += [section | {"lecture": item.title} for section in lecture.sections]
    for name, opens in schedule.opens.items():
        if not schedule.is_open(name):
            items.append(Item(name, opens, schedule.due.get(name)))
    items.sort(key=lambda item: item.name)
    files["index.html"] = _render(
        "index.html",
        start=next((item for item in opened if not item.name.startswith("00")), None),
        lectures=[item for item in items if item.name not in homework],
        homework=[item for item in items if item.name in homework],
    )
    files["search-index.js"] = f"searchIndex({json.dumps(index)})".encode()
    files["code.css"] = HtmlFormatter(style="xcode").get_style_defs(".highlight").encode()
    files["maths.css"] = markup.maths_style().encode()
    return files


def _item(path: str, notebook: Any, schedule: Schedule) -> Item:
    name = PurePosixPath(path).with_suffix("").parts[1]
    first = notebook.cells[0].source if notebook.cells else ""
    title = next(iter(re.findall(r"(?m)^# (.+)", first)), name)
    question = next(iter(re.findall(r"(?m)^\*\*(.+\?)\*\*$", first)), "")
    return Item(name, schedule.opens.get(name), schedule.due.get(name), path, title, question)


def _render(template: str, **values: Any) -> bytes:
    return TEMPLATES.get_template(template).render(**values).encode()
