"""Proofs: a rule reduces a goal to subgoals, and proofs of just those subgoals close it."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeAlias

from verify.errors import Rejected
from verify.kernel.goal import Goal
from verify.language.expr import Expr

Rule: TypeAlias = Callable[..., list[Goal]]
Note: TypeAlias = tuple[Any, ...]  # Words for the outline, with a {} for each value that follows.


def require(premise: object, reason: str) -> None:
    if not premise:
        raise Rejected(reason)


@dataclass(frozen=True, eq=False)
class Step:
    """One accepted use of a rule. Only `step` makes one."""

    goal: Goal
    rule: Rule
    arguments: tuple[Any, ...]  # Terms, integers, strings, and lists of these.
    subgoals: tuple[Goal, ...]

    def close(self, *proofs: Proof, note: Note = ()) -> Proof:
        require(tuple(p.goal for p in proofs) == self.subgoals, "a subgoal is left without proof")
        cited = {self.arguments[0]} if self.rule is cite else set()
        return Proof(self, proofs, frozenset(cited).union(*(p.cited for p in proofs)), note)


@dataclass(frozen=True, eq=False)
class Proof:
    """The step's goal holds if the cited formulas do. Only `Step.close` makes one."""

    step: Step
    parts: tuple[Proof, ...]
    cited: frozenset[Expr]
    note: Note = ()

    @property
    def goal(self) -> Goal:
        return self.step.goal


def step(goal: Goal, rule: Rule, *arguments: Any) -> Step:
    """Apply a rule, or raise `Rejected` with the premise that fails."""
    require(rule.__module__.startswith("verify.kernel."), f"{rule.__name__} is not a rule")
    try:
        return Step(goal, rule, arguments, tuple(rule(goal, *arguments)))
    except TypeError as error:  # An argument of the wrong kind, or too few of them.
        raise Rejected(str(error)) from error


def cite(goal: Goal, lemma: Expr) -> list[Goal]:
    """Take a closed formula as a hypothesis. The proof lists it, and the certificate owes it."""
    require(lemma.kind == "B" and not lemma.free, "only a closed formula can be cited")
    return [goal.given(lemma)]
