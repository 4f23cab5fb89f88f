"""Checks for homework 3. They run your folds and networks, and judge only what comes out."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from helpers import Net, datasets
from helpers.arrays import Array, Labels
from helpers.checks.causes import hw3 as causes
from helpers.checks.earlier import checks_a_function
from helpers.checks.layers import returned_net
from helpers.checks.tutor import Call, CheckFailed, as_array, passed, picture

MOST_UNITS = 32
SIZES = "It is right for the example, but not in more dimensions. Take D from the arrays' shapes."
LENGTHS = (
    "Check the activations and the lengths separately. Each column of W has one length, which "
    "divides that column of the result."
)


def _drawn(rows: str) -> tuple[Array, Labels]:
    """A pattern from a drawing in which x1 runs to the right, x2 runs up, and o is class 1."""
    marks = np.array([list(row) for row in reversed(rows.split())])
    x2, x1 = np.indices(marks.shape)
    return np.column_stack([x1.ravel(), x2.ravel()]).astype(float), 1 * (marks.ravel() == "o")


BAND = _drawn("""
    .......
    oo.....
    .ooo...
    ...ooo.
    .....oo
""")
BOARD = _drawn("""
    .o.
    o.o
    .o.
""")


@checks_a_function
def check_distances(
    function: Any, X: ArrayLike, W: ArrayLike, b: ArrayLike, expected: ArrayLike
) -> None:
    """`signed_distances` must return `expected`."""
    X, W, b, expected = (np.asarray(x, dtype=float) for x in (X, W, b, expected))
    A = X @ W + b
    mistakes = {
        "These are the activations, which are still scaled by each line's weights.": A,
        "The signs are lost. A point behind the normal has a negative distance.": np.abs(expected),
        "The bias is forgotten, so every line passes through the origin.": expected * (1 - b / A),
        "Each line needs its own length. Look at `axis=`.": A / np.linalg.norm(W),
        "You divide by the squared length. Is a square root missing?": expected**2 / A,
        "The bias is subtracted. In an activation it is added.": expected * (1 - 2 * b / A),
        "Only the bias is divided by the length. Use brackets.": A - b + b * expected / A,
        "The bias is not divided by the length. The whole activation must be.": expected
        * (1 - b / A)
        + b,
        "You multiply by the length, where you should divide.": A**2 / expected,
        "The length is not a sum of the weights' sizes. Square them first.": A
        / np.abs(W).sum(axis=0),
        "The length is not the sum of the weights. Square them first.": A / W.sum(axis=0),
        "The bias is counted in the length. That is for the weights alone.": A
        / np.hypot(A / expected, b),
        "Every line is divided by the length of the first. Each needs its own.": A
        * (expected / A)[:, :1],
    }
    Call("signed_distances", function, X=X, W=W, b=b).expect(expected, mistakes, LENGTHS)
    # The same picture, tilted into a space of one more dimension.
    tilt = np.vstack([np.eye(len(W)), np.eye(len(W))[0] * 0.8])
    tilt[0, 0] = 0.6
    Call("signed_distances", function, X=X @ tilt.T, W=tilt @ W, b=b).expect(
        expected, otherwise=SIZES
    )
    passed("signed_distances is right, in size and in sign.")


def check_fold(
    pattern: tuple[Array, Labels],
    weights: Any,
    bias: Any,
    limit: Any,
    crease: Any = 0,
    folds: int = 1,
) -> None:
    """Class 1 must be exactly where | |x . weights + bias| - crease | < limit."""
    X, y = pattern
    w = as_array(weights, "Your weights are", (2,))
    b, top, second = (
        float(as_array(value, f"Your {name} is", ()))
        for name, value in [("bias", bias), ("limit", limit), ("crease", crease)]
    )

    def height(X: Array) -> Array:
        return np.abs(np.abs(X @ w + b) - second)

    def predict(X: Array) -> Labels:  # A tie on paper stays a tie, whatever the rounding.
        return 1 * (height(X) < top * (1 - 1e-12))

    h, wrong = height(X), predict(X) != y
    if wrong.any():
        i, hint = int(np.argmax(wrong)), causes.of_fold(X, y, w, b, second, top, folds)
        raise CheckFailed(
            f"The point ({X[i, 0]:g}, {X[i, 1]:g}) is in class {y[i]}, but it folds to {h[i]:.4g}, "
            f"which is {'not ' * y[i]}below the limit {top:g}.",
            hint,
            picture("predictions", predict, X, y),
        )
    passed(f"Your fold separates all {len(y)} points.")


@checks_a_function
def check_to_leaky(to_leaky: Any, sizes: list[int], seed: int) -> None:
    """`to_leaky` must reproduce the scores of a random absolute-value network of these sizes."""
    folded = Net(sizes[0], sizes[1:-1], sizes[-1], bstd=1, activation="absolute", seed=seed)
    X = folded.rng.normal(size=(50, sizes[0]))
    call = Call("to_leaky", to_leaky, weights=folded.weights, biases=folded.biases)
    weights, _ = call.parts("weights", "biases")
    if isinstance(weights, list | tuple) and len(weights) < len(folded.weights):
        observed = (
            f"{call.text} returned {len(weights)} layers, and was given {len(folded.weights)}."
        )
        raise call.wrong(observed, ["Layers are missing. Go through all of them, however many."])
    net = returned_net(call, sizes[0], sizes[-1])
    got, wanted = net.scores(X), folded.scores(X)
    if not np.allclose(got, wanted, rtol=1e-8, atol=1e-8):
        raise call.wrong(
            f"For a {'-'.join(map(str, sizes))} network, {call.text} gives scores that are off by "
            f"up to {np.abs(got - wanted).max():.3g}.",
            causes.of_leaky(net, folded, X),
        )
    passed(f"to_leaky is exact for a {'-'.join(map(str, sizes))} network.")


@checks_a_function
def check_ring(ring_network: Any, centre: ArrayLike, radius: float, least: float) -> None:
    """`ring_network` must be this accurate on 20,000 points of such a ring."""
    call = Call("ring_network", ring_network, centre=np.array(centre, dtype=float), radius=radius)
    net = returned_net(call, 2, 2)
    if sum(net.sizes[1:-1]) > MOST_UNITS:
        observed = (
            f"{call.text} has {sum(net.sizes[1:-1])} hidden units. The limit is {MOST_UNITS}."
        )
        raise CheckFailed(observed, "That is too many. Count the units of all hidden layers.")
    X, y = datasets.ring(20_000, 3, centre, radius)
    score = np.mean(net.predict(X) == y)
    if score < least:
        raise call.wrong(
            f"{call.text} is right on {score:.2%} of the ring's points. It needs {least:.1%}.",
            causes.of_ring(net, X[:2000], y[:2000], call.arguments["centre"], radius),
            picture("predictions", net, X[:400], y[:400]),
        )
    passed(f"ring_network reaches {least:.1%} with centre {tuple(np.ravel(centre).tolist())}.")
