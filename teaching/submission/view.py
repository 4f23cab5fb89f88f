"""The notebook that Formgrader shows, with the files that go beside it in autograded/.

Formgrader puts a notebook into a page that can run code as the instructor, and does not clean it.
So a student's Markdown goes in as finished, safe HTML, and outputs are only text and PNG.
"""

import html
import json
import re
from pathlib import PurePosixPath

from teaching.course import cells
from teaching.submission import extras, markup
from teaching.submission.work import Work

# Chromium lines up the columns of a formula only if a style says so.
ALIGNMENT = """<style>mtd[columnalign=left] {text-align: -webkit-left; padding-left: 0}
mtd[columnalign=right] {text-align: -webkit-right; padding-right: 0}</style>""".replace("\n", " ")
SAFE = '<div class="tex2jax_ignore mathjax_ignore">'  # How a cell of finished HTML starts.
NOTICE, EXTRA = "notice", "extra"  # In the metadata of our own remarks, and of other files' cells.


def view(work: Work, holds: list[str]) -> dict[str, bytes]:
    """The files by name. `holds` are the reasons why a person has to look."""
    files, links, appendix = {}, [], []
    for number, extra in enumerate(work.extras, 1):
        name = html.escape(extra.name)
        if extra.download:
            # Formgrader serves a file by its ending, so only a harmless one is kept.
            suffix = PurePosixPath(extra.name).suffix.lower()
            safe = extras.DOCUMENT.search(suffix) or suffix in (".heic", ".heif")
            path = f"handed-in/{work.master.title}-{number}{suffix if safe else '.bin'}"
            files[path] = extra.download
            links.append(f'<a href="{html.escape(path)}" target="_blank">{name}</a>')
        else:
            links.append(f"{name} (at the end of this page)")
            appendix += [_html(f"<h2>Also handed in: {name}</h2>"), *map(_unnamed, extra.cells)]
    top = [_html(f"<p><b>Held for review:</b> {html.escape(reason)}.</p>") for reason in holds]
    pointer = _html(f"<p><b>Also handed in:</b> {', '.join(links)}</p>")
    for role, listed in ((NOTICE, [*top, pointer]), (EXTRA, appendix)):
        for cell in listed:
            cell["metadata"][role] = True
    shown = [*top, pointer] if links else top
    for cell in work.cells:
        if links and cells.is_answer(cell) and cells.is_graded(cell):
            shown.append(pointer)  # Formgrader jumps from one answer to the next.
        shown.append(_safe(cell))
    notebook = {
        "cells": [cell | {"id": f"cell-{i}"} for i, cell in enumerate(shown + appendix)],
        "metadata": work.master.full["metadata"],
        "nbformat": 4,
        "nbformat_minor": 5,
    }
    text = json.dumps(notebook, ensure_ascii=False)
    return files | {f"{work.master.title}.ipynb": text.encode(errors="replace")}


def _safe(cell: cells.Cell) -> cells.Cell:
    if "with_mark_scheme" in cell["metadata"]:
        cell = cell | {"source": cell["metadata"]["with_mark_scheme"]}
    if cells.is_code(cell):
        return {"outputs": [], "execution_count": None} | cell
    if not (cells.is_students(cell) or cell.get("attachments")):
        return cell
    rendered = markup.render(cell["source"], cell.get("attachments"))
    if "columnalign" in rendered:
        rendered += ALIGNMENT
    return _html(rendered) | {"metadata": cell["metadata"]}


def _unnamed(cell: cells.Cell) -> cells.Cell:
    """Without nbgrader's tags, so that Formgrader offers no second box for the same mark."""
    shown = cells.new(cell["cell_type"], cell["source"], added=True)
    if not cells.is_code(cell):
        shown["attachments"] = cell.get("attachments", {})
    return _safe(shown)


def _html(safe: str) -> cells.Cell:
    """On one line it is one block, which neither Markdown nor MathJax reads a second time."""
    one_line = re.sub(r"[\r\n]", "&#10;", safe)
    return cells.new("markdown", f"{SAFE}{one_line}</div>")
