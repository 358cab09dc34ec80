"""Setting aside large hypotheses that have nothing to say about the claim."""

from __future__ import annotations

from verify.kernel.goal import Goal
from verify.kernel.proof import Proof
from verify.language.expr import BINDERS, RELATIONS, Expr, walk
from verify.search.combinations import is_opaque
from verify.search.prover import Prover
from verify.search.sample import plausible
from verify.search.steps import under

LARGE = 25  # Nodes in a hypothesis.
_ARITHMETIC = frozenset({"+", "-", "*", "/", "neg", "var", "complex", *RELATIONS})
_UNSAMPLED = frozenset({"apply", *BINDERS})


def by_forgetting(goal: Goal, prover: Prover) -> Proof | None:
    """Lemmas and hints pile up such hypotheses, and every tactic would pay for them."""
    present = set(walk(goal.claim))
    if any(e.op in _UNSAMPLED or is_opaque(e) for e in present):
        return None
    kept = tuple(h for h in goal.hypotheses if not _foreign(h, present))
    if kept == goal.hypotheses or not plausible(Goal(kept, goal.claim)):
        return None
    return under(kept)(goal, prover)


def _foreign(hypothesis: Expr, present: set[Expr]) -> bool:
    calls = [e for e in walk(hypothesis) if e not in present and _is_call(e)]
    return any(e.op in _UNSAMPLED or hypothesis.size > LARGE for e in calls)


def _is_call(e: Expr) -> bool:
    polynomial = e.op in _ARITHMETIC or (e.op == "^" and e.args[1].exact is not None)
    return bool(e.free) and not polynomial
