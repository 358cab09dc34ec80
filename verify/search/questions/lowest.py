"""Values that a term takes or approaches on a domain: the upper bounds on its infimum."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import islice, product
from typing import NamedTuple

import numpy as np
from flint import arb, arb_mat, ctx, fmpq

from verify.arithmetic.interval import INFINITY, MINUS_INFINITY, Interval
from verify.calculus.derivative import derivative
from verify.calculus.enclosure import decide as decide_on
from verify.calculus.enclosure import enclose
from verify.calculus.expansion import limit
from verify.calculus.point import Point, Setting, Undefined, Unknown, decide
from verify.calculus.signs import context
from verify.errors import Rejected
from verify.kernel.model import fits
from verify.kernel.witness import Coordinates, examine
from verify.language.expr import MINUS_OO, OO, TRUE, Expr, num, substitute, variables
from verify.language.logic import compare, conjuncts, plain
from verify.language.statement import Binding, Statement
from verify.search.numerics.chart import Chart, Place
from verify.search.numerics.descent import descend, least
from verify.search.numerics.estimate import Array, quietly
from verify.search.numerics.identify import identify, rational, simplest
from verify.search.refutation import landmarks

_SAMPLES, _STARTS, _GENERATIONS, _BROOD, _TERMS = 2048, 8, 40, 32, 20_000
_NEAR = arb(2) ** -40


class Value(NamedTuple):
    """The term's value at a point of the domain, or its limit as one variable goes to an end."""

    enclosure: Interval
    closed: Expr  # The same as a term, which may be MINUS_OO.
    point: Coordinates
    approach: tuple[Expr, Expr] | None = None  # The variable, and its end.


def _around(c: Expr) -> Interval:
    return enclose(c, {}) + Interval.between(-_NEAR, _NEAR)


