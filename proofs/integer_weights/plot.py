"""A picture of a network against its function."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from verify.proofs.integer_weights.approximation import Function
from verify.proofs.integer_weights.arrays import cell_indices, evaluate
from verify.proofs.integer_weights.network import Network
from verify.proofs.integer_weights.rationals import exact
from verify.proofs.integer_weights.uniform import coordinates, read_function
from verify.search.numerics import sample

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from verify.proofs.integer_weights.reduction import Matrix


def plot(network: Network, f: Function) -> Figure:
    """The network, f and their difference: on the square if d = 2, else along the diagonal."""
    from matplotlib.figure import Figure

    figure = Figure(figsize=(11, 3.6), layout="constrained")
    figure.suptitle(f"d = {network.d}, M = {network.M}, {network.N} cells")
    if network.d == 2:
        side = np.linspace(0, 1, 200)
        points = np.stack(np.meshgrid(side, side), axis=-1).reshape(-1, 2)
        wanted, steps = _values(f, network, points), evaluate(network, points)
        panels = {"f": wanted, "network": steps, "network - f": steps - wanted}
        ranges = [network.K, network.K, np.nanmax(np.abs(steps - wanted))]
        for axes, (title, values), size in zip(
            figure.subplots(1, 3), panels.items(), ranges, strict=True
        ):
            image = axes.pcolormesh(
                side, side, values.reshape(200, 200), cmap="RdBu_r", vmin=-size, vmax=size
            )
            image.set_rasterized(True)
            axes.set(title=title, xlabel="x1", ylabel="x2", aspect="equal")
            figure.colorbar(image)
        return figure
    line = np.linspace(0, 1, 4000)
    points = np.repeat(line[:, None], network.d, axis=1)
    wanted, steps = _values(f, network, points), evaluate(network, points)
    label = " = ".join(x.name for x in coordinates(network.d))
    both, difference = figure.subplots(1, 2)
    both.plot(line, wanted, label="f")
    both.plot(line, steps, label="network", linewidth=1)
    both.set(xlabel=label)
    both.legend()
    difference.plot(line, steps - wanted, linewidth=1)
    difference.set(xlabel=label, ylabel="network - f")
    return figure


def _values(f: Function, network: Network, points: Matrix) -> Matrix:
    if isinstance(f, str):
        columns = dict(zip(coordinates(network.d), points.T, strict=True))
        return np.broadcast_to(sample.values(read_function(f, network.d), columns)[0], len(points))
    if callable(f):
        return np.array([f(*x) for x in points.tolist()])
    return np.array([float(exact(v, "a cell value")) for v in f])[cell_indices(points, network.M)]
