"""Claims that touch equality, or reach a pole, an open end or infinity: expand there, and leave
the compact rest to other tactics."""

from __future__ import annotations

from functools import lru_cache
from math import floor, log2
from typing import NamedTuple, TypeAlias

from flint import ctx, fmpq

from verify.arithmetic.interval import Interval
from verify.calculus.expansion import Expander, near, without
from verify.calculus.scale import CONSTANT, Monomial
from verify.calculus.sign import ALLOWED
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
from verify.search.analytic.boxes import by_boxes
from verify.search.analytic.contact import critical_points, location, may_vanish
from verify.search.prover import Prover, Script, Stuck, Tactic
from verify.search.steps import INEQUALITIES, bounds, by_evidence, is_bound, known

_TERMS = (3, 6, 10, 16, 28, 48)  # Tried in turn, until the leading term shows.
_HALVINGS = (0, 1, 2, 3, 5, 8, 12, 20, 40, 100)  # Of a neighbourhood, until the sign shows on it.
_FEW_HALVINGS = (1, 3, 6)  # Along a thinner strip, the rest would need too many boxes.
_SPARE_TERMS = 2  # They let the expansion reach further.


class End(NamedTuple):
    """One side of a point, and the expansion that shows the margin's sign there."""

    point: Expr
    side: int
    terms: int
    note: Note
    work: int  # What it took to find.


Ends: TypeAlias = dict[tuple[Expr, int], End]


def comes_first(goal: Goal, prover: Prover) -> bool:
    """Whether subdivision alone is unlikely to do for a claim in one variable."""
    if goal.claim.op not in INEQUALITIES or [x.kind for x in goal.claim.free] != ["R"]:
        return False
    (x,), difference = goal.claim.free, margin(goal.claim)
    if prover.effort:
        facts = known(goal)
        return not facts.enclosure(x).is_finite() or bool(critical_points(difference, x, facts))
    ends = (side for h in goal.hypotheses if is_bound(h, x) for side in h.args if not side.free)
    return any(may_vanish(difference, {x: end}) for end in ends)


def by_expansion(goal: Goal, prover: Prover) -> Proof | None:
    """A claim in one variable."""
    (x,), facts = variables(goal.claim), known(goal)
    prover.spend(600 + 15 * min(goal.claim.size, 500))
    span = facts.enclosure(x)
    points = [
        *([] if span.lo.is_finite() else [MINUS_OO]),
        *(critical_points(margin(goal.claim), x, facts) if x.kind == "R" else []),
        *([] if span.hi.is_finite() else [OO]),
    ]
    return around(goal, prover, x, points) if points else None


def around(goal: Goal, prover: Prover, x: Expr, points: list[Expr]) -> Proof | None:
    """Expand on each side of some points, which are in increasing order."""
    ends: Ends = {}
    for point in points:
        for side in (1, -1):
            if _approached(known(goal), x, point, side):
                if (end := _leading_term(goal, prover, x, point, side)) is None:
                    return None
                ends[point, side] = end
    return _cut(goal, prover, x, points, ends, [])


def _approached(facts: Context, x: Expr, point: Expr, side: int) -> bool:
    if is_infinite(point):
        return (point is OO) == (side < 0)
    return not facts.holds(compare(distance(x, point, side), "<=", 0))


def _leading_term(goal: Goal, prover: Prover, x: Expr, point: Expr, side: int) -> End | None:
    """The expansion to use, if the claim holds near enough to the point."""
    steady = without(known(goal), x)
    for terms in _TERMS[: 4 + prover.effort]:
        holds, end = _germ(goal.claim, x, point, side, steady, terms)
        prover.spend(end.work)
        if holds is not None:
            return end if holds else None
    return None


@lru_cache(maxsize=1024)
def _germ(
    claim: Expr, x: Expr, point: Expr, side: int, facts: Context, terms: int
) -> tuple[bool | None, End]:
    """Whether the claim is seen to hold near the point; None if more terms might show it."""
    with ctx.workprec(PRECISION):
        expander = near(x, point, side, facts, terms, claim)
        try:
            holds, note = _read(expander, claim, x, point, side)
        except Rejected:
            holds, note = None, ()
    return holds, End(point, side, terms, note, 300 + 10 * min(claim.size, 500) + expander.work)


def _read(
    expander: Expander, claim: Expr, x: Expr, point: Expr, side: int
) -> tuple[bool | None, Note]:
    series, scale = expander.of(margin(claim)), expander.scale
    holds = expander.has_signs((series, ALLOWED[claim.op]))
    if not series:
        return holds, ("Near {} the two sides are equal", point)
    m, c = series[0]
    exact = None if isinstance(c, Interval) else scale.known.simplify(term(c))
    steady = exact is not None and scale.is_steady(exact)
    if holds or (steady and not expander.guessed):
        return holds, _words(x, point, side, m, exact if steady else None)
    return (None if exact is None or expander.terms < _TERMS[2] else False), ()


def _words(x: Expr, point: Expr, side: int, m: Monomial, c: Expr | None) -> Note:
    """How the margin behaves, given its leading term. The coefficient may have no name."""
    order = m.degree
    if not is_infinite(point) and order is not None and order > 0 and order.q == 1:
        return "the difference vanishes to order {} at {} = {}", num(order), x, point
    approach, size = "as {} tends to {} the difference ", _written(m, x, point, side)
    if c is None:
        return approach + "is of order {}", x, point, size
    return approach + ("tends to {}" if m is CONSTANT else "behaves like {}"), x, point, c * size


