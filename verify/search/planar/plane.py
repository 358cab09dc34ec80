"""Claims about complex numbers: real coordinates, and majorants along a ray."""

from __future__ import annotations

from functools import partial
from itertools import product

from verify.calculus.parts import realified
from verify.calculus.sign import NULL
from verify.kernel import coordinates, logic
from verify.kernel.derivative import drifts
from verify.kernel.goal import Goal
from verify.kernel.proof import Proof
from verify.language.expr import (
    ONE,
    ZERO,
    Expr,
    I,
    fresh,
    node,
    substitute,
    variables,
    walk,
)
from verify.language.logic import compare
from verify.search.algebraic.changes import restated
from verify.search.algebraic.shifting import vanishes
from verify.search.numerics import sample
from verify.search.prover import Prover, Script
from verify.search.steps import known, only, split, under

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


def _analytic_modulus(goal: Goal) -> tuple[Expr, Expr] | None:
    """(f, c) such that the claim's smaller side is c*|f|, for a complex transcendental f."""
    left = goal.claim.args[0]
    moduli = [f for f, k in known(goal).factors(left).powers if f.op == "abs" and k == 1]
    wide = [f for f in moduli if any(e.op in _ANALYTIC and e.kind == "C" for e in walk(f))]
    return (wide[0].args[0], known(goal).simplify(left / wide[0])) if len(wide) == 1 else None


def by_majorant(goal: Goal, prover: Prover) -> Proof | None:
    """|f(z)| <= g(z), by comparing derivatives along the segment from a zero of both to z."""
    if goal.claim.op != "<=" or prover.nested(by_majorant) > 4:
        return None
    if (found := _analytic_modulus(goal)) is None:
        return None
    f, rest = found
    s = fresh("s", "R", *goal.variables)
    ray = known(goal.given(compare(s, ">", 0)))
    for z in (z for z in variables(f) if z.kind != "Z"):
        for start in (ZERO, *(w for w in variables(f) if w is not z and w.kind == z.kind)):
            if not vanishes(goal, node("abs", substitute(f, {z: start}))):
                continue
            if rest.free and not known(goal).holds(compare(rest, ">", 0)):
                return split(goal, prover, compare(rest, ">", 0))
            moving = {z: start + s * (z - start)}
            g = ray.simplify(substitute(goal.claim.args[1] / rest, moving))
            path, script = substitute(f, moving), Script(goal, prover)
            note = ("Compare the derivatives of both sides on the way from {} to {}", start, z)
            script.do(drifts, s, path, g, ZERO, ONE, note=note)
            return script.do(logic.replace, substitute(path, {s: ZERO}), ZERO).finish()
    return None


def by_worst_ray(goal: Goal, prover: Prover) -> Proof | None:
    """On a circle |f| may be largest on an axis, where its power series has one sign."""
    found = None if prover.nested(by_worst_ray) > 1 else _analytic_modulus(goal)
    if found is None or [z.kind for z in found[0].free] != ["C"]:
        return None
    f, (z,) = found[0], found[0].free
    r = fresh("r", "R", *goal.variables)
    for direction, part, side in product((ONE, -ONE, I), ("Re", "Im"), (1, -1)):
        prover.spend(100 * f.size)
        on_ray = side * realified(node(part, substitute(f, {z: direction * r})))
        bound = compare(node("abs", f), "<=", substitute(on_ray, {r: node("abs", z)}))
        weaker = compare(found[1] * bound.args[1], goal.claim.op, goal.claim.args[1])
        if bound is not goal.claim and all(sample.plausible(goal.show(c)) for c in (bound, weaker)):
            script = Script(goal, prover)
            script.do(logic.have, bound, by=only(bound, by_majorant), note=("First, {}", bound))
            script.do(logic.have, weaker, by=under(goal.hypotheses), note=("Then {}", weaker))
            return script.finish()
    return None
