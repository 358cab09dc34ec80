"""Sums, products and values of unknown functions, and how they give way to plain variables."""

from __future__ import annotations

from collections.abc import Collection, Container, Iterable
from functools import lru_cache

from verify.calculus.domain import defined
from verify.kernel.goal import Goal
from verify.language.expr import RELATIONS, Expr, order, substitute, walk
from verify.language.logic import compare, conjunction
from verify.language.printer import show
from verify.search.discrete.moves import abbreviate, rewrite, tidy, unused
from verify.search.numerics.sample import plausible
from verify.search.prover import Script
from verify.search.steps import establish, keep, known

OPAQUE = ("sum", "prod", "apply")


def particular(goal: Goal) -> list[Expr]:
    """The hypotheses that are not universal."""
    return [h for h in goal.hypotheses if h.op != "forall"]


def subterms(ops: Iterable[str], *exprs: Expr) -> list[Expr]:
    """Those with one of these operations that stand under no binder, innermost first."""
    return [e for e in walk(*exprs) if e.op in ops]


def opaque_terms(goal: Goal) -> list[Expr]:
    return subterms(OPAQUE, goal.claim, *particular(goal))


@lru_cache(maxsize=4096)
def involves(e: Expr, *ops: str) -> bool:
    """Whether one of these operations occurs anywhere, also under a binder."""
    return any(part.op in ops for part in walk(e, closed=()))


def has_integers(goal: Goal) -> bool:
    return any(x.kind == "Z" for x in goal.claim.free) and goal.claim.op in RELATIONS


def has_aggregates(goal: Goal) -> bool:
    return any(term.op != "apply" for term in opaque_terms(goal))


def has_unknowns(goal: Goal) -> bool:
    return any(involves(e, "apply") for e in (goal.claim, *goal.hypotheses))


@lru_cache(maxsize=1024)
def _label(term: Expr) -> str:
    """A variable that is named like its term reads well in an outline."""
    short = {"sum": "S", "prod": "P"}.get(term.op, term.name)
    return show(tidy(term)) if term.size < 24 else short


def _stand_ins(goal: Goal, spared: Container[Expr] = ()) -> dict[Expr, Expr]:
    """A variable for each opaque term, outermost first. Equal terms share theirs."""
    facts, names = known(goal), dict[Expr, Expr]()
    terms = sorted(opaque_terms(goal), key=order, reverse=True)
    terms = [term for term in terms if term not in spared]
    for term in terms:
        if (normal := facts.atomised(term)) not in names:
            kind = term.kind if term.op == "apply" or term.kind == "C" else "R"
            names[normal] = unused(goal, _label(term), kind, *names.values())
    return {term: names[facts.atomised(term)] for term in terms}


def _ranges(goal: Goal, term: Expr) -> list[Expr]:
    """The sign of a sum or product, and its side of 1, as far as they are evident."""
    if term.op == "apply" or term.kind == "C":
        return []
    groups = (
        [compare(term, relation, 0) for relation in (">", ">=")],
        [compare(term, relation, 0) for relation in ("<", "<=")],
        [compare(term, relation, 1) for relation in ("<=", ">=") if term.op == "prod"],
    )
    bare = known(Goal(tuple(h for h in particular(goal) if not involves(h, *OPAQUE)), term))
    return [f for group in groups for f in list(filter(bare.holds_at_sight, group))[:1]]


def abstraction(goal: Goal, spared: Container[Expr] = ()) -> Goal:
    """The goal that `generalise` leads to, without the proof."""
    names = _stand_ins(goal, spared)
    formulas = [*particular(goal), *(f for term in names for f in _ranges(goal, term))]
    kept = tuple(substitute(formula, names) for formula in formulas)
    return Goal(kept, substitute(goal.claim, names))


def seems(goal: Goal, spared: Container[Expr] = ()) -> bool:
    """Whether the claim seems to follow from the particular hypotheses, for any opaque terms."""
    plain = abstraction(goal, spared)
    if plain.claim.op != "!=" or plain.claim is goal.claim or plain.claim.args[0].kind == "C":
        return plausible(plain)
    # Samples seldom hit an equation, so the sides must be seen to stay in one order.
    ordered = (compare(plain.claim.args[0], side, plain.claim.args[1]) for side in "<>")
    return any(plausible(plain.show(conjunction([defined(f), f]))) for f in ordered)


def generalise(script: Script, spared: Collection[Expr] = ()) -> list[Expr]:
    """Put variables, which are returned, for opaque terms. Suppositions go with the last call."""
    if not any(involves(term, "apply") for term in spared):
        keep(script, particular(script.goal))
    made: list[Expr] = []
    while names := _stand_ins(script.goal, spared):
        term, x = next(iter(names.items()))
        for other in [other for other in names if names[other] is x]:
            rewrite(script, other, term)
        establish(script, _ranges(script.goal, term))
        note = ("Write {} for {}", x, tidy(term))
        abbreviate(script, term, x, () if "(" in x.name else note)
        made.append(x)
    return made
