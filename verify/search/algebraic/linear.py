"""Linear arithmetic over atoms: the margin as a combination of products of known facts."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import combinations_with_replacement, islice
from typing import NamedTuple

from flint import fmpq, fmpq_mpoly

from verify.calculus import sign
from verify.calculus.sign import ALLOWED, NEGATIVE, NON_NEGATIVE, NON_ZERO, NULL, POSITIVE
from verify.kernel.goal import Goal
from verify.kernel.proof import Proof
from verify.language.expr import RELATIONS, Expr, product, total, walk
from verify.language.logic import compare, margin
from verify.search.algebraic.polynomials import Atoms, conclude, ranges
from verify.search.algebraic.simplex import combine
from verify.search.logical.instances import Instance, instances
from verify.search.logical.matching import FIELD
from verify.search.prover import Prover, Script
from verify.search.steps import is_real_atom, known, saying

Exponents = tuple[int, ...]
MAX_COLUMNS = (400, 1500, 4000, 8000)  # By effort.


class Fact(NamedTuple):
    """A polynomial that is positive, not negative, or zero; and the instance that says so."""

    p: fmpq_mpoly
    signs: int
    source: Instance | None = None


class Column(NamedTuple):
    p: fmpq_mpoly
    factors: tuple[Fact, ...]
    multiplier: fmpq_mpoly
    strict: bool


def by_adding(goal: Goal, prover: Prover) -> Proof | None:
    """Where hypotheses speak of every awkward term of the claim, add multiples of them up."""
    awkward = [e for e in walk(goal.claim) if e.free and e.op not in (*FIELD, *RELATIONS, "var")]
    spoken_of = set(walk(*(h for h in goal.hypotheses if h.op in RELATIONS and h.size > 3)))
    outer = set(awkward).difference(walk(*(arg for e in awkward for arg in e.args)))
    if not (outer or goal.claim.free) <= spoken_of:
        return None
    return combination_of(goal, prover, instances(goal, prover, everything=False), products=False)


def by_linear_arithmetic(goal: Goal, prover: Prover) -> Proof | None:
    """From the hypotheses, the author's lemmas, and what abs, min and max mean."""
    return combination_of(goal, prover, instances(goal, prover, everything=False))


def by_known_inequalities(goal: Goal, prover: Prover) -> Proof | None:
    """The same, with table facts, monotonicity and the textbook inequalities as well."""
    extra = instances(goal, prover, everything=True)
    return combination_of(goal, prover, extra) if extra else None


def combination_of(
    goal: Goal, prover: Prover, extra: Sequence[Instance], products: bool = True
) -> Proof | None:
    stated = [(f, s, None) for f, (_, s) in known(goal).facts.items() if f.kind != "C" and f.free]
    offered = [
        (margin(atom), ALLOWED[atom.op], instance)
        for instance in extra
        for atom in instance.atoms
        if is_real_atom(atom)
    ]
    sources = [(e, s, source) for e, s, source in (*stated, *offered) if s & NON_ZERO != NON_ZERO]
    prover.spend(200 + 100 * len(sources))
    atoms = Atoms(goal, [e for e, _, _ in sources])
    if (fraction := atoms.fraction(margin(goal.claim))) is None:
        return None
    facts = [fact for source in sources if (fact := _fact(atoms, *source))]
    if _out_of_reach(atoms, fraction[0], facts):
        return None
    for k, g in enumerate(atoms.generators):
        if g.op != "var" or not any(
            fact.p.degrees() == atoms.ring.context.gen(k).degrees() for fact in facts
        ):
            ends = (
                _fact(atoms, b.slack, POSITIVE if b.strict else NON_NEGATIVE)
                for b in ranges(atoms.facts, g)
            )
            facts += [fact for fact in ends if fact and len(fact.p) > 1]
    facts = _relevant(atoms, fraction[0], facts)
    for scale in _scales(atoms, facts, prover.effort * products):
        target = atoms.ring.times(fraction[0], scale)
        for columns in islice(_rounds(atoms, target, facts, prover), None if products else 1):
            prover.spend(600 + 6 * sum(len(column.p) for column in columns))
            strict = [j for j, column in enumerate(columns) if column.strict]
            weights = combine(
                target.to_dict(),
                [c.p.to_dict() for c in columns],
                strict if goal.claim.op == "<" else (),
            )
            if weights is not None:
                used = [(w, columns[j]) for j, w in weights.items()]
                return _finish(goal, prover, atoms, used, atoms.ring.expr(fraction[1] * scale))
    return None


def _fact(atoms: Atoms, e: Expr, signs: int, source: Instance | None = None) -> Fact | None:
    if (fraction := atoms.fraction(e)) is None or fraction[0].is_constant():
        return None
    p = fraction[0]
    return Fact(-p, sign.opposite(signs), source) if signs & NEGATIVE else Fact(p, signs, source)


def _out_of_reach(atoms: Atoms, target: fmpq_mpoly, facts: list[Fact]) -> bool:
    """Whether an atom of which no fact speaks takes away from the target without a bound."""
    spoken_of = {k for fact in facts for k in atoms.present(fact.p)}
    for k in set(atoms.present(target)) - spoken_of:
        g = atoms.generators[k]
        unbounded = g.op != "var" and len(ranges(atoms.facts, g)) < 2
        if unbounded and not atoms.termwise_positive(target - atoms.coefficients(target, k)[0]):
            return True
    return False


