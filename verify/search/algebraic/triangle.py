"""The triangle inequality for a real sum, taken term by term."""

from __future__ import annotations

from functools import partial

from verify.kernel import logic
from verify.kernel.algebra import algebra
from verify.kernel.goal import Goal
from verify.kernel.proof import Proof
from verify.language.expr import ONE, ZERO, Expr, node, num, substitute, total, var, walk
from verify.language.logic import compare, margin
from verify.search.discrete.moves import noted
from verify.search.logical.instances import textbook_instance
from verify.search.numerics.isolate import roots
from verify.search.numerics.sample import plausible
from verify.search.prover import Prover, Script
from verify.search.steps import INEQUALITIES, by_evidence, known

MAX_TERMS = 8


def _moduli(*exprs: Expr) -> list[Expr]:
    return [e for e in walk(*exprs) if e.op == "abs" and e.args[0].kind != "C" and e.free]


def _terms(goal: Goal, u: Expr) -> list[Expr]:
    """Multiplied out in the errors whose moduli occur, such as x - 1 in the place of x."""
    stated = [h for h in goal.hypotheses if h.op in INEQUALITIES]
    images: dict[Expr, Expr] = {}
    errors: dict[Expr, Expr] = {}
    for (error,) in (e.args for e in _moduli(*stated, goal.claim) if e.args[0] is not u):
        name = var(f"?{len(errors)}")
        taken = {x for e in errors.values() for x in e.free}
        for x in (x for x in walk(error) if x.op == "var" and x.kind == "R" and x not in taken):
            if error.op in ("+", "-") and x in u.free and (found := roots(x, error, name)):
                images[x], errors[name] = found[0].at, error
                break
    summands = known(goal).summands(substitute(u, images))
    return [substitute(num(c) * m, errors) for m, c in summands.items()]


def by_terms(goal: Goal, prover: Prover) -> Proof | None:
    """|a + b + ...| <= c, where |a| + |b| + ... <= c still seems to hold."""
    modulus, bound = goal.claim.args
    if modulus not in _moduli(modulus) or not prover.textbook:
        return None
    prover.spend(500 + 30 * modulus.size)
    terms = _terms(goal, modulus.args[0])
    sizes = total(node("abs", term) for term in terms)
    enough = compare(sizes, goal.claim.op, bound)
    if not 1 < len(terms) <= MAX_TERMS or not plausible(goal.show(enough)):
        return None
    note = ("By the triangle inequality it is enough that {}", enough)
    script = Script(goal, prover).do(logic.have, enough, note=note)
    return script.finish(partial(_add_up, terms=terms, slack=margin(enough)))


def _add_up(goal: Goal, prover: Prover, terms: list[Expr], slack: Expr) -> Proof:
    script = Script(goal, prover)
    for k in range(1, len(terms)):
        instance = next(textbook_instance(goal, "triangle", total(terms[:k]), terms[k]))
        instance.add(script)
        slack += margin(instance.formula)
    script.do(algebra, ONE, compare(ZERO, goal.claim.op, slack))
    return noted(script.finish(by_evidence), ("",))
