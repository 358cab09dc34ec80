"""Claims that touch equality, or reach a pole, an open end or infinity: expand there, and leave
the compact rest to other tactics."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import lru_cache
from math import floor, inf, log2
from typing import NamedTuple

from flint import ctx, fmpq

from verify.arithmetic.interval import WHOLE, Interval
from verify.calculus.expansion import near, without
from verify.calculus.scale import CONSTANT, Monomial
from verify.calculus.sign import ALLOWED, NULL, within
from verify.calculus.signs import PRECISION, Context
from verify.errors import Rejected
from verify.kernel import logic
from verify.kernel.expand import distance, expand
from verify.kernel.goal import Goal
from verify.kernel.proof import Note, Proof, step
from verify.language.expr import (
    MINUS_OO,
    OO,
    Expr,
    is_infinite,
    node,
    num,
    product,
    term,
    total,
    variables,
)
from verify.language.logic import compare, margin
from verify.search.contact import critical_points
from verify.search.prover import Prover, Script, Stuck
from verify.search.steps import by_evidence, known

_TERMS = (3, 6, 10, 16, 28, 48)  # Tried in turn, until the leading term shows.
_SPARE_TERMS = 2  # They let the expansion reach further.


class End(NamedTuple):
    """One side of a point, and the expansion that shows the margin's sign there."""

    point: Expr
    side: int
    terms: int
    note: Note


def by_expansion(goal: Goal, prover: Prover) -> Proof | None:
    """A claim in one variable."""
    (x,), facts = variables(goal.claim), known(goal)
    prover.spend(400 + 40 * goal.claim.size)
    span = facts.box.get(x, WHOLE)
    points = critical_points(margin(goal.claim), x, facts) if x.kind == "R" else []
    ends = (span.lo, MINUS_OO), (span.hi, OO)
    first, last = ([] if end.is_finite() else [point] for end, point in ends)
    if not (first or points or last):
        return None
    sides = {
        (point, side): leading_term(goal, prover, x, point, side)
        for point in (*first, *points, *last)
        for side in (1, -1)
        if _approached(facts, x, point, side)
    }
    if None in sides.values():
        return None
    return _Cutting(x, prover, sides).between(goal, *(first or [None]), points, *(last or [None]))


def _approached(facts: Context, x: Expr, point: Expr, side: int) -> bool:
    if is_infinite(point):
        return (point is OO) == (side < 0)
    return not facts.holds(compare(distance(x, point, side), "<=", 0))


def leading_term(goal: Goal, prover: Prover, x: Expr, point: Expr, side: int) -> End | None:
    """The expansion to use, if the claim holds near enough to the point."""
    steady = without(known(goal), x)
    for terms in _TERMS[: 4 + prover.effort]:
        prover.spend(_work(goal, terms))
        verdict, note = _germ(goal.claim, x, point, side, steady, terms)
        if verdict is not None:
            return End(point, side, terms, note) if verdict else None
    return None


def _work(goal: Goal, terms: int) -> float:
    return min(goal.claim.size, 300) * (10 + terms * terms) * len(goal.claim.free) ** 2


@lru_cache(maxsize=1024)
def _germ(
    claim: Expr, x: Expr, point: Expr, side: int, facts: Context, terms: int
) -> tuple[bool | None, Note]:
    """Whether the claim is seen to hold near the point; None if more terms might show it."""
    with ctx.workprec(PRECISION):
        try:
            expander = near(x, point, side, facts, terms, claim)
            series = expander.of(margin(claim))
            signs = expander.signs(series)
        except Rejected:
            return None, ()
        if not series:
            return within(NULL, ALLOWED[claim.op]), ("Near {} the two sides are equal", point)
        m, c = series[0]
        if within(signs, ALLOWED[claim.op]):
            return True, _words(x, point, side, m, c)
        if isinstance(c, Interval) or expander.guessed:
            return None, ()
        scale = expander.scale  # A wave that only touches zero leaves the sign to later terms.
        hopeful = not scale.is_steady(term(c)) and scale.size(c).lo > -1e-30 and len(series) > 1
        return hopeful, _words(x, point, side, m, c)


def _words(x: Expr, point: Expr, side: int, m: Monomial, c: fmpq | Expr | Interval) -> Note:
    order = m.degree
    if not is_infinite(point) and order is not None and order > 0 and order.q == 1:
        return "the difference vanishes to order {} at {}", num(order), point
    approach = "as {} tends to {} the difference "
    if isinstance(c, Interval) or (not term(c).free <= x.free | point.free and term(c).free):
        return approach + "is of order {}", x, point, _written(m, distance(x, point, side))
    if m is CONSTANT:
        return approach + "tends to {}", x, point, term(c)
    size = term(c) * _written(m, distance(x, point, side))
    return approach + "behaves like {}", x, point, size


