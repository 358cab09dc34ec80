"""From a statement to the goals that prove it."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

from verify.calculus.derivative import resolved
from verify.calculus.domain import defined, defined_with
from verify.errors import Rejected
from verify.kernel.goal import Goal
from verify.kernel.proof import Proof, require
from verify.language.expr import BINDERS, SUBSETS, TRUE, Expr, num, rebuild, walk
from verify.language.logic import compare, conjunction, forall, plain
from verify.language.statement import Recursion, Statement


@dataclass(frozen=True)
class Theorem:
    """A statement that is defined and true on its whole domain, if the cited formulas are true."""

    statement: Statement
    proofs: tuple[Proof, ...]

    def __post_init__(self) -> None:
        proved = tuple(proof.goal for proof in self.proofs)
        require(proved == obligations(self.statement), "these are not the statement's goals")

    @property
    def cited(self) -> frozenset[Expr]:
        return frozenset[Expr]().union(*(proof.cited for proof in self.proofs))


@lru_cache(maxsize=64)
def obligations(statement: Statement) -> tuple[Goal, ...]:
    """The goals of definedness that ask for anything, and last the relation itself."""
    *definedness, relation = _goals(statement)
    return (*(goal for goal in definedness if goal.claim is not TRUE), relation)


def _goals(statement: Statement) -> Iterator[Goal]:
    """Each formula is defined where those before it hold. Sequences enter when first used."""
    starts = {r.sequence.name: r.start for r in statement.recursions}
    pending, known = statement.recursions, Goal((), TRUE)
    _require_well_founded(pending)
    for formula in _formulas(statement):
        if formula is statement.relation or _calls(formula, starts):
            for recursion in pending:
                yield known.show(conjunction(defined_with(e, starts) for e in recursion.initial))
                equations, every_step = _equations(recursion, starts)
                yield known.given(*equations).show(every_step)
                known = known.given(*equations, every_step)
            pending = ()
        yield known.show(defined_with(formula, starts))
        lowered = _lowered(formula)
        last, known = known.show(lowered), known.given(lowered)
    yield last


def lemma(statement: Statement) -> Expr:
    """What a proved or assumed statement lets other proofs cite.

    A derivative can exist where its worked-out form fails, as that of sqrt(x^4) does at 0. An
    assumption may speak of such points, so the lemma leaves them out.
    """
    goal = obligations(statement)[-1]
    written = [*_formulas(statement), *(e for r in statement.recursions for e in r.initial)]
    smooth = [defined(e) for e in written if any(part.op == "diff" for part in walk(e, closed=()))]
    return forall(statement.variables, conjunction([*goal.hypotheses, *smooth]), goal.claim)


def _formulas(statement: Statement) -> list[Expr]:
    return [*statement.guards, *statement.suppositions, statement.relation]


def _lowered(formula: Expr) -> Expr:
    """Without chains and derivatives; the same formula wherever it is defined."""
    try:
        return resolved(plain(formula))
    except Rejected:
        return plain(formula)


def _calls(e: Expr, names: dict[str, int]) -> list[Expr]:
    return [part for part in walk(e, closed=()) if part.op == "apply" and part.name in names]


def _equations(recursion: Recursion, starts: dict[str, int]) -> tuple[list[Expr], Expr]:
    """What defines a sequence for as long as its step has a value, and that it always has one.

    Continued anyhow past its first undefined step, the sequence meets these equations. So if they
    imply that every step is defined, there is no such step.
    """
    k, order = recursion.index, len(recursion.initial)

    def equation(index: Expr, value: Expr) -> Expr:
        return _lowered(compare(rebuild(recursion.sequence, [index]), "==", value))

    first = [equation(num(recursion.start + j), v) for j, v in enumerate(recursion.initial)]
    begun, has_value = compare(k, ">=", recursion.start), defined_with(recursion.step, starts)
    later = forall([k], conjunction([begun, has_value]), equation(k + order, recursion.step))
    return [*first, later], forall([k], begun, has_value)


def _require_well_founded(recursions: tuple[Recursion, ...]) -> None:
    """Each value rests on earlier sequences and earlier values of its own, so that it exists."""
    for n, recursion in enumerate(recursions):
        later = {r.sequence.name: r.start for r in recursions[n:]}
        k, own = recursion.index, recursion.sequence
        allowed = {k + j for j in range(len(recursion.initial))}
        calls = _calls(recursion.step, later)
        shadows = [e for e in walk(recursion.step, closed=()) if e.op in BINDERS and e.args[1] is k]
        require(
            all(c.name == own.name and c.args[0] in allowed for c in calls)
            and not any(_calls(e, later) for e in (*recursion.initial, *shadows)),
            f"{own.name} is not defined from its earlier values",
        )
        values = (*recursion.initial, recursion.step)
        require(all(e.kind in SUBSETS[own.kind] for e in values), f"{own.name} leaves its set")
