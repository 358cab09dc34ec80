"""Claims that continue a hypothesis, however large their terms are."""

from __future__ import annotations

from collections.abc import Iterator

from verify.kernel import algebra, logic
from verify.kernel.goal import Goal
from verify.kernel.proof import Proof
from verify.language.expr import ONE, Expr, substitute, walk
from verify.language.logic import compare, margin
from verify.search.prover import Prover, Script
from verify.search.steps import INEQUALITIES, by_evidence, establish, keep, known

LEAST_SIZE = 8  # A smaller side is cheap for the tactics that look inside it.


def by_chaining(goal: Goal, prover: Prover) -> Proof | None:
    """From a <= b to a <= c by b <= c, which may in turn have one evident link."""
    bare = Goal(tuple(h for h in goal.hypotheses if h.op != "forall"), goal.claim)
    for given, rest in _links(goal):
        link = bare.show(rest)
        if by_evidence(link, prover) or (
            prover.nested(by_chaining) == 1 and prover.within(link, 0.5)
        ):
            script = establish(keep(Script(goal, prover), bare.hypotheses), [rest], "Now {}")
            both = compare(0, goal.claim.op, margin(given) + margin(rest))
            return script.do(algebra.algebra, ONE, both).finish(by_evidence)
    return None


def _links(goal: Goal) -> Iterator[tuple[Expr, Expr]]:
    """Each hypothesis that shares a side with the claim, and the link that is then missing."""
    claim, facts = goal.claim, known(goal)
    for h in reversed(goal.hypotheses):
        if h.op in INEQUALITIES:
            relation = "<=" if h.op == "<" else claim.op
            for side, (mine, theirs) in enumerate(zip(claim.args, h.args, strict=True)):
                alike = min(mine.size, theirs.size) >= LEAST_SIZE and mine.free == theirs.free
                if (mine is theirs and mine.op == "apply") or (
                    alike and facts.is_zero(mine - theirs)
                ):
                    ends = (claim.args[0], h.args[0]) if side else (h.args[1], claim.args[1])
                    yield h, compare(ends[0], relation, ends[1])


def by_equal_terms(goal: Goal, prover: Prover) -> Proof | None:
    """The claim is a hypothesis once one side of an assumed equation stands for the other."""
    present = set(walk(goal.claim))
    for h in goal.hypotheses:
        if h.op != "==" or any(side.kind == "C" for side in h.args):
            continue
        for old, new in (h.args, h.args[::-1]):
            if (
                old.args
                and old in present
                and substitute(goal.claim, {old: new}) in goal.hypotheses
            ):
                script = Script(goal, prover)
                script.do(logic.replace, old, new, by=by_evidence, note=("Put in {}", h))
                return script.finish(by_evidence)
    return None
