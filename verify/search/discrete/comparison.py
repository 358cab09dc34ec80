"""Replace a sum or product by a bound that is good enough, and prove that bound by induction."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from itertools import islice
from typing import NamedTuple

from verify.calculus.derivative import derivative
from verify.calculus.domain import defined
from verify.calculus.sign import NEGATIVE, NON_ZERO, POSITIVE
from verify.kernel import sums
from verify.kernel.algebra import algebra
from verify.kernel.derivative import rises
from verify.kernel.goal import Goal
from verify.kernel.proof import Proof
from verify.language.expr import ONE, Expr, node, product, substitute, total, var, walk
from verify.language.logic import compare, conjunction, margin, negation
from verify.search.algebraic.factoring import seen
from verify.search.discrete.estimates import Estimate, Wanted, chernoff, estimates, integral_test
from verify.search.discrete.induction import eliminate, up_to
from verify.search.discrete.moves import apart_from, lemma, tidy, unused
from verify.search.discrete.opaque import involves, opaque_terms, seems
from verify.search.discrete.ranges import integer_variables, loosened
from verify.search.discrete.summation import Terms, general_term, summed
from verify.search.discrete.suppositions import instantiated
from verify.search.discrete.unfolding import aggregates, over, term_at, write_out
from verify.search.numerics.sample import plausible
from verify.search.prover import Prover, Script
from verify.search.steps import INEQUALITIES, by_evidence, known, under

HEADS = ((0, 1), (0, 1, 2, 4, 8, 16), (0, 1, 2, 4, 8, 16, 32, 64, 128))  # By effort.


def wanted_bounds(goal: Goal, s: Expr) -> Iterator[Wanted]:
    """The side from which the claim needs s, or its modulus, to be bounded."""
    modulus = node("abs", s) in walk(goal.claim)
    subject, x = node("abs", s) if modulus else s, var("?")
    if goal.claim.op in INEQUALITIES and subject.kind != "C":
        slope = derivative(substitute(margin(goal.claim), {subject: x}), x)
        slope = substitute(slope, {x: subject})
        if (signs := known(goal).signs(slope) & NON_ZERO) == NON_ZERO:
            signs = seen(goal, slope) & NON_ZERO
        if signs in (NEGATIVE, POSITIVE):
            yield Wanted(s, modulus, "<=" if signs == NEGATIVE else ">=")


class Candidate(NamedTuple):
    """An estimate of all terms but the first `head`, which are kept as they are."""

    wanted: Wanted
    terms: Terms
    estimate: Estimate
    head: int

    @property
    def kept(self) -> Expr:
        s = self.wanted.s
        first = [self.wanted.of(term_at(s, s.args[2] + j)) for j in range(self.head)]
        return total(first) if s.op == "sum" else product(first)

    def bound(self, high: Expr) -> Expr:
        rest = self.estimate.bound(self.wanted.s.args[2] + self.head, high)
        return self.kept + rest if self.wanted.s.op == "sum" else self.kept * rest

    @property
    def reached(self) -> Expr:
        """The range holds the whole head."""
        low, high = self.wanted.s.args[2:]
        return compare(low + (self.head - 1), "<=", high)


def candidates(
    goal: Goal, prover: Prover, wanted: Wanted, plain: bool = False
) -> Iterator[Candidate]:
    """Those whose premise seems to hold of every term; if `plain`, only the standard ones."""
    terms = general_term(goal, wanted.s)
    prover.spend(2000 + 100 * wanted.s.size)
    found = [*integral_test(wanted, terms), *chernoff(wanted, terms)]
    trials = [(head, estimate) for head in HEADS[0] for estimate in found]
    if not plain:
        found += estimates(goal, prover, wanted, terms)
        trials += [(head, estimate) for head in HEADS[min(prover.effort, 2)] for estimate in found]
    for head, estimate in dict.fromkeys(trials):
        inner = terms.goal.given(compare(wanted.s.args[2] + head, "<=", terms.k))
        premise = estimate.premise
        prover.spend(60 + 3 * premise.size)
        if involves(premise, "apply"):
            supposed = Goal(goal.hypotheses, premise).given(*inner.hypotheses)
            likely = head <= 1 and seems(instantiated(supposed, prover))
        else:
            likely = plausible(inner.show(conjunction([defined(premise), premise])))
        if likely:
            yield Candidate(wanted, terms, estimate, head)


def _suffices(goal: Goal, prover: Prover, candidate: Candidate) -> bool:
    wanted = candidate.wanted
    prover.spend(200 + 10 * candidate.head * wanted.s.size)
    bound = summed(goal, candidate.bound(wanted.s.args[3]))
    claim = substitute(goal.claim, {wanted.of(wanted.s): bound})
    plain = Goal(candidate.terms.goal.hypotheses[:-2], claim).given(candidate.reached)
    likely = plausible(plain.show(conjunction([defined(claim), claim])))
    return likely and not known(plain).holds(negation(claim))


def by_standard_bounds(goal: Goal, prover: Prover) -> Proof | None:
    """The integral test and Chernoff's device, which are quicker than a bare induction."""
    return by_comparison(goal, prover, plain=True)


