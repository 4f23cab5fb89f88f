"""A generated class: notebooks answered from the banks of right and wrong answers."""

import copy
import functools
import random
import tomllib
from importlib.resources import files
from typing import Any

from teaching.course import cells

WRITTEN = "This is a generated answer, to show where a marker's work begins."


def bank(homework: str) -> dict[str, list[dict[str, Any]]]:
    """By answer cell: its `code` variants. A wrong one has the `hint` that it must get."""
    return {f"{homework}-{name}": variants for name, variants in _read(homework).items()}


@functools.cache
def _read(name: str) -> dict[str, Any]:
    path = files("teaching.demo").joinpath("banks", f"{name}.toml")
    return tomllib.loads(path.read_text("utf-8")) if path.is_file() else {}


def answered(release: cells.Notebook, answers: dict[str, str]) -> cells.Notebook:
    """The released notebook with these sources in the cells of these names."""
    notebook = copy.deepcopy(release)
    for cell in notebook["cells"]:
        cell["source"] = answers.get(cells.name(cell), cell["source"])
    return notebook


def attempt(release: cells.Notebook, variants: dict[str, Any], seed: int) -> cells.Notebook:
    """One generated student's work: mostly right, with some mistakes and some gaps."""
    rng = random.Random(seed)
    skill, answers = rng.uniform(0.6, 1.1), {}
    for cell in filter(cells.is_answer, release["cells"]):
        right = rng.random() < skill
        if not right and rng.random() < 0.25:
            continue
        choices = [v for v in variants.get(cells.name(cell), []) if ("hint" not in v) == right]
        if choices:
            answers[cells.name(cell)] = f"# Generated student {seed}\n{rng.choice(choices)['code']}"
        elif cell["cell_type"] == "markdown":
            answers[cells.name(cell)] = rng.choice(
                _read("written").get(cells.name(cell), [WRITTEN])
            )
    return answered(release, answers)
