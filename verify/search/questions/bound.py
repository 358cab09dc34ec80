"""Certified enclosures of the infimum and supremum of a term.

Each is squeezed between a value that the term takes or approaches, and a bound that is proved as a
statement like any other. A counterexample to that statement is a better value.
"""

from __future__ import annotations

import time
from dataclasses import dataclass

from flint import arb, ctx, fmpq

from verify.arithmetic.decimals import outward
from verify.arithmetic.interval import MINUS_INFINITY
from verify.calculus.domain import continuous
from verify.calculus.enclosure import enclose
from verify.calculus.signs import context
from verify.errors import ClaimError
from verify.kernel.goal import Goal
from verify.kernel.theorem import Theorem, obligations
from verify.kernel.witness import shown
from verify.language.expr import MINUS_OO, Expr
from verify.language.logic import conjunction, conjuncts, plain
from verify.language.parser import read_statement
from verify.language.printer import show
from verify.language.statement import Statement
from verify.search.prover import OutOfTime, Prover
from verify.search.questions.lowest import Lowest
from verify.search.settle import Outcome, settle
from verify.search.strategy import attack

MAX_DIGITS = 1000
_SIMPLE = 200  # Characters of an exact value that is worth trying as the bound itself.
_RETRIES = 12


@dataclass(frozen=True)
class Extremum:
    """An infimum or supremum, between two decimals or infinities."""

    low: str
    high: str
    point: dict[str, str] | None  # It nearly attains the extremum.
    attained: bool | None  # None if that is not known.
    sharp: bool  # Whether the enclosure has the digits that were asked for.
    theorem: Theorem | None  # The outer bound.
    note: str


@dataclass(frozen=True)
class Range:
    inf: Extremum
    sup: Extremum
    timed_out: bool


def bound(term: Expr, domain: Statement, *, digits: int = 10, seconds: float = 10) -> Range:
    """Enclose both extrema of a term, which `read_range` has read with its domain.

    When time runs out, the enclosures are the best so far.
    """
    if not 1 <= digits <= MAX_DIGITS:
        raise ClaimError(f"digits must be between 1 and {MAX_DIGITS}")
    if term.kind == "C":
        raise ClaimError("a complex term has no infimum: bound its abs, Re or Im")
    if domain.suppositions:
        raise ClaimError("a term with suppositions has no single range: state a claim about it")
    deadline = time.monotonic() + seconds
    itself = read_statement(f"{show(term)} == {domain.text}", domain.context)
    defined = _checked(settle(itself, seconds=seconds / 3)).theorem is not None
    with ctx.workprec(128 + 4 * digits):
        sides = [_Side(term, domain, sign, digits, defined) for sign in (1, -1)]
        for stage in (_Side.start, _Side.approximate, _Side.persist):
            for k, side in enumerate(sides):
                rivals = sum(not other.done for other in sides[k:])
                if not side.done and (left := deadline - time.monotonic()) > 0:
                    stage(side, time.monotonic() + left / rivals)
        inf, sup = (side.extremum() for side in sides)
    late = time.monotonic() > deadline or any(side.timed_out for side in sides)
    return Range(inf, sup, late and not (inf.sharp and sup.sharp))


def _checked(outcome: Outcome) -> Outcome:
    if (found := outcome.counterexample) and found.verdict == "undefined":
        point = ", ".join(f"{x} = {v}" for x, v in (found.witness or found.near or {}).items())
        raise ClaimError(f"{found.failure} is undefined" + (f" at {point}" if point else ""))
    return outcome


