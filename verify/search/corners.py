"""Expansions in several variables: along a face of the domain, and around a single point."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from itertools import product

import numpy as np

from verify.calculus.sign import NON_NEGATIVE, NON_POSITIVE, within
from verify.kernel import logic
from verify.kernel.goal import Goal
from verify.kernel.proof import Proof
from verify.language.expr import MINUS_OO, ONE, OO, ZERO, Expr, fresh, substitute, variables
from verify.language.logic import compare, margin
from verify.search import sample
from verify.search.changes import Change, changed
from verify.search.contact import location, may_vanish
from verify.search.descent import descend, least
from verify.search.estimate import quietly
from verify.search.expand import around
from verify.search.identify import identify
from verify.search.prover import Prover, Script
from verify.search.region import Region
from verify.search.shifting import vanishes
from verify.search.steps import bounds, by_evidence, known, split

MAX_VARIABLES = 3


def by_uniform_expansion(goal: Goal, prover: Prover) -> Proof | None:
    """The margin vanishes, or is singular, along a face, a diagonal or at infinity, and its
    leading coefficient there keeps away from zero."""
    unknowns = variables(goal.claim)
    if len(unknowns) > MAX_VARIABLES + 1:
        return None
    for x in (x for x in unknowns if x.kind == "R"):
        if all(known(goal).enclosure(p).is_finite() for p in unknowns if p is not x):
            for point in _faces(goal, x):
                if proof := prover.attempt(partial(around, x=x, points=[point]), goal, 0.8):
                    return proof
    return None


def _faces(goal: Goal, x: Expr) -> Iterator[Expr]:
    facts, difference = known(goal), margin(goal.claim)
    span = facts.enclosure(x)
    yield from (at for at, end in ((OO, span.hi), (MINUS_OO, span.lo)) if not end.is_finite())
    for end in bounds(facts, x):
        there = substitute(difference, {x: end.at})
        values, _ = sample.values(there, sample.points(goal.hypotheses, there.free))
        if not np.isfinite(values).any() or vanishes(goal, there):
            yield end.at
    for point in (ZERO, ONE, *(y for y in variables(difference) if y is not x)):
        inside = sample.signs(goal.hypotheses, x - point) >= {-1, 1}
        if inside and vanishes(goal, substitute(difference, {x: point})):
            yield point


def by_blowing_up(goal: Goal, prover: Prover) -> Proof | None:
    """The margin falls to zero at an isolated point. Where one coordinate is t from it and the
    others are s*t for s in [0, 1], the point becomes the face t = 0."""
    unknowns = variables(goal.claim)
    if len(unknowns) > MAX_VARIABLES or prover.nested(by_blowing_up) > 1:
        return None
    if any(x.kind != "R" for x in goal.variables):
        return None
    prover.spend(3000 + 200 * min(goal.claim.size, 300))
    for centre in _isolated_contacts(goal, unknowns):
        return _in_orthants(goal, prover, centre)
    return None


def _isolated_contacts(goal: Goal, unknowns: list[Expr]) -> Iterator[dict[Expr, Expr]]:
    facts, difference = known(goal), margin(goal.claim)
    ends = [[b.at for b in bounds(facts, x) if not b.at.free] for x in unknowns]
    for point in dict.fromkeys([*_lowest(goal, unknowns), *product(*ends)]):
        centre = dict(zip(unknowns, point, strict=True))
        if may_vanish(difference, centre) and _rises_around(goal, centre):
            yield centre


@quietly
def _lowest(goal: Goal, unknowns: list[Expr]) -> list[tuple[Expr, ...]]:
    """Closed forms for the points at which a descent ends."""
    region = Region([h for h in goal.hypotheses if h.op != "forall"], goal.variables)
    batch = region.draw(256)
    starts = region.columns(batch)[:, least(region, batch, goal.claim, 4)]
    batch = descend(region, goal.claim, starts, 20, 24, 100)
    found: list[tuple[Expr, ...]] = []
    for place in zip(*(batch.full(x)[0] for x in unknowns), strict=True):
        if all(abs(c) < 1e6 for c in place):
            found += product(*(identify(c, 1e-4)[:2] for c in place))
    return found


@quietly
def _rises_around(goal: Goal, centre: dict[Expr, Expr]) -> bool:
    """Whether the margin is clearly positive a little way toward every sample."""
    at = sample.points(goal.hypotheses, centre)
    offsets = {x: at[x] - location(c) for x, c in centre.items()}
    reach = np.max(np.abs(list(offsets.values())), axis=0)
    steps = {x: location(c) + offsets[x] / np.maximum(10 * reach, 1) for x, c in centre.items()}
    value, error = sample.values(margin(goal.claim), steps)
    far = reach > 0.05
    return bool(far.any() and (value > error)[far].all())


def _in_orthants(goal: Goal, prover: Prover, centre: dict[Expr, Expr]) -> Proof:
    facts, gaps = known(goal), {}
    if facts.absurd:
        return prover.need(goal, by_evidence)
    for x, c in centre.items():
        signs = facts.signs(x - c)
        if not (within(signs, NON_NEGATIVE) or within(signs, NON_POSITIVE)):
            return split(goal, prover, compare(c, "<=", x), by=partial(_in_orthants, centre=centre))
        gaps[x] = x - c if within(signs, NON_NEGATIVE) else c - x
    return _in_cones(goal, prover, centre, gaps, list(centre))


def _in_cones(
    goal: Goal, prover: Prover, centre: dict[Expr, Expr], gaps: dict[Expr, Expr], rivals: list[Expr]
) -> Proof:
    """Find the coordinate that is furthest from the centre, among the rivals that are left."""
    facts, (x, *others) = known(goal), rivals
    if facts.absurd:
        return prover.need(goal, by_evidence)
    if others:
        y, further = others[0], compare(gaps[others[0]], "<=", gaps[x])

        def onward(case: Goal, prover: Prover) -> Proof:
            winner = x if known(case).holds(further) else y
            return _in_cones(case, prover, centre, gaps, [winner, *others[1:]])

        return (
            onward(goal, prover) if facts.holds(further) else split(goal, prover, further, onward)
        )
    script = Script(goal, prover)
    for y in (y for y in centre if y is not x):
        script.do(logic.have, compare(gaps[y], "<=", gaps[x]))
    return script.finish(partial(_in_cone, centre=centre, gaps=gaps, x=x))


def _in_cone(
    goal: Goal, prover: Prover, centre: dict[Expr, Expr], gaps: dict[Expr, Expr], x: Expr
) -> Proof:
    facts, t = known(goal), gaps[x]
    if facts.holds(compare(t, "<=", 0)):
        return Script(goal, prover).do(logic.replace, x, centre[x]).finish()
    if not facts.holds(compare(t, ">", 0)):
        again = partial(_in_cone, centre=centre, gaps=gaps, x=x)
        return split(goal, prover, compare(t, ">", 0), by=again)
    changes: list[Change] = []
    for y, c in centre.items():
        if y is not x:
            s = fresh("s", "R", goal.claim, *goal.hypotheses, *(change.t for change in changes))
            step = s * t if gaps[y] is y - c else -s * t
            changes.append(Change(y, s, gaps[y] / t, c + step))
    face = partial(around, x=x, points=[centre[x]])
    return changed(Script(goal, prover), changes).finish(face)
