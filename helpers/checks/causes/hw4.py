"""Why a part of homework 4's network is wrong. Each function yields hints, the surest first."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from helpers import neuron
from helpers.activations import logistic
from helpers.arrays import Array, Labels
from helpers.checks.diagnosis import OVER_N, SUM_FOR_MEAN

Parameters = dict[str, Any]


def _without(p: Parameters, keys: str, **values: Any) -> Parameters:
    """The parameters with these keys at zero, and others at the given values."""
    return {
        key: 0 * p[key] + values.get(key, 0) if key in keys or key in values else p[key]
        for key in p
    }


def of_forward(forward: Callable[[Parameters, Array], Array], p: Parameters) -> Iterator[str]:
    X = np.column_stack([[0.0, 1, -1, 2], np.zeros(4)])
    if not np.allclose(forward(_without(p, "vu"), X), p["c"]):
        yield "With v and u at zero, each score should be c. Is H weighted by v, and c added once?"
    if not np.allclose(forward(_without(p, "vc"), X), X @ p["u"]):
        yield "The shortcut is wrong. With v and c at zero, what should the scores be?"
    first = np.eye(len(p["b"]))[0]
    alone = _without(p, "Wbuc", v=first, W=[[1], [0]])  # One unit, whose activation is x1.
    top, right, left, far = forward(alone, X)
    if not np.isclose(left, right):
        yield "Your bump differs between a and -a. Square A itself, inside the exponential."
    if far > right > top:
        yield "Your bump grows away from its line. Is the minus missing, or squared away with A?"
    if not np.allclose(np.log([top, right, far]), [0, -1, -4]):
        yield "H is not the bump. It should be 1 where A is 0, and 0.368 where A is 1. Print H."
    moved = forward(alone | {"b": alone["b"] - 1}, X)
    if np.isclose(moved[2], 1):
        yield "The bias b has the wrong sign in A."
    if not np.isclose(moved[1], 1):
        yield "The bias b does not move the stripes as it should. It belongs in A, before the bump."


def of_loss(loss: Callable[..., Array], p: Parameters, X: Array, t: Labels) -> Iterator[str]:
    """With v at zero the network is lecture 3's neuron, whose outputs we know."""
    X, t = np.vstack([X, X[:1] + 0.5]), np.append(t, 1)  # So that the classes are not balanced.
    w, rows = np.append(p["u"], p["c"]), neuron.with_bias(X)
    y, got = neuron.output(w, rows), loss(_without(p, "v"), X, t)
    ones, zeros = -np.log(y[t == 1]).sum() / len(t), -np.log(1 - y[t == 0]).sum() / len(t)
    all_pairs = neuron.error(w, rows.repeat(len(t), axis=0), np.tile(t, len(t))) / len(t) ** 2
    chance = np.where(t == 1, y, 1 - y)
    for hint, value in {
        "Only the examples of class 1 are charged. Each pays for its own true class.": ones,
        "Only the examples of class 0 are charged. Each pays for its own true class.": zeros,
        "The term for class 0 has the wrong sign. Does your minus cover both terms?": ones - zeros,
        "The term for class 1 has the wrong sign. Does your minus cover both terms?": zeros - ones,
        "The classes are swapped. y is the probability of class 1, and 1 - y that of class 0.": (
            neuron.error(w, rows, 1 - t) / len(t)
        ),
        "Every output meets every target: a column of shape (N, 1) and a row of shape (N,) make "
        "an (N, N) table. See section 6 of 00_numpy.ipynb.": all_pairs,
        "Every example is charged as if it were of class 1. Use t.": -np.log(y).mean(),
        "The logarithm is taken after the mean. Take it for each example.": -np.log(chance.mean()),
        "The logarithm is missing.": -chance.mean(),
        "That is the squared error. This loss is -ln of a probability.": np.mean((y - t) ** 2),
        "The logistic is applied twice.": neuron.error([1], y[:, None], t) / len(t),
        "Your loss depends on the hidden units in the wrong way. Use your `forward`.": ones + zeros,
    }.items():
        if np.isclose(got, value):
            yield hint


