"""A power b^n against its exponential and its linear bound, as in (1 + u)^n <= exp(n*u)."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from verify.calculus.domain import defined
from verify.calculus.sign import NON_NEGATIVE
from verify.kernel.goal import Goal
from verify.kernel.proof import Proof
from verify.language.expr import Expr, node, substitute
from verify.language.logic import compare, conjunction, margin
from verify.language.printer import show
from verify.search.discrete.comparison import wanted_bounds
from verify.search.discrete.induction import finish
from verify.search.discrete.moves import abbreviate, apart_from, unused
from verify.search.discrete.opaque import OPAQUE, involves, subterms
from verify.search.logical.instances import textbook_instance
from verify.search.numerics.sample import plausible
from verify.search.prover import Prover, Script
from verify.search.steps import establish, keep, known


def _bounds(goal: Goal, power: Expr) -> Iterator[Expr]:
    """By 1 - 1/b <= log(b) <= b - 1, and by Bernoulli's inequality."""
    (base, n), simplify = power.args, known(goal).simplify
    yield node("exp", simplify(n * (base - 1)))
    yield 1 + simplify(n * (base - 1))
    yield 1 / (1 - simplify(n * (base - 1)))
    yield node("exp", simplify(n * (1 - 1 / base)))


def by_compounding(goal: Goal, prover: Prover) -> Proof | None:
    """Put in a bound for a power whose base and exponent both vary, if the claim survives it."""
    if involves(goal.claim, *OPAQUE) or prover.nested(by_compounding) > 1 or not prover.textbook:
        return None
    for power in subterms(["^"], goal.claim):
        base, n = power.args
        if power.kind == "C" or not (base.free and n.free):
            continue
        for wanted in wanted_bounds(goal, power):
            for bound in _bounds(goal, power) if not wanted.modulus else ():
                prover.spend(400)
                estimate = compare(power, wanted.relation, bound)
                weaker = substitute(goal.claim, {power: bound})
                likely = plausible(goal.show(conjunction([defined(bound), estimate, weaker])))
                if likely and weaker.args[0] is not weaker.args[1]:
                    return _put_in(goal, prover, power, estimate)
    return None


def _put_in(goal: Goal, prover: Prover, power: Expr, estimate: Expr) -> Proof:
    if known(goal).signs(power.args[0]) == NON_NEGATIVE:
        by = partial(_put_in, power=power, estimate=estimate)
        return apart_from(goal, prover, compare(power.args[0], ">", 0), by)
    script, x = Script(goal, prover), unused(goal, f"({show(power)})", "R")
    for instance in textbook_instance(goal, "power", *power.args):
        if known(goal).is_zero(margin(instance.formula) - margin(estimate)):
            instance.add(script)
    keep(establish(script, [estimate], "First, {}"), [*goal.hypotheses, estimate])
    abbreviate(script, power, x)
    return script.finish(partial(finish, given=script.goal.hypotheses[-1:], unknowns=[x]))
