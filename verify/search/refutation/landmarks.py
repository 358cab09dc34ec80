"""Exact places that samples do not find: special values, extreme scales and rare integers."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice

from flint import arb, ctx, fmpq

from verify.calculus.domain import implied
from verify.calculus.point import Point, Setting, Undefined, Unknown
from verify.kernel.model import has_calls
from verify.language.expr import ONE, PI, RELATIONS, ZERO, Expr, node, num, walk
from verify.search.numerics.chart import Chart, Place
from verify.search.numerics.identify import rational
from verify.search.numerics.isolate import roots
from verify.search.refutation.probe import ten

_PERIODS = {"sin": PI / 2, "cos": PI / 2, "tan": PI / 2, "floor": ONE, "ceil": ONE}
_POLES = ("gamma", "digamma", "factorial")


def _events(formula: Expr) -> Iterator[tuple[Expr, Expr]]:
    """Pairs of terms at whose equality something happens: a zero, a kink, a jump or a pole."""
    for e in walk(formula, *implied(formula)):
        if e.op in (*RELATIONS, "-", "min", "max"):
            yield e.args[0], e.args[1]
        elif e.op == "+":
            yield e.args[0], -e.args[1]
        elif e.op in ("abs", "sgn"):
            yield e.args[0], ZERO
        elif e.op in _PERIODS or e.op in _POLES:
            unit = _PERIODS.get(e.op, ONE)
            yield from ((e.args[0], k * unit) for k in (0, 1, -1, 2, -2, 3, -3, 4))


def special_values(chart: Chart, formula: Expr, x: Expr) -> list[Expr]:
    """The ends of a coordinate, and its values at events, in terms of the coordinates before it."""
    return _solved(chart, x, [*((x, end) for end in chart.limits(x)), *_events(formula)])


def kinks(chart: Chart, formula: Expr, x: Expr) -> list[Expr]:
    """The same for corners and jumps alone."""
    parts = walk(formula)
    pairs = [e.args for e in parts if e.op in ("min", "max")]
    pairs += [(e.args[0], ZERO) for e in parts if e.op in ("abs", "sgn", "relu", "floor", "ceil")]
    pairs += [e.args[0].args for e in parts if e.op == "if" and e.args[0].op in RELATIONS]
    return _solved(chart, x, pairs)


def _solved(chart: Chart, x: Expr, pairs: Sequence[Sequence[Expr]]) -> list[Expr]:
    earlier = set(chart.free[: chart.free.index(x)])
    found = (root.at for left, right in pairs for root in roots(x, left, right))
    values = [t for t in found if t.free <= earlier and t.kind != "C" and not has_calls(t)]
    if x.kind == "Z":
        values = [t if t.kind == "Z" else node(f, t) for t in values for f in ("floor", "ceil")]
    return list(dict.fromkeys(values))


def beside(chart: Chart, place: Place, exponents: Sequence[int]) -> Iterator[Place]:
    """Places a tiny step away, along one axis or along all."""
    real = [x for x in chart.free if x.kind == "R"]
    for k in exponents:
        for moved in [[x] for x in real] + [real] * (len(real) > 1):
            for move in (Expr.__add__, Expr.__sub__):
                yield place | {x: _stepped(move(place[x], ten(-k)), place[x]) for x in moved}


def _stepped(moved: Expr, start: Expr) -> Expr:
    """Written as `1 + 1e-50`, and not as one long decimal."""
    if moved.exact is None or not start.exact or (step := moved.exact - start.exact).q < 10**5:
        return moved
    return node("+" if step > 0 else "-", start, num(abs(step)))


def far(chart: Chart, place: Place, exponents: Sequence[int]) -> Iterator[Place]:
    """Places with one unbounded coordinate, or all of them, at a power of ten."""
    ways = [
        (x, sign)
        for x in chart.free
        for sign, end in zip((-1, 1), chart.span(x), strict=True)
        if abs(end) > 1e6
    ]
    for k in exponents:
        power = ten(k) if k < 1000 else node("^", num(10), num(k))
        for moved in [[way] for way in ways] + [ways] * (len(ways) > 1):
            yield place | {x: power if sign > 0 else -power for x, sign in moved}


def rare_integers(chart: Chart, formula: Expr, place: Place, count: int) -> Iterator[Place]:
    """Integers n at which a term that grows like a*n is unusually near a whole number of periods.

    These are the denominators of the convergents of a (Lagrange's best approximations).
    """
    integers = [x for x in chart.free if x.kind == "Z"]
    for n in integers:
        terms: dict[Expr, Expr | None] = {}
        for e in walk(formula):
            if e.op in _PERIODS and n in e.free and e.kind != "C":
                terms[e.args[0] / _PERIODS[e.op]] = None
        for m in integers:  # Or the term is a special value of another integer.
            found = (root.at for pair in _events(formula) for root in roots(m, *pair))
            terms |= {t: m for t in found if n in t.free and t.kind == "R"}
        for term, partner in terms.items():
            for p, q in islice(_convergents(_slope(term, n, place)), count):
                for k in (1, 2):
                    yield place | {n: num(k * q)} | ({partner: num(k * p)} if partner else {})


def _slope(term: Expr, n: Expr, place: Place) -> fmpq:
    with ctx.workprec(1200), suppress(Undefined, Unknown):
        at = [Point(place | {n: ten(100) + k}, Setting(terms=0)) for k in (0, 1)]
        if 1e-30 < abs(slope := arb(at[1].value(term) - at[0].value(term))) < 1e30:
            return rational(slope)
    return fmpq(0)


def _convergents(x: fmpq) -> Iterator[tuple[int, int]]:
    (p, q), (r, s) = (1, 0), (0, 1)
    while q < 10**45:
        whole = int(x.floor())
        (p, q), (r, s) = (whole * p + r, whole * q + s), (p, q)
        yield p, q
        if x == whole:
            return
        x = 1 / (x - whole)
