"""Exact points of a statement's domain."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from itertools import islice

import numpy as np

from verify.calculus.balls import ball
from verify.calculus.point import Point, Undefined, Unknown
from verify.kernel.model import fits
from verify.kernel.witness import in_domain
from verify.language.expr import ONE, ZERO, Expr, num, substitute
from verify.language.statement import Binding, Statement
from verify.search.numerics.chart import Chart
from verify.search.numerics.estimate import quietly
from verify.search.numerics.identify import rational, shortened
from verify.search.refutation.hunt import plainest


def drawn(chart: Chart, count: int, seed: int) -> Iterator[dict[Expr, Expr]]:
    """Distinct points with short decimals, likely to be in the domain: enough to keep `count`."""
    seen: set[tuple[Expr, ...]] = set()
    for attempt, factor in enumerate((2, 16, 64) if chart.free else (0,)):
        batch = chart.draw(max(factor * count, 128 * factor, 1), 1000 + 2 * seed + attempt)
        rows = np.flatnonzero(chart.near(batch))
        if attempt:  # Few were distinct, or within reach: go on with moderate ones.
            columns = chart.columns(batch)
            rows = plainest(
                columns, rows[np.unique(columns[:, rows], axis=1, return_index=True)[1]]
            )
        for row in rows[: 8 * count + 8]:
            place = chart.exact(batch, row)
            point = chart.point(chart.shortened(place, 4 if row % 8 < 2 else 12))
            if (key := tuple(point.values())) not in seen:
                seen.add(key)
                yield point


@quietly
def exact_points(statement: Statement, count: int, seed: int = 0) -> list[dict[Expr, Expr]]:
    """Up to `count` points that are certified to meet the bounds and conditions."""
    points = drawn(Chart(statement), count, seed)
    return list(islice((point for point in points if in_domain(statement, point)), count))


@quietly
def domain_point(statement: Statement) -> dict[Expr, Expr] | None:
    """One such point, as simple as can be found."""
    return next((point for point in _plain_points(statement) if in_domain(statement, point)), None)


def _plain_points(statement: Statement) -> Iterator[dict[Expr, Expr]]:
    point: dict[Expr, Expr] = {}
    for binding in statement.bindings:
        value = substitute(_member(binding), point)
        if value.exact is not None:
            value = num(value.exact)
        elif value.size > 3:
            with suppress(Undefined, Unknown):
                value = num(shortened(rational(ball(Point({}).value(value))), 1))
        point[binding.var] = value if fits(value, binding.var.kind) else ZERO
    yield point
    chart = Chart(statement)
    for size in (256, 8192) if chart.free else (1,):
        batch = chart.draw(size)
        for mask in (chart.inside(batch), chart.near(batch)):
            for row in plainest(chart.columns(batch), np.flatnonzero(mask))[:3]:
                place = chart.exact(batch, row)
                yield from (chart.point(chart.shortened(place, digits)) for digits in (1, 2, 4, 17))


def _member(binding: Binding) -> Expr:
    low, high = binding.low, binding.high
    if low and not binding.low_open:
        return low
    if high and not binding.high_open:
        return high
    return (low + high) / 2 if low and high else low + 1 if low else high - 1 if high else ONE
