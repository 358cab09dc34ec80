"""The strings of the function table, read as terms and formulas."""

from __future__ import annotations

from functools import cache, lru_cache

from verify.arithmetic.table import FUNCTIONS
from verify.language.expr import Expr, substitute, var


@cache
def _template(text: str, parameters: tuple[Expr, ...]) -> Expr:
    from verify.language.parser import read_formula, read_term

    is_formula = not text or any(relation in text for relation in "<>=")
    return (read_formula if is_formula else read_term)(text, {x.name: x for x in parameters})


@lru_cache(maxsize=1 << 14)
def fact(call: Expr, text: str) -> Expr:
    """A term or formula of the table at the arguments of a call. The empty text is TRUE."""
    parameters = tuple(
        var(name, "C" if arg.kind == "C" else "R")
        for name, arg in zip(FUNCTIONS[call.op].parameters, call.args, strict=True)
    )
    return substitute(_template(text, parameters), dict(zip(parameters, call.args, strict=True)))
