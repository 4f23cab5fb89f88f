"""What nbgrader's metadata says about a cell. Plain dicts do, so this imports nothing heavy."""

import ast
import json
from pathlib import Path
from typing import Any

Cell = dict[str, Any]
Notebook = dict[str, Any]


def tags(cell: Cell) -> dict[str, Any]:
    return cell["metadata"].get("nbgrader", {})


def name(cell: Cell) -> str:
    return tags(cell).get("grade_id", "")


def points(cell: Cell) -> float:
    return float(tags(cell).get("points", 0))


def is_answer(cell: Cell) -> bool:
    """The student writes here."""
    return bool(tags(cell).get("solution"))


def is_graded(cell: Cell) -> bool:
    """The cell carries points, from a test or from a marker."""
    return bool(tags(cell).get("grade") or tags(cell).get("task"))


def is_test(cell: Cell) -> bool:
    """Running the cell decides its points."""
    return bool(tags(cell).get("grade")) and not is_answer(cell) and cell["cell_type"] == "code"


def is_students(cell: Cell) -> bool:
    """In a repaired notebook: the student answered in this cell, or added it."""
    return bool(cell["metadata"].get("answered") or cell["metadata"].get("added"))


def notebook(contents: list[Cell], metadata: dict[str, Any]) -> Notebook:
    """A valid notebook of these cells, with no outputs."""
    for i, cell in enumerate(contents):
        cell["id"] = f"cell-{i}"
        if cell["cell_type"] == "code":
            cell.update(outputs=[], execution_count=None)
    return {"cells": contents, "metadata": metadata, "nbformat": 4, "nbformat_minor": 5}


def load(path: Path) -> Notebook:
    """One of the course's own notebooks, with each source as one string."""
    loaded = json.loads(path.read_bytes())
    for cell in loaded["cells"]:
        cell["source"] = "".join(cell["source"])
    return loaded


def pop_value(tree: ast.Module, source: str) -> ast.Expression:
    """Take off the last expression, whose value a notebook would show."""
    last = tree.body[-1] if tree.body else None
    if isinstance(last, ast.Expr) and not source.rstrip().endswith(";"):
        tree.body.pop()
        return ast.Expression(last.value)
    return ast.parse("None", mode="eval")
