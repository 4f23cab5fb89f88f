"""Explorers for lectures 3, 4 and 6: weights, and how training moves them."""

from functools import lru_cache
from typing import Any

import numpy as np
from matplotlib.collections import LineCollection, QuadMesh
from mpl_toolkits.mplot3d.proj3d import proj_transform

from helpers import Net, datasets, neuron, plots
from helpers.explorers.live import Explorer, new_figure, slider, weighted_sum
from helpers.explorers.tile import Tile, class_colours
from helpers.plots.networks import view_grid
from helpers.plots.plane import Boundary, half_plane
from helpers.plots.style import INK, ORANGE
from helpers.plots.weights import ORANGE_TO_BLUE, SURFACE_AXES, sigmoid_mesh
from helpers.training import History


def descent() -> Explorer:
    """Replay batch descent for a neuron with two weights: its line, its path and its error."""
    X = np.random.default_rng(3).normal(size=(40, 2)) * [1.3, 0.7]
    t = (X @ [1, 2] + np.random.default_rng(4).normal(size=40) > 0).astype(int)
    plane, space, curve = new_figure(3, size=(3, 2.9))
    plots.points(X, t, plane, legend=False)
    for dots in plane.collections:
        dots.set(sizes=[28], linewidth=0.3)
    plots.landscape(lambda w: neuron.error(w, X, t), (-4, 13), (-4, 9), space, colourbar=False)
    curve.set(xlim=(0, 60), ylim=(0, 130), xlabel="step", ylabel="error $G$")
    plane.set(title="the line", xlim=(-4, 4), ylim=(-4, 4))
    space.set_title("the weights")
    line = Boundary(plane)
    trails = [ax.plot([], [], ".-", color=ORANGE, lw=1, ms=4)[0] for ax in (space, curve)]
    (now,) = space.plot([], [], "*", color=INK, ms=11)

    def update(eta: float, step: int) -> list[str]:
        path = neuron.descend(X, t, eta, step, start=[-3, -2])
        G, w = neuron.error(path, X, t), path[-1]
        line.move([*w, 0])
        trails[0].set_data(*path.T)
        trails[1].set_data(range(step + 1), G)
        now.set_data(*path[-1:].T)
        return [
            f"w ← w − {eta:.2f} g",
            f"a = {weighted_sum(w, ['x₁', 'x₂'])}",
            f"G = {G[-1]:.1f}, and {neuron.misplaced(w, X, t)} of 40 misplaced",
        ]

    return Explorer(
        update,
        [*line.artists, *plane.collections, *trails, now],
        eta=slider("rate η", 0.01, 0.5, 0.03, 0.01),
        step=slider("step", 0, 60, 12),
    )


def surfaces() -> Explorer:
    """Two sigmoid surfaces side by side, each with its own pair of weights."""
    axes = new_figure(2, size=(3.9, 3.5), projection="3d")
    for ax, title in zip(axes, ("left", "right"), strict=True):
        ax.set(title=title, **SURFACE_AXES)
        ax.set_box_aspect(None, zoom=0.86)
    meshes = [ax.figure.add_artist(QuadMesh(np.zeros((2, 2, 2)))) for ax in axes]

    def update(w11: float, w12: float, w21: float, w22: float, grid: int) -> list[str]:
        pairs = [(w11, w12), (w21, w22)]
        for k, (ax, w) in enumerate(zip(axes, pairs, strict=True)):
            x1, x2, y = (part[::-1] for part in sigmoid_mesh(w, grid))  # The far rows come first.
            flat = np.stack(
                proj_transform(x1.ravel(), x2.ravel(), y.ravel(), ax.get_proj())[:2], -1
            )
            shade = ORANGE_TO_BLUE((y[1:, 1:] + y[:-1, :-1] + y[1:, :-1] + y[:-1, 1:]).ravel() / 4)
            mesh = QuadMesh(flat.reshape(grid, grid, 2), facecolors=shade, edgecolors=0.8 * shade)
            mesh.set(transform=ax.transData, linewidth=0.4, snap=False)
            meshes[k].remove()
            meshes[k] = ax.figure.add_artist(mesh)
        return [
            f"{side}: y = logistic({weighted_sum(w, ['x₁', 'x₂'], 1)})<br>"
            f"&emsp;length of w = {np.hypot(*w):.2f}"
            for side, w in zip(("Left", "Right"), pairs, strict=True)
        ]

    return Explorer(
        update,
        meshes,
        w11=slider("left w₁", -3, 3, -1, 0.1),
        w12=slider("left w₂", -3, 3, 0.5, 0.1),
        w21=slider("right w₁", -3, 3, 0.2, 0.1),
        w22=slider("right w₂", -3, 3, 0.2, 0.1),
        grid=slider("grid", 5, 40, 20),
    )


def xnor_training() -> Explorer:
    """Replay a network's attempt at XNOR, for any width and random start."""
    (X, y), (plane, curve) = datasets.xnor(), new_figure(2, size=(3.5, 3.2))
    plots.points(X, y, plane, legend=False)
    curve.set(xlim=(0, 500), yscale="log", ylim=(0.003, 20), xlabel="step", ylabel="loss")
    curve.set_yticks([0.01, 0.1, 1, 10], ["0.01", "0.1", "1", "10"])
    shading, grid = Tile(plane), view_grid(plane, 50)
    creases = plane.add_collection(LineCollection([], colors=INK, linewidths=0.8), autolim=False)
    (trail,) = curve.plot([], [], ".-", color=ORANGE)

    @lru_cache(maxsize=1)
    def run(width: int, seed: int) -> tuple[History, Any]:
        history = Net(2, [width], 2, std=1, bstd=1, seed=seed).train(X, y, learning_rate=0.1)
        return history, history.loss()

    def update(moment: int, width: int, seed: int) -> list[str]:
        history, losses = run(width, seed)
        net = history.nets[moment]
        shading.show(class_colours(net.probabilities(grid)))
        units = np.column_stack([net.weights[0].T, net.biases[0]])
        creases.set_segments([half_plane(unit, plane)[1] for unit in units])
        trail.set_data(history.steps[: moment + 1], losses[: moment + 1])
        return [
            f"scores = f(X W₁ + b₁) W₂ + b₂, with {width} unit{'s' * (width > 1)}",
            f"Step {history.steps[moment]}: loss {losses[moment]:.3f}",
            f"<b>{4 * net.accuracy(X, y):.0f} of 4</b> points right",
        ]

    return Explorer(
        update,
        [shading, creases, plane.collections[0], plane.collections[1], trail],
        moment=slider("time", 0, 30, 30),
        width=slider("hidden units", 1, 25, 2),
        seed=slider("seed", 0, 99, 3),
    )
