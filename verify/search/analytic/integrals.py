"""Tactics for integrals: convergence, antiderivatives, and comparison of integrands."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache, partial

from verify.arithmetic.decimals import outward
from verify.calculus.derivative import derivative
from verify.calculus.point import Point, Undefined, Unknown
from verify.errors import ClaimError
from verify.kernel import integral as rules
from verify.kernel import logic
from verify.kernel.goal import Goal
from verify.kernel.proof import Proof
from verify.language.expr import Expr, fresh, is_infinite, node, product, substitute, walk
from verify.language.logic import compare, conjunction
from verify.language.parser import read_term
from verify.search.numerics.identify import rational
from verify.search.prover import Prover, Script
from verify.search.steps import INEQUALITIES, by_evidence, keep, known

_MOST_NODES = 60  # Of an integrand whose antiderivative is sought.


def integrals(goal: Goal) -> list[Expr]:
    return [e for e in walk(goal.claim) if e.op == "integral" and e.kind != "C"]


def has_integrals(goal: Goal) -> bool:
    return bool(integrals(goal))


def _variable(goal: Goal, integral: Expr) -> tuple[Expr, Expr]:
    """A fresh variable of integration, and the integrand in it."""
    f, x = integral.args[:2]
    s = fresh(x.name, "R", goal.claim, integral, *goal.hypotheses)
    return s, substitute(f, {x: s})


def by_convergence(goal: Goal, prover: Prover) -> Proof | None:
    """A continuous integrand on a closed range, or one that a factor of its own dominates."""
    if goal.claim.op != "converges":
        return None
    integral = goal.claim.args[0]
    s, f = _variable(goal, integral)
    script = Script(goal, prover)
    if script.maybe(rules.integrable, integral, s):
        return script.finish(by_evidence)
    if prover.nested(by_convergence) == 1:
        for g in _majorants(goal, integral, s, f):
            note = ("{} converges by comparison with {}", integral, g)
            if script.maybe(rules.dominated, integral, s, g, share=0.5, note=note):
                return script.finish(by_evidence)
    return None


def _majorants(goal: Goal, integral: Expr, s: Expr, f: Expr) -> Iterator[Expr]:
    """One factor, times a bound on the others."""
    low, high = integral.args[2:]
    bounds = [
        compare(a, "<", b)
        for a, b in ((low, s), (s, high))
        if not (is_infinite(a) or is_infinite(b))
    ]
    facts, factors = known(goal.given(*bounds)), _factors(f)
    for k, factor in enumerate(factors):
        size = facts.enclosure(product(factors[:k] + factors[k + 1 :])).magnitude()
        if len(factors) > 1 and s in factor.free and size < 1e6:
            yield (rational(size).ceil() or 1) * factor


def _factors(e: Expr) -> list[Expr]:
    if e.op == "*":
        return _factors(e.args[0]) + _factors(e.args[1])
    if e.op == "/" and e.args[0].exact != 1:
        return _factors(e.args[0]) + [1 / factor for factor in _factors(e.args[1])]
    return _factors(e.args[0]) if e.op == "neg" else [e]


@lru_cache(maxsize=256)
def _antiderivative(f: Expr, s: Expr) -> Expr | None:
    """SymPy's guess, in its generic case."""
    import sympy

    from verify.language.symbolic import from_sympy, to_sympy

    try:
        found = sympy.integrate(to_sympy(f), to_sympy(s), meijerg=False, conds="none")
        found = found.replace(sympy.Piecewise, lambda *cases: cases[0][0])
        text = from_sympy(found).split(" for ")[0]
        return (
            None
            if found.has(sympy.Integral)
            else read_term(text, {x.name: x for x in {s, *f.free}})
        )
    except (ClaimError, NotImplementedError, sympy.polys.polyerrors.BasePolynomialError):
        return None


def _evaluated(script: Script, integral: Expr, s: Expr, antiderivative: Expr) -> bool:
    """Put the value that an antiderivative gives in the place of an integral, if that is proved."""
    note = (
        "{} has the antiderivative {}",
        substitute(integral.args[0], {integral.args[1]: s}),
        antiderivative,
    )
    return any(
        script.maybe(rules.primitive, integral, s, antiderivative, proper, share=0.6, note=note)
        for proper in (1, 0)
    )


