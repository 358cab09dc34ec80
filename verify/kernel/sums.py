"""Sums and products. Two rules unfold them, and nearly all else follows by induction.

Each of the two puts an equal term, which is defined where the old one is, in its place throughout.
"""

from __future__ import annotations

from functools import cache

from verify.kernel.goal import Goal
from verify.kernel.logic import needs, require_kind
from verify.kernel.proof import require
from verify.language.expr import Expr, is_infinite, node, product, substitute, total
from verify.language.logic import compare, conjunction, conjuncts
from verify.language.parser import read_statement

MAX_WRITTEN = 1000  # Terms that are written out at once.

CLASSICAL = {
    "binomial theorem": "sum(binomial(n, k)*x^k*y^(n - k), k, 0, n) == (x + y)^n"
    " for n in 0..oo, x, y in R",
    # Apply x*d/dx and x^2*(d/dx)^2 to the binomial theorem.
    "moments of the binomial theorem": "sum(binomial(n, k)*x^k*y^(n - k)*(a + b*k + c*k*(k - 1)),"
    " k, 0, n) == (x + y)^(n - 2)*(a*(x + y)^2 + b*n*x*(x + y) + c*n*(n - 1)*x^2)"
    " for n in 2..oo, x, y, a, b, c in R",
    # Taylor's theorem with Lagrange's remainder.
    "remainder of the exponential series": "abs(exp(x) - sum(x^k/factorial(k), k, 0, n))"
    " <= max(exp(x), 1)*abs(x)^(n + 1)/factorial(n + 1) for n in 0..oo, x in R",
    # The terms of the series (DLMF 4.2.19) are not negative,
    "next term of the exponential series": "sum(x^k/factorial(k), k, 0, n)"
    " <= exp(x) - x^(n + 1)/factorial(n + 1) for n in 0..oo, x in [0, oo)",
    # and each term of its tail is at most x/(n + 2) times the one before.
    "tail of the exponential series": "exp(x) - sum(x^k/factorial(k), k, 0, n)"
    " <= x^(n + 1)/factorial(n + 1)/(1 - x/(n + 2)) for n in 0..oo, x in [0, n + 2)",
}


def separate(goal: Goal, e: Expr, cut: Expr) -> list[Goal]:
    """The terms up to an integer `cut`, and those after it. Either part may be empty."""
    _require_finite(e)
    require_kind(cut, kinds="Z")
    body, k, low, high = e.args
    parts = [node(e.op, body, k, low, cut), node(e.op, body, k, cut + 1, high)]
    between = conjunction([compare(low, "<=", cut + 1), compare(cut, "<=", high)])
    return [
        goal.show(needs(goal, e, cut)),
        goal.show(between),
        _rewritten(goal, e, parts),
    ]


def write_out(goal: Goal, e: Expr, first: Expr, count: int) -> list[Goal]:
    """There are `count` terms, of which the first has the index `first`."""
    _require_finite(e)
    require_kind(first, kinds="Z")
    require(0 <= count <= MAX_WRITTEN, "the number of terms is out of range")
    body, k, low, high = e.args
    ends = [compare(low, "==", first), compare(high, "==", first + (count - 1))]
    return [
        goal.show(needs(goal, e, first)),
        goal.show(conjunction(ends) if count else compare(high, "<", low)),
        _rewritten(goal, e, [substitute(body, {k: first + j}) for j in range(count)]),
    ]


def classical(goal: Goal, name: str) -> list[Goal]:
    """One of the theorems listed above."""
    require(name in CLASSICAL, "no such theorem")
    return [goal.given(theorem(name))]


@cache
def theorem(name: str) -> Expr:
    return read_statement(CLASSICAL[name]).formula()


def _require_finite(e: Expr) -> None:
    require(e.op in ("sum", "prod"), "that is no sum or product")
    require(not any(map(is_infinite, e.args[2:])), "a limit is infinite")


def _rewritten(goal: Goal, e: Expr, parts: list[Expr]) -> Goal:
    image = {e: total(parts) if e.op == "sum" else product(parts)}
    hypotheses = conjuncts(*(substitute(h, image) for h in goal.hypotheses))
    return Goal(tuple(hypotheses), substitute(goal.claim, image))
