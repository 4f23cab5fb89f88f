"""Checks for homework 2. Each is given its expected numbers, so none of them holds an answer."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from helpers import datasets, neuron
from helpers.arrays import Array, Data
from helpers.checks.causes import hw2 as causes
from helpers.checks.diagnosis import MEAN_FOR_SUM
from helpers.checks.earlier import checks_a_function
from helpers.checks.tutor import (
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
ONES = (
    "The column of ones must stay as it is, and in the last place. Its spread is 0, so it cannot "
    "be standardised."
)
OWN_FIGURES = (
    "Your mean and spread are right, but Z is not made from them. Does each column get its own?"
)
UPHILL = "The steps go uphill. The gradient points towards larger error."


@checks_a_function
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
    mistakes |= {
        "The penalty squares the sum of the weights. It needs the sum of their squares.": G
        + penalty * (w.sum() / length) ** 2,
        "The penalty adds up the weights without squaring them.": G + penalty * w.sum() / length**2,
        "The penalty adds up the sizes of the weights, and not their squares.": G
        + penalty * np.abs(w).sum() / length**2,
        "The penalty is a mean over the weights, where it should be their sum.": G
        + penalty / len(w),
        "The penalty is counted once for each example. It belongs outside the sum.": G
        + penalty * len(t),
        "The squared length is squared again.": G + penalty * length**2,
        "That is the penalty alone. Add G.": penalty,
        "The half applies to G as well. It belongs to the penalty alone.": G / 2 + penalty,
    }
    call = Call("penalised_error", function, w=w, X=X, t=t, alpha=alpha)
    call.expect(G + penalty, mistakes, causes=_which_term(call, G), idle=[] if alpha else ["alpha"])
    call.insist_on_every_argument()
    passed(f"penalised_error is right with alpha = {alpha:g}.")


@checks_a_function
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
    mistakes |= {
        "That is the penalty's slope alone. Add the gradient of G.": pull,
        "The penalty's slope is not multiplied by alpha.": g + w,
        "The penalty's slope is counted once for each example. It belongs outside the sum.": g
        + pull * len(t),
        "The penalty's slope still has a square in it. Differentiate it.": g + pull * w,
        "That adds the penalty's squares, and not their slopes.": g + pull * w / 2,
    }
    call = Call("penalised_gradient", function, w=w, X=X, t=t, alpha=alpha)
    call.expect(g + pull, mistakes, causes=_which_term(call, g))
    call.insist_on_every_argument()
    passed(f"penalised_gradient is right with alpha = {alpha:g}.")


def _which_term(call: Call, unpenalised: Array) -> Iterator[str]:
    """With alpha at zero the penalty is gone, and G stands alone."""
    w, X, t, _ = call.arguments.values()
    alone = Call("", call.function, w=w, X=X, t=t, alpha=0.0).array(np.shape(unpenalised))
    if np.allclose(alone, unpenalised):
        if np.ndim(alone) and np.ptp(call.result - alone) < 1e-9:
            yield (
                "The penalty adds the same number to every slope. Each weight's slope depends on "
                "that weight alone."
            )
        yield (
            "With alpha = 0 your result is right, so the mistake is in the penalty's term. Check "
            "its powers, factors and brackets."
        )
    # With blank inputs G no longer depends on w, so whatever still does is a penalty.
    blank = [Call("", call.function, w=v, X=0 * X, t=t, alpha=0.0).result for v in (w, 0 * w)]
    if not np.allclose(*blank):
        yield "The penalty is still there when alpha is 0. It must be multiplied by alpha."
    yield from causes.of_G(alone, w, X, t)


@checks_a_function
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
    first["That is one step too many. Count the passes of your loop."] = path[2]
    one_step = Call("train", train, X=X, t=t, alpha=alpha, eta=eta, steps=1)
    # Zero weights pay no penalty.
    one_step.expect(path[1], first, idle=["alpha"], causes=_first_step(one_step, path[1]))
    later = {
        NO_PENALTY: path[-1],
        "Only the first step is taken. Is `return` in the loop?": path[1],
    }
    later["Every step is the same as the first. Compute the gradient afresh in each."] = (
        steps * path[1]
    )
    call = Call("train", train, X=X, t=t, alpha=alpha, eta=eta, steps=steps)
    call.expect(expected, later, causes=_later_steps(call, path[-1]))
    call.insist_on_every_argument()
    passed(f"train is right after 1 step and after {steps}.")


def _first_step(call: Call, step: Array) -> Iterator[str]:
    start = Call("", call.function, **call.arguments | {"eta": 1e-12}).result
    if not np.allclose(start, 0):
        yield (
            "Even with a tiny learning rate, the result is not near zero. Do the weights start "
            "at zero, and is every part of the step multiplied by eta?"
        )
    eta, got = call.arguments["eta"], call.result
    if np.isclose(got[0], step[0]):
        yield (
            "The first weight moves rightly, and the others do not. All three must move at once, "
            "by the same gradient."
        )
    short = Call("", call.function, **call.arguments | {"eta": eta / 1e4}).result
    if np.allclose(short * 1e4, step, rtol=1e-2):
        yield (
            "A step is made of several updates, or the decay acts after it. One step uses one "
            "gradient, over all the examples, at the old weights."
        )
    yield "Even the first step is wrong. It should be eta times the gradient at zero, downhill."


def _later_steps(call: Call, unpenalised: Array) -> Iterator[str]:
    if np.allclose(Call("", call.function, **call.arguments | {"alpha": 0.0}).result, unpenalised):
        yield (
            "With alpha = 0 your loop is right, so the mistake is in the decay. Is it there "
            "once, with the right sign, and multiplied by eta like the rest of the gradient?"
        )
    yield (
        "One step is right, and later ones are not, even with alpha = 0. Does each start from "
        "the last, with the same eta and a fresh gradient, and does the loop always run to its "
        "end?"
    )


@checks_a_function
def check_standardise(standardise: Any, X: Array = UNEVEN) -> None:
    """`standardise` must return columns with mean 0 and spread 1, and how it made them."""
    call = Call("standardise", standardise, X=X)
    parts, x = call.parts("Z", "mean", "spread"), X[:, :2]
    if isinstance(parts[0], list):
        parts[0] = as_array(parts[0], f"{call.text} returned, for Z,")
    if np.shape(parts[0]) == (2,):
        raise CheckFailed(f"{call.text} returned {brief(parts[0])} first.", "Return Z first.")
    try:
        mean = _statistic(call, parts[1], "mean", X)
        spread = _statistic(call, parts[2], "std", X)
        who = f"{call.text} returned, for Z,"
        if np.shape(parts[0]) == x.shape:
            raise CheckFailed(
                f"{who} two columns.", "The column of ones is missing. Put it back, last."
            )
        if np.shape(parts[0]) == X.shape and (np.asarray(parts[0])[:, -1] != 1).any():
            raise CheckFailed(f"{who} a last column that is not all 1.", ONES)
        Z = as_array(parts[0], who, X.shape)
        wrong = [
            name
            for j, name in enumerate(["first", "second"])
            if not np.allclose(Z[:, j] * spread[j] + mean[j], x[:, j])
        ]
        if wrong:
            slips = causes.wrong_columns(x, mean, spread).items()
            hint = next(
                (hint for hint, value in slips if np.allclose(Z[:, :2], value)), OWN_FIGURES
            )
            raise CheckFailed(f"{who} a wrong {' and '.join(wrong)} column.", hint)
    except CheckFailed as failure:
        raise call.wrong(failure.observed, [failure.hint]) from None
    passed("standardise gives mean 0 and spread 1, and keeps the column of ones.")


def _statistic(call: Call, value: Any, name: str, X: Array) -> Array:
    """The "mean" or the "std" that a call returned, which must be that of each input column."""
    who, x = f"{call.text} returned, for {'mean' if name == 'mean' else 'spread'},", X[:, :2]
    shape = as_array(value, who).shape
    if hint := {
        (): "That is one figure for everything. Each column needs its own: look at `axis=`.",
        (
            3,
        ): "The column of ones is included. Leave it out: it stays as it is, and its spread is 0.",
        (len(X),): "That is a figure for each row, where each column needs one. Look at `axis=`.",
    }.get(shape):
        raise CheckFailed(f"{who} {brief(value)}.", hint)
    got = as_array(value, who, (2,))
    if name == "mean" or not np.allclose(got, x.std(axis=0, ddof=1)):  # N - 1 is as good as N.
        hint = "Take this figure down each of the two raw input columns, before you change them."
        compare(got, who, getattr(np, name)(x, axis=0), causes.wrong_statistics(x, X, name), hint)
    return got


@checks_a_function
def check_minimum(
    minimum: Any, alpha: float, expected: ArrayLike, data: Data, tolerance: float = 0.005
) -> None:
    """`minimum` must come to rest at the one lowest point of the penalised error."""
    Z, t = data
    call = Call("minimum", minimum, Z=Z, t=t, alpha=alpha)
    v, expected = call.array((3,)), np.asarray(expected, dtype=float)
    size, gap = np.linalg.norm(expected), np.linalg.norm(v - expected)
    if gap > tolerance * size:
        observed = f"{call.text} returned {brief(v)}, which is not the minimum."
        raise call.wrong(observed, causes.of_minimum(v, expected, alpha, data))
    passed(f"minimum finds the lowest point with alpha = {alpha:g}.")


@checks_a_function
def check_to_raw(
    to_raw: Any, v: ArrayLike, mean: ArrayLike, spread: ArrayLike, expected: ArrayLike
) -> None:
    """`to_raw` must give the raw weights `expected`."""
    v, mean, spread, w = (np.asarray(x, dtype=float) for x in (v, mean, spread, expected))
    shift = np.array([3, -5])  # A second case, so that no slip in the bias can pass by chance.
    for mean_, w_ in [(mean, w), (mean + shift, w - [0, 0, w[:2] @ shift])]:
        call = Call("to_raw", to_raw, v=v, mean=mean_, spread=spread)
        hint = (
            "The first two weights are wrong. Write out v1 z1 in terms of x1: what multiplies x1?"
        )
        if np.allclose(call.array((3,))[:2], w[:2]):
            hint = "The first two weights are right. Which terms hold neither x1 nor x2?"
        call.expect(w_, causes.wrong_raw_weights(call.array((3,)), v, mean_, spread, w_), hint)
    passed("to_raw gives the same neuron in raw coordinates.")


@checks_a_function
def check_small_weights(
    small_weights: Any, data: Data, line: ArrayLike, least: float, longest: float = np.inf
) -> None:
    """`small_weights` must be accurate on the grid of `line`, and no longer than `longest`."""
    (X, t), grid = data, datasets.line_grid(line)
    call = Call("small_weights", small_weights, X=X, t=t)
    w = call.array((3,))
    score, length = neuron.accuracy(w, *grid), np.linalg.norm(w)
    if score < least:
        raise call.wrong(
            f"{call.text} returned {brief(w)}, right on {score:.1%} of the grid. "
            f"It needs {least:.0%}.",
            causes.of_line(w, np.asarray(line), X, grid),
            picture("classifier", w, X, t),
        )
    if length > longest * (1 + 1e-9):
        raise call.wrong(
            f"{call.text} returned weights of length {length:.3g}. The limit is {longest:g}.",
            [
                "The line is good, but the raw w is too long, counting all three weights. "
                "What can you do to it, as the very last step, that leaves its line alone?"
            ],
        )
    call.insist_on_every_argument()
    passed(f"small_weights is right on at least {least:.0%} of the grid.")
