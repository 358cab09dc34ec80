"""The exact sign of a closed term, where balls or identities show it."""

from __future__ import annotations

from functools import lru_cache

from verify.calculus.point import PRECISIONS, Point, Undefined, Unknown, decide
from verify.language.expr import ZERO, Expr


@lru_cache(maxsize=4096)
def sign(e: Expr) -> int | None:
    """-1, 0 or 1; None if the term is undefined, is not real, or its sign cannot be told."""
    if e.free or e.kind == "C":
        return None
    try:
        return decide(lambda: Point({}).compare(e, ZERO))
    except (Undefined, Unknown):
        return None


@lru_cache(maxsize=4096)
def is_zero(e: Expr) -> bool:
    """Whether a real or complex term is shown to be defined and zero."""
    try:
        return not e.free and decide(lambda: Point({}).equal(e, ZERO), PRECISIONS[:2])
    except (Undefined, Unknown):
        return False


@lru_cache(maxsize=4096)
def truth(formula: Expr) -> bool | None:
    """Whether a closed formula holds; None if it is undefined or that cannot be told."""
    try:
        return decide(lambda: Point({}).truth(formula), (*PRECISIONS, 4 * PRECISIONS[-1]))
    except (Undefined, Unknown):
        return None
