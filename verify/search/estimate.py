"""Terms and formulas at many points at once, in floats, each value with an estimate of its error.

This guides search and proves nothing. The estimates are generous, so that cancellation does not
make a true formula look false. Where a term is undefined or out of reach, its value or its error
is not finite, and then no comparison is clear. Callers silence NumPy's warnings with `quietly`.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping, Sequence
from functools import cache, reduce
from typing import Any, TypeAlias

import numpy as np
from flint import fmpq
from numpy.typing import NDArray

from verify.arithmetic.table import FUNCTIONS
from verify.calculus.derivative import resolved
from verify.calculus.facts import fact
from verify.errors import Rejected
from verify.language.expr import BINDERS, MINUS_OO, OO, Expr, is_infinite, rebuild, walk
from verify.language.logic import plain
from verify.language.statement import Recursion

Array: TypeAlias = NDArray[Any]
Estimate: TypeAlias = tuple[Any, Any]  # Value and error: arrays, or scalars for a closed term.

ROUNDING = 2.0**-51
UNDERFLOW = 1e-290
UNKNOWN: Estimate = np.float64("nan"), np.float64("nan")
_EXACT = np.float64(0)
_CONSTANTS = {"pi": np.pi, "e": np.e, "euler": np.euler_gamma}

quietly = np.errstate(all="ignore")  # As a decorator it is re-entrant.


def rounded(q: fmpq) -> float:
    """The nearest float, which may be zero or infinite."""
    try:
        return int(q.p) / int(q.q)
    except OverflowError:
        return math.inf if q > 0 else -math.inf


def _rational(q: fmpq) -> Estimate:
    value = np.float64(rounded(q))
    exact = math.isfinite(value) and value.as_integer_ratio() == (int(q.p), int(q.q))
    return value, _EXACT if exact else abs(value) * ROUNDING + UNDERFLOW


def _add(a: Estimate, b: Estimate) -> Estimate:
    value = a[0] + b[0]
    return value, a[1] + b[1] + ROUNDING * abs(value)


def _subtract(a: Estimate, b: Estimate) -> Estimate:
    value = a[0] - b[0]
    return value, a[1] + b[1] + ROUNDING * abs(value)


def _multiply(a: Estimate, b: Estimate) -> Estimate:
    left, right = abs(a[0]) + a[1], abs(b[0]) + b[1]
    error = left * (b[1] + ROUNDING * right) + a[1] * right
    return a[0] * b[0], error + UNDERFLOW * np.logical_and(left, right)


def _divide(a: Estimate, b: Estimate) -> Estimate:
    value = a[0] / b[0]
    size = abs(value)
    error = (a[1] + size * b[1]) / np.maximum(abs(b[0]) - b[1], 0) + ROUNDING * size
    return value, error + UNDERFLOW * np.logical_or(a[0], a[1])


def _whole_power(a: Estimate, n: int) -> Estimate:
    if n < 0:
        return _divide((1.0, 0.0), _whole_power(a, -n))
    if n == 0:
        return a[0] * 0 + 1, a[1] * 0
    size = abs(a[0]) + a[1]
    error = (n * a[1] + (n * ROUNDING) * size) * size ** (n - 1)
    return a[0] ** n, error + UNDERFLOW * (size != 0)


def _power(a: Estimate, b: Estimate) -> Estimate:
    value, size = a[0] ** b[0], abs(a[0])
    drift = -np.log1p(-a[1] / size)  # Of the base's logarithm.
    spread = (abs(b[0]) + b[1]) * drift + abs(np.log(size)) * b[1]
    if np.iscomplexobj(value):
        spread = spread + 4 * b[1] + _near_cut(a) + 8 * ROUNDING * abs(b[0] * np.log(a[0] + 0j))
    else:
        spread = np.where((a[0] < 0) & (b[1] != 0), np.nan, spread)
    error = (abs(value) + UNDERFLOW) * (np.expm1(spread) + 2 * ROUNDING) + UNDERFLOW
    at_zero = (size + a[1] == 0) & ((np.real(b[0]) > b[1]) | (abs(b[0]) + b[1] == 0))
    return value, np.where(at_zero, 0.0, error)


def _near_cut(a: Estimate) -> Any:
    """Infinite where rounding may have carried a number across the negative axis."""
    return np.where((np.real(a[0]) < a[1]) & (abs(np.imag(a[0])) <= a[1]), np.inf, 0.0)


def _nudged(f: Callable[[Any], Any], accuracy: float = 4 * ROUNDING) -> Callable[..., Estimate]:
    """Estimate the error of a function by moving its argument to either side."""

    def estimate(a: Estimate) -> Estimate:
        x, dx = a
        value = f(x)
        error = abs(f(x + dx) - value) + abs(f(x - dx) - value)
        if np.iscomplexobj(x):
            dx = dx + UNDERFLOW  # A point on a branch cut is never clear.
            error = error + abs(f(x + 1j * dx) - value) + abs(f(x - 1j * dx) - value)
            error = error + accuracy
        return value, 2 * error + accuracy * abs(value) + UNDERFLOW * (x != 0)

    return estimate


def _wavy(f: Callable[[Any], Any], accuracy: float = 0.0) -> Callable[..., Estimate]:
    """The same for a function with many zeros or poles, which a long step may jump over."""
    nudged = _nudged(f, max(accuracy, 4 * ROUNDING))

    def estimate(a: Estimate) -> Estimate:
        value, error = nudged(a)
        return value, np.where(a[1] < 1e-3, error + accuracy, np.inf)

    return estimate


def _sign(a: Estimate) -> Estimate:
    size = abs(a[0])
    if np.iscomplexobj(a[0]):
        return np.sign(a[0]), np.where(size + a[1] == 0, 0.0, 4 * a[1] / size + 2 * ROUNDING)
    return np.sign(a[0]), np.where((size > a[1]) | (a[1] == 0), 0.0, 2 + a[1])


def _modulus(a: Estimate) -> Estimate:
    size = abs(a[0])
    return size, a[1] + ROUNDING * size if np.iscomplexobj(a[0]) else a[1]


def _argument(a: Estimate) -> Estimate:
    error = 4 * a[1] / abs(a[0]) + 4 * ROUNDING
    return np.angle(a[0] + 0j), error + (_near_cut(a) if np.iscomplexobj(a[0]) else 0)


def _stepped(f: Callable[[Any], Any]) -> Callable[..., Estimate]:
    return lambda a: (f(a[0]), f(a[0] + a[1]) - f(a[0] - a[1]))


def _extreme(pick: Callable[[Any, Any], Any]) -> Callable[..., Estimate]:
    def pair(a: Estimate, b: Estimate) -> Estimate:
        value = pick(a[0], b[0])
        apart = abs(a[0] - b[0]) > a[1] + b[1]
        return value, np.where(apart, np.where(value == a[0], a[1], b[1]), a[1] + b[1])

    return lambda *args: reduce(pair, args)


def _real(a: Estimate) -> Estimate:
    return np.where(abs(np.imag(a[0])) <= a[1], np.real(a[0]), np.nan), a[1]


_ELEMENTARY: dict[str, Callable[..., Estimate]] = {
    "+": _add,
    "-": _subtract,
    "*": _multiply,
    "/": _divide,
    "^": _power,
    "neg": lambda a: (-a[0], a[1]),
    "complex": lambda a: (a[0] + 0j, a[1]),
    "real": _real,
    "Re": lambda a: (np.real(a[0]), a[1] + 0 * abs(a[0])),  # A NaN in either part must show.
    "Im": lambda a: (np.imag(a[0]), a[1] + 0 * abs(a[0])),
    "conj": lambda a: (np.conj(a[0]), a[1]),
    "abs": _modulus,
    "arg": _argument,
    "sgn": _sign,
    "floor": _stepped(np.floor),
    "ceil": _stepped(np.ceil),
    "min": _extreme(np.minimum),
    "max": _extreme(np.maximum),
    **{name: _wavy(getattr(np, name)) for name in ("sin", "cos", "tan")},
    **{
        name: _nudged(getattr(np, name))
        for name in "sqrt exp log log2 sinh cosh tanh asin acos atan asinh acosh atanh".split()  # noqa: SIM905
    },
}


def _pointwise(f: Callable[[float], float]) -> Callable[[Any], Any]:
    """A real function from `math`, on arrays: quicker than to import SciPy."""

    def guarded(x: float) -> float:
        try:
            return f(x)
        except (ValueError, OverflowError):
            return math.nan

    return lambda x: np.array(list(map(guarded, np.ravel(x).tolist()))).reshape(np.shape(x))


_REAL: dict[str, Callable[..., Estimate]] = {
    "erf": _nudged(_pointwise(math.erf), 1e-14),
    "erfc": _nudged(_pointwise(math.erfc), 1e-12),
    "gamma": _wavy(_pointwise(math.gamma), 1e-12),
    "lgamma": _wavy(_pointwise(lambda x: math.lgamma(x) if x > 0 else math.nan), 1e-14),
    "factorial": lambda a: _REAL["gamma"](_add(a, (1.0, 0.0))),
}


@cache
def _special() -> dict[str, Callable[..., Estimate]]:
    from scipy import special

    def lambertw(x: Any) -> Any:
        w = special.lambertw(x, tol=1e-14)
        return w if np.iscomplexobj(x) else np.where(w.imag == 0, w.real, np.nan)

    def zeta(x: Any) -> Any:
        return special.zeta(np.where(abs(np.imag(x)) < 1e3, x, np.nan))

    def two(f: Callable[[Any, Any], Any]) -> Callable[..., Estimate]:
        def estimate(a: Estimate, b: Estimate) -> Estimate:
            if np.iscomplexobj(a[0]):
                return UNKNOWN
            first, second = (np.where(abs(v) < 1e6, v, np.nan) for v in (a[0], b[0]))
            value, error = _wavy(lambda x: f(first, x), 1e-10)((second, b[1]))
            return value, error + _wavy(lambda x: f(x, second))((first, a[1]))[1]

        return estimate

    def binomial(n: Estimate, k: Estimate) -> Estimate:
        return UNKNOWN if np.iscomplexobj(k[0]) else two(special.binom)(n, k)

    plainly = {"erf": special.erf, "erfc": special.erfc, "lambertw": lambertw, "zeta": zeta}
    plainly |= {"gamma": special.gamma, "lgamma": special.loggamma, "digamma": special.digamma}

    def polygamma(k: Any, x: Any) -> Any:
        return np.where(k % 1 == 0, special.polygamma(k, np.where(x > -1e3, x, np.nan)), np.nan)

    return {name: _wavy(f, 1e-11) for name, f in plainly.items()} | {
        "factorial": lambda a: _special()["gamma"](_add(a, (1.0, 0.0))),
        "binomial": binomial,
        "polygamma": two(polygamma),
        "besselj": two(special.jv),
        "besseli": two(special.iv),
    }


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
        return values if np.ndim(values) else np.full(self.size, values)  # type: ignore[no-any-return]

    def select(self, rows: Array) -> Batch:
        """The points with the given indices."""
        columns = {x: self.full(x) for x in self.known if x.op == "var"}
        chosen = {x: (value[rows], error[rows]) for x, (value, error) in columns.items()}
        return Batch(len(rows), chosen, self.terms, self.recursions)

    def _estimate(self, e: Expr) -> Estimate:
        """For a formula: where it is clearly true, and where it is clearly false."""
        if e.exact is not None:
            return _rational(e.exact)
        if e.kind == "B":
            return self._truth(e)
        if e.op == "const" and e.name == "i":
            return np.complex128(1j), _EXACT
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
            return _whole_power(args[0], int(n.p))
        if e.op in _ELEMENTARY:
            return _ELEMENTARY[e.op](*args)
        self.work += self.size // 2
        if e.op in _REAL and e.kind != "C":
            return _REAL[e.op](*args)
        if e.op == "atan2":
            return _argument((args[1][0] + 1j * args[0][0], args[0][1] + args[1][1]))
        if e.op == "root":  # Its definition has values outside its domain.
            value, error = self[fact(e, FUNCTIONS[e.op].definition)]
            return np.where(self[fact(e, FUNCTIONS[e.op].domain)][0], value, np.nan), error
        if e.op in FUNCTIONS and e.kind != "C" and FUNCTIONS[e.op].definition:
            return self[fact(e, FUNCTIONS[e.op].definition)]
        return _special()[e.op](*args) if e.op in _special() else UNKNOWN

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
            inner.known[index] = np.repeat(np.real(low[rows]), lengths) + steps, _EXACT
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
        inner = Batch(len(steps), {index: (low + steps, _EXACT)}, self.terms)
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
            known = variables | {recursion.index: (np.float64(recursion.start + step), _EXACT)}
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
