"""Elementary functions of intervals, from their monotone pieces (DLMF chapter 4)."""

from __future__ import annotations

from collections.abc import Callable

from flint import arb, fmpq

from verify.arithmetic.interval import (
    INFINITY,
    NONNEGATIVE,
    NONPOSITIVE,
    NULL,
    SIGNED_UNIT,
    UNIT,
    WHOLE,
    Interval,
)

FROM_ONE = Interval(arb(1), INFINITY)
_REACH = arb(2**120)  # Arb gives up on exp beyond 2^128.


def pi() -> Interval:
    return Interval.of(arb.pi())


def _within_reach(f: Callable[[arb], arb], x: Interval, values: Interval) -> Interval:
    """An increasing function of exponential type. Huge ends move outward, to where Arb has one."""
    if x.lo > _REACH:
        x = Interval(_REACH, INFINITY)
    elif x.hi < -_REACH:
        x = -Interval(_REACH, INFINITY)
    return x.rising(f, values)


def exp(x: Interval) -> Interval:
    return _within_reach(arb.exp, x, NONNEGATIVE)


def log(x: Interval) -> Interval:
    return x.clip(NONNEGATIVE).rising(arb.log)


def log2(x: Interval) -> Interval:
    return x.clip(NONNEGATIVE).rising(lambda t: t.log_base(2))


def sqrt(x: Interval) -> Interval:
    return x.clip(NONNEGATIVE).rising(arb.sqrt, NONNEGATIVE)


def rational_power(x: Interval, r: fmpq) -> Interval:
    if r.q == 1 and r.height_bits() < 256:
        return x ** int(r.p)
    if r.q == 1:
        return integer_power(x, Interval.of(r))
    if r.height_bits() > 12:
        return _positive_power(x, Interval.of(r))
    p, q = int(r.p), int(r.q)
    root = x.clip(NONNEGATIVE).rising(lambda t: t if t.is_zero() else t.root(q), NONNEGATIVE)
    return root**p


def _positive_power(x: Interval, y: Interval) -> Interval:
    """x^y for x >= 0. The ends of exp(y log x) reach 0^y = 0 for y > 0, and 0^0 = 1."""
    if x.hi.is_zero():
        return NULL if y.lo > 0 else UNIT if y.hi <= 0 else NULL.hull(UNIT)
    return exp(y * log(x))


def integer_power(x: Interval, n: Interval) -> Interval:
    """x^n for the integers n of an interval."""
    n = whole_numbers(n)
    if (k := n.integer()) is not None and (abs(k) < 2**256 or x.magnitude() <= 1):
        return x**k
    size = _positive_power(abs(x), n)
    is_even = n.lo == n.hi and (n.lo / 2).is_integer()
    return size if x.lo >= 0 or is_even else size.hull(-size)


def power(x: Interval, y: Interval) -> Interval:
    """x^y, where a negative base needs an integer exponent."""
    if y.lo == y.hi and y.lo.is_integer():
        return integer_power(x, y)
    if x.lo >= 0 or ceil(y).lo > floor(y).hi:
        return _positive_power(x, y)
    negative = integer_power(x.clip(NONPOSITIVE), y)
    return negative if x.hi < 0 else negative.hull(_positive_power(x, y))


def _floor(x: arb) -> arb:
    return x if x.is_integer() else x.floor()


def _ceil(x: arb) -> arb:
    return x if x.is_integer() else x.ceil()


def floor(x: Interval) -> Interval:
    return x.rising(_floor)


def ceil(x: Interval) -> Interval:
    return x.rising(_ceil)


def whole_numbers(x: Interval) -> Interval:
    """The hull of the integers in x."""
    if x.lo.is_integer() and x.hi.is_integer():
        return x
    lo, hi = max(ceil(x).lo, x.lo), min(floor(x).hi, x.hi)
    return Interval(lo, hi) if lo <= hi else x


