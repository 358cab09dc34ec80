"""Claims about complex numbers: real coordinates, and majorants along a ray."""

from __future__ import annotations

from functools import partial

from verify.calculus.sign import NULL
from verify.kernel import coordinates, logic
from verify.kernel.derivative import drifts
from verify.kernel.goal import Goal
from verify.kernel.proof import Proof
from verify.language.expr import (
    ONE,
    ZERO,
    Expr,
    fresh,
    node,
    substitute,
    variables,
    walk,
)
from verify.language.logic import compare
from verify.search import sample
from verify.search.changes import restated
from verify.search.prover import Prover, Script
from verify.search.shifting import vanishes
from verify.search.steps import known, split

_ANALYTIC = ("exp", "sin", "cos", "tan", "sinh", "cosh", "tanh", "log", "sqrt")


def complex_terms(goal: Goal) -> list[Expr]:
    atoms = [h for h in goal.hypotheses if h.op != "forall"]
    return [e for e in walk(goal.claim, *atoms) if e.kind == "C"]


def by_coordinates(goal: Goal, prover: Prover) -> Proof | None:
    terms = complex_terms(goal)
    if any(e.op in ("apply", "sum", "prod", "integral") for e in terms):
        return None
    zs = [z for z in goal.variables if z.kind == "C"]
    in_claim = set(walk(goal.claim))
    radial = any(node(op, z) in in_claim for z in zs for op in ("abs", "sgn")) or (
        len(zs) > 1 and not any(e.op in _ANALYTIC for e in terms)
    )
    for polar in (radial, not radial)[: 1 + bool(zs)]:
        if proof := prover.attempt(partial(in_coordinates, polar=zs if polar else []), goal, 0.6):
            return proof
    return None


def in_coordinates(goal: Goal, prover: Prover, polar: list[Expr]) -> Proof | None:
    """Polar coordinates for these variables, with angles from the first; cartesian for others."""
    script, offset = Script(goal, prover), ZERO
    for z in goal.variables:
        if z.kind == "C":
            taken = script.goal.variables
            names = ("r", "theta") if z in polar else ("x", "y")
            suffix = f"_{z.name}" * (sum(w.kind == "C" for w in goal.variables) > 1)
            a, b = (fresh(name + suffix, "R", *taken) for name in names)
            if z in polar:
                note = ("Write {} = {}*exp(i*({}))", z, a, offset + b)
                script.do(coordinates.polar, z, a, b, offset, note=note)
                offset = b if offset is ZERO else offset
            else:
                script.do(coordinates.cartesian, z, a, b, note=("Write {} = {} + i*{}", z, a, b))
    script.do(coordinates.parts, note=("Take real and imaginary parts",))
    if complex_terms(script.goal) and (script.goal == goal or prover.nested(by_coordinates) > 1):
        return None
    prover.spend(30 * min(script.goal.claim.size, 3000))
    return restated(script).finish()


def by_vanishing_argument(goal: Goal, prover: Prover) -> Proof | None:
    """sgn(u) is u/abs(u), unless u is zero."""
    facts = known(goal)
    for e in walk(goal.claim):
        if e.op == "sgn" and e.kind == "C" and facts.signs(e.args[0]) & NULL:
            if facts.signs(e.args[0]) == NULL:
                continue
            script, apart = Script(goal, prover), compare(e.args[0], "!=", 0)
            if sample.plausible(goal.show(apart)) and script.maybe(logic.have, apart):
                return script.finish()
            return split(goal, prover, apart)
    return None


def by_majorant(goal: Goal, prover: Prover) -> Proof | None:
    """|f(z)| <= g(z), where both vanish at 0, by comparing derivatives along the ray to z."""
    left, right = goal.claim.args
    if goal.claim.op != "<=" or prover.nested(by_majorant) > 4:
        return None
    moduli = [f for f, k in known(goal).factors(left).powers if f.op == "abs" and k == 1]
    wide = [f for f in moduli if any(e.op in _ANALYTIC and e.kind == "C" for e in walk(f))]
    if len(wide) != 1:
        return None
    f, rest = wide[0].args[0], known(goal).simplify(left / wide[0])
    for z in variables(f):
        s = fresh("s", "R", *goal.variables)
        ray = known(goal.given(compare(s, ">", 0)))
        along, g = substitute(f, {z: s * z}), ray.simplify(substitute(right / rest, {z: s * z}))
        if z.kind != "Z" and vanishes(goal, node("abs", substitute(along, {s: ZERO}))):
            if rest.free and not known(goal).holds(compare(rest, ">", 0)):
                return split(goal, prover, compare(rest, ">", 0))
            script = Script(goal, prover)
            note = ("Compare the derivatives of both sides along the ray from 0 to {}", z)
            script.do(drifts, s, along, g, ZERO, ONE, note=note)
            start = substitute(along, {s: ZERO})
            script.do(logic.replace, start, ZERO)
            return script.finish()
    return None
