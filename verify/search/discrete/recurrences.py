"""Choosing an induction, and the tactic for goals about unknown functions."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from verify.kernel.goal import Goal
from verify.kernel.proof import Proof
from verify.language.expr import Expr, is_infinite, walk
from verify.search.discrete.induction import Guide, Plan, conclude, induct
from verify.search.discrete.invariants import recurrences, strengthen
from verify.search.discrete.opaque import OPAQUE, involves, opaque_terms
from verify.search.discrete.ranges import ends, integer_variables, restated, span
from verify.search.discrete.unfolding import aggregates
from verify.search.prover import Prover, Script
from verify.search.sample import plausible
from verify.search.steps import keep

_COUNTERS = ("factorial", "binomial", "gamma", "lgamma", "digamma", "sin", "cos", "sinh", "cosh")


def by_suppositions(goal: Goal, prover: Prover) -> Proof | None:
    """Use what is supposed of the unknown terms that occur, and nothing else about them."""
    if not involves(goal.claim, "apply"):
        plain = [h for h in goal.hypotheses if not involves(h, "apply")]
        if len(plain) < len(goal.hypotheses) and plausible(Goal(tuple(plain), goal.claim)):
            return keep(Script(goal, prover), plain).finish()
    if not any(involves(term, "apply") for term in opaque_terms(goal)):
        return None
    for reach in range(1 + min(prover.effort, 2)):
        if proof := prover.attempt(partial(conclude, reach=reach), goal, 0.7):
            return proof
    return None


def by_invariants(goal: Goal, prover: Prover) -> Proof | None:
    if prover.nested(by_invariants) > 1 or not opaque_terms(goal):
        return None
    for reach in range(1 + (prover.effort > 0 and involves(goal.claim, "apply"))):
        script = Script(goal, prover)
        strengthen(script, reach)
        if script.goal.hypotheses != goal.hypotheses:
            return script.finish(partial(conclude, reach=reach))
    return None


def _counts(goal: Goal, n: Expr) -> bool:
    """Whether the claim has a term that unfolds as n falls."""
    for e in walk(goal.claim):
        if e.op in ("sum", "prod"):
            inner, limits = e.args[0].free - {e.args[1]}, e.args[2:]
            if n in e.free and not any(map(is_infinite, limits)) and n not in inner:
                return True
        elif (e.op == "^" and n in e.args[1].free) or (
            e.op in ("apply", *_COUNTERS) and n in e.free
        ):
            if not any(n in s.args[0].free for s in aggregates(goal.claim)):
                return True
    return False


def plans(goal: Goal, n: Expr, effort: int) -> Iterator[Plan]:
    names = {e.name for e in walk(goal.claim, closed=()) if e.op == "apply"}
    orders = [r.order for r in recurrences(goal) if r.lowest.name in names]
    for low in ends(goal, n, lower=True)[:1]:
        plan = Plan(n, low, aid=lambda script, _: strengthen(script), patient=True)
        for stride in dict.fromkeys([max(orders, default=1), *[1, 2][: 2 * (effort > 0)]]):
            yield replace(plan, stride=stride)
        if effort > 0:
            yield from (
                replace(plan, partner=k) for k in integer_variables(goal.claim) if k is not n
            )


def induct_on(goal: Goal, prover: Prover, n: Expr, guide: Guide | None = None) -> Proof | None:
    for plan in plans(goal, n, prover.effort):
        if proof := prover.attempt(partial(induct, plan=replace(plan, guide=guide)), goal, 0.7):
            return proof
    return None


def by_unfolding(goal: Goal, prover: Prover) -> Proof | None:
    """Induction for sums, products and sequences, where it is the first thing to try."""
    return _by_any_induction(goal, prover) if involves(goal.claim, *OPAQUE) else None


def by_induction(goal: Goal, prover: Prover) -> Proof | None:
    """Induction for powers, factorials and the like."""
    if involves(goal.claim, *OPAQUE) or restated(goal, prover):
        return None
    return _by_any_induction(goal, prover)


def _by_any_induction(goal: Goal, prover: Prover) -> Proof | None:
    if prover.nested(by_induction) + prover.nested(by_unfolding) > 2:
        return None
    for n in integer_variables(goal.claim):
        few = (found := span(goal, n)) is not None and found[1] <= 16
        if _counts(goal, n) and not few and (proof := induct_on(goal, prover, n)):
            return proof
    return None
