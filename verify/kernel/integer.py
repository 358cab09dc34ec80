"""What sets the integers apart: gaps, induction, and finitely many cases."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from itertools import product
from math import prod

from verify.calculus.domain import defined, whole
from verify.calculus.point import Point, Undefined, Unknown, decide
from verify.calculus.signs import context
from verify.errors import Rejected
from verify.kernel.goal import Goal
from verify.kernel.logic import needs, require_kind
from verify.kernel.proof import require
from verify.language.expr import Expr, fresh, node, num, substitute, walk
from verify.language.logic import compare, conjunction, forall

MAX_CASES = 20_000  # In one use of `exhaust`.

ON_INTEGERS = ("+", "-", "*", "neg", "abs", "min", "max", "^", "factorial", "binomial")


def gap(goal: Goal, a: Expr, b: Expr) -> list[Goal]:
    """Of two integers a < b, the second is at least a + 1."""
    require_kind(a, b, kinds="ZR")
    integers = conjunction([whole(a), whole(b)])
    return [
        goal.show(needs(goal, a, b)),
        goal.show(conjunction([integers, compare(a, "<", b)])),
        goal.given(compare(a + 1, "<=", b)),
    ]


def integral(goal: Goal) -> list[Goal]:
    """`u == floor(u)`, if u is one operation on integers; an exponent must be at least 0.

    Where they are defined, factorials and binomial coefficients of integers are integers, also
    with a negative upper number (by Pascal's rule, DLMF 1.2.7).
    """
    require(goal.claim.op == "==", "the claim is no equation")
    u = goal.claim.args[0]
    require(goal.claim.args[1] is node("floor", u), "the claim is not that a term is an integer")
    require(u.op in ON_INTEGERS, "the operation leaves the integers")
    require_kind(*u.args, kinds="ZR")
    natural = [compare(u.args[1], ">=", 0)] if u.op == "^" else []
    return [goal.show(conjunction([*map(whole, u.args), *natural]))]


def induct(goal: Goal, xs: Sequence[Expr], rank: Expr) -> list[Goal]:
    """The goal may be assumed at all values of the variables `xs` that have a smaller rank.

    The rank is a natural number, so if there were counterexamples, one would have the least. The
    induction hypothesis carries all that the goal says about these variables in its guard.
    """
    require_kind(rank, kinds="Z")
    require(all(x.op == "var" for x in xs) and len(set(xs)) == len(xs), "these are no variables")
    earlier: dict[Expr, Expr] = {}
    for x in xs:
        earlier[x] = fresh(x.name, x.kind, goal.claim, *goal.hypotheses, rank, *earlier.values())
    varying = [h for h in goal.hypotheses if not h.free.isdisjoint(xs)]
    domain = substitute(conjunction([*varying, defined(goal.claim)]), earlier)
    guard = conjunction([domain, compare(substitute(rank, earlier), "<", rank)])
    hypothesis = forall(earlier.values(), guard, substitute(goal.claim, earlier))
    return [
        goal.show(needs(goal, rank)),
        goal.show(compare(rank, ">=", 0)),
        goal.given(hypothesis),
    ]


def exhaust(goal: Goal, xs: Sequence[Expr]) -> list[Goal]:
    """The claim is true at each of the finitely many values of some integer variables."""
    ranges = [values(goal, x) for x in xs]
    require(prod(max(len(r), 1) for r in ranges) <= MAX_CASES, "there are too many cases")
    conditions = [h for h in goal.hypotheses if h.free <= set(xs) and _evaluable(h)]
    for case in product(*ranges):
        at = dict(zip(xs, map(num, case), strict=True))
        try:
            require(decide(partial(_settled, at, conditions, goal.claim)), "a case is false")
        except (Undefined, Unknown):
            raise Rejected("a case is not shown to be true") from None
    return []


def values(goal: Goal, x: Expr) -> range:
    """Holds every value that the hypotheses leave to an integer variable."""
    require(x.op == "var" and x.kind == "Z", "that is no integer variable")
    hull = context(goal.hypotheses).enclosure(x)
    require(abs(hull.lo) < 2**50 and abs(hull.hi) < 2**50, "the variable is not bounded")
    return range(int(hull.lo.floor().fmpq().p), int(hull.hi.floor().fmpq().p) + 1)


def _evaluable(formula: Expr) -> bool:
    return all(e.op not in ("forall", "apply") for e in walk(formula, closed=()))


def _settled(at: dict[Expr, Expr], conditions: Sequence[Expr], claim: Expr) -> bool:
    point = Point(at)
    return not all(map(point.truth, conditions)) or point.truth(claim)
