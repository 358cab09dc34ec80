"""The laws of powers, exponentials, logarithms and moduli (DLMF 4.8), with their sign premises.

Each function takes defined terms and returns an atomised one; see `normal` for the contract.
"""

from __future__ import annotations

from flint import fmpq, fmpz

from verify.calculus import sign
from verify.calculus.normal import Algebra, Factors, Terms
from verify.calculus.ring import as_power, combination
from verify.calculus.sign import NEGATIVE, NON_NEGATIVE, NON_POSITIVE, NON_ZERO, POSITIVE, within
from verify.language.expr import HALF, ONE, ZERO, E, Expr, node, num, product, total

MINUS_ONE = num(-1)


def _primes(c: fmpq) -> list[tuple[Expr, int]]:
    """A positive rational as powers of integers, which are prime unless large."""
    parts = []
    for n, side in ((c.p, 1), (c.q, -1)):
        found = n.factor(trial_limit=None if n.bit_length() <= 64 else 200)
        parts += [(num(fmpz(p)), side * int(k)) for p, k in found]
    return parts


def _as_raised(f: Expr) -> tuple[Expr, Expr] | None:
    """Base and exponent of an atom that is a power."""
    if f.op == "exp" and f.kind != "C":
        return E, f.args[0]
    if f.op == "sqrt" and f.kind != "C":
        return f.args[0], HALF
    return (f.args[0], f.args[1]) if f.op == "^" and f.kind != "C" else None


def _rooted(exponent: Expr) -> bool:
    """A power with this exponent is defined only if its base is not negative."""
    return exponent.exact is not None and exponent.exact.q > 1


def power(algebra: Algebra, u: Expr, v: Expr) -> Expr:
    """u^v for real u and v."""
    v = algebra.simplify(v)
    if v is ZERO:
        return ONE
    if v.exact is not None and v.exact.q == 1:
        whole = node("^", algebra.atomised(u), v)
        if whole.exact is not None or as_power(whole):
            return whole
    constant, factors = algebra.factors(u)
    if constant == 0:
        return ZERO if within(algebra.signs(v), POSITIVE) else node("^", ZERO, v)
    # (a*b)^v = a^v*b^v if a > 0, or v is an integer, or a and b are both at least 0.
    parts = [_of_positive(algebra, p, k * v) for p, k in _primes(abs(constant))]
    negative, rest = constant < 0, []
    for f, k in factors:
        signs = algebra.signs(f) & (NON_ZERO if k < 0 else sign.ANY)
        if signs in (POSITIVE, NEGATIVE):
            parts.append(
                _of_positive(algebra, f if signs == POSITIVE else algebra.negated(f), k * v)
            )
            negative ^= signs == NEGATIVE and k % 2 == 1
        else:
            rest.append((f, k, signs))
    if v.kind == "Z":
        parts += [_of_any(algebra, f, k * v) for f, k, _ in rest]
        return product([*parts, _alternating(algebra, v) if negative else ONE])
    flips = sum(k for _, k, signs in rest if within(signs, NON_POSITIVE))
    if negative == (flips % 2 == 1) and all(k % 2 == 0 or _one_sided(s) for _, k, s in rest):
        parts += [_of_any(algebra, _size(algebra, f, s), k * v) for f, k, s in rest]
        return product(parts)
    base = algebra.simplify(product(f**k for f, k, _ in rest) * (-1 if negative else 1))
    return product([*parts, node("^", base if v.exact is None else algebra.atomised(base), v)])


def _one_sided(signs: int) -> bool:
    return within(signs, NON_NEGATIVE) or within(signs, NON_POSITIVE)


def _size(algebra: Algebra, f: Expr, signs: int) -> Expr:
    """The modulus of a factor with these signs."""
    if f.kind == "C" or not _one_sided(signs):
        return node("abs", f)
    return algebra.negated(f) if within(signs, NON_POSITIVE) else f


def _of_positive(algebra: Algebra, f: Expr, v: Expr) -> Expr:
    """f^v for a normal f > 0."""
    if f is E:
        return exponential(algebra, v)
    if (raised := _as_raised(f)) and within(algebra.signs(raised[0]), NON_NEGATIVE):
        return power(algebra, raised[0], raised[1] * v)
    return _split(algebra, f, algebra.summands(v))


