"""Why a neuron or a circuit misses its truth table: which one change would mend it?"""

from collections.abc import Callable, Iterator, Mapping
from itertools import combinations
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from helpers import gates
from helpers.arrays import Array, Labels
from helpers.checks.causes import Cause

Run = Callable[[Any, Labels], dict[str, Labels]]
MOST_SEARCHED = 12  # Gates in a circuit in which each wire is tried elsewhere.

INVERTED = "Every row is the opposite of its target, so the signs are probably flipped."
TIE = "A neuron fires only when a > threshold. A tie is not enough: this is > against ≥."
OTHER_GATE = "You have built another gate. Compare the two truth tables row by row."
FOLLOW = "Follow that row from the inputs. Which gate first differs from what you meant?"


def of_neuron(X: Labels, t: Labels, w: Array, margin: Array, offset: float) -> Cause:
    """`offset` is the bias minus the threshold."""
    y, sums = margin > 0, X @ w
    computes = f"It computes {name}." if (name := gate_name(y)) else ""
    if (y != t).all():
        return computes, INVERTED
    if ((margin >= 0) == t).all():
        return "", TIE
    if sums[t == 1].min() <= sums[t == 0].max():  # No bias can help.
        if sums[t == 1].max() < sums[t == 0].min():
            return computes, "The weights push the wrong way. Should an input raise a, or lower it?"
        return computes, (
            "No bias or threshold can make these weights work. Ask of each input: should it raise "
            "the activation, or lower it? Then look at that weight's sign."
        )
    if ((sums - offset > 0) == t).all():
        return computes, (
            "The weights can stay, but the bias or the threshold has the wrong sign. A bias is "
            "added to the activation, and a threshold is what the activation must exceed."
        )
    if (y > t).any():
        return computes, (
            "The neuron fires too easily. For these weights, the bias is too high or the "
            "threshold too low."
        )
    return computes, (
        "The neuron is too hard to fire. For these weights, the bias is too low or the threshold "
        "too high."
    )


def of_wiring_error(problem: str) -> str:
    if "loop" in problem:
        return "A gate cannot listen to itself, even by way of others. Do two gates share a name?"
    if "exactly two" in problem:
        return (
            'Each NAND takes a pair of names in brackets. For a NOT, write one twice: ("a", "a").'
        )
    if "is an input" in problem:
        return "The inputs' names are taken. Give the gate a name of its own."
    if "not one of" in problem:
        return (
            'Names must match letter for letter: the inputs are "x1", "x2" and so on, and a '
            'neuron\'s bias is "bias". A NAND cannot listen to a fixed 0 or 1.'
        )
    return "Each gate listens to the inputs or to other gates, by name, and weights are numbers."


def of_circuit(circuit: Mapping[Any, Any], run: Run, X: Labels, t: Labels) -> Cause:
    signals = run(circuit, X)
    y = signals["y"]
    if (y != t).all():
        return (
            "",
            "Every row is the opposite of its target: there is one inversion too many or few.",
        )
    of_its_kind = _of_network if run is gates.run_network else _of_nands
    for cause in of_its_kind(circuit, signals, X, t):
        return cause
    return (f"It computes {name}.", OTHER_GATE) if (name := gate_name(y)) else ("", FOLLOW)


def gate_name(outputs: ArrayLike) -> str | None:
    return next((name for name, t in gates.TABLES.items() if np.array_equal(t, outputs)), None)


