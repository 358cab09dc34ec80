"""Exact values of sums and products."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from verify.calculus.domain import defined, whole
from verify.calculus.ring import combination
from verify.calculus.sign import POSITIVE
from verify.kernel import sums
from verify.kernel.algebra import algebra
from verify.kernel.goal import Goal
from verify.kernel.proof import Proof
from verify.language.expr import ONE, RELATIONS, ZERO, Expr, node, substitute, total, var, walk
from verify.language.logic import compare, conjuncts, margin
from verify.search.discrete.induction import up_to
from verify.search.discrete.moves import apart_from, rewrite, unused
from verify.search.discrete.opaque import involves, particular, subterms
from verify.search.discrete.primitives import antidifference
from verify.search.discrete.unfolding import aggregates, align, offset, over, term_at
from verify.search.logical.instances import table_instances
from verify.search.numerics.sample import plausible
from verify.search.prover import Prover, Script
from verify.search.steps import establish, keep, known, linear_in, split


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


def put_value(script: Script, s: Expr, value: Callable[[Expr], Expr], words: str) -> None:
    """Replace s by its value at its upper limit, proving that for every upper limit."""
    m, (low, high) = unused(script.goal, "j", "Z"), s.args[2:]
    equation = compare(over(s, low, m), "==", value(m))
    first = known(script.goal).simplify(low - 1)
    old, new = up_to(script, m, first, high, equation, words).args
    rewrite(script, old, new)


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


def summed(goal: Goal, e: Expr) -> Expr:
    """The term with the closed forms that are found for its sums and products."""
    forms = {s: closed_form(goal, s) for s in aggregates(e)}
    return substitute(e, {s: value(s.args[3]) for s, value in forms.items() if value})


def by_closed_forms(goal: Goal, prover: Prover, special: bool = False) -> Proof | None:
    """Sum in elementary terms, or if `special` is set in those of the gamma family."""
    for s in aggregates(goal.claim, *particular(goal)):
        if any(limit.kind != "Z" for limit in s.args[2:]):
            return _with_integer_limits(goal, prover, s)
        prover.spend(500 + 50 * s.size)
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
    put_value(script, s, value, "In closed form, {}")
    written = value(s.args[3])
    for e in subterms(["polygamma"], written):
        if e.args[1].exact == 1 and e in walk(script.goal.claim):
            _as_zeta(script, e)
    if written in walk(script.goal.claim) and not involves(written, "digamma", "polygamma", "sin"):
        rewrite(script, written, known(script.goal).simplify(written))
    return script.finish()


def _as_zeta(script: Script, call: Expr) -> None:
    for instance in table_instances(script.goal, call):
        if instance.formula.op == "==" and instance.formula.args[0] is call:
            instance.add(script)
            rewrite(script, call, instance.formula.args[1])


def _with_integer_limits(goal: Goal, prover: Prover, s: Expr) -> Proof | None:
    """A limit such as 2^n is an integer, though not by its kind; its floor is both."""
    low, high = s.args[2:]
    if low.kind != "Z":
        return None
    script, last = establish(Script(goal, prover), [whole(high)]), node("floor", high)
    script.do(sums.separate, s, last)
    script.do(sums.write_out, over(s, last + 1, high), ZERO, 0)
    return keep(script, [h for h in script.goal.hypotheses if h is not whole(high)]).finish()


def rescales(goal: Goal, s: Expr, t: Expr) -> Expr | None:
    """The factor by which each term of the sum t exceeds that of the sum s, if there is one."""
    if s.op != "sum" or t.op != "sum" or offset(goal, s.args[2], t.args[2]) != 0:
        return None
    inner, k, term = general_term(goal.given(compare(t, "==", t)), s)
    if known(inner).is_zero(term):
        return None
    factor = known(inner).simplify(term_at(t, k) / term)
    return None if k in factor.free else factor


def rescale(script: Script) -> None:
    """Express the claim's sums in those of the hypotheses whose terms are proportional."""
    goal = script.goal
    for t in aggregates(goal.claim):
        for s in aggregates(*particular(goal)):
            extra = offset(goal, s.args[3], t.args[3])
            if term_at(t, s.args[1]) is s.args[0] or extra is None or extra < 0:
                continue
            if (factor := rescales(goal, s, t)) is not None:
                script.do(sums.separate, t, s.args[3])
                put_value(
                    script,
                    over(t, t.args[2], s.args[3]),
                    partial(_scaled, factor, s),
                    "Termwise, {}",
                )
                break


def _scaled(factor: Expr, s: Expr, high: Expr) -> Expr:
    return factor * over(s, s.args[2], high)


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
