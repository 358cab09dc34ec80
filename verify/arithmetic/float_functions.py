"""Elementary functions of batched intervals, from Taylor tables that Arb certifies."""

from __future__ import annotations

from collections.abc import Callable
from functools import cache, cached_property

import numpy as np
from flint import arb, arb_series, ctx

from verify.arithmetic import doubles, elementary, floats
from verify.arithmetic.floats import EPSILON, Floats, add, multiply, past, reciprocal
from verify.arithmetic.interval import Interval
from verify.arithmetic.series import length

_DEGREE = 7
_NODES = 32  # To the unit.
_BITS = 80


class Table:
    """The Taylor polynomials of f at the multiples of 1/32 between two ends."""

    def __init__(self, f: Callable[[arb_series], arb_series], lo: float, hi: float) -> None:
        self._f = f
        self._nodes = range(int(lo * _NODES), int(hi * _NODES) + 1)

    @cached_property
    def _certified(self) -> tuple[Floats, float]:
        """The coefficients in t = 32*x - node, and one bound on every error for |t| <= 1/2."""
        columns, error = [], arb(0)
        with ctx.workprec(_BITS), length(_DEGREE + 2):
            step, half = arb(1) / _NODES, arb(0.5)
            reach = [half**k for k in range(_DEGREE + 2)]
            for node in self._nodes:
                series = self._f(arb_series([node * step, step]))
                column = [float(series[k]) for k in range(_DEGREE + 1)]
                around = self._f(arb_series([arb(node, half) * step, step]))
                lost = abs(around[_DEGREE + 1]) * reach[-1]  # Lagrange's remainder.
                for k, c in enumerate(column):
                    # Horner's rule rounds the term of degree k at most 2k + 1 times: in k
                    # products and k + 1 sums. Adding the error bound rounds it once more.
                    lost += (abs(series[k] - c) + abs(arb(c)) * (k + 2) * EPSILON) * reach[k]
                columns.append(column)
                error = error.max(lost)
            bound = doubles.up(Interval.of(error + floats.TINY).hi)
        return np.array(columns).T.copy(), bound

    def __call__(self, x: Floats) -> Floats:
        """Bound f from above at `x[0]`, and from below at `x[1]`. Both lie between the ends."""
        table, error = self._certified
        t = x * _NODES
        node = np.rint(t)
        t -= node  # Exact.
        rows = table.take((node - self._nodes[0]).astype(np.intp), axis=1, mode="clip")
        value: Floats = rows[_DEGREE]
        for k in reversed(range(_DEGREE)):
            value *= t
            value += rows[k]
        value *= _SIDES
        value += error
        return value


_SIDES = np.array((1.0, -1.0)).reshape(2, 1, 1)  # Turns bounds into the ends (hi, lo), and back.
_EXP2 = Table(lambda x: (x * arb.const_log2()).exp(), 0, 1)
_LOG = Table(lambda x: (x / 2).log(), 1, 2)
_COS = Table(lambda x: (x * arb.pi() / 4).cos(), 0, 4)
_ATAN = Table(lambda x: x.atan(), 0, 1)
_ERF = Table(lambda x: x.erf(), -6, 6)


@cache
def _number(value: Callable[[], arb]) -> Floats:
    with ctx.workprec(_BITS):
        return floats.constant(Interval.of(value()))


def _log2_e() -> arb:
    return 1 / arb.const_log2()


def _turns() -> arb:
    return 1 / (2 * arb.pi())


def _right_angle() -> arb:
    return arb.pi() / 2


_ONE, _HALF, _QUARTER = _SIDES, _SIDES / 2, _SIDES / 4


def exp(x: Floats) -> Floats:
    """2^t = 2^n 2^(t - n). Past 2^1000 either way, an end is moved outward."""
    t = multiply(x, _number(_log2_e)) * _SIDES
    clipped = np.minimum(np.maximum(t, -1000.0), 1000.0)
    n = np.floor(clipped)
    fraction = clipped - n  # Exact, but for an error below 2^-53 if -1 < t < 0.
    result: Floats = np.ldexp(past(_EXP2(fraction)), n.astype(np.int32))
    result[0][t[0] > 1000] = np.inf
    result[1][t[1] < -1000] = 0.0
    return result


def log(x: Floats) -> Floats:
    """log(m 2^n) = log(m) + n log(2), with 1/2 <= m < 1."""
    t = x * _SIDES
    m, n = np.frexp(t)
    result = add(_LOG(2 * m), multiply(n * _SIDES, _number(arb.const_log2)))
    return np.where(t[0] > 0, np.where((t <= 0) | (t == np.inf), np.inf, result), np.nan)


def _wave(turns: Floats) -> Floats:
    """cos(2 pi t) falls with the distance from t to the integers."""
    t = turns * _SIDES
    distance = np.abs(t - np.rint(t))
    nearest = np.minimum(distance[0], distance[1])
    furthest = np.maximum(distance[0], distance[1])
    # Rounding is monotone, so a shift by 1/2 can only add to the integers between the ends.
    nearest[np.floor(t[0]) >= t[1]] = 0.0
    furthest[np.floor(t[0] - 0.5) >= t[1] - 0.5] = 0.5
    result: Floats = np.minimum(_COS(8 * np.array((nearest, furthest))), 1.0)
    return result


def cos(x: Floats) -> Floats:
    return _wave(multiply(x, _number(_turns)))


def sin(x: Floats) -> Floats:
    return _wave(add(multiply(x, _number(_turns)), -_QUARTER))


def atan(x: Floats) -> Floats:
    """It is odd and rises, so each bound maps to a bound. atan(t) = pi/2 - atan(1/t) for t > 0."""
    size = np.abs(x).reshape(1, -1, x.shape[-1])
    reduced = np.minimum(size, 1 / size)
    near = past(_ATAN(np.concatenate((reduced, reduced)))) + EPSILON  # 1/size was rounded.
    value = np.where(size > 1, add(_number(_right_angle), near[::-1]), near).reshape(2, *x.shape)
    result: Floats = np.where(x >= 0, value[0], value[1])
    return result


def erf(x: Floats) -> Floats:
    """Beyond 6 it is within erfc(6) < 2^-55 of its limit."""
    result: Floats = np.minimum(past(_ERF(np.clip(x * _SIDES, -6.0, 6.0))), 1.0)
    return result


def sinh(x: Floats) -> Floats:
    return multiply(add(exp(x), exp(x[::-1])[::-1]), _HALF)


def tanh(x: Floats) -> Floats:
    return add(_ONE, 2 * reciprocal(add(exp(2 * x), _ONE))[::-1])


def cosh(x: Floats) -> Floats:
    """sqrt(1 + sinh(x)^2), in which x occurs once."""
    return floats.sqrt(add(floats.power(sinh(x), 2), _ONE))


def power(x: Floats, y: Floats) -> Floats:
    result = exp(multiply(y, log(x)))
    if (other := x[1] >= 0).any():  # The base may be 0 or negative.
        result[:, other] = floats.by_arb(elementary.power, x[:, other], y[:, other])
    return result


FUNCTIONS: dict[str, Callable[..., Floats]] = {
    "abs": floats.absolute,
    "sgn": np.sign,
    "min": floats.minimum,
    "max": floats.maximum,
    "floor": floats.floor,
    "ceil": floats.ceil,
    "sqrt": floats.sqrt,
    "^": power,
    **{f.__name__: f for f in (exp, log, cos, sin, atan, erf, sinh, cosh, tanh)},
}
