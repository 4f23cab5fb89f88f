import math
import subprocess
import sys
from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.linear_model import LogisticRegression

from helpers import activations, datasets, gates, neuron

X, t = datasets.notes_points()


def test_the_notes_run_where_every_machine_agrees():
    assert X[:3].tolist() == [[77, 81, 1], [12, 91, 1], [51, 97, 1]]
    assert t.sum() == 247
    path = neuron.descend(X, t, 0.01, 100, floor=-10)
    assert path[1] == pytest.approx([42.24, 37.535, -0.03])
    assert path[100] == pytest.approx([84.07520377, -12.00722408, -79.86786192], abs=1e-7)
    late = neuron.descend(X, t, 0.01, 4000, [58.36343559, 58.39047977, -5889.29821277], floor=-10)
    assert late[-1] == pytest.approx([58.36493862, 58.3919828, -5889.45001865], abs=1e-6)


@given(st.integers(0, 10**6), st.integers(1, 5))
def test_gradient_matches_finite_differences(seed, k):
    rng = np.random.default_rng(seed)
    data, w = (rng.normal(size=(20, k)), rng.integers(0, 2, 20)), rng.normal(size=k)
    h = 1e-6 * np.eye(k)
    measured = (neuron.error(w + h, *data) - neuron.error(w - h, *data)) / 2e-6
    assert neuron.gradient(w, *data) == pytest.approx(measured, abs=1e-6)


@given(st.integers(0, 10**6), st.integers(3, 2000))
def test_newton_separates_separable_points(seed, n):
    w = np.random.default_rng(seed).normal(size=2)
    data = datasets.line_points(n, [*w, -50 * w.sum()], seed)
    assert neuron.misplaced(neuron.newton(*data)[-1], *data) == 0


@pytest.mark.parametrize(("shift", "scale"), [(1e4, 1), (1e8, 1), (1e3, 1e-3), (0, 1e9), (0, 1e-9)])
def test_newton_separates_points_at_any_place_and_scale(shift, scale):
    X, t = datasets.line_points(200, seed=1)
    X = X * [scale, scale, 1] + [shift, -shift, 0]
    assert neuron.misplaced(neuron.newton(X, t)[-1], X, t) == 0


def test_newton_finds_the_minimum_that_scikit_learn_finds():
    noisy = np.concatenate([1 - t[:60], t[60:]])
    peer = LogisticRegression(C=np.inf, fit_intercept=False, solver="newton-cholesky", tol=1e-10)
    assert neuron.newton(X, noisy)[-1] == pytest.approx(peer.fit(X, noisy).coef_[0], rel=1e-5)


def test_extreme_activations_stay_finite():
    assert activations.logistic([-1e4, 0, 1e4]).tolist() == [0, 0.5, 1]
    assert activations.logistic(1) == pytest.approx(1 / (1 + math.exp(-1)))
    assert neuron.error([1e3], [[1], [1]], [0, 1]) == pytest.approx(1e3)


@pytest.mark.parametrize("a", [-2, 0.5, 1])
def test_stochastic_rules_follow_their_theory(a):
    rng, y = np.random.default_rng(0), np.ones(40_000)
    for _ in range(40):
        y = activations.metropolis(a, y, rng)
    for states in (y, activations.heat_bath(np.full(40_000, a), rng)):
        assert np.mean(states == 1) == pytest.approx(1 / (1 + math.exp(-a)), abs=0.01)


def test_nor_without_bias_has_exactly_the_derived_answers():
    for w1, w2, theta in product(np.arange(-2, 1.1, 0.5), repeat=3):
        works = tuple(gates.fire([w1, w2], gates.rows(), threshold=theta)) == gates.TABLES["NOR"]
        assert works == (max(w1, w2) <= theta < 0)


def test_a_tie_on_paper_is_a_tie():
    assert gates.fire([0.1, 0.2], [[1, 1]], threshold=0.3) == [0]
    assert gates.fire([1e-30, 1e-30], [[1, 1]], threshold=1e-30) == [1]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: neuron.output([1, 2], X), "3 columns"),
        (lambda: neuron.error([1, 2, 3], X, t[:5]), r"t must have shape \(500,\)"),
        (lambda: neuron.gradient([1, np.nan, 3], X, t), "w holds NaN"),
        (lambda: neuron.descend(X, 2 * t - 1, 0.1, 5), "holds -1"),
        (lambda: neuron.descend(X, t, 0.1, 2.5), "whole number"),
        (lambda: neuron.with_bias([[1, 2], [3]]), "different lengths"),
        (lambda: activations.tanh("two"), "real numbers"),
        (lambda: activations.metropolis(1, [0, 1]), r"\+1 or -1"),
        (lambda: gates.truth_table("ANT"), "Choose from: AND"),
        (lambda: gates.rows(40), "at most 16"),
        (lambda: gates.run_nands({"y": ("y", "x1")}, gates.rows()), "loop"),
    ],
)
def test_bad_input_is_named(call, message):
    with pytest.raises(ValueError, match=message):
        call()


def test_inputs_are_never_changed():
    w, rows, targets = np.array([0.1, -30.0, 2.0]), X.copy(), t.astype(float)
    for array in (w, rows, targets):
        array.flags.writeable = False
    assert neuron.descend(rows, targets, 0.01, 3, start=w)[0].tolist() == w.tolist()
    assert neuron.newton(rows, targets).shape[1] == 3
    for function in [*activations.TRAINABLE.values(), activations.step, activations.heat_bath]:
        assert not np.shares_memory(function(w), w)


def test_importing_helpers_loads_nothing_heavy():
    code = "import sys, helpers, helpers.checks.hw1; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"matplotlib", "ipywidgets", "nbgrader", "teaching"} & set(loaded)
