"""Differentiate: the margin is least at an end or a turning point of one variable."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from itertools import combinations, islice
from typing import NamedTuple

from verify.calculus.derivative import derivative
from verify.calculus.domain import defined, implied
from verify.calculus.ring import as_power, combination
from verify.calculus.sign import NEGATIVE, NON_ZERO, NULL, POSITIVE
from verify.calculus.signs import Context, context
from verify.errors import Rejected
from verify.kernel import logic
from verify.kernel.algebra import algebra
from verify.kernel.derivative import rises
from verify.kernel.goal import Goal
from verify.kernel.proof import Proof
from verify.language.expr import (
    ONE,
    RELATIONS,
    ZERO,
    Expr,
    fresh,
    node,
    substitute,
    variables,
)
from verify.language.logic import compare, margin, negation
from verify.search import sample
from verify.search.factoring import kinks, seen, threshold
from verify.search.isolate import roots
from verify.search.polynomials import Atoms
from verify.search.prover import Prover, Script, Tactic
from verify.search.shifting import vanishes
from verify.search.steps import (
    Bound,
    bounds,
    by_evidence,
    establish,
    is_bound,
    keep,
    known,
    linear_in,
    only,
    rename,
    split,
    under,
)


class Plan(NamedTuple):
    """Differentiate f, the margin divided by a positive scale, in x."""

    cost: tuple[int, ...]
    x: Expr
    f: Expr
    scale: Expr


def by_slopes(goal: Goal, prover: Prover) -> Proof | None:
    """Where the slope is algebraic in the variable, or in one function of it."""
    return _differentiate(goal, prover, decisive=True)


def by_repeated_slopes(goal: Goal, prover: Prover) -> Proof | None:
    """Where the slope must itself be differentiated."""
    return _differentiate(goal, prover, decisive=False)


def _differentiate(goal: Goal, prover: Prover, decisive: bool) -> Proof | None:
    if not decisive and prover.nested(by_repeated_slopes) > 2 + prover.effort:
        return None
    if prover.nested(by_slopes) > 6 or any(kink.op != "if" for kink in kinks(goal.claim)):
        return None
    chosen = (plan for plan in plans(goal, prover) if (plan.cost[0] == 1) == decisive)
    tactics = (tactic for plan in chosen for tactic in _tactics(goal, plan, prover))
    for tactic in islice(tactics, 2 + prover.effort):
        if proof := prover.attempt(tactic, goal, 0.8):
            return proof
    return None


def plans(goal: Goal, prover: Prover) -> list[Plan]:
    """The most promising first."""
    if (key := (plans, goal)) not in prover.notes:
        prover.notes[key] = sorted(_plans(goal, prover), key=lambda plan: plan.cost)
    return list(prover.notes[key])


def by_evident_slope(goal: Goal, prover: Prover) -> Proof | None:
    """Move a variable to its end, where the margin's slope in it has an evident sign."""
    facts, f = known(goal), margin(goal.claim)
    if f.size > 300 or any(kink.op != "if" for kink in kinks(goal.claim)):
        return None
    options = []
    for x in variables(f):
        if x.kind == "R" and (ends := bounds(facts, x)):
            prover.spend(150 + 25 * f.size)
            try:
                signs = facts.signs(slope_of(goal, f, x)) & NON_ZERO
            except Rejected:
                continue
            if signs in (NEGATIVE, POSITIVE):
                near = [end for end in ends if end.lower == (signs == POSITIVE)]
                plan = Plan((), x, f, ONE)
                for end in (end for end in near if holds_at(goal, f, x, end.at)):
                    options.append((len(near), -len(end.at.free), end, plan))
    for _, _, end, plan in sorted(options, key=lambda option: option[:2])[:1]:
        return from_end(goal, prover, plan, end)
    return None


