"""LLL reduction in floats, with all neighbouring pairs of vectors treated at once.

A basis is held in its Gram-Schmidt frame, as the rows of a lower triangular matrix. Nothing here is
trusted: a poor reduction can only make a later certification fail.
"""

from __future__ import annotations

from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

Matrix: TypeAlias = NDArray[np.float64]

SHRINK = 0.995  # A swap must shorten a Gram-Schmidt vector by this factor: LLL with delta = 0.99.
SWEEPS = 6  # Between size reductions. Entries grow so fast that 16 sweeps overflow a double.


def reduce(basis: Matrix, drop: float = 0) -> Matrix:
    """A unimodular U such that the rows of `U @ basis` are reduced.

    It stops early once the Gram-Schmidt lengths lie within `drop` bits of one another.
    """
    frame = np.asarray(np.linalg.qr(basis.T, mode="r")).T.copy()
    transform: Matrix = np.eye(len(basis))
    while True:
        frame = np.tril(frame)
        shorten = _size_reduction(frame[None])[0][0]
        frame, transform[:] = shorten @ frame, shorten @ transform
        if np.ptp(np.log2(np.abs(frame.diagonal()))) < drop:
            return transform
        if not sum(_sweep(frame, transform, k % 2) for k in range(SWEEPS)):
            return transform


def _sweep(frame: Matrix, transform: Matrix, first: int) -> int:
    """Swap each pair of rows (first, first + 1), (first + 2, first + 3), ... that gains by it."""
    n = len(frame)
    pairs = (n - first) // 2
    span = slice(first, first + 2 * pairs)
    block = frame[span, span]
    a, b, c = block.diagonal()[::2], block.diagonal(-1)[::2], block.diagonal()[1::2]
    multiple = np.rint(b / a)
    second = b - multiple * a + 1j * c  # In the plane of the pair, where the first vector is a.
    length = np.abs(second)
    swap = length < SHRINK * np.abs(a)
    if not swap.any():
        return 0
    moves = np.empty((pairs, 2, 2))
    moves[:, 0, 0] = np.where(swap, -multiple, 1)
    moves[:, 0, 1] = moves[:, 1, 0] = swap
    moves[:, 1, 1] = ~swap
    for matrix in (frame, transform):
        rows = matrix[span].reshape(pairs, 2, n)
        rows[:] = moves @ rows
    # Turn each plane, as a complex line, so that the frame is triangular again.
    planes = frame[:, span].view(np.complex128)
    planes *= np.where(swap, second.conj() / length, 1)
    return int(swap.sum())


def _size_reduction(frames: Matrix) -> tuple[Matrix, Matrix]:
    """For each triangular L of a stack, a unit triangular T that makes `T @ L` and its inverse
    small, and that inverse.

    This is Seysen's reduction: treat the two diagonal blocks, then round away the block below.
    """
    count, n, _ = frames.shape
    if n == 1:
        return np.ones_like(frames), 1 / frames
    half, rest = (n + 1) // 2, n // 2
    blocks = np.zeros((2 * count, half, half))
    blocks[count:, -1, -1] = 1  # Pads the lower block when n is odd.
    blocks[:count] = frames[:, :half, :half]
    blocks[count:, :rest, :rest] = frames[:, half:, half:]
    transforms, inverses = _size_reduction(blocks)

    transform, inverse = np.zeros((2, count, n, n))
    for whole, parts in ((transform, transforms), (inverse, inverses)):
        whole[:, :half, :half] = parts[:count]
        whole[:, half:, half:] = parts[count:, :rest, :rest]
    ratios = transform[:, half:, half:] @ frames[:, half:, :half] @ inverses[:count]
    multiples = np.rint(ratios)
    transform[:, half:, :half] = -multiples @ transforms[:count]
    inverse[:, half:, :half] = inverse[:, half:, half:] @ (multiples - ratios)
    return transform, inverse
