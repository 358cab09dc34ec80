"""From complex numbers to real ones."""

from __future__ import annotations

from verify.calculus.parts import realified
from verify.kernel.goal import Goal
from verify.kernel.logic import needs, require_fresh, require_kind
from verify.kernel.proof import require
from verify.language.expr import PI, Expr, I, node, substitute
from verify.language.logic import compare, conjuncts


def cartesian(goal: Goal, z: Expr, x: Expr, y: Expr) -> list[Goal]:
    """Every complex z is x + i*y for real x and y."""
    return [_in_coordinates(goal, z, x + I * y, x, y)]


def polar(goal: Goal, z: Expr, r: Expr, t: Expr, offset: Expr) -> list[Goal]:
    """For any real offset, every complex z is r*exp(i*(offset + t)) with r >= 0 and |t| <= pi."""
    require_kind(offset, kinds="ZR")
    require(offset.free.isdisjoint({z, r, t}), "the offset must not depend on the coordinates")
    changed = _in_coordinates(goal, z, r * node("exp", I * (offset + t)), r, t)
    ranges = compare(r, ">=", 0), compare(-PI, "<=", t), compare(t, "<=", PI)
    return [goal.show(needs(goal, offset)), Goal(ranges, changed.claim).given(*changed.hypotheses)]


def _in_coordinates(goal: Goal, z: Expr, value: Expr, *coordinates: Expr) -> Goal:
    require(z.op == "var" and z.kind == "C", "that is no complex variable")
    require_kind(*coordinates, kinds="R")
    require_fresh(goal, *coordinates)
    hypotheses = tuple(substitute(h, {z: value}) for h in goal.hypotheses)
    return Goal(hypotheses, substitute(goal.claim, {z: value}))


def parts(goal: Goal) -> list[Goal]:
    """Write all complex arithmetic out in real and imaginary parts."""
    return [Goal(tuple(conjuncts(*map(realified, goal.hypotheses))), realified(goal.claim))]
