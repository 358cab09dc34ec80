"""Sets of signs, as bits, and their arithmetic."""

from __future__ import annotations

from verify.arithmetic.interval import Interval

NEGATIVE, NULL, POSITIVE = 1, 2, 4
NON_POSITIVE, NON_NEGATIVE, NON_ZERO, ANY = 3, 6, 5, 7

# The signs that `right - left` may have. A complex number that is not zero counts as NON_ZERO.
ALLOWED = {"<": POSITIVE, "<=": NON_NEGATIVE, "==": NULL, "!=": NON_ZERO}


def within(signs: int, allowed: int) -> bool:
    return not signs & ~allowed


def of_number(value: object) -> int:
    return POSITIVE if value > 0 else NULL if value == 0 else NEGATIVE  # type: ignore[operator]


def of_interval(x: Interval) -> int:
    """Only a comparison that is true rules a sign out."""
    if x.lo > 0:
        return POSITIVE
    if x.hi < 0:
        return NEGATIVE
    return NULL | (0 if x.lo >= 0 else NEGATIVE) | (0 if x.hi <= 0 else POSITIVE)


def opposite(a: int) -> int:
    return a & NULL | (a & NEGATIVE) << 2 | (a & POSITIVE) >> 2


def modulus(a: int) -> int:
    return a & NULL | (POSITIVE if a & NON_ZERO else 0)


def times(a: int, b: int) -> int:
    zero = NULL if a & NULL and b else 0
    return zero | (b if a & POSITIVE else 0) | (opposite(b) if a & NEGATIVE else 0)


def plus(a: int, b: int) -> int:
    if not (a and b):
        return 0
    strict = (a | b) & NON_ZERO
    cancels = (a & POSITIVE and b & NEGATIVE) or (a & NEGATIVE and b & POSITIVE)
    return strict | (NULL if cancels else a & b & NULL)


def power(a: int, n: int) -> int:
    if n == 0:
        return POSITIVE
    a = a if n > 0 else a & NON_ZERO
    return a if n % 2 else modulus(a)


def larger(a: int, b: int) -> int:
    """The signs of max(u, v)."""
    return sum({max(s, t) for s in (1, 2, 4) if s & a for t in (1, 2, 4) if t & b})
