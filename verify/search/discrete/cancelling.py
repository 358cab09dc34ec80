"""Subtract from the claim a multiple of a hypothesis, so that an awkward term cancels.

With the induction hypothesis, the multiple 1 compares differences, and a quotient of sides ratios.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import partial
from typing import NamedTuple

from verify.calculus.ring import combination
from verify.calculus.sign import POSITIVE
from verify.calculus.signs import Context
from verify.kernel.algebra import algebra
from verify.kernel.goal import Goal
from verify.kernel.proof import Proof
from verify.language.expr import ONE, ZERO, Expr, node, walk
from verify.language.logic import compare, margin
from verify.search.discrete.opaque import lemma
from verify.search.prover import Prover, Script
from verify.search.sample import plausible
from verify.search.steps import by_evidence, is_real_atom, known, under

MAX_DEPTH = 5


class Cancellation(NamedTuple):
    """The margin of the claim is `multiple` times that of the hypothesis, plus that of `rest`."""

    hypothesis: Expr
    multiple: Expr
    sign: list[Expr]  # What is needed of the multiple.
    rest: Goal
    then: Cancellation | None = None

    @property
    def goals(self) -> list[Goal]:
        signs = [self.rest.show(sign) for sign in self.sign]
        return [*signs, *(self.then.goals if self.then else [self.rest])]


def _part(facts: Context, e: Expr, atom: Expr) -> Expr:
    """The terms of e that have an atom in their numerator."""
    top, bottom = facts.quotient(e)
    terms = {m: c for m, c in top.items() if atom in walk(m)}
    return combination(terms) / combination(bottom)


def _multiples(goal: Goal, h: Expr, unknowns: Sequence[Expr]) -> Iterator[Expr]:
    facts, new, old = known(goal), margin(goal.claim), margin(h)
    if shared := [x for x in unknowns if x in new.free & old.free]:
        quotients = [(_part(facts, new, x), _part(facts, old, x)) for x in shared]
    elif unknowns:
        return
    else:
        powers = [e for e in walk(facts.simplify(old)) if _grows(e)]
        quotients = [(_part(facts, new, e), _part(facts, old, e)) for e in powers[:3]]
        quotients += [*zip(goal.claim.args, h.args, strict=True), (ONE, ONE)]
    for a, b in quotients:
        if not facts.is_zero(a) and not facts.is_zero(b) and a.kind != "C" != b.kind:
            if (multiple := facts.simplify(a / b)).free.isdisjoint(unknowns):
                yield multiple


def _grows(e: Expr) -> bool:
    return e.op in ("gamma", "exp") or (e.op == "^" and e.args[1].exact is None)


def cancellations(
    goal: Goal, prover: Prover, given: Sequence[Expr], unknowns: Sequence[Expr], depth: int = 0
) -> Iterator[Cancellation]:
    """Ways to use up some `given` hypotheses that leave none of the unknowns in the claim."""
    if not is_real_atom(goal.claim) or goal.claim.op == "!=" or depth >= MAX_DEPTH:
        return
    for h in given:
        if not is_real_atom(h) or h.op == "!=" or (goal.claim.op == "==" and h.op != "=="):
            continue
        prover.spend(400)
        for multiple in dict.fromkeys(_multiples(goal, h, unknowns)):
            prover.spend(600)
            if (first := _cancellation(goal, h, multiple)) is None:
                continue
            others = [other for other in given if other is not h]
            if first.rest.claim.free.isdisjoint(unknowns):
                bare = tuple(f for f in first.rest.hypotheses if f.free.isdisjoint(unknowns))
                yield first._replace(rest=Goal(bare, first.rest.claim))
            elif plausible(first.rest):
                for then in cancellations(first.rest, prover, others, unknowns, depth + 1):
                    yield first._replace(then=then)


def _cancellation(goal: Goal, h: Expr, multiple: Expr) -> Cancellation | None:
    facts, relation = known(goal), goal.claim.op
    sign = [] if h.op == "==" else [compare(multiple, ">=", 0)]
    if relation == h.op == "<" and plausible(goal.show(compare(multiple, ">", 0))):
        sign, relation = [compare(multiple, ">", 0)], "<="
    if multiple.kind == "C" or (sign and not facts.signs(multiple) & POSITIVE):
        return None
    rest = compare(ZERO, relation, facts.simplify(margin(goal.claim) - multiple * margin(h)))
    others = tuple(other for other in goal.hypotheses if other is not h)
    return Cancellation(h, multiple, sign, Goal(others, rest))


def carry_out(goal: Goal, prover: Prover, plan: Cancellation) -> Proof:
    script, rest = Script(goal, prover), plan.rest
    for sign in plan.sign:
        lemma(script, sign, under(rest.hypotheses))
    onward = partial(carry_out, plan=plan.then) if plan.then else None
    note = () if plan.then else ("With that it is enough that {}", rest.claim)
    lemma(script, rest.claim, under(rest.hypotheses, onward), note)
    parts = node("+", node("*", plan.multiple, margin(plan.hypothesis)), margin(rest.claim))
    return script.do(algebra, ONE, compare(ZERO, goal.claim.op, parts)).finish(by_evidence)
