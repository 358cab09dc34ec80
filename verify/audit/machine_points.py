"""In a worker: points of a domain whose coordinates are Python numbers."""

from __future__ import annotations

import cmath
import math
from typing import Any

from flint import arb, ctx, fmpq

from verify.audit.points import Values
from verify.audit.question import Question
from verify.audit.reading import statement_of
from verify.calculus.enclosure import enclose_complex
from verify.calculus.signs import PRECISION, context
from verify.errors import ClaimError
from verify.kernel.witness import in_domain
from verify.language.expr import Expr, I, node, num
from verify.language.logic import conjuncts, plain
from verify.search.numerics.draw import domain_point, exact_points

STOCK = 400


def prepare(question: Question) -> tuple[dict[str, tuple[str, Any, Any]], list[Values]]:
    """Each variable's kind and bounds, and a stock of points, the simplest first."""
    statement = statement_of(question)
    with ctx.workprec(PRECISION):
        known = context(tuple(conjuncts(*map(plain, statement.guards))))
        hull: dict[str, tuple[str, Any, Any]] = {}
        for x in statement.variables:
            box = known.box.get(x)
            ends = (_end(box.lo, x.kind), _end(box.hi, x.kind)) if box else (None, None)
            hull[x.name] = (x.kind, *ends)
        exact = [domain_point(statement), *exact_points(statement, STOCK, 0)]
        rounded = [
            {x.name: _rounded(v, x.kind) for x, v in p.items()} for p in exact if p is not None
        ]
    if stock := [point for point in rounded if is_inside(question, point)]:
        return hull, stock
    raise ClaimError("found no point of the domain whose coordinates are machine numbers")


def is_inside(question: Question, point: Values) -> bool:
    statement = statement_of(question)
    if not all(isinstance(value, int) or cmath.isfinite(value) for value in point.values()):
        return False
    return in_domain(statement, {x: _exact(point[x.name]) for x in statement.variables})


def _end(end: arb, kind: str) -> float | None:
    if not math.isfinite(value := float(end)):
        return None
    return round(value) if kind == "Z" else value


def _rounded(value: Expr, kind: str) -> Any:
    if kind == "Z" and value.exact is not None:
        return int(value.exact.p)
    box = enclose_complex(value, {})
    real, imaginary = float(box.re.middle()), float(box.im.middle())
    return complex(real, imaginary) if kind == "C" else real


def _exact(value: Any) -> Expr:
    if isinstance(value, complex):
        return node("+", _exact(value.real), node("*", _exact(value.imag), I))
    return num(fmpq(*value.as_integer_ratio()))
