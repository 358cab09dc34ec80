"""Tactics for `and`, `or` and `forall`, and for hypotheses that can be cleared away."""

from __future__ import annotations

from collections.abc import Iterator
from functools import lru_cache, partial

from flint import fmpq

from verify.calculus.sign import NULL
from verify.kernel import logic
from verify.kernel.goal import Goal
from verify.kernel.proof import Proof, step
from verify.language.expr import FALSE, RELATIONS, Expr, fresh, variables, walk
from verify.language.logic import compare, negation
from verify.search.prover import Prover, Script
from verify.search.sample import plausible
from verify.search.steps import (
    CASES,
    by_evidence,
    establish,
    is_bound,
    keep,
    known,
    linear_in,
    under,
)


def by_parts(goal: Goal, prover: Prover) -> Proof:
    """A conjunction, part by part."""
    done = step(goal, logic.both)
    alone = under(goal.hypotheses)
    if len(prover.path) == 1 and prover.left > 0:  # Every link gets its turn in every round.
        for part in goal.claim.args:
            prover.within(goal.show(part), 1.0)
    return done.close(*(prover.need(part, alone) for part in done.subgoals))


def by_one_part(goal: Goal, prover: Prover) -> Proof | None:
    """A disjunction, by a part that holds alone, or else by one that holds if the others fail."""
    parts = goal.claim.args
    for k in range(1, len(parts)):
        if any(part.op in RELATIONS and negation(part) is parts[k] for part in parts[:k]):
            return prover.by(goal, logic.either, k)
    for k, part in enumerate(parts):
        if plausible(goal.show(part)):
            proof = prover.attempt(partial(_alone, k=k), goal, 0.5)
            if proof is not None:
                return proof
    for k in range(1, len(parts)):
        if plausible(goal.given(*map(negation, parts[:k])).show(parts[k])):
            proof = prover.attempt(lambda g, p, k=k: p.by(g, logic.either, k), goal, 0.6)  # type: ignore[misc]
            if proof is not None:
                return proof
    return None


def _alone(goal: Goal, prover: Prover, k: int) -> Proof:
    return keep(Script(goal, prover).do(logic.either, k), goal.hypotheses).finish()


def by_introduction(goal: Goal, prover: Prover) -> Proof:
    names: list[Expr] = []
    for x in goal.claim.args[2:]:
        names.append(fresh(x.name, x.kind, goal.claim, *goal.hypotheses, *names))
    return prover.by(goal, logic.intro, names)


def by_branches(goal: Goal, prover: Prover) -> Proof | None:
    """Each part of a disjunctive hypothesis in turn."""
    for h in goal.hypotheses:
        if h.op == "or":
            return prover.by(goal, logic.branch, h, note=(CASES,))
    return None


def seems_empty(goal: Goal) -> bool:
    sampled = not any(h.op == "forall" for h in goal.hypotheses) and not mentions(goal, "apply")
    return goal.claim is FALSE or (sampled and plausible(goal.show(FALSE)))


def by_contradiction(goal: Goal, prover: Prover) -> Proof | None:
    """The other hypotheses rule out one of them."""
    for h in [h for h in reversed(goal.hypotheses) if h.op in RELATIONS][:4]:
        others = tuple(other for other in goal.hypotheses if other is not h)
        opposite = Goal(others, negation(h))
        if plausible(opposite) and (goal.claim is FALSE or not seems_empty(opposite)):
            proof = prover.within(opposite, 0.5)
            if proof is not None:
                script = Script(goal, prover)
                script.do(
                    logic.have, opposite.claim, by=under(others), note=("This case is empty",)
                )
                return script.finish(by_evidence)
    return None


def by_contraposition(goal: Goal, prover: Prover) -> Proof | None:
    """Where the claim is plainer than a hypothesis, deny it and refute that hypothesis."""
    if prover.nested(by_contraposition) > 1:
        return None
    knotty = [h for h in goal.hypotheses if h.op in ("<", "<=") and len(h.free) > 1]
    knotty = [h for h in knotty if not any(is_bound(h, x) for x in h.free)]
    if not knotty or not (
        goal.claim.size < knotty[-1].size or any(is_bound(goal.claim, x) for x in knotty[-1].free)
    ):
        return None
    others = [h for h in goal.hypotheses if h is not knotty[-1]]

    def case(goal: Goal, prover: Prover) -> Proof | None:
        script = Script(goal, prover)
        if goal.claim not in goal.hypotheses:
            denied, refuted = negation(goal.claim), negation(knotty[-1])
            note = ("Otherwise {}, and then {}", denied, refuted)
            script.do(logic.have, refuted, by=under([*others, denied]), note=note)
        return script.finish(by_evidence)

    done = step(goal, logic.cases, goal.claim)
    defined, *cases = done.subgoals
    return done.close(prover.need(defined), *(prover.need(c, case) for c in cases))


def tidied(goal: Goal, prover: Prover) -> Script | None:
    """An equivalent goal with fewer variables or hypotheses, if there is one."""
    return (
        _without_equation(goal, prover)
        or _without_bystander(goal, prover)
        or _in_order(goal, prover)
    )


