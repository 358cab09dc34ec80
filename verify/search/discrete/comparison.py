"""Bounds on a sum or product: by its count, by an integral, by a tail that telescopes, termwise."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

from flint import fmpq

from verify.calculus.derivative import derivative
from verify.calculus.domain import defined
from verify.calculus.sign import NEGATIVE, NON_ZERO, POSITIVE
from verify.kernel import sums
from verify.kernel.algebra import algebra
from verify.kernel.derivative import rises
from verify.kernel.goal import Goal
from verify.kernel.proof import Proof
from verify.language.expr import (
    HALF,
    ONE,
    ZERO,
    Expr,
    node,
    num,
    product,
    substitute,
    total,
    var,
    walk,
)
from verify.language.logic import compare, conjunction, conjuncts, margin
from verify.search.discrete import suppositions
from verify.search.discrete.induction import eliminate, up_to
from verify.search.discrete.opaque import apart_from, involves, lemma, opaque_terms, seems, unused
from verify.search.discrete.primitives import antiderivative, ratio
from verify.search.discrete.ranges import integer_variables, loosened
from verify.search.discrete.summation import Terms, closed_form, coefficient, general_term
from verify.search.discrete.unfolding import aggregates, over, term_at, write_out
from verify.search.factoring import seen
from verify.search.prover import Prover, Script
from verify.search.sample import plausible
from verify.search.steps import INEQUALITIES, by_evidence, is_real_atom, known, under

HEADS = ((0, 1), (0, 1, 2, 4, 8, 16), (0, 1, 2, 4, 8, 16, 32, 64, 128))  # By effort.
_SCALES = tuple(
    num(fmpq(*c)) for c in ((1, 4), (1, 2), (1, 1), (9, 8), (3, 2), (2, 1), (4, 1), (16, 1))
)


class Estimate(NamedTuple):
    """If each term meets the premise, those from `low` to `high` are bounded by `bound(low, high)`."""

    premise: Expr
    bound: Callable[[Expr, Expr], Expr]
    words: str
    integral: tuple[Expr, Expr] | None = None  # A primitive, and where its unit interval starts.


class Wanted(NamedTuple):
    """A bound on one side of a sum or product, or of its modulus."""

    s: Expr
    modulus: bool
    relation: str

    def of(self, e: Expr) -> Expr:
        return node("abs", e) if self.modulus else e


def _wanted(goal: Goal, s: Expr) -> Iterator[Wanted]:
    for modulus in (True, False):
        subject = node("abs", s) if modulus else s
        changed = (
            substitute(margin(goal.claim), {subject: (x := var("?"))})
            if subject.kind != "C"
            else ZERO
        )
        if x in changed.free if subject.kind != "C" else False:
            slope = substitute(derivative(changed, x), {x: subject})
            signs = known(goal).signs(slope) & NON_ZERO
            signs = seen(goal, slope) & NON_ZERO if signs == NON_ZERO else signs
            if signs in (NEGATIVE, POSITIVE):
                yield Wanted(s, modulus, "<=" if signs == NEGATIVE else ">=")
            return


def _constants(goal: Goal, wanted: Wanted, terms: Terms) -> Iterator[Expr]:
    """What each term might be compared with."""
    s, value = wanted.s, wanted.of(terms.term)
    yield ZERO if s.op == "sum" else ONE
    if not involves(s, "apply"):
        yield from (wanted.of(term_at(s, end)) for end in s.args[2:])
    values = known(terms.goal).enclosure(value)
    if abs(end := values.hi if wanted.relation == "<=" else values.lo) < 2**20 and end.bits() < 20:
        yield num(end.fmpq())
    if s.op == "sum" and (line := coefficient(goal, wanted.of(s))) and not aggregates(*line):
        yield known(goal).simplify(-line[1] / line[0] / (s.args[3] - s.args[2] + 1))


def _majorants(goal: Goal, prover: Prover, wanted: Wanted, terms: Terms) -> Iterator[Expr]:
    """Terms that the suppositions put on the wanted side of the general term."""
    value = wanted.of(terms.term)
    inner = Goal(goal.hypotheses, compare(value, "<=", 0)).given(*terms.goal.hypotheses)
    atoms = [e for e in walk(value) if e.op in ("apply", "abs", "^") and involves(e, "apply")]
    for instance in suppositions.instances(inner, prover):
        for h in filter(is_real_atom, conjuncts(instance.body)):
            for atom in reversed(atoms):
                if atom.kind != "C" and (line := coefficient(inner.show(h), atom)):
                    yield known(inner).simplify(substitute(value, {atom: -line[1] / line[0]}))
    if wanted.modulus:
        yield value


def _termwise(goal: Goal, prover: Prover, wanted: Wanted, terms: Terms) -> Iterator[Estimate]:
    s, k, value = wanted.s, terms.k, wanted.of(terms.term)
    for c in dict.fromkeys(_constants(goal, wanted, terms)):

        def repeated(low: Expr, high: Expr, c: Expr = c) -> Expr:
            return c * (high - low + 1) if s.op == "sum" else c ** (high - low + 1)

        yield Estimate(compare(value, wanted.relation, c), repeated, "Term by term, {}")
    for u in dict.fromkeys(_majorants(goal, prover, wanted, terms)):
        yield Estimate(
            compare(value, wanted.relation, u), partial(node, s.op, u, k), "Term by term, {}"
        )


def _telescoping(wanted: Wanted, terms: Terms, primitive: Expr, words: str) -> Estimate:
    def bound(low: Expr, high: Expr) -> Expr:
        return substitute(primitive, {terms.k: high + 1}) - substitute(primitive, {terms.k: low})

    return Estimate(
        compare(wanted.of(terms.term), wanted.relation, bound(terms.k, terms.k)), bound, words
    )


def _of_sum(wanted: Wanted, terms: Terms) -> Iterator[Estimate]:
    facts, k, term = known(terms.goal), terms.k, terms.term
    if wanted.modulus or involves(term, "apply", "sum", "prod"):
        return
    if (integral := antiderivative(facts, term, k)) is not None:
        words = "By comparison with an integral, {}"
        for start in (k - 1, k):
            estimate = _telescoping(wanted, terms, substitute(integral, {k: start}), words)
            yield estimate._replace(integral=(integral, start))
        yield _telescoping(wanted, terms, loosened(integral, {k: k - HALF}), words)  # Midpoints.
        yield _telescoping(wanted, terms, integral - term / 2, words)  # Trapezoids.
    words = "By a bound that telescopes, {}"
    yield _telescoping(wanted, terms, term / (ratio(facts, term, k) - 1), words)
    for unit in (-term, -k * term, (k - 1) * term, term):
        yield from (_telescoping(wanted, terms, c * unit, words) for c in _SCALES)


def _of_product(wanted: Wanted, terms: Terms) -> Iterator[Estimate]:
    value, k = wanted.of(terms.term), terms.k
    excess = partial(node, "sum", known(terms.goal).simplify(value - 1), k)
    if wanted.relation == "<=":
        premise = compare(value, "<=", node("exp", value - 1))
        yield Estimate(premise, lambda *ends: node("exp", excess(*ends)), "As 1 + x <= exp(x), {}")
    else:
        for side in ("<=", ">="):
            words = "By Weierstrass's product inequality, {}"
            yield Estimate(compare(value, side, 1), lambda *ends: 1 + excess(*ends), words)


def _bound(wanted: Wanted, estimate: Estimate, head: int, high: Expr) -> Expr:
    """The first few terms are kept as they are."""
    s, low = wanted.s, wanted.s.args[2]
    parts = [
        *(wanted.of(term_at(s, low + j)) for j in range(head)),
        estimate.bound(low + head, high),
    ]
    return total(parts) if s.op == "sum" else product(parts)


def _promising(
    goal: Goal, prover: Prover, wanted: Wanted, terms: Terms, estimate: Estimate, head: int
) -> bool:
    s, (low, high) = wanted.s, wanted.s.args[2:]
    inner = terms.goal.given(compare(low + head, "<=", terms.k)).show(estimate.premise)
    prover.spend(300 + 10 * estimate.premise.size)
    if involves(estimate.premise, "apply"):
        inner = Goal(goal.hypotheses, estimate.premise).given(*inner.hypotheses)
        if not seems(suppositions.instantiated(inner, prover)):
            return False
    elif not plausible(inner) or not plausible(inner.show(defined(estimate.premise))):
        return False
    prover.spend(300 + 10 * head * s.size)
    bound = _bound(wanted, estimate, head, high)
    values = {e: value(high) for e in aggregates(bound) if (value := closed_form(goal, e))}
    claim = substitute(goal.claim, {wanted.of(s): substitute(bound, values)})
    plain = Goal(terms.goal.hypotheses[:-2], claim).given(compare(low + head - 1, "<=", high))
    return plausible(plain.show(defined(claim))) and plausible(plain)


def _by_mean_value(
    goal: Goal, prover: Prover, integral: Expr, k: Expr, start: Expr, term: Expr, sign: int
) -> Proof:
    """A term that is on one side of the integrand on a unit interval is so of the integral."""
    t = unused(goal, "t", "R")
    excess = sign * (loosened(integral, {k: t}) - t * term)
    script = Script(goal, prover).do(rises, t, excess, start, start + 1, "<=")
    return script.do(algebra, ONE, script.goal.hypotheses[-1]).finish(by_evidence)


def _estimate(
    goal: Goal, prover: Prover, wanted: Wanted, terms: Terms, estimate: Estimate, head: int
) -> Proof:
    script, s, (low, high) = Script(goal, prover), wanted.s, wanted.s.args[2:]
    m = unused(goal, "j", "Z", terms.k)
    partial_result = wanted.of(over(s, low, m))
    formula = compare(partial_result, wanted.relation, _bound(wanted, estimate, head, m))
    if s.op == "prod" and not wanted.modulus:
        formula = conjunction([compare(partial_result, ">=", 0), formula])
        if wanted.relation == ">=" and estimate.premise.args[1] is ONE:
            formula = conjunction(
                [
                    formula,
                    compare(
                        partial_result, "<=", product(term_at(s, low + j) for j in range(head))
                    ),
                ]
            )
        elif wanted.relation == ">=" and estimate.premise.args[0] is ONE:
            formula = conjunction(
                [
                    formula,
                    compare(
                        partial_result, ">=", product(term_at(s, low + j) for j in range(head))
                    ),
                ]
            )

    def aid(inner: Script, index: Expr) -> None:
        premise = substitute(estimate.premise, {terms.k: index})
        plain = [h for h in inner.goal.hypotheses if h.op == "forall" or not aggregates(h)]
        by = None
        if estimate.integral:
            integral, start = estimate.integral
            by = partial(
                _by_mean_value,
                integral=integral,
                k=terms.k,
                start=substitute(start, {terms.k: index}),
                term=term_at(s, index),
                sign=1 if wanted.relation == "<=" else -1,
            )
        lemma(inner, premise, under(plain, by), ("The new term has {}", premise))

    up_to(script, m, known(goal).simplify(low + head - 1), high, formula, estimate.words, aid)
    return eliminate(script, [e for e in opaque_terms(script.goal) if e is not s])


def by_comparison(goal: Goal, prover: Prover) -> Proof | None:
    if goal.claim.op not in INEQUALITIES or prover.nested(by_comparison) > 3:
        return None
    for s in aggregates(goal.claim):
        for wanted in _wanted(goal, s) if s.args[2].kind == s.args[3].kind == "Z" else ():
            terms = general_term(goal, s)
            prover.spend(3000 + 200 * s.size)
            special = _of_sum if s.op == "sum" else _of_product
            estimates = [*_termwise(goal, prover, wanted, terms), *special(wanted, terms)]
            tries = 2 + prover.effort
            for head in HEADS[min(prover.effort, 2)]:
                for estimate in estimates:
                    if tries and _promising(goal, prover, wanted, terms, estimate, head):
                        by = partial(
                            _estimate, wanted=wanted, terms=terms, estimate=estimate, head=head
                        )
                        enough = compare(s.args[2] + (head - 1), "<=", s.args[3])
                        if proof := prover.attempt(
                            partial(apart_from, formula=enough, by=by), goal, 0.7
                        ):
                            return proof
                        tries -= 1
    return None


def by_one_term(goal: Goal, prover: Prover) -> Proof | None:
    """A sum of terms that are not negative is at least any one of them."""
    if goal.claim.op not in INEQUALITIES or prover.nested(by_one_term) > 1:
        return None
    for s in (e for e in aggregates(goal.claim) if e.op == "sum" and e.kind != "C"):
        low, high = s.args[2:]
        for j in dict.fromkeys([high, *integer_variables(goal.claim)]):
            inside = conjunction([compare(low, "<=", j), compare(j, "<=", high)])
            if j.kind != "Z" or Wanted(s, False, ">=") not in _wanted(goal, s):
                continue
            prover.spend(2000)
            reduced = goal.show(substitute(goal.claim, {s: term_at(s, j)}))
            if known(goal).holds(inside) and seems(suppositions.instantiated(reduced, prover)):
                script = Script(goal, prover).do(
                    sums.separate, s, j, note=("Keep the term at {}", j)
                )
                script.do(sums.separate, over(s, low, j), j - 1)
                write_out(script)
                return script.finish()
    return None
