"""Complex terms as linear combinations of others, whose moduli are bounded or zero.

This is how errors are added up in a paper: x = a*y + b*z, so |x| <= |a| |y| + |b| |z|. The terms
may be large, and are never taken apart into coordinates.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import cache, partial
from typing import NamedTuple

from flint import fmpq_mpoly

from verify.calculus.ring import Ring
from verify.calculus.signs import Context
from verify.kernel import logic
from verify.kernel.algebra import algebra
from verify.kernel.goal import Goal
from verify.kernel.proof import Proof
from verify.language.expr import ONE, RELATIONS, ZERO, Expr, I, node, order, product, total, walk
from verify.language.logic import compare, margin
from verify.language.parser import read_statement
from verify.search.instances import Instance, cited_instances
from verify.search.prover import Prover, Script
from verify.search.sample import plausible
from verify.search.steps import INEQUALITIES, by_evidence, keep, known, under

MAX_TERMS = 12
_STEP = "abs(a*y + w) <= abs(a)*b + c for a, y, w in C, b, c in R if abs(y) <= b and abs(w) <= c"


class Small(NamedTuple):
    """abs(term) <= bound, perhaps once an instance of a lemma is added."""

    term: Expr
    bound: Expr
    source: Instance | None = None


class Combination(NamedTuple):
    """The sum of each weight times its term, and a rest."""

    parts: list[tuple[Expr, Small]]
    rest: Expr


def by_triangle(goal: Goal, prover: Prover) -> Proof | None:
    """c*|x| <= b, where x is a combination of terms that are bounded, or whose moduli are in b."""
    left, right = goal.claim.args
    outer = [e for e in _multiplied(left) if e.op == "abs" and e.args[0].kind == "C"]
    if len(outer) != 1 or prover.nested(by_triangle) > 3:
        return None
    x, scale = outer[0].args[0], known(goal).simplify(left / outer[0])
    smalls = [*_stated(goal, prover), *_moduli(right)]
    for combination in _combinations(known(goal), x, smalls, prover):
        attempt = partial(_add_up, x=x, scale=scale, combination=combination)
        if proof := prover.attempt(attempt, goal, 0.9):
            return proof
    return None


def by_equations(goal: Goal, prover: Prover) -> Proof | None:
    """An equation that is a combination of known ones."""
    if goal.claim.op != "==":
        return None
    zeros = [small for small in _stated(goal, prover) if small.bound is ZERO]
    for parts, rest in _combinations(known(goal), margin(goal.claim), zeros, prover):
        if rest is ZERO:
            script = _with_sources(Script(goal, prover), parts)
            term = total(weight * small.term for weight, small in parts)
            note = ("It is a combination of the equations that are known",)
            return script.do(algebra, ONE, compare(ZERO, "==", term), note=note).finish(by_evidence)
    return None


def _multiplied(e: Expr) -> list[Expr]:
    """The factors of a product, as it is written, without divisors."""
    if e.op == "*":
        return [*_multiplied(e.args[0]), *_multiplied(e.args[1])]
    return _multiplied(e.args[0]) if e.op == "/" else [e]


def _moduli(e: Expr) -> Iterator[Small]:
    """The products of complex moduli that are the terms of a sum."""
    if e.op == "+":
        yield from (*_moduli(e.args[0]), *_moduli(e.args[1]))
    elif inner := [f.args[0] for f in _multiplied(e) if f.op == "abs" and f.args[0].kind == "C"]:
        yield Small(product(inner), node("abs", product(inner)))


def _stated(goal: Goal, prover: Prover) -> Iterator[Small]:
    """The latest hypotheses come first, and lemmas last."""
    offered = [(atom, i) for i in cited_instances(goal, prover) for atom in i.atoms]
    for h, source in (*((h, None) for h in reversed(goal.hypotheses)), *offered):
        if h.op == "==" and any(side.kind == "C" for side in h.args):
            yield Small(margin(h), ZERO, source)
        elif h.op in INEQUALITIES and h.args[0].op == "abs" and h.args[0].args[0].kind == "C":
            yield Small(h.args[0].args[0], h.args[1], source)


def _combinations(
    facts: Context, x: Expr, smalls: Sequence[Small], prover: Prover
) -> Iterator[Combination]:
    """The combination of all the terms, and then those that do without one of its parts."""
    smalls = list({small[:2]: small for small in reversed(smalls)}.values())[::-1][:MAX_TERMS]
    if not smalls:
        return
    first = _eliminate(facts, x, smalls, prover)
    if first.parts:
        yield first
    for _, unwanted in first.parts[: 2 + 2 * prover.effort]:
        other = _eliminate(facts, x, [small for small in smalls if small is not unwanted], prover)
        if other.parts:
            yield other


def _eliminate(facts: Context, x: Expr, smalls: Sequence[Small], prover: Prover) -> Combination:
    """Gaussian elimination of the complex atoms, largest first, over the real parameters."""
    terms = [facts.atomised(e) for e in (x, *(small.term for small in smalls))]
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
    parts = [
        (facts.simplify(-ring.expr(w) / divisor), smalls[k])
        for k, w in sorted(weights.items())
        if not w.is_zero()
    ]
    return Combination(parts, facts.simplify(ring.expr(rest) / (divisor * ring.expr(common))))


Monomial = tuple[int, ...]


class _Row(NamedTuple):
    p: fmpq_mpoly
    weights: dict[int, fmpq_mpoly]


class _Space:
    """Polynomials as vectors. Scalars have no complex subterm; other monomials are a basis."""

    def __init__(self, ring: Ring) -> None:
        self.ring = ring
        self.wide = [any(e.kind == "C" for e in walk(base)) for base, _ in ring.bases]
        self.complex = [k for k, (b, _) in enumerate(ring.bases) if b.kind == "C" and b is not I]
        self.complex.sort(key=lambda k: (_is_opaque(ring.bases[k][0]), order(ring.bases[k][0])))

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


def _is_opaque(e: Expr) -> bool:
    return e.kind == "C" and e.op not in ("var", "const", "complex", "+", "-", "*", "/", "neg", "^")


@cache
def _step() -> Expr:
    return read_statement(_STEP).formula()


def _with_sources(script: Script, parts: Sequence[tuple[Expr, Small]]) -> Script:
    for source in dict.fromkeys(small.source for _, small in parts if small.source):
        before = script.goal.hypotheses
        source.add(script)
        keep(script, [h for h in script.goal.hypotheses if h in before or h.op != "forall"])
    return script


def _add_up(
    goal: Goal, prover: Prover, x: Expr, scale: Expr, combination: Combination
) -> Proof | None:
    facts, (parts, rest), right = known(goal), combination, goal.claim.args[1]
    chain = [(rest, node("abs", rest))]  # Partial sums, each with its bound.
    for weight, small in parts:
        w, c = chain[-1]
        chain.append((node("+", node("*", weight, small.term), w), _sum(weight, small.bound, c)))
    whole, bound = chain[-1]
    slack = facts.simplify(right - scale * bound)
    enough = compare(ZERO, goal.claim.op, slack)
    if slack is facts.simplify(margin(goal.claim)) or not facts.holds(compare(scale, ">=", 0)):
        return None
    present = set(walk(slack))
    plain = [
        h
        for h in goal.hypotheses
        if (h.op in RELATIONS and all(e in present for e in walk(h) if _is_opaque(e)))
        or any(map(_is_opaque, present))
    ]
    if not plausible(Goal(tuple(plain), enough)):
        return None

    script = Script(goal, prover)
    note = ("By the triangle inequality it is enough that {}", enough) if slack.free else ()
    script.do(logic.have, enough, by=under(plain), note=note)
    _with_sources(script, parts)
    script.do(logic.have, _step(), by=under(()))
    for (weight, small), (w, c) in zip(parts, chain, strict=False):
        script.do(logic.use, _step(), [weight, small.term, w, small.bound, c])
    proved = script.goal.hypotheses[-1]
    note = ("Write {} as {}", x, whole) if whole.size < 60 else ("Add up the bounds",)
    claim = compare(ZERO, goal.claim.op, slack + scale * margin(proved))
    return script.do(algebra, ONE, claim, note=note).finish(by_evidence)


def _sum(weight: Expr, bound: Expr, rest: Expr) -> Expr:
    return node("+", node("*", node("abs", weight), bound), rest)
