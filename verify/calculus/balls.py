"""Operations on numbers that are exact rationals while they stay short, and Arb balls otherwise.

Each result holds the true value, provided that the operation is defined at the true arguments.
A result that is not finite says nothing.
"""

from __future__ import annotations

import operator
from typing import Any, TypeAlias

from flint import acb, arb, ctx, fmpq, fmpz

Number: TypeAlias = fmpq | arb | acb

FIELD = {"+": operator.add, "-": operator.sub, "*": operator.mul, "/": operator.truediv}
MAX_HEIGHT = 10**4  # Arb takes too long on zeta further from the real axis,
MAX_BESSEL = 10**5  # and on Bessel functions of a higher order.

_ANALYTIC = frozenset({
    "sqrt", "exp", "log", "sin", "cos", "tan", "asin", "acos", "atan", "sinh", "cosh", "tanh",
    "asinh", "acosh", "atanh", "gamma", "lgamma", "digamma", "erf", "erfc", "zeta", "lambertw",
    "cot", "sec", "csc",
})  # fmt: skip
_BESSEL = {"besselj": "bessel_j", "besseli": "bessel_i"}
DIRECT = _ANALYTIC | {"factorial", "log2"}  # Better taken from Arb than from their definitions.


def exact_bits() -> int:
    """The length up to which rationals are kept exact."""
    return 64 * int(ctx.prec)


def ball(x: Number) -> Any:
    return arb(x) if isinstance(x, fmpq) else x


def sign(x: Any) -> int | None:
    """The sign of a real number, if its ball tells."""
    return 1 if x > 0 else -1 if x < 0 else 0 if x == 0 else None


def whole_power(x: Any, n: fmpz) -> Any:
    if n == 0:
        return fmpq(1)
    if isinstance(x, fmpq) and x.height_bits() * abs(n) <= exact_bits():
        return x ** int(n)
    x = ball(x)
    if not x.contains(0):
        return x**n
    if n < 0 or x.is_zero():
        return x if n > 0 else arb.nan()
    radius = (x.abs_upper() ** n).abs_upper()  # Arb's own power of such a ball is NaN.
    around = radius.union(-radius)
    return acb(around, around) if isinstance(x, acb) else around


def binomial(top: Any, bottom: Any, n: fmpz | None, k: fmpz | None) -> Any:
    """A product if the lower number is natural (DLMF 1.2.6), else a quotient of factorials.

    `n` and `k` are the two numbers if they are integers.
    """
    if n is not None and k is not None and n >= 0:
        if not 0 <= k <= n:
            return fmpq(0)
        k = bottom = min(k, n - k)
        if k * n.bit_length() <= 4 * exact_bits():
            return fmpq((n - k + 1).rising(int(k)), fmpz.fac_ui(k))
    top, bottom = (acb(x) if isinstance(x, acb) else arb(x) for x in (top, bottom))
    if k is not None and k >= 0:
        return (top - k + 1).rising(k) / arb(k + 1).gamma()
    return (top + 1).gamma() * (bottom + 1).rgamma() * (top - bottom + 1).rgamma()


def function(name: str, args: list[Any]) -> Any:
    """A function that makes no choice between cases; NaN if there is no method for it."""
    x = args[-1]
    if name in ("gamma", "factorial") and isinstance(x, fmpq) and x.q == 1:
        n = x.p - (name == "gamma")
        if n * n.bit_length() <= exact_bits():
            return fmpq(fmpz.fac_ui(n))
    if name == "sqrt" and isinstance(x, fmpq) and x.p.is_square() and x.q.is_square():
        return x.sqrt()
    if name == "abs":
        return abs(x)
    if name in ("min", "max"):
        if all(isinstance(arg, fmpq) for arg in args):
            return min(args) if name == "min" else max(args)
        return getattr(ball(args[0]), name)(ball(x))
    if name == "factorial":
        return ball(x + 1).gamma()
    x = ball(x)
    if name in ("Re", "Im"):
        return x.real if name == "Re" else x.imag
    if name == "conj":
        return x.conjugate() if isinstance(x, acb) else x
    if name == "arg":
        return acb(x).arg()
    if name == "log2":
        return x.log() / arb.const_log2()
    if name in _ANALYTIC and (name != "zeta" or abs(x.imag) < MAX_HEIGHT):
        return getattr(x, name)()
    if name in _BESSEL and abs(order := ball(args[0])) < MAX_BESSEL:
        return getattr(acb(x) if isinstance(order, acb) else x, _BESSEL[name])(order)
    return arb.nan()
