"""Call a student's function, compare what comes back, and explain any difference."""

import copy
import io
import re
import traceback
import warnings
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import contextmanager, redirect_stderr, redirect_stdout, suppress
from importlib import import_module
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from helpers.arrays import Array
from helpers.checks import diagnosis, python_errors

MEAN_FOR_SUM = "That is a mean over the examples, where the formula has a sum."
SUM_FOR_MEAN = "That is a sum over the examples, where the formula has a mean."


class CheckFailed(AssertionError):
    """What happened, then the likely mistake.

    The hint holds no numbers of the student's own, so that a class's mistakes can be counted.
    """

    def __init__(self, observed: str, hint: str, draw: Callable[[], None] | None = None):
        super().__init__(f"{observed}\n{hint}")
        self.observed, self.hint, self.draw = observed, hint, draw

    def _render_traceback_(self) -> list[str]:
        """IPython shows these lines in place of a traceback through the checker's own code."""
        if self.draw:
            self.draw()
            self.draw = None  # IPython asks twice.
        return [f"✗ {self.observed}", f"  {self.hint}"]


def picture(plot: str, *arguments: Any) -> Callable[[], None]:
    """A drawing from `helpers.plots`, put off until someone is there to see it."""
    return lambda: getattr(import_module("helpers.plots"), plot)(*arguments)


def passed(message: str) -> None:
    print(f"✓ {message}")


def brief(value: Any) -> str:
    """A value in a few characters: small arrays in full, and large ones by their shape."""
    if isinstance(value, np.ndarray | np.generic | float) and np.asarray(value).dtype.kind in "iuf":
        array = np.asarray(value)
        if array.size > 8:
            return f"an array of shape {array.shape}"
        return str(np.char.mod("%.5g", array + 0).tolist()).replace("'", "")
    if isinstance(value, dict):
        return "a dict with " + ", ".join(map(str, value))[:60]
    if isinstance(value, list | tuple) and any(isinstance(v, np.ndarray) for v in value):
        return f"{len(value)} arrays"
    return f"{value!r:.60}"


def not_right(who: str, got: Array) -> str:
    if got.size > 8:
        return f"{who} an array that starts with {brief(got.flat[:3])}, and is not right."
    return f"{who} {brief(got)}, which is not right."


def as_array(value: Any, who: str, shape: tuple[int, ...] | None = None) -> Array:
    """Insist on finite numbers of one shape. `who` starts the sentence: "nor_weights is"."""
    observed = f"{who} {brief(value)}."
    if value is None:
        hint = "None is what a function gives when it reaches no `return`. `print` is not enough."
        raise CheckFailed(observed, hint)
    array = np.array(None)
    with suppress(ValueError, TypeError, OverflowError):
        if np.asarray(value).dtype.kind in "biufO":
            array = np.array(value, dtype=float)
    if array.dtype != float or any(v is None for v in np.asarray(value).flat[:16]):
        raise CheckFailed(observed, "This should be made of numbers only.")
    if shape is not None and array.shape != shape:
        wanted = f"shape {shape}" if shape else "a single number"
        raise CheckFailed(
            f"{who} a value of shape {array.shape}, where {wanted} is needed.",
            diagnosis.shape_hint(array.shape, shape),
        )
    if not np.isfinite(array).all():
        raise CheckFailed(f"{who} NaN or infinity.", python_errors.NOT_FINITE)
    return array


def describe(error: BaseException) -> str:
    """An exception from the student's code, with the line of theirs that raised it."""
    frames = traceback.extract_tb(error.__traceback__)
    lines = [f.line for f in frames if f.line and re.search(r"ipykernel_|<ipython-", f.filename)]
    place = f" on the line `{lines[-1]:.100}`" if lines else ""
    return f"{type(error).__name__}{place}: {' '.join(str(error).split()):.200}".rstrip(": ")


class StudentError(Exception):
    """An error that `describe` has already put into words, in another process."""


@contextmanager
def quietly() -> Iterator[None]:
    """Hide prints and warnings, which nbgrader would otherwise count against right code."""
    sink = io.StringIO()
    with warnings.catch_warnings(), redirect_stdout(sink), redirect_stderr(sink):
        warnings.simplefilter("ignore")
        yield


def same(a: Any, b: Any) -> bool:
    """Whether two arrays, or lists or dicts of arrays, hold exactly the same values."""
    if isinstance(a, dict) and isinstance(b, dict):
        return a.keys() == b.keys() and all(same(a[key], b[key]) for key in a)
    if isinstance(a, list | tuple) and isinstance(b, list | tuple):
        return len(a) == len(b) and all(map(same, a, b))
    return np.array_equal(a, b)


