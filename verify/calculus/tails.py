"""Integrals up to a singular or infinite end, and tails of series, from an expansion there."""

from __future__ import annotations

from collections.abc import Callable

from flint import arb, fmpq

from verify.arithmetic.interval import INFINITY, NULL, WHOLE, Interval
from verify.calculus.domain import defined
from verify.calculus.expansion import Expander, approach
from verify.calculus.scale import Monomial, Scale, T
from verify.calculus.signs import context
from verify.errors import Rejected
from verify.language.expr import Expr, is_infinite, num

_TERMS = 8
_ROOM = [fmpq(1, 64), fmpq(1, 4), fmpq(1, 2), fmpq(7, 8), fmpq(7, 4), fmpq(4)]


class Divergent(Exception):
    """An integral or a series is shown to have no value."""


def end_integral(f: Expr, x: Expr, end: Expr, side: int, at: arb, cut: arb) -> Interval:
    """The integral between an end, whose value is `at`, and a cut on the given side of it."""
    if is_infinite(end):  # With x = 1/t, dx is t^-2 dt.
        reach, edge, span = 1 / abs(cut), fmpq(1), Interval(abs(cut), INFINITY) * -side
        if not cut * side < 0:
            return WHOLE
    else:
        reach, edge, span = abs(cut - at), fmpq(-1), Interval.of(at).hull(Interval.of(cut))
    return _tail(f, x, end, side, span, reach, edge, lambda q: reach ** (q - edge) / (q - edge))


def series_tail(f: Expr, k: Expr, end: Expr, first: int) -> Interval:
    """The sum from a positive index on. For 1/k^q it is Hurwitz's zeta function (DLMF 25.11.1)."""
    start = arb(first)
    return _tail(
        f, k, end, -1, Interval(start, INFINITY), 1 / start, fmpq(1), lambda q: arb(q).zeta(start)
    )


def _tail(
    f: Expr,
    x: Expr,
    end: Expr,
    side: int,
    span: Interval,
    reach: arb,
    edge: fmpq,
    total: Callable[[fmpq], arb],
) -> Interval:
    """`total(q)` adds up t^q over 0 < t <= reach, and is finite just if q is above the edge.

    A finite answer shows that f is defined there and converges absolutely, by comparison.
    """
    scale = Scale(context(()), {x: span}, reach.upper(), f, end, x)

    def weight(m: Monomial) -> Interval:
        if m.degree is not None:
            return Interval.of(total(m.degree)) if m.degree > edge else WHOLE
        result = WHOLE
        for q in (edge + room for room in _ROOM):
            if (ratio := scale.values(m / T ** num(q))).is_finite():
                result = result.clip(ratio * total(q))
        return result

    try:
        expander = Expander(scale, _TERMS, {x: approach(end, side)})
        if not expander.holds(defined(f)):
            return WHOLE
        series = expander.of(f)
        result = sum((scale.size(c) * weight(m) for m, c in series), NULL)
        if result.is_finite():
            return result
        # With one sign, and at least a multiple of t^edge in size, it diverges.
        if (
            expander.tails(series)[0].sign()
            and scale.values(T ** num(edge) / series[0][0]).is_finite()
        ):
            raise Divergent
    except Rejected:
        pass
    return WHOLE
