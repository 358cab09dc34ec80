"""Exact identities."""

from __future__ import annotations

from verify.calculus.signs import context
from verify.kernel.goal import Goal
from verify.kernel.logic import needs, require_kind
from verify.kernel.proof import require
from verify.language.expr import RELATIONS, Expr
from verify.language.logic import compare, margin


def algebra(goal: Goal, multiplier: Expr, claim: Expr) -> list[Goal]:
    """Restate the claim: the new margin is the old one times a positive multiplier.

    For `==` and `!=` the multiplier need only differ from zero. With a new margin that is a sum of
    squares times products of hypotheses, what remains is evident.
    """
    relation = goal.claim.op
    require(relation in RELATIONS and claim.op == relation, "the relation must stay the same")
    ordered = relation in ("<", "<=")
    require_kind(multiplier, *claim.args, kinds="ZR" if ordered else "ZRC")
    known, old = context(goal.hypotheses), margin(goal.claim)
    require(known.is_zero(multiplier * old - margin(claim)), "the two sides are not identical")
    sign = compare(multiplier, ">" if ordered else "!=", 0)
    return [goal.show(needs(goal, multiplier, claim)), goal.show(sign), goal.show(claim)]
