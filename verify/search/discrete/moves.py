"""Small moves on a script, and on what its outline says."""

from __future__ import annotations

from verify.calculus.signs import context
from verify.kernel import logic
from verify.kernel.goal import Goal
from verify.kernel.proof import Note, Proof, step
from verify.language.expr import Expr, Kind, fresh, substitute, walk
from verify.language.logic import negation
from verify.search.prover import Prover, Script, Tactic
from verify.search.steps import CASES, by_evidence, keep, known


def unused(goal: Goal, letter: str, kind: Kind, *others: Expr) -> Expr:
    return fresh(letter, kind, goal.claim, *goal.hypotheses, *others)


def tidy(e: Expr) -> Expr:
    """For the reader: with the likes of n + 1 - 1 worked out."""
    images: dict[Expr, Expr] = {}
    for part in walk(e, closed=()):
        if part.op in ("+", "-") and part.args[1].op == "num":
            inner = images.get(part.args[0], part.args[0])
            if inner.op == "num" or (inner.op in ("+", "-") and inner.args[1].op == "num"):
                images[part] = context(()).simplify(part) if part.size < 12 else part
    return substitute(e, images)


def noted(proof: Proof, note: Note) -> Proof:
    return proof.step.close(*proof.parts, note=note)


def rewrite(script: Script, old: Expr, new: Expr, note: Note = ()) -> None:
    """Replace a term by one that is evidently equal, and drop the equations that this spends."""
    if old is not new:
        before = script.goal.hypotheses
        script.do(logic.replace, old, new, by=by_evidence, note=note)
        nothing = known(Goal((), old))
        spent = [h for h in script.goal.hypotheses if h not in before and h.op == "=="]
        spent = [h for h in spent if nothing.holds(h)]
        keep(script, [h for h in script.goal.hypotheses if h not in spent])


def abbreviate(script: Script, term: Expr, x: Expr, note: Note = ()) -> None:
    """Let a fresh variable stand for a term, of which only the hypotheses are then remembered."""
    script.do(logic.name, x, term, note=note)
    rewrite(script, term, x)


def lemma(script: Script, formula: Expr, by: Tactic, note: Note = ()) -> None:
    """Add an intermediate claim that only the given tactic is to prove."""
    proof = script.prover.need(script.goal.show(formula), by)
    script.do(logic.have, formula, by=lambda g, _: proof if g == proof.goal else None, note=note)


def apart_from(goal: Goal, prover: Prover, formula: Expr, by: Tactic) -> Proof:
    """By the tactic where a formula holds. The exceptions go to the whole strategy."""
    if known(goal).holds(formula):
        return prover.need(goal, by)
    done = step(goal, logic.cases, negation(formula))
    defined, exceptions, main = done.subgoals
    proof = prover.need(main, by)
    return done.close(prover.need(defined), prover.need(exceptions), proof, note=(CASES,))
