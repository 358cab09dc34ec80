"""One complex term as a linear combination of others, by Gaussian elimination."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple, TypeAlias

from flint import fmpq_mpoly

from verify.calculus.ring import Ring
from verify.calculus.signs import Context
from verify.language.expr import Expr, I, order, walk
from verify.search.prover import Prover

Monomial: TypeAlias = tuple[int, ...]


class _Row(NamedTuple):
    p: fmpq_mpoly
    weights: dict[int, fmpq_mpoly]


class Combination(NamedTuple):
    """The sum of each weight times the term in its place, and a rest.

    The weights are rational in i and the real parameters.
    """

    weights: dict[int, Expr]
    rest: Expr


def combine(facts: Context, x: Expr, ys: Sequence[Expr], prover: Prover) -> Combination:
    """Write x in terms of the ys, eliminating its largest complex atoms first."""
    terms = [facts.atomised(e) for e in (x, *ys)]
    ring = Ring(I, *terms)
    space = _Space(ring)
    (top, bottom), *fractions = map(ring.fraction, terms)
    prover.spend(500 + 40 * sum(len(p) for p, _ in (*fractions, (top, bottom))))
    common = ring.one
    for _, q in (*fractions, (top, bottom)):
        common *= q / common.gcd(q)
    i = ring.fraction(I)[0]

    # A row is a polynomial, with its weights on x and on each term, all times `common`.
    def row(place: int, p: fmpq_mpoly, q: fmpq_mpoly, unit: fmpq_mpoly) -> _Row:
        return _Row(ring.times(p * unit, common / q), {place: unit})

    basis: list[tuple[Monomial, _Row]] = []
    for k, fraction in enumerate(fractions):
        for unit in (ring.one, i):
            reduced = space.reduce(row(k, *fraction, unit), basis, prover)
            if (pivot := space.pivot(reduced.p)) is not None:
                basis.append((pivot, reduced))
    rest, weights = space.reduce(row(-1, top, bottom, ring.one), basis, prover)
    divisor = ring.expr(weights.pop(-1))
    parts = {k: facts.simplify(-ring.expr(w) / divisor) for k, w in sorted(weights.items()) if w}
    return Combination(parts, facts.simplify(ring.expr(rest) / (divisor * ring.expr(common))))


class _Space:
    """Polynomials as vectors. Scalars have no complex subterm; other monomials are a basis."""

    def __init__(self, ring: Ring) -> None:
        self.ring = ring
        self.wide = [any(e.kind == "C" for e in walk(base)) for base, _ in ring.bases]
        self.complex = [k for k, (b, _) in enumerate(ring.bases) if b.kind == "C" and b is not I]
        self.complex.sort(key=lambda k: (is_opaque(ring.bases[k][0]), order(ring.bases[k][0])))

    def _vector(self, exponents: Sequence[int]) -> Monomial:
        return tuple(int(k) * wide for k, wide in zip(exponents, self.wide, strict=False))

    def pivot(self, p: fmpq_mpoly) -> Monomial | None:
        """The basis monomial with the most awkward complex atom."""
        ranked = [([m[k] for k in reversed(self.complex)], self._vector(m)) for m in p.monoms()]
        rank, monomial = max(ranked, default=([], ()))
        return monomial if any(rank) else None

    def _coefficient(self, p: fmpq_mpoly, pivot: Monomial) -> fmpq_mpoly:
        terms = {m: c for m, c in p.terms() if self._vector(m) == pivot}
        return self.ring.context.from_dict(terms) / self.ring.context.term(exp_vec=pivot)

    def reduce(self, row: _Row, basis: Sequence[tuple[Monomial, _Row]], prover: Prover) -> _Row:
        times, zero = self.ring.times, 0 * self.ring.one
        for pivot, other in basis:
            prover.spend(20 + 4 * len(row.p))
            if not (c := self._coefficient(row.p, pivot)).is_zero():
                a = self._coefficient(other.p, pivot)
                a, c = a / a.gcd(c), c / a.gcd(c)
                weights = {
                    k: times(a, row.weights.get(k, zero)) - times(c, other.weights.get(k, zero))
                    for k in row.weights | other.weights
                }
                row = _Row(times(a, row.p) - times(c, other.p), weights)
        return row


def is_opaque(e: Expr) -> bool:
    """Whether a complex term is the value of a function."""
    return e.kind == "C" and e.op not in ("var", "const", "complex", "+", "-", "*", "/", "neg", "^")
