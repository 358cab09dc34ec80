"""Routine facts about sequences, sums and products, guessed and then proved by induction."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import partial
from typing import NamedTuple

from verify.calculus.domain import defined
from verify.kernel.goal import Goal
from verify.language.expr import (
    ONE,
    TRUE,
    ZERO,
    Expr,
    apply,
    node,
    substitute,
    var,
    variables,
    walk,
)
from verify.language.logic import compare, conjunction, conjuncts, margin
from verify.search.discrete.induction import unrelated, up_to
from verify.search.discrete.opaque import involves, particular, seems, subterms, unused
from verify.search.discrete.ranges import ends
from verify.search.discrete.suppositions import calls, instantiated
from verify.search.discrete.unfolding import aggregates, align, offset, over, term_at
from verify.search.prover import Prover, Script
from verify.search.sample import plausible
from verify.search.steps import is_real_atom, known, linear_in

_FIELD = ("+", "-", "*", "/", "neg")


class Recurrence(NamedTuple):
    """A universal hypothesis in one integer that links `order` + 1 neighbouring terms."""

    formula: Expr
    lowest: Expr  # The call with the least index.
    start: Expr  # The index of the first term.
    order: int


def recurrences(goal: Goal) -> Iterator[Recurrence]:
    for h in goal.hypotheses:
        if h.op != "forall" or len(h.args) != 3 or h.args[2].kind != "Z":
            continue
        guard, body, k = h.args
        inner = Goal(tuple(g for g in conjuncts(guard) if not involves(g, "apply")), body)
        lags: dict[str, dict[int, Expr]] = {}
        for call in subterms(["apply"], body):
            if len(call.args) == 1 and (lag := offset(inner, k, call.args[0])) is not None:
                lags.setdefault(call.name, {})[lag] = call
        for linked in lags.values():
            for low in ends(inner, k, lower=True)[: len(linked) > 1]:
                least = min(linked)
                yield Recurrence(h, linked[least], low + least, max(linked) - least)


class Subject(NamedTuple):
    """Guesses in the index m, to be proved from `low` up to `high`."""

    guesses: Sequence[Expr]
    low: Expr
    high: Expr
    unfolded: dict[Expr, Expr]  # How to read a sum or product at m + 1 and at `low`.


def _landmarks(goal: Goal, index: Expr) -> list[Expr]:
    """Real terms that might bound a sequence: the claim's constants, and the parameters."""

    def steady(e: Expr) -> bool:
        return e.kind in "ZR" and e.free.isdisjoint(index.free) and not involves(e, "apply")

    parts = [e for e in walk(goal.claim) if not steady(e)]
    largest = [arg for e in parts if e.op not in ("^", "apply") for arg in e.args if steady(arg)]
    parameters = [x for x in variables(goal.claim, *goal.hypotheses) if x.kind == "R"]
    return [*largest[:4], *parameters[:4]]


def _solutions(goal: Goal, recurrence: Recurrence, m: Expr) -> Iterator[Expr]:
    """If u(k + 1) is compared with a*u(k) + b, then u is with the solution of that equation."""
    _, body, k = recurrence.formula.args
    shift = recurrence.lowest.args[0] - k
    for atom in conjuncts(body) if recurrence.order == 1 else ():
        if not is_real_atom(atom) or atom.op == "!=":
            continue
        facts, x, y = known(Goal((), atom)), var("?now"), var("?next")
        parts = [e for e in walk(atom) if e.kind == "R" and e.op not in _FIELD and k in e.free]
        for u in (e for e in reversed(parts) if recurrence.lowest in walk(e)):
            later = facts.atomised(substitute(u, {k: k + 1}))
            images = {u: x} | {e: y for e in parts if facts.atomised(e) is later}
            slope, rest = linear_in(facts, facts.summands(substitute(margin(atom), images)), y) or (
                ZERO,
                ZERO,
            )
            line = slope is not ZERO and linear_in(facts, facts.summands(-rest / slope), x)
            if not line or any(not e.free.isdisjoint((k, x, y)) for e in line):
                continue
            (a, b), steps = line, m - recurrence.start
            first, now = (substitute(u, {k: j - shift}) for j in (recurrence.start, m))
            fixed = ZERO if b is ZERO or a is ONE else b / (1 - a)
            solution = first + b * steps if a is ONE else a**steps * (first - fixed) + fixed
            relations = ("==",) if atom.op == "==" else ("<=", ">=")
            yield from (compare(now, relation, solution) for relation in relations)