def unrelated(facts: Context, x: Expr, *terms: Expr) -> int:
    """How many algebraically independent atoms in the terms depend on x; x itself is one."""
    found, stack = set(), [facts.atomised(term) for term in terms]
    seen_before = set()
    while stack:
        if (e := stack.pop()) not in seen_before and x in e.free:
            seen_before.add(e)
            if e.op in ("+", "-", "*", "/", "neg") or as_power(e):
                stack += e.args
            else:
                found.add(node("cos", *e.args) if e.op == "sin" else e)
    return len(found)


def _plans(goal: Goal, prover: Prover) -> Iterator[Plan]:
    facts, difference = known(goal), margin(goal.claim)
    for x in variables(difference):
        if x.kind != "R":
            continue
        before = unrelated(facts, x, difference)
        scales = (_varying_part(goal, scale, x) for scale in _scales(goal, x, before))
        for scale in filter(None, dict.fromkeys(scales)):
            f = difference / scale
            prover.spend(200 + 30 * f.size)
            try:
                powers = facts.factors(slope_of(goal, f, x)).powers
            except Rejected:
                continue
            unsigned = [g for g, k in powers if k % 2 and facts.signs(g) & NON_ZERO == NON_ZERO]
            after, size = unrelated(facts, x, *unsigned), sum(g.size for g in unsigned)
            if after <= before + 1 and size < 40 * difference.size:
                rest = sum(unrelated(facts, y, *unsigned) for y in variables(*unsigned))
                yield Plan((max(after, 1), rest, size), x, f, scale)


def _scales(goal: Goal, x: Expr, awkward: int) -> Iterator[Expr]:
    """Dividing by an atom's coefficient leaves the atom alone, for the derivative to remove."""
    yield ONE
    atoms = Atoms(goal)
    if awkward <= 1 or (fraction := atoms.fraction(margin(goal.claim))) is None:
        return
    top, below = fraction[0], atoms.ring.expr(fraction[1])
    for k in atoms.present(top):
        if x in (g := atoms.generators[k]).free:
            rest, *_, lead = atoms.coefficients(top, k)
            yield atoms.ring.expr(lead) / below
            if g.op in ("exp", "^", "var") and not rest.is_zero():
                yield atoms.ring.expr(rest) / below
                yield atoms.ring.expr(lead) * g ** int(top.degrees()[k]) / below


def _varying_part(goal: Goal, scale: Expr, x: Expr) -> Expr | None:
    """The factors of a scale that depend on x, made positive, if each seems to keep its sign."""
    facts, part = known(goal), ONE
    for f, k in facts.factors(scale).powers:
        if x in f.free:
            if (signs := seen(goal, f) & NON_ZERO) == NON_ZERO:
                return None
            part = part * (facts.negated(f) if signs == NEGATIVE else f) ** k
    return part


def slope_of(goal: Goal, f: Expr, x: Expr) -> Expr:
    s = fresh(x.name, "R", f, goal.claim, *goal.hypotheses)
    return substitute(derivative(substitute(f, {x: s}), s), {s: x})


def _tactics(goal: Goal, plan: Plan, prover: Prover) -> Iterator[Tactic]:
    facts, (_, x, f, _) = known(goal), plan
    slope = slope_of(goal, f, x)
    prover.spend(200 + 20 * slope.size)
    ends = [b for b in bounds(facts, x) if holds_at(goal, f, x, b.at)]
    ends.sort(key=lambda b: (not vanishes(goal, substitute(f, {x: b.at})), -len(b.at.free)))
    signs = seen(goal, slope) & NON_ZERO
    if signs != NON_ZERO:
        for end in ends:
            if not signs or end.lower == (signs == POSITIVE):
                yield partial(from_end, plan=plan, end=end)
        near = [b.at for b in bounds(facts, x) if b.lower == (signs == POSITIVE)]
        for a, b in combinations(near, 2):
            if signs and seen(goal, a - b) & NON_ZERO == NON_ZERO:  # Either may be the nearer end.
                yield partial(split, formula=compare(a, "<=", b))
                break
        return
    for point in _turning_points(goal, f, slope, x):
        yield partial(_around, plan=plan, point=point)
    lows, highs = ([b for b in ends if b.lower == side] for side in (True, False))
    if lows and highs:
        for g in _slope_signs(goal, slope, x):
            if seen(goal, slope_of(goal, g, x)) & NON_ZERO == NEGATIVE:
                yield partial(_from_both_ends, plan=plan, g=g, low=lows[0], high=highs[0])
                break


