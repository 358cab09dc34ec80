"""Whether a closed term is exactly zero, by the function table, algebra and Calcium."""

from __future__ import annotations

from collections import defaultdict
from functools import lru_cache

from flint import fmpq

from verify.arithmetic.table import FUNCTIONS
from verify.calculus import calcium
from verify.calculus.enclosure import decide
from verify.calculus.facts import fact
from verify.calculus.ring import Ring
from verify.errors import Rejected
from verify.language.expr import (
    BINDERS,
    HALF,
    PI,
    TWO,
    Expr,
    in_place_of,
    node,
    num,
    rebuild,
    total,
    walk,
)

MAX_SHIFT = 64
# By the identity theorem, the definitions of these hold for complex arguments too.
_MEROMORPHIC = ("sinh", "cosh", "tanh", "cot", "sec", "csc")


@lru_cache(maxsize=1024)
def vanishes(term: Expr) -> bool:
    """Whether a defined closed term is shown to be zero."""
    term = _reduced(term)
    if term.exact is not None:
        return term.exact == 0
    try:
        ring = Ring(term)
        numerator = ring.fraction(term)[0]
    except Rejected:
        return calcium.is_zero(term)
    if numerator.is_zero() or calcium.is_zero(term):
        return True
    # A polynomial in the constants that Calcium lacks is zero if all its coefficients are.
    foreign = [not all(map(calcium.knows, walk(base))) for base, _ in ring.bases]
    coefficients = defaultdict(list)
    for exponents, c in numerator.terms():
        split = [(k, 0) if f else (0, k) for k, f in zip(exponents, foreign, strict=False)]
        monomial = ring.monomial(k for _, k in split)
        coefficients[tuple(k for k, _ in split)].append(num(c) * monomial)
    return any(foreign) and all(calcium.is_zero(total(terms)) for terms in coefficients.values())


def _reduced(term: Expr) -> Expr:
    """An equal term in fewer functions, at fewer arguments."""
    done: dict[Expr, Expr] = {}
    for part in walk(term):
        e = part if part.op in BINDERS else rebuild(part, [done[arg] for arg in part.args])
        if e.exact is not None:
            e = num(e.exact)
        elif e.op == "if" and (truth := decide(e.args[0], {})) is not None:
            e = e.args[1 if truth else 2]
        elif e.op in FUNCTIONS and not calcium.knows(e) and (other := _rewritten(e)):
            e = _reduced(other)
        done[part] = in_place_of(part, e)
    return done[term]


def _rewritten(e: Expr) -> Expr | None:
    function, x = FUNCTIONS[e.op], e.args[-1].exact
    if any(arg.kind == "C" for arg in e.args) and e.op not in _MEROMORPHIC:
        return None  # The table's facts are about real arguments.
    if function.definition:
        return fact(e, function.definition)
    if x is None:
        return None
    for argument, value in function.values.items():
        if fact(e, argument).exact == x:
            return fact(e, value)
    if function.parity and x < 0:
        mirrored = rebuild(e, [*e.args[:-1], num(-x)])
        return mirrored if function.parity == "even" else -mirrored
    if function.reflection and x < 0:
        return fact(rebuild(e, [num(-x)]), function.reflection)
    if function.shift and 1 < x <= MAX_SHIFT:
        return fact(rebuild(e, [*e.args[:-1], num(x - 1)]), function.shift)
    return _gamma(x) if e.op == "gamma" and x < 1 else None


def _gamma(x: fmpq) -> Expr | None:
    """Gamma at a rational below 1 that is not an integer, from its values at simpler points."""

    def gamma(t: fmpq) -> Expr:
        return node("gamma", num(t))

    if x == fmpq(1, 2):
        return node("sqrt", PI)
    if not 0 < x < fmpq(1, 2):  # Reflection, DLMF 5.5.3.
        return PI / (node("sin", PI * x) * gamma(1 - x))
    if x.q % 4 == 2 or (x.q % 4 == 0 and x > fmpq(1, 4)):  # Duplication, DLMF 5.5.5.
        return TWO ** (1 - 2 * x) * PI**HALF * gamma(2 * x) / gamma(x + fmpq(1, 2))
    return None
