"""Batches of intervals with double ends, rounded outward.

A batch is an array `x` whose first axis has length 2: `x[0]` bounds each value from above, and
`x[1]` bounds its negative from above. So every bound is rounded up, and `x[::-1]` is -x. NaN is an
unknown bound, and spreads. Each operation keeps the contract of `Interval`.

Only IEEE 754's correctly rounded `+ - * / sqrt` and exact operations are used. The caller checks
`doubles.are_standard` and silences NumPy's warnings.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from verify.arithmetic import doubles
from verify.arithmetic.interval import Interval

Floats: TypeAlias = NDArray[np.float64]

EPSILON = 2.0**-52  # A normal double times this is at least the gap to either neighbour.
TINY = 2.0**-600  # Far above what underflow can lose, and far enough from the slow subnormals.


def ends(lo: Floats, hi: Floats) -> Floats:
    return np.array((hi, -lo))


def constant(value: Interval) -> Floats:
    """One interval, shaped to go with any batch of two more axes."""
    lo, hi = doubles.span(value)
    return np.array((hi, -lo)).reshape(2, 1, 1)


def _past_sum(x: Floats) -> Floats:
    """A bound on a rounded sum. One that underflows is exact, so zeros stay. -oo becomes NaN."""
    slack = np.abs(x)
    slack *= EPSILON
    slack += x
    return slack


def past(x: Floats, roundings: int = 1) -> Floats:
    """A bound on a product or quotient that was rounded so many times, and may have underflowed."""
    slack = np.abs(x)
    slack *= roundings * EPSILON
    slack += TINY
    slack += x
    return slack


def add(x: Floats, y: Floats) -> Floats:
    return _past_sum(x + y)


def multiply(x: Floats, y: Floats) -> Floats:
    # Rounding is monotone, so the greatest rounded product is the rounded greatest one.
    first, second = x[0] * y, x[1] * y[::-1]
    least = np.minimum(first, second)
    np.maximum(first, second, out=first)
    np.negative(least[::-1], out=second)
    return past(np.maximum(first, second, out=first))


def along(slope: Floats, step: Floats) -> Floats:
    """A product that is 0 where the step is exactly 0, whatever is known of the slope."""
    product = multiply(slope, step)
    np.copyto(product, 0.0, where=np.logical_not(np.logical_or(step[0], step[1])))
    return product


def reciprocal(x: Floats) -> Floats:
    """Unknown where x may be 0."""
    return np.where(np.minimum(x[0], x[1]) < 0, past(-1 / x[::-1]), np.nan)


def absolute(x: Floats) -> Floats:
    return np.array((np.maximum(x[0], x[1]), np.minimum(np.minimum(x[0], x[1]), 0.0)))


def power(x: Floats, n: int) -> Floats:
    """x^n for 2 <= n <= 2^20. Once an even power has the modulus, each bound just rises with x."""
    base = x if n % 2 else absolute(x)
    size = np.abs(base)
    result = size
    for bit in f"{n:b}"[1:]:
        result = result * result * size if bit == "1" else result * result
    # The n - 1 roundings lose less than n*EPSILON/2 in proportion. Underflow needs |x| < 1, and
    # then loses less than TINY, and less than |x|.
    slack = result * (n * EPSILON) + np.minimum(size, TINY)
    bound: Floats = np.copysign(result, base) + slack
    if n % 2 == 0:
        np.minimum(bound[1], 0.0, out=bound[1])
    return bound


def sqrt(x: Floats) -> Floats:
    return _past_sum(ends(np.sqrt(np.maximum(-x[1], 0.0)), np.sqrt(x[0])))  # It cannot underflow.


def maximum(x: Floats, y: Floats) -> Floats:
    return np.array((np.maximum(x[0], y[0]), np.minimum(x[1], y[1])))


def minimum(x: Floats, y: Floats) -> Floats:
    return maximum(x[::-1], y[::-1])[::-1]


def floor(x: Floats) -> Floats:
    return np.array((np.floor(x[0]), np.ceil(x[1])))


def ceil(x: Floats) -> Floats:
    return floor(x[::-1])[::-1]


def provided(x: Floats, margin: Floats) -> Floats:
    """x where the margin is positive, and unknown elsewhere."""
    return np.where(margin[1] < 0, x, np.nan)


def by_arb(f: Callable[..., Interval], *args: Floats) -> Floats:
    """Any enclosure, one element at a time."""
    result = np.full(args[0].shape, np.nan)
    known = np.all([-x[1] <= x[0] for x in args], axis=0)
    columns = (map(doubles.interval, (-x[1][known]).tolist(), x[0][known].tolist()) for x in args)
    if spans := [doubles.span(value) for value in map(f, *columns)]:
        result[:, known] = ends(*np.array(spans).T)
    return result