class _Side:
    """The infimum of `sign` times the term."""

    def __init__(
        self, term: Expr, domain: Statement, sign: int, digits: int, defined: bool
    ) -> None:
        self.term, self.domain, self.sign, self.digits = term, domain, sign, digits
        self.defined = defined
        self.lowest = Lowest(term if sign > 0 else -term, domain, digits)
        self.floor = MINUS_INFINITY  # What `theorem` shows.
        self.theorem: Theorem | None = None
        self.attained: bool | None = None
        self.timed_out = False

    @property
    def infinite(self) -> bool:
        return self.lowest.best is not None and self.lowest.best.closed is MINUS_OO

    @property
    def done(self) -> bool:
        """Whether the digits are reached. An extremum that may be 0 gets them after the point."""
        if self.infinite or self.lowest.best is None:
            return self.infinite
        top = self.lowest.best.enclosure.hi
        scale = arb(1) if self.floor <= 0 <= top else abs(top)
        return bool(top - self.floor <= scale / 10**self.digits)

    def start(self, deadline: float) -> None:
        """Find a low value, and try it: exactly if it is simple, and then with the least slack."""
        self.lowest.explore()
        if self.defined:
            self.lowest.approach()
        for _ in range(_RETRIES):
            best = self.lowest.best
            if best is None or self.infinite:
                return
            if best.closed.size < _SIMPLE and len(show(best.closed)) < min(
                _SIMPLE, 40 + self.digits // 50
            ):
                self._exactly(_part(deadline, 0.2), rounds=1)
            if not self.done and self.lowest.best is best:
                self._nearly(self.digits, _part(deadline, 0.4), rounds=2)
            if self.done or self.lowest.best is best:
                return

    def approximate(self, deadline: float) -> None:
        """Weaker bounds, so that there is something to show if the sharp one stays out of reach."""
        deadline = _part(deadline, 0.6)
        hypotheses = obligations(self.domain)[-1].hypotheses
        natural = context(hypotheses).enclosure(self.lowest.term).lo
        if natural.is_finite():
            self._prove(self._decimal(natural), _part(deadline, 0.3), rounds=1)
        digits = 0
        while digits < self.digits and not self.done:
            if not self._nearly(digits, _part(deadline, 0.5), rounds=3):
                break
            digits = 2 * digits + 2

    def persist(self, deadline: float) -> None:
        best = self.lowest.best
        if best and best.closed.size < _SIMPLE and len(show(best.closed)) < _SIMPLE:
            self._exactly(_part(deadline, 0.5), rounds=3)
        if not self.done:
            self._nearly(self.digits, deadline, rounds=4)

    def _exactly(self, deadline: float, rounds: int) -> None:
        """The best value is itself a bound. A limit is not attained if the bound is strict."""
        best = self.lowest.best
        assert best is not None
        value = context(()).simplify(best.closed * self.sign)
        if best.approach and self._prove(show(value), _part(deadline, 0.6), rounds, strict=True):
            self.attained = False
        elif self.lowest.best is best and self._prove(show(value), deadline, rounds):
            same = self.theorem and self.theorem.statement.relation.args[0] is value
            self.attained = True if same and not best.approach else None

    def _nearly(self, digits: int, deadline: float, rounds: int) -> bool:
        for _ in range(_RETRIES):
            if (best := self.lowest.best) is None or self.infinite:
                break
            top = best.enclosure.hi
            tiny = abs(top) < arb(10) ** -(2 * self.digits + 10)
            slack = (arb(1) if tiny else abs(top)) / (2 * 10**digits)
            if top - slack <= self.floor or self._prove(
                self._decimal(top - slack), deadline, rounds
            ):
                return True
            if self.lowest.best is best:
                break
        return False

    def _decimal(self, floor: arb) -> str:
        """A bound on the term itself that is a little weaker than this one on its multiple."""
        return outward(floor * self.sign, self.digits + 2)[self.sign < 0]

    def _prove(self, end: str, deadline: float, rounds: int, strict: bool = False) -> bool:
        if (seconds := deadline - time.monotonic()) <= 0:
            self.timed_out = True
            return False
        relation = ("<" if self.sign > 0 else ">") + ("" if strict else "=")
        statement = read_statement(f"{end} {relation} {self.domain.text}", self.domain.context)
        outcome = _checked(settle(statement, seconds=seconds, rounds=rounds))
        self.timed_out |= outcome.timed_out
        if found := outcome.counterexample:
            self.lowest.improve(found.evidence.point)
            if self.defined:
                self.lowest.approach()
        floor = (enclose(statement.relation.args[0], {}) * self.sign).lo
        if outcome.theorem and floor > self.floor:
            self.floor, self.theorem = floor, outcome.theorem
        return outcome.theorem is not None

    def _is_compact(self) -> bool:
        """Whether the term is shown to be continuous on a closed, bounded box (Weierstrass)."""
        domain = self.domain
        if domain.conditions or not all(
            b.low and b.high and not (b.low_open or b.high_open or b.low.free or b.high.free)
            for b in domain.bindings
        ):
            return False
        real = [x for x in domain.variables if x.kind == "R"]
        hypotheses = tuple(conjuncts(plain(conjunction(domain.guards))))
        prover = Prover(attack, 1)
        prover.left = 30_000
        try:
            return bool(prover.within(Goal(hypotheses, continuous(self.term, *real)), 1))
        except OutOfTime:
            return False

    def extremum(self) -> Extremum:
        best, infinity = self.lowest.best, "-inf" if self.sign > 0 else "inf"
        attained, notes = self.attained, []
        if best is None:
            notes.append("no point of the domain was found")
        elif best.approach:
            x, end = best.approach
            what = "unbounded" if self.infinite else "approached"
            notes.append(f"{what} as {x.name} -> {show(end)}")
        if self.infinite:
            attained = False
        elif not self.theorem:
            notes.append(f"no {'lower' if self.sign > 0 else 'upper'} bound was proved")
        elif attained is None and self._is_compact():
            attained = True
        point = best and shown(self.domain, best.point, {})
        ends = [infinity, infinity if self.infinite else "inf" if self.sign > 0 else "-inf"]
        if self.theorem:
            stated = self.theorem.statement.relation.args[0].exact
            ends[0] = self._decimal(self.floor) if stated is None else self._exact(stated, 0)
        if best and not self.infinite:
            value = best.closed.exact
            ends[1] = (
                outward(best.enclosure.hi * self.sign, self.digits + 2)[self.sign > 0]
                if value is None
                else self._exact(value * self.sign, 1)
            )
        low, high = ends[:: self.sign]
        return Extremum(low, high, point, attained, self.done, self.theorem, "; ".join(notes))

    def _exact(self, value: fmpq, inner: int) -> str:
        return outward(value, self.digits + 2)[inner if self.sign > 0 else 1 - inner]


def _part(deadline: float, share: float) -> float:
    """The moment at which a share of the time to a deadline has passed."""
    now = time.monotonic()
    return now + share * (deadline - now)
