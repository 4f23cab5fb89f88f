"""A student's feedback, as a page or in whatever form its file's name calls for.

It is built from the release, the student's own cells, the marks and the hints. Neither a test's
code nor any output goes in, so a hidden test has no way to appear.
"""

import io
import json
import re
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Literal

from markupsafe import Markup

from teaching.course import cells
from teaching.course.homework import Homework
from teaching.course.outline import Section, questions
from teaching.gradebook.standing import Standing, Wait
from teaching.reports.pages import TEMPLATES, counted, number
from teaching.submission import markup
from teaching.submission.work import Work

OLD_COPY = "This question was added or changed after you got your copy."
FOLLOWED = (
    "Follow-through: this was judged again with the model answer in place of your earlier {}, "
    "so that one mistake costs only one question."
)


@dataclass
class Block:
    """A "mark" has its `text` in bold, and then its `lines`, which are plain text."""

    kind: Literal["question", "answer", "code", "mark", "comment"]
    text: str
    attachments: dict[str, dict[str, str]] = field(default_factory=dict)
    lines: list[str] = field(default_factory=list)
    items: list[str] = field(default_factory=list)  # Of its rubric, as Markdown.
    tone: Literal["", "full", "lost"] = ""

    @property
    def html(self) -> Markup:
        return Markup(markup.render(self.text, self.attachments))


class Feedback:
    def __init__(self, homework: Homework, standing: Standing, works: list[Work]):
        self.homework, self.standing = homework, standing
        self.title = f"{homework.name}: feedback for {standing.name}"
        self.summary = self._summary()
        self.table = [(q.title, self._points(q)) for q in questions(tuple(homework.masters))]
        self.blocks = [block for work in works for block in self._blocks(work)]

    def named(self, name: str) -> bytes:
        """The feedback as a file that opens under this name."""
        suffix = name.rpartition(".")[2].lower()
        if suffix == "ipynb":
            return self._notebook().encode(errors="replace")
        if suffix in ("md", "txt", "py"):
            text = "\n\n".join(cell["source"] for cell in self._cells())
            return (re.sub("(?m)^", "# ", text) if suffix == "py" else text).encode(
                errors="replace"
            )
        page = TEMPLATES.get_template("feedback.html").render(vars(self)).encode(errors="replace")
        if suffix != "zip":
            return page
        with zipfile.ZipFile(packed := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
            archive.writestr(f"{self.homework.name}-feedback.html", page)
        return packed.getvalue()

    def _summary(self) -> Block:
        you = self.standing
        if you.wait is Wait.HELD:
            lines = ["Your submission is waiting for your instructor to look at it."]
            return Block("mark", "No mark yet.", lines=lines, tone="lost")
        block = Block("mark", f"{number(you.total)} of {number(self.homework.points)} points")
        block.tone = "lost" if you.wait else "full"
        if you.wait:
            block.lines.append(f"This is not final: it is {you.wait.value}.")
        if you.late and you.late.days and you.late.share:
            block.lines.append(
                f"It was {counted(you.late.days, 'day')} late, counting each day begun. The late "
                f"penalty is {number(100 * you.late.share)}% of the homework's points, so "
                f"{number(you.earned - you.total)} came off your {number(you.earned)}."
            )
        elif you.penalty:
            block.lines.append(f"A late penalty of {number(you.penalty)} has been taken off.")
        if you.omitted:
            block.lines.append("A question is left out, so the others make up the whole mark.")
        return block

    def _points(self, question: Section) -> str:
        scores = [self.standing.scores.get(key) for key in question.parts]
        most = number(sum(question.parts.values()))
        if all(key in self.standing.omitted for key in question.parts):
            return "left out"
        if None in scores:
            return f"not marked yet, of {most}"
        extra = sum(self.standing.extra_credit.get(key, 0) for key in question.parts)
        return f"{number(sum(filter(None, scores)) + extra)} of {most}"

    def _blocks(self, work: Work) -> Iterator[Block]:
        is_elsewhere = work.held or work.extras
        for cell in work.cells:
            key = work.master.key(cell)
            if cells.is_students(cell):
                yield _own(cell)
            elif not cells.is_code(cell) and not cells.is_answer(cell):
                yield Block("question", cell["source"], cell.get("attachments", {}))
            elif (
                cells.is_answer(cell)
                and not is_elsewhere
                and cells.name(cell) not in work.never_got
            ):
                yield Block("answer", "*No answer in this cell.*")
            if cells.is_graded(cell):
                yield self._mark(key, cells.points(cell))
            if key in self.standing.comments:
                yield Block("comment", self.standing.comments[key])
        for extra in work.extras:
            yield Block("mark", "Also handed in", lines=[extra.name])
            yield from map(_own, extra.cells)

    def _mark(self, key: str, points: float) -> Block:
        you = self.standing
        score, extra = you.scores.get(key), you.extra_credit.get(key)
        if key in you.omitted:
            return Block("mark", "Left out", lines=[OLD_COPY])
        if score is None:
            return Block("mark", f"Not marked yet ({number(points)} points)")
        block = Block("mark", f"{number(score)} of {number(points)}", tone="lost")
        if score >= points:
            block.text, block.tone = f"✓ {block.text}", "full"
        else:
            block.lines = list(filter(None, you.record.hints.get(key, [])))
        block.items = [f"{worth:+g} · {text}" for worth, text in you.rubric.get(key, [])]
        if key in you.record.lent:
            block.lines.insert(0, FOLLOWED.format(", ".join(you.record.lent[key])))
        if key in you.record.never_got:
            block.lines.append(OLD_COPY)
        if extra:
            block.lines.append(f"Extra credit: {number(extra)}.")
        return block

    def _cells(self) -> list[cells.Cell]:
        """The same content as Markdown cells, which run nothing."""
        rows = [f"| {title} | {points} |" for title, points in self.table]
        table = Block("question", "\n".join(["| Question | Points |", "|---|--:|", *rows]))
        heading = Block("question", f"# {_escaped(self.title)}")
        listed: list[cells.Cell] = []
        for block in (heading, self.summary, table, *self.blocks):
            text = block.text
            if block.kind == "code":
                fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
                text = f"{fence}python\n{text}\n{fence}"
            elif block.kind == "mark":
                text = "\n>\n".join(f"> {x}" for x in (f"**{text}**", *map(_escaped, block.lines)))
                text += "".join(f"\n>\n> {' '.join(item.split())}" for item in block.items)
            elif block.kind == "comment":
                text = f"**From your marker**\n\n{text}"
            listed.append(cells.new("markdown", text) | {"id": f"cell-{len(listed)}"})
            if block.attachments:
                listed[-1]["attachments"] = block.attachments
        return listed

    def _notebook(self) -> str:
        metadata = self.homework.masters[0].release["metadata"]
        notebook = {
            "cells": self._cells(),
            "metadata": metadata,
            "nbformat": 4,
            "nbformat_minor": 5,
        }
        return json.dumps(notebook, ensure_ascii=False)


def _own(cell: cells.Cell) -> Block:
    if cells.is_code(cell):
        return Block("code", cell["source"])
    return Block("answer", cell["source"], cell.get("attachments", {}))


def _escaped(text: str) -> str:
    """Plain text, so that it stays text in Markdown."""
    return re.sub(r"[\\`*_\[\]<>$|#&]", r"\\\g<0>", " ".join(text.split()))