def _written(m: Monomial, t: Expr) -> Expr:
    """A monomial as a term."""
    large = t.args[1] * t.args[0] if t.op == "/" and t.args[0].exact else 1 / t
    if m.level:
        for _ in range(m.level):
            large = node("log", large)
        return large
    factors, exponent = [], []
    for g, a in m.powers:
        if g.level == 1:
            factors.append(large**a if t.op == "/" else t**-a)
        elif g.level:
            factors.append(_written(g, t).args[0] ** a)
        else:
            exponent.append(a * _written(g, t))
    return product([*factors, *([node("exp", total(exponent))] if exponent else [])])


class _Cutting(NamedTuple):
    """Cuts the line at the critical points, and peels a neighbourhood off each side of them."""

    x: Expr
    prover: Prover
    sides: dict[tuple[Expr, int], End | None]

    def between(
        self, goal: Goal, left: Expr | None, points: list[Expr], right: Expr | None
    ) -> Proof:
        if not points:
            ends = [end for key in ((left, 1), (right, -1)) if (end := self.sides.get(key))]  # type: ignore[arg-type]
            return peel(goal, self.prover, self.x, ends)
        x, (point, *later) = self.x, points

        def above(goal: Goal) -> Proof:
            return self.between(goal, point, later, right)

        def not_below(goal: Goal) -> Proof:
            if (point, 1) not in self.sides:
                return at_point(goal, self.prover, x, point)
            return self._cases(
                goal, compare(point, "<", x), above, lambda g: at_point(g, self.prover, x, point)
            )

        if (point, -1) not in self.sides:
            return not_below(goal)
        below = compare(x, "<", point)
        return self._cases(goal, below, lambda g: self.between(g, left, [], point), not_below)

    def _cases(self, goal: Goal, formula: Expr, *continuations: Callable[[Goal], Proof]) -> Proof:
        if known(goal).holds(formula):
            return continuations[0](goal)
        done = step(goal, logic.cases, formula)
        defined, *cases = done.subgoals
        # The point itself comes first, as it is the quickest to fail.
        proofs = [go(case) for go, case in zip(continuations[::-1], cases[::-1], strict=True)]
        return done.close(self.prover.need(defined), *proofs[::-1])


def at_point(goal: Goal, prover: Prover, x: Expr, point: Expr) -> Proof:
    """The hypotheses leave x only this value, or none."""
    if known(goal).absurd:
        return prover.need(goal, by_evidence)
    return Script(goal, prover).do(logic.replace, x, point, note=("At {} = {}", x, point)).finish()


def peel(goal: Goal, prover: Prover, x: Expr, ends: list[End]) -> Proof:
    """Prove the claim near each end by expansion, and on what is left by the whole strategy."""
    if not ends or known(goal).absurd:
        return prover.need(goal)
    end, *others = ends
    if not others and (whole := _expanded(goal, prover, x, end, ("",))):
        return whole
    for close in _neighbourhoods(known(goal), x, end):
        done = step(goal, logic.cases, close)
        defined, inside, outside = done.subgoals
        if proof := _expanded(inside, prover, x, end, ("for {} ", close)):
            return done.close(prover.need(defined), proof, peel(outside, prover, x, others))
    raise Stuck


def _expanded(goal: Goal, prover: Prover, x: Expr, end: End, where: Note) -> Proof | None:
    if not known(goal).enclosure(distance(x, end.point, end.side)).hi < 8:
        return None
    terms = end.terms + _SPARE_TERMS
    prover.spend(_work(goal, terms))
    try:
        done = step(goal, expand, x, end.point, end.side, terms)
    except Rejected:
        return None
    words = f"{end.note[0]}, and {where[0]}its expansion has the right sign"
    note = (words, *end.note[1:], *where[1:])
    return done.close(*map(prover.need, done.subgoals), note=note)


def _neighbourhoods(facts: Context, x: Expr, end: End) -> Iterator[Expr]:
    """Formulas that keep x ever nearer to an end, at first within half of the room there is."""
    room = facts.enclosure(distance(x, end.point, end.side))
    widest = float(room.hi) if room.lo >= 0 else inf
    if is_infinite(end.point):
        nearest = float((facts.box.get(x, WHOLE) * -end.side).lo)
        widest = 1 / nearest if nearest > 1 else 1.0
    start = max(0, -floor(log2(min(max(widest, 1e-300), 2.0) / 2)))
    for halvings in (0, 1, 2, 3, 5, 8, 12, 20, 40, 100, 400):
        radius = num(fmpq(1, 2 ** (start + halvings)))
        if is_infinite(end.point):
            yield compare(x, ">=" if end.side < 0 else "<=", -end.side / radius)
        elif end.point.free:
            yield compare(distance(x, end.point, end.side), "<=", radius)
        else:
            yield compare(x, "<=" if end.side > 0 else ">=", end.point + end.side * radius)
