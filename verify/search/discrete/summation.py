"""Exact values of sums and products."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from verify.calculus.domain import defined, whole
from verify.calculus.ring import combination
from verify.calculus.sign import POSITIVE
from verify.kernel import logic, sums
from verify.kernel.algebra import algebra
from verify.kernel.goal import Goal
from verify.kernel.proof import Proof
from verify.language.expr import ONE, RELATIONS, ZERO, Expr, node, num, substitute, total, var, walk
from verify.language.logic import compare, conjuncts, margin
from verify.search.discrete.induction import eliminate, up_to
from verify.search.discrete.opaque import (
    apart_from,
    involves,
    particular,
    rewrite,
    unused,
)
from verify.search.discrete.primitives import antidifference, ratio, shape
from verify.search.discrete.unfolding import aggregates, align, offset, over, term_at
from verify.search.prover import Prover, Script
from verify.search.sample import plausible
from verify.search.steps import establish, keep, known, linear_in, split, under


class Terms(NamedTuple):
    """The general term of a sum or product, in a fresh index that ranges over its limits."""

    goal: Goal
    k: Expr
    term: Expr


def general_term(goal: Goal, s: Expr) -> Terms:
    k = unused(goal, s.args[1].name, "Z", s)
    plain = Goal(tuple(h for h in particular(goal) if not involves(h, "sum", "prod", "apply")), s)
    return Terms(
        plain.given(compare(s.args[2], "<=", k), compare(k, "<=", s.args[3])), k, term_at(s, k)
    )


def _substitute(script: Script, s: Expr, value: Callable[[Expr], Expr], words: str) -> None:
    """Replace s by its value at its upper limit, proving that for every upper limit."""
    m, (low, high) = unused(script.goal, "j", "Z"), s.args[2:]
    equation = compare(over(s, low, m), "==", value(m))
    first = known(script.goal).simplify(low - 1)
    rewrite(script, *up_to(script, m, first, high, equation, words).args)


def _regular(s: Expr) -> Expr:
    """The range has no fewer than no terms."""
    return compare(s.args[2] - 1, "<=", s.args[3])


def closed_form(goal: Goal, s: Expr) -> Callable[[Expr], Expr] | None:
    """A guess at the value, as a function of the upper limit."""
    inner, k, term = general_term(goal, s)
    facts, low = known(inner), s.args[2]
    if s.op == "prod" and k not in term.free:
        return lambda m: term ** known(goal).simplify(m - low + 1)
    if s.op == "prod" and (term.kind == "C" or facts.signs(term) != POSITIVE):
        return None
    primitive = antidifference(facts, term if s.op == "sum" else node("log", term), k)
    if primitive is None:
        return None

    def value(m: Expr) -> Expr:
        change = substitute(primitive, {k: m + 1}) - substitute(primitive, {k: low})
        return change if s.op == "sum" else node("exp", change)

    return value


def by_closed_forms(goal: Goal, prover: Prover, special: bool = False) -> Proof | None:
    """Sum in elementary terms, or if `special` is set in those of the gamma family."""
    for s in aggregates(goal.claim, *particular(goal)):
        if any(limit.kind != "Z" for limit in s.args[2:]):
            return _with_integer_limits(goal, prover, s)
        prover.spend(1500 + 100 * s.size)
        if (value := closed_form(goal, s)) is None:
            continue
        result = known(goal.given(_regular(s))).simplify(value(s.args[3]))
        if involves(result, "gamma", "digamma", "polygamma") == special:
            return apart_from(goal, prover, _regular(s), partial(_close, s=s, value=value))
    return None


def by_special_forms(goal: Goal, prover: Prover) -> Proof | None:
    return by_closed_forms(goal, prover, special=True)


def _close(goal: Goal, prover: Prover, s: Expr, value: Callable[[Expr], Expr]) -> Proof:
    plain = general_term(goal, s).goal.hypotheses[:-2]
    for condition in conjuncts(defined(value(s.args[3]))):
        if condition.op == "!=" and not plausible(Goal(plain, condition)):
            return split(goal, prover, condition)
    script = Script(goal, prover)
    _substitute(script, s, value, "In closed form, {}")
    written = value(s.args[3])
    if written in walk(script.goal.claim):
        rewrite(script, written, known(script.goal).simplify(written))
    return script.finish()


def _with_integer_limits(goal: Goal, prover: Prover, s: Expr) -> Proof | None:
    """A limit such as 2^n is an integer, though not by its kind; its floor is both."""
    low, high = s.args[2:]
    if low.kind != "Z":
        return None
    script, last = establish(Script(goal, prover), [whole(high)]), node("floor", high)
    script.do(sums.separate, s, last)
    script.do(sums.write_out, over(s, last + 1, high), ZERO, 0)
    return keep(script, [h for h in script.goal.hypotheses if h is not whole(high)]).finish()


def by_merging(goal: Goal, prover: Prover) -> Proof | None:
    """Write a linear combination of sums over one range as a single sum."""
    if goal.claim.op not in RELATIONS:
        return None
    script = Script(goal, prover)
    align(script)
    if script.goal != goal:
        return script.finish()
    found = [s for s in aggregates(goal.claim) if s.op == "sum"]
    for first in found:
        same = [
            s for s in found if all(offset(goal, s.args[j], first.args[j]) == 0 for j in (2, 3))
        ]
        if len(same) > 1 and all(limit.kind == "Z" for limit in first.args[2:]):
            return apart_from(goal, prover, _regular(first), partial(_merge, parts=same))
    return None


def coefficient(goal: Goal, s: Expr) -> tuple[Expr, Expr] | None:
    """(a, b) such that the margin is a*s + b."""
    x, facts = var("?", "C" if s.kind == "C" else "R"), known(goal)
    top, bottom = facts.quotient(substitute(margin(goal.claim), {s: x}))
    if x in (below := combination(bottom)).free or (line := linear_in(facts, top, x)) is None:
        return None
    return facts.simplify(line[0] / below), facts.simplify(line[1] / below)


def _merge(goal: Goal, prover: Prover, parts: list[Expr]) -> Proof | None:
    lines = [coefficient(goal, s) for s in parts]
    weights = [line[0] for line in lines if line and not aggregates(line[0])]
    if len(weights) < len(parts):
        return None
    script, (low, high) = Script(goal, prover), parts[0].args[2:]
    k, m = unused(goal, "k", "Z"), unused(goal, "j", "Z")
    pairs = list(zip(weights, parts, strict=True))
    merged = node("sum", total(c * term_at(s, k) for c, s in pairs), k, low, high)
    apart = total(c * over(s, low, m) for c, s in pairs)
    equation = compare(apart, "==", over(merged, low, m))
    left, right = up_to(script, m, low - 1, high, equation, "As one sum, {}").args
    rest = known(goal).simplify(margin(goal.claim) - left)
    script.do(algebra, ONE, compare(-rest, goal.claim.op, left))
    rewrite(script, left, right)
    return script.finish()


def _instance(script: Script, name: str, *terms: Expr) -> Expr:
    """Add an instance of a classical theorem, and return it."""
    formula, before = sums.theorem(name), script.goal.hypotheses
    body = substitute(formula.args[1], dict(zip(formula.args[2:], terms, strict=True)))
    script.do(sums.classical, name)
    script.do(logic.use, formula, terms, by=under(before), note=(f"By the {name}, {{}}", body))
    keep(script, [h for h in script.goal.hypotheses if h is not formula])
    return body


def _as_multiple(script: Script, s: Expr, scale: Expr, model: Expr) -> None:
    """Express s in a sum from 0 whose terms are proportional to its own."""
    skipped = ZERO if s.args[2] is ZERO else over(model, ZERO, s.args[2] - 1)
    if over(model, *s.args[2:]) is not s or skipped is not ZERO:
        _substitute(script, s, lambda m: scale * (over(model, ZERO, m) - skipped), "Termwise, {}")


def _binomial(goal: Goal, prover: Prover, s: Expr) -> Proof | None:
    inner, k, term = general_term(goal, s)
    facts = known(inner)
    count = next((e for e in walk(term) if e.op == "binomial" and e.args[1] is k), None)
    if count is None or k in (n := count.args[0]).free or n.kind != "Z" or term.kind == "C":
        return None
    falling = [e for e in walk(term) if e.op == "^" and facts.is_zero(e.args[1] - (n - k))][:1]
    y = falling[0].args[0] if falling else ONE
    degree, poles, rest, weight = shape(
        facts, substitute(term, dict.fromkeys([count, *falling], ONE)), k
    )
    if poles or degree > 2 or k in (x := ratio(facts, rest, k)).free or k in y.free:
        return None
    scale = facts.simplify(substitute(rest, {k: ZERO}))
    a, b, c = (facts.simplify(substitute(weight, {k: num(j)})) for j in range(3))
    arguments = [n, x, y, a, facts.simplify(b - a), facts.simplify((c - 2 * b + a) / 2)]

    def prove(goal: Goal, prover: Prover) -> Proof:
        script = Script(goal, prover)
        name = "moments of the binomial theorem" if degree else "binomial theorem"
        model, value = _instance(script, name, *arguments[: 6 if degree else 3]).args
        _as_multiple(script, s, scale if degree else scale * a, model)
        if offset(goal, s.args[3], n) is None:
            return _with_tail(script, model, s.args[3])
        align(script)
        return eliminate(script, [e for e in aggregates(goal.claim) if e is not s])

    return apart_from(goal, prover, compare(n, ">=", 2 if degree else 0), prove)


def _with_tail(script: Script, model: Expr, cut: Expr) -> Proof:
    script.do(sums.separate, model, cut)
    return eliminate(script, [])


def _exponential(goal: Goal, prover: Prover, s: Expr) -> Proof | None:
    inner, k, term = general_term(goal, s)
    facts = known(inner)
    power = facts.simplify(term * node("factorial", k))
    if term.kind == "C" or k in (x := ratio(facts, power, k)).free:
        return None
    scale, n = facts.simplify(substitute(power, {k: ZERO})), s.args[3]

    def prove(goal: Goal, prover: Prover) -> Proof:
        script = Script(goal, prover)
        for name in sums.CLASSICAL:
            formula = sums.theorem(name)
            if "exponential" in name and len(formula.args) == 4:
                guard = substitute(
                    formula.args[0], dict(zip(formula.args[2:], (n, x), strict=True))
                )
                if plausible(goal.show(guard)):
                    (model,) = aggregates(_instance(script, name, n, x))
        _as_multiple(script, s, scale, model)
        align(script)
        return eliminate(script, [e for e in aggregates(goal.claim) if e is not s])

    return apart_from(goal, prover, compare(n, ">=", s.args[2]), prove)


def by_classical_sums(goal: Goal, prover: Prover) -> Proof | None:
    """The binomial theorem, and Taylor's theorem for the exponential function."""
    for s in aggregates(goal.claim):
        if s.op == "sum" and involves(s, "binomial", "factorial") and not involves(s, "apply"):
            prover.spend(1500)
            if proof := (_binomial if involves(s, "binomial") else _exponential)(goal, prover, s):
                return proof
    return None
