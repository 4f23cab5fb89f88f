"""Checks for homework 1. They run your weights and wiring on every row of a truth table."""

from collections.abc import Callable, Iterator, Mapping
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from helpers import gates
from helpers.arrays import Labels
from helpers.checks.causes import hw1 as causes
from helpers.checks.earlier import checks_a_function
from helpers.checks.tutor import Call, CheckFailed, as_array, brief, guarded, passed, picture

MOST_UNITS = 200


def check_gate(name: str, weights: Any, bias: Any = 0, threshold: Any = 0) -> None:
    """One neuron must compute the named gate."""
    X, t = gates.truth_table(name)
    _neuron(f"Your {name}", X, t, weights, bias, threshold)
    passed(f"Your {name} is right on all {len(t)} rows.")


@checks_a_function
def check_wide_nand(wide_nand: Any, sizes: ArrayLike) -> None:
    """`wide_nand(n)` must give a neuron that is silent only when all n inputs are 1."""
    # One input comes last, because it shows least about a mistake.
    for n in sorted(np.ravel(sizes).tolist(), key=lambda n: n == 1):
        call, X = Call("wide_nand", wide_nand, n=n), gates.rows(n)
        weights, bias = call.parts("weights", "bias")
        if np.isscalar(weights) and isinstance(bias, list | tuple | np.ndarray):
            hint = "The two are swapped. Return the weights first, and then the bias."
            raise CheckFailed(f"{call.text} returned {brief(call.result)}.", hint)
        try:
            _neuron(f"Your {n}-input NAND", X, 1 - X.min(axis=1), weights, bias, 0)
        except CheckFailed as failure:
            why = chain(guarded(_fixed(wide_nand, n, weights, bias)), [failure.hint])
            raise call.wrong(failure.observed, why, failure.draw) from None
    passed("Your wide NAND is right on every row, for each size tried.")


def _fixed(wide_nand: Any, n: int, weights: Any, bias: Any) -> Iterator[str]:
    """What stays the same for one more input, although it cannot."""
    more_weights, other_bias = Call("wide_nand", wide_nand, n=n + 1).parts("weights", "bias")
    if np.size(more_weights) == np.size(weights):
        yield (
            "The number of weights does not grow with n. `[w] * n` repeats w, and `[w * n]` does "
            "not."
        )
    if other_bias == bias and more_weights[0] == weights[0]:
        yield "Your bias is the same for every n. With more inputs, it has more to make up for."


def check_network(name: str, network: Any) -> None:
    """A network of step neurons must compute the named gate at its neuron "y"."""
    if isinstance(network, Mapping) and not all(isinstance(n, Mapping) for n in network.values()):
        hint = 'Write each neuron as a dict of weights, such as {"x1": 1, "bias": -0.5}.'
        raise CheckFailed(f"A neuron in your {name} is not a dict.", hint)
    _circuit(name, network, gates.run_network, *gates.truth_table(name))


def check_nands(name: str, wiring: Any, targets: ArrayLike) -> None:
    """A circuit of NANDs must give these targets, in counting order, at its gate "y"."""
    t = np.asarray(targets)
    _circuit(name, wiring, gates.run_nands, gates.rows(int(np.log2(len(t)))), t)


def _neuron(who: str, X: Labels, t: Labels, weights: Any, bias: Any, threshold: Any) -> None:
    if X.shape[1] == 1 and np.isscalar(weights):
        weights = [weights]
    w = as_array(weights, f"{who} has, for its weights,", (X.shape[1],))
    b = float(as_array(bias, f"{who} has, for its bias,", ()))
    theta = float(as_array(threshold, f"{who} has, for its threshold,", ()))
    margin = gates.margin(w, X, b, theta)
    y = margin > 0
    if (y == t).all():
        return
    i = int(np.argmax(y != t))
    side = "above" if y[i] else "equal to" if margin[i] == 0 else "below"
    observed = (
        f"{who} {'fires' if y[i] else 'stays silent'} on {_row(X[i])}: "
        f"the activation is {margin[i] + theta:.6g}, {side} the threshold {theta:g}."
    )
    seen, hint = causes.of_neuron(X, t, w, margin, b - theta)
    draw = picture("gate", t, w, b, theta) if len(w) == 2 else None
    raise CheckFailed(f"{observed} {seen}".strip(), hint, draw)


def _circuit(name: str, circuit: Any, run: Callable[..., Any], X: Labels, t: Labels) -> None:
    if not isinstance(circuit, Mapping):
        hint = (
            "The answer is one dict that describes the wiring, with a colon after each name and "
            "no comma after the last bracket."
        )
        raise CheckFailed(f"Your {name} is not a dict.", hint)
    if "y" not in circuit:
        raise CheckFailed(f"Your {name} has nothing called 'y'.", 'Call the output gate "y".')
    if len(circuit) > MOST_UNITS:
        raise CheckFailed(f"Your {name} is too large.", f"Use at most {MOST_UNITS} gates.")
    try:
        signals = run(circuit, X)
    except ValueError as problem:
        hint = causes.of_wiring_error(str(problem))
        raise CheckFailed(f"Your {name} cannot be run. {problem}", hint) from None
    y = signals["y"]
    if (y != t).any():
        i = int(np.argmax(y != t))
        inside = ", ".join(f"{unit} = {signals[unit][i]}" for unit in list(circuit)[:12])
        observed = f"Your {name} gives {y[i]} on {_row(X[i])}, where {inside}."
        seen, hint = causes.of_circuit(circuit, run, X, t)
        raise CheckFailed(f"{observed} {seen}".strip(), hint, picture("wiring", circuit))
    passed(f"Your {name} is right on all {len(t)} rows.")


def _row(x: Labels) -> str:
    return f"({', '.join(map(str, x))})"
