"""Five devices that make `Net` quick. None of them changes the maths.

1. A matrix is stored column by column. It has many examples and few units, and NumPy is fastest
   when its innermost loop is a long one.
2. All the weights and biases are views of one long vector, so that a step is one subtraction.
3. A large data set is taken a block of rows at a time, which stays in the processor's cache.
4. Every array may have a leading axis that stacks many networks, which then share each call.
5. One large array is made and dropped at the start. On Linux, the C library then keeps that much
   memory at hand. Otherwise it may give it back and fetch it again for every block.
"""

import sys
from functools import lru_cache
from itertools import pairwise

import numpy as np

from helpers.arrays import Array

np.empty(1 << 21)  # Device 5.
# Both multiply two matrices. `dot` costs less to call, but in a browser its loops are slower.
product = np.matmul if sys.platform == "emscripten" else np.ndarray.dot


def by_columns(X: Array) -> Array:
    """The same matrix, stored column by column."""
    return np.asfortranarray(X)


def times(H: Array, W: Array) -> Array:
    """H @ W, stored column by column."""
    return product(W.T, H.T).T if W.ndim == 2 else (W.mT @ H.mT).mT


def over_examples(H: Array, D: Array) -> Array:
    """H.T @ D, which sums over the examples."""
    return product(H.T, D) if D.ndim == 2 else H.mT @ D


def column_sums(D: Array) -> Array:
    """D.sum(axis=-2), as a product, which is several times faster."""
    ones = _ones(D.shape[-2])
    return ones.dot(D) if D.ndim == 2 else D.mT.reshape(-1, len(ones)).dot(ones)


@lru_cache(maxsize=8)
def _ones(count: int) -> Array:
    return np.ones(count)


def flatten(arrays: list[Array]) -> Array:
    return np.concatenate(arrays, axis=None)


def views(vector: Array, like: list[Array]) -> list[Array]:
    """Arrays of the same shapes that share the vector's memory: when it changes, they change."""
    pieces = np.split(vector, np.cumsum([array.size for array in like[:-1]], dtype=int))
    return [piece.reshape(array.shape) for piece, array in zip(pieces, like, strict=True)]


def blocks(X: Array, T: Array, sizes: list[int]) -> list[tuple[Array, Array]]:
    """The examples in blocks that suit a network with layers of these sizes.

    The second limit keeps each product small enough for one core. Sharing it would cost more.
    """
    weights = max(m * n for m, n in pairwise(sizes))
    size = max(128, min(26_000 // max(sizes), 420_000 // weights))
    starts = range(0, len(X), size)
    return [(by_columns(X[n : n + size]), by_columns(T[n : n + size])) for n in starts]
