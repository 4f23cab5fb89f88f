"""One notebook as HTML, through nbconvert: a block for each cell, its sections and its slides."""

import base64
import io
import json
import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any
from urllib.parse import quote

from markupsafe import Markup
from nbconvert.exporters import TemplateExporter
from nbconvert.filters import Highlight2HTML
from PIL import Image
from traitlets.config import Config

from helpers.checks import quick
from helpers.plots.alt import UNSEEN
from helpers.server import STILL
from teaching.course.disk import digest
from teaching.submission import markup
from teaching.submission.pictures import Pictures

QUICK = re.compile(r'quick_check\("(\w+)", \.\.\.\)')
LINK = re.compile(r"\[([^\]]+)\]\(([\w-]+)\.ipynb(?:#[^)]*)?\)")
HERE = "https://here.invalid/"  # The sanitiser keeps only whole addresses, so ours pass as this.
END_OF_CELL = "\ue001"  # A private character.
ENDINGS = {"image/png": "png", "image/jpeg": "jpg", "image/svg+xml": "svg"}
BEST_FIRST = [*ENDINGS, "text/html", "text/markdown", "text/latex", "text/plain"]
# The part of a Markdown cell that goes on its slide: the question, the recap or a prediction.
FOR_THE_ROOM = (
    r"\A# .*?\?\*\*",
    r"^## Recap.*?(?=\n\*\*Next|\Z)",
    r"^\*\*Predict\.\*\*.*?(?=\n\n|\Z)",
)


@dataclass
class Slide:
    shown: Markup
    notes: list[Markup] = field(default_factory=list)


class Lecture:
    """`opened` has the names of the lectures that may be linked to, and `beside` their files."""

    def __init__(self, name: str, notebook: Any, opened: set[str], beside: dict[str, bytes]):
        self.name, self.notebook, self.opened = name, notebook, opened
        self.run = f"run/lab/index.html?path={quote(f'notebooks/{name}.ipynb')}"
        self.figures: dict[str, bytes] = {}
        self.sections: list[dict[str, str]] = []
        for cell in notebook.cells:
            if cell.cell_type == "markdown":
                Pictures(beside, "notebooks").attach(cell)
            elif cell.cell_type == "code":  # Here a picture has its alt text in the proper place.
                cell.outputs = [output for output in cell.outputs if UNSEEN not in str(output)]
        self.blocks = [self._with_sections(block) for block in self._convert(exclude_input=False)]

    def slides(self) -> list[Slide]:
        """A cell whose slide type is "slide" starts one. Prose goes to the speaker's notes."""
        slides = [Slide(Markup())]
        for cell, block in zip(self.notebook.cells, self._convert(exclude_input=True), strict=True):
            kind = cell.metadata.get("slideshow", {}).get("slide_type", "notes")
            if cell.cell_type == "code" and kind == "slide":
                slides.append(Slide(block))
            elif cell.cell_type == "markdown" and kind == "slide":
                parts = _for_the_room(cell.source)
                before, shown, after = (self._prose(part, cell.attachments) for part in parts)
                slides[-1].notes.append(before)
                slides.append(Slide(shown, [after]))
            elif cell.cell_type == "markdown" and kind != "skip" and "<details" not in block:
                slides[-1].notes.append(block)
        return [slide for slide in slides if slide.shown]

    def _convert(self, exclude_input: bool) -> list[Markup]:
        exporter = TemplateExporter(
            Config({"NbConvertBase": {"display_data_priority": BEST_FIRST}}),
            template_file="cells.html.j2",
            extra_template_paths=[str(Path(__file__).with_name("templates"))],
            exclude_input=exclude_input,
            filters={
                "prose": self._prose,
                "figure": self._figure,
                "highlighted": _highlighted,
                "quick_question": _quick_question,
                "without_scripts": markup.without_scripts,
            },
        )
        given = {"run": self.run, "still": STILL, "end_of_cell": END_OF_CELL}
        page, _ = exporter.from_notebook_node(self.notebook, given)
        return [Markup(block.strip()) for block in page.split(END_OF_CELL)[:-1]]

    def _prose(self, text: str, attachments: dict[str, Any] | None = None) -> Markup:
        def link(found: re.Match[str]) -> str:
            return f"[{found[1]}]({HERE}{found[2]}.html)" if found[2] in self.opened else found[1]

        used = {name: data for name, data in (attachments or {}).items() if name in text}
        page = markup.render(LINK.sub(link, text), used).replace(f'href="{HERE}', 'href="')
        # What scrolls sideways on a phone must be within reach of the keyboard.
        return Markup(
            re.sub(r'<(pre|table|math(?=[^>]*display="block"))', r'<\1 tabindex="0"', page)
        )

    def _figure(self, output: Any, kind: str, cell: Any) -> Markup:
        content, size = output.data[kind].encode(), Markup()
        if kind != "image/svg+xml":
            content = base64.b64decode(content)
            size = Markup(' width="{}" height="{}"').format(*Image.open(io.BytesIO(content)).size)
        name = f"figures/{digest(content)}.{ENDINGS[kind]}"
        self.figures[name] = content
        tag = Markup('<img src="{}" alt="{}"{} loading="lazy">')
        return tag.format(name, cell.metadata.get("alt", "A figure"), size)

    def _with_sections(self, block: Markup) -> Markup:
        """Give each heading an address, and keep the text under it for the search index."""
        parts = []
        for part in re.split(r"(?=<h[12]>)", block):
            if heading := re.match(r"<h([12])>(.*?)</h", part):
                anchor, title = f"section-{len(self.sections)}", Markup(heading[2]).striptags()
                self.sections.append(
                    {"title": title, "url": f"{quote(self.name)}.html#{anchor}", "text": ""}
                )
                part = f'<h{heading[1]} id="{anchor}">{part[4:]}'
            if self.sections and not part.startswith(("<div", "<form")):  # Only prose.
                self.sections[-1]["text"] += f" {Markup(part).striptags()}"
            parts.append(part)
        return Markup("".join(parts))


def _highlighted(source: str) -> str:
    return Highlight2HTML(pygments_lexer="python")(source).replace("<pre>", '<pre tabindex="0">')


def _quick_question(source: str) -> dict[str, str] | None:
    asked = QUICK.fullmatch(source)
    if not (asked and asked[1] in quick.questions()):
        return None
    return {"label": asked[1], "replies": json.dumps(quick.replies(asked[1]))}


def _for_the_room(text: str) -> tuple[str, str, str]:
    """What stands before the part that is shown, that part, and what stands after it."""
    for pattern in FOR_THE_ROOM:
        if found := re.search(pattern, text, re.M | re.S):
            return text[: found.start()], found[0], text[found.end() :]
    return "", text, ""
