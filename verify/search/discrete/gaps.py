"""No integer lies strictly between two neighbours: round the bounds of integer polynomials."""

from __future__ import annotations

from functools import reduce

from flint import fmpq

from verify.calculus.domain import whole
from verify.calculus.normal import Terms
from verify.calculus.ring import combination
from verify.calculus.sign import NEGATIVE, NON_ZERO, NULL, POSITIVE
from verify.kernel import integer
from verify.kernel.goal import Goal
from verify.kernel.proof import Proof
from verify.language.expr import BINDERS, ONE, Expr, num, walk
from verify.language.logic import compare, margin
from verify.search.numerics.sample import plausible
from verify.search.prover import Prover, Script
from verify.search.steps import INEQUALITIES, by_evidence, keep, known, split

_ROUNDED = BINDERS | {"floor", "ceil", "sgn", "apply"}  # Their kind is all that matters.


def is_whole(goal: Goal, e: Expr) -> bool:
    """Whether the `integral` rule can show that a term is an integer."""
    parts = [part for part in walk(e, closed=_ROUNDED) if part.kind != "Z"]
    exponents = (compare(part.args[1], ">=", 0) for part in parts if part.op == "^")
    closed = all(part.op in integer.ON_INTEGERS for part in parts)
    return closed and all(map(known(goal).holds, exponents))


def by_integrality(goal: Goal, prover: Prover) -> Proof | None:
    u = goal.claim.args[0]
    if u.kind != "R" or goal.claim is not whole(u) or not is_whole(goal, u):
        return None
    return prover.by(goal, integer.integral)


def _rounded(goal: Goal, terms: Terms, strict: bool) -> tuple[Expr, int, bool] | None:
    """Read `0 < polynomial`, or `0 <= polynomial`, as `c <= u` for an integer u.

    Returns u, the least integer c, and whether that bound says more about a real u.
    """
    varying = {m: c for m, c in terms.items() if m is not ONE}
    if not varying or not all(m.kind == "Z" or (m.size < 8 and is_whole(goal, m)) for m in varying):
        return None
    unit = reduce(fmpq.gcd, varying.values(), fmpq(0))
    bound = -terms.get(ONE, fmpq(0)) / unit
    least = bound.floor() + 1 if strict else bound.ceil()
    return combination({m: c / unit for m, c in varying.items()}), int(least), least != bound


def _is_news(goal: Goal, u: Expr, least: int) -> bool:
    """Whether `least <= u` would not be evident if the integers were taken as real numbers."""
    if compare(least, "<=", u) in goal.hypotheses:
        return False
    if u.op == "var":  # Its range is rounded already, so ask whether this is where it ends.
        return not known(goal).enclosure(u).lo > least
    return not known(goal).holds(compare(least, "<=", u))


def tighten(script: Script) -> bool:
    """Round each bound on an integer polynomial inward. Says whether there was one."""
    goal = script.goal
    for terms, signs in known(goal).facts.values():
        if (side := signs & NON_ZERO) in (NEGATIVE, POSITIVE):
            upright = {m: c if side == POSITIVE else -c for m, c in terms.items()}
            if (found := _rounded(goal, upright, strict=not signs & NULL)) and found[2]:
                u, least, _ = found
                if _is_news(goal, u, least):
                    script.do(integer.gap, num(least - 1), u, by=by_evidence)
    if script.goal == goal:
        return False
    rest = [h for h in script.goal.hypotheses if h.op != "<" or h not in goal.hypotheses]
    sharper = known(Goal(tuple(rest), goal.claim))
    keep(script, [h for h in script.goal.hypotheses if h in rest or not sharper.holds(h)])
    return True


def by_gaps(goal: Goal, prover: Prover) -> Proof | None:
    """Sharpen the hypotheses, or else ask less of the claim."""
    script = Script(goal, prover)
    if tighten(script):
        return script.finish()
    for h in goal.hypotheses:
        apart = h.op == "!=" and h.free & goal.claim.free and is_whole(goal, margin(h))
        if apart and known(goal).signs(margin(h)) == NON_ZERO:
            return split(goal, prover, compare(h.args[0], "<", h.args[1]))
    if goal.claim.op in INEQUALITIES and len(goal.claim.free) > 1:
        return _by_weaker_claim(goal, prover)
    return None


def _by_weaker_claim(goal: Goal, prover: Prover) -> Proof | None:
    top, bottom = known(goal).quotient(margin(goal.claim))
    whole_terms = bottom == {ONE: 1} and all(m.kind == "Z" for m in top)
    if not whole_terms or not (found := _rounded(goal, top, goal.claim.op == "<")):
        return None
    u, least, _ = found
    weaker = compare(least - 1, "<", u)
    proportional = not known(goal).factors(margin(goal.claim) / margin(weaker)).powers
    if (proportional and goal.claim.op == "<") or not plausible(goal.show(weaker)):
        return None
    note = ("Between integers it is enough that {}", weaker)
    return Script(goal, prover).do(integer.gap, num(least - 1), u, note=note).finish(by_evidence)
