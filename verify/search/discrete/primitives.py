"""Guessing antidifferences and antiderivatives. What is guessed here is checked by induction."""

from __future__ import annotations

from collections.abc import Iterator
from math import factorial
from typing import NamedTuple

from verify.calculus.derivative import derivative
from verify.calculus.sign import NEGATIVE, POSITIVE
from verify.calculus.signs import Context
from verify.errors import Rejected
from verify.language.expr import HALF, ONE, ZERO, Expr, node, num, order, substitute, walk
from verify.search.discrete.ranges import loosened
from verify.search.steps import linear_in

MAX_CORRECTIONS = 40


class Shape(NamedTuple):
    """A term as a polynomial in k, over linear factors with these roots, times a rest."""

    degree: int
    poles: list[tuple[Expr, int]]  # With their orders.
    rest: Expr
    polynomial: Expr  # Also holds the factors that are free of k.


def _line(facts: Context, e: Expr, k: Expr) -> tuple[Expr, Expr] | None:
    return linear_in(facts, facts.summands(e), k)


def shape(facts: Context, term: Expr, k: Expr) -> Shape:
    constant, powers = facts.factors(term)
    degree, poles, rest, polynomial = 0, [], ONE, num(constant)
    for f, power in powers:
        if k not in f.free:
            polynomial = polynomial * f**power
        elif power > 0 and (own := _degree(facts, f, k)) is not None:
            degree, polynomial = degree + own * power, polynomial * f**power
        elif line := _line(facts, f, k):
            poles.append((facts.simplify(-line[1] / line[0]), -power))
        else:
            rest = rest * f**power
    return Shape(degree, poles, rest, polynomial)


def _degree(facts: Context, f: Expr, k: Expr) -> int | None:
    """Of a polynomial in k."""
    for e in walk(f):
        whole_power = e.op == "^" and e.args[1].op == "num" and e.args[1].kind == "Z"
        if k in e.free and e.op not in ("var", "+", "-", "*", "neg") and not whole_power:
            return None
    degree = 0
    while k in f.free:
        f, degree = facts.simplify(substitute(f, {k: k + 1}) - f), degree + 1
    return degree


def ratio(facts: Context, term: Expr, k: Expr) -> Expr:
    return facts.simplify(substitute(term, {k: k + 1}) / term)


def _leading(facts: Context, term: Expr, k: Expr) -> Expr | None:
    """A G such that G(k + 1) - G(k) is a product term, up to simpler ones."""
    degree, poles, rest, polynomial = shape(facts, term, k)
    if rest is ONE and not poles:
        return term * k / (degree + 1)
    if rest is ONE:
        return _of_pole(facts, term, k, *poles[0])
    if poles:
        return None
    if k not in (r := ratio(facts, rest, k)).free and r is not ONE:
        return term / (r - 1)
    if degree or rest.kind == "C" or rest.op == "if":
        return None
    if not (line := rest.args and _line(facts, rest.args[0], k)):
        return None
    slope, u = line[0], rest.args[0]
    if rest.op == "log" and facts.signs(slope) in (POSITIVE, NEGATIVE):  # DLMF 5.5.1.
        size = slope if facts.signs(slope) == POSITIVE else -slope
        gamma = node("lgamma", u / size) if size is slope else -node("lgamma", u / size + 1)
        return polynomial * (gamma + k * node("log", size))
    if rest.op in ("sin", "cos"):  # The sum-to-product formulas, DLMF 4.21.
        wave = node("sin", u - slope / 2) if rest.op == "cos" else -node("cos", u - slope / 2)
        return polynomial * wave / (2 * node("sin", HALF * slope))
    return None


def _of_pole(facts: Context, term: Expr, k: Expr, root: Expr, order: int) -> Expr | None:
    """The difference of polygamma(j, x) is (-1)^j*j!/x^(j + 1), by DLMF 5.15.5."""
    residue = facts.simplify(loosened(facts.simplify(term * (k - root) ** order), {k: root}))
    if (side := facts.signs(k - root)) not in (POSITIVE, NEGATIVE):
        return None
    x = k - root if side == POSITIVE else root - k + 1
    psi = node("digamma", x) if order == 1 else node("polygamma", num(order - 1), x)
    part = residue * psi / factorial(order - 1)
    return -part if side == POSITIVE and order % 2 == 0 else part


def antidifference(facts: Context, term: Expr, k: Expr) -> Expr | None:
    """An F with F(k + 1) - F(k) = term, for the k that the hypotheses allow."""
    found = ZERO
    try:
        for _ in range(MAX_CORRECTIONS):
            parts = [num(c) * m for m, c in facts.summands(term).items()]
            if not parts:
                return found
            parts.sort(key=lambda part: -shape(facts, part, k).degree)
            if (guess := _telescoping(facts, parts, k) or _leading(facts, parts[0], k)) is None:
                return None
            found += guess
            term = facts.simplify(term - substitute(guess, {k: k + 1}) + guess)
    except Rejected:
        pass
    return None


def _telescoping(facts: Context, parts: list[Expr], k: Expr) -> Expr | None:
    """-u, where both u(k) and -u(k + 1) are among the parts."""
    normal = {facts.simplify(part) for part in parts}
    moving = (u for u in parts if k in u.free)
    return next((-u for u in moving if facts.simplify(-substitute(u, {k: k + 1})) in normal), None)


def antiderivative(facts: Context, term: Expr, k: Expr) -> Expr | None:
    found = ZERO
    try:
        for _ in range(MAX_CORRECTIONS // 4):
            parts = [num(c) * m for m, c in facts.summands(term).items()]
            if not parts:
                return found
            if (guess := _integral(facts, term, k) or _integral(facts, parts[0], k)) is None:
                return None
            found += guess
            term = facts.simplify(term - derivative(guess, k))
    except Rejected:
        pass
    return None


def _integral(facts: Context, term: Expr, k: Expr) -> Expr | None:
    """By substitution, or by parts up to a term with one logarithm less."""
    for candidate in _candidates(facts, term, k):
        slope = facts.simplify(derivative(candidate, k))
        if slope is not ZERO and k not in (scale := facts.simplify(term / slope)).free:
            return min(facts.simplify(scale * candidate), scale * candidate, key=order)
    for f, power in facts.factors(term).powers:
        if f.op == "log" and k in f.free and power > 0:
            other = _integral(facts, facts.simplify(term / f**power), k)
            return other and other * f**power
    return None


def _candidates(facts: Context, term: Expr, k: Expr) -> Iterator[Expr]:
    yield term * k
    yield term
    inner = [e for e in walk(facts.simplify(term), term) if k in e.free and e.kind != "B"]
    for u in [e for e in inner if e.op in ("var", "+", "-", "log")][:8]:
        if (slope := facts.simplify(derivative(u, k))) is not ZERO:
            yield term * u / slope
            yield node("log", u)
    for f, power in facts.factors(term).powers:
        if power == -1 and _degree(facts, f, k) == 2:
            constant = facts.simplify(substitute(f, {k: ZERO}))
            yield node("atan", k * node("sqrt", facts.simplify((f - constant) / k**2 / constant)))