class Call:
    """One call of a student's function, on copies of the arguments, passed in the order given.

    >>> Call("double", lambda x: 2 * x, x=4).expect(8, {"That adds 2.": 6})
    """

    def __init__(self, name: str, function: Any, /, **arguments: Any):
        shown = [
            key if "array" in brief(value) or isinstance(value, dict) else f"{key}={brief(value)}"
            for key, value in arguments.items()
        ]
        self.text = f"{name}({', '.join(shown)})"
        self.function, self.arguments = function, arguments
        if not callable(function):
            hint = "This name must hold a function. Did a later cell reuse the name?"
            raise CheckFailed(f"{name} is {brief(function)}.", hint)
        copies = copy.deepcopy(arguments)
        try:
            with quietly():
                self.result = function(*copies.values())
        except Exception as error:
            what = str(error) if isinstance(error, StudentError) else describe(error)
            hint = python_errors.explain(what)
            raise CheckFailed(f"{self.text} stopped with {what.rstrip('.')}.", hint) from None
        for key, before in arguments.items():
            if not same(before, copies[key]):
                raise CheckFailed(
                    f"{self.text} changed its input {key}.",
                    "Leave the caller's data alone: `-=` and `x[...] = ` write into it. Copy it. "
                    "See section 7 of 00_numpy.ipynb.",
                )

    def array(self, shape: tuple[int, ...]) -> Array:
        """The result, which must be finite numbers of this shape."""
        return as_array(self.result, f"{self.text} returned", shape)

    def parts(self, *names: str) -> list[Any]:
        """The result, which must be a tuple with one entry for each name."""
        if self.result is None:
            self.array(())
        if not isinstance(self.result, tuple | list) or len(self.result) != len(names):
            hint = f"Return {len(names)} things, in this order: {', '.join(names)}."
            raise CheckFailed(f"{self.text} returned {brief(self.result)}.", hint)
        return list(self.result)

    def expect(
        self,
        expected: ArrayLike,
        mistakes: Mapping[str, ArrayLike] | None = None,
        otherwise: str = "Work this input through by hand, and compare each step with your code.",
        tolerance: float = 1e-5,
        idle: Collection[str] = (),
    ) -> None:
        """Compare the result. `mistakes` maps a hint to the value that the mistake produces.

        `idle` names the arguments that rightly have no effect in this call.
        """
        tables = [v for v in self.arguments.values() if isinstance(v, np.ndarray) and v.ndim == 2]
        who, examples = f"{self.text} returned", len(tables[0]) if tables else 0
        try:
            compare(self.result, who, expected, mistakes, otherwise, tolerance, examples)
        except CheckFailed as failure:
            unused = self._unused_argument(idle) if failure.hint == otherwise else None
            if unused is None:
                raise
            observed = f"{failure.observed} Changing {unused} made no difference."
            raise CheckFailed(observed, diagnosis.UNUSED) from None

    def _unused_argument(self, idle: Collection[str]) -> str | None:
        for key, value in self.arguments.items():
            if key in idle:
                continue
            others = [self.arguments | {key: other} for other in diagnosis.variations(value)]
            with suppress(CheckFailed):  # If another value breaks the function, it is used.
                results = (Call("", self.function, **arguments).result for arguments in others)
                if others and all(same(result, self.result) for result in results):
                    return key
        return None


def compare(
    value: Any,
    who: str,
    expected: ArrayLike,
    mistakes: Mapping[str, ArrayLike] | None,
    otherwise: str,
    tolerance: float = 1e-5,
    examples: int = 0,
) -> None:
    """Raise with the hint of the first mistake that explains a wrong value."""
    expected = np.asarray(expected, dtype=float)
    got = as_array(value, who, expected.shape)

    def matches(other: ArrayLike) -> bool:
        return np.allclose(got, other, rtol=tolerance, atol=tolerance)

    if matches(expected):
        return
    observed = not_right(who, got)
    for hint, wrong in [
        *(mistakes or {}).items(),
        *diagnosis.usual_slips(expected, examples).items(),
    ]:
        if matches(wrong):
            raise CheckFailed(observed, hint)
    if diagnosis.is_reordered(got, expected):
        raise CheckFailed(observed, diagnosis.REORDERED)
    raise CheckFailed(observed + diagnosis.likeness(got, expected), otherwise)
