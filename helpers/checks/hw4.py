"""Checks for homework 4. Each is given its expected numbers, so none of them holds an answer."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from helpers.arrays import Array, Data, Labels
from helpers.checks.tutor import (
    SUM_FOR_MEAN,
    Call,
    CheckFailed,
    as_array,
    brief,
    compare,
    passed,
    picture,
)

Example = tuple[dict[str, Any], Array, Labels]
KEYS = ("c", "u", "v", "b", "W")  # In the order that blame reaches them.
MOST_UNITS = 64
EXAMPLE: Example = (
    {
        "W": np.array([[0.5, -1.0, 0.3], [0.8, 0.4, -0.6]]),
        "b": np.array([0.1, -0.2, 0.4]),
        "v": np.array([1.5, -2.0, 0.7]),
        "u": np.array([0.6, -0.9]),
        "c": 0.3,
    },
    np.array([[0.0, 1.0], [1.0, -0.5], [-1.0, 0.5], [0.5, 0.5]]),
    np.array([1, 0, 0, 1]),
)


def check_forward(forward: Any, expected: ArrayLike, example: Example = EXAMPLE) -> None:
    """`forward` must return the scores `expected`."""
    (p, X, _), s = example, np.asarray(expected, dtype=float)
    mistakes = {
        "The shortcut is missing: u has no effect on your result.": s - X @ p["u"],
        "The output's bias c is forgotten.": s - p["c"],
        "These are probabilities. Return the scores, before the logistic.": 1 / (1 + np.exp(-s)),
    }
    bump = "Print A and H. Is b in A, and is every H between 0 and 1, highest where A is 0?"
    Call("forward", forward, p=p, X=X).expect(s, mistakes, bump)
    passed("forward gives the right scores.")


def check_loss(loss: Any, expected: float, example: Example = EXAMPLE) -> None:
    """`loss` must return `expected`."""
    p, X, t = example
    mistakes = {
        SUM_FOR_MEAN: expected * len(t),
        "Use the natural logarithm.": expected / np.log(10),
    }
    both = "Is each example charged -ln of the probability of its own true class, 0 or 1?"
    Call("loss", loss, p=p, X=X, t=t).expect(expected, mistakes, both)
    passed("loss is right.")


def check_gradients(
    gradients: Any, expected: Mapping[str, ArrayLike], example: Example = EXAMPLE
) -> None:
    """`gradients` must return these entries, among any others."""
    p, X, t = example
    call = Call("gradients", gradients, p=p, X=X, t=t)
    for key in filter(expected.__contains__, KEYS):
        slope = np.asarray(expected[key], dtype=float)
        mistakes = {SUM_FOR_MEAN: slope * len(t)}
        hint = "Start from the blame on each score. What does this parameter multiply?"
        if key in "bW":
            mistakes["A factor of 2 is missing. Differentiate the square too."] = slope / 2
            hint = "The blame must pass back through v, and then through the slope of the bump."
        who = f"{call.text} returned, for {key!r},"
        compare(_entry(call, key), who, slope, mistakes, hint, examples=len(t))
    passed(f"The gradients for {', '.join(expected)} are right.")


def check_training(train: Any, forward: Any, data: Data, held_out: Data, least: float) -> None:
    """The parameters from `train` must be this accurate on points that it has not seen."""
    call = Call("train", train, X=data[0], t=data[1], seed=0)
    units = np.size(_entry(call, "b"))
    shapes = {"W": (2, units), "b": (units,), "v": (units,), "u": (2,), "c": ()}
    p = {k: as_array(_entry(call, k), f"{call.text} returned, for {k!r},", shapes[k]) for k in KEYS}
    if units > MOST_UNITS:
        raise CheckFailed(f"{call.text} has {units} hidden units.", f"Use at most {MOST_UNITS}.")

    def predict(X: Array) -> Labels:
        return 1 * (Call("forward", forward, p=p, X=X).array((len(X),)) > 0)

    seen, unseen = (np.mean(predict(X) == t) for X, t in (data, held_out))
    if unseen < least:
        hint = "It does not fit its training points yet. Try more steps, or another learning rate."
        if np.allclose(p["W"], p["W"][:, :1]) and units > 1:
            hint = "All the hidden units are identical. Did they start out different?"
        elif units < 4:
            hint = "So few stripes cannot draw this shape. Add hidden units."
        elif seen < 0.52:
            hint = "It is no better than a coin. Do the steps go uphill, or are they far too long?"
        elif seen >= 0.99:
            hint = "It fits its training points but not new ones. Try smaller starting weights."
        raise CheckFailed(
            f"{call.text} is right on {seen:.1%} of its training points and {unseen:.1%} of "
            f"held-out points. It needs {least:.0%} held out.",
            hint,
            picture("predictions", predict, *data),
        )
    passed(f"train reaches {least:.0%} on held-out points.")


def _entry(call: Call, key: str) -> Any:
    if call.result is None:
        call.array(())
    if not isinstance(call.result, Mapping) or key not in call.result:
        hint = "Return a dict with the same keys as p: W, b, v, u and c."
        raise CheckFailed(f"{call.text} returned {brief(call.result)}, with no {key!r}.", hint)
    return call.result[key]