def holds_at(goal: Goal, f: Expr, x: Expr, point: Expr) -> bool:
    """Whether f seems to be defined, and not negative, with the point in place of x."""
    value = substitute(f, {x: point})
    if not sample.plausible(goal.show(defined(value))):
        return False
    try:
        known(goal).simplify(value)
    except Rejected:
        return False
    return not seen(goal, value) & NEGATIVE and not any(
        known(goal).holds(negation(c)) for c in implied(value) if c.op in RELATIONS
    )


def _turning_points(goal: Goal, f: Expr, slope: Expr, x: Expr) -> Iterator[Expr]:
    """Points toward which f seems to fall from both sides."""
    facts = known(goal)
    guesses = [y for y in variables(f) if y is not x and y.kind != "C"] + [ZERO, ONE]
    guesses = [c for c in guesses if vanishes(goal, substitute(slope, {x: c}))]
    for g, k in facts.factors(slope).powers:
        if k > 0 and k % 2 and x in g.free and seen(goal, g) & NON_ZERO == NON_ZERO:
            if line := linear_in(facts, facts.polynomials[g], x):
                guesses.append(-line[1] / line[0])
            else:
                guesses += [root.at for root in roots(x, g, ZERO)]
    for guess in dict.fromkeys(guesses):
        if holds_at(goal, f, x, guess) and not seen(goal, slope * (x - guess)) & NEGATIVE:
            yield facts.simplify(guess)


def _slope_signs(goal: Goal, slope: Expr, x: Expr) -> Iterator[Expr]:
    """Terms that are positive multiples of the slope."""
    yield slope
    facts = known(goal)
    changing = [
        g for g, k in facts.factors(slope).powers if k % 2 and seen(goal, g) & NON_ZERO == NON_ZERO
    ]
    if len(changing) == 1:
        g = (
            changing[0]
            if seen(goal, changing[0] * slope) & POSITIVE
            else facts.negated(changing[0])
        )
        yield g
        terms = facts.quotient(g)[0]
        up, down = (combination({m: s * c for m, c in terms.items() if s * c > 0}) for s in (1, -1))
        if facts.signs(up) == POSITIVE == facts.signs(down):
            yield node("log", up) - node("log", down)


def scaled(goal: Goal, prover: Prover, plan: Plan) -> Script:
    script, claim = Script(goal, prover), compare(ZERO, goal.claim.op, plan.f)
    if plan.scale is ONE:
        return script if claim is goal.claim else script.do(algebra, ONE, claim)
    establish(script, [compare(plan.scale, ">", 0)])
    return script.do(algebra, 1 / plan.scale, claim, note=("Divide by {}", plan.scale))


def needs_split(goal: Goal, plan: Plan) -> Expr | None:
    """A scale that may vanish leaves a case of its own."""
    facts = known(goal)
    for f, _ in facts.factors(plan.scale).powers:
        signs = facts.signs(f)
        if signs & NULL and signs != NULL and (side := signs & NON_ZERO) != NON_ZERO:
            return threshold(facts, f, side)
    return None


