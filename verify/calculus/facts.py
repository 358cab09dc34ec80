"""The strings of the function table, read as terms and formulas."""

from __future__ import annotations

from functools import cache, lru_cache

from verify.arithmetic.table import FUNCTIONS
from verify.errors import ClaimError, Rejected
from verify.language.expr import Expr, substitute, var
from verify.language.parser import read_formula, read_term


@cache
def _template(text: str, parameters: tuple[Expr, ...]) -> Expr:
    is_formula = not text or ("piecewise" not in text and any(sign in text for sign in "<>="))
    return (read_formula if is_formula else read_term)(text, {x.name: x for x in parameters})


@lru_cache(maxsize=1 << 14)
def fact(call: Expr, text: str, *others: tuple[str, Expr]) -> Expr:
    """A term or formula of the table at the arguments of a call, and at other named terms.

    The empty text is TRUE.
    """
    named = (*zip(FUNCTIONS[call.op].parameters, call.args, strict=True), *others)
    images = {var(name, "C" if e.kind == "C" else "R"): e for name, e in named}
    try:
        return substitute(_template(text, tuple(images)), images)
    except ClaimError:  # zeta takes a complex argument, say, but its derivative does not.
        raise Rejected(f"the table does not know {text} at these arguments") from None
