"""From a float near a point of contact to that point: to many digits, then in closed form."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from itertools import islice, product

from flint import acb, arb, arb_mat, ctx, fmpq

from verify.calculus.point import Point, Setting, Undefined, Unknown
from verify.language.expr import ZERO, Expr, num
from verify.search.numerics.chart import Place
from verify.search.numerics.identify import identify, rational, shortened
from verify.search.refutation.probe import Probe

_BITS = 640
_STEPS = 7
_ROUGH = fmpq(1, 10**8)  # About what floats tell of a minimum's place.
_WIDTH = fmpq(1, 2**190)  # Of a difference quotient, relative to the coordinate.


def contacts(probe: Probe, atom: Expr, place: Place) -> Iterator[Place]:
    """Places near this one at which the atom's margin may be least, exact guesses first.

    The least margin may be taken on a whole curve, so coordinates are fixed in turn at simple
    values, and the rest polished again.
    """
    chart = probe.chart
    moving = [x for x in place if x.kind == "R" and place[x] not in chart.limits(x)]
    yield from _guesses(place, moving, fmpq(1, 10**4), 1)
    while moving:
        with ctx.workprec(_BITS):
            polished, accuracy = _newton(probe, atom, place, moving, squared=atom.op == "!=")
            if accuracy >= _ROUGH and atom.op != "!=":  # The least margin may lie at a corner.
                polished, accuracy = _newton(probe, atom, polished, moving, squared=True)
        yield from _guesses(polished, moving, max(accuracy * 100, fmpq(1, 10**40)), 2)
        yield polished
        first, *moving = moving
        place = polished | {first: num(shortened(_rational(polished[first]), 2))}


def _rational(e: Expr) -> fmpq:
    assert e.exact is not None
    return e.exact


def _guesses(place: Place, moving: list[Expr], tolerance: fmpq, most: int) -> Iterator[Place]:
    values = [_rational(place[x]) for x in moving]
    forms = [identify(value, tolerance * max(abs(value), fmpq(1)))[:most] for value in values]
    for choice in islice(product(*forms), 4):
        yield place | dict(zip(moving, choice, strict=True))


def _newton(
    probe: Probe, atom: Expr, place: Place, moving: list[Expr], squared: bool
) -> tuple[Place, fmpq]:
    """Newton's method on the gradient, by difference quotients; also the last relative step."""
    chart, size, (left, right) = probe.chart, range(len(moving)), atom.args
    if squared and atom.op != "!=" and right.op == "abs" and not left.free:
        left = ZERO

    def margin(values: list[fmpq], *shifts: tuple[int, int]) -> arb:
        values = values.copy()
        for k, sign in shifts:
            values[k] += sign * widths[k]
        setting = Setting(chart.recursions, terms=2000, identities=False)
        coordinates = place | dict(zip(moving, map(num, values), strict=True))
        at = Point({**chart.images, **chart.definitions, **coordinates}, setting)
        gap = acb(at.value(right) - at.value(left))
        probe.spend(20 + 6 * setting.work)
        return (gap * gap.conjugate() if squared else gap).real.mid()

    values, accuracy = [_rational(place[x]) for x in moving], _ROUGH
    scales = [rational(arb(abs(value)) + 2.0**-20) for value in values]
    widths = [scale * _WIDTH for scale in scales]
    with suppress(Undefined, Unknown, ZeroDivisionError):
        centre = margin(values)
        for _ in range(_STEPS):
            up, down = ([margin(values, (k, sign)) for k in size] for sign in (1, -1))
            hessian = arb_mat(len(size), len(size))
            for k in size:
                hessian[k, k] = (up[k] + down[k] - 2 * centre) * (1 + arb(2) ** -60)  # Damped.
                for j in range(k):
                    mixed = margin(values, (j, 1), (k, 1)) - up[j] - up[k] + centre
                    hessian[j, k] = hessian[k, j] = mixed
            step = hessian.solve(arb_mat([[(down[k] - up[k]) / 2] for k in size]))
            if not all(abs(step[k, 0] * _WIDTH) < 10 for k in size):
                break
            trial = [rational(values[k] + step[k, 0] * widths[k]) for k in size]
            if not (lower := margin(trial)) <= centre:
                break
            values, centre = trial, lower
            accuracy = max(abs(rational(step[k, 0])) for k in size) * _WIDTH
            if accuracy < fmpq(1, 10**40):
                break
    short = (num(shortened(value, 60)) for value in values)
    return place | dict(zip(moving, short, strict=True)), min(accuracy, _ROUGH)
