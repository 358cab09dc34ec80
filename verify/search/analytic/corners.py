"""Expansions in several variables: along a face of the domain, and around a single point."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from itertools import islice, pairwise, product

import numpy as np
from flint import fmpq

from verify.errors import Rejected
from verify.kernel import logic
from verify.kernel.expand import expand_around
from verify.kernel.goal import Goal
from verify.kernel.proof import Proof, step
from verify.language.expr import MINUS_OO, ONE, OO, ZERO, Expr, num, substitute, variables
from verify.language.logic import compare, conjunction, margin
from verify.search.algebraic.shifting import vanishes
from verify.search.analytic.contact import location, may_vanish
from verify.search.analytic.expand import around, rest
from verify.search.numerics import sample
from verify.search.numerics.descent import descend, least
from verify.search.numerics.estimate import quietly
from verify.search.numerics.identify import identify
from verify.search.numerics.region import Region
from verify.search.prover import Prover, Stuck
from verify.search.steps import bounds, known

MAX_VARIABLES = 3
MAX_POINTS = 4
_ATTEMPTS = (2, 4), (3, 3), (5, 3), (4, 6), (8, 5)  # Halvings of a cube, and terms to expand to.


def by_uniform_expansion(goal: Goal, prover: Prover) -> Proof | None:
    """The margin vanishes, or is singular, along a face, a diagonal or at infinity, and its
    leading coefficient there keeps away from zero."""
    unknowns = variables(goal.claim)
    if len(unknowns) > MAX_VARIABLES + 1:
        return None
    for x in (x for x in unknowns if x.kind == "R"):
        if all(known(goal).enclosure(p).is_finite() for p in unknowns if p is not x):
            tactic = partial(around, x=x, points=(points := _faces(goal, x)))
            if points and (proof := prover.attempt(tactic, goal, 0.95)):
                return proof
    return None


def _faces(goal: Goal, x: Expr) -> list[Expr]:
    """The values of x at which the margin is in trouble for all others, in increasing order."""
    facts, difference = known(goal), margin(goal.claim)

    def is_trouble(point: Expr) -> bool:
        there = substitute(difference, {x: point})
        values, _ = sample.values(there, sample.points(goal.hypotheses, there.free))
        return not np.isfinite(values).any() or vanishes(goal, there)

    span, ends = facts.enclosure(x), bounds(facts, x)
    guesses = (ZERO, ONE, *(y for y in variables(difference) if y is not x))
    groups = (
        (b.at for b in ends if b.lower),
        (point for point in guesses if sample.signs(goal.hypotheses, x - point) >= {-1, 1}),
        (b.at for b in ends if not b.lower),
    )
    finite = [point for group in groups for point in islice(filter(is_trouble, group), 1)]
    return [MINUS_OO] * (not span.lo.is_finite()) + finite + [OO] * (not span.hi.is_finite())


def by_isolated_points(goal: Goal, prover: Prover) -> Proof | None:
    """The margin falls to zero only at points: expand in a cube around each."""
    unknowns, facts = variables(goal.claim), known(goal)
    if len(unknowns) > MAX_VARIABLES or any(x.kind != "R" for x in goal.variables):
        return None
    if not all(facts.enclosure(x).is_finite() for x in unknowns):
        return None
    prover.spend(2000 + 100 * min(goal.claim.size, 300))
    centres = list(islice(_isolated_contacts(goal, unknowns), MAX_POINTS))
    return _without_cubes(goal, prover, centres) if centres else None


def _without_cubes(goal: Goal, prover: Prover, centres: list[dict[Expr, Expr]]) -> Proof:
    if not centres:
        return rest(goal, prover)
    centre, *others = centres
    for halvings, terms in _ATTEMPTS:
        radius = fmpq(1, 2**halvings)
        ends = [(c - radius, x, c + radius) for x, c in centre.items()]
        cube = conjunction(compare(a, "<=", b) for sides in ends for a, b in pairwise(sides))
        cases = step(goal, logic.cases, cube)
        defined, inside, outside = cases.subgoals
        prover.spend(min(goal.claim.size, 300) * (4 * terms) ** len(centre))
        with suppress(Rejected):
            done = step(inside, expand_around, list(centre), list(centre.values()), terms)
            break
    else:
        raise Stuck
    words = "Within {} of ({}) = ({}) the difference has the sign of its expansion"
    note = (words, num(radius), list(centre), list(centre.values()))
    near = done.close(*map(prover.need, done.subgoals), note=note)
    return cases.close(prover.need(defined), near, _without_cubes(outside, prover, others))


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
    starts = region.columns(batch)[:, least(region, batch, goal.claim, 8)]
    batch = descend(region, goal.claim, starts, 32, 24, 20_000)
    found: list[tuple[Expr, ...]] = []
    for place in zip(*(batch.full(x)[0] for x in unknowns), strict=True):
        if all(abs(c) < 1e6 for c in place):
            found += product(*((identify(c, 1e-7) or identify(c, 1e-5))[:2] for c in place))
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
