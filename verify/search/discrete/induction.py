"""Induction on an integer variable: the base, the step, and a later start if the step needs one."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice

from verify.kernel import integer, logic
from verify.kernel.goal import Goal
from verify.kernel.proof import Proof, step
from verify.language.expr import Expr, substitute
from verify.language.logic import compare, conjunction, forall, margin, negation
from verify.search.algebraic.factoring import seen
from verify.search.discrete import suppositions
from verify.search.discrete.cancelling import cancellations, carry_out
from verify.search.discrete.gaps import tighten
from verify.search.discrete.moves import lemma, noted, rewrite, tidy, unused
from verify.search.discrete.opaque import generalise, involves, particular, seems
from verify.search.discrete.ranges import DELAYS, without_redundant
from verify.search.discrete.suppositions import Instance
from verify.search.discrete.unfolding import aggregates, align
from verify.search.numerics.sample import plausible
from verify.search.prover import Prover, Script, Stuck, Tactic
from verify.search.steps import INEQUALITIES, by_evidence, establish, keep, known, rename, under

MAX_WAYS = 6  # Of cancelling, in one step.

# Adds to a step the facts that it will need, given the index that the step reaches.
Aid = Callable[[Script, Expr], object]
# Follows an author's hints in a goal, and then a tactic if one is given.
Guide = Callable[[Goal, Prover, Tactic | None], Proof | None]


@dataclass(frozen=True)
class Plan:
    n: Expr
    low: Expr  # The least value of n.
    stride: int = 1  # The step reaches n from so many values before it.
    delay: int = 0  # Further base cases.
    partner: Expr | None = None  # An integer that may fall by one along with n.
    aid: Aid | None = None
    guide: Guide | None = None
    patient: bool = False  # Whether to look for a later start.


class _StartLater(Exception):
    def __init__(self, delay: int) -> None:
        self.delay = delay


def induct(goal: Goal, prover: Prover, plan: Plan) -> Proof:
    try:
        return _induct(goal, prover, plan)
    except _StartLater as later:
        return _induct(goal, prover, replace(plan, delay=later.delay, patient=False))


def _induct(goal: Goal, prover: Prover, plan: Plan) -> Proof:
    n, script = plan.n, Script(goal, prover)
    script.do(integer.induct, [n, plan.partner] if plan.partner else [n], n - plan.low)
    first = known(goal).simplify(plan.low + (plan.stride + plan.delay))
    back = {n: n - plan.stride} | ({plan.partner: plan.partner - 1} if plan.partner else {})
    conditions = [compare(first, "<=", n)]
    for h in particular(goal):
        before = substitute(h, back)
        if before is not h and not seems(goal.given(*conditions).show(before)):
            if any(x.kind != "Z" for x in before.free):  # The base would be the whole claim.
                raise Stuck
            conditions.append(before)
    cases = partial(_by_cases, plan=plan, conditions=conditions)
    return script.finish(lambda g, p: noted(cases(g, p), ("By induction on {}", n)))


def _by_cases(goal: Goal, prover: Prover, plan: Plan, conditions: Sequence[Expr]) -> Proof:
    """The step is possible where all the conditions hold. Every other case is a base."""
    if not conditions:
        return _step(goal, prover, plan)
    done = step(goal, logic.cases, negation(conditions[0]))
    defined, base, rest = done.subgoals
    onward = _by_cases(rest, prover, plan, conditions[1:])
    script = keep(Script(base, prover), [h for h in base.hypotheses if h is not _hypothesis(goal)])
    return done.close(prover.need(defined), script.finish(_guided(plan, None)), onward)


def _hypothesis(goal: Goal) -> Expr:
    """The induction hypothesis, which is the last universal one."""
    return [h for h in goal.hypotheses if h.op == "forall"][-1]


def _step(goal: Goal, prover: Prover, plan: Plan) -> Proof:
    """Rename, so that the claim is at n + stride, and assume it at the values before that."""
    script, n, m = Script(goal, prover), plan.n, unused(goal, "m", "Z")
    script.do(logic.name, m, n - plan.stride, note=("Step from {} to {}", n, n + plan.stride))
    rewrite(script, n, m + plan.stride)
    rename(script, m, n)
    start = compare(known(goal).simplify(plan.low + plan.delay), "<=", n)
    assumed = _assume(establish(script, [start]), plan)
    without_redundant(script, (*(h for h in goal.hypotheses if n not in h.free), start, *assumed))

    def onward(goal: Goal, prover: Prover) -> Proof:
        script = Script(goal, prover)
        if plan.aid:
            plan.aid(script, n + plan.stride)
        later = start if plan.patient else None
        return script.finish(partial(conclude, assumed=assumed, start=later))

    return script.finish(_guided(plan, onward))


def _assume(script: Script, plan: Plan) -> list[Expr]:
    """Trade the induction hypothesis for the instances that the plan needs, and return those."""
    hypothesis, before = _hypothesis(script.goal), script.goal.hypotheses
    others = [h for h in before if h is not hypothesis]
    wanted = [Instance(hypothesis, (plan.n + j,)) for j in range(plan.stride)]
    if plan.partner:
        lower, same = (Instance(hypothesis, (plan.n, plan.partner - j)) for j in (1, 0))
        wanted = [lower, same] if seems(script.goal.show(same.guard)) else [lower]
    for instance in wanted:
        note = ("Assume {}", tidy(instance.body)) if plan.patient or plan.delay else ()
        script.do(logic.use, *instance, by=under(others), note=note)
    assumed = [h for h in script.goal.hypotheses if h not in before]
    keep(script, [*others, *assumed])
    return assumed


def _guided(plan: Plan, then: Tactic | None) -> Tactic | None:
    guide = plan.guide
    return (lambda goal, prover: guide(goal, prover, then)) if guide else then


def conclude(
    goal: Goal,
    prover: Prover,
    assumed: Sequence[Expr] = (),
    start: Expr | None = None,
    reach: int = 0,
) -> Proof:
    """Unfold what is opaque, and finish with plain variables in its place.

    `assumed` are the induction hypotheses, and `start` is a bound that may be raised.
    """
    script = Script(goal, prover)
    align(script)
    goal = script.goal
    found = suppositions.instances(goal, prover, reach)
    spared = unrelated(goal) if assumed else []
    if start is None and not seems(goal.given(*(instance.body for instance in found)), spared):
        raise Stuck
    suppositions.add(script, found)
    tighten(script)
    return eliminate(script, spared, assumed, start)


def unrelated(goal: Goal) -> list[Expr]:
    """The claim's explicit sums and products of which no hypothesis speaks."""
    spoken = {known(goal).atomised(s) for s in aggregates(*particular(goal))}
    explicit = [s for s in aggregates(goal.claim) if not involves(s, "apply")]
    return [s for s in explicit if known(goal).atomised(s) not in spoken]


