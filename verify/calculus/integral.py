"""Enclosures of real integrals and infinite sums that have no free variable.

An enclosure shows that the integrand has a value at every point strictly between the limits, and
that the integral converges; at the limits it may be improper. One that is improper at an inner
point is never enclosed, and is called undefined only if it diverges there.
"""

from __future__ import annotations

import heapq
from functools import lru_cache
from itertools import count
from typing import NamedTuple

from flint import arb, ctx, fmpq

from verify.arithmetic.interval import NULL, WHOLE, Interval
from verify.calculus import enclosure
from verify.calculus.balls import ball
from verify.calculus.domain import defined, implied
from verify.calculus.expansion import limit
from verify.calculus.point import OutOfReach, Point, Undefined, Unknown
from verify.calculus.signs import context
from verify.calculus.tails import Divergent, end_integral, series_tail
from verify.calculus.taylor import coefficients
from verify.language.expr import (
    BINDERS,
    MINUS_OO,
    OO,
    ZERO,
    Expr,
    is_infinite,
    node,
    num,
    substitute,
    walk,
)


class Accuracy(NamedTuple):
    bits: int  # Sought.
    order: int  # Of Taylor's formula; even.
    pieces: int  # At most.


def value(e: Expr, accuracy: Accuracy) -> tuple[arb, int]:
    """A ball, and the number of pieces that it took. Raises as `Point.value` does."""
    try:
        result, pieces = _enclosure(e, accuracy)
    except Divergent:
        raise Undefined(e) from None
    if not result.is_finite():
        raise Unknown
    return result.ball(), pieces


@lru_cache(maxsize=256)
def _enclosure(e: Expr, accuracy: Accuracy) -> tuple[Interval, int]:
    parts = walk(e.args[0], closed=())
    if e.kind == "C" or any(part.op in BINDERS or part.op == "apply" for part in parts):
        raise OutOfReach
    with ctx.workprec(2 * accuracy.bits + 32):
        try:
            for part in parts:
                if not part.free and part.kind != "B":
                    Point({}).value(part)
        except Undefined:
            raise OutOfReach from None  # It may lie in a branch that is never taken.
        if e.op == "integral":
            return _integral(e, accuracy)
        if e.op == "sum":
            return _series(e, accuracy), 8
        try:  # A product of positive terms is the exponential of a sum.
            logarithm = _series(node("sum", node("log", e.args[0]), *e.args[1:]), accuracy)
        except (Undefined, Divergent):
            raise OutOfReach from None
        return logarithm.rising(arb.exp) if logarithm.is_finite() else WHOLE, 8


def _integral(e: Expr, accuracy: Accuracy) -> tuple[Interval, int]:
    """Split the piece with the widest enclosure, until the sum is sharp."""
    f, x, low, high = e.args
    at = Point({})
    if low is high and is_infinite(low):
        raise OutOfReach
    if not (is_infinite(low) or is_infinite(high)) and at.equal(low, high):
        return NULL, 0
    a, b = (_end(limit, at) for limit in (low, high))
    if a > b:
        result, pieces = _integral(node("integral", f, x, high, low), accuracy)
        return -result, pieces
    if not a < b:
        raise Unknown
    heap: list[tuple[arb, int, arb, arb, Interval]] = []
    serial = count()

    def push(left: arb, right: arb) -> None:
        part = _piece(f, x, left, right, accuracy.order)
        if not part.is_finite() and (left is a) != (right is b):
            end = (low, 1, a, right) if left is a else (high, -1, b, left)
            part = end_integral(f, x, *end)
        heapq.heappush(heap, (-part.width(), next(serial), left, right, part))

    push(a, b)
    while (size := len(heap)) < accuracy.pieces:
        width, _, left, right, _ = heap[0]
        if width.is_finite() and (size < 8 or size % 4 == 0):
            magnitude = abs(sum((piece[-1] for piece in heap), NULL)).lo
            if -width * size <= magnitude.max(2.0**-accuracy.bits) * 2.0**-accuracy.bits:
                break
        cut = _cut(left, right)
        if not left < cut < right:
            break
        if not width.is_finite():
            _require_value(e, left, cut, right)
        heapq.heappop(heap)
        push(left, cut)
        push(cut, right)
    return sum((piece[-1] for piece in heap), NULL), len(heap)


