"""The lectures' quick questions. They reply at once and never stop a notebook."""

import math
import tomllib
from importlib.resources import files
from typing import Any

import numpy as np

from helpers.arrays import pick


def questions() -> dict[str, Any]:
    """By label: the answer, why it is right, a nudge, and replies to common wrong answers."""
    return tomllib.loads(files(__package__).joinpath("quick.toml").read_text("utf-8"))


def quick_check(label: str, answer: Any = ...) -> None:
    """Check your answer to a quick question: a number, a letter or a word in quotes."""
    question = pick(questions(), label, "quick question")
    if answer is ...:
        print("Put your answer in place of the three dots, and run this cell again.")
    elif _agrees(answer, question["answer"]):
        print(f"✓ {question['why']}")
    else:
        replies = [reply for wrong, reply in question.get("wrong", []) if _agrees(answer, wrong)]
        print(f"✗ Not quite. {replies[0] if replies else question['nudge']}")


def _agrees(answer: Any, key: str | float) -> bool:
    if isinstance(key, str):
        return str(answer).strip(" ().").lower() == key
    try:
        value = float(np.array(answer, dtype=float).item())
    except (TypeError, ValueError):
        return False
    if math.isclose(value, key, rel_tol=1e-9, abs_tol=1e-12):
        return True
    if round(key, 4) == key or not math.isclose(value, key, rel_tol=0.05):
        return False
    # A number that does not come out even may be rounded, or cut off, after any digit.
    scales = [10**digits for digits in range(9)]
    return any(value in (round(key * n) / n, math.trunc(key * n) / n) for n in scales)
