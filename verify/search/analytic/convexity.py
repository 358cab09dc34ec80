"""Claims that compare one function at two points: monotonicity, Lipschitz bounds and convexity."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from itertools import islice, permutations

import numpy as np

from verify.calculus.derivative import derivative
from verify.calculus.domain import smooth
from verify.calculus.sign import NON_ZERO, NULL
from verify.kernel import logic
from verify.kernel.algebra import algebra
from verify.kernel.derivative import rises
from verify.kernel.goal import Goal
from verify.kernel.proof import Proof
from verify.language.expr import BINDERS, ONE, ZERO, Expr, fresh, num, substitute, variables, walk
from verify.language.logic import compare, conjunction, forall, margin
from verify.search.algebraic.cases import kinks
from verify.search.algebraic.factoring import is_normal
from verify.search.algebraic.peeling import sides_by_sign
from verify.search.algebraic.polynomials import ranges
from verify.search.algebraic.shifting import is_polynomial, vanishes
from verify.search.analytic.segments import Plan, from_end, slope_of
from verify.search.numerics import sample
from verify.search.numerics.estimate import quietly
from verify.search.numerics.identify import rational, simplest
from verify.search.prover import Prover, Script
from verify.search.steps import Bound, bounds, by_evidence, establish, keep, known, split, under


def by_diagonal(goal: Goal, prover: Prover) -> Proof | None:
    """The margin vanishes at y = x, and its first or second derivative in y is free of x."""
    f, facts = margin(goal.claim), known(goal)
    xs = [x for x in variables(f) if x.kind == "R"]
    if not 2 <= len(xs) <= 4 or f.size > 600 or kinks(goal.claim) or is_polynomial(goal):
        return None
    for y, x in permutations(reversed(xs), 2):
        prover.spend(100 + 10 * f.size)
        if not vanishes(goal, substitute(f, {y: x})):
            continue
        prover.spend(60 * f.size)
        slope = slope_of(goal, f, y)
        if any(x not in facts.simplify(d).free for d in (slope, slope_of(goal, slope, y))):
            if (signs := facts.signs(y - x)) & NON_ZERO == NON_ZERO:
                return split(goal, prover, compare(x, "<=", y))
            above = facts.holds(compare(x, "<=", y))
            return from_end(goal, prover, Plan((), y, f, ONE), Bound(y, x, above, not signs & NULL))
    return None


def by_one_function(goal: Goal, prover: Prover) -> Proof | None:
    """f(a) <= f(b), where f seems to be monotone on the whole range of a and b."""
    facts, sides = known(goal), goal.claim.args
    if is_normal(goal):
        sides = sides_by_sign(goal, facts.quotient(margin(goal.claim))[0])
    s = fresh("s", "R", *goal.variables)
    for a, b in islice(_differences(*sides), 3):
        f = substitute(sides[0], {a: s})
        if f is s or a.op == b.op == "var" or substitute(f, {s: b}) is not sides[1] or kinks(f):
            continue
        prover.spend(500 + 30 * f.size)
        rising = sample.plausible(goal.show(compare(a, goal.claim.op, b)))
        low, high, f = (a, b, f) if rising else (b, a, -f)
        span = [r._replace(subject=s).formula for r in ranges(facts, low) if r.lower]
        span += [r._replace(subject=s).formula for r in ranges(facts, high) if not r.lower]
        kept = [*(h for h in goal.hypotheses if h.free <= f.free), *span]
        slope = Goal(tuple(kept), compare(ZERO, goal.claim.op, derivative(f, s)))
        if sample.plausible(slope) and sample.plausible(slope.show(smooth(f, s))):
            note = ("{} is monotone between {} and {}", f if rising else -f, low, high)
            on_range = partial(_on_range, s=s, span=span, kept=kept)
            script = Script(goal, prover)
            script.do(rises, s, f, low, high, goal.claim.op, by=on_range, note=note)
            return script.do(algebra, ONE, script.goal.hypotheses[-1]).finish(by_evidence)
    return None


def _differences(u: Expr, v: Expr) -> Iterator[tuple[Expr, Expr]]:
    """Pairs of real subterms at the same place in which two terms differ, the innermost first."""
    if u is not v and u.kind in "ZR" and v.kind in "ZR":
        if u.op == v.op and len(u.args) == len(v.args) and u.op not in BINDERS:
            for pair in zip(u.args, v.args, strict=True):
                yield from _differences(*pair)
        if u.free and v.free and u.kind == "R":
            yield u, v


def _on_range(
    goal: Goal, prover: Prover, s: Expr, span: list[Expr], kept: list[Expr]
) -> Proof | None:
    if s not in goal.claim.free:
        return None
    return keep(establish(Script(goal, prover), span), kept).finish()


def by_tangents(goal: Goal, prover: Prover) -> Proof | None:
    """Jensen's inequality for two points, from the tangent at their mean."""
    xs = [x for x in variables(goal.claim) if x.kind == "R"]
    if goal.claim.op != "<=" or len(xs) < 3 or kinks(goal.claim):
        return None
    for k, side in enumerate(goal.claim.args):
        for mean in (e for e in walk(side) if e.op == "+" and len(e.free) == 3 and e.size < 14):
            s = fresh("s", "R", *goal.variables)
            f = substitute(side, {mean: s}) * (-1 if k else 1)
            if f.free.isdisjoint(mean.free) and (points := _averaged(goal, prover, mean, f, s)):
                return _above_tangents(goal, prover, f, s, mean, points)
    return None