def of_gradient(
    gradients: Callable[..., Parameters], key: str, p: Parameters, X: Array, t: Labels
) -> Iterator[str]:
    """The blame on the score comes first, as every slope is made from it."""
    x, zero = X[1:2], np.array([0])  # One example, of class 0.
    yield from _of_blame(gradients, p, x, zero)
    one, twice = gradients(p, x, zero), gradients(p, X[[1, 1]], np.array([0, 0]))
    if not np.allclose(gradients(p, X, t)[key], gradients(p, X[::-1], t[::-1])[key]):
        yield (
            "The order of the examples changes this slope. Does a loop use `=` where it needs `+=`?"
        )
    if np.any(one[key]) and np.allclose(twice[key], 2 * one[key]):
        yield SUM_FOR_MEAN
    if np.any(one[key]) and np.allclose(twice[key], one[key] / 2):
        yield OVER_N
    top, far = (gradients(_without(p, "W", b=b), x, zero) for b in (0, 9))
    if key == "u" and not np.allclose(one["u"], x[0] * one["c"]):
        yield "In the score, u multiplies the inputs. So what must the blame be multiplied by?"
    if key == "v" and not (np.allclose(top["v"], top["c"]) and np.allclose(far["v"], 0)):
        yield "In the score, v multiplies H, and not A. So what must the blame be multiplied by?"
    if key == "b":
        if not np.allclose(gradients(_without(p, "v"), x, zero)["b"], 0):
            yield "With v at zero, no blame can reach a hidden unit. Pass the blame back through v."
        if not np.allclose(top["b"], 0):
            yield (
                "The slope of the bump is wrong: yours is not zero at its top, where A is 0. "
                "The chain rule also asks for the slope of what is in the exponent."
            )
        if not np.allclose(far["b"], 0):
            yield (
                "The slope of the bump is wrong: yours does not fade far away. Is a factor H "
                "missing?"
            )
    if key == "W" and not np.allclose(one["W"], np.outer(x, one["b"])):
        yield "W multiplies the inputs. Its slopes come from X and from the same blame as b's."
    separately = [gradients(p, X[[n]], t[[n]])[key] for n in range(len(t))]
    if not np.allclose(gradients(p, X, t)[key], np.mean(separately, axis=0)):
        yield (
            "The examples get mixed up: the result is not the mean of those for each alone. Do you "
            "sum too early or along the wrong axis, or does a column (N, 1) meet a row (N,)?"
        )


def _of_blame(
    gradients: Callable[..., Parameters], p: Parameters, x: Array, zero: Labels
) -> Iterator[str]:
    def blame(p: Parameters) -> float:
        return float(gradients(p, x, zero)["c"])

    s = 0.8
    y, got = float(logistic(s)), blame(_without(p, "vu", c=s))
    if np.isclose(got, y * y * (1 - y)):
        yield (
            "The blame has an extra factor y(1 - y). With this loss, the logistic's slope cancels."
        )
    if np.isclose(got, s):
        yield "The blame compares the score with the target. It needs the probability, y."
    if np.isclose(got, -y):
        yield "The blame has the wrong sign. Is it t - y or y - t?"
    if not np.isclose(got, y):
        yield (
            "The blame on the score is wrong. Lecture 3 found it for this loss, in terms of y "
            "and t."
        )
    if not np.isclose(blame(_without(p, "vc")), logistic(x @ p["u"])[0]):
        yield "The scores that you compute here leave out the shortcut. Use your `forward`."


def of_training(p: Parameters, start: Parameters | None, s: Array, t: Labels) -> Iterator[str]:
    """`s` holds the scores of the training points, and `start` the result of blank inputs.

    Blank inputs give W no gradient, so that shows how W began.
    """
    units, margins = len(p["b"]), np.where(t == 1, s, -s)
    if np.allclose(p["W"], p["W"][:, :1]) and units > 1:
        yield "All the hidden units are identical. They must start out different, and so at random."
    if start:
        still = [key for key in p if np.array_equal(p[key], start[key])]
        if len(still) == len(p):
            yield "No parameter ever moves. Is each update stored in the dict that you return?"
        if set(still) - {"c"}:
            yield (
                "Some parameters never move. Does each step update all five, each with its own "
                "slope?"
            )
    if units < 4:
        yield "So few stripes cannot draw this shape. Add hidden units."
    if start and np.abs(start["W"]).mean() > 6:
        yield "W starts so large that the stripes are too thin to learn from. Try smaller weights."
    if np.mean(margins) < 0 and np.mean(np.abs(s)) > 20:
        yield (
            "The scores are huge, and mostly wrong. Do the steps go uphill, or are they far too "
            "long?"
        )
    if np.mean(logistic(-margins) * margins) < -0.1:  # Smaller scores would have a lower loss.
        yield "The network is sure of itself where it is wrong. Are the steps too long, or uphill?"
    if start and np.abs(start["W"]).mean() < 0.15:
        yield (
            "W starts so small that all the stripes are alike, and barely learn. Try a wider "
            "spread."
        )
    if np.mean(margins > 0) >= 0.99:
        yield "It fits its training points but not new ones. Try smaller starting weights."
    if units < 8:
        yield "It does not fit its training points. Add hidden units, and then try more steps."
    yield "It is on its way, but has not got far enough. Try more steps, or a larger learning rate."
