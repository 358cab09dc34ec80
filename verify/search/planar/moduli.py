"""Claims about complex moduli, by the triangle inequality.

This is how errors are added up in a paper: x = a*y + b*z, so |x| <= |a| |y| + |b| |z|. The terms
may be large, and are never taken apart into coordinates.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import cache, partial
from itertools import combinations
from typing import NamedTuple, TypeAlias

from verify.calculus.sign import NON_NEGATIVE
from verify.calculus.signs import Context
from verify.kernel import logic
from verify.kernel.algebra import algebra
from verify.kernel.goal import Goal
from verify.kernel.proof import Note, Proof
from verify.language.expr import (
    BINDERS,
    ONE,
    RELATIONS,
    ZERO,
    Expr,
    I,
    fresh,
    node,
    product,
    rebuild,
    substitute,
    total,
    walk,
)
from verify.language.logic import compare, margin
from verify.language.parser import read_statement
from verify.search.algebraic.linear import by_linear_arithmetic
from verify.search.discrete.moves import abbreviate
from verify.search.logical.instances import Instance, cited_instances, textbook_instance
from verify.search.numerics.sample import plausible
from verify.search.planar.combinations import combine, is_opaque
from verify.search.prover import Prover, Script, Tactic
from verify.search.steps import (
    INEQUALITIES,
    by_evidence,
    establish,
    is_real_atom,
    keep,
    known,
    only,
    saying,
    under,
)

MAX_TERMS = 12  # From which a combination is made.
MAX_FACTORS = 6  # Whose products are terms too.
MAX_MEASURES = 6
_STEP = "abs(a*y + w) <= abs(a)*b + c for a, y, w in C, b, c in R if abs(y) <= b and abs(w) <= c"


class Small(NamedTuple):
    """abs(term) <= bound, perhaps once an instance of a lemma is added."""

    term: Expr
    bound: Expr
    source: Instance | None = None


Parts: TypeAlias = list[tuple[Expr, Small]]  # Each with its weight.


def by_triangle(goal: Goal, prover: Prover) -> Proof | None:
    """c*|x| <= b, where x is a combination of terms that are bounded, or whose moduli are in b."""
    left, right = goal.claim.args
    outer = [e for e in _multiplied(left) if e.op == "abs" and e.args[0].kind == "C"]
    if len(outer) != 1 or prover.nested(by_triangle) > 3 or not prover.textbook:
        return None
    x, scale = outer[0].args[0], known(goal).simplify(left / outer[0])
    smalls = [*_stated(goal, prover), *_moduli(right)]
    for parts, rest in _combinations(known(goal), x, smalls, prover):
        attempt = partial(_add_up, x=x, scale=scale, parts=parts, rest=rest)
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


def by_naming_moduli(goal: Goal, prover: Prover) -> Proof | None:
    """Moduli and parts become real variables, of which only the triangle inequalities are known."""
    facts = known(goal)
    if goal.claim.op == "!=" and not is_real_atom(goal.claim):
        apart = compare(ZERO, "<", node("abs", margin(goal.claim)))
        return Script(goal, prover).do(logic.have, apart).finish(by_evidence)
    if not is_real_atom(goal.claim) or prover.nested(by_naming_moduli) > 1:
        return None
    claim = goal.claim
    if _measures(claim):
        claim = compare(ZERO, claim.op, facts.simplify(margin(claim)))
    real = [h for h in _about(goal, claim) if is_real_atom(h)]
    stated = [rebuild(h, map(facts.simplify, h.args)) if _measures(h) else h for h in real]
    own = set(_measures(claim))
    few = [h for h in stated if set(_measures(h)) <= own]
    for hypotheses, related in ((few, False), (stated, False), (stated, prover.textbook)):
        measures = _measures(claim, *hypotheses)
        if len(measures) > MAX_MEASURES:
            return None
        prover.spend(300 + 100 * len(measures))
        names: dict[Expr, Expr] = {}
        for e in measures:
            letter = {"Re": "x", "Im": "y"}.get(e.op, "s")
            names[e] = fresh(letter, "R", *goal.variables, *names.values())
        extra = [*_triangles(goal, measures, prover)] if related else []
        premises = [
            *(saying(facts.signs(e) or NON_NEGATIVE, e) for e in measures if e.op == "abs"),
            *hypotheses,
            *(rebuild(i.formula, map(facts.simplify, i.formula.args)) for i in extra),
        ]
        named = Goal(tuple(substitute(h, names) for h in premises), substitute(claim, names))
        if plausible(named):
            script = Script(goal, prover).do(algebra, ONE, claim)
            for instance in extra:
                instance.add(script)
            keep(establish(script, premises), premises)
            for e, x in names.items():
                abbreviate(script, e, x, ("Write {} for {}", x, e))
            return keep(script, named.hypotheses).finish()
    return None


def _measures(*formulas: Expr) -> list[Expr]:
    """The outermost real terms that have a complex argument."""
    found, pending = [], list(formulas)
    while pending:
        parts = walk(*pending, closed=("abs", "Re", "Im", "arg", "apply", *BINDERS))
        found += [e for e in parts if e.kind != "C" and any(a.kind == "C" for a in e.args)]
        pending = [e.args[0] for e in parts if e.op == "abs" and e.args[0].kind != "C"]
    return list(dict.fromkeys(found))


def _triangles(goal: Goal, measures: Sequence[Expr], prover: Prover) -> Iterator[Instance]:
    """How each modulus bounds its own parts, and a modulus that differs from it by a constant."""
    facts, moduli = known(goal), [e.args[0] for e in measures if e.op == "abs"]

    def among(*terms: Expr) -> bool:
        return set(_measures(*map(facts.simplify, terms))) <= set(measures)

    for turned in (unit * u for u in moduli for unit in (ONE, -ONE, I, -I)):
        if among(node("Re", turned)):
            yield from textbook_instance(goal, "real-part", turned)
    for u, v in combinations(moduli, 2):
        weights, c = combine(facts, u, [v], prover)
        if weights and not any(x.kind == "C" for x in c.free):
            w = weights[0] * v
            if among(node("abs", w), node("abs", c)):
                for pair in ((w, c), (u, -c), (u, -w)):
                    yield from textbook_instance(goal, "triangle", *pair)


def _about(goal: Goal, e: Expr) -> list[Expr]:
    """The plain hypotheses in which each value of a complex function also occurs in a term."""
    present = set(walk(e))
    plain = (h for h in goal.hypotheses if h.op in RELATIONS)
    return [h for h in plain if all(u in present for u in walk(h) if is_opaque(u))]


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
) -> Iterator[tuple[Parts, Expr]]:
    """Parts and a rest: with products if they leave no rest, from all terms, then from fewer."""
    smalls = list({small[:2]: small for small in reversed(smalls)}.values())[::-1][:MAX_TERMS]

    def written(chosen: Sequence[Small]) -> tuple[Parts, Expr]:
        weights, rest = combine(facts, x, [small.term for small in chosen], prover)
        return [(weight, chosen[k]) for k, weight in weights.items()], rest

    if not smalls:
        return
    parts, rest = written(smalls)
    if sum(e.kind == "C" and (e.op == "var" or is_opaque(e)) for e in walk(rest)) > 1:
        more, remainder = written([*smalls, *_products(smalls)])
        if remainder is ZERO:
            yield more, remainder
    if parts:
        yield parts, rest
    for _, unwanted in parts[: 2 + 2 * prover.effort]:
        fewer, remainder = written([small for small in smalls if small is not unwanted])
        if fewer:
            yield fewer, remainder


def _products(smalls: Sequence[Small]) -> Iterator[Small]:
    """Errors in a product: |y*z| <= b*c if |y| <= b and |z| <= c."""
    stated = [s for s in smalls if s.source is None and s.bound is not ZERO][:MAX_FACTORS]
    for y, z in combinations(stated, 2):
        formula = compare(node("abs", y.term * z.term), "<=", y.bound * z.bound)
        yield Small(
            y.term * z.term, formula.args[1], Instance(formula, partial(_multiply, formula, y, z))
        )


def _multiply(formula: Expr, y: Small, z: Small, script: Script) -> None:
    a, b = node("abs", y.term), node("abs", z.term)
    p, q = y.bound - a, z.bound - b

    def expand(goal: Goal, prover: Prover) -> Proof:
        claim = compare(ZERO, "<=", p * q + a * q + b * p)
        return Script(goal, prover).do(algebra, ONE, claim).finish(by_evidence)

    script.do(logic.have, formula, by=only(formula, expand))


@cache
def _step() -> Expr:
    return read_statement(_STEP).formula()


@cache
def _step_proof(goal: Goal, strategy: Tactic) -> Proof:
    """It is proved once, from the textbook's triangle inequality, and needs no comment."""
    prover = Prover(strategy, seconds=float("inf"))
    prover.left = 1e6
    script = Script(goal, prover).do(logic.intro, goal.claim.args[2:])
    a, y, w = goal.claim.args[2:5]
    next(textbook_instance(script.goal, "triangle", a * y, w)).add(script)
    proof = script.finish(by_linear_arithmetic)
    return proof.step.close(*proof.parts, note=("",))


