"""Checks for homework 2. Each is given its expected numbers, so none of them holds an answer."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from helpers import datasets, neuron
from helpers.arrays import Array, Data
from helpers.checks.tutor import (
    MEAN_FOR_SUM,
    Call,
    CheckFailed,
    as_array,
    brief,
    compare,
    passed,
    picture,
)

EXAMPLE: Data = (
    neuron.with_bias([[0, 1], [1, 3], [2, 0], [3, 4], [4, 2]]),
    np.array([0, 1, 0, 1, 1]),
)
UNEVEN = EXAMPLE[0] * [1, 10, 1] + [0, 5, 0]  # Its two columns differ in mean and in spread.
NO_PENALTY = "The penalty is missing: alpha has no effect on your result."
PENALTY_SIGN = "The penalty has the wrong sign, so it rewards large weights."
BIAS_SPARED = "The bias is left out of the penalty. Here all three weights pay."
UPHILL = "The steps go uphill. The gradient points towards larger error."


def check_error(
    function: Any, w: ArrayLike, alpha: float, penalty: float, data: Data = EXAMPLE
) -> None:
    """`penalised_error` must return G plus `penalty`."""
    (X, t), w = data, np.asarray(w, dtype=float)
    G, length = neuron.error(w, X, t), np.linalg.norm(w)
    mistakes = {
        NO_PENALTY: G,
        PENALTY_SIGN: G - penalty,
        "The penalty is twice what it should be. Is the half there?": G + 2 * penalty,
        "The penalty uses the length of w. It needs the squared length.": G + penalty / length,
        BIAS_SPARED: G + penalty * (1 - (w[-1] / length) ** 2),
        MEAN_FOR_SUM: G / len(t) + penalty,
        "G has the wrong sign. An error is never negative.": penalty - G,
    }
    Call("penalised_error", function, w=w, X=X, t=t, alpha=alpha).expect(G + penalty, mistakes)
    passed(f"penalised_error is right with alpha = {alpha:g}.")


def check_gradient(
    function: Any, w: ArrayLike, alpha: float, pull: ArrayLike, data: Data = EXAMPLE
) -> None:
    """`penalised_gradient` must return the gradient of G plus `pull`."""
    (X, t), w, pull = data, np.asarray(w, dtype=float), np.asarray(pull, dtype=float)
    g = neuron.gradient(w, X, t)
    mistakes = {
        NO_PENALTY: g,
        PENALTY_SIGN: g - pull,
        "The penalty's slope is twice too large. Differentiate the half too.": g + 2 * pull,
        "The penalty's slope is half of what it should be. Differentiate the square.": g + pull / 2,
        BIAS_SPARED: g + np.append(pull[:-1], 0),
        MEAN_FOR_SUM: g / len(t) + pull,
        "The gradient of G has the wrong sign. Is it t - y or y - t?": pull - g,
    }
    Call("penalised_gradient", function, w=w, X=X, t=t, alpha=alpha).expect(g + pull, mistakes)
    passed(f"penalised_gradient is right with alpha = {alpha:g}.")


def check_train(
    train: Any, alpha: float, eta: float, steps: int, expected: ArrayLike, data: Data = EXAMPLE
) -> None:
    """`train` must take one step rightly, and reach `expected` after `steps`."""
    X, t = data
    path = neuron.descend(X, t, eta, steps)
    first = {
        UPHILL: -path[1],
        MEAN_FOR_SUM: path[1] / len(t),
        "The learning rate eta is missing from the step.": path[1] / eta,
        "The weights are still zero. Is the loop one step short, or w never updated?": path[0],
    }
    start = "Start from zeros, and take exactly `steps` steps, each moving all the weights at once."
    one_step = Call("train", train, X=X, t=t, alpha=alpha, eta=eta, steps=1)
    one_step.expect(path[1], first, start, idle=["alpha"])  # Zero weights pay no penalty.
    later = {
        NO_PENALTY: path[-1],
        "Only the first step is taken. Is `return` in the loop?": path[1],
    }
    again = "One step is right. Is the whole penalised gradient recomputed at every step?"
    Call("train", train, X=X, t=t, alpha=alpha, eta=eta, steps=steps).expect(expected, later, again)
    passed(f"train is right after 1 step and after {steps}.")


def check_standardise(standardise: Any, X: Array = UNEVEN) -> None:
    """`standardise` must return columns with mean 0 and spread 1, and how it made them."""
    call = Call("standardise", standardise, X=X)
    Z, mean, spread = call.parts("Z", "mean", "spread")
    ones = "The column of ones must stay as it is. Its spread is 0, so it cannot be standardised."
    if isinstance(Z, np.ndarray) and Z.shape == X.shape and (Z[:, -1] != 1).any():
        raise CheckFailed(f"{call.text} changed the last column.", ones)
    Z = as_array(Z, f"{call.text} returned, for Z,", X.shape)[:, :2]
    hint = "Each column needs its own mean subtracted. Look at `axis=`."
    compare(Z.mean(axis=0), "The two input columns of Z have means", [0, 0], None, hint)
    if not np.allclose(Z.std(axis=0, ddof=1), 1):  # Dividing by N - 1 is as good as by N.
        variance = {"You divide by the variance. The spread is its root.": 1 / X.std(axis=0)[:2]}
        hint = "Each column must be divided by its own standard deviation."
        compare(Z.std(axis=0), "The two input columns of Z have spreads", [1, 1], variance, hint)
    mean = as_array(mean, f"{call.text} returned, for mean,", (2,))
    spread = as_array(spread, f"{call.text} returned, for spread,", (2,))
    if not np.allclose(Z * spread + mean, X[:, :2]):
        hint = "Return the mean and then the spread of the raw columns, as you used them to make Z."
        raise CheckFailed(f"{call.text} gave mean {brief(mean)} and spread {brief(spread)}.", hint)
    passed("standardise gives mean 0 and spread 1, and keeps the column of ones.")


def check_minimum(
    minimum: Any, alpha: float, expected: ArrayLike, data: Data, tolerance: float = 0.005
) -> None:
    """`minimum` must come to rest at the one lowest point of the penalised error."""
    Z, t = data
    call = Call("minimum", minimum, Z=Z, t=t, alpha=alpha)
    v, expected = call.array((3,)), np.asarray(expected, dtype=float)
    size, gap = np.linalg.norm(expected), np.linalg.norm(v - expected)
    if gap > tolerance * size:
        aligned = v @ expected > 0.98 * np.linalg.norm(v) * size
        hint = "The weights do not settle. Is the step too long, or does it go uphill?"
        if v @ expected > 0.8 * np.linalg.norm(v) * size and np.linalg.norm(v) < size:
            hint = (
                "The weights are still too small. Did descent stop early, or is the step too short?"
            )
        elif aligned:
            hint = "The weights are too large. Is alpha passed on, and is the step short enough?"
        raise CheckFailed(f"{call.text} returned {brief(v)}, which is not the minimum.", hint)
    passed(f"minimum finds the lowest point with alpha = {alpha:g}.")


def check_to_raw(
    to_raw: Any, v: ArrayLike, mean: ArrayLike, spread: ArrayLike, expected: ArrayLike
) -> None:
    """`to_raw` must give the raw weights `expected`."""
    v, mean, spread, w = (np.asarray(x, dtype=float) for x in (v, mean, spread, expected))
    call = Call("to_raw", to_raw, v=v, mean=mean, spread=spread)
    mistakes = {
        "The bias is unchanged. Subtracting the means moves the line, too.": [*w[:2], v[2]],
        "The bias's correction must use the new weights, not v.": [*w[:2], v[2] - v[:2] @ mean],
        "The bias is corrected in the wrong direction.": [*w[:2], 2 * v[2] - w[2]],
    }
    hint = "Write out v1 z1 + v2 z2 + v0 in terms of x1 and x2, and collect the terms."
    if np.allclose(call.array((3,))[:2], w[:2]):
        hint = "The first two weights are right. Which terms hold neither x1 nor x2?"
    call.expect(w, mistakes, hint)
    passed("to_raw gives the same neuron in raw coordinates.")


def check_small_weights(
    small_weights: Any, data: Data, line: ArrayLike, least: float, longest: float = np.inf
) -> None:
    """`small_weights` must be accurate on the grid of `line`, and no longer than `longest`."""
    (X, t), grid = data, datasets.line_grid(line)
    call = Call("small_weights", small_weights, X=X, t=t)
    w = call.array((3,))
    score, length = neuron.accuracy(w, *grid), np.linalg.norm(w)
    if score < least:
        hint = (
            "The line is in the wrong place. Is it learnt from X, t and mapped back? "
            "Does descent still settle? A larger alpha needs a smaller eta."
        )
        if score < 1 - least:
            hint = "The line is right but its sides are swapped, so a sign is flipped."
        elif score > 0.85:
            hint = "The line is close. Is alpha too large, or did training stop early?"
        raise CheckFailed(
            f"{call.text} returned {brief(w)}, right on {score:.1%} of the grid. "
            f"It needs {least:.0%}.",
            hint,
            picture("classifier", w, X, t),
        )
    if length > longest * (1 + 1e-9):
        raise CheckFailed(
            f"{call.text} returned weights of length {length:.3g}. The limit is {longest:g}.",
            "The line is good but w is too long. What can you do to w that leaves its line alone?",
        )
    passed(f"small_weights is right on at least {least:.0%} of the grid.")
