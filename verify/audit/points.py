"""A Hypothesis strategy for the domain of a claim."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, TypeAlias

from verify.audit.pool import SEARCHERS
from verify.audit.question import Question
from verify.audit.result import Result

if TYPE_CHECKING:
    from hypothesis.strategies import SearchStrategy

Values: TypeAlias = dict[str, Any]  # An int, a float or a complex for each variable.

SECONDS = 30


def points(claim: str | Result, context: Sequence[str] = ()) -> SearchStrategy[Values]:
    """Points of a claim's domain, to test an implementation against a proved bound.

    Each maps the variables to Python numbers whose exact values are certified to lie in the domain.
    Hypothesis chooses within the domain's hull. Where its choice falls outside, or instead of it,
    comes one of a stock of points that were drawn along the domain and its edges.

    >>> from hypothesis import find
    >>> find(points("x/n < 1 for n in 3..oo, x in (0, n)"), lambda point: point["n"] > 4)["n"] > 4
    True
    """
    from hypothesis import strategies

    if isinstance(claim, Result):
        return points(claim.statement, claim.context)
    question = Question(claim, context)
    hull, stock = SEARCHERS.call("verify.audit.machine_points:prepare", question, seconds=SECONDS)

    def within(kind: str, low: Any, high: Any) -> SearchStrategy[Any]:
        if kind == "C":
            return strategies.complex_numbers(allow_nan=False, allow_infinity=False)
        if kind == "Z":
            return strategies.integers(low, high)
        return strategies.floats(low, high, allow_nan=False, allow_infinity=False)

    def kept(point: Values) -> SearchStrategy[Values]:
        task = "verify.audit.machine_points:is_inside"
        inside = SEARCHERS.call(task, question, point, seconds=SECONDS)
        return strategies.just(point) if inside else stocked

    stocked = strategies.sampled_from(stock).map(dict)
    free = strategies.fixed_dictionaries({name: within(*ends) for name, ends in hull.items()})
    return stocked | free.flatmap(kept)