def _written(m: Monomial, x: Expr, point: Expr, side: int) -> Expr:
    """A monomial as a term."""
    t = distance(x, point, side)
    large = (x if side < 0 else -x) if is_infinite(point) else 1 / t
    if m.level:
        for _ in range(m.level):
            large = node("log", large)
        return large
    factors, exponent = [], []
    for g, a in m.powers:
        inner = _written(g, x, point, side)
        if g.level == 1 and not is_infinite(point):
            factors.append(t**-a)
        elif g.level:
            factors.append(inner.args[0] ** a)
        else:
            exponent.append(-inner if a.exact == -1 else a * inner)
    return product([*factors, *([node("exp", total(exponent))] if exponent else [])])


def _cut(
    goal: Goal, prover: Prover, x: Expr, points: list[Expr], ends: Ends, behind: list[End]
) -> Proof:
    """Take cases at each point in turn. `behind` is the end at which the present stretch began."""
    if not points:
        return _peel(goal, prover, x, behind)
    point, *later = points
    left, right = ends.get((point, -1)), ends.get((point, 1))

    def locate(case: Goal, prover: Prover) -> Proof:
        facts = known(case)
        if left and (point is OO or facts.holds(compare(x, "<", point))):
            return _peel(case, prover, x, [*behind, left])
        if right and (point is MINUS_OO or facts.holds(compare(x, ">", point))):
            return _cut(case, prover, x, later, ends, [right])
        for end, there, not_there in ((left, "<", ">="), (right, ">", "<=")):
            if end and not facts.holds(compare(x, not_there, point)):
                return _cases(case, prover, compare(x, there, point), locate)
        return _at_point(case, prover, x, point)

    return locate(goal, prover)


def _cases(goal: Goal, prover: Prover, formula: Expr, by: Tactic) -> Proof:
    """The notes on the parts say where they hold, so the split itself needs none."""
    done = step(goal, logic.cases, formula)
    defined, *cases = done.subgoals
    return done.close(prover.need(defined), *(prover.need(case, by) for case in cases))


def _at_point(goal: Goal, prover: Prover, x: Expr, point: Expr) -> Proof:
    """The hypotheses leave x only this value, or none."""
    if known(goal).absurd:
        return prover.need(goal, by_evidence)
    note = ("At {} = {} it holds", x, point)
    return Script(goal, prover).do(logic.replace, x, point, note=note).finish()


def _peel(goal: Goal, prover: Prover, x: Expr, ends: list[End]) -> Proof:
    """Prove the claim near each end by expansion, and on what is left by the whole strategy."""
    if known(goal).absurd:
        return prover.need(goal, by_evidence)
    if not ends:
        return rest(goal, prover)
    end, *others = ends
    room = float(known(goal).enclosure(distance(x, end.point, end.side)).magnitude())
    # How far the expansion may hope to reach: further from a large point, and at a high order.
    unit = max(1, end.terms / 6, abs(location(end.point)) / 4) if not is_infinite(end.point) else 1
    if not others and room <= 4 * unit and (whole := _expanded(goal, prover, x, end, None)):
        return whole
    widest = floor(log2(max(min(room / 2, unit / 2 if is_infinite(end.point) else unit), 1e-300)))
    for halvings in _HALVINGS if len(goal.claim.free) == 1 else _FEW_HALVINGS:
        radius = num(fmpq(2) ** (widest - halvings))
        if is_infinite(end.point):
            edge = -end.side / radius
        else:
            edge = end.point + radius if end.side > 0 else end.point - radius
        close = compare(x, "<=" if end.side > 0 else ">=", edge)
        if end.point.free:
            close = compare(distance(x, end.point, end.side), "<=", radius)
        done = step(goal, logic.cases, close)
        defined, inside, outside = done.subgoals
        if proof := _expanded(
            inside, prover, x, end._replace(terms=end.terms + min(halvings, 5)), edge
        ):
            return done.close(prover.need(defined), proof, _peel(outside, prover, x, others))
    raise Stuck


def rest(goal: Goal, prover: Prover) -> Proof:
    """What is left should have slack, so subdivision comes first."""
    if proof := prover.proved.get(goal) or prover.attempt(by_boxes, goal, 0.9):
        prover.proved[goal] = proof
    return prover.need(goal)


def _expanded(goal: Goal, prover: Prover, x: Expr, end: End, edge: Expr | None) -> Proof | None:
    terms = end.terms + _SPARE_TERMS
    prover.spend(2 * end.work)
    try:
        done = step(goal, expand, x, end.point, end.side, terms)
    except Rejected:
        return None
    words, *values = end.note
    if edge is None:
        edge = next((b.at for b in bounds(known(goal), x) if b.lower == (end.side < 0)), None)
    if edge is None:
        note = (words + ", and its expansion has the right sign", *values)
    else:
        span = (end.point, edge)[:: end.side]
        note = (words + ", and its expansion has the right sign from {} to {}", *values, *span)
    return done.close(*map(prover.need, done.subgoals), note=note)
