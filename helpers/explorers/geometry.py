"""Explorers for lectures 5 and 7: distances, the fold, and a polygon inside the ring."""

import numpy as np
from matplotlib.patches import Polygon

from helpers import datasets, plots
from helpers.explorers.live import Explorer, new_figure, slider, weighted_sum
from helpers.plots.plane import Boundary
from helpers.plots.sheet import Sheet
from helpers.plots.style import BLUE, GREEN, GREY, INK, ORANGE

CEILING = 1 - (np.exp(-2) - np.exp(-4.5)) / 2


def distance() -> Explorer:
    """A fixed point, and a line that you turn, scale and shift."""
    ax, star = new_figure(), np.array([1.5, 1.5])
    ax.set(xlim=(-4.4, 4.4), ylim=(-4.4, 4.4), aspect="equal", xlabel="$x_1$", ylabel="$x_2$")
    line = Boundary(ax)
    arrow = ax.arrow(0, 0, 1, 0, width=0.07, length_includes_head=True, color=GREEN)
    (drop,) = ax.plot([], [], "--*", color=INK, markevery=[0], ms=13, lw=1.2)

    def update(angle: int, length: float, bias: float) -> list[str]:
        normal = np.array([np.cos(np.radians(angle)), np.sin(np.radians(angle))])
        w = length * normal
        a = star @ w + bias
        line.move([*w, bias])
        x, y = -bias / length * normal
        arrow.set_data(x=x, y=y, dx=w[0], dy=w[1])
        drop.set_data(*np.column_stack([star, star - a / length * normal]))
        return [
            f"a = {weighted_sum([*w, bias], ['x₁', 'x₂', ''])}",
            f"At the star (1.5, 1.5): a = <b>{a:.2f}</b>",
            f"Signed distance = a / ‖w‖ = <b>{a / length:.2f}</b>",
        ]

    return Explorer(
        update,
        [*line.artists, arrow, drop],
        angle=slider("direction (°)", 0, 360, 75, 5),
        length=slider("length ‖w‖", 1, 3, 1.5, 0.1),
        bias=slider("bias b", -3.2, 3.2, 0, 0.1),
    )


def fold() -> Explorer:
    """Bend the plane along its diagonal until XNOR comes apart."""
    sheet = Sheet(new_figure(size=(4.6, 3.9)))

    def update(degrees: int) -> list[str]:
        sheet.bend(degrees)
        slope = round(np.cos(np.radians(degrees)), 2) + 0
        known = {0: "linear", 90: "the rectifier", 180: "the absolute value"}.get(degrees)
        return [
            "h = a, where a ≥ 0",
            f"h = {weighted_sum([slope], ['a'])}, where a < 0",
            f"This function is {known}." if known else "&nbsp;",
            "<b>One cut now separates the classes.</b>" if slope < 0 else "No cut separates them.",
        ]

    return Explorer(update, sheet.artists, degrees=slider("fold (°)", 0, 180, 50))


def polygon_accuracy(sides: int, apothem: float) -> float:
    """On the ring's data, for a regular polygon whose sides lie `apothem` from the centre."""
    reach = apothem / np.cos((np.arange(200) + 0.5) / 200 * np.pi / sides)
    cluster_inside = 1 - np.exp(-(reach**2) / (2 * 0.2**2))
    ring_outside = np.clip((0.6 - reach) / 0.2, 0, 1)
    return float(np.mean(cluster_inside + ring_outside) / 2)


def polygon() -> Explorer:
    """A polygon that grows towards a circle, with its accuracy against the ceiling."""
    plane, chart = new_figure(2, size=(3.6, 3.3))
    plots.points(*datasets.ring(600, seed=0), plane, legend=False)
    plane.set(xlim=(-0.55, 1.55), ylim=(-0.55, 1.55))  # Room for the largest triangle.
    outline = Polygon([(0, 0)], fc=f"{BLUE}22", ec=INK, lw=1.6)
    plane.add_artist(outline)
    counts = range(3, 25)
    chart.axhline(100 * CEILING, color=GREY, ls="--")
    chart.text(3, 100 * CEILING + 0.8, f"ceiling: {CEILING:.1%}", color=GREY)
    chart.set(xlim=(2, 25), ylim=(57, 98), xlabel="sides", ylabel="accuracy (%)")
    (curve,) = chart.plot([], [], ".-", color=BLUE, lw=1)
    (now,) = chart.plot([], [], "*", color=ORANGE, ms=14)

    def update(sides: int, apothem: float) -> list[str]:
        angles = (2 * np.arange(sides) + 1) * np.pi / sides
        corner = apothem / np.cos(np.pi / sides)
        outline.set_xy(0.5 + corner * np.column_stack([np.cos(angles), np.sin(angles)]))
        curve.set_data(counts, [100 * polygon_accuracy(n, apothem) for n in counts])
        score = polygon_accuracy(sides, apothem)
        now.set_data([sides], [100 * score])
        return [
            "accuracy = ½ (cluster inside + ring outside)",
            f"= <b>{score:.1%}</b>, {100 * (CEILING - score):.1f} points below the ceiling",
        ]

    return Explorer(
        update,
        [outline, curve, now],
        sides=slider("sides", 3, 24, 4),
        apothem=slider("centre to side", 0.25, 0.5, 0.4, 0.01),
    )
