"""The order in which tactics are tried. A tactic's subgoals come back here."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

from verify.errors import Rejected
from verify.kernel import logic
from verify.kernel.goal import Goal
from verify.kernel.proof import Proof, step
from verify.language.expr import FALSE, RELATIONS
from verify.search import connectives, constant, factoring
from verify.search.prover import Prover, Stuck, Tactic
from verify.search.sample import plausible
from verify.search.steps import INEQUALITIES, by_evidence, is_real_atom, known


class Move(NamedTuple):
    tactic: Tactic
    applies: Callable[[Goal], bool]
    share: float = 0.6  # Of the work that is left.
    effort: int = 0  # The first round in which it is tried.


def _atom(goal: Goal) -> bool:
    return goal.claim.op in RELATIONS


def _real(goal: Goal) -> bool:
    return is_real_atom(goal.claim)


def _inequality(goal: Goal) -> bool:
    return goal.claim.op in INEQUALITIES


def _always(goal: Goal) -> bool:
    return True


MOVES = (
    Move(connectives.by_branches, _always, 0.8),
    Move(factoring.by_kinks, _atom, 0.8),
    Move(factoring.by_factors, _real, 0.8),
    Move(factoring.by_missing_signs, _real, 0.8),
    Move(factoring.by_sides, _real),
)


def attack(goal: Goal, prover: Prover) -> Proof | None:
    prover.spend(20)
    if known(goal).holds_at_sight(goal.claim):
        return step(goal, logic.evident).close()
    try:
        return _attack(goal, prover)
    except (Stuck, Rejected):
        return None


def _attack(goal: Goal, prover: Prover) -> Proof | None:
    claim = goal.claim
    if proof := constant.by_evaluation(goal, prover):
        return proof
    if claim.op == "and":
        return connectives.by_parts(goal, prover)
    if claim.op == "forall":
        return connectives.by_introduction(goal, prover)
    prover.spend(100 + 5 * min(claim.size, 2000))
    if not plausible(goal):
        return None
    if proof := prover.attempt(by_evidence, goal):
        return proof
    if claim.op == "or" and (proof := connectives.by_one_part(goal, prover)):
        return proof
    if script := connectives.tidied(goal, prover) or factoring.without_kinks(goal, prover):
        return script.finish()
    for move in MOVES:
        if prover.effort >= move.effort and move.applies(goal):
            if proof := prover.attempt(move.tactic, goal, move.share):
                return proof
    if plausible(goal.show(FALSE)):
        return connectives.by_contradiction(goal, prover)
    return None
