"""Carrying a sign along a segment by the mean value theorem, once a variable is chosen."""

from __future__ import annotations

from functools import partial
from typing import NamedTuple

from verify.calculus.derivative import derivative
from verify.calculus.domain import defined
from verify.calculus.sign import NON_ZERO, NULL, POSITIVE
from verify.calculus.signs import context
from verify.kernel import logic
from verify.kernel.algebra import algebra
from verify.kernel.derivative import rises
from verify.kernel.goal import Goal
from verify.kernel.proof import Proof
from verify.language.expr import (
    ONE,
    RELATIONS,
    ZERO,
    Expr,
    fresh,
    node,
    substitute,
)
from verify.language.logic import compare, margin
from verify.search.algebraic.factoring import seen, threshold
from verify.search.numerics import sample
from verify.search.prover import Prover, Script
from verify.search.steps import (
    Bound,
    bounds,
    by_evidence,
    establish,
    is_bound,
    keep,
    known,
    only,
    rename,
    split,
    under,
)


class Plan(NamedTuple):
    """Differentiate f, the margin divided by a positive scale, in x."""

    cost: tuple[int, ...]
    x: Expr
    f: Expr
    scale: Expr


def slope_of(goal: Goal, f: Expr, x: Expr) -> Expr:
    s = fresh(x.name, "R", f, goal.claim, *goal.hypotheses)
    return substitute(derivative(substitute(f, {x: s}), s), {s: x})


def scaled(goal: Goal, prover: Prover, plan: Plan) -> Script:
    script, claim = Script(goal, prover), compare(ZERO, goal.claim.op, plan.f)
    if plan.scale is ONE:
        return script if claim is goal.claim else script.do(algebra, ONE, claim)
    establish(script, [compare(plan.scale, ">", 0)])
    return script.do(algebra, 1 / plan.scale, claim, note=("Divide by {}", plan.scale))


def needs_split(goal: Goal, plan: Plan) -> Expr | None:
    """A scale that may vanish leaves a case of its own."""
    facts = known(goal)
    for f, _ in facts.factors(plan.scale).powers:
        signs = facts.signs(f)
        if signs & NULL and signs != NULL and (side := signs & NON_ZERO) != NON_ZERO:
            return threshold(facts, f, side)
    return None


def from_end(goal: Goal, prover: Prover, plan: Plan, end: Bound) -> Proof | None:
    """f moves away from zero as x moves away from this end."""
    if case := needs_split(goal, plan):
        return split(goal, prover, case)
    _, x, f, _ = plan
    start = substitute(f, {x: end.at})
    strict = goal.claim.op == "<" and not (
        sample.plausible(goal.show(compare(start, ">", 0))) and seen(goal, start) == POSITIVE
    )
    if strict and not end.strict:
        return split(goal, prover, end._replace(strict=True).formula)
    script = scaled(goal, prover, plan)
    base = compare(ZERO, "<" if goal.claim.op == "<" and not strict else "<=", start)
    hypotheses = script.goal.hypotheses
    others = tuple(h for h in hypotheses if x not in h.free)
    enough = all(sample.plausible(Goal(others, claim)) for claim in (defined(base), base))
    at_end = under(others) if enough and base.op == "<=" else None
    script.do(logic.have, base, by=at_end, note=("At {} = {} it holds", x, end.at))
    s = fresh(x.name, "R", *script.goal.variables)
    words = f"The difference {'rises' if end.lower else 'falls'} with {{}}, by its derivative"
    on_segment = partial(along, hypotheses=hypotheses, x=x, s=s, end=end)
    relation = "<" if strict else "<="
    script.do(rises, s, *_segment(f, x, s, end), relation, by=on_segment, note=(words, x))
    return by_transitivity(script, f, start)


def by_transitivity(script: Script, f: Expr, start: Expr) -> Proof:
    """The last hypothesis puts f above its starting value, whose sign is known."""
    relation = script.goal.hypotheses[-1].op
    step = compare(ZERO, relation, f - start)
    script.do(logic.have, step, by=only(step, partial(_restated, like=script.goal.hypotheses[-1])))
    claim = compare(ZERO, script.goal.claim.op, node("+", f - start, start))
    return script.do(algebra, ONE, claim).finish(by_evidence)


def _restated(goal: Goal, prover: Prover, like: Expr) -> Proof | None:
    return Script(goal, prover).do(algebra, ONE, like).finish(by_evidence)


def along(
    goal: Goal, prover: Prover, hypotheses: tuple[Expr, ...], x: Expr, s: Expr, end: Bound
) -> Proof | None:
    """Prove a claim about the point s of the segment, from what it inherits from x."""
    if known(goal).holds_at_sight(goal.claim):
        return by_evidence(goal, prover)
    segment = [h for h in goal.hypotheses if s in h.free]
    script = keep(Script(goal, prover), [*hypotheses, *segment])
    if not segment:
        return script.finish()
    kept = [h for h in (*hypotheses, *segment) if x not in h.free]
    for b in (b for b in bounds(context(hypotheses), x) if b != end):
        beyond = b.lower != end.lower
        formula = Bound(s, b.at, b.lower, b.strict or (beyond and segment[0].op == "<")).formula
        if (beyond or sample.plausible(goal.show(formula))) and script.maybe(logic.have, formula):
            kept.append(formula)
    for h in (h for h in hypotheses if x in h.free and h.op in RELATIONS and not is_bound(h, x)):
        moved = substitute(h, {x: s})
        useful = not context(tuple(kept)).holds(moved) and sample.plausible(goal.show(moved))
        if useful and script.maybe(logic.have, moved, share=0.1):
            kept.append(moved)
    keep(script, kept)
    if x.kind == "R" and x not in script.goal.claim.free:
        rename(script, s, x)
    return script.finish()


