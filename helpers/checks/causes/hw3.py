"""Why a fold, a leaky copy of a network, or a boundary round the ring is wrong."""

from collections.abc import Iterator

import numpy as np

from helpers import Net
from helpers.arrays import Array, Labels
from helpers.checks.causes import Cause


def of_fold(
    X: Array, y: Labels, w: Array, b: float, crease: float, limit: float, folds: int
) -> str:
    """Find the first stage that cannot stay: the direction, each crease, or the limit."""
    if not _can_work(X @ w, y, folds):
        return _of_direction(X, y, w, folds)
    height = np.abs(X @ w + b)
    if not _can_work(height, y, folds - 1):
        if _can_work(np.abs(X @ w - b), y, folds - 1):
            return (
                "The direction is fine, but the bias has the wrong sign. On the crease, x·w + b "
                "= 0."
            )
        return (
            "The direction is fine, but the bias puts the first crease in the wrong place. What "
            "must land on what? On the crease x·w + b = 0, with w at the length that you gave it."
        )
    if crease < 0:
        return "The first fold is good, but `crease` is negative. The formula already subtracts it."
    beside = (
        X @ w + b if folds == 1 else height - crease
    )  # Each point's place beside the last crease.
    height, middle = np.abs(beside), (beside[y == 1].min() + beside[y == 1].max()) / 2
    is_off_centre = ((np.abs(beside - middle) < limit) == y).all()
    if folds == 1 and is_off_centre:
        return (
            "The direction and the limit can stay, but the bias puts the crease off the middle "
            "of the discs."
        )
    if is_off_centre or not _can_work(height, y, 0):
        return (
            "The first fold is good, but `crease` misplaces the second. It is a value of "
            "|x·w + b|, which is a true distance only if w has length 1. Where do the discs land?"
        )
    if np.isclose(height[y == 1].max(), limit):
        return "The fold is good, but discs lie exactly on the limit, and a tie is class 0."
    if limit < height[y == 1].max():
        return "The fold is good, but the limit is too low. It is a value of |…|, not a distance."
    return "The fold is good, but the limit is too high. Put it in the gap between the classes."


def _can_work(along: Array, y: Labels, folds: int) -> bool:
    """Whether so many more folds and a limit could separate points at these positions."""
    if np.isclose(along[y == 0][:, None], along[y == 1]).any():
        return False
    in_order = y[np.argsort(along)]
    stretches = np.count_nonzero(np.diff(in_order, prepend=0) == 1)  # Of class 1.
    return stretches <= 2 ** (folds - 1) if folds else bool(stretches == 1 == in_order[0])


def _of_direction(X: Array, y: Labels, w: Array, folds: int) -> str:
    for other, hint in [
        (
            w[::-1] * [-1, 1],
            "The weights point along the crease. They must stand at right angles to it.",
        ),
        (w[::-1], "The two weights are swapped, so the crease runs the wrong way."),
        (w * [1, -1], "One weight has the wrong sign, so the crease slopes the wrong way."),
    ]:
        if _can_work(X @ other, y, folds):
            return hint
    return (
        "The crease runs the wrong way: no bias or limit can save these weights. Find a step that "
        "never changes a point's class, and set the weights at right angles to it."
    )


def of_leaky(ours: Net, folded: Net, X: Array) -> Iterator[Cause]:
    """`ours` should give the scores of the absolute-value network `folded`."""
    got, wanted = ours.scores(X), folded.scores(X)
    if np.ptp(got - wanted, axis=0).max() < 1e-8:
        yield "Each score is off by a constant.", "The last layer's biases should stay as they are."
    for k in range(len(ours.weights) - 1):
        for hint in _of_twins(ours.weights[k], ours.biases[k], ours.weights[k + 1]):
            yield f"Look at hidden layer {k + 1}.", hint
    got, wanted = got - got.mean(axis=0), wanted - wanted.mean(axis=0)
    factor = np.sum(got * wanted) / np.sum(wanted**2)
    is_exact = np.allclose(got, factor * wanted)
    seen = f"They vary {'' if is_exact else 'about '}{factor:.4g} times as much as they should."
    if np.abs(got - factor * wanted).max() < 0.1 * np.abs(wanted).max():
        yield (
            seen,
            (
                "The pairs are right, but their scale is not. What exactly is f(a) + f(-a) for the "
                "leaky f? Undo that factor once for each hidden layer, and for nothing else."
            ),
        )
    yield "", "Compare one pair of units with the one that they replace, layer by layer."