def _in_order(goal: Goal, prover: Prover) -> Script | None:
    """Plain hypotheses go first, as each is normalised under those before it."""
    tightest: dict[tuple[Expr, bool], tuple[fmpq, bool]] = {}
    ranks = {h: rank for h in goal.hypotheses if (rank := _numeric_bound(h))}
    for side, strength in ranks.values():
        tightest[side] = max(strength, tightest.get(side, strength))
    kept = [h for h in goal.hypotheses if h not in ranks or ranks[h][1] == tightest[ranks[h][0]]]
    kept.sort(key=_awkwardness)
    return None if tuple(kept) == goal.hypotheses else keep(Script(goal, prover), kept)


def _numeric_bound(h: Expr) -> tuple[tuple[Expr, bool], tuple[fmpq, bool]] | None:
    """The term and side that a hypothesis bounds by a rational, and how tightly."""
    if h.op in ("<", "<="):
        left, right = h.args
        if left.exact is not None:
            return (right, True), (left.exact, h.op == "<")
        if right.exact is not None:
            return (left, False), (-right.exact, h.op == "<")
    return None


@lru_cache(maxsize=4096)
def _awkwardness(h: Expr) -> int:
    ops = {e.op for e in walk(h) if e.free} - {*RELATIONS, "var", "+", "-", "*", "neg"}
    return 2 if ops - {"/"} else len(ops)


def _without_equation(goal: Goal, prover: Prover) -> Script | None:
    if (found := _pinned(goal)) is None:
        return None
    script = Script(goal, prover).do(logic.replace, *found, by=by_evidence)
    kept: list[Expr] = []
    for h in script.goal.hypotheses:
        if h in goal.hypotheses or not known(Goal(tuple(kept), h)).holds(h):
            kept.append(h)
    return keep(script, kept)


def _pinned(goal: Goal) -> tuple[Expr, Expr] | None:
    """A variable that the hypotheses make equal to a term in the others."""
    facts = known(goal)
    for h in goal.hypotheses:
        if h.op == "==":
            for x, value in (h.args, h.args[::-1]):
                if x.op == "var" and x not in value.free and _fits(value, x):
                    return x, value
    for f, (terms, signs) in facts.facts.items():
        if signs == NULL:
            for x in reversed(variables(f)):
                line = linear_in(facts, terms, x)
                if line and facts.holds(compare(line[0], "!=", 0)):
                    value = facts.simplify(-line[1] / line[0])
                    if _fits(value, x):
                        return x, value
    return None


def _fits(value: Expr, x: Expr) -> bool:
    """A variable is simpler than the value of an unknown function, and so is kept."""
    unknown = any(e.op == "apply" for e in walk(value))
    return "ZRC".index(value.kind) <= "ZRC".index(x.kind) and not unknown


def _without_bystander(goal: Goal, prover: Prover) -> Script | None:
    """Drop a variable that is not in the claim and is only bounded (Fourier and Motzkin)."""
    for x, about in _bystanders(goal):
        if all(is_bound(h, x) or h.free == {x} for h in about):
            return _without(goal, prover, x)
    return None


def by_dropping(goal: Goal, prover: Prover) -> Proof | None:
    """Drop any variable that is not in the claim, if samples say that its hypotheses are idle."""
    for x, _ in _bystanders(goal):
        rest = Goal(tuple(h for h in goal.hypotheses if x not in h.free), goal.claim)
        if (
            not plausible(goal.show(FALSE))
            and not plausible(rest.show(FALSE))
            and (script := _without(goal, prover, x))
        ):
            return script.finish()
    return None


def _bystanders(goal: Goal) -> Iterator[tuple[Expr, list[Expr]]]:
    for x in reversed(goal.variables) if goal.claim is not FALSE else ():
        if x not in goal.claim.free:
            about = [h for h in goal.hypotheses if x in h.free]
            # A hypothesis about an unknown function may tie two of its values together.
            if not any(e.op in ("apply", "forall") for e in walk(*about)):
                yield x, about


def _without(goal: Goal, prover: Prover, x: Expr) -> Script | None:
    rest = [h for h in goal.hypotheses if x not in h.free]
    limits = [h for h in goal.hypotheses if is_bound(h, x)]
    crossed = [
        compare(a.args[0], "<" if "<" in (a.op, b.op) else "<=", b.args[1])
        for a in limits
        for b in limits
        if a.args[1] is x and b.args[0] is x and len(a.free | b.free) > 1
    ]
    crossed = [c for c in crossed if not known(Goal(tuple(rest), c)).holds(c)]
    if not plausible(Goal((*rest, *crossed), goal.claim)):
        return None
    return keep(establish(Script(goal, prover), crossed), [*rest, *crossed])


def mentions(goal: Goal, *ops: str) -> bool:
    return any(e.op in ops for e in walk(goal.claim, *goal.hypotheses, closed=("forall",)))