def _with_sources(script: Script, parts: Parts) -> Script:
    for source in dict.fromkeys(small.source for _, small in parts if small.source):
        before = script.goal.hypotheses
        source.add(script)
        keep(script, [h for h in script.goal.hypotheses if h in before or h.op != "forall"])
    return script


def _add_up(
    goal: Goal, prover: Prover, x: Expr, scale: Expr, parts: Parts, rest: Expr
) -> Proof | None:
    facts, right = known(goal), goal.claim.args[1]
    rest, parts = _complex(rest), [(_complex(weight), small) for weight, small in parts]
    chain = [(rest, node("abs", rest))]  # Partial sums, each with its bound.
    for weight, small in parts:
        w, c = chain[-1]
        chain.append((node("+", node("*", weight, small.term), w), _sum(weight, small.bound, c)))
    whole, bound = chain[-1]
    slack = facts.simplify(right - scale * bound)
    enough = compare(ZERO, goal.claim.op, slack)
    if slack is facts.simplify(margin(goal.claim)) or not facts.holds(compare(scale, ">=", 0)):
        return None
    plain = goal.hypotheses if any(map(is_opaque, walk(slack))) else _about(goal, slack)
    if not plausible(Goal(tuple(plain), enough)):
        return None

    script = Script(goal, prover)
    note: Note = ("By the triangle inequality it is enough that {}", enough) if slack.free else ()
    _with_sources(script, parts).do(logic.have, enough, by=under(plain), note=note)
    script.do(logic.have, _step(), by=under((), lambda g, p: _step_proof(g, p.strategy)))
    for (weight, small), (w, c) in zip(parts, chain, strict=False):
        script.do(logic.use, _step(), [weight, small.term, w, small.bound, c])
    note = ("Write {} as {}", x, whole) if whole.size < 60 else ("Add up the bounds",)
    script.do(logic.replace, whole, x, by=by_evidence, note=note)
    claim = compare(ZERO, goal.claim.op, slack + scale * (bound - node("abs", x)))
    return script.do(algebra, ONE, claim).finish(by_evidence)


def _complex(e: Expr) -> Expr:
    return e if e.kind == "C" else node("complex", e)


def _sum(weight: Expr, bound: Expr, rest: Expr) -> Expr:
    return node("+", node("*", node("abs", weight), bound), rest)
