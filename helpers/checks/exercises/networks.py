"""The exercises on networks: lectures 5 to 7, 10 and 11."""

import numpy as np

from helpers.checks.exercises.task import Exercise

POINTS = [[1.0, 0.2], [-0.5, 2.0], [0.3, -1.5], [2.0, 2.5]]
W, B = [[1.0, -2.0, 0.5], [0.4, 1.0, -1.5]], [0.1, -0.3, 0.8]
COUPLINGS = [[0, 0.5, -0.2], [0.5, 0, 0.9], [-0.2, 0.9, 0]]

EXERCISES = {
    "5.1": Exercise(
        "bias_through",
        [{"w": [3.0, -1.0], "p": [0.5, 4.0]}],
        lambda w, p: -p @ w,
        {"`*` multiplies, but does not add up. `@` does both.": lambda w, p: -p * w},
        "The activation at p, which is p @ w + b, must be 0.",
        "You can now put a crease through any point.",
    ),
    "5.2": Exercise(
        "rectified_layer",
        [{"X": POINTS, "W": W, "b": B}],
        lambda X, W, b: np.maximum(0, X @ W + b),
        {
            "These are the activations. The negative ones must become 0.": (
                lambda X, W, b: X @ W + b
            ),
            "The biases belong inside the rectifier.": lambda X, W, b: np.maximum(0, X @ W) + b,
            "That is the absolute value. The rectifier gives 0 on the negative side.": (
                lambda X, W, b: np.abs(X @ W + b)
            ),
        },
        "Do the affine map first, and then `np.maximum` with 0.",
        "A deep network is that line, over and over.",
    ),
    "6.1": Exercise(
        "mean_charge",
        [
            {
                "P": [[0.7, 0.2, 0.1], [0.1, 0.3, 0.6], [0.5, 0.1, 0.4], [0.2, 0.75, 0.05]],
                "y": [0, 1, 2, 1],
            }
        ],
        lambda P, y: -np.mean(np.log(P[np.arange(len(y)), y])),
        {
            "`P[:, y]` takes whole columns. Pair each row's number with its class.": (
                lambda P, y: -np.mean(np.log(P[:, y]))
            ),
            "Take the logarithms first, and then the mean.": (
                lambda P, y: -np.log(np.mean(P[np.arange(len(y)), y]))
            ),
        },
        "Pick one probability from each row, take the logarithms, and then minus their mean.",
        "That is the loss which the rest of this lecture brings down.",
    ),
    "6.2": Exercise(
        "back_through_tanh",
        [{"DS": POINTS, "W2": np.transpose(W).tolist(), "A": (np.array(POINTS) @ W).tolist()}],
        lambda DS, W2, A: (DS @ W2.T) * (1 - np.tanh(A) ** 2),
        {
            "That is the blame on H. It must still pass through the slope.": (
                lambda DS, W2, A: DS @ W2.T
            ),
            "That multiplies by the function, and not by its slope.": (
                lambda DS, W2, A: (DS @ W2.T) * np.tanh(A)
            ),
            "It is tanh(A) that is squared, and not A.": lambda DS, W2, A: (DS @ W2.T) * (1 - A**2),
        },
        "Carry the blame back through the weights, and then multiply it by the slope at A.",
        "A new activation function changes only that one factor.",
    ),
    "7.1": Exercise(
        "two_folds",
        [{"X": POINTS, "centre": [0.5, -0.3]}],
        lambda X, centre: 2 * np.abs(X - centre).max(axis=1),
        {
            "These creases run along the axes. Ours run along the diagonals.": (
                lambda X, centre: np.abs(X - centre).sum(axis=1)
            ),
            "Each fold needs an absolute value of its own.": (
                lambda X, centre: 2 * np.abs(X - centre)[:, 0]
            ),
        },
        "Subtract the centre. The two columns are then u and v.",
        "The points at which it has any one value make a square.",
    ),
    "7.2": Exercise(
        "ceiling_for",
        [{"inner": 0.3, "outer": 0.45, "sigma": 0.25}],
        lambda inner, outer, sigma: 1 - (_beyond(inner, sigma) - _beyond(outer, sigma)) / 2,
        {
            "The cluster is only half of the data.": (
                lambda inner, outer, sigma: 1 - _beyond(inner, sigma) + _beyond(outer, sigma)
            ),
            "The strays beyond the ring are not lost.": (
                lambda inner, outer, sigma: 1 - _beyond(inner, sigma) / 2
            ),
        },
        "Find the share of the cluster beyond each radius. Is all of 2σ² in the divisor?",
        "Try it on a cluster of other widths.",
    ),
    "10.1": Exercise(
        "cost_of_flip",
        [
            {"W": COUPLINGS, "y": [1.0, -1.0, 1.0], "i": 1},
            {"W": COUPLINGS, "y": [1.0, 1, -1], "i": 0},
        ],
        lambda W, y, i: 2 * y[i] * (W[i] @ y),
        {"That is for every neuron. Pick out neuron i.": lambda W, y, i: 2 * y * (W @ y)},
        "Neuron i's activation is row i of W, dotted with the state.",
        "A neuron can work that out from its own inputs alone.",
    ),
    "10.2": Exercise(
        "overlaps_with",
        [{"memories": [[1, 1, -1, -1, 1], [1, -1, 1, -1, 1]], "y": [1, 1, -1, 1, 1]}],
        lambda memories, y: memories @ y / len(y),
        {
            "These are sums. Divide by the number of neurons.": lambda memories, y: memories @ y,
            "That is the share of pixels that agree. One that differs must count -1.": (
                lambda memories, y: np.mean(memories == y, axis=1)
            ),
        },
        "Multiply each memory by the state, and take the mean along its row.",
        "The next picture follows those numbers through a run.",
    ),
    "11.1": Exercise(
        "like_training",
        [{"new": [[1.0, 4.0], [2.5, -1.0], [0.0, 0.5]], "training": POINTS}],
        lambda new, training: (new - training.mean(axis=0)) / training.std(axis=0),
        {
            "That peeks: the mean and the deviation must be the training set's.": (
                lambda new, training: (new - new.mean(axis=0)) / new.std(axis=0)
            ),
            "Each column needs its own mean and deviation. Give the axis.": (
                lambda new, training: (new - training.mean()) / training.std()
            ),
            "Subtract first, and then divide. Use brackets.": (
                lambda new, training: new - training.mean(axis=0) / training.std(axis=0)
            ),
        },
        "Subtract each training column's mean, and divide by its standard deviation.",
        "It would work for a single new bird, too.",
    ),
    "11.2": Exercise(
        "share_found",
        [{"confusion": [[8, 1, 1], [4, 12, 0], [0, 2, 3]]}],
        lambda confusion: np.diag(confusion) / confusion.sum(axis=1),
        {
            "That divides by the predictions of each class. The true classes are the rows.": (
                lambda confusion: np.diag(confusion) / confusion.sum(axis=0)
            ),
            "Each class needs its own total. Give `sum` an axis.": (
                lambda confusion: np.diag(confusion) / confusion.sum()
            ),
        },
        "Divide the diagonal by the total of each row.",
        "That share is called a class's recall. Try it on our `confusion`.",
    ),
}


def _beyond(r: float, sigma: float) -> float:
    return float(np.exp(-(r**2) / (2 * sigma**2)))
