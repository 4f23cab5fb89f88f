"""Checks for homework 4. Each is given its expected numbers, so none of them holds an answer."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from helpers.arrays import Array, Data, Labels
from helpers.checks import seeds
from helpers.checks.causes import hw4 as causes
from helpers.checks.diagnosis import SUM_FOR_MEAN
from helpers.checks.earlier import checks_a_function
from helpers.checks.tutor import (
    Call,
    CheckFailed,
    as_array,
    brief,
    compare,
    guarded,
    passed,
    picture,
)

Example = tuple[dict[str, Any], Array, Labels]
KEYS = ("c", "u", "v", "b", "W")  # In the order that blame reaches them.
MOST_UNITS = 64
SIZES = (
    "It is right for the example, but not for other sizes. Take N and K from the arrays' shapes."
)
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


@checks_a_function
def check_forward(forward: Any, expected: ArrayLike, example: Example = EXAMPLE) -> None:
    """`forward` must return the scores `expected`."""
    (p, X, _), s = example, np.asarray(expected, dtype=float)
    mistakes = {
        "The shortcut is missing: u has no effect on your result.": s - X @ p["u"],
        "The output's bias c is forgotten.": s - p["c"],
        "These are probabilities. Return the scores, before the logistic.": 1 / (1 + np.exp(-s)),
        "These are classes. Return the scores themselves.": s > 0,
    }
    why = causes.of_forward(lambda p, X: _scores(forward, p, X), p)
    hint = "One unit alone is right. Does each unit meet its own column of W, and its own b and v?"
    Call("forward", forward, p=p, X=X).expect(s, mistakes, hint, causes=why)
    Call("forward", forward, p=_wider(p), X=X[1:]).expect(s[1:], otherwise=SIZES)
    passed("forward gives the right scores.")


@checks_a_function
def check_loss(loss: Any, expected: float, example: Example = EXAMPLE) -> None:
    """`loss` must return `expected`."""
    p, X, t = example
    mistakes = {
        SUM_FOR_MEAN: expected * len(t),
        "That is a logarithm to base 10. Use the natural one.": expected / np.log(10),
        "That is a logarithm to base 2. Use the natural one.": expected / np.log(2),
    }
    call = Call("loss", loss, p=p, X=X, t=t)
    if isinstance(call.result, float) and np.isnan(call.result):
        hint = (
            "The logarithm of a negative number is NaN. Are the scores turned into probabilities?"
        )
        raise CheckFailed(f"{call.text} returned NaN.", hint)
    why = causes.of_loss(lambda p, X, t: Call("", loss, p=p, X=X, t=t).array(()), *example)
    both = "Is each example charged -ln of the probability of its own true class, 0 or 1?"
    call.expect(expected, mistakes, both, causes=why)
    Call("loss", loss, p=_wider(p), X=X.repeat(2, 0), t=t.repeat(2)).expect(
        expected, otherwise=SIZES
    )
    passed("loss is right.")


@checks_a_function
def check_gradients(
    gradients: Any, expected: Mapping[str, ArrayLike], example: Example = EXAMPLE
) -> None:
    """`gradients` must return these entries, among any others."""
    p, X, t = example

    def slopes(p: dict[str, Any], X: Array, t: Labels) -> dict[str, Array]:
        call = Call("", gradients, p=p, X=X, t=t)
        return {key: as_array(_entry(call, key), "") for key in KEYS if key in call.result}

    call = Call("gradients", gradients, p=p, X=X, t=t)
    for key in filter(expected.__contains__, KEYS):
        slope, got = np.asarray(expected[key], dtype=float), _entry(call, key)
        mistakes = {SUM_FOR_MEAN: slope * len(t)}
        hint = "The blame on each score is right. What does this parameter multiply?"
        if key in "bW":
            mistakes["A factor of 2 is missing. Differentiate the square too."] = slope / 2
            hint = (
                "The blame must pass back through v, and then through the slope of the bump. "
                "Check that slope."
            )
        try:
            compare(got, f"{call.text} returned, for {key!r},", slope, mistakes, hint)
        except CheckFailed as failure:
            why = causes.of_gradient(slopes, key, *example) if failure.hint == hint else []
            raise call.wrong(failure.observed, chain(guarded(why), [failure.hint])) from None
    doubled = Call("gradients", gradients, p=p, X=X.repeat(2, 0), t=t.repeat(2))
    for key in expected:
        compare(
            _entry(doubled, key),
            f"With each example twice, the slope for {key!r} is",
            expected[key],
            None,
            SIZES,
        )
    passed(f"The gradients for {', '.join(expected)} are right.")


@checks_a_function
def check_training(
    train: Any, forward: Any, data: Data, held_out: Data, least: float, seeded: bool = True
) -> None:
    """The parameters from `train` must be this accurate on points that it has not seen."""
    call = Call("train", train, X=data[0], t=data[1], seed=0)
    try:
        p = _parameters(call)
    except CheckFailed as failure:
        if call.result is None:
            raise
        raise call.wrong(failure.observed, [failure.hint], idle=["seed"]) from None
    if len(p["b"]) > MOST_UNITS:
        observed = f"{call.text} has {len(p['b'])} hidden units. The limit is {MOST_UNITS}."
        raise CheckFailed(observed, "That is too many hidden units.")
    score = np.mean((_scores(forward, p, held_out[0]) > 0) == held_out[1])
    if score < least:
        shortfall = f"{score:.1%} of held-out points. It needs {least:.0%} held out."
        raise _untrained(call, p, forward, shortfall)
    if seeded:
        seeds.check(call)
    passed(f"train reaches {least:.0%} on held-out points.")


def _untrained(call: Call, p: dict[str, Array], forward: Any, held_out: str) -> CheckFailed:
    X, t, seed = call.arguments.values()
    s = _scores(forward, p, X)

    def why() -> Iterator[str]:
        start = None
        with suppress(CheckFailed):
            start = _parameters(Call("train", call.function, X=0 * X[:64], t=0 * t[:64], seed=seed))
        yield from causes.of_training(p, start, s, t)

    observed = (
        f"{call.text} is right on {np.mean((s > 0) == t):.1%} of its training points and {held_out}"
    )
    draw = picture("predictions", lambda X: 1 * (_scores(forward, p, X) > 0), X, t)
    return call.wrong(observed, why(), draw, idle=["seed"])


def _wider(p: dict[str, Any]) -> dict[str, Any]:
    """The same network, with each hidden unit split into two halves."""
    return p | {"W": np.tile(p["W"], 2), "b": np.tile(p["b"], 2), "v": np.tile(p["v"], 2) / 2}


def _scores(forward: Any, p: dict[str, Any], X: Array) -> Array:
    return Call("forward", forward, p=p, X=X).array((len(X),))


def _parameters(call: Call) -> dict[str, Array]:
    units = np.size(_entry(call, "b"))
    shapes = {"W": (2, units), "b": (units,), "v": (units,), "u": (2,), "c": ()}
    return {
        k: as_array(_entry(call, k), f"{call.text} returned, for {k!r},", shapes[k]) for k in shapes
    }


def _entry(call: Call, key: str) -> Any:
    if call.result is None:
        call.array(())
    if not isinstance(call.result, Mapping) or key not in call.result:
        hint = "Return a dict with the same keys as p: W, b, v, u and c."
        raise CheckFailed(f"{call.text} returned {brief(call.result)}, with no {key!r}.", hint)
    value = call.result[key]
    is_one_number = isinstance(value, np.ndarray) and value.size == 1
    return value.reshape(()) if key == "c" and is_one_number else value
