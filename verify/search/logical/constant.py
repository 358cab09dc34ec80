"""The tactic for claims about constants."""

from __future__ import annotations

from typing import TYPE_CHECKING

from verify.calculus.constants import truth
from verify.kernel.constant import constant
from verify.kernel.goal import Goal
from verify.kernel.proof import Proof, step

if TYPE_CHECKING:
    from verify.search.prover import Prover


def by_evaluation(goal: Goal, prover: Prover) -> Proof | None:
    if goal.claim.free or not truth(goal.claim):
        return None
    return step(goal, constant).close(note=("{} by evaluating the constants", goal.claim))
