"""The exercises on one neuron: lectures 1 to 4, and 9."""

from math import comb

import numpy as np

from helpers.activations import logistic
from helpers.checks.exercises.task import Exercise

NEURON = {"w": [0.5, -2.0, 1.5], "x": [3.0, 1.0, 0.6], "bias": 0.7}
ROWS = [[0, 0], [0, 1], [1, 0], [1, 1]]
POINTS = [[2.0, 1.0, 1], [0.0, 3.0, 1], [1.2, 1.0, 1], [4.0, 0.5, 1], [0.5, 0.5, 1], [0.6, 0.2, 1]]

EXERCISES = {
    "1.1": Exercise(
        "activation_of",
        [NEURON],
        lambda w, x, bias: w @ x + bias,
        {
            "The bias is missing.": lambda w, x, bias: w @ x,
            "`*` multiplies, but does not add up. `@` does both.": lambda w, x, bias: w * x + bias,
            "The bias counts once, and not once for each input.": (
                lambda w, x, bias: np.sum(w * x + bias)
            ),
        },
        "Multiply each input by its weight, add up the products, and add the bias.",
        "That is the first of a neuron's two steps.",
    ),
    "1.2": Exercise(
        "logistic_neuron",
        [NEURON],
        lambda w, x, bias: logistic(w @ x + bias),
        {
            "That is the activation. Pass it through the logistic function.": (
                lambda w, x, bias: w @ x + bias
            ),
            "The exponent needs a minus.": lambda w, x, bias: logistic(-(w @ x + bias)),
            "The minus must cover the bias too. Use brackets.": (
                lambda w, x, bias: logistic(w @ x - bias)
            ),
            "The whole of 1 + exp(-a) is the divisor. Use brackets.": (
                lambda w, x, bias: 1 + np.exp(-(w @ x + bias))
            ),
        },
        "Work out the activation first, and put it into the formula in the table.",
        "You have written a whole neuron.",
    ),
    "2.1": Exercise(
        "fires",
        [{"w": [2, 1], "X": ROWS, "threshold": 1}, {"w": [-2, 3], "X": ROWS, "threshold": -1}],
        lambda w, X, threshold: X @ w > threshold,
        {
            "A tie must not fire.": lambda w, X, threshold: X @ w >= threshold,
            "These are the activations. Compare them with the threshold.": (
                lambda w, X, threshold: X @ w
            ),
        },
        "`X @ w` gives every row's activation. Compare that with the threshold.",
        "That is all that `gates.fire` has to do.",
    ),
    "2.2": Exercise(
        "height_of_line",
        [{"w1": 1.5, "w2": -4.0, "bias": 2.5, "x1": [0.0, 1.0, 3.0]}],
        lambda w1, w2, bias, x1: -(w1 * x1 + bias) / w2,
        {
            "The bias changes its sign too, when it crosses the equals sign.": (
                lambda w1, w2, bias, x1: (bias - w1 * x1) / w2
            ),
            "Both terms must be divided by w2.": lambda w1, w2, bias, x1: -w1 * x1 - bias / w2,
        },
        "Set the activation to 0, and solve for x2.",
        "The slope is -w1 / w2, and the bias has no part in it.",
    ),
    "3.1": Exercise(
        "charges",
        [{"y": [0.9, 0.2, 0.6, 0.3], "t": [1, 1, 0, 0]}],
        lambda y, t: -np.log(np.where(t == 1, y, 1 - y)),
        {
            "Where the target is 0, the true class has the probability 1 - y.": (
                lambda y, t: -np.log(y)
            ),
            "The minus must cover both terms.": lambda y, t: (
                -t * np.log(y) + (1 - t) * np.log(1 - y)
            ),
            "The examples with target 0 go free.": lambda y, t: -t * np.log(y),
            "That charges the probability of the wrong class.": (
                lambda y, t: -np.log(np.where(t == 1, 1 - y, y))
            ),
        },
        "Find the probability of each true class, and take minus its `np.log`.",
        "Their sum is G.",
    ),
    "3.2": Exercise(
        "accuracy_of",
        [{"w": [1.0, -0.5, -0.25], "X": POINTS, "t": [1, 0, 1, 0, 0, 1]}],
        lambda w, X, t: np.mean((X @ w > 0) == t),
        {
            "That is the share that is wrong.": lambda w, X, t: np.mean((X @ w > 0) != t),
            "A tie is class 0.": lambda w, X, t: np.mean((X @ w >= 0) == t),
            "An output of 0.5 is an activation of 0. Compare the activation with 0.": (
                lambda w, X, t: np.mean((X @ w > 0.5) == t)
            ),
        },
        "Turn the activations into classes, compare those with the targets, and take the mean.",
        "`neuron.accuracy` does the same.",
    ),
    "3.3": Exercise(
        "roll_down",
        [{"w": 2.8, "c": 3.0, "eta": 0.1, "steps": 4}],
        lambda w, c, eta, steps: w * (1 - eta * c) ** steps,
        {
            "The steps go uphill. Subtract.": lambda w, c, eta, steps: w * (1 + eta * c) ** steps,
            "Only one step counts. Is `return` in the loop, or is the new w not stored?": (
                lambda w, c, eta, steps: w * (1 - eta * c)
            ),
            "The gradient is that of the start. Work it out again at every step.": (
                lambda w, c, eta, steps: w * (1 - steps * eta * c)
            ),
            "The weight never moves. Store each step in w.": lambda w, c, eta, steps: w,
        },
        "Repeat `steps` times: take eta times the gradient, c * w, away from w.",
        "Every training loop in this course has that shape.",
    ),
    "4.1": Exercise(
        "length_of",
        [{"w": [3.0, -4.0]}, {"w": [1.0, 2.0, -2.5]}],
        lambda w: np.linalg.norm(w),
        {
            "That counts the weights. The length is that of the arrow, as in section 1.": (
                lambda w: len(w)
            ),
            "That covers only the first two weights.": lambda w: np.linalg.norm(w[:2]),
            "That is the squared length. Take its root.": lambda w: w @ w,
            "Square each weight before you add them up.": lambda w: abs(w.sum()),
            "Add up the squares before you take the root.": lambda w: np.abs(w).sum(),
        },
        "Square the weights, add them up, and take the root.",
        "NumPy has it ready-made, as `np.linalg.norm`.",
    ),
    "4.2": Exercise(
        "best_length",
        [{"lengths": [0.0, 1.5, 2.5, 3.5, 6.0], "G": [9.0, 4.0, 2.0, 1.2, 0.3], "alpha": 0.6}],
        lambda lengths, G, alpha: lengths[np.argmin(G + alpha / 2 * lengths**2)],
        {
            "That is a position in the array. Look up the length that is there.": (
                lambda lengths, G, alpha: np.argmin(G + alpha / 2 * lengths**2)
            ),
            "That is the lowest cost, and not the length at which it is paid.": (
                lambda lengths, G, alpha: np.min(G + alpha / 2 * lengths**2)
            ),
            "The penalty is too large. Is the half there?": (
                lambda lengths, G, alpha: lengths[np.argmin(G + alpha * lengths**2)]
            ),
        },
        "Work out M for every length. `np.argmin` gives the position of the lowest.",
        "That is where the star is drawn.",
    ),
    "9.1": Exercise(
        "corrected",
        [
            {"w": [1, -3, 2], "x": [1, 1, 1], "t": 1},
            {"w": [2, 1, -1], "x": [1, 0, 1], "t": 0},
            {"w": [2, 1, -1], "x": [1, 1, 1], "t": 1},
        ],
        lambda w, x, t: w + (t - int(w @ x > 0)) * x,
        {
            "A row that is right must leave the weights alone.": (
                lambda w, x, t: w + (2 * t - 1) * x
            ),
            "The correction goes the wrong way.": lambda w, x, t: w - (t - int(w @ x > 0)) * x,
            "This row is wrong, yet the weights stay. Does a tie count as silent?": (
                lambda w, x, t: w
            ),
        },
        "The miss, t - y, is 1, -1 or 0. Add the row that many times.",
        "Repeat that until no row is wrong, and you have the perceptron.",
    ),
    "9.2": Exercise(
        "labellings",
        [{"N": 7, "K": 3}, {"N": 3, "K": 2}, {"N": 8, "K": 4}],
        lambda N, K: 2 * sum(comb(N - 1, k) for k in range(K)),
        {"That counts every labelling, whether it fits or not.": lambda N, K: 2**N},
        "Return 2 if N or K is 1. Otherwise call the function twice, each time with N - 1.",
        "The rule and the formula agree.",
    ),
}