def around(goal: Goal, prover: Prover, plan: Plan, point: Expr) -> Proof | None:
    """f falls up to a point, and rises from there."""
    if case := needs_split(goal, plan):
        return split(goal, prover, case)
    x = plan.x

    def side(case: Goal, prover: Prover) -> Proof | None:
        lower = case.hypotheses[-1].args[1] is x
        end = Bound(x, point, lower, case.hypotheses[-1].op == "<")
        if proof := by_evidence(case, prover):
            return proof
        return from_end(case, prover, plan, end)

    if known(goal).signs(x - point) & NON_ZERO != NON_ZERO:
        return None
    return split(goal, prover, compare(point, "<=", x), by=side)


def from_both_ends(
    goal: Goal, prover: Prover, plan: Plan, g: Expr, low: Bound, high: Bound
) -> Proof | None:
    """The slope has the sign of g, which falls: so f rises and then falls."""
    if case := needs_split(goal, plan):
        return split(goal, prover, case)
    for end in (low, high):
        if not end.strict:
            return split(goal, prover, end._replace(strict=True).formula)

    def side(case: Goal, prover: Prover) -> Proof:
        end = low if case.hypotheses[-1].args[0] is ZERO else high
        return _toward_the_top(case, prover, goal, plan, g, end)

    proof = split(goal, prover, compare(ZERO, "<=", g), by=side)
    words = "In {} the difference first rises and then falls, so it is least at {} or {}"
    return proof.step.close(*proof.parts, note=(words, plan.x, low.at, high.at))


def _toward_the_top(
    case: Goal, prover: Prover, outer: Goal, plan: Plan, g: Expr, end: Bound
) -> Proof:
    """The last hypothesis gives the sign of g at x; it has that sign all the way from the end."""
    _, x, f, _ = plan
    start, at_x = substitute(f, {x: end.at}), case.hypotheses[-1]
    base = compare(ZERO, outer.claim.op if seen(outer, start) == POSITIVE else "<=", start)
    script = scaled(case, prover, plan).do(logic.have, base, by=under(outer.hypotheses))
    relation = "<=" if base.op == outer.claim.op else "<"
    s = fresh(x.name, "R", *script.goal.variables)
    segment = _segment(f, x, s, end)

    def premise(inner: Goal, prover: Prover) -> Proof | None:
        if inner.claim is not compare(ZERO, relation, derivative(segment[0], s)):
            return along(inner, prover, outer.hypotheses, x, s, end)
        t, steps = fresh(x.name, "R", *inner.variables), Script(inner, prover)
        ends, within = (s, x) if end.lower else (x, s), partial(_between, outer=outer, x=x, t=t)
        steps.do(rises, t, -substitute(g, {x: t}), *ends, relation, by=within)
        at_s = compare(ZERO, relation, substitute(g if end.lower else -g, {x: s}))
        adding = under([at_x, steps.goal.hypotheses[-1]], _by_adding)
        steps.do(logic.have, at_s, by=only(at_s, adding))
        return keep(steps, [*(h for h in inner.hypotheses if h is not at_x), at_s]).finish()

    return by_transitivity(script.do(rises, s, *segment, relation, by=premise), f, start)


def _segment(f: Expr, x: Expr, s: Expr, end: Bound) -> tuple[Expr, Expr, Expr]:
    """A term in s that is to rise, and the ends between which it does."""
    template = substitute(f, {x: s})
    return (template, end.at, x) if end.lower else (-template, x, end.at)


def _by_adding(goal: Goal, prover: Prover) -> Proof | None:
    """The margin is the sum of those of the hypotheses."""
    claim = compare(ZERO, goal.claim.op, node("+", *map(margin, goal.hypotheses)))
    return Script(goal, prover).do(algebra, ONE, claim).finish(by_evidence)


def _between(goal: Goal, prover: Prover, outer: Goal, x: Expr, t: Expr) -> Proof | None:
    """Prove a claim about a point t between two that lie in the range of x."""
    script = Script(goal, prover)
    linear = [
        h for h in goal.hypotheses if h in outer.hypotheses or any(a.op == "var" for a in h.args)
    ]
    keep(script, linear)
    if t not in goal.claim.free:
        return script.finish()
    inherited = [b._replace(subject=t).formula for b in bounds(known(outer), x)]
    inherited = [formula for formula in inherited if sample.plausible(goal.show(formula))]
    establish(script, inherited)
    keep(script, [*(h for h in outer.hypotheses if x not in h.free), *inherited])
    return (rename(script, t, x) if x.kind == "R" else script).finish()