def from_end(goal: Goal, prover: Prover, plan: Plan, end: Bound) -> Proof | None:
    """f moves away from zero as x moves away from this end."""
    if case := needs_split(goal, plan):
        return split(goal, prover, case)
    _, x, f, _ = plan
    start = substitute(f, {x: end.at})
    strict = goal.claim.op == "<" and not (
        sample.plausible(goal.show(compare(start, ">", 0))) and seen(goal, start) == POSITIVE
    )
    if strict and not end.strict:
        return split(goal, prover, end._replace(strict=True).formula)
    script = scaled(goal, prover, plan)
    base = compare(ZERO, "<" if goal.claim.op == "<" and not strict else "<=", start)
    hypotheses = script.goal.hypotheses
    script.do(logic.have, base, note=("At {} = {} it holds", x, end.at))
    moves(script, hypotheses, f, x, end, "<" if strict else "<=")
    return by_transitivity(script, f, start)


def moves(
    script: Script, hypotheses: tuple[Expr, ...], f: Expr, x: Expr, end: Bound, relation: str
) -> None:
    """Add that f at x is at least f at the end."""
    s = fresh(x.name, "R", script.goal.claim, *script.goal.hypotheses)
    template = substitute(f, {x: s})
    segment = (template, end.at, x) if end.lower else (-template, x, end.at)
    words = "The difference " + ("rises" if end.lower else "falls")
    note = (words + " with {}, by the sign of its derivative", x)
    on_segment = partial(along, hypotheses=hypotheses, x=x, s=s, end=end)
    script.do(rises, s, *segment, relation, by=on_segment, note=note)


def by_transitivity(script: Script, f: Expr, start: Expr) -> Proof:
    relation = script.goal.hypotheses[-1].op
    step = compare(ZERO, relation, f - start)
    script.do(logic.have, step, by=only(step, partial(_restated, like=script.goal.hypotheses[-1])))
    claim = compare(ZERO, script.goal.claim.op, node("+", f - start, start))
    return script.do(algebra, ONE, claim).finish(by_evidence)


def _restated(goal: Goal, prover: Prover, like: Expr) -> Proof | None:
    return Script(goal, prover).do(algebra, ONE, like).finish(by_evidence)


def along(
    goal: Goal, prover: Prover, hypotheses: tuple[Expr, ...], x: Expr, s: Expr, end: Bound
) -> Proof | None:
    """Prove a claim about the point s of the segment, from what it inherits from x."""
    if known(goal).holds_at_sight(goal.claim):
        return by_evidence(goal, prover)
    script = Script(goal, prover)
    segment = [h for h in goal.hypotheses if s in h.free]
    if not segment:
        return keep(script, hypotheses).finish()
    keep(script, [*hypotheses, *segment])
    relation = segment[0].op
    inherited = [h for h in segment if x not in h.free]
    limits = [b for b in bounds(context(hypotheses), x) if b != end]
    for b in limits:
        beyond = b.lower != end.lower
        strict = b.strict if not beyond or relation != "<" else True
        formula = Bound(s, b.at, b.lower, strict).formula
        if (beyond or sample.plausible(goal.show(formula))) and script.maybe(logic.have, formula):
            inherited.append(formula)
    for h in hypotheses:
        if x in h.free and h.op in RELATIONS and not is_bound(h, x):
            moved = substitute(h, {x: s})
            free = tuple(k for k in (*hypotheses, *inherited) if x not in k.free)
            if not context(free).holds(moved) and sample.plausible(goal.show(moved)):
                if script.maybe(logic.have, moved, share=0.1):
                    inherited.append(moved)
    keep(script, [*(h for h in hypotheses if x not in h.free), *inherited])
    if x.kind == "R" and x not in script.goal.claim.free:
        rename(script, s, x)
    return script.finish()


def _around(goal: Goal, prover: Prover, plan: Plan, point: Expr) -> Proof | None:
    """f falls up to a point, and rises from there."""
    if case := needs_split(goal, plan):
        return split(goal, prover, case)
    x = plan.x

    def side(case: Goal, prover: Prover) -> Proof | None:
        lower = case.hypotheses[-1].args[1] is x
        end = Bound(x, point, lower, case.hypotheses[-1].op == "<")
        if proof := by_evidence(case, prover):
            return proof
        return from_end(case, prover, plan, end)

    if known(goal).signs(x - point) & NON_ZERO != NON_ZERO:
        return None
    return split(goal, prover, compare(point, "<=", x), by=side)


