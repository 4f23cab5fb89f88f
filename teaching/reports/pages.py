"""What the feedback page and the report share: templates, Markdown with maths, and questions."""

import functools
import html
import re
from dataclasses import dataclass, field
from typing import Any

import nh3
from jinja2 import Environment, PackageLoader
from latex2mathml.converter import convert
from markdown_it import MarkdownIt
from markupsafe import Markup
from mdit_py_plugins.dollarmath import dollarmath_plugin

from teaching.course import cells
from teaching.grading.assess import Homework

TEMPLATES = Environment(loader=PackageLoader("teaching"), autoescape=True, trim_blocks=True)
TEMPLATES.filters["extract"] = lambda key, table: table.get(key)
TEMPLATES.filters["number"] = lambda value: f"{round(value, 2):g}"
MATHML = """math mrow mi mn mo ms mtext mspace msub msup msubsup mfrac msqrt mroot mover munder
    munderover mtable mtr mtd mstyle mpadded mphantom"""
MATH_ATTRIBUTES = (
    "display displaystyle mathvariant stretchy fence form minsize maxsize width accent"
)
CLEANER = nh3.Cleaner(
    tags=nh3.ALLOWED_TAGS | set(MATHML.split()),
    attributes=nh3.ALLOWED_ATTRIBUTES | dict.fromkeys(MATHML.split(), set(MATH_ATTRIBUTES.split())),
    url_schemes={"http", "https", "data"},
    # A page must work offline, so a picture is either inside it or left out.
    attribute_filter=lambda tag, name, value: (
        None
        if name in ("src", "href") and value.startswith("data:image/") != (name == "src")
        else value
    ),
)


def _maths(latex: str, options: dict[str, Any]) -> str:
    try:
        return convert(latex, display="block" if options["display_mode"] else "inline")
    except Exception:  # A student's LaTeX can be wrong in any number of ways.
        return f"<code>{html.escape(latex)}</code>"


MARKDOWN = MarkdownIt("commonmark", {"html": False}).enable("table")
MARKDOWN.use(dollarmath_plugin, double_inline=True, renderer=_maths)


@functools.lru_cache(maxsize=200)  # Every student's page repeats the same questions.
def prose(text: str) -> Markup:
    """Markdown as safe HTML, with MathML that a browser shows without any script."""
    return Markup(CLEANER.clean(MARKDOWN.render(text)))


@dataclass
class Question:
    """A heading of the homework. `parts` has the points of each graded cell under it."""

    title: str
    parts: dict[str, float] = field(default_factory=dict)
    revisit: dict[str, str] = field(default_factory=dict)


def questions(homework: Homework) -> list[Question]:
    """A graded cell belongs to the last heading above it, and to the last "Builds on" line."""
    found = []
    for master in homework.masters:
        found.append(Question(master.title))
        revisit = ""
        for cell in master.release["cells"]:
            if cell["cell_type"] == "markdown" and not cells.is_answer(cell):
                for heading in re.findall(
                    r"(?m)^#{1,2} +(.+?)(?: \([^()]*points?[^()]*\))?$", cell["source"]
                ):
                    found.append(Question(heading))
                    revisit = ""
                revisit = [revisit, *re.findall(r"Builds on (.+?)\.?\*", cell["source"])][-1]
            if cells.is_graded(cell):
                key = f"{master.title}/{cells.name(cell)}"
                found[-1].parts[key], found[-1].revisit[key] = cells.points(cell), revisit
    return [question for question in found if question.parts]
