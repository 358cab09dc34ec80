"""The sharp value of a marked constant."""

from __future__ import annotations

from functools import partial
from typing import NamedTuple

from flint import ctx, fmpq

from verify.arithmetic.decimals import outward
from verify.calculus.point import Point, Undefined, Unknown
from verify.calculus.signs import PRECISION
from verify.kernel.witness import Enclosure
from verify.language.expr import Expr, num
from verify.language.parser import read_term
from verify.language.printer import show
from verify.language.statement import Statement
from verify.language.variants import with_constant
from verify.search.numerics.identify import rational
from verify.search.questions.threshold import Family, Settle, Threshold, cured, fault, nearby

DIGITS = 11


class Best(NamedTuple):
    """The claim is refuted with the constant at one end of the enclosure, and proved at the other.

    So the sharp value lies between, if the claim grows weaker as the constant moves that way.
    An end at which no proof was found is infinite.
    """

    name: str
    enclosure: Enclosure
    exact: str  # The proved end in closed form, if it has a simple one.
    approached: dict[str, str] | None  # The counterexample at the refuted end.


def best_constant(statement: Statement, name: str, settle: Settle) -> Best | None:
    """None if the constant's value seems not to matter, or if no value seems to do."""
    family = partial(with_constant, statement, name)
    with ctx.workprec(PRECISION):
        if (threshold := _bracket(family, read_term(name, {}, statement.context))) is None:
            return None
        threshold = threshold.narrowed(family, DIGITS)
        forms = threshold.closed_forms()
        values = [*forms, *threshold.safe_values((9, 4, 2))]
        proved = next((value for value in values if settle(family(value)).theorem), None)
        safe = outward(Point({}).value(proved), DIGITS + 2) if proved else ("-inf", "inf")
    refuted, example = outward(threshold.bad, DIGITS + 2), threshold.counterexample
    rising = threshold.bad < threshold.good
    return Best(
        name,
        (refuted[0], safe[1]) if rising else (safe[0], refuted[1]),
        show(proved) if proved and proved in forms else "",
        example.witness or example.near,
    )


def _bracket(family: Family, constant: Expr) -> Threshold | None:
    try:
        value: fmpq = rational(Point({}).value(constant))
    except (Undefined, Unknown):
        return None
    if wrong := fault(family(num(value))):
        return cured(family, wrong, value, nearby(value, far=True))
    for other in nearby(value, far=True):
        if (wrong := fault(family(num(other)))) and wrong.verdict == "refuted":
            return Threshold(other, value, wrong)
    return None
