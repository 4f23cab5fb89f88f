"""One exercise: a small function to write, the examples to try it on, and the usual mistakes."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from helpers.checks.tutor import Call, CheckFailed, as_array, not_right


@dataclass
class Exercise:
    """`answer` and each of the `mistakes` take an example's arguments, with lists as arrays."""

    name: str
    examples: list[dict[str, Any]]
    answer: Callable[..., Any]
    mistakes: dict[str, Callable[..., Any]]
    nudge: str  # For a wrong result that no mistake explains.
    praise: str

    def check(self, function: Any) -> bool:
        """False if the function is still blank. Raises `CheckFailed` if it is wrong."""
        for arguments in self.calls():
            call = Call(self.name, function, **arguments)
            if call.result is ...:
                return False
            right, got = self.answer(**arguments), as_array(call.result, f"{call.text} returned")
            for hint, mistake in self.mistakes.items():  # It may well have another shape.
                if _agree(got, mistake(**arguments)) and not _agree(got, right):
                    raise CheckFailed(not_right(f"{call.text} returned", got), hint)
            call.expect(right, otherwise=self.nudge)
        return True

    def calls(self) -> list[dict[str, Any]]:
        return [
            {key: np.array(v) if isinstance(v, list) else v for key, v in example.items()}
            for example in self.examples
        ]


def _agree(a: Any, b: Any) -> bool:
    return np.shape(a) == np.shape(b) and np.allclose(a, b)
