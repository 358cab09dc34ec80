"""The margin moves away from its limit at an open or infinite end."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from verify.calculus.expansion import limit
from verify.calculus.sign import NEGATIVE, NON_ZERO
from verify.kernel import logic
from verify.kernel.expand import rises_from
from verify.kernel.goal import Goal
from verify.kernel.proof import Proof
from verify.language.expr import MINUS_OO, OO, ZERO, Expr, fresh, is_infinite, substitute
from verify.language.logic import compare
from verify.search.algebraic.cases import kinks
from verify.search.algebraic.factoring import seen
from verify.search.analytic import segments, slopes
from verify.search.prover import Prover
from verify.search.steps import Bound, bounds, known, split

_TERMS = 6


def by_limits(goal: Goal, prover: Prover) -> Proof | None:
    if prover.nested(by_limits) > 1 + prover.effort or kinks(goal.claim):
        return None
    if all(_is_closed(goal, x) for x in goal.claim.free):
        return None
    plans = slopes.plans(goal, prover)
    options = (option for plan in plans for option in _options(goal, prover, plan))
    for _, option in zip(range(2 + 2 * prover.effort), options, strict=False):
        if proof := prover.attempt(option, goal, 0.8):
            return proof
    return None


def _is_closed(goal: Goal, x: Expr) -> bool:
    return x.kind != "R" or len({b.lower for b in bounds(known(goal), x) if not b.strict}) == 2


def _options(goal: Goal, prover: Prover, plan: segments.Plan) -> Iterator[partial[Proof | None]]:
    facts, x, f = known(goal), plan.x, plan.f
    signs = seen(goal, segments.slope_of(goal, f, x)) & NON_ZERO
    if signs == NON_ZERO:
        return
    lower = signs != NEGATIVE
    ends = [b for b in bounds(facts, x) if b.lower == lower]
    for end in ends or [Bound(x, MINUS_OO if lower else OO, lower, strict=True)]:
        if ends and slopes.holds_at(goal, f, x, end.at):
            continue  # It has a value there.
        prover.spend(300 + 150 * min(f.size, 300))
        s = fresh(x.name, "R", goal.claim, *goal.hypotheses)
        value = limit(substitute(f, {x: s}), s, end.at, 1 if lower else -1, facts, _TERMS)
        if value is not None and not is_infinite(value) and not seen(goal, value) & NEGATIVE:
            yield partial(_from_limit, plan=plan, end=end, value=value)


def _from_limit(
    goal: Goal, prover: Prover, plan: segments.Plan, end: Bound, value: Expr
) -> Proof | None:
    if case := segments.needs_split(goal, plan):
        return split(goal, prover, case)
    if not end.strict:
        return split(goal, prover, end._replace(strict=True).formula)
    x, f = plan.x, plan.f
    script = segments.scaled(goal, prover, plan)
    hypotheses = script.goal.hypotheses
    script.do(logic.have, compare(ZERO, "<=", value))
    s = fresh(x.name, "R", script.goal.claim, *script.goal.hypotheses)
    words = "As {} moves away from {}, {} rises from its limit {}, by the sign of its derivative"
    script.do(
        rises_from,
        *(s, substitute(f, {x: s}), end.at, 1 if end.lower else -1, x, goal.claim.op, _TERMS),
        by=partial(segments.along, hypotheses=hypotheses, x=x, s=s, end=end),
        note=(words, x, end.at, f, value),
    )
    return segments.by_transitivity(script, f, value)
