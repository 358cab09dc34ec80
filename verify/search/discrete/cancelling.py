"""Subtract from the claim a multiple of a hypothesis, so that an awkward term cancels.

With the induction hypothesis, the multiple 1 compares differences, and a quotient of sides ratios.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import partial
from typing import NamedTuple

from verify.calculus.ring import combination
from verify.calculus.sign import NEGATIVE, POSITIVE
from verify.calculus.signs import Context
from verify.kernel.algebra import algebra
from verify.kernel.goal import Goal
from verify.kernel.proof import Proof
from verify.language.expr import ONE, ZERO, Expr, node, num, product, substitute, walk
from verify.language.logic import compare, margin
from verify.search.algebraic.peeling import by_sign_of_coefficient
from verify.search.discrete.moves import lemma, tidy
from verify.search.numerics.isolate import roots
from verify.search.numerics.sample import plausible
from verify.search.prover import Prover, Script
from verify.search.steps import by_evidence, establish, is_real_atom, known, under

MAX_DEPTH = 5


class Cancellation(NamedTuple):
    """In margins, the claim is `multiple` times the hypothesis plus `scale` times the rest."""

    hypothesis: Expr
    multiple: Expr
    sign: list[Expr]  # What is needed of the multiple.
    scale: Expr  # Evidently positive.
    rest: Goal
    then: Cancellation | None = None

    @property
    def goals(self) -> list[Goal]:
        signs = [self.rest.show(sign) for sign in self.sign]
        return [*signs, *(self.then.goals if self.then else [self.rest])]


def _growing(e: Expr) -> list[Expr]:
    """The factorials and exponentials in a normal form."""
    parts = (part for part in walk(e) if part.free)
    return [p for p in parts if p.op in ("gamma", "exp") or (p.op == "^" and p.args[1].free)]


def _part(facts: Context, e: Expr, atom: Expr) -> Expr:
    """The terms of e that have an atom in their numerator."""
    top, bottom = facts.quotient(e)
    return combination({m: c for m, c in top.items() if atom in walk(m)}) / combination(bottom)


def _multiples(goal: Goal, h: Expr, unknowns: Sequence[Expr]) -> Iterator[Expr]:
    facts, new, old = known(goal), margin(goal.claim), margin(h)
    if not new.free.isdisjoint(unknowns):
        shared = [x for x in unknowns if x in new.free & old.free]
        quotients = [(_part(facts, new, x), _part(facts, old, x)) for x in shared]
    elif unknowns:
        quotients = [(ONE, ONE)]
    else:
        powers = _growing(facts.simplify(old))[:3]
        quotients = [(_part(facts, new, e), _part(facts, old, e)) for e in powers]
        sides = zip(goal.claim.args, h.args, strict=True) if powers else ()
        quotients += [*sides, (ONE, ONE)]
    ratios = (a / b for a, b in quotients if not facts.is_zero(a) and not facts.is_zero(b))
    yield from (r for r in map(facts.simplify, ratios) if r.free.isdisjoint(unknowns))


def cancellations(
    goal: Goal, prover: Prover, given: Sequence[Expr], unknowns: Sequence[Expr], depth: int = 0
) -> Iterator[Cancellation]:
    """Ways to use up some `given` hypotheses that leave none of the unknowns in the claim.

    Without unknowns, what is left must have fewer factorials and exponentials than the claim.
    """
    if not is_real_atom(goal.claim) or goal.claim.op == "!=" or depth >= MAX_DEPTH:
        return
    most = len(_growing(known(goal).simplify(margin(goal.claim))))
    seen: set[Expr] = set()
    for h in given:
        if not is_real_atom(h) or h.op == "!=" or (goal.claim.op == "==" and h.op != "=="):
            continue
        prover.spend(200)
        for multiple in dict.fromkeys(_multiples(goal, h, unknowns)):
            prover.spend(600)
            if (
                way := _cancellation(goal, h, multiple, unknowns)
            ) is None or way.rest.claim in seen:
                continue
            seen.add(claim := way.rest.claim)
            if not claim.free.isdisjoint(unknowns):
                others = [other for other in given if other is not h]
                if plausible(way.rest):
                    onward = cancellations(way.rest, prover, others, unknowns, depth + 1)
                    yield from (way._replace(then=then) for then in onward)
            elif unknowns or len(_growing(claim)) < max(most, 1):
                bare = (f for f in way.rest.hypotheses if f.free.isdisjoint(unknowns))
                yield way._replace(rest=Goal(tuple(f for f in bare if f not in given), claim))


def _cancellation(
    goal: Goal, h: Expr, multiple: Expr, unknowns: Sequence[Expr]
) -> Cancellation | None:
    facts, relation = known(goal), goal.claim.op
    sign = [] if h.op == "==" else [compare(multiple, ">=", 0)]
    if multiple.kind == "C" or (sign and not facts.signs(multiple) & POSITIVE):
        return None
    if relation == h.op == "<" and plausible(goal.show(compare(multiple, ">", 0))):
        sign, relation = [compare(multiple, ">", 0)], "<="
    others = tuple(other for other in goal.hypotheses if other is not h)
    remainder = margin(goal.claim) - multiple * margin(h)
    present = [x for x in unknowns if x in goal.claim.free]
    gone = [x for x in present if x not in facts.simplify(remainder).free]
    if present and not gone:
        return None
    for x in gone:  # Keep the claim as it was written.
        for root in roots(x, *h.args) if x.kind == "R" else ():
            written = node(relation, *substitute(goal.claim, {x: root.at}).args)
            if facts.is_zero(margin(written) - remainder):
                return Cancellation(h, multiple, sign, ONE, Goal(others, written))
    scale, rest = essence(facts, remainder)
    top, bottom = facts.quotient(rest)
    sides = by_sign_of_coefficient(top) if bottom == {ONE: 1} else (ZERO, rest)
    return Cancellation(h, multiple, sign, scale, Goal(others, node(relation, *sides)))


def essence(facts: Context, e: Expr) -> tuple[Expr, Expr]:
    """A term as its evidently positive factors, and what decides its sign."""
    constant, powers = facts.factors(e)
    signed = [(f, k) for f, k in powers if facts.signs(f) in (POSITIVE, NEGATIVE)]
    scale = product((f if facts.signs(f) == POSITIVE else -f) ** k for f, k in signed)
    scale = num(abs(constant)) * scale if constant else ONE
    return scale, facts.simplify(e / scale)


def carry_out(goal: Goal, prover: Prover, way: Cancellation) -> Proof:
    script, rest = Script(goal, prover), way.rest
    for sign in way.sign:
        lemma(script, sign, under(rest.hypotheses))
    establish(script, [compare(way.scale, ">", 0)] if way.scale.free else [])
    onward = partial(carry_out, way=way.then) if way.then else None
    evident = way.then or known(rest).holds(rest.claim)
    note = () if evident else ("It is then enough that {}", tidy(rest.claim))
    lemma(script, rest.claim, under(rest.hypotheses, onward), note)
    parts = [(way.multiple, way.hypothesis), (way.scale, rest.claim)]
    both = node("+", *(node("*", factor, margin(formula)) for factor, formula in parts))
    script.do(algebra, ONE, compare(ZERO, goal.claim.op, both), by=by_evidence)
    return script.finish(by_evidence)
