"""Routine facts about sequences, sums and products, guessed and then proved by induction."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import groupby
from typing import NamedTuple

from verify.calculus.domain import defined
from verify.calculus.signs import context
from verify.kernel.goal import Goal
from verify.language.expr import ONE, ZERO, Expr, apply, node, substitute, var, walk
from verify.language.logic import compare, conjunction, conjuncts, margin
from verify.search.discrete.induction import unrelated, up_to
from verify.search.discrete.moves import unused
from verify.search.discrete.opaque import OPAQUE, abstraction, involves, particular, seems, subterms
from verify.search.discrete.ranges import ends
from verify.search.discrete.suppositions import calls, instantiated
from verify.search.discrete.unfolding import aggregates, align, offset, over, term_at
from verify.search.logical.matching import FIELD
from verify.search.numerics.sample import plausible
from verify.search.prover import Prover, Script
from verify.search.steps import is_real_atom, known, linear_in


class Recurrence(NamedTuple):
    """A universal hypothesis in one integer that links `order` + 1 neighbouring terms."""

    formula: Expr
    lowest: Expr  # The call with the least index.
    start: Expr  # The index of the first term.
    order: int


class Guess(NamedTuple):
    """A formula in an index m, to be proved from `low` up to `high`."""

    formula: Expr
    low: Expr
    high: Expr
    unfolded: tuple[tuple[Expr, Expr], ...] = ()  # Its sum or product at `low` and at m + 1.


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
        for linked in (linked for linked in lags.values() if len(linked) > 1):
            for low in ends(inner, k, lower=True)[:1]:
                least = min(linked)
                yield Recurrence(h, linked[least], low + least, max(linked) - least)


def _linear(atom: Expr, u: Expr, k: Expr) -> tuple[Expr, Expr] | None:
    """Constants (a, b) such that an atom compares the term u at k + 1 with a*u + b."""
    facts, now, after = context(()), var("?now"), var("?after")
    later = facts.atomised(substitute(u, {k: k + 1}))
    images = {e: after for e in walk(*atom.args) if e.op == u.op and facts.atomised(e) is later}
    step = linear_in(facts, facts.summands(substitute(margin(atom), {u: now} | images)), after)
    line = step and linear_in(facts, facts.summands(-step[1] / step[0]), now)
    return line if line and all(e.free.isdisjoint((k, now, after)) for e in line) else None


def _solutions(recurrence: Recurrence, m: Expr) -> Iterator[Expr]:
    """A term that is compared with a linear recurrence is so with the solution of that."""
    _, body, k = recurrence.formula.args
    shift, steps = recurrence.lowest.args[0] - k, m - recurrence.start
    for atom in filter(is_real_atom, conjuncts(body) if recurrence.order == 1 else ()):
        for u in reversed(walk(*atom.args)):
            about = u.kind == "R" and u.op not in FIELD and recurrence.lowest in walk(u)
            if about and (line := _linear(atom, u, k)):
                a, b = line
                first, now = (substitute(u, {k: j - shift}) for j in (recurrence.start, m))
                fixed = ZERO if b is ZERO or a is ONE else b / (1 - a)
                solution = first + b * steps if a is ONE else a**steps * (first - fixed) + fixed
                relations = ("==",) if atom.op == "==" else ("<=", ">=")
                yield from (compare(now, relation, solution) for relation in relations)


def _landmarks(goal: Goal, index: Expr) -> list[Expr]:
    """Real terms that might bound a sequence: the claim's constants, and the parameters."""

    def steady(e: Expr) -> bool:
        return e.kind in "ZR" and e.free.isdisjoint(index.free) and not involves(e, "apply")

    parts = [e for e in walk(goal.claim) if not steady(e) and e.op not in ("^", *OPAQUE)]
    largest = [arg for e in parts for arg in e.args if steady(arg)]
    return [*largest[:4], *[x for x in goal.variables if x.kind == "R"][:4]]


def _of_sequence(goal: Goal, recurrence: Recurrence, m: Expr) -> Iterator[Guess]:
    """About the earliest term that occurs; the later ones follow by the recurrence."""
    start, value = recurrence.start, partial(apply, recurrence.lowest.name, recurrence.lowest.kind)
    present = calls(goal, goal.claim, *particular(goal))
    indices = [c.args[0] for c in present if c.name == recurrence.lowest.name and c.free]
    earliest = [j for j in indices if all((offset(goal, j, k) or 0) >= 0 for k in indices)]
    for index in earliest[:2]:
        if index.kind != "Z" or not known(goal).holds(compare(start, "<=", index)):
            continue
        formulas = list(_solutions(recurrence, m))
        if recurrence.lowest.kind != "C":
            window = [value(m + j) for j in range(recurrence.order)]
            for c in dict.fromkeys([ZERO, ONE, *_landmarks(goal, index), value(start)]):
                for relation in (">", "<", ">=", "<=") if c is ZERO else (">=", "<="):
                    formulas.append(conjunction(compare(u, relation, c) for u in window))
            formulas += [compare(value(m), relation, value(m + 1)) for relation in ("<=", ">=")]
        # The first term is often an exception, so it is passed over if it can be.
        low = start + 1 if known(goal).holds(compare(start, "<", index)) else start
        yield from (Guess(formula, low, index) for formula in formulas)