def _from_both_ends(
    goal: Goal, prover: Prover, plan: Plan, g: Expr, low: Bound, high: Bound
) -> Proof | None:
    """The slope has the sign of g, which falls: so f rises and then falls."""
    if case := needs_split(goal, plan):
        return split(goal, prover, case)
    _, x, f, _ = plan
    for end in (low, high):
        if not end.strict:
            return split(goal, prover, end._replace(strict=True).formula)

    def side(case: Goal, prover: Prover) -> Proof:
        rising = case.hypotheses[-1].args[0] is ZERO
        end = low if rising else high
        start = substitute(f, {x: end.at})
        script = scaled(case, prover, plan)
        script.do(
            logic.have,
            compare(ZERO, goal.claim.op if seen(goal, start) == POSITIVE else "<=", start),
            by=under(goal.hypotheses),
        )
        relation = "<=" if script.goal.hypotheses[-1].op == goal.claim.op else "<"
        s = fresh(x.name, "R", script.goal.claim, *script.goal.hypotheses)
        template = substitute(f, {x: s})
        segment = (template, end.at, x) if rising else (-template, x, end.at)
        on_segment = partial(along, hypotheses=goal.hypotheses, x=x, s=s, end=end)

        def premise(inner: Goal, prover: Prover) -> Proof | None:
            if inner.claim is not compare(ZERO, relation, derivative(segment[0], s)):
                return on_segment(inner, prover)
            t = fresh(x.name, "R", inner.claim, *inner.hypotheses)
            ends = (s, x) if rising else (x, s)
            within = partial(_between, outer=goal, x=x, t=t)
            steps = Script(inner, prover)
            steps.do(rises, t, -substitute(g, {x: t}), *ends, relation, by=within)
            there = substitute(g, {x: s})
            facts = [case.hypotheses[-1], steps.goal.hypotheses[-1]]
            sign_there = compare(ZERO, relation, there if rising else -there)
            steps.do(logic.have, sign_there, by=only(sign_there, under(facts, _by_adding)))
            return keep(
                steps, [*(h for h in inner.hypotheses if h is not facts[0]), sign_there]
            ).finish()

        script.do(rises, s, *segment, relation, by=premise)
        return by_transitivity(script, f, start)

    proof = split(goal, prover, compare(ZERO, "<=", g), by=side)
    words = "In {} the difference first rises and then falls, so it is least at {} or {}"
    return proof.step.close(*proof.parts, note=(words, x, low.at, high.at))


def _by_adding(goal: Goal, prover: Prover) -> Proof | None:
    """The margin is the sum of those of the hypotheses."""
    claim = compare(ZERO, goal.claim.op, node("+", *map(margin, goal.hypotheses)))
    return Script(goal, prover).do(algebra, ONE, claim).finish(by_evidence)


def _between(goal: Goal, prover: Prover, outer: Goal, x: Expr, t: Expr) -> Proof | None:
    """Prove a claim about a point t between two that lie in the range of x."""
    script = Script(goal, prover)
    linear = [
        h for h in goal.hypotheses if h in outer.hypotheses or any(a.op == "var" for a in h.args)
    ]
    keep(script, linear)
    if t not in goal.claim.free:
        return script.finish()
    inherited = [b._replace(subject=t).formula for b in bounds(known(outer), x)]
    inherited = [formula for formula in inherited if sample.plausible(goal.show(formula))]
    establish(script, inherited)
    keep(script, [*(h for h in outer.hypotheses if x not in h.free), *inherited])
    return (rename(script, t, x) if x.kind == "R" else script).finish()
