"""Guesses at bounds on a sum or product, each of which rests on a bound on the general term."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

from flint import fmpq

from verify.kernel.goal import Goal
from verify.language.expr import HALF, ONE, ZERO, Expr, node, num, substitute, walk
from verify.language.logic import compare, conjuncts
from verify.search.discrete.opaque import OPAQUE, involves, subterms
from verify.search.discrete.primitives import antiderivative, ratio
from verify.search.discrete.ranges import loosened
from verify.search.discrete.summation import Terms, coefficient
from verify.search.discrete.suppositions import instances
from verify.search.discrete.unfolding import aggregates, term_at
from verify.search.prover import Prover
from verify.search.steps import is_real_atom, known

_SCALES = tuple(num(fmpq(eighths, 8)) for eighths in (2, 4, 8, 9, 12, 16, 32, 128))


class Wanted(NamedTuple):
    """A bound on one side of a sum or product, or of its modulus."""

    s: Expr
    modulus: bool
    relation: str

    def of(self, e: Expr) -> Expr:
        return node("abs", e) if self.modulus else e


class Estimate(NamedTuple):
    """If each term meets the premise, those from a to b are together bounded by `bound(a, b)`."""

    premise: Expr
    bound: Callable[[Expr, Expr], Expr]
    words: str = "Term by term, {}"
    integral: tuple[Expr, Expr] | None = None  # A primitive, and where its unit interval starts.
    trend: str = ""  # How the partial products move, where the induction needs to know.


def estimates(goal: Goal, prover: Prover, wanted: Wanted, terms: Terms) -> Iterator[Estimate]:
    """The crudest come first."""
    s, value = wanted.s, wanted.of(terms.term)
    for c in dict.fromkeys(_constants(wanted, terms)):
        yield Estimate(compare(value, wanted.relation, c), partial(_repeated, s.op, c))
    for u in dict.fromkeys(_majorants(goal, prover, wanted, terms)):
        yield Estimate(compare(value, wanted.relation, u), partial(node, s.op, u, terms.k))
    if s.op == "sum" and wanted.of(s) in walk(goal.claim):
        line = coefficient(goal, wanted.of(s))
        if line and not aggregates(*line):  # The mean that the claim asks of the terms.
            mean = known(goal).simplify(-line[1] / line[0] / (s.args[3] - s.args[2] + 1))
            yield Estimate(compare(value, wanted.relation, mean), partial(_repeated, s.op, mean))
    if s.op == "prod":
        yield from _of_product(wanted, terms)
    elif not wanted.modulus and not involves(value, *OPAQUE):
        yield from _of_sum(wanted, terms)


def _repeated(op: str, c: Expr, low: Expr, high: Expr) -> Expr:
    return c * (high - low + 1) if op == "sum" else c ** (high - low + 1)


def _constants(wanted: Wanted, terms: Terms) -> Iterator[Expr]:
    """The neutral term, the first and the last, and the end of their range."""
    s = wanted.s
    yield ZERO if s.op == "sum" else ONE
    if not involves(s, "apply"):
        yield from (wanted.of(term_at(s, end)) for end in s.args[2:])
    values = known(terms.goal).enclosure(wanted.of(terms.term))
    if abs(end := values.hi if wanted.relation == "<=" else values.lo) < 2**20 and end.bits() < 20:
        yield num(end.fmpq())


def _majorants(goal: Goal, prover: Prover, wanted: Wanted, terms: Terms) -> Iterator[Expr]:
    """Other general terms: by a supposition, or by the triangle inequality."""
    value = wanted.of(terms.term)
    inner = Goal(goal.hypotheses, compare(value, "<=", 0)).given(*terms.goal.hypotheses)
    atoms = [e for e in subterms(("apply", "abs", "^"), value) if involves(e, "apply")]
    for instance in instances(inner, prover) if atoms else ():
        for h in filter(is_real_atom, conjuncts(instance.body)):
            for atom in reversed(atoms):
                if atom.kind != "C" and (line := coefficient(inner.show(h), atom)):
                    yield known(inner).simplify(substitute(value, {atom: -line[1] / line[0]}))
    if wanted.modulus:
        yield value


def chernoff(wanted: Wanted, terms: Terms) -> Iterator[Estimate]:
    """Weigh the terms of a binomial tail by powers that are at least 1 on it and 1 at its end."""
    facts, (low, high) = known(terms.goal), wanted.s.args[2:]
    for count in subterms(["binomial"], terms.term) if wanted[1:] == (False, "<=") else ():
        n, k = count.args
        cut = low if high is n else high
        if k is terms.k and cut.free and wanted.s.op == "sum":
            odds = ratio(facts, substitute(terms.term, {count: ONE}), k)
            for x in (cut / n, cut / (n - cut)) if k not in odds.free else ():
                larger = terms.term * (x / odds) ** (k - cut)
                bound = partial(node, "sum", larger, k)
                yield Estimate(compare(terms.term, "<=", larger), bound, "By Chernoff's device, {}")


def _telescoping(wanted: Wanted, terms: Terms, primitive: Expr, words: str) -> Estimate:
    def bound(low: Expr, high: Expr) -> Expr:
        return substitute(primitive, {terms.k: high + 1}) - substitute(primitive, {terms.k: low})

    return Estimate(compare(terms.term, wanted.relation, bound(terms.k, terms.k)), bound, words)


def integral_test(wanted: Wanted, terms: Terms) -> Iterator[Estimate]:
    """A monotone term lies between its integrals over the two neighbouring unit intervals."""
    k, explicit = terms.k, wanted.s.op == "sum" and not involves(terms.term, *OPAQUE)
    if not explicit or wanted.modulus or k not in terms.term.free:
        return
    if (integral := antiderivative(known(terms.goal), terms.term, k)) is not None:
        for start in (k - 1, k):
            primitive = substitute(integral, {k: start})
            estimate = _telescoping(wanted, terms, primitive, "By the integral test, {}")
            yield estimate._replace(integral=(integral, start))


def _of_sum(wanted: Wanted, terms: Terms) -> Iterator[Estimate]:
    facts, k, term = known(terms.goal), terms.k, terms.term
    if facts.is_zero(term):
        return
    if (integral := antiderivative(facts, term, k)) is not None:
        words = "By comparison with an integral, {}"
        yield _telescoping(wanted, terms, loosened(integral, {k: k - HALF}), words)  # Midpoints.
        yield _telescoping(wanted, terms, integral - term / 2, words)  # Trapezoids.
    # What remains of a series is about a multiple of its next term, or of k times that.
    words = "By a bound that telescopes, {}"
    if (quotient := ratio(facts, term, k)) is not ONE:
        yield _telescoping(wanted, terms, term / (quotient - 1), words)
    for unit in (-term, -k * term, (k - 1) * term, term):
        yield from (_telescoping(wanted, terms, c * unit, words) for c in _SCALES)


def _of_product(wanted: Wanted, terms: Terms) -> Iterator[Estimate]:
    value = wanted.of(terms.term)
    excess = partial(node, "sum", known(terms.goal).simplify(value - 1), terms.k)
    if wanted.relation == "<=":
        premise = compare(value, "<=", node("exp", value - 1))
        yield Estimate(premise, lambda a, b: node("exp", excess(a, b)), "As 1 + x <= exp(x), {}")
        return
    words = "By Weierstrass's product inequality, {}"
    for side in ("<=", ">="):
        yield Estimate(compare(value, side, 1), lambda a, b: 1 + excess(a, b), words, trend=side)