def _of_sequence(goal: Goal, recurrence: Recurrence, m: Expr) -> Iterator[Subject]:
    name, start = recurrence.lowest.name, recurrence.start
    present = [c for c in calls(goal, goal.claim, *particular(goal)) if c.name == name and c.free]
    lowest = [
        c for c in present if all((offset(goal, c.args[0], d.args[0]) or 0) >= 0 for d in present)
    ]
    for call in lowest[:2]:
        (index,) = call.args
        if index.kind != "Z" or not known(goal).holds(compare(start, "<=", index)):
            continue
        value = partial(apply, call.name, call.kind)
        window = [value(m + j) for j in range(recurrence.order)]
        guesses = []
        if call.kind != "C":
            for c in dict.fromkeys([ZERO, ONE, *_landmarks(goal, index), value(start)]):
                for relation in (">", "<", ">=", "<=") if c is ZERO else (">=", "<="):
                    guesses.append(conjunction(compare(u, relation, c) for u in window))
            guesses += [compare(value(m), relation, value(m + 1)) for relation in ("<=", ">=")]
        yield Subject([*guesses, *_solutions(goal, recurrence, m)], start, index, {})


def _of_aggregate(goal: Goal, s: Expr, m: Expr) -> Iterator[Subject]:
    low, high = s.args[2:]
    if low.kind != "Z" or high.kind != "Z" or not known(goal).holds(compare(low - 1, "<=", high)):
        return
    now, unit = over(s, low, m), ZERO if s.op == "sum" else ONE
    guesses = [compare(node("abs", now), "<=", 1)] if s.op == "prod" else []
    if s.kind != "C":
        signs = [compare(now, relation, 0) for relation in (">", ">=", "<=")]
        guesses = [*signs, *guesses, *(compare(now, r, 1) for r in (">=",) if s.op == "prod")]
    longer = node("+" if s.op == "sum" else "*", now, term_at(s, m + 1))
    if known(goal).holds(compare(low, "<=", high)):
        first, value = low, term_at(s, low)
    else:
        first, value = low - 1, unit
    yield Subject(guesses, first, high, {over(s, low, m + 1): longer, over(s, low, first): value})


def _inductive(
    goal: Goal, prover: Prover, subject: Subject, m: Expr, kept: Expr, guess: Expr
) -> bool:
    """Whether a guess seems to hold at first, and to pass from m to m + 1 along with those kept."""
    bare = [h for h in goal.hypotheses if h.op == "forall" or not involves(h, "sum", "prod")]
    bare = [h for h in bare if h.op == "forall" or not any(c.free for c in calls(goal, h))]
    first, later = (
        substitute(substitute(guess, {m: j}), subject.unfolded) for j in (subject.low, m + 1)
    )
    if not plausible(
        Goal(tuple(h for h in particular(goal) if not involves(h, "apply")), defined(first))
    ):
        return False
    within = compare(subject.low, "<=", m), compare(m + 1, "<=", subject.high)
    base, onward = Goal(tuple(bare), first), Goal(tuple(bare), later).given(*within, kept, guess)
    prover.spend(500)
    return all(seems(instantiated(g, prover)) for g in (base, onward))


def strengthen(script: Script, reach: int = 0) -> None:
    """If the claim does not seem to follow as it stands, add invariants from which it does."""
    align(script)
    goal, prover = script.goal, script.prover
    grown, spared = instantiated(goal, prover, reach), unrelated(goal)
    if seems(grown, spared):
        return
    m = unused(goal, "j", "Z")
    subjects = [s for r in recurrences(goal) for s in _of_sequence(grown, r, m)]
    wholes = [s for s in aggregates(goal.claim, *particular(goal)) if s not in spared]
    subjects += [s for e in wholes for s in _of_aggregate(goal, e, m)]
    found: dict[int, Expr] = {}
    for k, subject in enumerate(subjects):
        for guess in subject.guesses:
            kept = found.get(k, TRUE)
            instance = substitute(guess, {m: subject.high})
            if known(goal).holds(instance) or not _inductive(goal, prover, subject, m, kept, guess):
                continue
            found[k], goal = conjunction([kept, guess]), goal.given(instance)
            if seems(instantiated(goal, prover, reach), spared):
                for j, formula in found.items():
                    up_to(script, m, subjects[j].low, subjects[j].high, formula, "First, {}")
                return