def _without(script: Script, integral: Expr) -> Script:
    """Use an equation that gives an integral's value."""
    value = next(
        h.args[1] for h in script.goal.hypotheses if h.op == "==" and h.args[0] is integral
    )
    script.do(logic.replace, integral, value, by=by_evidence)
    idle = (rules.converges(value), compare(value, "==", value))
    return keep(script, [h for h in script.goal.hypotheses if h not in idle])


def by_antiderivative(goal: Goal, prover: Prover) -> Proof | None:
    integral = integrals(goal)[0]
    s, f = _variable(goal, integral)
    if f.size > _MOST_NODES or (antiderivative := _antiderivative(f, s)) is None:
        return None
    script = Script(goal, prover)
    if not _evaluated(script, integral, s, antiderivative):
        return None
    return (
        script.finish(by_evidence)
        if goal.claim.op == "converges"
        else _without(script, integral).finish()
    )


def by_comparison(goal: Goal, prover: Prover) -> Proof | None:
    """An integral against another over the same range, or against a function of one limit."""
    if goal.claim.op not in INEQUALITIES:
        return None
    for k, integral in enumerate(goal.claim.args):
        if integral.op == "integral":
            relation = goal.claim.op.replace("<", "<>"[k])
            for weaker in dict.fromkeys([relation[0] + "=", relation]):
                tactic = partial(
                    _compared, integral=integral, relation=weaker, bound=goal.claim.args[1 - k]
                )
                if proof := prover.attempt(tactic, goal, 0.6):
                    return proof
    return None


def _compared(
    goal: Goal, prover: Prover, integral: Expr, relation: str, bound: Expr
) -> Proof | None:
    s, _ = _variable(goal, integral)
    f, _, low, high = integral.args
    script = Script(goal, prover)
    if bound.op == "integral" and bound.args[2:] == (low, high):
        g = substitute(bound.args[0], {bound.args[1]: s})
        script.do(rules.integrands, bound, s, "==", g)
        other, antiderivative = node("integral", g, s, low, high), None
    else:
        moving = [
            (x, sign) for x, sign in ((high, 1), (low, -1)) if x.op == "var" and x not in f.free
        ]
        if moving and moving[0][0].kind == "R":
            antiderivative = moving[0][1] * substitute(bound, {moving[0][0]: s})
        elif is_infinite(low) or is_infinite(high):
            return None
        else:
            antiderivative = bound / (high - low) * s
        g = derivative(antiderivative, s)
        other = node("integral", g, s, low, high)
        if not _evaluated(script, other, s, antiderivative):
            return None
    script.do(rules.integrands, integral, s, relation, g, note=("Compare the integrand with {}", g))
    return _named(script, [integral, other, bound]).finish()


def _named(script: Script, terms: list[Expr]) -> Script:
    """Go on with a variable for each integral."""
    for integral in dict.fromkeys(e for e in terms if e.op in ("integral", "sum", "prod")):
        name = fresh("I", "R", script.goal.claim, *script.goal.hypotheses)
        script.do(logic.name, name, integral).do(logic.replace, integral, name, by=by_evidence)
    useful = [h for h in script.goal.hypotheses if h.op != "converges" and len(set(h.args)) != 1]
    return keep(script, useful)


def _constants(goal: Goal) -> list[Expr]:
    return [
        e
        for e in walk(goal.claim)
        if e.op in ("integral", "sum", "prod")
        and not e.free
        and e.kind != "C"
        and (e.op == "integral" or is_infinite(e.args[3]))
    ]


def has_constants(goal: Goal) -> bool:
    return bool(goal.claim.free and _constants(goal))


def by_enclosed_constants(goal: Goal, prover: Prover) -> Proof | None:
    """An integral or a series without variables is a number between two decimals."""
    script = Script(goal, prover)
    for e in _constants(goal):
        with suppress(Undefined, Unknown):
            low, high = (read_term(end, {}) for end in outward(Point({}).value(e), 12))
            slack = (high - low) / 2
            bounds = conjunction([compare(low - slack, "<=", e), compare(e, "<=", high + slack)])
            script.do(logic.have, bounds, note=("{} by enclosing it", bounds))
    return _named(script, _constants(goal)).finish()