def by_comparison(goal: Goal, prover: Prover, plain: bool = False) -> Proof | None:
    if prover.nested(by_comparison) > 3:
        return None
    for s in aggregates(goal.claim):
        for wanted in wanted_bounds(goal, s) if s.args[2].kind == s.args[3].kind == "Z" else ():
            good = (
                c for c in candidates(goal, prover, wanted, plain) if _suffices(goal, prover, c)
            )
            for candidate in islice(good, 1 if plain else 3 + prover.effort):
                by = partial(
                    apart_from, formula=candidate.reached, by=partial(with_candidate, c=candidate)
                )
                if proof := prover.attempt(by, goal, 0.7):
                    return proof
    return None


def with_candidate(goal: Goal, prover: Prover, c: Candidate) -> Proof:
    script, wanted = Script(goal, prover), c.wanted
    s, m = wanted.s, unused(goal, "j", "Z", c.terms.k)
    part = wanted.of(over(s, s.args[2], m))
    formulas = [compare(part, wanted.relation, c.bound(m))]
    if s.op == "prod" and not wanted.modulus:
        formulas.insert(0, compare(part, ">=", 0))
    if c.estimate.trend:
        formulas.append(compare(part, c.estimate.trend, c.kept))
    first = known(goal).simplify(s.args[2] + (c.head - 1))
    up_to(
        script, m, first, s.args[3], conjunction(formulas), c.estimate.words, partial(_new_term, c)
    )
    return eliminate(script, [e for e in opaque_terms(script.goal) if e is not s])


def _new_term(c: Candidate, script: Script, index: Expr) -> None:
    premise = substitute(c.estimate.premise, {c.terms.k: index})
    plain = [h for h in script.goal.hypotheses if h.op == "forall" or not aggregates(h)]
    by = partial(_by_mean_value, c=c, index=index) if c.estimate.integral else None
    lemma(script, premise, under(plain, by), ("The new term has {}", tidy(premise)))


def _by_mean_value(goal: Goal, prover: Prover, c: Candidate, index: Expr) -> Proof:
    """A term on one side of the integrand over a unit interval is on that side of the integral."""
    assert c.estimate.integral
    (integral, start), k, t = c.estimate.integral, c.terms.k, unused(goal, "t", "R")
    excess = loosened(integral, {k: t}) - t * term_at(c.wanted.s, index)
    excess, start = excess if c.wanted.relation == "<=" else -excess, substitute(start, {k: index})
    note = ("Use the mean value theorem",)
    script = Script(goal, prover).do(rises, t, excess, start, start + 1, "<=", note=note)
    return script.do(algebra, ONE, script.goal.hypotheses[-1]).finish(by_evidence)


def by_one_term(goal: Goal, prover: Prover) -> Proof | None:
    """A sum of terms that are not negative is at least any one of them."""
    for s in aggregates(goal.claim) if prover.nested(by_one_term) == 1 else ():
        if s.op != "sum" or Wanted(s, False, ">=") not in wanted_bounds(goal, s):
            continue
        low, high = s.args[2:]
        for j in dict.fromkeys([high, *integer_variables(goal.claim)]):
            inside = conjunction([compare(low, "<=", j), compare(j, "<=", high)])
            if j.kind != "Z" or not known(goal).holds(inside):
                continue
            prover.spend(1500)
            if seems(instantiated(goal.show(substitute(goal.claim, {s: term_at(s, j)})), prover)):
                script = Script(goal, prover).do(sums.separate, s, j, note=("Keep term {}", j))
                write_out(script.do(sums.separate, over(s, low, j), j - 1))
                return script.finish()
    return None