def sgn(x: Interval) -> Interval:
    return x.rising(arb.sgn, SIGNED_UNIT)


def minimum(x: Interval, y: Interval) -> Interval:
    return Interval(min(x.lo, y.lo), min(x.hi, y.hi))


def maximum(x: Interval, y: Interval) -> Interval:
    return Interval(max(x.lo, y.lo), max(x.hi, y.hi))


def _wave(x: Interval, value_and_slope: Callable[[arb], tuple[arb, arb]]) -> Interval:
    """sin or cos. A stretch shorter than pi has at most one turn, which the end slopes show."""
    width = x.width()
    if width > 3:
        cut = x.middle()
        if width > 6.5 or not x.lo < cut < x.hi:
            return SIGNED_UNIT
        halves = Interval(x.lo, cut), Interval(cut, x.hi)
        return _wave(halves[0], value_and_slope).hull(_wave(halves[1], value_and_slope))
    first, slope = value_and_slope(x.lo)
    image = Interval.of(first)
    if x.lo < x.hi:
        last, last_slope = value_and_slope(x.hi)
        image = image.hull(Interval.of(last))
        if not (slope <= 0 or last_slope >= 0):
            image = image.hull(UNIT)
        if not (slope >= 0 or last_slope <= 0):
            image = image.hull(-UNIT)
    return image.clip(SIGNED_UNIT)


def _cos_and_slope(x: arb) -> tuple[arb, arb]:
    sine, cosine = x.sin_cos()
    return cosine, -sine


def sin(x: Interval) -> Interval:
    return _wave(x, arb.sin_cos)


def cos(x: Interval) -> Interval:
    return _wave(x, _cos_and_slope)


def tan(x: Interval) -> Interval:
    return x.rising(arb.tan) if cos(x).sign() else WHOLE


def cot(x: Interval) -> Interval:
    sine = sin(x)
    return x.falling(arb.cot) if sine.sign() else cos(x) / sine


def _right_angles() -> Interval:
    return pi() * SIGNED_UNIT / 2


def asin(x: Interval) -> Interval:
    return x.clip(SIGNED_UNIT).rising(arb.asin)


def acos(x: Interval) -> Interval:
    return x.clip(SIGNED_UNIT).falling(arb.acos, NONNEGATIVE)


def atan(x: Interval) -> Interval:
    return x.rising(arb.atan, None if x.is_finite() else _right_angles())


def atan2(y: Interval, x: Interval) -> Interval:
    """The angle, in (-pi, pi], of the point (x, y)."""
    if y.is_zero():
        return NULL if x.lo >= 0 else pi() if x.hi <= 0 else NULL.hull(pi())
    if x.lo > 0:
        return atan(y / x)
    if y.lo >= 0:
        return (pi() / 2 - atan(x / y)).clip(NONNEGATIVE)
    if y.hi < 0:
        return -pi() / 2 - atan(x / y)
    return _right_angles() if x.lo >= 0 else pi() * SIGNED_UNIT


def sinh(x: Interval) -> Interval:
    return _within_reach(arb.sinh, x, WHOLE)


def cosh(x: Interval) -> Interval:
    return _within_reach(arb.cosh, abs(x), FROM_ONE)


def tanh(x: Interval) -> Interval:
    return _within_reach(arb.tanh, x, SIGNED_UNIT)


def asinh(x: Interval) -> Interval:
    return x.rising(arb.asinh)


def acosh(x: Interval) -> Interval:
    return x.clip(FROM_ONE).rising(arb.acosh, NONNEGATIVE)


def atanh(x: Interval) -> Interval:
    return x.clip(SIGNED_UNIT).rising(arb.atanh)


def softplus(x: Interval) -> Interval:
    return x.rising(lambda t: t.max(arb(0)) + (-abs(t)).exp().log1p(), NONNEGATIVE)


def cbrt(x: Interval) -> Interval:
    return x.rising(lambda t: t if t.is_zero() else t.sgn() * abs(t).root(3))
