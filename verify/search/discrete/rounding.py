"""Floors, ceilings and parity."""

from __future__ import annotations

from functools import partial
from math import lcm

from verify.arithmetic.table import FUNCTIONS
from verify.calculus.domain import whole
from verify.kernel import logic
from verify.kernel.derivative import table
from verify.kernel.goal import Goal
from verify.kernel.proof import Proof
from verify.language.expr import Expr, node, num, variables
from verify.language.logic import compare, margin, negation
from verify.search.discrete.gaps import is_whole, tighten
from verify.search.discrete.opaque import abbreviate, particular, rewrite, subterms, unused
from verify.search.discrete.ranges import each_value, without_redundant
from verify.search.prover import Prover, Script
from verify.search.steps import establish, keep, known, split

ROUNDINGS = ("floor", "ceil")
MAX_MODULUS = 12


def _roundings(goal: Goal) -> list[Expr]:
    return subterms(ROUNDINGS, goal.claim, *particular(goal))


def _enclose(script: Script, rounding: Expr) -> None:
    """Add the table's bounds on a floor or ceiling."""
    before = script.goal.hypotheses
    formula = script.do(table, rounding.op, FUNCTIONS[rounding.op].facts[0]).goal.hypotheses[-1]
    script.do(logic.use, formula, rounding.args)
    keep(script, [h for h in script.goal.hypotheses if h is not formula or h in before])


def _name(script: Script, rounding: Expr) -> Expr:
    """An integer variable for a floor or ceiling, with its bounds."""
    q = unused(script.goal, "q", "Z")
    _enclose(script, rounding)
    abbreviate(script, rounding, q, ("Let {} be the integer {}", q, rounding))
    return q


def _evaluate(script: Script) -> None:
    """Work out the floors and ceilings whose values are known."""
    for _ in _roundings(script.goal):
        for e in _roundings(script.goal):
            u, goal = e.args[0], script.goal
            if not subterms(ROUNDINGS, value := known(goal).simplify(e)):
                rewrite(script, e, value)
                break
            if e.op == "floor" and is_whole(goal, u) and goal.claim is not whole(u):
                rewrite(establish(script, [whole(u)]), e, u)
                break


def by_rounding(goal: Goal, prover: Prover) -> Proof | None:
    if not _roundings(goal):
        return None
    script = Script(goal, prover)
    _evaluate(script)
    if script.goal != goal:
        return script.finish()
    tactics = (_by_bounds, partial(_by_jumps, most=4), by_residues, _by_jumps)
    return next(filter(None, (prover.attempt(tactic, goal, 0.6) for tactic in tactics)), None)


def _by_bounds(goal: Goal, prover: Prover) -> Proof:
    """All that is kept of a floor is that it is an integer less than 1 below its argument."""
    script = Script(goal, prover)
    while found := _roundings(script.goal):
        _name(script, found[0])
    tighten(script)
    return script.finish()


def _by_jumps(goal: Goal, prover: Prover, most: int = 64) -> Proof | None:
    """Split where a floor with few values jumps."""
    for e in subterms(["floor"], *map(known(goal).atomised, _roundings(goal))):
        values = known(goal).enclosure(e)
        if e.free and values.width() < most and abs(values.lo) < 2**50 and values.lo < values.hi:
            jump = num(((values.lo + values.hi) / 2).floor().fmpq() + 1)
            test = compare(e.args[0], "<", jump)
            if known(goal).holds(test):
                test = compare(e.args[0], "<", jump - 1)
            if not any(map(known(goal).holds, (test, negation(test)))):
                return split(goal, prover, test)
    return None


def _period(goal: Goal, x: Expr) -> int | None:
    """A step in x under which each floor moves by an integer and each (-1)^n stays."""
    facts, period = known(goal), 0
    for e in subterms(("floor", "^"), facts.atomised(margin(goal.claim))):
        if x not in e.free:
            continue
        if e.op == "floor":
            terms = {m: c for m, c in facts.summands(e.args[0]).items() if x in m.free}
            if all(m is x or m.kind == "Z" for m in terms):
                period = lcm(period or 1, *(int(c.q) for c in terms.values()))
        elif e.args[0].exact == -1 and x.kind == "Z":
            period = lcm(period or 1, 2)
    return period if (x.kind == "Z") < period <= MAX_MODULUS else None


def by_residues(goal: Goal, prover: Prover) -> Proof | None:
    """Write a variable as a multiple of its period plus a remainder."""
    for x in variables(goal.claim):
        if x.kind == "C" or known(goal).enclosure(x).width() <= MAX_MODULUS:
            continue
        if (period := _period(goal, x)) is None:
            continue
        script = Script(goal, prover)
        quotient, q = node("floor", x / period), unused(goal, "q", "Z")
        r = unused(goal, "r", x.kind, q)
        _enclose(script, quotient)
        abbreviate(script, quotient, q)
        script.do(logic.name, r, x - period * q)
        limits = [compare(0, "<=", r), compare(r, "<", period)]
        note = ("Write {} = {}, with {} and {}", x, period * q + r, *limits)
        rewrite(script, x, period * q + r, note)
        establish(script, limits)
        without_redundant(script, (*goal.hypotheses, *limits))
        if x.kind == "Z":
            return script.finish(partial(each_value, n=r, first=num(0), count=period))
        return script.finish()
    return None
