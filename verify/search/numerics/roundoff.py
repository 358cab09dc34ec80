"""Operations on arrays of floats that carry a generous estimate of their error along."""

from __future__ import annotations

import math
from collections.abc import Callable
from functools import cache, reduce
from typing import Any, TypeAlias

import numpy as np
from flint import fmpq
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]
Estimate: TypeAlias = tuple[Any, Any]  # Value and error: arrays, or scalars for a closed term.

ROUNDING = 2.0**-51
UNDERFLOW = 1e-290
UNKNOWN: Estimate = np.float64("nan"), np.float64("nan")
EXACT = np.float64(0)


def rounded(q: fmpq) -> float:
    """The nearest float, which may be zero or infinite."""
    try:
        return int(q.p) / int(q.q)
    except OverflowError:
        return math.inf if q > 0 else -math.inf


def exactly(q: fmpq) -> Estimate:
    value = np.float64(rounded(q))
    exact = math.isfinite(value) and value.as_integer_ratio() == (int(q.p), int(q.q))
    return value, EXACT if exact else abs(value) * ROUNDING + UNDERFLOW


def _add(a: Estimate, b: Estimate) -> Estimate:
    value = a[0] + b[0]
    return value, a[1] + b[1] + ROUNDING * abs(value)


def _subtract(a: Estimate, b: Estimate) -> Estimate:
    value = a[0] - b[0]
    return value, a[1] + b[1] + ROUNDING * abs(value)


def _multiply(a: Estimate, b: Estimate) -> Estimate:
    left, right = abs(a[0]) + a[1], abs(b[0]) + b[1]
    error = left * (b[1] + ROUNDING * right) + a[1] * right
    return a[0] * b[0], error + UNDERFLOW * np.logical_and(left, right)


def _divide(a: Estimate, b: Estimate) -> Estimate:
    value = a[0] / b[0]
    size = abs(value)
    error = (a[1] + size * b[1]) / np.maximum(abs(b[0]) - b[1], 0) + ROUNDING * size
    return value, error + UNDERFLOW * np.logical_or(a[0], a[1])


def whole_power(a: Estimate, n: int) -> Estimate:
    if n < 0:
        return _divide((1.0, 0.0), whole_power(a, -n))
    if n == 0:
        return a[0] * 0 + 1, a[1] * 0
    size = abs(a[0]) + a[1]
    error = (n * a[1] + (n * ROUNDING) * size) * size ** (n - 1)
    return a[0] ** n, error + UNDERFLOW * (size != 0)


def _power(a: Estimate, b: Estimate) -> Estimate:
    value, size = a[0] ** b[0], abs(a[0])
    drift = -np.log1p(-a[1] / size)  # Of the base's logarithm.
    spread = (abs(b[0]) + b[1]) * drift + abs(np.log(size)) * b[1]
    if np.iscomplexobj(value):
        spread = spread + 4 * b[1] + _near_cut(a) + 8 * ROUNDING * abs(b[0] * np.log(a[0] + 0j))
    else:
        spread = np.where((a[0] < 0) & (b[1] != 0), np.nan, spread)
    error = (abs(value) + UNDERFLOW) * (np.expm1(spread) + 2 * ROUNDING) + UNDERFLOW
    at_zero = (size + a[1] == 0) & ((np.real(b[0]) > b[1]) | (abs(b[0]) + b[1] == 0))
    return value, np.where(at_zero, 0.0, error)


def _near_cut(a: Estimate) -> Any:
    """Infinite where rounding may have carried a number across the negative axis."""
    return np.where((np.real(a[0]) < a[1]) & (abs(np.imag(a[0])) <= a[1]), np.inf, 0.0)


def _nudged(f: Callable[[Any], Any], accuracy: float = 4 * ROUNDING) -> Callable[..., Estimate]:
    """Estimate the error of a function by moving its argument to either side."""

    def estimate(a: Estimate) -> Estimate:
        x, dx = a
        value = f(x)
        error = abs(f(x + dx) - value) + abs(f(x - dx) - value)
        if np.iscomplexobj(x):
            dx = dx + UNDERFLOW  # A point on a branch cut is never clear.
            error = error + abs(f(x + 1j * dx) - value) + abs(f(x - 1j * dx) - value)
            error = error + accuracy
        return value, 2 * error + accuracy * abs(value) + UNDERFLOW * (x != 0)

    return estimate


def _wavy(f: Callable[[Any], Any], accuracy: float = 0.0) -> Callable[..., Estimate]:
    """The same for a function with many zeros or poles, which a long step may jump over."""
    nudged = _nudged(f, max(accuracy, 4 * ROUNDING))

    def estimate(a: Estimate) -> Estimate:
        value, error = nudged(a)
        return value, np.where(a[1] < 1e-3, error + accuracy, np.inf)

    return estimate


def _sign(a: Estimate) -> Estimate:
    size = abs(a[0])
    if np.iscomplexobj(a[0]):
        return np.sign(a[0]), np.where(size + a[1] == 0, 0.0, 4 * a[1] / size + 2 * ROUNDING)
    return np.sign(a[0]), np.where((size > a[1]) | (a[1] == 0), 0.0, 2 + a[1])