def _of_twins(W: Array, b: Array, onward: Array) -> Iterator[str]:
    W, b, onward = (np.asarray(array, dtype=float) for array in (W, b, onward))
    is_twin = np.isclose(W[:, :, None], -W[:, None, :]).all(axis=0)
    if not np.all(np.any(is_twin, axis=1)):
        yield (
            "A unit has no twin that faces the other way, and one leaky unit cannot make |a|. "
            "Does every hidden layer get its twins, and are their weights negated?"
        )
    twin = is_twin.argmax(axis=1)
    if not np.allclose(b, -b[twin]):
        if np.allclose(np.sort(b), np.sort(-b)):
            yield "The biases are in another order than the columns that they belong to."
        yield "A twin's bias is not the negative of its unit's. The whole activation must flip."
    if np.allclose(onward, -onward[twin]):
        yield "The next layer subtracts the two units of a pair. That gives a line, and not |a|."
    if not np.allclose(onward, onward[twin]):
        yield (
            "The next layer weights a unit and its twin differently. Are its rows in the same "
            "order as this layer's columns, and are both halves scaled alike?"
        )


def of_ring(net: Net, X: Array, y: Labels, centre: Array, radius: float) -> Iterator[Cause]:
    if np.mean(net.predict(X) == y) < 0.35:
        yield "", "The two classes are swapped. Which score should win close to the centre?"
    for place, hint in [
        (-centre, "The boundary lies round minus the centre. Check the sign of the biases."),
        (0 * centre, "The boundary lies round the origin. The biases must move it to the centre."),
        (centre[::-1], "The centre's two coordinates are swapped."),
    ]:
        if np.mean(net.predict(X - centre + place) == y) > 0.85 and not np.allclose(place, centre):
            yield "", hint
    normals = np.asarray(net.weights[0], dtype=float)
    if np.linalg.norm(normals.sum(axis=1)) > 0.03 * np.linalg.norm(normals, axis=0).sum():
        yield (
            "The first layer's weights do not cancel.",
            (
                "The units do not face evenly all the way round, so the boundary is "
                "lopsided. Do the "
                "angles cover a whole circle, in radians, with no direction twice? A leaky unit "
                "sees only one side."
            ),
        )
    # Walk out from the centre in many directions, and see where class 1 ends.
    angles, steps = np.arange(48) * np.pi / 24, np.linspace(0, 4, 201)
    rays = np.column_stack([np.cos(angles), np.sin(angles)])
    points = centre + radius * steps[:, None, None] * rays
    inside = net.predict(points.reshape(-1, 2)).reshape(len(steps), -1) == 1
    if inside.all() or not inside.any():
        yield (
            f"Every point near the ring gets class {int(inside.any())}.",
            (
                "One score always wins. Work out both at the centre and on your circle. Is "
                "the level "
                "at which they cross missing, far off, or of the wrong sign? Do the biases "
                "suit the centre?"
            ),
        )
    if inside[-1].all():
        yield "", "The two classes are swapped. Which score should win close to the centre?"
    reach = steps[np.argmin(inside, axis=0)]
    if not inside[0].all() or np.abs(reach - np.roll(reach, 24)).max() > 0.3 * reach.max():
        yield "", "The boundary is off centre. Work out a unit's activation at the centre by hand."
    if inside[-1].any():
        yield "", "The boundary is not a closed loop. Do the units face all the way round?"
    seen = (
        f"Its boundary lies {reach.min():.2f} to {reach.max():.2f} times `radius` from the centre."
    )
    if reach.max() > 1.12 * reach.min() and reach.min() < 0.8 < reach.max() * 1.1:
        yield seen, "The size is about right, but the corners cost too much. Use more directions."
    if reach.mean() > 0.8:
        yield (
            seen,
            (
                "The boundary is too large, and cuts into the ring. Where does the ring begin, and "
                "how large is the hidden units' sum there?"
            ),
        )
    yield (
        seen,
        (
            "The boundary is too small, and gives up much of the cluster. Where does the "
            "ring begin, "
            "and how large is the sum of all the hidden units there?"
        ),
    )