def _of_network(network: Mapping[Any, Any], signals: Any, X: Labels, t: Labels) -> Iterator[Cause]:
    if len(network) == 1:
        yield "", "One neuron draws one line, and no line does this job. Add neurons before it."
    eager = {k: {**n, "bias": n.get("bias", 0) + 1e-9} for k, n in network.items()}
    with_ties = gates.run_network(eager, X)
    if (with_ties["y"] == t).all():
        tied = next(name for name in with_ties if (with_ties[name] != signals[name]).any())
        row = X[np.argmax(with_ties[tied] != signals[tied])]
        yield f"On {tuple(row.tolist())}, the activation of {tied!r} is exactly 0.", TIE
    yield from _loose_ends(network, signals)
    hidden = [name for name in network if name != "y"]
    for name in hidden:
        if len(set(signals[name])) == 1:
            yield (
                f"{name!r} is {signals[name][0]} on every row.",
                (
                    "A neuron that never changes tells the output nothing. Check its bias "
                    "against its "
                    "weights: is the bias there, and is its sign right?"
                ),
            )
    parts = " ".join(f"{k!r} is {gate_name(signals[k])}." for k in hidden if gate_name(signals[k]))
    heard = [name for name in network["y"] if name != "bias"]
    inputs = np.column_stack([signals[name] for name in heard])
    if (inputs[t == 0][:, None] == inputs[t == 1]).all(axis=2).any():
        yield (
            parts,
            (
                "Two rows with different targets look the same to the output neuron, so no "
                "weights of "
                "its own can help. A hidden neuron computes the wrong gate: check its "
                "weights and bias."
            ),
        )
    sums = inputs @ [network["y"][name] for name in heard]
    if sums[t == 1].min() > sums[t == 0].max():
        yield (
            parts,
            (
                "The hidden neurons and the output's weights can stay. The output's bias is "
                "wrong: how "
                "many of its inputs must be on for it to fire?"
            ),
        )
    yield (
        parts,
        (
            "The output's weights do not suit what the hidden neurons compute. Is each of "
            "those the "
            "gate that you meant, and should it raise the output or lower it?"
        ),
    )


def _of_nands(wiring: Mapping[Any, Any], signals: Any, X: Labels, t: Labels) -> Iterator[Cause]:
    for i, j in combinations(range(X.shape[1]), 2):
        exchanged = X.copy()
        exchanged[:, [i, j]] = X[:, [j, i]]
        if (gates.run_nands(wiring, exchanged)["y"] == t).all():
            yield (
                f"It would be right with x{i + 1} and x{j + 1} exchanged.",
                ("Two inputs have swapped roles. Read again which of them does what."),
            )
    yield from _loose_ends(wiring, signals)
    if len(wiring) > MOST_SEARCHED:
        return
    computes = f"It computes {name}. " if (name := gate_name(signals["y"])) else ""
    for gate, mended in _with_a_not(wiring):
        if (gates.run_nands(mended, X)["y"] == t).all():
            yield (
                f"{computes}A signal into {gate!r} is the opposite of what it needs.",
                ("There is one NOT too many or too few. Remember that a NAND is not an AND."),
            )
    suspects = {gate for gate, mended in _rewired(wiring, signals) if _gives(mended, X, t)}
    if suspects:
        places = " or ".join(sorted(map(repr, suspects)))
        yield (
            f"{computes}Moving one wire into {places} would mend it.",
            ("One wire comes from the wrong place. Say in words what each gate should hear."),
        )


def _loose_ends(circuit: Mapping[Any, Any], signals: Any) -> Iterator[Cause]:
    reached = ["y"]
    for name in reached:
        reached += [wire for wire in circuit.get(name, ()) if wire not in reached]
    if loose := [name for name in signals if name not in reached]:
        yield (
            f"No wire leads from {' or '.join(map(repr, loose[:4]))} to 'y'.",
            (
                "A signal goes unused. Does a wire come from the wrong place, or is a name "
                "used twice? "
                "A dict keeps only the last entry of each name."
            ),
        )


def _with_a_not(wiring: Mapping[Any, Any]) -> Iterator[tuple[Any, dict[Any, Any]]]:
    for gate, (a, b) in wiring.items():
        nots = {"not a": (a, a), "not b": (b, b)}
        for pair in [("not a", b), (a, "not b"), ("not a", "not b")]:
            yield gate, {**wiring, **nots, gate: pair}


def _rewired(wiring: Mapping[Any, Any], signals: Any) -> Iterator[tuple[Any, dict[Any, Any]]]:
    for gate, pair in wiring.items():
        for kept in pair:
            yield from ((gate, {**wiring, gate: (kept, other)}) for other in signals)


def _gives(wiring: Mapping[Any, Any], X: Labels, t: Labels) -> bool:
    try:
        return bool((gates.run_nands(wiring, X)["y"] == t).all())
    except ValueError:  # The wires now form a loop.
        return False