def _modulus(a: Estimate) -> Estimate:
    size = abs(a[0])
    return size, a[1] + ROUNDING * size if np.iscomplexobj(a[0]) else a[1]


def argument(a: Estimate) -> Estimate:
    error = 4 * a[1] / abs(a[0]) + 4 * ROUNDING
    return np.angle(a[0] + 0j), error + (_near_cut(a) if np.iscomplexobj(a[0]) else 0)


def _stepped(f: Callable[[Any], Any]) -> Callable[..., Estimate]:
    return lambda a: (f(a[0]), f(a[0] + a[1]) - f(a[0] - a[1]))


def _extreme(pick: Callable[[Any, Any], Any]) -> Callable[..., Estimate]:
    def pair(a: Estimate, b: Estimate) -> Estimate:
        value = pick(a[0], b[0])
        apart = abs(a[0] - b[0]) > a[1] + b[1]
        return value, np.where(apart, np.where(value == a[0], a[1], b[1]), a[1] + b[1])

    return lambda *args: reduce(pair, args)


def _real(a: Estimate) -> Estimate:
    return np.where(abs(np.imag(a[0])) <= a[1], np.real(a[0]), np.nan), a[1]


ELEMENTARY: dict[str, Callable[..., Estimate]] = {
    "+": _add,
    "-": _subtract,
    "*": _multiply,
    "/": _divide,
    "^": _power,
    "neg": lambda a: (-a[0], a[1]),
    "complex": lambda a: (a[0] + 0j, a[1]),
    "real": _real,
    "Re": lambda a: (np.real(a[0]), a[1] + 0 * abs(a[0])),  # A NaN in either part must show.
    "Im": lambda a: (np.imag(a[0]), a[1] + 0 * abs(a[0])),
    "conj": lambda a: (np.conj(a[0]), a[1]),
    "abs": _modulus,
    "arg": argument,
    "sgn": _sign,
    "floor": _stepped(np.floor),
    "ceil": _stepped(np.ceil),
    "min": _extreme(np.minimum),
    "max": _extreme(np.maximum),
    **{name: _wavy(getattr(np, name)) for name in ("sin", "cos", "tan")},
    **{
        name: _nudged(getattr(np, name))
        for name in "sqrt exp log log2 sinh cosh tanh asin acos atan asinh acosh atanh".split()  # noqa: SIM905
    },
}


def _pointwise(f: Callable[[float], float]) -> Callable[[Any], Any]:
    """A real function from `math`, on arrays: quicker than to import SciPy."""

    def guarded(x: float) -> float:
        try:
            return f(x)
        except (ValueError, OverflowError):
            return math.nan

    return lambda x: np.array(list(map(guarded, np.ravel(x).tolist()))).reshape(np.shape(x))


REAL: dict[str, Callable[..., Estimate]] = {
    "erf": _nudged(_pointwise(math.erf), 1e-14),
    "erfc": _nudged(_pointwise(math.erfc), 1e-12),
    "gamma": _wavy(_pointwise(math.gamma), 1e-12),
    "lgamma": _wavy(_pointwise(lambda x: math.lgamma(x) if x > 0 else math.nan), 1e-14),
    "factorial": lambda a: REAL["gamma"](_add(a, (1.0, 0.0))),
}


@cache
def special_functions() -> dict[str, Callable[..., Estimate]]:
    from scipy import special

    def lambertw(x: Any) -> Any:
        w = special.lambertw(x, tol=1e-14)
        return w if np.iscomplexobj(x) else np.where(w.imag == 0, w.real, np.nan)

    def zeta(x: Any) -> Any:
        return special.zeta(np.where(abs(np.imag(x)) < 1e3, x, np.nan))

    def two(f: Callable[[Any, Any], Any]) -> Callable[..., Estimate]:
        def estimate(a: Estimate, b: Estimate) -> Estimate:
            if np.iscomplexobj(a[0]):
                return UNKNOWN
            first, second = (np.where(abs(v) < 1e6, v, np.nan) for v in (a[0], b[0]))
            value, error = _wavy(lambda x: f(first, x), 1e-10)((second, b[1]))
            return value, error + _wavy(lambda x: f(x, second))((first, a[1]))[1]

        return estimate

    def binomial(n: Estimate, k: Estimate) -> Estimate:
        return UNKNOWN if np.iscomplexobj(k[0]) else two(special.binom)(n, k)

    plainly = {"erf": special.erf, "erfc": special.erfc, "lambertw": lambertw, "zeta": zeta}
    plainly |= {"gamma": special.gamma, "lgamma": special.loggamma, "digamma": special.digamma}

    def polygamma(k: Any, x: Any) -> Any:
        return np.where(k % 1 == 0, special.polygamma(k, np.where(x > -1e3, x, np.nan)), np.nan)

    return {name: _wavy(f, 1e-11) for name, f in plainly.items()} | {
        "factorial": lambda a: special_functions()["gamma"](_add(a, (1.0, 0.0))),
        "binomial": binomial,
        "polygamma": two(polygamma),
        "besselj": two(special.jv),
        "besseli": two(special.iv),
    }