def eliminate(
    script: Script, spared: Sequence[Expr], given: Sequence[Expr] = (), start: Expr | None = None
) -> Proof:
    """Finish by what the hypotheses say of the opaque terms, or else by those that are given."""
    if unknowns := generalise(script, spared):
        given = [h for h in reversed(particular(script.goal)) if not h.free.isdisjoint(unknowns)]
    return script.finish(partial(finish, given=given, unknowns=unknowns, start=start))


def finish(
    goal: Goal,
    prover: Prover,
    given: Sequence[Expr],
    unknowns: Sequence[Expr],
    start: Expr | None = None,
) -> Proof | None:
    """Cancel the unknowns against the given hypotheses, or else try the whole strategy."""
    if goal.claim.op == "and":
        done = step(goal, logic.both)
        rest = under(goal.hypotheses, partial(finish, given=given, unknowns=unknowns, start=start))
        return done.close(*(prover.need(part, rest) for part in done.subgoals))
    if proof := by_evidence(goal, prover):
        return proof
    hopeful = plausible(goal)
    if not hopeful and (start is None or not _works(prover, [goal], start, DELAYS[-1])):
        return None
    ways = []
    for way in islice(cancellations(goal, prover, given, unknowns), MAX_WAYS):
        prover.spend(600)
        if not all(map(plausible, way.goals)):
            ways.append(way.goals)
        elif proof := prover.attempt(partial(carry_out, way=way), goal, 0.8):
            return proof
        elif unknowns:
            break
    if start is not None and not (unknowns and hopeful):
        _look_later(prover, ways or [[goal]] * (not hopeful), start)
    if unknowns or len(given) > 1 or involves(goal.claim, "abs", "sin", "cos"):
        return prover.within(goal, 1.0)
    return None


def _works(prover: Prover, goals: Sequence[Goal], start: Expr, delay: int) -> bool:
    """Whether the goals are clearly seen to hold from a later start on."""
    low, m = start.args
    prover.spend(600)
    later = [goal.given(compare(low + delay, "<=", m)) for goal in goals]
    return all(
        g.claim.op in INEQUALITIES and plausible(g) and seen(g, margin(g.claim)) for g in later
    )


def _look_later(prover: Prover, ways: Sequence[Sequence[Goal]], start: Expr) -> None:
    """Begin again if some way works from a later start on."""
    ways = [way for way in ways if _works(prover, way, start, DELAYS[-1])]
    for delay in DELAYS if ways else ():
        if any(_works(prover, way, start, delay) for way in ways):
            raise _StartLater(delay)


def up_to(
    script: Script,
    m: Expr,
    low: Expr,
    high: Expr,
    formula: Expr,
    words: str,
    aid: Aid | None = None,
) -> Expr:
    """Add a formula in the fresh variable m at `high`, by induction from `low`. Returns it."""
    goal, result = script.goal, substitute(formula, {m: high})
    general = forall([m], conjunction([compare(low, "<=", m), compare(m, "<=", high)]), formula)
    kept = [h for h in goal.hypotheses if h.op == "forall" or not involves(h, "sum", "prod")]

    def prove(inner: Goal, prover: Prover) -> Proof:
        opened = Script(inner, prover).do(logic.intro, [m])
        proof = opened.finish(partial(induct, plan=Plan(m, low, aid=aid)))
        return noted(proof, ("",)) if formula.op == "==" else proof  # An identity is routine.

    lemma(script, general, under(kept, prove), (words, tidy(result)) if words else ())
    script.do(logic.use, general, [high], by=under(goal.hypotheses))
    keep(script, [h for h in script.goal.hypotheses if h is not general])
    return result
