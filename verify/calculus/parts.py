"""Real and imaginary parts. Wherever a term is defined, so are its parts."""

from __future__ import annotations

from collections.abc import Callable
from functools import reduce
from typing import TypeAlias

from verify.language.expr import (
    BINDERS,
    ONE,
    ZERO,
    Expr,
    I,
    node,
    rebuild,
    walk,
)
from verify.language.logic import compare, conjunction

Pair: TypeAlias = tuple[Expr, Expr]

MAX_POWER = 64


def realified(e: Expr) -> Expr:
    """A real term or a formula, with complex arithmetic written out in real terms.

    A complex term that no rule takes apart stays, under `Re` and `Im`.
    """
    done: dict[Expr, Pair] = {}
    for part in walk(e):
        if part.op in BINDERS or part.op == "converges" or not part.args:
            done[part] = (ZERO, ONE) if part is I else _whole(part)
        elif part.kind != "C" and all(arg.kind != "C" for arg in part.args):
            done[part] = rebuild(part, [done[arg][0] for arg in part.args]), ZERO
        else:
            done[part] = _parts(part, [done[arg] for arg in part.args])
    return done[e][0]


def _whole(e: Expr) -> Pair:
    return (node("Re", e), node("Im", e)) if e.kind == "C" else (e, ZERO)


def _times(u: Pair, v: Pair) -> Pair:
    return u[0] * v[0] - u[1] * v[1], u[0] * v[1] + u[1] * v[0]


def _norm(u: Pair) -> Expr:
    return u[0] ** 2 + u[1] ** 2


def _over(u: Pair, v: Pair) -> Pair:
    if v[1] is ZERO:
        return u[0] / v[0], u[1] / v[0]
    x, y = _times(u, (v[0], -v[1]))
    return x / _norm(v), y / _norm(v)


def _modulus(u: Pair) -> Expr:
    return node("abs", u[0] + u[1]) if ZERO in u else node("sqrt", _norm(u))


def _exp(x: Expr, y: Expr) -> Pair:
    size = ONE if x is ZERO else node("exp", x)
    return size * node("cos", y), size * node("sin", y)


def _sin(x: Expr, y: Expr) -> Pair:
    return node("sin", x) * node("cosh", y), node("cos", x) * node("sinh", y)


def _cos(x: Expr, y: Expr) -> Pair:
    return node("cos", x) * node("cosh", y), -(node("sin", x) * node("sinh", y))


def _sinh(x: Expr, y: Expr) -> Pair:
    return node("sinh", x) * node("cos", y), node("cosh", x) * node("sin", y)


def _sqrt(x: Expr, y: Expr) -> Pair:
    size = _modulus((x, y))
    height = node("sqrt", (size - x) / 2)
    return node("sqrt", (size + x) / 2), node("if", compare(y, "<", 0), -height, height)


# Euler's formula and the addition formulas (DLMF 4.2, 4.21, 4.35).
_FUNCTIONS: dict[str, Callable[[Expr, Expr], Pair]] = {
    "exp": _exp,
    "sin": _sin,
    "cos": _cos,
    "tan": lambda x, y: _over(_sin(x, y), _cos(x, y)),
    "sinh": _sinh,
    "cosh": lambda x, y: _cos(y, -x),
    "tanh": lambda x, y: _over(_sinh(x, y), _cos(y, -x)),
    "log": lambda x, y: (node("log", _modulus((x, y))), node("atan2", y, x)),
    "sqrt": _sqrt,
    "neg": lambda x, y: (-x, -y),
    "conj": lambda x, y: (x, -y),
    "complex": lambda x, y: (x, y),
    "Re": lambda x, y: (x, ZERO),
    "real": lambda x, y: (x, ZERO),
    "Im": lambda x, y: (y, ZERO),
    "abs": lambda x, y: (_modulus((x, y)), ZERO),
    "arg": lambda x, y: (node("atan2", y, x), ZERO),
}


def _parts(e: Expr, args: list[Pair]) -> Pair:
    u, v = args[0], args[-1]
    if e.op in _FUNCTIONS:
        return _FUNCTIONS[e.op](*u)
    match e.op:
        case "+":
            return u[0] + v[0], u[1] + v[1]
        case "-":
            return u[0] - v[0], u[1] - v[1]
        case "*":
            return _times(u, v)
        case "/":
            return _over(u, v)
        case "==":
            return conjunction(map(compare, u, ("==", "=="), v)), ZERO
        case "!=":
            return compare(_norm((u[0] - v[0], u[1] - v[1])), ">", 0), ZERO
        case "if":
            return node("if", u[0], args[1][0], v[0]), node("if", u[0], args[1][1], v[1])
        case "sgn":
            apart, (x, y) = compare(_norm(u), ">", 0), _over(u, (_modulus(u), ZERO))
            return node("if", apart, x, ZERO), node("if", apart, y, ZERO)
        case "^" if (n := e.args[1].exact) is not None and n.q == 1 and abs(n) <= MAX_POWER:
            power = reduce(_times, [u] * abs(int(n.p)), (ONE, ZERO))
            return power if n >= 0 else _over((ONE, ZERO), power)
        case "^" if e.args[0].kind != "C":  # a^w = exp(w*log(a)) for a > 0.
            logarithm = node("log", u[0])
            x, y = _exp(v[0] * logarithm, v[1] * logarithm)
            positive, (re, im) = compare(u[0], ">", 0), _whole(e)
            return node("if", positive, x, re), node("if", positive, y, im)
    return _whole(e)
