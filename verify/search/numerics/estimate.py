"""Terms and formulas at many points at once, in floats, each value with an estimate of its error.

This guides search and proves nothing. The estimates are generous, so that cancellation does not
make a true formula look false. Where a term is undefined or out of reach, its value or its error
is not finite, and then no comparison is clear. Callers silence NumPy's warnings with `quietly`.
"""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from verify.arithmetic.table import FUNCTIONS
from verify.calculus.derivative import resolved
from verify.calculus.facts import fact
from verify.errors import Rejected
from verify.language.expr import BINDERS, MINUS_OO, OO, Expr, is_infinite, rebuild, walk
from verify.language.logic import plain
from verify.language.statement import Recursion
from verify.search.numerics.roundoff import (
    ELEMENTARY,
    EXACT,
    REAL,
    ROUNDING,
    UNDERFLOW,
    UNKNOWN,
    Array,
    Estimate,
    argument,
    exactly,
    special_functions,
    whole_power,
)

__all__ = ["Array", "Batch", "quietly"]

_CONSTANTS = {"pi": np.pi, "e": np.e, "euler": np.euler_gamma}

quietly = np.errstate(all="ignore")  # As a decorator it is re-entrant.


class Batch:
    """Points, as an estimate for each variable, and all the values found at them so far.

    `terms` limits the work on each sum or product: points that need more are out of reach.
    """

    def __init__(
        self,
        size: int,
        known: Mapping[Expr, Estimate],
        terms: int = 4000,
        recursions: Sequence[Recursion] = (),
    ) -> None:
        self.size = size
        self.known = dict(known)
        self.terms, self.recursions = terms, recursions
        self.work = 0  # Roughly microseconds.

    def __getitem__(self, e: Expr) -> Estimate:
        known = self.known
        if e not in known:
            parts = walk(e, skip=known)
            self.work += len(parts) * (6 + self.size // 64)
            for part in parts:
                known[part] = self._estimate(part)
        return known[e]

    def full(self, e: Expr) -> tuple[Array, Array]:
        """The estimate with one entry for each point, even if the term is closed."""
        value, error = self[e]
        return self.spread(value), self.spread(error)

    def spread(self, values: Any) -> Array:
        return values if np.ndim(values) else np.full(self.size, values)

    def select(self, rows: Array) -> Batch:
        """The points with the given indices."""
        columns = {x: self.full(x) for x in self.known if x.op == "var"}
        chosen = {x: (value[rows], error[rows]) for x, (value, error) in columns.items()}
        return Batch(len(rows), chosen, self.terms, self.recursions)

    def _estimate(self, e: Expr) -> Estimate:
        """For a formula: where it is clearly true, and where it is clearly false."""
        if e.exact is not None:
            return exactly(e.exact)
        if e.kind == "B":
            return self._truth(e)
        if e.op == "const" and e.name == "i":
            return np.complex128(1j), EXACT
        if e.op == "const" and e.name in _CONSTANTS:
            return np.float64(_CONSTANTS[e.name]), np.float64(_CONSTANTS[e.name] * ROUNDING)
        if e.op == "apply":
            return next(
                (self._unroll(r, e) for r in self.recursions if r.sequence.name == e.name), UNKNOWN
            )
        if e.op in ("const", "var"):
            return UNKNOWN
        value, error = self._bound(e) if e.op in BINDERS else self._operation(e)
        if e.kind == "Z":
            near = error < 0.25
            return np.where(near, np.rint(value), value), np.where(near, 0.0, error)
        return value, error

    def _operation(self, e: Expr) -> Estimate:
        args = [self.known[arg] for arg in e.args]
        if e.op == "if":
            (true, false), a, b = args
            return np.where(true, a[0], b[0]), np.where(true, a[1], np.where(false, b[1], np.nan))
        if e.op == "^" and (n := e.args[1].exact) is not None and n.q == 1 and abs(n) <= 64:
            return whole_power(args[0], int(n.p))
        if e.op in ELEMENTARY:
            return ELEMENTARY[e.op](*args)
        self.work += self.size // 2
        if e.op in REAL and e.kind != "C":
            return REAL[e.op](*args)
        if e.op == "atan2":
            return argument((args[1][0] + 1j * args[0][0], args[0][1] + args[1][1]))
        if e.op == "root":  # Its definition has values outside its domain.
            value, error = self[fact(e, FUNCTIONS[e.op].definition)]
            return np.where(self[fact(e, FUNCTIONS[e.op].domain)][0], value, np.nan), error
        if e.op in FUNCTIONS and e.kind != "C" and FUNCTIONS[e.op].definition:
            return self[fact(e, FUNCTIONS[e.op].definition)]
        return special_functions()[e.op](*args) if e.op in special_functions() else UNKNOWN

    def _truth(self, e: Expr) -> Estimate:
        if e.op in ("forall", "converges"):
            return np.False_, np.False_
        if e.op == "chain":
            return self[plain(e)]
        args = [self.known[arg] for arg in e.args]
        if e.op in ("and", "or"):
            every, some = (0, 1) if e.op == "and" else (1, 0)
            result = {every: np.True_, some: np.False_}
            for arg in args:
                result = {every: result[every] & arg[every], some: result[some] | arg[some]}
            return result[0], result[1]
        gap, error = args[1][0] - args[0][0], 2 * (args[0][1] + args[1][1])
        if e.op in ("==", "!="):
            apart, equal = abs(gap) > error, abs(gap) + error == 0
            return (equal, apart) if e.op == "==" else (apart, equal)
        gap = np.where(error < np.inf, np.real(gap), np.nan)
        return (gap > error, gap <= -error) if e.op == "<" else (gap >= error, gap < -error)

    def _bound(self, e: Expr) -> Estimate:
        if not self.size:
            return UNKNOWN
        if e.op == "integral":
            return self._integral(*e.args)
        if e.op == "diff":
            try:
                return self[resolved(e)]
            except Rejected:
                return UNKNOWN
        if e.op not in ("sum", "prod") or any(map(is_infinite, e.args[2:])):
            return UNKNOWN
        body, index = e.args[:2]
        (low, low_error), (high, high_error) = map(self.full, e.args[2:])
        whole = (low_error + high_error == 0) & (low % 1 == 0) & (high % 1 == 0)
        counts = np.where(whole, np.maximum(np.real(high - low) + 1, 0), np.inf)
        if not self.size:
            return UNKNOWN
        if e.op == "sum" and body.free == {index} and not (e.args[2].free or self.recursions):
            return self._partial_sums(body, index, low[0], counts)
        cheapest = np.argsort(counts, kind="stable")
        rows = cheapest[np.cumsum(counts[cheapest]) <= self.terms]
        value = np.full(self.size, np.nan, complex if e.kind == "C" else float)
        error = np.zeros(self.size)
        value[rows] = e.op == "prod"
        rows = rows[counts[rows] > 0]
        if rows.size:
            lengths = counts[rows].astype(int)
            starts = np.cumsum(lengths) - lengths
            inner = self.select(np.repeat(rows, lengths))
            steps = np.arange(inner.size) - np.repeat(starts, lengths)
            inner.known[index] = np.repeat(np.real(low[rows]), lengths) + steps, EXACT
            value[rows], error[rows] = _fold(e.op, *inner.full(body), starts, lengths)
            self.work += inner.work + 40
        return value, error

    def _integral(self, body: Expr, index: Expr, low: Expr, high: Expr) -> Estimate:
        """The double exponential rule, against itself at twice the step."""
        count = min(self.size, self.terms // 32) if self.size > 1 else 1
        rows, steps = np.arange(count), np.arange(-64, 65) / 16
        u, du = np.pi / 2 * np.sinh(steps), np.pi / 32 * np.cosh(steps)
        (a, da), (b, db) = (
            (0.0, 0.0) if is_infinite(end) else (v[rows, None] for v in self.full(end))
            for end in (low, high)
        )
        if is_infinite(low) and is_infinite(high):
            x, dx = np.sinh(u), np.cosh(u) * du
        elif is_infinite(low) or is_infinite(high):
            x, dx = a + b + np.exp(u) * (1 if high is OO else -1), np.exp(u) * du
        else:
            x, dx = a + (b - a) / (1 + np.exp(-2 * u)), (b - a) * du / (2 * np.cosh(u) ** 2)
        inner = self.select(np.repeat(rows, len(steps)))
        x = np.broadcast_to(x, (count, len(steps)))
        inner.known[index] = x.ravel(), (ROUNDING * abs(x) + da + db).ravel()
        values, errors = (v.reshape(x.shape) * dx for v in inner.full(body))
        fine, coarse = values.sum(axis=1), 2 * values[:, ::2].sum(axis=1)
        edges = abs(values[:, [0, -1]]).sum(axis=1)
        value, error = np.full(self.size, np.nan, fine.dtype), np.zeros(self.size)
        value[rows] = fine
        doubt = 30 * abs(fine - coarse) + 1e3 * edges + 1e-9 * abs(values).sum(axis=1)
        # A narrow peak may have been missed, unless the two rules agree on something.
        settled = (doubt < 1e-3 * abs(values).sum(axis=1)) | (abs(dx).sum(axis=-1) == 0)
        error[rows] = np.where(settled, doubt + abs(errors).sum(axis=1), np.inf)
        self.work += inner.work + 60
        return (value, error) if low is not OO and high is not MINUS_OO else UNKNOWN

    def _partial_sums(self, body: Expr, index: Expr, low: float, counts: Array) -> Estimate:
        within = counts <= self.terms
        places = np.where(within, counts, 0).astype(int)
        steps = np.arange(max(places.max(), 1))
        inner = Batch(len(steps), {index: (low + steps, EXACT)}, self.terms)
        values, errors = inner.full(body)
        sums = np.append(0, np.cumsum(values))
        errors = np.append(0, np.cumsum(errors + ROUNDING * abs(sums[1:])))
        self.work += inner.work + 40
        return np.where(within, sums[places], np.nan), errors[places]

    def _unroll(self, recursion: Recursion, call: Expr) -> Estimate:
        if not self.size:
            return UNKNOWN
        n, error = self.full(call.args[0])
        places = np.where((error == 0) & (n % 1 == 0), n - recursion.start, -1)
        depth = min(math.isqrt(self.terms) // 4, 6 + self.terms // self.size)
        within = (places >= 0) & (places <= depth)
        history = [self.full(term) for term in recursion.initial]
        order, variables = len(history), {x: v for x, v in self.known.items() if x.op == "var"}
        for step in range(int(np.where(within, places, 0).max()) + 1 - order):
            known = variables | {recursion.index: (np.float64(recursion.start + step), EXACT)}
            for j in range(order):
                known[rebuild(recursion.sequence, [recursion.index + j])] = history[step + j]
            earlier = self.recursions[: self.recursions.index(recursion)]
            inner = Batch(self.size, known, self.terms, earlier)
            history.append(inner.full(recursion.step))
            self.work += inner.work
        values, errors = (np.array(column) for column in zip(*history, strict=True))
        chosen = np.where(within, places, 0).astype(int), np.arange(self.size)
        return np.where(within, values[chosen], np.nan), errors[chosen]


def _fold(op: str, values: Array, errors: Array, starts: Array, lengths: Array) -> Estimate:
    """Sums or products of consecutive runs."""
    sizes = abs(values)
    if op == "sum":
        rounding = lengths * ROUNDING * np.add.reduceat(sizes, starts)
        return np.add.reduceat(values, starts), np.add.reduceat(errors, starts) + rounding
    largest = np.multiply.reduceat(sizes + errors, starts)
    error = largest - np.multiply.reduceat(sizes, starts) + 4 * lengths * ROUNDING * largest
    return np.multiply.reduceat(values, starts), np.where(largest > UNDERFLOW, error, np.inf)