def _of_any(algebra: Algebra, f: Expr, v: Expr) -> Expr:
    """f^v for a normal f that may be zero, and may be negative only if v is an integer."""
    terms, signs = algebra.summands(v), algebra.signs(f)
    if (raised := _as_raised(f)) and _rooted(raised[1]) and v.exact is not None:
        return power(algebra, raised[0], raised[1] * v)
    whole = all(c.q == 1 and m.kind == "Z" for m, c in terms.items())
    rising = all(c > 0 and within(algebra.signs(m), NON_NEGATIVE) for m, c in terms.items())
    # f^(a + b) = f^a*f^b even at f = 0 if a and b are at least 0, as 0^0 is 1.
    if v.exact is not None or (whole and within(signs, NON_ZERO)):
        return _split(algebra, f, terms)
    if rising and (whole or within(signs, NON_NEGATIVE)):
        return _split(algebra, f, terms)
    return node("^", algebra.simplify(f), combination(terms))


def _split(algebra: Algebra, f: Expr, exponent: Terms) -> Expr:
    """f^(c*m + ...) as (f^m)^c * ..."""
    parts = []
    for m, c in exponent.items():
        base = algebra.atomised(f) if m is ONE else node("^", f, m)
        raised = base if c == 1 else node("^", base, num(c))
        if c != 1 and raised.exact is None and not as_power(raised):  # An atom of its own.
            size = node("^", f, num(abs(c)) * m)
            raised = size if c > 0 else 1 / size
        parts.append(raised)
    return product(parts)


def _alternating(algebra: Algebra, n: Expr) -> Expr:
    """(-1)^n for an integer n."""
    terms = algebra.summands(n)
    if any(c.q > 1 or m.kind != "Z" for m, c in terms.items()):
        return node("^", MINUS_ONE, n)
    return product(MINUS_ONE**m for m, c in terms.items() if c.p % 2)


def exponential(algebra: Algebra, u: Expr) -> Expr:
    """exp(u) for real u, which turns sums into products."""
    return product(_exponential(algebra, c, m) for m, c in algebra.summands(u).items())


def _exponential(algebra: Algebra, c: fmpq, m: Expr) -> Expr:
    """exp(c*m) for a monomial m."""
    constant, factors = algebra.factors(m)
    for f, k in factors:
        if f.op == "log" and k == 1:  # exp(v*log(a)) = a^v, where a > 0.
            v = Factors(c * constant, tuple((g, j) for g, j in factors if g is not f))
            return _split(algebra, f.args[0], algebra.summands(v.expr()))
    if m.op == "lambertw" and within(algebra.signs(m), NON_ZERO) and c.q == 1 and abs(c) < 9:
        return algebra.atomised(m.args[0] / m) ** c  # W*exp(W) = x, DLMF 4.13.1.
    base = E if m is ONE else node("exp", m)
    if as_power(raised := node("^", base, num(c))):
        return base if c == 1 else raised
    size = node("exp", num(abs(c)) * m)  # An atom of its own.
    return size if c > 0 else 1 / size


def logarithm(algebra: Algebra, u: Expr) -> Expr:
    """log(u) for real u. As u > 0, none of its factors is zero."""
    constant, factors = algebra.factors(u)
    if constant == 0:
        return node("log", ZERO)
    parts = [k * node("log", p) for p, k in _primes(abs(constant))]
    rest = num(1 if constant > 0 else -1)
    for f, k in factors:
        signs = algebra.signs(f) & NON_ZERO
        if signs == NON_ZERO and k % 2:
            rest = rest * f**k
        else:
            parts.append(k * _log_of_positive(algebra, _size(algebra, f, signs)))
            rest = -rest if within(signs, NEGATIVE) and k % 2 else rest
    return total(parts if rest is ONE else [*parts, node("log", algebra.simplify(rest))])


def _log_of_positive(algebra: Algebra, f: Expr) -> Expr:
    if f is E:
        return ONE
    if raised := _as_raised(f):
        base, exponent = raised
        if _rooted(exponent) or within(algebra.signs(base), POSITIVE):
            return algebra.atomised(exponent) * logarithm(algebra, base)
    return node("log", f)


def modulus(algebra: Algebra, u: Expr) -> Expr:
    """abs(u) for a real u, which is multiplicative."""
    if _one_sided(signs := algebra.signs(u)):
        return algebra.atomised(u if within(signs, NON_NEGATIVE) else -u)
    constant, factors = algebra.factors(u)
    parts = [num(abs(constant))]
    for f, k in factors:
        size = _size(algebra, f, algebra.signs(f))
        if size.op == "abs" and f.op == "^" and f.args[1].kind == "Z":  # |b^n| = |b|^n.
            size = node("^", node("abs", f.args[0]), f.args[1])
        parts.append((size if size.op == "abs" else algebra.atomised(size)) ** k)
    return product(parts)
