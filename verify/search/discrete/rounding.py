"""Floors, ceilings and parity."""

from __future__ import annotations

from functools import partial
from math import lcm

from verify.arithmetic.table import FUNCTIONS
from verify.calculus.derivative import derivative
from verify.calculus.domain import defined, whole
from verify.calculus.sign import NEGATIVE
from verify.kernel import integer, logic
from verify.kernel.algebra import algebra
from verify.kernel.derivative import rises, table
from verify.kernel.goal import Goal
from verify.kernel.proof import Proof
from verify.language.expr import ONE, ZERO, Expr, node, num, substitute, variables
from verify.language.logic import compare, conjunction, margin, negation
from verify.search.discrete.gaps import is_whole, tighten
from verify.search.discrete.moves import abbreviate, lemma, rewrite, unused
from verify.search.discrete.opaque import OPAQUE, involves, particular, subterms
from verify.search.discrete.ranges import each_value, is_transcendental, without_redundant
from verify.search.numerics.sample import plausible
from verify.search.prover import Prover, Script
from verify.search.steps import INEQUALITIES, by_evidence, establish, keep, known, split, under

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
    tactics = (_by_monotonicity, _by_bounds, partial(_by_jumps, most=4), by_residues, _by_jumps)
    return next(filter(None, (prover.attempt(tactic, goal, 0.6) for tactic in tactics)), None)


def _by_monotonicity(goal: Goal, prover: Prover) -> Proof | None:
    """Where the claim is monotone in a floor or ceiling, put in the worse end of its range."""
    if goal.claim.op not in INEQUALITIES:
        return None
    for e in reversed(subterms(ROUNDINGS, goal.claim)):
        (u,), t = e.args, unused(goal, "t", "R")
        excess = substitute(margin(goal.claim), {e: t})
        buried = any(t in f.free for f in subterms((*ROUNDINGS, *OPAQUE), excess))
        if buried or not u.free or not is_transcendental(excess, t):
            continue
        for end in (u, u + 1 if e.op == "ceil" else u - 1):
            low, high = (end, e) if (end is u) == (e.op == "ceil") else (e, end)
            rising = excess if low is end else -excess
            relation = goal.claim.op if end is u else "<="  # The far end is never reached.
            worst = node(relation, *substitute(goal.claim, {e: end}).args)
            between = goal.given(compare(low, "<", t), compare(t, "<", high))
            needed = [
                goal.show(conjunction([defined(worst), worst])),
                between.show(compare(derivative(rising, t), ">=", 0)),
            ]
            prover.spend(1500)
            if all(map(plausible, needed)):
                return _to_end(goal, prover, e, worst, (t, rising, low, high))
    return None


def _to_end(goal: Goal, prover: Prover, e: Expr, worst: Expr, path: tuple[Expr, ...]) -> Proof:
    script = Script(goal, prover)
    _enclose(script, e)
    script.do(rises, *path, "<=" if worst.op == goal.claim.op else "<")
    gain = script.goal.hypotheses[-1]
    lemma(script, worst, under(goal.hypotheses), ("By monotonicity it is enough that {}", worst))
    parts = node("+", margin(gain), margin(worst))
    return script.do(algebra, ONE, compare(ZERO, goal.claim.op, parts)).finish(by_evidence)


def _by_bounds(goal: Goal, prover: Prover) -> Proof:
    """All that is kept of a floor is that it is an integer less than 1 below its argument."""
    script = Script(goal, prover)
    while found := _roundings(script.goal):
        q = _name(script, found[0])
        for least in (1, 0):  # The real bounds would leave only q > 0, or q > -1.
            if plausible(script.goal.show(bound := compare(least, "<=", q))):
                if not known(script.goal).holds(bound):
                    script.maybe(integer.gap, num(least - 1), q, share=0.2)
                break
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


def _alternates(goal: Goal) -> bool:
    """Whether a sign alternates in the claim as written, and not only in its normal form."""
    bases = (e.args[0] for e in subterms(["^"], goal.claim))
    return involves(goal.claim, "sin", "cos") or any(
        known(goal).signs(b) == NEGATIVE for b in bases
    )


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
        elif e.args[0].exact == -1 and x.kind == "Z" and _alternates(goal):
            period = lcm(period or 1, 2)
    least = 2 if x.kind == "Z" else 1
    return period if least <= period <= MAX_MODULUS else None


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
