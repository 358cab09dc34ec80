"""Enclosures of Taylor coefficients in one variable."""

from __future__ import annotations

from flint import arb, arb_series

from verify.arithmetic.interval import Interval
from verify.arithmetic.series import length
from verify.arithmetic.table import FUNCTIONS
from verify.calculus.enclosure import MAX_TERMS, Box, decide, enclose
from verify.calculus.facts import fact
from verify.language.expr import BINDERS, E, Expr, num, product, substitute, total, walk

_STEPS = ("sgn", "floor", "ceil")  # Locally constant where they are smooth.


class _NotSmooth(Exception):
    pass


def coefficients(e: Expr, x: Expr, at: Interval, order: int, box: Box) -> list[Interval] | None:
    """Enclose the derivatives of e in x over k!, for k = 0, ..., order, on all of `at` and the box.

    An answer also shows that e is defined and analytic in x there, wherever its subterms without
    x are defined. What the box says of terms with x is ignored, and the box is not changed.
    """
    local = {term: value for term, value in box.items() if x not in term.free} | {x: at}
    with length(order + 1):
        try:
            series = _Expansion(x, local).of(e)
        except (_NotSmooth, ValueError, ZeroDivisionError):  # Arb refuses a ball around a pole.
            return None
    if series.prec <= order:
        return None
    result = [Interval.of(series[k]) for k in range(order + 1)]
    result[0] = result[0].clip(enclose(e, local))
    return result


def unrolled(e: Expr) -> Expr | None:
    """A sum or product between given integers, term by term."""
    body, index, low, high = e.args
    a, b = low.exact, high.exact
    if a is None or b is None or a.q > 1 or b.q > 1 or (b - a) * body.size > 20 * MAX_TERMS:
        return None
    terms = (substitute(body, {index: num(k)}) for k in range(int(a.p), int(b.p) + 1))
    return (total if e.op == "sum" else product)(terms)


class _Expansion:
    def __init__(self, x: Expr, box: Box) -> None:
        self.x, self.box = x, box
        self.done = {x: arb_series([box[x].ball(), 1])}

    def of(self, root: Expr) -> arb_series:
        for e in walk(root, skip=self.done, closed=BINDERS | {"if"}):
            if self.x in e.free:
                self.done[e] = self._series(e)
            elif e.kind != "C":
                self.done[e] = arb_series([enclose(e, self.box).ball()])
        if root not in self.done:
            raise _NotSmooth
        return self.done[root]

    def _tight(self, e: Expr) -> arb_series:
        """The series of an argument, with the better constant term that intervals give."""
        series = self.done[e]
        value = Interval.of(series[0]).clip(enclose(e, self.box))
        self.box[e] = value
        return arb_series([value.ball(), *series.coeffs()[1:]])

    def _series(self, e: Expr) -> arb_series:
        if e.kind == "C" or any(arg.kind == "C" for arg in e.args):
            raise _NotSmooth
        if e.op in FUNCTIONS:
            return self._call(e)
        match e.op, e.args:
            case "neg", (u,):
                return -self.done[u]
            case "+", (u, v):
                return self.done[u] + self.done[v]
            case "-", (u, v):
                return self.done[u] - self.done[v]
            case "*", (u, v):
                return self.done[u] * self.done[v]
            case "/", (u, v):
                return self.done[u] * self._reciprocal(v)
            case "^", (u, v):
                return self._power(u, v)
            case "if", (condition, then, otherwise):
                return self.of(then if self._settled(condition) else otherwise)
            case "sum" | "prod", _:
                if written_out := unrolled(e):
                    return self.of(written_out)
        raise _NotSmooth

    def _settled(self, condition: Expr) -> bool:
        """The truth of a condition that does not change, even just beyond the interval."""
        for atom in walk(condition, closed=BINDERS | {"<", "<=", "==", "!="}):
            if atom.op not in ("and", "or") and self.x in atom.free:
                if atom.op not in ("<", "<=", "==", "!="):
                    raise _NotSmooth
                left, right = atom.args
                if not Interval.of(self.of(left)[0] - self.of(right)[0]).sign():
                    raise _NotSmooth
        if (truth := decide(condition, self.box)) is None:
            raise _NotSmooth
        return truth

    def _reciprocal(self, e: Expr) -> arb_series:
        series = self._tight(e)
        if not (series[0] > 0 or series[0] < 0):
            raise _NotSmooth
        return series.inv()

    def _power(self, base: Expr, exponent: Expr) -> arb_series:
        n = exponent.exact
        if n is not None and n.q == 1 and n.height_bits() < 64:
            factor = self.done[base] if n >= 0 else self._reciprocal(base)
            result = arb_series([1])
            for bit in f"{abs(int(n)):b}":
                result = result * result * factor if bit == "1" else result * result
            return result
        if base is E:
            return self._tight(exponent).exp()
        series = self._tight(base)
        if not series[0] > 0:
            raise _NotSmooth
        return (series.log() * self.done[exponent]).exp()

    def _call(self, e: Expr) -> arb_series:
        entry = FUNCTIONS[e.op]
        last = [self._tight(arg) for arg in e.args][-1]
        for condition in (entry.domain, entry.smooth):
            if condition and not decide(fact(e, condition), self.box):
                raise _NotSmooth
        if e.op in _STEPS:
            return arb_series([enclose(e, self.box).ball()])
        if entry.series and not any(self.x in arg.free for arg in e.args[:-1]):
            if not last[0].is_finite() or not abs(last[0]) < _REACH.get(e.op, _FAR):
                raise _NotSmooth
            return entry.series(*(self.box[arg] for arg in e.args[:-1]), last)
        if not (entry.definition or entry.generic):
            raise _NotSmooth
        return self.of(fact(e, entry.definition or entry.generic))


_FAR = arb(2**4096)
_REACH = {"zeta": arb(10**5), "gamma": arb(2**100), "erf": arb(2**50), "erfc": arb(2**50)}
