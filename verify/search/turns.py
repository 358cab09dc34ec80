"""Sharing work among the moves that apply to a goal.

Each move first gets a small part, on which most succeed or fail for good. Those that ran out of
work then divide what is left, the earlier ones taking more.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable
from math import inf
from typing import NamedTuple

from verify.kernel.goal import Goal
from verify.kernel.proof import Proof
from verify.search.prover import MAX_NESTING, Prover, Tactic

FINAL = 1.0
PROBE = 0.35  # Of a move's share, at its first turn.


class Move(NamedTuple):
    """A tactic, the goals that it suits, and its share of the work that is left.

    A move whose share is `FINAL` keeps the goal's meaning: once it applies, no later one is tried.
    """

    tactic: Tactic
    applies: Callable[[Goal], bool]
    share: float = 0.6
    effort: int = 0  # The first round in which it is tried.
    eager: bool = False  # It is seldom a dead end, so it gets its whole share at once.
    late: bool = False  # It is a long shot, and waits for the second turn.
    depth: int = MAX_NESTING  # It is tried only on goals nested at most this deep.


def take_turns(moves: Iterable[Move], goal: Goal, prover: Prover) -> Proof | None:
    hungry: list[Move] = []
    for move in moves:
        if prover.effort < move.effort or len(prover.path) > move.depth or not move.applies(goal):
            continue
        if move.late:
            hungry.append(move)
        elif move.share == FINAL:
            waiting = any(not other.late or len(prover.path) <= 2 for other in hungry)
            proof, applied = _final(move, goal, prover, 0.8 if waiting else 1)
            if proof:
                return proof
            if applied:
                break
        else:
            proof, starved = _turn(move, goal, prover, move.share * (1 if move.eager else PROBE))
            if proof:
                return proof
            hungry += [move] * starved
    hungry.sort(key=lambda move: move.late)
    for move in hungry:
        share = move.share if move is not hungry[-1] or move.share < 0.5 else 1
        if proof := _turn(move, goal, prover, share)[0]:
            return proof
    return None


def _turn(move: Move, goal: Goal, prover: Prover, share: float) -> tuple[Proof | None, bool]:
    """The proof, or whether more work might have found one."""
    effort, work = prover.notes.get((move, goal), (-1, 0))
    if work == inf and effort == prover.effort:
        return None, False
    if work < inf and share * prover.left < 1.3 * work:
        prover.shortages += 1
        return None, True
    shortages, allowed = prover.shortages, share * prover.left
    proof = prover.attempt(move.tactic, goal, share)
    starved = prover.shortages > shortages
    if proof is None:
        prover.notes[move, goal] = prover.effort, allowed if starved else inf
    return proof, starved


def _final(move: Move, goal: Goal, prover: Prover, share: float) -> tuple[Proof | None, bool]:
    """The proof, or whether the move applied."""
    declined = []

    def run(goal: Goal, prover: Prover) -> Proof | None:
        declined.append(proof := move.tactic(goal, prover))
        return proof

    return prover.attempt(run, goal, share), not declined
