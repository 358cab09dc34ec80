"""Normal forms: quotients of polynomials in atoms whose own arguments are normal.

The contract of every law: wherever the hypotheses hold and a term is defined, its normal form is
defined and equal to it. A law whose sign premise is not known is not applied.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from typing import NamedTuple

from flint import fmpq

from verify.arithmetic.interval import Interval
from verify.calculus.ring import Ring, collected, combination
from verify.language.expr import ONE, Expr, num, product

Terms = dict[Expr, fmpq]  # The coefficient of each monomial; the constant one is ONE.


class Factors(NamedTuple):
    """A rational times integer powers of polynomials."""

    constant: fmpq
    powers: tuple[tuple[Expr, int], ...]

    def expr(self) -> Expr:
        top = product([num(self.constant), *(f**k for f, k in self.powers if k > 0)])
        return top / product(f**-k for f, k in self.powers if k < 0)


class Algebra(ABC):
    """Exact algebra under hypotheses, of which it needs to know only signs and ranges."""

    def __init__(self) -> None:
        self._factors: dict[Expr, Factors] = {}
        self._quotients: dict[Expr, tuple[Terms, Terms]] = {}
        self.polynomials: dict[Expr, Terms] = {}  # The terms of each factor seen so far.

    @abstractmethod
    def signs(self, e: Expr) -> int:
        """The signs that a term can have where it is defined."""

    @abstractmethod
    def holds(self, formula: Expr) -> bool:
        """True only if the formula holds wherever it is defined."""

    @abstractmethod
    def enclosure(self, e: Expr) -> Interval:
        """The values that a real term can have where it is defined."""

    @abstractmethod
    def atomised(self, e: Expr) -> Expr:
        """The term as field operations and rational powers of normal atoms."""

    def quotient(self, e: Expr) -> tuple[Terms, Terms]:
        """The terms of the numerator and of the denominator."""
        if e not in self._quotients:
            atomised = self.atomised(e)
            ring = Ring(atomised)
            top, bottom = ring.fraction(atomised)
            self._quotients[e] = ring.terms(top), ring.terms(bottom)
        return self._quotients[e]

    def simplify(self, e: Expr) -> Expr:
        """The normal form."""
        if e.op in ("num", "var"):
            return e
        top, bottom = self.quotient(e)
        return combination(top) / combination(bottom)

    def is_zero(self, e: Expr) -> bool:
        """True only if the term is zero wherever it is defined."""
        atomised = self.atomised(e)
        return bool(Ring(atomised).fraction(atomised)[0].is_zero())

    def factors(self, e: Expr) -> Factors:
        if e not in self._factors:
            if e.exact is not None:
                return Factors(e.exact, ())
            atomised = self.atomised(e)
            ring = Ring(atomised)
            constant, polynomials = ring.factors(atomised)
            powers = []
            for p, k in polynomials:
                terms = ring.terms(p)
                powers.append((f := combination(terms), k))
                self.polynomials[f] = terms
            self._factors[e] = Factors(constant, tuple(sorted(powers, key=lambda fk: fk[0].key)))
        return self._factors[e]

    def negated(self, factor: Expr) -> Expr:
        """The opposite of a factor, as a normal polynomial."""
        return combination({m: -c for m, c in self.polynomials[factor].items()})

    def summands(self, e: Expr) -> Terms:
        """The term as a linear combination of monomials and of proper fractions."""
        atomised = self.atomised(e)
        ring = Ring(atomised)
        top, bottom = ring.fraction(atomised)
        if bottom.is_one():
            return ring.terms(top)
        if len(bottom) > 1 and e.op in ("+", "-"):  # Fractions that were written apart stay apart.
            left, right = (self.summands(arg).items() for arg in e.args)
            return collected([*left, *((m, c if e.op == "+" else -c) for m, c in right)])
        whole, rest = divmod(top, bottom)
        parts = list(ring.terms(whole).items())
        for exponents, c in rest.terms():
            monomial = ring.context.term(exp_vec=exponents)
            common = monomial.gcd(bottom)
            parts.append((ring.expr(monomial / common) / ring.expr(bottom / common), c))
        return collected(parts)

    def constant_part(self, e: Expr) -> fmpq:
        return self.summands(e).get(ONE, fmpq(0))
