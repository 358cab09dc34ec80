"""Arithmetic on expansions: finite sums of monomials, exact but for an enclosed last coefficient.

An expansion is equal to its function on the whole neighbourhood. No term is ever neglected: what is
not kept moves into the last coefficient, and a coefficient is dropped only if it is exactly zero.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from math import factorial
from typing import TypeAlias

from flint import fmpq

from verify.arithmetic import elementary
from verify.arithmetic.interval import NONNEGATIVE, NULL, Interval
from verify.calculus import constants, sign
from verify.calculus.scale import CONSTANT, Coefficient, Monomial, NoExpansion, Scale, monomial
from verify.calculus.sign import NEGATIVE, POSITIVE
from verify.language.expr import Expr, node, num, term, variables

Series: TypeAlias = list[tuple[Monomial, Coefficient]]  # The largest first; empty for zero.
Exact: TypeAlias = fmpq | Expr

_HALVINGS = 6  # Of the range of a parameter, in reading off a sign.
_ZERO, _ONE = fmpq(0), fmpq(1)


def constant(c: Coefficient) -> Series:
    return [] if isinstance(c, fmpq) and c == 0 else [(CONSTANT, c)]


class Asymptotics:
    """Operations that keep up to `terms` exact terms."""

    def __init__(self, scale: Scale, terms: int) -> None:
        self.scale, self.terms = scale, terms
        self.work = 0  # For a search's budget, in units of about a microsecond.

    def exact(self, e: Expr) -> Exact:
        if e.exact is None:
            self.work += 60 + 20 * len(e.free) * min(e.size, 50)
            e = self.scale.known.simplify(e)
        return e if e.exact is None else e.exact

    def tidy(self, u: Series) -> Series:
        """Drop the coefficients that are zero, and put those with parameters in normal form."""
        result: Series = []
        for m, c in u:
            if isinstance(c, Expr) and (c.free or not self.scale.size(c).sign()):
                c = self.exact(c)
                if isinstance(c, Expr) and not c.free and constants.is_zero(c):
                    continue
            if not (isinstance(c, fmpq) and c == 0):
                result.append((m, c))
        return result

    def _plus(self, a: Coefficient, b: Coefficient) -> Coefficient:
        if isinstance(a, Interval) or isinstance(b, Interval):
            return self.scale.size(a) + self.scale.size(b)
        return a + b if isinstance(a, fmpq) and isinstance(b, fmpq) else term(a) + b

    def _times(self, a: Coefficient, b: Coefficient) -> Coefficient:
        self.work += 25 if isinstance(a, Expr) or isinstance(b, Expr) else 4
        if isinstance(a, Interval) or isinstance(b, Interval):
            return self.scale.size(a) * self.scale.size(b)
        return a * b if isinstance(a, fmpq) and isinstance(b, fmpq) else term(a) * b

    def tails(self, u: Series) -> list[Interval]:
        """For each term, the sum from there on over that term's monomial, by Horner's rule."""
        tails = [self.scale.size(c) for _, c in u]
        for k in reversed(range(len(u) - 1)):
            tails[k] += self.scale.values(u[k + 1][0] / u[k][0]) * tails[k + 1]
        return tails

    def values(self, u: Series) -> Interval:
        return self.scale.values(u[0][0]) * self.tails(u)[0] if u else NULL

    def signs(self, u: Series) -> int:
        """The signs that the function can have."""
        scale, signs, tail = self.scale, sign.NULL, NULL
        for k, (m, c) in reversed(list(enumerate(u))):
            own = scale.signs(c)
            rest = scale.values(u[k + 1][0] / m) * tail if k + 1 < len(u) else NULL
            tail = scale.sharp(c) + rest
            if rest.is_zero() and own in (NEGATIVE, POSITIVE):
                signs = own
            else:
                signs = sign.plus(own, signs) & scale.signs(tail)
        return signs

    def has_signs(self, *options: tuple[Series, int], depth: int = 0) -> bool:
        """Whether one function or another has only the given signs, on each part of the box."""
        if any(sign.within(self.signs(u), allowed) for u, allowed in options):
            return True
        scale = self.scale
        exact = [c for u, _ in options for _, c in u if isinstance(c, Expr)]
        sizes = {p: scale.size(p) for p in variables(*exact)}
        wide = [(p, size) for p, size in sizes.items() if size.is_finite() and size.lo < size.hi]
        if not wide or depth >= _HALVINGS * len(wide[:2]):
            return False
        p, size = wide[depth % len(wide)]
        halves = Interval(size.lo, size.middle()), Interval(size.middle(), size.hi)
        return all(self.within(p, half).has_signs(*options, depth=depth + 1) for half in halves)

    def within(self, p: Expr, values: Interval) -> Asymptotics:
        return Asymptotics(self.scale.within(p, values), self.terms)

    def _collect(self, terms: dict[Monomial, Coefficient]) -> Series:
        kept = (m for m, c in terms.items() if not (isinstance(c, fmpq) and c == 0))
        u = [(m, terms[m]) for m in sorted(kept, key=self.scale.descending)]
        for k, (m, c) in enumerate(u[:-1]):
            if k == self.terms or isinstance(c, Interval):
                return [*u[:k], (m, self.tails(u[k:])[0])]
        return u

    def add(self, u: Series, v: Series) -> Series:
        terms = dict(u)
        for m, c in v:
            terms[m] = self._plus(terms[m], c) if m in terms else c
        return self._collect(terms)

    def scaled(self, u: Series, c: Coefficient, m: Monomial = CONSTANT) -> Series:
        return self.multiply([(m, c)], u)

    def subtract(self, u: Series, v: Series) -> Series:
        return self.add(u, self.scaled(v, -_ONE))

    def multiply(self, u: Series, v: Series) -> Series:
        if not (u and v):
            return []
        scale = self.scale
        errors = [a[0][0] * b[-1][0] for a, b in ((u, v), (v, u)) if isinstance(b[-1][1], Interval)]
        cut = min(errors, key=scale.descending, default=None)
        terms: dict[Monomial, Coefficient] = {}
        tails = self.tails(v) if cut else []
        for m, c in u:
            for k, (n, d) in enumerate(v):
                place = m * n
                beyond = cut is not None and scale.compare(place, cut) <= 0
                if cut and beyond:
                    place, d = cut, tails[k] * scale.values(place / cut)
                value = self._times(c, d)
                terms[place] = self._plus(terms[place], value) if place in terms else value
                if beyond:
                    break
        return self._collect(terms)

    def split(self, u: Series) -> tuple[Series, Coefficient, Series]:
        """The terms that grow, the constant, and the terms that fall."""
        large = [(m, c) for m, c in u if self.scale.compare(m, CONSTANT) > 0]
        small = [(m, c) for m, c in u if self.scale.compare(m, CONSTANT) < 0]
        return large, dict(u).get(CONSTANT, _ZERO), small

    def exactly(self, u: Series) -> dict[Monomial, Expr]:
        """The coefficients in normal form."""
        exact = {m: term(self.exact(term(c))) for m, c in u if not isinstance(c, Interval)}
        if len(exact) < len(u):
            raise NoExpansion("the growing part of an argument is not known exactly")
        return exact

    def taylor(
        self, r: Series, coefficients: Sequence[Exact], last: Callable[[Interval], Interval]
    ) -> Series:
        """Taylor's theorem with Lagrange's remainder: `last` encloses the next coefficient over
        an interval of steps."""
        result = constant(last(self.values(r).hull(NULL))) if r else []
        for c in reversed(coefficients):
            result = self.add(self.multiply(result, r), constant(c))
        return result

    def exp(self, u: Series) -> Series:
        large, c, small = self.split(u)
        growth = monomial(self.exactly(large))
        if isinstance(c, Interval):
            return [(growth, elementary.exp(c + self.values(small)))]
        n = self.terms
        series = self.taylor(
            small,
            [fmpq(1, factorial(k)) for k in range(n)],
            lambda steps: elementary.exp(steps) / factorial(n),
        )
        return self.scaled(series, _ONE if c == 0 else self.exact(node("exp", term(c))), growth)

    def _relative(self, u: Series) -> tuple[Monomial, Coefficient, Series]:
        """u = m*c*(1 + r), where c and 1 + r are positive and stay away from 0."""
        if not u or self.scale.signs(u[0][1]) != POSITIVE:
            raise NoExpansion("a leading coefficient is not seen to have the sign that is needed")
        (m, c), rest = u[0], u[1:]
        if isinstance(c, Interval):
            return m, c, []
        r = self.scaled(rest, 1 / c if isinstance(c, fmpq) else self.exact(1 / c), CONSTANT / m)
        if self.values(r).lo <= -1:
            raise NoExpansion("a leading term is not seen to outweigh the rest")
        return m, c, r

    def log(self, u: Series) -> Series:
        m, c, r = self._relative(u)
        for g, _ in m.powers:
            self.scale.require_positive(g)
        growth = self._collect({g: self.exact(a) for g, a in m.powers})
        if isinstance(c, Interval):
            return self.add(growth, constant(elementary.log(c)))
        n = self.terms + 1
        series = self.taylor(
            r,
            [self.exact(node("log", term(c))), *(fmpq((-1) ** (k + 1), k) for k in range(1, n))],
            lambda steps: (1 + steps) ** -n * (-1) ** (n + 1) / n,
        )
        return self.add(growth, series)

    def power(self, u: Series, a: Expr) -> Series:
        """u^a for an exponent that does not vary with t."""
        r = a.exact
        if r is not None and r.q == 1:
            if 0 <= r <= 64:
                return self._repeated(u, int(r.p))
            if u and self.scale.signs(u[0][1]) == NEGATIVE:
                mirrored = self.power(self.scaled(u, -_ONE), a)
                return self.scaled(mirrored, -_ONE) if r.p % 2 else mirrored
        try:
            return self._positive_power(u, a)
        except NoExpansion:
            if r is None or r < 0 or r.q == 1:
                raise
        if not u:
            return []
        # A root is continuous down to 0, and its argument is not negative where it is defined.
        return [(u[0][0] ** a, elementary.rational_power(self.tails(u)[0].clip(NONNEGATIVE), r))]

    def _repeated(self, u: Series, n: int) -> Series:
        result = constant(_ONE)
        for bit in f"{n:b}":
            result = self.multiply(result, result)
            result = self.multiply(result, u) if bit == "1" else result
        return result

    def _positive_power(self, u: Series, a: Expr) -> Series:
        m, c, r = self._relative(u)
        size = self.scale.size
        if isinstance(c, Interval):
            return [(m**a, elementary.power(c, size(a)))]
        binomials: list[Exact] = [_ONE]
        for k in range(self.terms if r else 1):
            binomials.append(self.exact(term(binomials[-1]) * (a - k) / (k + 1)))
        *kept, last = binomials
        series = self.taylor(
            r, kept, lambda steps: size(last) * elementary.power(1 + steps, size(a - len(kept)))
        )
        return self.scaled(series, _ONE if c == 1 else self.exact(node("^", term(c), a)), m**a)

    def reciprocal(self, u: Series) -> Series:
        return self.power(u, num(-1))
