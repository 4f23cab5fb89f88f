"""The exercises of 00_numpy.ipynb."""

import numpy as np

from helpers.checks.exercises.task import Exercise

TABLE = [[1.0, 8.0, 2.5], [4.0, 3.0, 7.0]]
TALL = [[2.0, 1.0], [0.5, 3.0], [4.0, 1.5], [1.0, 6.5]]
SQUARE = [[1.0, 3.0, 4.0], [2.0, 9.0, 5.0], [7.0, 0.5, 6.0]]  # Here a wrong axis raises no error.

EXERCISES = {
    "0.1": Exercise(
        "one_zero_per_column",
        [{"X": TABLE}, {"X": TALL}],
        lambda X: np.zeros(X.shape[1]),
        {"That is one for each row. The columns come second.": lambda X: np.zeros(len(X))},
        "Give `np.zeros` the number of columns, which is in `X.shape`.",
        "This is how a neuron gets one starting weight for each input.",
    ),
    "0.2": Exercise(
        "hump",
        [{"x": [0.5, 1.0, 3.0, -1.5]}],
        lambda x: x**2 * np.exp(-x),
        {
            "The minus in the exponent is missing.": lambda x: x**2 * np.exp(x),
            "`x * 2` doubles. A square is `x**2`.": lambda x: x * 2 * np.exp(-x),
        },
        "Multiply two arrays: the squares, and `np.exp` of the negatives.",
        "One line, and no loop, did all the entries.",
    ),
    "0.3": Exercise(
        "all_but_last_column",
        [{"X": SQUARE}, {"X": TALL}],
        lambda X: X[:, :-1],
        {
            "That drops the last row. The columns come after the comma.": lambda X: X[:-1],
            "That is the last column alone. `:-1` means up to it.": lambda X: X[:, -1],
            "That suits three columns only. Count from the end, with -1.": lambda X: X[:, :2],
        },
        "Take all the rows with `:`, and then the columns up to the last.",
        "That will separate the real inputs from a column of ones.",
    ),
    "0.4": Exercise(
        "share_above",
        [{"a": [0.5, 2.0, -1.0, 3.5, 2.0, 7.0, 1.0], "level": 2.0}],
        lambda a, level: np.mean(a > level),
        {
            "That counts them. A share is a mean.": lambda a, level: np.sum(a > level),
            "An entry that equals the level is not above it.": lambda a, level: np.mean(a >= level),
            "That is the mean of those entries, and not their share.": (
                lambda a, level: np.mean(a[a > level])
            ),
        },
        "Compare the array with the level, and take the mean of the Trues and Falses.",
        "A classifier's accuracy is worked out in just this way.",
    ),
    "0.5": Exercise(
        "bills",
        [{"X": SQUARE, "prices": [2.0, 0.5, 3.0]}, {"X": TALL, "prices": [1.5, 4.0]}],
        lambda X, prices: X @ prices,
        {"`*` multiplies, but does not add up. `@` does both.": lambda X, prices: X * prices},
        "Each row of `X` must meet the prices, so `X` stands on the left of `@`.",
        "Call the prices weights, and that is a neuron.",
    ),
    "0.6": Exercise(
        "stock_needed",
        [{"X": TALL, "visits": [1.0, 3.0, 2.0, 5.0]}],
        lambda X, visits: X.T @ visits,
        {"The visits are left out.": lambda X, visits: X.sum(axis=0)},
        "There is one number of visits for each row, so the sum must run down the columns.",
        "A gradient is added up over the examples in the same way.",
    ),
    "0.7": Exercise(
        "column_ranges",
        [{"X": SQUARE}, {"X": TALL}],
        lambda X: np.ptp(X, axis=0),
        {"These are the rows' ranges. Use the other axis.": lambda X: np.ptp(X, axis=1)},
        "Both `max` and `min` need the axis.",
        "The axis that you name is the one that disappears.",
    ),
    "0.8": Exercise(
        "row_shares",
        [{"X": SQUARE}, {"X": TALL}],
        lambda X: X / X.sum(axis=1, keepdims=True),
        {
            "The row totals were laid along a row. Keep them as a column, with `keepdims=True`.": (
                lambda X: X / np.resize(X.sum(axis=1), X.shape[1])
            ),
            "Here each column adds up to 1. Use the other axis.": lambda X: X / X.sum(axis=0),
            "Here the whole table adds up to 1. Give `sum` an axis.": lambda X: X / X.sum(),
        },
        "Divide the table by a column that holds each row's total.",
        "Lecture 6 turns scores into probabilities like this.",
    ),
    "0.9": Exercise(
        "with_first_halved",
        [{"x": [3.0, 4.0, 5.0]}, {"x": [7, 2, 9]}],
        lambda x: np.concatenate([x[:1] / 2, x[1:]]),
        {"Every entry is halved, and not just the first.": lambda x: x / 2},
        "Make a copy that holds floats, change its entry 0, and return the copy.",
        "The caller's array is untouched, and no fraction was lost.",
    ),
    "0.10": Exercise(
        "random_table",
        [{"rows": 2, "columns": 3, "seed": 5}, {"rows": 4, "columns": 2, "seed": 6}],
        lambda rows, columns, seed: np.random.default_rng(seed).normal(size=(rows, columns)),
        {},
        "Make a new generator from the seed, inside the function, and call its `normal` once.",
        "Anyone with your seed can now repeat your experiment.",
    ),
}