def _averaged(goal: Goal, prover: Prover, mean: Expr, f: Expr, s: Expr) -> dict[Expr, Expr]:
    """The two points with their weights, if the margin is f's mean less f at the mean."""
    facts = known(goal)
    for x, y in permutations(variables(mean), 2):
        prover.spend(300 + 30 * f.size)
        weight = facts.simplify(substitute(mean, {x: ONE, y: ZERO}))
        at_x, at_y, at_mean = (substitute(f, {s: point}) for point in (x, y, mean))
        if facts.is_zero(weight * x + (1 - weight) * y - mean) and facts.is_zero(
            weight * at_x + (1 - weight) * at_y - at_mean - margin(goal.claim)
        ):
            return {x: weight, y: 1 - weight}
    return {}


def _above_tangents(
    goal: Goal, prover: Prover, f: Expr, s: Expr, mean: Expr, points: dict[Expr, Expr]
) -> Proof:
    v = fresh("v", "R", s, *goal.variables)
    ends = [b for x in points for b in bounds(known(goal), x) if b.at.free.isdisjoint(mean.free)]
    ends = [
        b for b in ends if all(known(goal).holds(b._replace(subject=x).formula) for x in points)
    ]
    guard = conjunction(b._replace(subject=u).formula for u in (s, v) for b in ends)
    body = compare(f + slope_of(goal, f, s) * (v - s), "<=", substitute(f, {s: v}))
    tangent, script = forall([s, v], guard, body), Script(goal, prover)
    others = [h for h in goal.hypotheses if h.free.isdisjoint(mean.free)]
    script.do(logic.have, tangent, by=under(others), note=("The graph lies above its tangents",))
    establish(script, [compare(weight, ">=", 0) for weight in points.values()])
    term = ZERO
    for x, weight in points.items():
        script.do(logic.use, tangent, [mean, x], by=under(goal.hypotheses))
        term += weight * margin(substitute(body, {s: mean, v: x}))
    note = ("Average the tangent at {}", mean)
    return script.do(algebra, ONE, compare(ZERO, "<=", term), note=note).finish(by_evidence)


@quietly
def by_separating(goal: Goal, prover: Prover) -> Proof | None:
    """A constant lies between two sides that have no variable in common."""
    left, right = goal.claim.args
    if not (left.free and right.free and left.free.isdisjoint(right.free)):
        return None
    prover.spend(300)
    at = sample.points(goal.hypotheses, goal.claim.free)
    (a, da), (b, db) = sample.values(left, at), sample.values(right, at)
    low, high = np.nanmax(a - 4 * da, initial=-np.inf), np.nanmin(b + 4 * db, initial=np.inf)
    if not -np.inf < low <= high < np.inf:
        return None
    c = num(simplest(rational(float(low)), rational(float(high))))
    for first, second in dict.fromkeys([(goal.claim.op, "<="), ("<=", goal.claim.op)]):
        links = [compare(left, first, c), compare(c, second, right)]
        if proof := prover.attempt(partial(_through, links=links), goal, 0.8):
            return proof
    return None


def _through(goal: Goal, prover: Prover, links: list[Expr]) -> Proof | None:
    if not all(sample.plausible(goal.show(link)) for link in links):
        return None
    return establish(Script(goal, prover), links, "On one side, {}").finish(by_evidence)