def _end(limit: Expr, at: Point) -> arb:
    return (
        arb.pos_inf()
        if limit is OO
        else arb.neg_inf()
        if limit is MINUS_OO
        else ball(at.value(limit))
    )


def _cut(left: arb, right: arb) -> arb:
    """An exact point between: zero, the middle, or twice as far out towards infinity."""
    if left < 0 < right:
        return arb(0)
    if not right.is_finite():
        return (2 * left + 1).mid()
    return ((left + right) / 2 if left.is_finite() else 2 * right - 1).mid()


def _require_value(e: Expr, left: arb, cut: arb, right: arb) -> None:
    """If the integrand has no value at the cut, look beside it for why the integral has none."""
    (f, x), (mantissa, exponent) = e.args[:2], cut.man_exp()
    if abs(exponent) >= 64:
        return
    hole = num(mantissa * fmpq(2) ** int(exponent))
    try:
        Point({x: hole}).value(f)
    except Unknown:
        return
    except Undefined:
        for side, end in ((-1, left), (1, right)):
            step = (end - cut) / 32 if end.is_finite() else arb(side) / 32
            near, far = (cut + step).mid(), (cut + 2 * step).mid()
            span = Interval.of(near).hull(Interval.of(far))
            if left < span.lo < span.hi < right and (near - cut) * side > 0:
                if any(enclosure.decide(needed, {x: span}) is False for needed in implied(f)):
                    raise Undefined(e) from None
                end_integral(f, x, hole, side, cut, near)  # It raises if the integral diverges.
        raise OutOfReach from None


def _piece(f: Expr, x: Expr, left: arb, right: arb, order: int) -> Interval:
    """By Taylor's formula, whose last power is not negative; or else by bounds on f."""
    if not (left.is_finite() and right.is_finite()):
        return WHOLE
    span = Interval.between(left, right)
    middle = span.middle()
    if (wide := coefficients(f, x, span, order, {})) and (
        thin := coefficients(f, x, Interval.of(middle), order - 1, {})
    ):
        above, below = Interval.of(right - middle), Interval.of(left - middle)
        terms = (c * (above**k - below**k) / k for k, c in enumerate([*thin, wide[-1]], 1))
        return sum(terms, NULL).clip(wide[0] * (right - left))
    box = {x: span}
    return (
        enclosure.enclose(f, box) * (right - left) if enclosure.decide(defined(f), box) else WHOLE
    )


def _series(e: Expr, accuracy: Accuracy) -> Interval:
    f, k, low, high = e.args
    if high is not OO or is_infinite(low):
        raise OutOfReach
    if (start := Point({}).integer(low)) is None:
        raise Undefined(e)
    result = WHOLE
    for length in (2 * accuracy.bits, 8 * accuracy.pieces):
        half = max(int(start), 0) // 2 + length // 2
        if 2 * half - start > 100 * accuracy.pieces:
            raise OutOfReach
        head = Point({}).value(node("sum", f, k, low, num(2 * half - 1)))
        result = result.clip(Interval.of(head) + _rest(f, k, half))
        if result.width() < abs(result).lo * 2.0**-accuracy.bits:
            break
    return result


def _rest(f: Expr, k: Expr, half: int) -> Interval:
    """The sum from the index 2*half on. Terms whose signs alternate are taken in pairs."""
    signed = [
        e for e in walk(f) if e.op == "^" and k in e.args[1].free and (e.args[0].exact or 0) < 0
    ]
    if not signed or not all(_is_polynomial(power.args[1]) for power in signed):
        return series_tail(f, k, OO, 2 * half)

    def with_parity(r: int) -> Expr:
        # An integer polynomial has the same parity at 2k + r as at r.
        images = {}
        for power in signed:
            base, exponent = power.args
            odd = Point({k: num(r)}).value(exponent).p % 2
            images[power] = (-1 if odd else 1) * (-base) ** exponent
        return substitute(substitute(f, images), {k: 2 * k + r})

    even, odd = with_parity(0), with_parity(1)
    pairs = series_tail(node("+", even, odd), k, OO, half)
    last = limit(even, k, OO, -1, context(())) if pairs.is_finite() else None
    if last is not None and (is_infinite(last) or last.exact):
        raise Divergent  # Its terms do not tend to 0.
    return pairs if last is ZERO else WHOLE


def _is_polynomial(e: Expr) -> bool:
    return all(p.kind == "Z" and p.op in ("num", "var", "+", "-", "*", "neg") for p in walk(e))
