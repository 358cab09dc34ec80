"""Expand a polynomial in the distances of its variables from their bounds.

On [l, u] a polynomial is a combination of (x - l)^k*(u - x)^(d - k), and on [l, oo) of (x - l)^k.
If no coefficient is negative, neither is the polynomial; the coefficients have one variable less.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import combinations
from typing import NamedTuple

from flint import fmpq_mpoly

from verify.calculus import sign
from verify.calculus.ring import as_power, factor
from verify.calculus.sign import NEGATIVE, NON_NEGATIVE, POSITIVE
from verify.kernel.goal import Goal
from verify.kernel.proof import Proof
from verify.language.expr import ONE, ZERO, Expr, num, product, substitute, total, variables, walk
from verify.language.logic import compare, margin
from verify.search.algebraic.factoring import seen
from verify.search.algebraic.polynomials import Atoms, conclude, ranges
from verify.search.numerics import sample
from verify.search.prover import Prover, Script, Tactic
from verify.search.steps import Bound, bounds, by_evidence, known, split


class Positive(NamedTuple):
    """A term that is evidently not negative, given the premises."""

    term: Expr
    premises: tuple[Expr, ...] = ()


def by_coefficients(goal: Goal, prover: Prover) -> Proof | None:
    """Shift, and hand the coefficients that resist to the whole strategy."""
    return by_shifting(goal, prover, delegate=True) if prover.nested(by_coefficients) <= 2 else None


def by_shifting(goal: Goal, prover: Prover, delegate: bool = False) -> Proof | None:
    facts = known(goal)
    limits = {x: bounds(facts, x) for x in variables(goal.claim)}
    atoms = Atoms(goal, [bound.slack for found in limits.values() for bound in found])
    if (fraction := atoms.fraction(margin(goal.claim))) is None:
        return None
    top, bottom = fraction
    found = _Expansion(atoms, limits, prover, delegate).positive(top, frozenset())
    return _finish(goal, prover, atoms, found, atoms.ring.expr(bottom)) if found else None


def _finish(goal: Goal, prover: Prover, atoms: Atoms, found: Positive, below: Expr) -> Proof | None:
    facts = known(goal)
    premises = [*dict.fromkeys(found.premises), *atoms.sign_facts(), compare(below, ">", 0)]
    for premise in premises:  # A range that may be a single point is a case of its own.
        doubtful = premise.op == "<" and facts.signs(margin(premise)) == NON_NEGATIVE
        if doubtful and not prover.prove(goal.show(premise)):
            return split(goal, prover, premise)
    if goal.claim.op == "<" and known(goal.given(*premises)).surface(found.term) != POSITIVE:
        weak = [p for p in premises if p.op == "<=" and p.free]
        for p in weak:
            if facts.holds(p) and not facts.holds(strict := compare(p.args[0], "<", p.args[1])):
                return split(goal, prover, strict)
        for p in weak:
            strict = compare(p.args[0], "<", p.args[1])
            if prover.within(goal.show(strict), 0.4):
                premises.append(strict)
                if known(goal.given(*premises)).surface(found.term) == POSITIVE:
                    break
    note = ("The difference is {}, in which no term is negative", found.term / below)
    return conclude(Script(goal, prover), premises, found.term / below, note)


class _Expansion:
    def __init__(
        self, atoms: Atoms, limits: dict[Expr, list[Bound]], prover: Prover, delegate: bool
    ) -> None:
        self.atoms, self.ring, self.limits, self.prover = atoms, atoms.ring, limits, prover
        self.delegate = delegate  # Whether a coefficient may go back to the whole strategy.

    def positive(self, p: fmpq_mpoly, gone: frozenset[Expr]) -> Positive | None:
        self.prover.spend(40 + 6 * len(p))
        if self.atoms.termwise_positive(p):
            return Positive(self.ring.expr(p))
        constant, factors = factor(p)
        if len(factors) == 1 and factors[0][1] == 1:
            return self._irreducible(p, gone)
        parts = []
        for f, k in factors:
            if k % 2 == 0:
                parts.append(Positive(self.ring.expr(f) ** k))
                continue
            if self._seen(f) & NEGATIVE:
                f, constant = -f, -constant
            if self._seen(f) & NEGATIVE or (part := self.positive(f, gone)) is None:
                return None
            parts.append(Positive(part.term**k, part.premises))
        if constant < 0:
            return None
        return Positive(product([num(constant), *(part.term for part in parts)]), _premises(parts))

    def _seen(self, p: fmpq_mpoly) -> int:
        if self.atoms.termwise_positive(p):
            return POSITIVE
        if self.atoms.termwise_positive(-p):
            return NEGATIVE
        self.prover.spend(50 + 25 * len(p))
        return seen(self.atoms.goal, self.ring.expr(p))

    def _irreducible(self, p: fmpq_mpoly, gone: frozenset[Expr]) -> Positive | None:
        expr = self.ring.expr(p)
        claim = compare(ZERO, "<=", expr)
        if (
            gone
            and len(p) < 12
            and sign.within(signs := self.atoms.facts.signs(expr), NON_NEGATIVE)
        ):
            return Positive(expr, (compare(ZERO, "<", expr) if signs == POSITIVE else claim,))
        for k, parts, premises in self._expansions(p, gone):
            if any(self._seen(c) & NEGATIVE for c, _ in parts):
                continue
            found: list[Positive] = []
            for c, weight in sorted(parts, key=lambda part: len(part[0])):
                if (inner := self.positive(c, gone | {self.atoms.generators[k]})) is None:
                    break
                found.append(Positive(inner.term * weight, inner.premises))
            else:
                return Positive(total(f.term for f in found), (*premises, *_premises(found)))
        smaller = gone and len(expr.free) < len(self.atoms.goal.claim.free)
        if self.delegate and smaller and self.prover.within(self.atoms.goal.show(claim), 0.5):
            return Positive(expr, (claim,))
        return None

    def _expansions(
        self, p: fmpq_mpoly, gone: frozenset[Expr]
    ) -> Iterator[tuple[int, list[tuple[fmpq_mpoly, Expr]], list[Expr]]]:
        """Ways to write p as a sum of coefficients without a generator, times positive weights."""
        choices = []
        for k in self.atoms.present(p):
            g = self.atoms.generators[k]
            own = [b for b in self.limits.get(g, ()) if b.at.free.isdisjoint(gone)]
            for extra in ranges(self.atoms.facts, g):
                if not any(b.lower == extra.lower and not b.at.free for b in own):
                    own.append(extra)
            lows, highs = _on_side(own, lower=True), _on_side(own, lower=False)
            choices += [(k, low, high) for low in lows for high in highs if low or high]
        for k, low, high in sorted(choices, key=self._promise):
            if found := self._between(p, k, low, high):
                yield k, *found
        for k in self.atoms.present(p):
            if p.degrees()[k] == 2 and (found := self._square(p, k)):
                yield k, *found

    def _promise(self, choice: tuple[int, Bound | None, Bound | None]) -> tuple[int, ...]:
        """Variables first; of these, one that no other lies above, and that lies above the most."""
        k, low, high = choice
        below, above = (len(end.at.free) if end else 0 for end in (low, high))
        return self.atoms.generators[k].op != "var", above > 0, -below - above, k

    def _between(
        self, p: fmpq_mpoly, k: int, low: Bound | None, high: Bound | None
    ) -> tuple[list[tuple[fmpq_mpoly, Expr]], list[Expr]] | None:
        one = self.ring.one
        ends = [
            self.atoms.fraction(b.at) if b else (infinite * one, 0 * one)
            for b, infinite in ((low, -1), (high, 1))
        ]
        if ends[0] is None or ends[1] is None:
            return None
        (a, b), (c, d) = ends[0], ends[1]
        # With y = b*x - a and z = c - d*x: w*x = c*y + a*z and w = d*y + b*z, where w = b*c - a*d.
        *lower, lead = self.atoms.coefficients(p, k)
        self.prover.spend(len(lower) ** 2 * (10 + len(p) // 4))
        row, unit = [lead], [one]
        for coefficient in reversed(lower):
            unit = self._times_linear(unit, b, d)
            row = [
                r + self.ring.times(coefficient, u)
                for r, u in zip(self._times_linear(row, a, c), unit, strict=True)
            ]
        g = self.ring.context.gen(k)
        y, z, w = (
            self.ring.expr(self.ring.reduced(e)) for e in (b * g - a, c - d * g, b * c - a * d)
        )
        degree = len(lower)
        parts = [
            (r, y**j * z ** (degree - j) / w**degree) for j, r in enumerate(row) if not r.is_zero()
        ]
        slacks = [
            compare(ZERO, "<" if e.strict else "<=", s) for e, s in ((low, y), (high, z)) if e
        ]
        return parts, [*slacks, compare(ZERO, "<", w)]

    def _times_linear(
        self, row: list[fmpq_mpoly], of_z: fmpq_mpoly, of_y: fmpq_mpoly
    ) -> list[fmpq_mpoly]:
        zero, times = [0 * self.ring.one], self.ring.times
        return [
            times(r, of_z) + times(s, of_y) for r, s in zip(row + zero, zero + row, strict=True)
        ]

    def _square(
        self, p: fmpq_mpoly, k: int
    ) -> tuple[list[tuple[fmpq_mpoly, Expr]], list[Expr]] | None:
        """Complete the square in a generator."""
        c, b, a = self.atoms.coefficients(p, k)
        lead = self.ring.expr(a)
        if not sign.within(self.atoms.facts.signs(lead), NON_NEGATIVE):
            return None
        root = self.ring.expr(a * self.ring.context.gen(k) + b / 2)
        rest = self.ring.times(a, c) - self.ring.times(b, b) / 4
        return [(self.ring.one, root**2 / lead), (rest, 1 / lead)], [compare(ZERO, "<", lead)]


def _on_side(ends: list[Bound], lower: bool) -> Sequence[Bound | None]:
    return [end for end in ends if end.lower == lower] or (None,)


def _premises(parts: list[Positive]) -> tuple[Expr, ...]:
    return tuple(premise for part in parts for premise in part.premises)


def vanishes(goal: Goal, e: Expr) -> bool:
    """Whether a term seems to be zero wherever it can be evaluated."""
    at = sample.points(goal.hypotheses, e.free)
    value, error = sample.values(e, at)
    clear = error < 1e-6
    return bool(clear.any()) and not (abs(value) > 4 * error)[clear].any()


def is_polynomial(goal: Goal) -> bool:
    """Whether the variables enter only by sums, products and rational powers."""
    parts = walk(known(goal).atomised(margin(goal.claim)))
    return all(not e.free or e.op in ("var", "+", "-", "*", "neg") or as_power(e) for e in parts)


def by_differences(goal: Goal, prover: Prover) -> Proof | None:
    """Order the variables in every way, and expand a polynomial in their differences."""
    return by_ordering(goal, prover, _in_one_order) if is_polynomial(goal) else None


def _in_one_order(goal: Goal, prover: Prover) -> Proof | None:
    return by_evidence(goal, prover) or by_shifting(goal, prover) or by_differences(goal, prover)


def by_ordering(goal: Goal, prover: Prover, then: Tactic | None = None) -> Proof | None:
    """Split where the two sides meet: on a diagonal, or where a variable is 0 or 1."""
    difference = margin(goal.claim)
    xs = [x for x in variables(difference) if x.kind == "R"]
    if not 2 <= len(xs) <= 5 + prover.effort:
        return None
    prover.spend(300 * len(xs) ** 2)
    pairs = [(x, y) for x, y in combinations(xs, 2) if _straddles(goal, x - y)]
    marks = [(x, c) for c in (ONE, ZERO) for x in xs if _straddles(goal, x - c)]
    candidates = [(pair, dict([pair])) for pair in (*pairs, *marks)]
    candidates += [(pair, dict.fromkeys(xs, xs[0])) for pair in pairs[:1]]
    candidates += [((x, c), dict.fromkeys(xs, c)) for x, c in marks]
    for (x, y), contact in candidates:
        if vanishes(goal, substitute(difference, contact)):
            return split(goal, prover, compare(x, "<=", y), then)
    return None


def _straddles(goal: Goal, e: Expr) -> bool:
    return seen(goal, e) & sign.NON_ZERO == sign.NON_ZERO
