"""Models of unknown functions: guessing extreme ones, and proving that they are admissible."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import islice, product
from typing import TypeAlias

from verify.calculus.point import Model
from verify.errors import Rejected
from verify.kernel.goal import Goal
from verify.kernel.model import admissible, fits, instantiate, unknown_calls
from verify.kernel.proof import Proof
from verify.kernel.witness import Coordinates, Evidence
from verify.language.expr import ONE, RELATIONS, ZERO, Expr, fresh, node, substitute, walk
from verify.language.logic import plain
from verify.language.statement import Statement
from verify.search.numerics.isolate import roots
from verify.search.prover import Prover

Models: TypeAlias = Mapping[str, Model]

_WORK = 300_000  # For the proof of one supposition.


def evidence(statement: Statement, point: Coordinates, models: Models, prover: Prover) -> Evidence:
    """A point with the proofs that its models need. Raises `Rejected` if one is not found."""
    proofs = []
    for goal in admissible(statement, models, point):
        if (proof := _without_lemmas(goal, prover)) is None:
            raise Rejected("a model is not shown to meet the suppositions")
        proofs.append(proof)
    return Evidence(point, models, tuple(proofs))


def _without_lemmas(goal: Goal, prover: Prover) -> Proof | None:
    own = Prover(prover.strategy, 0)
    own.deadline, own.left, own.effort = prover.deadline, _WORK, min(prover.effort, 1)
    return own.attempt(lambda goal, prover: prover.prove(goal), goal)


def modelled(statement: Statement, models: Models) -> Statement:
    """The statement about these functions alone. Of the suppositions it keeps the unquantified."""
    if not models:
        return statement

    def put(e: Expr) -> Expr:
        return instantiate(e, models)

    kept = (s for s in statement.suppositions if all(e.op != "forall" for e in walk(s)))
    return Statement(
        put(statement.relation),
        tuple(
            replace(b, low=b.low and put(b.low), high=b.high and put(b.high))
            for b in statement.bindings
        ),
        tuple(map(put, (*statement.conditions, *kept))),
        recursions=tuple(
            replace(r, initial=tuple(map(put, r.initial)), step=put(r.step))
            for r in statement.recursions
        ),
    )


def guesses(statement: Statement, count: int) -> Iterator[Models]:
    """Functions that meet a supposition with equality, constants, and the identity."""
    calls = {call.name: call for call in unknown_calls(statement)}
    options = [list(dict.fromkeys(_guesses(statement, call))) for call in calls.values()]
    choices = islice(product(*(range(len(models)) for models in options)), 10_000)
    for choice in sorted(choices, key=sum)[:count]:
        yield {name: models[k] for name, models, k in zip(calls, options, choice, strict=True)}


def _guesses(statement: Statement, call: Expr) -> Iterator[Model]:
    for supposition in map(plain, statement.suppositions):
        for atom in (e for e in walk(supposition, closed=()) if e.op in RELATIONS):
            own = [e for e in walk(atom) if e.op == "apply"]
            if len(own) == 1 and own[0].name == call.name:
                yield from _solutions(atom, own[0], statement)
    parameters = tuple(
        fresh(f"t_{k + 1}", "C" if arg.kind == "C" else "R", *statement.variables)
        for k, arg in enumerate(call.args)
    )
    for body in (
        ZERO,
        ONE,
        -ONE,
        *parameters,
        *(-x for x in parameters),
        *(x**2 for x in parameters),
    ):
        if fits(body, call.kind):
            yield parameters, body


def _solutions(atom: Expr, call: Expr, statement: Statement) -> Iterator[Model]:
    if any(arg.op != "var" for arg in call.args):
        return
    value = fresh("value", call.kind, atom)
    left, right = (substitute(side, {call: value}) for side in atom.args)
    pairs = [(left, right)]
    if left.op == "abs":
        pairs = [(left.args[0], right), (left.args[0], -right)]
    found = [root.at for pair in pairs for root in roots(value, *pair)]
    if call.args[0].kind == "Z" and len(found) == 2:  # Or the two in turn.
        even = node("==", (-ONE) ** call.args[0], ONE)
        found.append(node("if", even, *found))
    for body in found:
        if fits(body, call.kind) and body.free <= {*call.args, *statement.variables}:
            yield call.args, body
