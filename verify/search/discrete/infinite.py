"""Passing to the limit: infinite sums and products, and induction downward from infinity."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from itertools import islice
from typing import NamedTuple

from verify.calculus.expansion import limit
from verify.calculus.ring import combination
from verify.calculus.sign import NON_NEGATIVE
from verify.kernel import logic, series
from verify.kernel.algebra import algebra
from verify.kernel.goal import Goal
from verify.kernel.proof import Proof
from verify.language.expr import ONE, OO, ZERO, Expr, is_infinite, node, substitute, total
from verify.language.logic import compare, conjunction, forall, margin
from verify.search.algebraic.peeling import by_logarithms
from verify.search.discrete.classical import exponential_terms
from verify.search.discrete.comparison import candidates, wanted_bounds, with_candidate
from verify.search.discrete.estimates import Wanted
from verify.search.discrete.induction import eliminate, up_to
from verify.search.discrete.moves import lemma, tidy, unused
from verify.search.discrete.opaque import OPAQUE, involves, opaque_terms, subterms
from verify.search.discrete.ranges import SHIFTING, integer_variables, restated
from verify.search.discrete.summation import closed_form, summed
from verify.search.discrete.unfolding import over
from verify.search.logical.connectives import by_introduction
from verify.search.numerics.sample import plausible
from verify.search.prover import Prover, Script, Tactic
from verify.search.steps import (
    INEQUALITIES,
    by_evidence,
    establish,
    is_bound,
    known,
    only,
    split,
    under,
)

MAX_TRIES = 3


def _finite_limit(goal: Goal, prover: Prover, e: Expr, m: Expr) -> Expr | None:
    prover.spend(1000 + 50 * e.size)
    value = limit(e, m, OO, -1, known(goal)) if m in e.free else e
    return None if value is None or is_infinite(value) else value


class Eventual(NamedTuple):
    """From `start` on a partial sum or product seems to have a bound, which tends to a value."""

    start: Expr
    bound: Expr
    value: Expr
    by: Tactic | None  # What proves the bound, if not the whole strategy.


def _guesses(
    goal: Goal, prover: Prover, wanted: Wanted
) -> Iterator[tuple[int, Expr, Tactic | None]]:
    s, (_, k, low, m) = wanted.s, wanted.s.args
    if value := closed_form(goal, s):
        yield 0, value(m), None
    if wanted.relation == "==":
        return
    for c in candidates(goal, prover, wanted):
        yield c.head, summed(goal, c.bound(m)), partial(with_candidate, c=c)
    if s.op == "sum" and (found := exponential_terms(goal, s)):
        scale, x = found
        bound = node("exp", x)
        if wanted.relation == ">=":
            bound = bound * (1 - x ** (m + 1) / node("factorial", m + 1))
        if wanted.relation == ">=" or low.exact is not None:
            bound -= node("sum", x**k / node("factorial", k), k, ZERO, low - 1)
        yield 0, scale * bound, None


def _eventual(goal: Goal, prover: Prover, wanted: Wanted) -> Iterator[Eventual]:
    low, m = wanted.s.args[2:]
    for head, bound, by in _guesses(goal.given(compare(low, "<=", m)), prover, wanted):
        if (value := _finite_limit(goal, prover, bound, m)) is not None:
            yield Eventual(low + head, bound, value, by)


def _vanishing_base(goal: Goal, prover: Prover, s: Expr) -> Proof | None:
    """A power r^k has a limit of its own kind at r = 0, so that case is set apart."""
    for e in subterms(["^"], s.args[0]):
        base, exponent = e.args
        if s.args[1] in exponent.free - base.free and known(goal).signs(base) == NON_NEGATIVE:
            return split(goal, prover, compare(base, ">", 0))
    return None


def _is_series(s: Expr) -> bool:
    return s.op in ("sum", "prod") and s.args[3] is OO and s.args[2].kind == "Z"


def is_convergence(goal: Goal) -> bool:
    return goal.claim.op == "converges" and _is_series(goal.claim.args[0])


def by_convergence(goal: Goal, prover: Prover) -> Proof | None:
    (s,) = goal.claim.args
    if proof := _vanishing_base(goal, prover, s):
        return proof
    m = unused(goal, "m", "Z", s)
    for found in islice(
        _eventual(goal, prover, Wanted(series.sizes(s, m), False, "<=")), MAX_TRIES
    ):
        if proof := prover.attempt(partial(_converge, m=m, found=found), goal, 0.7):
            return proof
    return None


def _converge(goal: Goal, prover: Prover, m: Expr, found: Eventual) -> Proof:
    note = ("{} converges absolutely", *goal.claim.args)
    script = Script(goal, prover).do(series.convergent, m, found.start, found.bound, note=note)
    return script.finish(found.by)


def by_partial_sums(goal: Goal, prover: Prover) -> Proof | None:
    """What holds of every partial sum or product holds, weakly, of their limit."""
    for s in subterms(("sum", "prod"), goal.claim):
        if not _is_series(s) or s.kind == "C":
            continue
        if proof := _vanishing_base(goal, prover, s):
            return proof
        part = over(s, s.args[2], unused(goal, "m", "Z"))
        for relation in ("==", *(w.relation for w in wanted_bounds(goal, s) if not w.modulus)):
            wanted = Wanted(part, False, relation)
            guesses = _eventual(goal, prover, wanted)
            good = (
                e for e in guesses if plausible(goal.show(substitute(goal.claim, {s: e.value})))
            )
            for found in islice(good, MAX_TRIES):
                if proof := prover.attempt(
                    partial(_pass, s=s, wanted=wanted, found=found), goal, 0.7
                ):
                    return proof
    return None


def _pass(goal: Goal, prover: Prover, s: Expr, wanted: Wanted, found: Eventual) -> Proof:
    m, bounded = wanted.s.args[3], compare(wanted.s, wanted.relation, found.bound)
    by = found.by and only(bounded, found.by)
    note = ("Let {} tend to infinity in {}", m, tidy(bounded))
    script = Script(goal, prover)
    script.do(series.to_limit, s, m, found.start, wanted.relation, found.bound, by=by, note=note)
    return eliminate(script, [e for e in opaque_terms(script.goal) if e is not s])


def by_descent(goal: Goal, prover: Prover) -> Proof | None:
    """The margin falls as n grows, by an elementary step, toward a limit that is not negative."""
    if goal.claim.op not in INEQUALITIES or involves(goal.claim, *OPAQUE):
        return None
    facts, excess = known(goal), margin(goal.claim)
    for n in integer_variables(*subterms(SHIFTING, goal.claim)):
        prover.spend(200 * excess.size)
        fall = combination(facts.summands(excess - substitute(excess, {n: n + 1})))
        falls = compare(ZERO, goal.claim.op, fall)
        if any(n in e.free for e in subterms(SHIFTING, fall)) or not plausible(goal.show(falls)):
            continue
        m = unused(goal, "m", "Z")
        later = substitute(excess, {n: m})
        if (value := _finite_limit(goal, prover, later, m)) is None or not plausible(
            goal.show(compare(value, ">=", 0))
        ):
            continue
        return _descend(goal, prover, n, m, falls)
    factorials = subterms(("factorial", "binomial", "gamma"), goal.claim)
    if integer_variables(*factorials) and not restated(goal, prover):
        return by_logarithms(goal, prover)  # A ratio of terms becomes a difference.
    return None


def _descend(goal: Goal, prover: Prover, n: Expr, m: Expr, falls: Expr) -> Proof:
    script, excess = Script(goal, prover), margin(goal.claim)
    kept = [h for h in goal.hypotheses if n not in h.free or (is_bound(h, n) and h.args[1] is n)]
    domain = conjunction(h for h in kept if n in h.free)
    always = forall([n], domain, falls)
    others = [h for h in kept if n not in h.free]
    lemma(
        script,
        always,
        under(others, by_introduction),
        ("The difference falls as {} grows: {}", n, falls),
    )
    later, following = substitute(excess, {n: m}), substitute(excess, {n: n + 1})

    def aid(inner: Script, index: Expr) -> None:
        inner.do(logic.use, always, [index - 1])

    def below(tail: Goal, prover: Prover) -> Proof | None:
        if tail.claim is not compare(later, "<=", following):
            return None
        j, inner = unused(tail, "j", "Z"), Script(tail, prover)
        up_to(inner, j, n + 1, m, substitute(tail.claim, {m: j}), "", aid)
        return inner.finish(by_evidence)

    note = ("So it is at least its limit",)
    script.do(series.to_limit, following, m, n + 1, ">=", later, by=below, note=note)
    value = script.goal.hypotheses[-1].args[0]
    script.do(logic.use, always, [n])
    establish(script, [compare(value, ">=", 0)], "The limit has {}")
    parts = total([margin(falls), following - value, value])
    return script.do(algebra, ONE, compare(ZERO, goal.claim.op, parts)).finish(by_evidence)