class Lowest:
    """`best` is the least value that has been certified so far, at the ambient precision."""

    def __init__(self, term: Expr, domain: Statement, digits: int) -> None:
        self.term, self.domain, self.digits = term, domain, digits
        self.chart = Chart(domain)
        self.real = self.chart.real(term)
        self.best: Value | None = None
        self._place: Place = {}

    @quietly
    def explore(self) -> None:
        chart = self.chart
        if not chart.free:
            self._try([{}])
            return
        batch = chart.draw(_SAMPLES, 0, _TERMS)
        values = batch.full(self.real)[0]
        formula = self._above(values[chart.near(batch)])
        self._descend(chart.columns(batch)[:, least(chart, batch, formula, _STARTS)], formula)

    @quietly
    def improve(self, point: Coordinates) -> None:
        """Take in a point that lies below what was thought to be a bound."""
        self._offer(point)
        if all(x in point for x in self.chart.free) and self.chart.free:
            start = {x: rational(enclose(point[x], {}).middle()) for x in self.chart.free}
            formula = self._above(np.array([float(self.best.enclosure.hi)] if self.best else []))
            self._descend(self.chart.locate([start, start]), formula)

    def _above(self, values: Array) -> Expr:
        """A formula whose margin falls with the term, on the scale of its least value."""
        values = values[np.isfinite(values)]
        low = float(values.min()) if len(values) else 0.0
        return compare(rational(low) - 4 * abs(rational(low)), "<=", self.real)

    def _descend(self, starts: Array, formula: Expr) -> None:
        chart = self.chart
        ends = descend(chart, formula, starts, _GENERATIONS, _BROOD, _TERMS)
        values = np.where(chart.near(ends), ends.full(self.real)[0], np.nan)
        for row in np.argsort(values)[:3]:
            place = chart.exact(ends, row)
            self._try(chart.shortened(place, digits) for digits in (17, 12, 6))
            self._try(self._polished(place))
            self._try(landmarks.beside(chart, place, [self.digits + 2]))  # Off an open end.
        if self._place:
            self._try(self._landmarks(self._place))
            self._try(self._simpler(self._place), ties=True)

    def _try(self, places: Iterable[Place], ties: bool = False) -> None:
        for place in places:
            whole = all(fits(value, x.kind) for x, value in place.items())
            if whole and self._offer(self.chart.point(place), ties):
                self._place = place

    def _offer(self, point: Coordinates, ties: bool = False) -> bool:
        """Keep a point if it is in the domain and better; with `ties`, unless it is worse."""

        def question() -> fmpq | arb | None:
            at = Point(point, Setting(self.domain.recursions, terms=_TERMS))
            inside = examine(self.domain, at, relation=False).verdict == "holds"
            return at.value(self.term) if inside else None

        try:
            value = decide(question, (ctx.prec, 4 * ctx.prec))
        except (Undefined, Unknown):
            return False
        if value is None:
            return False
        found, best = Interval.of(value), self.best
        if best and not (found.lo <= best.enclosure.hi if ties else found.hi < best.enclosure.hi):
            return False
        if best and found.hi > best.enclosure.hi + best.enclosure.width() * 2**20:
            return False  # It ties only by being blurred.
        closed = num(value) if isinstance(value, fmpq) else substitute(self.term, point)
        self.best = Value(found, closed, point)
        return True

    def _inner(self, place: Place) -> list[Expr]:
        """The real coordinates that are not at an end."""
        chart = self.chart
        numbers = [x for x in chart.free if x.kind == "R" and place[x].exact is not None]
        return [x for x in numbers if place[x] not in chart.limits(x)]

    def _polished(self, place: Place) -> Iterator[Place]:
        """Newton's method for a critical point, in the coordinates that are not at an end."""
        inner, f = self._inner(place), self.real
        fixed = [(x, place[x]) for x in self.chart.free if x not in inner]
        for x, value in reversed([*fixed, *self.chart.definitions.items()]):
            f = substitute(f, {x: value})
        if not (inner := [x for x in inner if x in f.free]):
            return
        with suppress(Rejected, ZeroDivisionError):
            gradient = [derivative(f, x) for x in inner]
            hessian = [[derivative(g, x) for x in inner] for g in gradient]
            at = [enclose(place[x], {}).middle() for x in inner]
            for _ in range(ctx.prec.bit_length() + 3):
                box = dict(zip(inner, map(Interval.of, at), strict=True))
                matrix = arb_mat([[enclose(h, box).middle() for h in row] for row in hessian])
                steps = matrix.solve(arb_mat([[enclose(g, box).middle()] for g in gradient]))
                at = [(value - steps[k, 0]).mid() for k, value in enumerate(at)]
                if not all(abs(value) < 2**2000 for value in at):
                    return
            near = [arb(0) if abs(value) < arb(2) ** -ctx.prec else value for value in at]
            found = {x: num(rational(value)) for x, value in zip(inner, near, strict=True)}
            yield self.chart.shortened(place | found, self.digits + 5)

    def _landmarks(self, place: Place) -> Iterator[Place]:
        """Corners and kinks, which floats only come near."""
        chart = self.chart
        ends = [[(x, end) for end in chart.limits(x)] for x in chart.free]
        yield from (place | dict(c) for c in islice(product(*filter(None, ends)), 32))
        for x in chart.free:
            for value in [*chart.limits(x), *landmarks.kinks(chart, self.real, x)][:8]:
                yield self._place | {x: value}

    def _simpler(self, place: Place) -> Iterator[Place]:
        """Exact points nearby, the simplest last."""
        inner = self._inner(place)
        numbers = {x: self.chart.value(place, x) for x in inner}
        named = {x: identify(q, fmpq(1, 10**12))[:1] for x, q in numbers.items()}
        yield place | {x: guess[0] for x, guess in named.items() if guess}
        for digits in (5, 2):
            unit = fmpq(1, 10**digits)
            rounded = {x: num(simplest(q - unit, q + unit)) for x, q in numbers.items()}
            yield self.chart.shortened(place, digits)
            yield place | rounded

    def approach(self) -> None:
        """Let each variable in turn go to an open end or a hole. The term must be defined."""
        if (start := self.best) is None:
            return
        for binding in self.domain.bindings:
            x = binding.var
            ends = [
                (binding.low or MINUS_OO, 1, binding.low_open or not binding.low),
                (binding.high or OO, -1, binding.high_open or not binding.high),
            ]
            for end, side, is_open in ends:
                if is_open and x.kind != "C" and (x.kind == "R" or end in (OO, MINUS_OO)):
                    self._along(start.point, x, end, side)
            for hole in self._holes(binding):
                for side in (1, -1):
                    self._along(start.point, x, hole.args[hole.args[0] is x], side, hole)

    def _holes(self, binding: Binding) -> Iterator[Expr]:
        """Conditions `x != c` that take out an inner point of a variable's range."""
        x = binding.var
        for condition in conjuncts(*map(plain, self.domain.conditions)) if x.kind == "R" else ():
            if condition.op == "!=" and x in condition.args:
                c = condition.args[condition.args[0] is x]
                if not c.free and c.kind != "C" and decide_on(binding.bounds(), {x: _around(c)}):
                    yield condition

    def _along(self, point: Coordinates, x: Expr, end: Expr, side: int, hole: Expr = TRUE) -> None:
        others = {y: value for y, value in point.items() if y is not x}
        end, f = substitute(end, others), substitute(self.term, others)
        if end is OO or end is MINUS_OO:
            near = Interval(1 / _NEAR, INFINITY) * -side
        else:
            near = _around(end)
        guards = [b.bounds() for b in self.domain.bindings if b.var is not x]
        for guard in conjuncts(*guards, *map(plain, self.domain.conditions)):
            binds = x in guard.free and guard is not hole
            if binds and not decide_on(substitute(guard, others), {x: near}):
                return
        value = limit(f, x, end, side, context(())) if variables(f) == [x] else None
        if value is None or value is OO or self.best is None:
            return
        found = (
            Interval(MINUS_INFINITY, MINUS_INFINITY) if value is MINUS_OO else enclose(value, {})
        )
        best = self.best.enclosure
        better = found.hi < best.lo or (found.hi < best.hi and self.best.closed.exact is None)
        if better and (found.is_finite() or value is MINUS_OO):
            self.best = Value(found, value, point, (x, end))
