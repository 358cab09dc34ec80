"""Settle one statement: counterexample and proof search take turns, on growing budgets."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

from flint import ctx

from verify.calculus.signs import PRECISION
from verify.kernel.goal import Goal
from verify.kernel.theorem import Theorem, lemma, obligations
from verify.language.expr import Expr
from verify.language.statement import Statement
from verify.search.guidance import follow
from verify.search.prover import OutOfTime, Prover
from verify.search.strategy import attack

ROUNDS = (60_000, 500_000, 2_500_000, 8_000_000)  # The work allowed to a proof in each round.


@dataclass(frozen=True)
class Outcome:
    theorem: Theorem | None = None
    counterexample: Any = None
    open: Sequence[Goal] = ()
    settled: Sequence[Goal] = ()
    timed_out: bool = False
    point: Mapping[str, str] | None = None


def settle(
    statement: Statement,
    *,
    lemmas: Sequence[Statement] = (),
    hints: Sequence[Any] = (),
    witnesses: Sequence[Mapping[Expr, Expr]] = (),
    seconds: float = 10,
) -> Outcome:
    prover = Prover(attack, seconds, [lemma(s) for s in lemmas])
    goals = obligations(statement)
    try:
        with ctx.workprec(PRECISION):
            for prover.effort, work in enumerate(ROUNDS):
                for goal in goals:
                    prover.left = work
                    if hints and goal is goals[-1] and goal not in prover.proved:
                        if proof := prover.attempt(partial(follow, hints=hints), goal):
                            prover.proved[goal] = proof
                    prover.left = work
                    prover.within(goal, 1.0)
                if all(goal in prover.proved for goal in goals):
                    return Outcome(Theorem(statement, tuple(prover.proved[g] for g in goals)))
    except OutOfTime:
        return Outcome(open=[g for g in goals if g not in prover.proved], timed_out=True)
    return Outcome(open=[g for g in goals if g not in prover.proved])
