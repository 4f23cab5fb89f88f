"""Why a part of homework 2's search for small weights is wrong."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import ArrayLike

from helpers import neuron
from helpers.arrays import Array, Data, Labels
from helpers.checks.causes import Cause


def of_G(got: Array, w: Array, X: Array, t: Labels) -> Iterator[str]:
    """`got` should be the error G, or its gradient."""
    a, y = neuron.activation(w, X), neuron.output(w, X)
    ones, zeros = -np.log(y[t == 1]).sum(), -np.log(1 - y[t == 0]).sum()
    for hint, value in {
        "G charges only the examples of class 1. The term for class 0 is missing.": ones,
        "In G, the term for class 0 has the wrong sign. Does the minus cover both?": ones - zeros,
        "In G, the classes are swapped. y is the probability of class 1.": neuron.error(
            w, X, 1 - t
        ),
        "G needs the natural logarithm, `np.log`.": (ones + zeros) / np.log([[2], [10]]),
        "That is a squared error. G is lecture 3's sum of logarithms.": np.sum((t - y) ** 2)
        / np.array([[1], [2]]),
        "That counts the misplaced points. G is lecture 3's sum of logarithms.": neuron.misplaced(
            w, X, t
        ),
        "The gradient of G uses the activation, where it needs the output y.": (a - t) @ X,
        "The gradient of G uses the predicted class, where it needs the output y.": ((a > 0) - t)
        @ X,
        "The gradient of G has an extra y(1 - y). For this error that factor cancels.": (
            (y - t) * y * (1 - y)
        )
        @ X,
        "Your logistic has the wrong sign in its exponent.": (1 - y - t) @ X,
        "The errors are added up without their inputs. Each is multiplied by its x.": np.sum(y - t),
        "That is the error G, where its gradient belongs.": ones + zeros,
    }.items():
        if np.isclose(got, np.atleast_2d(value)).all(axis=1).any():
            yield hint
    yield (
        "It is wrong even with alpha = 0, so look at the part for G. Compare with `helpers.neuron`."
    )


def wrong_raw_weights(
    got: Array, v: Array, mean: Array, spread: Array, w: Array
) -> dict[str, ArrayLike]:
    """What the usual slips give, where `w` is right. Each is wrong in one place only."""
    found: dict[str, ArrayLike] = {
        "These are still the standardised weights.": v,
        "The bias comes first here. It belongs last, as in v.": np.roll(w, 1),
        "The weights are multiplied by the spread. In z, it divides.": [*v[:2] * spread, got[2]],
        "The weights are divided by the mean. What multiplies x in z?": [*v[:2] / mean, got[2]],
        "The weights are divided by the spread twice.": [*w[:2] / spread, got[2]],
        "Each weight is divided by the other input's spread.": [*v[:2] / spread[::-1], got[2]],
        "The first two weights are unchanged, but z is x over its spread.": [*v[:2], got[2]],
        "The bias is taken from the front of v. It is the last entry.": [*v[1:] / spread, got[2]],
    }
    for hint, bias in {
        "The bias is unchanged. Subtracting the means moves the line, too.": v[2],
        "The bias's correction must use the new weights, not v.": v[2] - v[:2] @ mean,
        "The bias's correction is divided by the spread twice.": v[2] - w[:2] @ (mean / spread),
        "The bias's correction leaves out the weights.": v[2] - np.sum(mean / spread),
        "The bias is corrected in the wrong direction.": 2 * v[2] - w[2],
        "The old bias, the last entry of v, is left out of the new one.": w[2] - v[2],
        "The bias is corrected for the first input alone.": w[2] + w[1] * mean[1],
        "The bias is corrected for the second input alone.": w[2] + w[0] * mean[0],
        "One of the bias's two corrections has the wrong sign.": w[2] + 2 * w[1] * mean[1],
        "The new bias starts from the first entry of v. The old bias is its last.": w[2]
        - v[2]
        + v[0],
    }.items():
        found[hint] = [*w[:2], bias]
    return found


def wrong_statistics(x: Array, X: Array, name: str) -> dict[str, Array]:
    """What the usual slips give for the "mean" or the "std" of the input columns `x` of `X`."""
    of = getattr(np, name)
    found = {
        "That is one figure for both columns together. Each needs its own: look at `axis=`.": of(x),
        "The column of ones is mixed in. Each input column needs its own figure.": of(X),
        "Both columns get the figure of the same one. Check your indices.": of(x[:, 0]),
        "These come from the first two rows. X[:2] picks rows, and X[:, :2] picks columns.": of(
            x[:2], axis=0
        ),
        "These come from the first two rows, each alone. X[:, 0] is a column, and X[0] a row.": of(
            X[:2], axis=1
        ),
        "These are for the wrong two columns. Positions count from 0.": of(X[:, 1:], axis=0),
        "These are the figures of Z. Return those of the raw columns.": of([-1, 1]),
    }
    if name == "mean":
        found["The mean and the spread are swapped. Return the mean first."] = x.std(axis=0)
        found["That is the median, and not the mean."] = np.median(x, axis=0)
    else:
        found["That is the variance. The spread is its square root."] = x.var(axis=0)
        found["That is the range. The spread is the standard deviation."] = np.ptp(x, axis=0)
    return found


def wrong_columns(x: Array, mean: Array, spread: Array) -> dict[str, Array]:
    return {
        "Only the mean is divided by the spread. Division comes first, so use brackets.": x
        - mean / spread,
        "The mean is subtracted after the division. Subtract it first.": x / spread - mean,
        "The columns are centred, but not divided by their spread.": x - mean,
        "The columns are divided by their spread, but the mean is not subtracted.": x / spread,
        "You divide by the variance. The spread is its square root.": (x - mean) / spread**2,
        "You multiply by the spread, where you should divide.": (x - mean) * spread,
        "The mean is added, where it should be subtracted.": (x + mean) / spread,
        "These are still the raw inputs. Is the new array the one that you return?": x,
    }


def of_minimum(v: Array, bottom: Array, alpha: float, data: Data) -> Iterator[Cause]:
    length, size = np.linalg.norm(v), np.linalg.norm(bottom)
    if not length:
        yield (
            "",
            (
                "The weights are still zero. Does a test for stopping end the loop at once, or "
                "is no step stored?"
            ),
        )
    if np.isclose(length, 1) or np.isclose(length, 2):
        yield "", "These weights have been rescaled. This question wants the bottom itself."
    if v @ bottom < 0 and length > 100 * size:
        yield (
            "",
            "The weights have run away. Is the learning rate far too large, or the step uphill?",
        )
    # At the bottom for some price, the slope of G points straight back along the weights.
    slope = neuron.gradient(v, *data)
    price = -slope @ v / length**2
    sideways = np.linalg.norm(slope + price * v)
    if sideways < 1e-4 * np.linalg.norm(slope) and price > 0:
        yield f"It is the bottom for alpha = {price:.3g}.", "Pass alpha on, just as it is given."
    is_aligned = v @ bottom > 0.9 * length * size
    if is_aligned and length < size and sideways < 0.5 * np.linalg.norm(slope):
        yield (
            "",
            (
                "The weights are still on their way to the bottom. Descent stops too early: "
                "take more "
                "steps or longer ones, or make your test for stopping stricter."
            ),
        )
    if is_aligned and sideways < 0.5 * np.linalg.norm(slope):
        yield (
            "",
            (
                "The weights are too large. Either the penalty is too weak or left out, or "
                "the first "
                "steps were so long that they overshot, and descent has not yet come back."
            ),
        )
    yield (
        "",
        (
            "The weights do not settle, as happens when the learning rate is too large. G is "
            "a sum, "
            "so more points need a smaller rate. Print the gradient at your result."
        ),
    )


def of_line(w: Array, line: Array, X: Array, grid: Data) -> Iterator[str]:
    """`w` should draw `line`, and was learnt from the points `X`."""
    score = neuron.accuracy(w, *grid)
    if score < 0.1:
        yield "The line is right but its sides are swapped, so a sign is flipped."
    # Their line in raw coordinates, if it was meant for standardised ones, passes near the mean.
    centred = grid[0] - [*X[:, :2].mean(axis=0), 0]
    is_parallel = w[:2] @ line[:2] > 0.98 * np.linalg.norm(w[:2]) * np.linalg.norm(line[:2])
    if is_parallel and score > 0.85:
        yield (
            "The line is close. Is alpha too large, or did training stop early? Are the weights "
            "rounded?"
        )
    is_moved = neuron.accuracy(w, centred / [*X[:, :2].std(axis=0), 1], grid[1]) > 0.9
    if is_moved:
        yield (
            "These weights suit standardised inputs, and not raw ones. Are they mapped back? If "
            "so, has the bias been shrunk on its own?"
        )
    if is_parallel:
        yield (
            "The line has the right slope, but the bias puts it in the wrong place. Shrinking w "
            "keeps its line only if all three weights are divided by the same number: clipping "
            "does not. And is it mapped back once, with the raw mean and spread?"
        )
    yield (
        "The line is in the wrong place. Is it learnt on standardised inputs and then mapped back? "
        "Does descent still settle? A larger alpha needs a smaller eta."
    )
