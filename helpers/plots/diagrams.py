"""Drawings: the two kinds of neuron, and a timeline."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.patches import Circle, FancyBboxPatch

from helpers.plots.style import BLUE, GREEN, GREY, INK, ORANGE, given_or_new, tint

Point = tuple[float, float]
WEIGHT_LABEL: dict[str, Any] = {
    "color": GREEN,
    "ha": "center",
    "va": "center",
    "bbox": {"fc": "white", "lw": 0, "pad": 1},
}


def biological_neuron(ax: Axes | None = None) -> None:
    """A nerve cell, coloured to match `artificial_neuron`."""
    ax = canvas(ax, (-3.6, 8.4), (-2.9, 2.9))
    rng = np.random.default_rng(4)

    def branch(start: Any, angle: float, length: float, depth: int, colour: str, tip: str) -> None:
        end = start + length * np.array([np.cos(angle), np.sin(angle)])
        ax.plot(*np.c_[start, end], color=colour, lw=1 + 1.5 * depth, solid_capstyle="round")
        if depth == 0:
            ax.plot(*end, "o", color=tip, ms=4.5)
        for turn in (-0.42, 0.42) if depth else ():
            branch(end, angle + turn + rng.normal(0, 0.1), 0.56 * length, depth - 1, colour, tip)

    for angle in np.radians([100, 140, 180, 220, 260]):
        branch(np.zeros(2), angle, 1.35, 2, BLUE, GREEN)
    ax.plot([0, 6], [0, 0], color=ORANGE, lw=4)
    for left in np.arange(1.5, 5.5, 1.05):
        ax.add_patch(
            FancyBboxPatch(
                (left, -0.04), 0.6, 0.08, "round,pad=0.14", fc="#E4E4E4", ec=GREY, zorder=3
            )
        )
    for angle in (-0.6, 0.6):
        branch(np.array([6, 0]), angle, 1.0, 1, ORANGE, ORANGE)
    ax.add_patch(Circle((0, 0), 0.72, fc=tint(GREY, 0.3), ec=INK, zorder=3))
    ax.add_patch(Circle((0, 0), 0.24, color=GREY, zorder=4))
    _note(ax, "synapses set how much\neach input counts", (2.7, 2.3), (0.55, 2.25), GREEN)
    _note(ax, "dendrites\ncollect inputs", (-2.9, -2.5), (-0.9, -0.78), BLUE)
    _note(ax, "the cell body\nadds them up", (2.3, -1.9), (0.5, -0.5), INK)
    _note(ax, "the axon carries\nthe output", (4.4, 1.15), (3.4, 0.1), ORANGE)
    _note(ax, "to other neurons", (6.4, -2.0), (7.0, -1.0), ORANGE)


def artificial_neuron(ax: Axes | None = None) -> None:
    """Inputs, weights, a sum, an activation function and an output."""
    ax = canvas(ax, (-4.6, 7.4), (-2.5, 2.9))
    for height, i in zip((1.8, 0.6, -0.6, -1.8), "1230", strict=True):
        arrow(ax, (-3.4, height), (0, 0), BLUE, gaps=(17, 27))
        disc(ax, (-3.4, height), "1" if i == "0" else f"$x_{i}$", BLUE, 0.42)
        ax.text(-1.95, 0.574 * height, f"$w_{i}$", size=12, **WEIGHT_LABEL)
    arrow(ax, (0, 0), (3, 0), INK, gaps=(27, 27))
    arrow(ax, (3, 0), (6, 0), ORANGE, gaps=(27, 17))
    disc(ax, (0, 0), r"$\Sigma$", GREY, 0.7)
    disc(ax, (3, 0), "$f$", GREY, 0.7)
    disc(ax, (6, 0), "$y$", ORANGE, 0.42)
    ax.text(1.5, 0.2, "$a$", size=13, ha="center")
    captions = [(-3.4, 2.5, "inputs", BLUE), (-1.8, 1.7, "weights", GREEN), (0, 1, "sum", INK)]
    captions += [(3, 1, "activation function", INK), (6, 1, "output", ORANGE)]
    for x, y, text, colour in captions:
        ax.text(x, y, text, color=colour, ha="center")
    ax.text(-1.9, -1.75, "the bias", color=GREEN)


def timeline(events: Sequence[tuple[int, str]], ax: Axes | None = None) -> None:
    """One row per (year, label), each at its place along the years."""
    ax = given_or_new(ax, (8.5, 0.6 + 0.34 * len(events)))
    years = [year for year, _ in events]
    for row, (year, text) in enumerate(events):
        ax.plot([year, year], [row, len(events)], color="#CCCCCC", lw=1, zorder=0)
        ax.plot(year, row, "o", color=BLUE)
        ax.annotate(f"{year}  {text}", (year, row), (7, 0), textcoords="offset points", va="center")
    ax.set(ylim=(len(events), -0.7), yticks=[], xlabel="year")
    ax.set_xticks(range(min(years) // 10 * 10, max(years) + 10, 10))
    ax.spines["left"].set_visible(False)


def canvas(ax: Axes | None, across: Point, up: Point) -> Axes:
    ax = given_or_new(ax, (0.55 * (across[1] - across[0]), 0.55 * (up[1] - up[0])))
    ax.set(xlim=across, ylim=up, aspect="equal")
    ax.set_axis_off()
    return ax


def disc(ax: Axes, at: Point, text: str, colour: str, radius: float) -> None:
    ax.add_patch(Circle(at, radius, fc=tint(colour, 0.25), ec=colour, zorder=3))
    shrink = 1 if "$" in text else min(1, 4.5 / max(len(text), 1))  # A long name must fit.
    ax.text(*at, text, size=(7 + 11 * radius) * shrink, ha="center", va="center", zorder=4)


def arrow(ax: Axes, start: Point, end: Point, colour: str, gaps: Point) -> None:
    style = {"arrowstyle": "-|>", "color": colour, "shrinkA": gaps[0], "shrinkB": gaps[1]}
    ax.annotate("", end, start, arrowprops=style)


def _note(ax: Axes, text: str, at: Point, target: Point, colour: str) -> None:
    line = {"arrowstyle": "-", "color": GREY, "lw": 0.7}
    ax.annotate(text, target, at, color=colour, ha="center", va="center", arrowprops=line)
