"""The laws of Re, Im, abs and sgn at complex arguments; see `normal` for their contract."""

from __future__ import annotations

from typing import NamedTuple

from flint import fmpq

from verify.calculus.normal import Algebra
from verify.calculus.ring import combination
from verify.calculus.sign import NON_ZERO, within
from verify.language.expr import ONE, Expr, I, node, num, order, product, total, walk

_RING = ("+", "-", "*", "neg")


class _Monomial(NamedTuple):
    """real * rest, times i if it is `turned`. `rest` is a product of complex atoms."""

    real: Expr
    rest: Expr
    turned: bool


def _taken_apart(monomial: Expr) -> _Monomial:
    atoms, pending = [], [monomial]
    while pending:
        e = pending.pop()
        if e.op == "*":
            pending += e.args[::-1]
        else:
            atoms.append(e)
    real = product(e for e in atoms if e.kind != "C")
    return _Monomial(real, product(e for e in atoms if e.kind == "C" and e is not I), I in atoms)


def part(algebra: Algebra, op: str, u: Expr) -> Expr:
    """Re(u) or Im(u). Both are linear over the reals; Re(i*z) = -Im(z) and Im(i*z) = Re(z)."""
    top, bottom = algebra.quotient(u)
    if any(m.kind == "C" for m in bottom):
        return node(op, algebra.simplify(u))
    terms = []
    for m, c in top.items():
        real, rest, turned = _taken_apart(m)
        own = op if not turned else "Im" if op == "Re" else "Re"
        value = num(int(own == "Re")) if rest is ONE else node(own, rest)
        terms.append(num(-c if turned and op == "Re" else c) * algebra.atomised(real) * value)
    return total(terms) / algebra.atomised(combination(bottom))


def _leading(algebra: Algebra, f: Expr) -> tuple[fmpq, fmpq]:
    """The parts of the Gaussian rational that multiplies a polynomial's largest monomial."""
    terms = [(_taken_apart(m), c) for m, c in algebra.polynomials[f].items()]
    first = max((m[:2] for m, _ in terms), key=lambda m: (order(m[1]), order(m[0])))
    parts = {m.turned: c for m, c in terms if m[:2] == first}
    return parts.get(False, fmpq(0)), parts.get(True, fmpq(0))


def factors(algebra: Algebra, u: Expr) -> list[tuple[Expr, int]]:
    """Powers whose product is u. Polynomials that differ by a Gaussian rational become the same."""
    constant, powers = algebra.factors(u)
    found = [(num(constant), 1)]
    for f, k in powers:
        a, b = _leading(algebra, f) if f.free and f.kind == "C" else (1, 0)
        if b == 0:
            found.append((f, k))
        else:
            scale, others = algebra.factors(f * (a - b * I))
            found += [((a + b * I) * (scale / (a * a + b * b)), k)]
            found += [(g, j * k) for g, j in others]
    return found


def modulus(algebra: Algebra, u: Expr) -> Expr:
    """abs(u), which is multiplicative."""
    return product(_modulus(algebra, f) ** k for f, k in factors(algebra, u))


def _modulus(algebra: Algebra, f: Expr) -> Expr:
    if f.kind != "C":
        return algebra.atomised(node("abs", f))
    if f.op == "conj":
        return node("abs", *f.args)
    if f.op == "exp":
        return algebra.atomised(node("exp", node("Re", *f.args)))
    if not f.free and all(e is I or e.op in _RING for e in walk(f) if e.kind == "C"):
        norm = algebra.simplify(node("Re", f) ** 2 + node("Im", f) ** 2)
        return algebra.atomised(node("sqrt", norm))
    return node("abs", f)


def signum(algebra: Algebra, u: Expr) -> Expr:
    """sgn(u), which is multiplicative, and is u/abs(u) away from zero."""
    apart = within(algebra.signs(u), NON_ZERO)

    def of_factor(f: Expr) -> Expr:
        if f.kind != "C":
            return algebra.atomised(node("sgn", f))
        if apart or within(algebra.signs(f), NON_ZERO):
            return algebra.atomised(f) / _modulus(algebra, f)
        return node("sgn", f)

    return product(of_factor(f) ** k for f, k in factors(algebra, u))
