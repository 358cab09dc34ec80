"""Clear denominators, and settle the sign of each factor."""

from __future__ import annotations

from functools import partial

from verify.calculus import sign
from verify.calculus.proxies import proxies
from verify.calculus.sign import (
    ALLOWED,
    NEGATIVE,
    NON_NEGATIVE,
    NON_POSITIVE,
    NON_ZERO,
    NULL,
    POSITIVE,
    within,
)
from verify.calculus.signs import Context
from verify.kernel.goal import Goal
from verify.kernel.proof import Proof
from verify.language.expr import (
    ZERO,
    Expr,
    order,
    variables,
)
from verify.language.logic import compare, margin
from verify.search.numerics import sample
from verify.search.prover import Prover, Script
from verify.search.steps import (
    by_evidence,
    establish,
    known,
    saying,
    solve,
    split,
)

_BITS = {-1: NEGATIVE, 0: NULL, 1: POSITIVE}


def seen(goal: Goal, e: Expr) -> int:
    """The signs that a real term takes at the sample points."""
    return sum(_BITS[s] for s in sample.signs(goal.hypotheses, e))


def is_normal(goal: Goal) -> bool:
    """Whether the claim is the sign of one normal polynomial that has no factors."""
    constant, powers = known(goal).factors(margin(goal.claim))
    return (
        len(powers) == 1
        and powers[0][1] == 1
        and (
            margin(goal.claim)
            is (powers[0][0] if constant > 0 else known(goal).negated(powers[0][0]))
        )
    )


def by_factors(goal: Goal, prover: Prover) -> Proof | None:
    facts, relation = known(goal), goal.claim.op
    constant, powers = facts.factors(margin(goal.claim))
    prover.spend(sum(30 * len(facts.polynomials[f]) for f, _ in powers))
    if relation == "==" or is_normal(goal) or any(f.kind == "C" for f, _ in powers):
        return None
    strict = within(ALLOWED[relation], NON_ZERO)
    wanted, product, doubtful = [], sign.of_number(constant), []
    for f, k in sorted(powers, key=lambda fk: order(fk[0])):
        signs = facts.signs(f)
        may_vanish = k < 0 or not strict
        if k % 2 == 0 and (may_vanish or within(signs, NON_ZERO)):
            continue
        if (side := side_of(signs)) is None and (side := side_of(seen(goal, f))) is None:
            if k % 2 and relation != "!=":
                doubtful.append((f, may_vanish))
            else:
                wanted.append(saying(NON_ZERO, f))
            continue
        product = sign.times(product, sign.power(side, k))
        if not within(signs, side | NULL * may_vanish):
            wanted.append(signed(facts, f, side, may_vanish))
    if len(doubtful) > 1:
        f = doubtful[0][0]  # Where it vanishes, the others may have any sign.
        if not strict and facts.signs(f) & NULL:
            return split(goal, prover, saying(NON_ZERO, f), partial(_by_sign_of, f=f))
        return split(goal, prover, threshold(facts, f))
    if doubtful:
        wanted.append(signed(facts, doubtful[0][0], product, doubtful[0][1]))
    if wanted == [goal.claim]:
        return None
    if not all(sample.plausible(goal.show(w)) for w in wanted):
        weak = [f for f, k in powers if k > 0 and facts.signs(f) in (NON_NEGATIVE, NON_POSITIVE)]
        return split(goal, prover, saying(NON_ZERO, weak[0])) if weak and not strict else None
    words = "It is enough that {}" if len(wanted) == 1 else "One factor has {}"
    return establish(Script(goal, prover), wanted, words).finish(by_evidence)


def _by_sign_of(goal: Goal, prover: Prover, f: Expr) -> Proof | None:
    """The last hypothesis says whether a factor is zero; if it is not, take each of its signs."""
    if goal.hypotheses[-1].op == "==":
        return by_evidence(goal, prover) or prover.prove(goal)
    return split(goal, prover, threshold(known(goal), known(goal).factors(f).powers[0][0]))


def side_of(signs: int) -> int | None:
    """The one strict sign among some, if there is just one."""
    strict = signs & NON_ZERO
    return strict if strict in (NEGATIVE, POSITIVE) else None


def signed(facts: Context, f: Expr, side: int, may_vanish: bool) -> Expr:
    return compare(ZERO, "<=" if may_vanish else "<", f if side == POSITIVE else facts.negated(f))


def threshold(facts: Context, f: Expr, signs: int = NON_NEGATIVE) -> Expr:
    """A formula for the sign of a factor: a bound on a variable, if it can be solved for one."""
    for proxy in proxies(facts, f):
        powers = facts.factors(proxy).powers
        unsigned = [g for g, k in powers if facts.signs(g) not in (NEGATIVE, POSITIVE)]
        if len(unsigned) == 1 and (unsigned[0], 1) in powers and unsigned[0].size <= f.size:
            ratio = facts.signs(proxy / unsigned[0])
            if ratio in (NEGATIVE, POSITIVE):
                return threshold(facts, unsigned[0], sign.times(signs, ratio))
    for x in reversed(variables(f)):
        if bound := solve(facts, facts.polynomials[f], signs, x):
            return bound.formula
    return saying(signs, f)


def by_sides(goal: Goal, prover: Prover) -> Proof | None:
    """`a != b` by one strict inequality, `a == b` by two weak ones."""
    facts, (left, right) = known(goal), goal.claim.args
    if goal.claim.op == "==":
        both = [compare(left, "<=", right), compare(right, "<=", left)]
        return establish(Script(goal, prover), both, "In one direction, {}").finish(by_evidence)
    if goal.claim.op == "!=" and (side := side_of(seen(goal, margin(goal.claim)))):
        ordered = compare(left, "<" if side == POSITIVE else ">", right)
        return establish(Script(goal, prover), [ordered]).finish(by_evidence)
    if goal.claim.op == "!=" and facts.signs(margin(goal.claim)) != NULL:
        return split(goal, prover, compare(left, "==", right))
    return None
