"""Ranges for variables and subterms that follow from hypotheses, by interval propagation."""

from __future__ import annotations

from collections.abc import Iterable

from flint import arb

from verify.arithmetic.interval import SIGNED_UNIT, WHOLE, Interval
from verify.calculus.enclosure import enclose
from verify.language.expr import Expr

INFINITY = arb.pos_inf()


class Hull:
    """Wherever the hypotheses hold, each term in `ranges` is defined and lies in its range."""

    def __init__(self, hypotheses: Iterable[Expr]) -> None:
        self.ranges: dict[Expr, Interval] = {}
        self.empty = False  # Set only if the hypotheses hold nowhere.
        atoms = [h for h in hypotheses if h.op in ("<", "<=", "==") and _real(*h.args)]
        coupled = [h for h in atoms if len(h.free) > 1 or h.args[0].free == h.args[1].free]
        for atom in (*atoms, *reversed(coupled)):
            if not self.empty:
                self._impose(atom)

    def _impose(self, atom: Expr) -> None:
        left, right = atom.args
        # Integers that differ do so by at least 1.
        gap = Interval.of(int(atom.op == "<" and left.kind == right.kind == "Z"))
        for low, high in ((left, right), (right, left))[: 1 + (atom.op == "==")]:
            if low.free:
                self._narrow(low, Interval(-INFINITY, (self._range(high) - gap).hi))
            if high.free:
                self._narrow(high, Interval((self._range(low) + gap).lo, INFINITY))

    def _range(self, e: Expr) -> Interval:
        return enclose(e, dict(self.ranges) if e.free else {})

    def _narrow(self, e: Expr, bound: Interval, depth: int = 0) -> None:
        if not e.free or self.empty or depth > 20:
            return
        known = self.ranges.get(e, WHOLE) if e.op == "var" else self._range(e)
        lo = bound.lo if bound.lo > known.lo else known.lo
        hi = bound.hi if bound.hi < known.hi else known.hi
        if e.kind == "Z":
            lo, hi = _rounded(lo, up=True), _rounded(hi, up=False)
        if lo > hi:
            self.empty = True
        elif lo > known.lo or hi < known.hi:
            self.ranges[e] = value = Interval(lo, hi)
            for arg, image in self._inverse(e, value):
                self._narrow(arg, image, depth + 1)

    def _inverse(self, e: Expr, value: Interval) -> list[tuple[Expr, Interval]]:
        """Ranges of the arguments, given that of the node."""
        if not _real(*e.args):
            return []
        a, b = e.args[:1], e.args[1:2]
        match e.op:
            case "neg":
                return [(a[0], -value)]
            case "+":
                return [(a[0], value - self._range(*b)), (b[0], value - self._range(*a))]
            case "-":
                return [(a[0], value + self._range(*b)), (b[0], self._range(*a) - value)]
            case "*":
                pairs = [(a[0], self._range(*b)), (b[0], self._range(*a))]
                return [(u, value / other) for u, other in pairs if other.lo > 0 or other.hi < 0]
            case "/":
                return [(a[0], value * self._range(*b))]
            case "abs":
                return [(a[0], value * SIGNED_UNIT)]
            case "sqrt":
                return [(a[0], value * value)]
            case "^" if b[0].exact == 2 and value.hi.is_finite() and value.hi >= 0:
                radius = value.hi.sqrt().upper()
                return [(a[0], Interval(radius, radius) * SIGNED_UNIT)]
        return []


def _real(*exprs: Expr) -> bool:
    return all(e.kind in "ZR" for e in exprs)


def _rounded(end: arb, up: bool) -> arb:
    """The next integer inward, or the end itself where that is not exact."""
    whole = end.ceil() if up else end.floor()
    return whole if end.is_finite() and whole.is_finite() and whole.is_exact() else end
