"""The diagnoses that any question gets, with no list of expected mistakes."""

import math

import numpy as np
import pytest

from helpers.checks import Call, CheckFailed

X = np.array([[1.5, -2.0], [0.3, 4.0], [2.2, 1.0], [-1.0, 3.7], [3.0, 0.9]])
W = np.array([1.7, -0.6])


def said(function):
    with pytest.raises(CheckFailed) as failure:
        Call("f", function, X=X, w=W, shift=0.4).expect((X @ W) ** 2 / 2 + 0.4)
    return str(failure.value)


def right(X, w, shift):
    return (X @ w) ** 2 / 2 + shift


@pytest.mark.parametrize(
    ("spoil", "words"),
    [
        (lambda y: -y, "sign is flipped"),
        (lambda y: 2 * y, "twice"),
        (lambda y: y / 2, "half of"),
        (lambda y: y * 5, "too large by the number of examples"),
        (lambda y: y / 5, "too small by the number of examples"),
        (lambda y: y * 0.3, "same factor"),
        (lambda y: y + 1, "same amount"),
        (lambda y: y + [0, 0, 0, 1, 0], "Only the entry at [3]"),
        (lambda y: y.astype(int), "fractions are cut off"),
        (lambda y: y[::-1], "another order"),
        (lambda y: y[:, None] + np.zeros(5), "(N, 1)"),
        (lambda y: y.sum(), "`axis=`"),
        (print, "`print` is not enough"),
        (np.sqrt, "by hand"),
    ],
)
def test_the_way_in_which_a_result_is_wrong_is_named(spoil, words):
    assert words in said(lambda *arguments: spoil(right(*arguments)))


def test_an_argument_without_effect_is_named():
    assert "Changing shift made no" in said(lambda X, w, shift: right(X, w, 0))
    assert "Changing w made no" in said(lambda X, w, shift: right(X, W + 1, shift))


def test_an_argument_that_is_rightly_idle_is_not_blamed():
    with pytest.raises(CheckFailed, match="by hand"):
        Call("f", lambda a, b: a + 3, a=1.1, b=2.0).expect(1.1, idle=["b"])


@pytest.mark.parametrize(
    ("code", "words"),
    [
        ("return X @ ww", "does not know this name"),
        ("return w ^ 2", "not a power"),
        ("return shift ^ 2", "not a power"),
        ("return math.exp(w)", "`np.exp`"),
        ("return max(w, 0)", "`np.maximum`"),
        ("return w @ X", "`.T` missing"),
        ("return X.T * w", "entry by entry"),
        ("v = np.array([0, 0]); v -= w", "whole numbers"),
        ("return np.zeros(2, 3)", "brackets of its own"),
        ("return w.sum(axis=1)", "no such axis"),
        ("return w[0, 1]", "more indices"),
        ("return w[2]", "past the end"),
        ("return w[2 / 2]", "`//`"),
        ("return {'W': w}['w']", "no such key"),
        ("return print() + 1", "lack its `return`"),
        ("return shift(1 - w)", "Is a `*` missing"),
        ("return [1, 2] * shift", "plain list"),
        ("a, b, c = w", "left of `=`"),
        ("return w.lenght", "before the dot"),
        ("total += 1", "before your function has given it"),
        ("return ... + shift", "Three dots"),
        ("raise OSError", "Call it yourself"),
    ],
)
def test_pythons_own_errors_are_explained_at_the_students_line(code, words, tmp_path):
    cell = tmp_path / "ipykernel_1.py"
    cell.write_text(f"def f(X, w, shift):\n    {code}  # no broadcast here\n")
    namespace = {"np": np, "math": math}
    exec(compile(cell.read_text(), cell, "exec"), namespace)
    message = said(namespace["f"])
    assert words in message
    assert f"on the line `{code}" in message
