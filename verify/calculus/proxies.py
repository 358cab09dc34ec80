"""Simpler terms that have the same sign as a normal polynomial, wherever that is defined.

Each has fewer exponentials, or as many and fewer roots, or as many of both and a smaller size; so
asking for their signs in turn comes to an end.
"""

from __future__ import annotations

from collections.abc import Iterator
from math import floor

from verify.arithmetic.table import FUNCTIONS
from verify.calculus.facts import fact
from verify.calculus.normal import Algebra
from verify.calculus.ring import as_power
from verify.calculus.sign import NON_NEGATIVE, POSITIVE, within
from verify.language.expr import ONE, PI, Expr, node, num


def proxies(algebra: Algebra, f: Expr) -> Iterator[Expr]:
    if f.kind == "C" or not f.free:
        return
    terms = list(algebra.polynomials[f].items())
    if f.op in FUNCTIONS and all(arg.kind != "C" for arg in f.args):
        if f.op in ("abs", "sqrt"):
            yield f.args[0] ** 2
        elif f.op in ("sin", "cos"):
            yield from _of_sine(algebra, f.args[0] + (PI / 2 if f.op == "cos" else 0))
        elif text := FUNCTIONS[f.op].sign:
            yield fact(f, text)
    elif len(terms) == 2 and terms[0][1] * terms[1][1] < 0:
        (u, a), (v, b) = sorted(terms, key=lambda term: term[1] < 0)
        yield from _of_difference(algebra, num(a) * u, num(-b) * v)
        cosine = u if v is ONE else v if u is ONE else ONE
        if a == -b and cosine.op == "cos" and abs(algebra.enclosure(*cosine.args)).hi < 6:
            yield cosine.args[0] ** 2 * (1 if u is ONE else -1)  # cos(t) < 1 for 0 < |t| < 2*pi.
        same = a == -b and u.op == v.op and u.op in FUNCTIONS and u.op not in ("exp", "sqrt")
        if same and len(u.args) == 1 and (trend := FUNCTIONS[u.op].trend):
            yield trend * (u.args[0] - v.args[0])


def _of_sine(algebra: Algebra, t: Expr) -> Iterator[Expr]:
    """Strictly between (k - 1)*pi and (k + 2)*pi, the sine changes sign at k*pi and (k + 1)*pi."""
    turns = algebra.enclosure(t / PI)
    if abs(turns).hi < 1000:
        k = floor((float(turns.lo) + float(turns.hi)) / 2)
        if turns.lo > k - 1 and turns.hi < k + 2:
            yield (t - k * PI) * ((k + 1) * PI - t) * (-1) ** (k % 2)


def _of_difference(algebra: Algebra, u: Expr, v: Expr) -> Iterator[Expr]:
    """The logarithm rises strictly on (0, oo), and so does a power on [0, oo)."""
    parts = _factors(algebra.atomised(u)) + _factors(algebra.atomised(v))
    roots = [power[1].q for e in parts if e.free and (power := as_power(e)) and power[1].q > 1]
    if any(e.free and (e.op == "exp" or (e.op == "^" and e.args[1].exact is None)) for e in parts):
        bases = (e.args[0] for e in parts if e.op == "^" and e.args[1].exact is None)
        if all(algebra.signs(e) == POSITIVE for e in (u, v, *bases)):
            yield node("log", u) - node("log", v)
    elif len(set(roots)) == 1 and all(within(algebra.signs(e), NON_NEGATIVE) for e in (u, v)):
        yield algebra.simplify(u ** roots[0] - v ** roots[0])


def _factors(monomial: Expr) -> list[Expr]:
    """The factors of a monomial, and the bases of those that are rational powers."""
    found, stack = [], [monomial]
    while stack:
        found.append(e := stack.pop())
        stack += e.args if e.op in ("*", "/") else e.args[:1] if as_power(e) else ()
    return found
