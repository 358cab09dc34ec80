"""What an author offers: hints, followed in order, and lemmas."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial

from verify.kernel import logic
from verify.kernel.goal import Goal
from verify.kernel.proof import Proof, cite
from verify.kernel.theorem import lemma
from verify.language.expr import RELATIONS, Expr, substitute, walk
from verify.language.hints import Cases, Have, Hint, Induct, Name, Polar, Substitute, Use
from verify.language.logic import conjuncts
from verify.language.statement import Statement
from verify.search.algebraic.changes import Change, changed
from verify.search.discrete.opaque import involves, seems
from verify.search.discrete.recurrences import induct_on
from verify.search.logical.instances import Instance, cited_instances, use
from verify.search.logical.matching import matches
from verify.search.numerics.isolate import roots
from verify.search.numerics.sample import plausible
from verify.search.planar.plane import in_coordinates
from verify.search.prover import Prover, Script, Stuck, Tactic
from verify.search.steps import by_evidence, keep, split

LEAST_WORK = 300_000  # For each hint: an author's step is worth more than a guess.


def follow(
    goal: Goal,
    prover: Prover,
    then: Tactic | None = None,
    *,
    hints: Sequence[Hint],
    work: float = 0,
) -> Proof | None:
    """A hint that does not apply in one case of a split or an induction is passed over there."""
    script, work = Script(goal, prover), work or max(prover.left, LEAST_WORK)
    for k, hint in enumerate(hints):
        prover.left = max(prover.left, work)
        rest = partial(follow, hints=hints[k + 1 :], work=work)
        if isinstance(hint, Cases):
            return script.finish(partial(split, formula=hint.formula, by=partial(rest, then=then)))
        if isinstance(hint, Polar):
            zs = [h.variable for h in hints[k:] if isinstance(h, Polar)]
            return script.finish(partial(in_coordinates, polar=zs))
        if isinstance(hint, Induct):
            return script.finish(partial(induct_on, n=hint.variable, guide=rest))
        prover.attempt(partial(_take, script=script, hint=hint), script.goal, 0.8)
    prover.left = max(prover.left, work)
    return script.finish(then)


def _take(goal: Goal, prover: Prover, script: Script, hint: Have | Name | Substitute | Use) -> None:
    if isinstance(hint, Have):
        if plausible(goal.show(hint.formula)):
            script.do(logic.have, hint.formula, note=("First, {}", hint.formula))
    elif isinstance(hint, Name):
        x, value = hint.variable, hint.term
        script.do(logic.name, x, value, note=("Write {} for {}", x, value))
    elif isinstance(hint, Substitute):
        x, t = hint.variable, hint.new.var
        for root in roots(t, hint.term, x):
            if plausible(goal.show(substitute(hint.new.bounds(), {t: root.at}))):
                changed(script, [Change(x, t, root.at, hint.term)])
                break
    else:
        _use(script, hint)


def _use(script: Script, hint: Use) -> None:
    """Variables without a given value take one by matching, or else their namesake's."""
    formula = lemma(hint.fact) if isinstance(hint.fact, Statement) else hint.fact
    if formula.op != "forall":
        return
    bound, goal = formula.args[2:], script.goal
    namesakes = {x: y for x in bound for y in goal.variables if x.name == y.name}
    terms = walk(goal.claim, *(h for h in goal.hypotheses if h.op in RELATIONS))
    images = namesakes | dict(hint.values)
    if len(images) < len(bound):
        images = dict(next(matches(formula, terms), {})) | dict(hint.values)
    if len(images) < len(bound):
        raise Stuck
    needed = conjuncts(substitute(formula.args[0], images))
    if not all(seems(goal.show(part)) for part in needed if not involves(part, "apply", "forall")):
        raise Stuck
    before = goal.hypotheses
    if formula not in before:
        script.do(cite, formula)
    try:
        use(script, formula, [images[x] for x in bound])
    finally:
        keep(script, [h for h in script.goal.hypotheses if h is not formula or h in before])


def by_lemmas(goal: Goal, prover: Prover) -> Proof | None:
    """Go on with the instances of the author's lemmas that fit the goal, as hypotheses."""
    if not prover.lemmas or prover.nested(by_lemmas) > 1:
        return None
    found = [i for i in cited_instances(goal, prover) if not set(i.atoms) <= set(goal.hypotheses)]
    script = Script(goal, prover)
    for instance in found[:12]:
        prover.attempt(partial(_add, script=script, instance=instance), goal, 0.2)
    return script.finish() if script.goal != goal else None


def _add(goal: Goal, prover: Prover, script: Script, instance: Instance) -> None:
    before = script.goal.hypotheses
    try:
        instance.add(script)
    finally:
        keep(script, [h for h in script.goal.hypotheses if h in before or h not in prover.lemmas])


def by_rewriting(goal: Goal, prover: Prover) -> Proof | None:
    """Where one side of an assumed equation occurs in the claim, put in the other."""
    present = set(walk(goal.claim))
    equations = [h for h in goal.hypotheses if h.op == "=="]
    for h in equations:
        for old, new in sorted((h.args, h.args[::-1]), key=lambda pair: -pair[0].size):
            if old in present and old.args and old.free and old not in walk(new):
                if new.kind == "C" and old.kind != "C":
                    continue
                script = Script(goal, prover)
                script.do(logic.replace, old, new, by=by_evidence, note=("Put in {}", h))
                keep(script, [k for k in script.goal.hypotheses if not _trivial(k)])
                if proof := prover.attempt(lambda _, p, s=script: s.finish(), goal, 0.6):  # type: ignore[misc]
                    return proof
    return None


def _trivial(h: Expr) -> bool:
    bare = [side.args[0] if side.op == "complex" else side for side in h.args]
    return h.op == "==" and bare[0] is bare[1]
