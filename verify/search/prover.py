"""The state of one search: what is proved, what has failed, and how much work is left."""

from __future__ import annotations

import time
from collections.abc import Callable, Sequence
from typing import Any, TypeAlias

from flint import fmpq

from verify.calculus.point import Unknown
from verify.errors import Rejected
from verify.kernel.goal import Goal
from verify.kernel.proof import Note, Proof, Rule, Step, step
from verify.language.expr import TRUE, Expr, WrongKind

Tactic: TypeAlias = Callable[[Goal, "Prover"], Proof | None]

MAX_NESTING = 40  # Subgoals within subgoals.


class Stuck(Exception):
    """A tactic's subgoal was not proved."""


class OutOfWork(Exception):
    """The work allowed to the present attempt is spent."""


class OutOfTime(Exception):
    """The clock ended the whole search."""


class Prover:
    """Work is counted in units of about a microsecond, so that runs agree."""

    def __init__(self, strategy: Tactic, seconds: float, lemmas: Sequence[Expr] = ()) -> None:
        self.strategy = strategy
        self.lemmas = lemmas  # Closed formulas that may be cited.
        self.deadline = time.monotonic() + seconds
        self.textbook = True  # Whether the textbook inequalities may be used.
        self.effort = 0
        self.left = 0.0
        self.shortages = 0  # How often the work has run out.
        self.suspects: list[dict[Expr, fmpq]] = []  # Points at which a goal seemed false.
        self.proved: dict[Goal, Proof] = {}
        self.failed: dict[Goal, tuple[int, float]] = {}  # The effort and work that did not do.
        self.notes: dict[object, Any] = {}  # What a tactic has worked out, for later rounds.
        self.path: list[Goal] = []  # The goals under way, outermost first.
        self.tactics: list[Tactic] = []  # The tactics under way.

    def spend(self, work: float) -> None:
        self.left -= work
        if time.monotonic() > self.deadline:
            raise OutOfTime
        if self.left < 0:
            self.shortages += 1
            raise OutOfWork

    def prove(self, goal: Goal) -> Proof | None:
        """Try the whole strategy."""
        if (proof := self.proved.get(goal)) is not None:
            return proof
        effort, work = self.failed.get(goal, (-1, 0))
        tried = effort == self.effort and self.left < 1.3 * work
        if tried and work < float("inf"):
            self.shortages += 1
        if tried or goal in self.path or len(self.path) >= MAX_NESTING:
            return None
        self.failed[goal] = self.effort, self.left
        self.path.append(goal)
        shortages = self.shortages
        try:
            proof = self.strategy(goal, self)
        finally:
            self.path.pop()
        if self.shortages == shortages:  # More work would not have helped.
            self.failed[goal] = self.effort, float("inf")
        if proof is not None:
            self.proved[goal] = proof
        return proof

    def attempt(
        self, tactic: Tactic, goal: Goal, share: float = 1.0, most: float = float("inf")
    ) -> Proof | None:
        """Run a tactic on a share of the work that is left. It ends at a rejected step."""
        reserve = self.left - min(share * self.left, most)
        self.left -= reserve
        self.tactics.append(tactic)
        try:
            return tactic(goal, self)
        except (Stuck, OutOfWork, Rejected, WrongKind, OverflowError, RecursionError, Unknown):
            return None
        finally:
            self.tactics.pop()
            self.left += reserve

    def within(self, goal: Goal, share: float) -> Proof | None:
        """Try the whole strategy on a share of the work that is left."""
        return self.attempt(lambda g, prover: prover.prove(g), goal, share)

    def nested(self, tactic: Tactic) -> int:
        """How many times a tactic is under way."""
        return self.tactics.count(tactic)

    def need(self, goal: Goal, by: Tactic | None = None) -> Proof:
        """A proof, by the whole strategy unless a tactic is given, or `Stuck`."""
        proof = self.proved.get(goal) or (by(goal, self) if by else self.prove(goal))
        if proof is None:
            raise Stuck
        return proof

    def by(self, goal: Goal, rule: Rule, *arguments: Any, note: Note = ()) -> Proof:
        """Apply one rule and prove all its subgoals."""
        return Script(goal, self).do(rule, *arguments, note=note).finish()


class Script:
    """A run of rules, each applied to the last subgoal of the one before.

    The other subgoals are proved at once. `Stuck` or `Rejected` comes out if that fails.
    """

    def __init__(self, goal: Goal, prover: Prover) -> None:
        self.goal, self.prover = goal, prover
        self.closed = False
        self._steps: list[tuple[Step, list[Proof], Note]] = []

    def do(self, rule: Rule, *arguments: Any, by: Tactic | None = None, note: Note = ()) -> Script:
        """`by` is tried first on the other subgoals. After a failure nothing has changed."""
        self.prover.spend(30)
        done = step(self.goal, rule, *arguments)
        proofs = [
            (by(side, self.prover) if by and side.claim is not TRUE else None)
            or self.prover.need(side)
            for side in done.subgoals[:-1]
        ]
        self._steps.append((done, proofs, note))
        self.closed = not done.subgoals
        self.goal = self.goal if self.closed else done.subgoals[-1]
        return self

    def maybe(self, rule: Rule, *arguments: Any, share: float = 0.3, note: Note = ()) -> bool:
        """As `do`, on a share of the work that is left, and saying whether it succeeded."""
        before = len(self._steps)

        def run(_: Goal, __: Prover) -> None:
            self.do(rule, *arguments, note=note)

        self.prover.attempt(run, self.goal, share)
        return len(self._steps) > before

    def finish(self, by: Tactic | None = None) -> Proof:
        """Prove what is left, by the whole strategy unless a tactic is given."""
        rest = [] if self.closed else [self.prover.need(self.goal, by)]
        for done, proofs, note in reversed(self._steps):
            rest = [done.close(*proofs, *rest, note=note)]
        return rest[0]
