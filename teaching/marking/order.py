"""Similar answers, one after another, so that the last mark is a good guess for the next."""

import re
import zlib

import numpy as np

SLOTS = 1024  # Words are hashed into this many.
MOST_AT_ONCE = 4000  # A larger class is ordered in parts, so that memory stays small.


def by_likeness(texts: list[str]) -> list[int]:
    """Their positions in a new order: each is the nearest to the last, by TF-IDF."""
    order = []
    for start in range(0, len(texts), MOST_AT_ONCE):
        order += [start + k for k in _chain(texts[start : start + MOST_AT_ONCE])]
    return order


def _chain(texts: list[str]) -> list[int]:
    has = np.zeros((len(texts), SLOTS), np.float32)
    for row, text in zip(has, texts, strict=True):
        row[[zlib.crc32(word) % SLOTS for word in set(_words(text))]] = 1
    weights = has * np.log((len(texts) + 1) / (has.sum(axis=0) + 1) + 0.1)
    weights /= np.linalg.norm(weights, axis=1, keepdims=True) + 1e-9
    likeness = weights @ weights.T
    order = [int(likeness.sum(axis=1).argmax())]  # The most typical comes first.
    is_left = np.ones(len(texts), bool)
    for _ in texts[1:]:
        is_left[order[-1]] = False
        order.append(int(np.where(is_left, likeness[order[-1]], -1).argmax()))
    return order


def _words(text: str) -> list[bytes]:
    return [word.encode(errors="replace") for word in re.findall(r"\w+", text.casefold())]