def _of_aggregate(goal: Goal, s: Expr, m: Expr) -> Iterator[Guess]:
    low, high = s.args[2:]
    if low.kind != "Z" or high.kind != "Z" or not known(goal).holds(compare(low - 1, "<=", high)):
        return
    now = over(s, low, m)
    formulas = [] if s.kind == "C" else [compare(now, side, 0) for side in (">", ">=", "<=")]
    if s.op == "prod":
        formulas.append(compare(node("abs", now), "<=", 1))
        formulas += [] if s.kind == "C" else [compare(now, ">=", 1)]
    if known(goal).holds(compare(low, "<=", high)):
        first, value = low, term_at(s, low)
    else:
        first, value = low - 1, ZERO if s.op == "sum" else ONE
    longer = node("+" if s.op == "sum" else "*", now, term_at(s, m + 1))
    unfolded = (over(s, low, first), value), (over(s, low, m + 1), longer)
    yield from (Guess(formula, first, high, unfolded) for formula in formulas)


def _is_inductive(goal: Goal, prover: Prover, m: Expr, guess: Guess, kept: Sequence[Guess]) -> bool:
    """Whether a guess seems to hold at first, and to pass from m to m + 1 with its fellows."""
    prover.spend(300)
    standing = [h for h in goal.hypotheses if h.op == "forall" or not _is_fleeting(h)]
    at = (substitute(guess.formula, {m: j}) for j in (guess.low, m + 1))
    first, later = (substitute(formula, dict(guess.unfolded)) for formula in at)
    base = Goal(tuple(standing), first)
    if not plausible(abstraction(base.show(defined(first)))):
        return False
    fellows = [other.formula for other in kept if other[1:] == guess[1:]]
    within = compare(guess.low, "<=", m), compare(m + 1, "<=", guess.high)
    onward = base.show(later).given(*within, *fellows, guess.formula)
    return all(seems(instantiated(part, prover)) for part in (base, onward))


def _is_fleeting(h: Expr) -> bool:
    return any(term.free for term in subterms(OPAQUE, h))


def _select(goal: Goal, prover: Prover, m: Expr, reach: int) -> list[Guess]:
    """A short list of inductive guesses from which the claim seems to follow."""
    spared = unrelated(goal)

    def suffices(guesses: Sequence[Guess]) -> bool:
        facts = (substitute(guess.formula, {m: guess.high}) for guess in guesses)
        return seems(instantiated(goal.given(*facts), prover, reach), spared)

    if suffices([]):
        return []
    grown = instantiated(goal, prover, reach)
    guesses = [guess for r in recurrences(goal) for guess in _of_sequence(grown, r, m)]
    wholes = [s for s in aggregates(goal.claim, *particular(goal)) if s not in spared]
    guesses += [guess for s in wholes for guess in _of_aggregate(goal, s, m)]
    kept: list[Guess] = []
    for guess in dict.fromkeys(guesses):
        fact = substitute(guess.formula, {m: guess.high})
        if not known(grown).holds(fact) and _is_inductive(goal, prover, m, guess, kept):
            kept.append(guess)
            grown = grown.given(fact)
            if suffices(kept):
                break
    else:
        return []
    for k in reversed(range(len(kept) - 1)):
        fewer = kept[:k] + kept[k + 1 :]
        later = range(k, len(fewer))
        if suffices(fewer) and all(
            _is_inductive(goal, prover, m, fewer[j], fewer[:j]) for j in later
        ):
            kept = fewer
    return kept


def strengthen(script: Script, reach: int = 0) -> None:
    """If the claim does not seem to follow as it stands, add invariants from which it does."""
    align(script)
    m = unused(script.goal, "j", "Z")
    chosen = _select(script.goal, script.prover, m, reach)
    for (low, high, _), group in groupby(chosen, key=lambda guess: guess[1:]):
        up_to(script, m, low, high, conjunction(guess.formula for guess in group), "First, {}")
