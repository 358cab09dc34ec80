"""Networks on NumPy arrays of points."""

from __future__ import annotations

import math

import numpy as np
from flint import fmpq
from numpy.typing import ArrayLike, NDArray

from verify.errors import ClaimError
from verify.proofs.integer_weights.network import Network
from verify.proofs.integer_weights.rationals import exact


def evaluate(network: Network, X: ArrayLike) -> NDArray[np.float64]:
    """The network's values at the rows of X, rounded to floats."""
    points = cube_points(X)
    if points.shape[1] != network.d:
        raise ClaimError(f"X must have {network.d} columns, not {points.shape[1]}")
    values = np.array([float(value) for value in network.values()])
    return values[cell_indices(points, network.M)]


def floats(data: ArrayLike, name: str) -> NDArray[np.float64]:
    try:
        array = np.asarray(data).astype(np.float64, casting="same_kind")
    except (TypeError, ValueError):
        raise ClaimError(f"{name} must be an array of real numbers") from None
    if not (np.abs(array) < 1e150).all():
        raise ClaimError(f"{name} holds a value that is missing, infinite or beyond 1e150")
    return array


def cube_points(X: ArrayLike) -> NDArray[np.float64]:
    points = floats(X, "X")
    if points.ndim == 1:
        points = points[:, None]
    if points.ndim != 2 or not points.shape[1] or not ((points >= 0) & (points <= 1)).all():
        raise ClaimError("X must hold one point of the cube [0, 1]^d in each row")
    return points


def cell_indices(points: NDArray[np.float64], M: int) -> NDArray[np.intp]:
    """g_M(x) - 1 for each row, as the network finds it. `floor(M*x)` in floats can be off by 1."""
    edges = [
        m / M if exact(m / M, "an edge") >= fmpq(m, M) else math.nextafter(m / M, 1)
        for m in range(1, M + 1)
    ]
    digits = np.searchsorted(edges, points, side="right")
    return np.asarray(digits @ (M + 1) ** np.arange(points.shape[1]))
