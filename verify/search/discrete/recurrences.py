"""Choosing an induction, and the tactic for goals about unknown functions."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from verify.calculus.sign import NEGATIVE
from verify.kernel import integer
from verify.kernel.goal import Goal
from verify.kernel.proof import Proof
from verify.language.expr import Expr, is_infinite, substitute, walk
from verify.language.logic import margin
from verify.search.discrete.cancelling import essence
from verify.search.discrete.induction import Guide, Plan, conclude, eliminate, induct
from verify.search.discrete.invariants import recurrences, strengthen
from verify.search.discrete.opaque import OPAQUE, involves, opaque_terms, particular, subterms
from verify.search.discrete.ranges import ends, integer_variables, restated, span
from verify.search.discrete.summation import rescale, rescales
from verify.search.discrete.suppositions import add, instances
from verify.search.discrete.unfolding import aggregates, offset
from verify.search.logical.instances import cited_instances
from verify.search.numerics.sample import plausible
from verify.search.prover import Prover, Script, Stuck
from verify.search.steps import keep, known

_DISCRETE = (*OPAQUE, "factorial", "binomial")
_COUNTERS = (*_DISCRETE, "gamma", "lgamma", "digamma", "sin", "cos", "sinh", "cosh")


def by_suppositions(goal: Goal, prover: Prover) -> Proof | None:
    """Use what is supposed of the unknown terms that occur, and nothing else about them."""
    if not involves(goal.claim, "apply"):
        plain = [h for h in goal.hypotheses if not involves(h, "apply")]
        if len(plain) < len(goal.hypotheses) and plausible(Goal(tuple(plain), goal.claim)):
            return keep(Script(goal, prover), plain).finish()
    if not any(involves(term, "apply") for term in opaque_terms(goal)):
        return None
    for reach in range(1 + min(prover.effort, 2)):
        if proof := prover.attempt(partial(conclude, reach=reach), goal, 0.7):
            return proof
    return None


def by_cited_facts(goal: Goal, prover: Prover) -> Proof | None:
    """Add what the author's lemmas say of the unknown terms, and finish as for suppositions."""
    script, plain = Script(goal, prover), Goal(tuple(particular(goal)), goal.claim)
    about = involves(goal.claim, "apply") and prover.lemmas and prover.nested(by_cited_facts) == 1
    for instance in cited_instances(plain, prover) if about else ():
        varying = any(call.free for call in subterms(["apply"], instance.formula))
        if varying and instance.formula not in goal.hypotheses:
            instance.add(script)
    if script.goal == goal:
        return None
    strengthen(script)
    return script.finish(conclude)


def unless_guided(goal: Goal, prover: Prover) -> None:
    """Give up on unknown terms, in which other tactics see only atoms, unless there are lemmas."""
    if involves(goal.claim, "apply") and not prover.lemmas:
        raise Stuck


def by_invariants(goal: Goal, prover: Prover) -> Proof | None:
    if prover.nested(by_invariants) > 1 or not opaque_terms(goal):
        return None
    for reach in range(1 + (prover.effort > 0 and involves(goal.claim, "apply"))):
        script = Script(goal, prover)
        strengthen(script, reach)
        if script.goal.hypotheses != goal.hypotheses:
            return script.finish(partial(conclude, reach=reach))
    return None


def _counts(goal: Goal, n: Expr) -> bool:
    """Whether the claim has terms that unfold as n falls, and no sum that does not."""
    wholes = [s for s in subterms(("sum", "prod"), goal.claim) if n in s.free]
    for s in wholes:
        limits = s.args[2:]
        if any(
            is_infinite(e) or offset(goal, e, substitute(e, {n: n + 1})) is None for e in limits
        ):
            return False
        if n in s.args[0].free - {s.args[1]} and not rescales(goal, s, substitute(s, {n: n + 1})):
            return False
    assumed = (h for h in particular(goal) if not involves(h, "apply"))
    return _unfolds(goal.claim, n) and not any(_unfolds(h, n) for h in assumed)


def _unfolds(formula: Expr, n: Expr) -> bool:
    exponents = [e.args[1] for e in subterms(["^"], formula)]
    return any(n in e.free for e in (*exponents, *subterms(_COUNTERS, formula)))


def _prepare(script: Script, _: Expr) -> None:
    rescale(script)
    strengthen(script)


def plans(goal: Goal, n: Expr, effort: int) -> Iterator[Plan]:
    parts = walk(goal.claim, closed=())
    names = {e.name for e in parts if e.op == "apply"}
    orders = [r.order for r in recurrences(goal) if r.lowest.name in names]
    bases = [e.args[0] for e in parts if e.op == "^" and e.args[1].free and e.kind != "C"]
    alternates = any(known(goal).signs(base) & NEGATIVE for base in bases)
    for low in ends(goal, n, lower=True)[:1]:
        plan = Plan(n, low, aid=_prepare, patient=True)
        for stride in dict.fromkeys([max(orders, default=1), 1, 1 + alternates]):
            yield replace(plan, stride=stride)
        for count in subterms(["binomial"], goal.claim):
            if count.args[0] is n and count.args[1].op == "var" and count.args[1].kind == "Z":
                yield replace(plan, partner=count.args[1])


def induct_on(goal: Goal, prover: Prover, n: Expr, guide: Guide | None = None) -> Proof | None:
    for plan in plans(goal, n, prover.effort):
        if proof := prover.attempt(partial(induct, plan=replace(plan, guide=guide)), goal, 0.7):
            return proof
    return None


def by_unfolding(goal: Goal, prover: Prover) -> Proof | None:
    """For sums, products, sequences and factorials, induction is the first thing to try."""
    if not involves(goal.claim, *_DISCRETE) or restated(goal, prover):
        return None
    if not involves(goal.claim, *OPAQUE):
        _, deciding = essence(known(goal), margin(goal.claim))
        if not involves(deciding, "gamma", "binomial"):  # The factorials are a common factor.
            return None
    return _by_any_induction(goal, prover)


def by_induction(goal: Goal, prover: Prover) -> Proof | None:
    """Induction for powers and the like."""
    if involves(goal.claim, *_DISCRETE) or restated(goal, prover):
        return None
    return _by_any_induction(goal, prover)


def _by_any_induction(goal: Goal, prover: Prover) -> Proof | None:
    if prover.nested(by_induction) + prover.nested(by_unfolding) > 2:
        return None
    for n in integer_variables(goal.claim):
        few = (found := span(goal, n)) is not None and found[1] <= 16
        if _counts(goal, n) and not few and (proof := induct_on(goal, prover, n)):
            return proof
    return None


def by_course_of_values(goal: Goal, prover: Prover) -> Proof | None:
    """If a supposition bounds a term by a sum of earlier ones, assume the claim for them all."""
    bodies = [h.args[1] for h in goal.hypotheses if h.op == "forall"]
    if prover.nested(by_course_of_values) > 1 or not aggregates(*bodies):
        return None
    for n in integer_variables(*subterms(["apply"], goal.claim)):
        for low in ends(goal, n, lower=True)[:1]:
            found = instances(goal, prover)
            note = ("By induction on {}, assume the claim for all smaller values", n)
            script = Script(goal, prover).do(integer.induct, [n], n - low, note=note)
            add(script, found)
            return eliminate(script, aggregates(*particular(script.goal)))
    return None
