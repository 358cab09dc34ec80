"""Polynomials in a goal's atoms, for the tactics that write them as evidently positive terms."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from flint import arb, fmpq, fmpq_mpoly

from verify.calculus import sign
from verify.calculus.ring import Ring, written_power
from verify.calculus.sign import NEGATIVE, NON_NEGATIVE, POSITIVE
from verify.calculus.signs import Context
from verify.kernel.algebra import algebra
from verify.kernel.goal import Goal
from verify.kernel.proof import Note, Proof
from verify.language.expr import ONE, ZERO, Expr, num
from verify.language.logic import compare, margin
from verify.search.prover import Script
from verify.search.steps import Bound, by_evidence, establish, known, saying


class Atoms:
    """The ring of a goal's margin and of some more terms."""

    def __init__(self, goal: Goal, terms: Iterable[Expr] = ()) -> None:
        self.goal, self.facts = goal, known(goal)
        self.ring = Ring(*map(self.facts.atomised, (margin(goal.claim), *terms)))
        self.generators = [written_power(b, fmpq(1, q)) for b, q in self.ring.bases]
        self.signs = [self.facts.signs(g) for g in self.generators]

    def fraction(self, e: Expr) -> tuple[fmpq_mpoly, fmpq_mpoly] | None:
        """Numerator and denominator, if the latter can be made positive."""
        p, q = self.ring.fraction(self.facts.atomised(e))
        signs = POSITIVE if q.is_one() else self.facts.signs(self.ring.expr(q))
        return (p, q) if signs == POSITIVE else (-p, -q) if signs == NEGATIVE else None

    def monomial_signs(self, exponents: Sequence[int]) -> int:
        signs = POSITIVE
        for own, k in zip(self.signs, exponents, strict=False):
            if k:
                signs = sign.times(signs, sign.power(own, int(k)))
        return signs

    def termwise_positive(self, p: fmpq_mpoly) -> bool:
        return all(
            sign.within(sign.times(self.monomial_signs(m), sign.of_number(c)), NON_NEGATIVE)
            for m, c in p.terms()
        )

    def present(self, p: fmpq_mpoly) -> list[int]:
        """The positions of the generators that occur."""
        return [k for k, degree in enumerate(p.degrees()[: len(self.generators)]) if degree > 0]

    def coefficients(self, p: fmpq_mpoly, k: int) -> list[fmpq_mpoly]:
        """Of the powers of the kth generator, from the constant one up."""
        g, found = self.ring.context.gen(k), []
        while not p.is_zero():
            p, rest = divmod(p, g)
            found.append(rest)
        return found

    def sign_facts(self) -> list[Expr]:
        """What the kernel must be told to see the generators' signs at sight."""
        return [
            saying(signs, g)
            for g, signs in zip(self.generators, self.signs, strict=True)
            if signs != self.facts.surface(g) and signs not in (0, sign.ANY)
        ]


def ranges(facts: Context, u: Expr) -> list[Bound]:
    """Rational bounds on a term, from its enclosure."""
    values = facts.enclosure(u)
    ends = [(_rounded(end, lower), lower) for end, lower in ((values.lo, True), (values.hi, False))]
    return [
        Bound(u, num(at), lower, facts.holds(compare(u, ">" if lower else "<", num(at))))
        for at, lower in ends
        if at is not None
    ]


def _rounded(end: arb, lower: bool) -> fmpq | None:
    """A short rational on the outer side of an end."""
    if not (end.is_finite() and abs(end) < 2**100 and (end.is_zero() or abs(end) > 2**-100)):
        return None
    mantissa, exponent = end.mid().man_exp()
    excess = max(int(mantissa.bit_length()) - 40, 0)
    mantissa = mantissa >> excess if lower else -(-mantissa >> excess)
    return mantissa * fmpq(2) ** int(exponent + excess)


def conclude(script: Script, premises: Iterable[Expr], term: Expr, note: Note) -> Proof:
    """The margin equals a term whose sign is evident from these premises."""
    relation = script.goal.claim.op
    establish(script, premises, "Here {}")
    return script.do(algebra, ONE, compare(ZERO, relation, term), note=note).finish(by_evidence)
