"""The mean value theorem, and the facts of the function table."""

from __future__ import annotations

from verify.arithmetic.table import FUNCTIONS
from verify.calculus.derivative import derivative
from verify.calculus.domain import continuous, defined, smooth
from verify.kernel.goal import Goal
from verify.kernel.logic import needs, require_fresh, require_kind
from verify.kernel.proof import require
from verify.language.expr import ZERO, Expr, substitute
from verify.language.logic import compare, conjunction
from verify.language.parser import read_statement


def rises(goal: Goal, s: Expr, f: Expr, a: Expr, b: Expr, relation: str) -> list[Goal]:
    """f(a) <= f(b), for a term f in a fresh variable s, if a <= b and f' >= 0 in between.

    By the mean value theorem f(b) - f(a) = f'(s)*(b - a) for some s strictly between, when f is
    continuous on [a, b] and differentiable inside. So `<` needs a < b and f' > 0, and `==` needs
    f' = 0. As s is fresh, no hypothesis varies along the segment.
    """
    require(relation in ("<", "<=", "=="), "no such relation")
    require_kind(s, kinds="R")
    require_kind(f, a, b, kinds="ZR")
    require_fresh(goal.given(compare(a, "<=", b)), s)
    ends = compare(a, "<" if relation == "<" else "<=", b)
    closed = goal.given(compare(a, "<=", s), compare(s, "<=", b))
    inside = goal.given(compare(a, "<", s), compare(s, "<", b))
    slope = derivative(f, s)
    return [
        goal.show(needs(goal, a, b)),
        goal.show(ends),
        closed.show(continuous(f, s)),
        inside.show(conjunction([smooth(f, s), defined(slope)])),
        inside.show(compare(ZERO, relation, slope)),
        goal.given(compare(substitute(f, {s: a}), relation, substitute(f, {s: b}))),
    ]


def table(goal: Goal, function: str, statement: str) -> list[Goal]:
    """A fact from the function table."""
    require(function in FUNCTIONS and statement in FUNCTIONS[function].facts, "no such fact")
    return [goal.given(read_statement(statement).formula())]