def _relevant(atoms: Atoms, target: fmpq_mpoly, facts: list[Fact]) -> list[Fact]:
    """The facts that are linked to the target by shared generators, the closest first."""
    reached, kept = set(atoms.present(target)), []
    while near := [f for f in facts if reached.intersection(atoms.present(f.p))]:
        facts = [f for f in facts if not any(f is other for other in near)]
        reached.update(k for f in near for k in atoms.present(f.p))
        kept += near
    return kept


def _scales(atoms: Atoms, facts: list[Fact], effort: int) -> Iterator[fmpq_mpoly]:
    """Positive multipliers of the margin; a fact may bound a generator only with such a factor."""
    yield atoms.ring.one
    if effort and any(fact.p.total_degree() > 1 for fact in facts):
        positive = [k for k, signs in enumerate(atoms.signs) if signs == POSITIVE]
        if 0 < len(positive) <= 6:
            yield sum((atoms.ring.context.gen(k) for k in positive), atoms.ring.one)


def _rounds(
    atoms: Atoms, target: fmpq_mpoly, facts: list[Fact], prover: Prover
) -> Iterator[list[Column]]:
    """Ever larger sets of products; a monomial multiplier must bring a term into play."""
    ring, most = atoms.ring, MAX_COLUMNS[min(prover.effort, 3)]
    in_play = dict.fromkeys(target.monoms())
    columns: dict[tuple[tuple[int, ...], Exponents], list[Column]] = {}
    origin = (0,) * ring.context.nvars()

    def add(chosen: tuple[int, ...], p: fmpq_mpoly, exponents: Exponents) -> None:
        if (chosen, exponents) in columns or len(columns) >= most:
            return
        factors = tuple(facts[k] for k in chosen)
        signs = atoms.monomial_signs(exponents)
        null = any(f.signs == NULL for f in factors)
        sides = (
            (1, -1)
            if null
            else ()
            if signs & NON_ZERO == NON_ZERO
            else (-1 if signs & NEGATIVE else 1,)
        )
        strict = not signs & NULL and all(f.signs == POSITIVE for f in factors)
        m = ring.context.term(exp_vec=exponents)
        columns[chosen, exponents] = [
            Column(ring.times(p, m) * s, factors, m * s, strict) for s in sides
        ]

    def matched(chosen: tuple[int, ...], p: fmpq_mpoly, targets: list[Exponents]) -> None:
        prover.spend(len(targets) * min(len(p), 6))
        for own in p.monoms()[:6]:
            for m in targets if any(own) or len(p) == 1 else targets[:0]:
                if all(a >= b for a, b in zip(m, own, strict=True)):
                    add(chosen, p, tuple(a - b for a, b in zip(m, own, strict=True)))

    def completed() -> list[Column]:
        products = [c for group in columns.values() for c in group]
        prover.spend(8 * len(products))
        in_play.update(dict.fromkeys(m for c in products for m in c.p.monoms()))
        slacks = []
        for m in (origin, *in_play):
            if (signs := atoms.monomial_signs(m)) & NON_ZERO != NON_ZERO:
                term = ring.context.term(exp_vec=m) * (-1 if signs & NEGATIVE else 1)
                slacks.append(Column(term, (), term, not signs & NULL))
        return [*products, *slacks]

    for k, fact in enumerate(facts):
        add((k,), fact.p, origin)
        matched((k,), fact.p, target.monoms())
    yield completed()
    degree = max([target.total_degree(), *(fact.p.total_degree() for fact in facts)])
    if degree <= 1:
        return
    useful = [k for k, fact in enumerate(facts) if len(fact.p) > 1]
    targets = list(in_play)[:60]
    for k in useful:
        matched((k,), facts[k].p, targets)
    for count in range(2, 3 + (prover.effort > 0)):
        for chosen in combinations_with_replacement(useful[: 24 if count == 2 else 9], count):
            if sum(facts[k].p.total_degree() for k in chosen) <= degree + (prover.effort > 0):
                p = ring.one
                for k in chosen:
                    p = ring.times(p, facts[k].p)
                add(chosen, p, origin)
                matched(chosen, p, target.monoms()[:40])
        yield completed()


def _finish(
    goal: Goal, prover: Prover, atoms: Atoms, used: list[tuple[fmpq, Column]], below: Expr
) -> Proof:
    script, expr = Script(goal, prover), atoms.ring.expr
    facts = [fact for _, column in used for fact in column.factors]
    for source in dict.fromkeys(fact.source for fact in facts if fact.source):
        source.add(script)
    premises = [saying(fact.signs, expr(fact.p)) for fact in facts]
    term = total(
        product([expr(w * column.multiplier), *(expr(fact.p) for fact in column.factors)])
        for w, column in used
    )
    note = ("The difference is {}, in which no term is negative", term / below)
    return conclude(
        script, [*premises, *atoms.sign_facts(), compare(below, ">", 0)], term / below, note
    )
