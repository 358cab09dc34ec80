"""Claims about constants."""

from __future__ import annotations

from verify.calculus.constants import truth
from verify.kernel.goal import Goal
from verify.kernel.proof import require


def constant(goal: Goal) -> list[Goal]:
    """A claim without variables is true, by enclosures or by exact identities."""
    require(not goal.claim.free, "the claim has variables")
    require(truth(goal.claim) is True, "the claim is not shown to be true")
    return []
