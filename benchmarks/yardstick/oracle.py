"""Independent point evaluator for the statement syntax (needs only lark and mpmath).

    python oracle.py check FILE.jsonl [--samples N] [--seconds S] [--seed K]

re-evaluates every witness and hunts by sampling for a point that contradicts a label. As a library:

    holds_at("sin(x) < x for x in [0, 1]", {"x": "0"})  ->  "fails"

This is a cross-check, not a prover. Rational arithmetic is exact. Any other value carries an error
estimate, and precision rises until every sign is clear. A value still indistinguishable from zero at
2000 digits is taken to be zero, which is how `sin(pi) == 0` holds and `tan(pi/2)` is undefined. Where
that would be unsafe (`tanh(1e6) < 1`), or a point is too costly, `Unresolved` is raised.

Where the syntax is silent: `arg(0)`, `lgamma(x)` for real x <= 0, ordering a non-real value and a sum
with non-integer limits are undefined, as is a point where a condition is; an empty sum is 0.
"""

from __future__ import annotations

import argparse
import json
import math
import operator
import random
import sys
import time
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache, reduce
from typing import Any, Literal, NamedTuple

from lark import Lark, Transformer, v_args
from mpmath import mp

Verdict = Literal["holds", "fails", "undefined", "outside"]

DIGITS = (60, 300, 2000)
MAX_EXACT_BITS = 20_000
MAX_TERMS = 300_000


class Unresolved(Exception):
    """The oracle cannot tell what happens at this point."""


class Undefined(Exception):
    """An expression has no value at this point."""


# ---------------------------------------------------------------- syntax

GRAMMAR = r"""
statement: chain ["for" bindings] ["if" conditions]
bindings: binding ("," binding)*
conditions: chain ("and" chain)*
binding: NAME ("," NAME)* "in" domain
domain: opener expr "," expr closer -> interval
      | expr ".." expr -> integers
      | NAME -> whole
!opener: "[" | "("
!closer: "]" | ")"
chain: expr (RELATION expr)+
?expr: term | expr "+" term -> add | expr "-" term -> sub
?term: unary | term "*" unary -> mul | term "/" unary -> div
?unary: power | "-" unary -> neg | "+" unary
?power: atom | atom "^" unary -> pow
?atom: NUMBER -> number | NAME -> name | NAME "(" expr ("," expr)* ")" -> call | "(" expr ")"
RELATION: "<=" | ">=" | "==" | "!=" | "<" | ">"
NUMBER: /(\d+(\.\d+)?|\.\d+)([eE][-+]?\d+)?/
NAME: /[A-Za-z_][A-Za-z_0-9]*/
%ignore /\s+/
"""


class Node(NamedTuple):
    """A number (`op` is a Fraction), a name (no `args`), an operator or a call."""

    op: str | Fraction
    args: tuple[Node, ...] = ()

    def __str__(self) -> str:
        if not self.args:
            return f"({self.op})" if "/" in str(self.op) else str(self.op)
        if self.op in ("+", "-", "*", "/", "^"):
            return f"({self.args[0]} {self.op} {self.args[1]})"
        return f"{self.op}({', '.join(map(str, self.args))})"


class Chain(NamedTuple):
    sides: tuple[Node, ...]
    relations: tuple[str, ...]


class Domain(NamedTuple):
    """`kind` is R, Z or C; an end of None is infinite."""

    kind: str
    low: Node | None = None
    high: Node | None = None
    low_open: bool = False
    high_open: bool = False


class Statement(NamedTuple):
    claim: Chain
    bindings: tuple[tuple[str, Domain], ...]
    conditions: tuple[Chain, ...]


def _end(node: Node) -> Node | None:
    return None if node in (Node("oo"), Node("-", (Node(Fraction(0)), Node("oo")))) else node


def _binary(op: str) -> Callable[[Any, Node, Node], Node]:
    return lambda _, a, b: Node(op, (a, b))


@v_args(inline=True)
class _Build(Transformer[Any, Any]):
    add, sub, mul, div, pow = map(_binary, "+-*/^")

    def number(self, text: str) -> Node:
        return Node(Fraction(str(text)))

    def name(self, text: str) -> Node:
        return Node(str(text))

    def neg(self, a: Node) -> Node:
        return Node("-", (Node(Fraction(0)), a))

    def call(self, name: str, *args: Node) -> Node:
        return Node(str(name), args)

    def chain(self, *parts: Any) -> Chain:
        return Chain(parts[::2], tuple(map(str, parts[1::2])))

    def interval(self, opener: Any, low: Node, high: Node, closer: Any) -> Domain:
        return Domain("R", _end(low), _end(high), opener.children[0] == "(", closer.children[0] == ")")

    def integers(self, low: Node, high: Node) -> Domain:
        return Domain("Z", _end(low), _end(high))

    def whole(self, name: str) -> Domain:
        if name not in ("R", "Z", "C"):
            raise ValueError(f"unknown set {name}")
        return Domain(str(name))

    def binding(self, *parts: Any) -> list[tuple[str, Domain]]:
        return [(str(name), parts[-1]) for name in parts[:-1]]

    def statement(self, claim: Chain, bindings: Any, conditions: Any) -> Statement:
        bound = [pair for group in bindings.children for pair in group] if bindings else []
        return Statement(claim, tuple(bound), tuple(conditions.children) if conditions else ())


_PARSER = Lark(GRAMMAR, start=["statement", "expr"])


@lru_cache(maxsize=4096)
def parse(text: str, start: str = "statement") -> Any:
    return _Build().transform(_PARSER.parse(text, start=start))


# ---------------------------------------------------------------- evaluation


@dataclass(frozen=True)
class Approx:
    """A non-zero real: `abs(mid) > err`."""

    mid: Any
    err: Any


Real = Fraction | Approx


class Complex(NamedTuple):
    re: Real
    im: Real


Value = Real | Complex
ZERO, ONE, HALF = Fraction(0), Fraction(1), Fraction(1, 2)

RELATIONS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
ANALYTIC: dict[str, Callable[..., Any]] = {"lgamma": mp.loggamma} | {
    name: getattr(mp, name)
    for name in [
        "exp",
        "log",
        "sin",
        "cos",
        "asin",
        "acos",
        "atan",
        "sinh",
        "cosh",
        "tanh",
        "asinh",
        "acosh",
        "atanh",
        "gamma",
        "digamma",
        "erf",
        "erfc",
        "zeta",
        "lambertw",
        "besselj",
        "besseli",
    ]
}
EXACT_VALUES = (
    {(f, ZERO): ZERO for f in ["sin", "asin", "atan", "sinh", "tanh", "asinh", "atanh", "erf", "lambertw"]}
    | {(f, ZERO): ONE for f in ["exp", "cos", "cosh", "erfc"]}
    | {(f, ONE): ZERO for f in ["log", "acos", "acosh", "lgamma"]}
)
SATURATING = ("tanh", "erf", "erfc", "zeta")


def sign(x: Real) -> int:
    mid = x.mid if isinstance(x, Approx) else x
    return int(mid > 0) - int(mid < 0)


def parts(x: Value) -> Complex:
    return x if isinstance(x, Complex) else Complex(x, ZERO)


def is_zero(x: Value) -> bool:
    return parts(x) == (ZERO, ZERO)


def bits(x: Fraction) -> int:
    return x.numerator.bit_length() + x.denominator.bit_length()


class Evaluator:
    """One evaluation at the current mpmath precision."""

    def __init__(self, max_terms: int) -> None:
        self.terms_left = max_terms
        self.unit = mp.ldexp(1, 16 - mp.prec)
        self.rounded = False  # something was taken to be zero
        self.extreme = False  # magnitudes arose that could hide a real difference

    def settle(self, mid: Any, err: Any) -> Real:
        if not (mp.isfinite(mid) and mp.isfinite(err)):
            raise Unresolved("overflow")
        if abs(mid) <= err:
            self.rounded = True
            self.extreme |= bool(err) and mp.mag(err) > -mp.prec // 2
            return ZERO
        self.extreme |= abs(mp.mag(mid)) > mp.prec // 20
        return Approx(mid, err + abs(mid) * self.unit)

    def approx(self, x: Real) -> Approx:
        if isinstance(x, Approx):
            return x
        mid = mp.mpf(x.numerator) / x.denominator
        self.extreme |= bool(x) and abs(mp.mag(mid)) > mp.prec // 20
        return Approx(mid, abs(mid) * self.unit)

    def trim(self, x: Fraction) -> Real:
        return x if bits(x) <= MAX_EXACT_BITS else self.approx(x)

    def add(self, a: Value, b: Value) -> Any:
        if isinstance(a, Complex) or isinstance(b, Complex):
            return Complex(*map(self.add, parts(a), parts(b)))
        if isinstance(a, Fraction) and isinstance(b, Fraction):
            return self.trim(a + b)
        x, y = self.approx(a), self.approx(b)
        return self.settle(x.mid + y.mid, x.err + y.err)

    def neg(self, a: Value) -> Any:
        if isinstance(a, Complex):
            return Complex(*map(self.neg, a))
        return Approx(-a.mid, a.err) if isinstance(a, Approx) else -a

    def sub(self, a: Value, b: Value) -> Any:
        return self.add(a, self.neg(b))

    def mul(self, a: Value, b: Value) -> Any:
        if isinstance(a, Complex) or isinstance(b, Complex):
            (p, q), (r, s) = parts(a), parts(b)
            return Complex(self.sub(self.mul(p, r), self.mul(q, s)), self.add(self.mul(p, s), self.mul(q, r)))
        if isinstance(a, Fraction) and isinstance(b, Fraction):
            return self.trim(a * b)
        if ZERO in (a, b):
            return ZERO
        x, y = self.approx(a), self.approx(b)
        return self.settle(x.mid * y.mid, abs(x.mid) * y.err + abs(y.mid) * x.err + x.err * y.err)

    def norm(self, z: Complex) -> Any:
        return self.add(self.mul(z.re, z.re), self.mul(z.im, z.im))

    def div(self, a: Value, b: Value) -> Any:
        if is_zero(b):
            raise Undefined
        if isinstance(b, Complex):
            return self.div(self.mul(a, Complex(b.re, self.neg(b.im))), self.norm(b))
        if isinstance(b, Fraction):
            return self.mul(a, 1 / b)
        return self.mul(a, self.settle(1 / b.mid, b.err / (abs(b.mid) * (abs(b.mid) - b.err))))

    def compare(self, a: Value, b: Value) -> int:
        return sign(self.sub(self.real(a), self.real(b)))

    def real(self, x: Value) -> Real:
        re, im = parts(x)
        if im != ZERO:
            raise Undefined
        return re

    def floor(self, x: Real) -> int:
        if isinstance(x, Fraction):
            return math.floor(x)
        if x.err > 0.01:
            self.rounded = self.extreme = True  # the integer part is not known yet
            return 0
        nearest = int(mp.nint(x.mid))
        return nearest - (self.compare(x, Fraction(nearest)) < 0)

    def integer(self, x: Value) -> int | None:
        re, im = parts(x)
        if im != ZERO:
            return None
        n = self.floor(re)
        return n if self.compare(re, Fraction(n)) == 0 else None

    def numeric(self, f: Callable[..., Any], *args: Value) -> Any:
        """Apply an mpmath function, estimating the error by nudging each argument."""
        mids, nudges = [], []
        for k, arg in enumerate(args):
            re, im = map(self.approx, parts(arg))
            mids.append(mp.mpc(re.mid, im.mid) if isinstance(arg, Complex) else re.mid)
            nudges += [(k, step) for step in (re.err, 1j * im.err) if step]
        if f not in (mp.log, mp.sqrt) and any(m and mp.mag(m) > 5000 for m in mids):
            raise Unresolved("argument too large")
        try:
            value = f(*mids)
            moved = [f(*(m + step if j == k else m for j, m in enumerate(mids))) for k, step in nudges]
        except (mp.NoConvergence, OverflowError, ValueError) as error:
            raise Unresolved(str(error)) from error
        err = 4 * sum(abs(v - value) for v in moved) + abs(value) * self.unit
        if any(isinstance(arg, Complex) for arg in args):
            return Complex(self.settle(mp.re(value), err), self.settle(mp.im(value), err))
        return self.settle(mp.re(value), err)

    def power(self, a: Value, b: Value) -> Any:
        is_complex = isinstance(a, Complex) or isinstance(b, Complex)
        if is_zero(a) and not is_zero(b) and sign(parts(b).re) <= 0:
            raise Undefined
        if is_zero(a) or is_zero(b):
            result = ONE if is_zero(b) else ZERO
            return parts(result) if is_complex else result
        if isinstance(b, Fraction) and b.denominator == 1 and abs(b) <= MAX_EXACT_BITS:
            product: Value = ONE
            for bit in f"{abs(b.numerator):b}":
                product = self.mul(product, product)
                product = self.mul(product, a) if bit == "1" else product
            return product if b > 0 else self.div(ONE, product)
        if not isinstance(a, Complex) and sign(a) < 0 and not is_complex:
            if (n := self.integer(b)) is None:
                raise Undefined
            return self.mul(Fraction(1 - 2 * (n % 2)), self.power(self.neg(a), b))
        if isinstance(a, Fraction) and b == HALF and not is_complex:
            root = Fraction(math.isqrt(a.numerator), math.isqrt(a.denominator))
            if root * root == a:
                return root
        base = parts(a) if is_complex else a
        if b == HALF:
            return self.numeric(mp.sqrt, base)
        return self.analytic("exp", self.mul(b, self.analytic("log", base)))

    def analytic(self, name: str, x: Value) -> Any:
        re, im = parts(x)
        if isinstance(re, Fraction) and im == ZERO and (name, re) in EXACT_VALUES:
            return parts(EXACT_VALUES[name, re]) if isinstance(x, Complex) else EXACT_VALUES[name, re]
        if name in ("gamma", "lgamma", "digamma") and sign(re) <= 0 and self.integer(x) is not None:
            raise Undefined
        if name == "gamma" and isinstance(x, Fraction) and x.denominator == 1 and x < 1500:
            return Fraction(math.factorial(x.numerator - 1))
        if (
            (name == "log" and is_zero(x))
            or (name == "zeta" and is_zero(self.sub(x, ONE)))
            or (name == "atanh" and is_zero(self.sub(self.mul(x, x), ONE)))
            or (name == "atan" and is_zero(self.add(self.mul(x, x), ONE)))
        ):
            raise Undefined
        if not isinstance(x, Complex):
            size = self.call("abs", x)
            if (
                (name in ("log", "lgamma") and sign(x) < 0)
                or (name in ("asin", "acos", "atanh") and self.compare(size, ONE) > 0)
                or (name == "acosh" and self.compare(x, ONE) < 0)
            ):
                raise Undefined
            if name in ("asin", "acos", "acosh") and self.compare(size, ONE) == 0:
                return self.numeric(lambda: ANALYTIC[name](sign(x)))
            if name == "lambertw":
                side = self.compare(x, self.neg(self.analytic("exp", -ONE)))
                if side < 0:
                    raise Undefined
                if side == 0:
                    return -ONE
        self.extreme |= name in SATURATING and self.approx(re).mid ** 2 > mp.dps
        return self.numeric(ANALYTIC[name], x)

    def bessel(self, name: str, nu: Value, x: Value) -> Any:
        whole = self.integer(nu)
        if is_zero(x):
            return self.power(x, nu if whole is None else Fraction(abs(whole)))
        if whole is not None:
            return self.numeric(lambda t: ANALYTIC[name](whole, t), x)
        if not isinstance(x, Complex) and sign(x) < 0:
            raise Undefined
        return self.numeric(ANALYTIC[name], nu, x)

    def binomial(self, n: Value, k: Value) -> Any:
        top, count = self.integer(n), self.integer(k)
        if top is not None and count is not None and top >= 0:
            if not 0 <= count <= top:
                return ZERO
            if min(count, top - count) * top.bit_length() <= MAX_EXACT_BITS:
                return Fraction(math.comb(top, count))
        elif count is not None and 0 <= count <= 1000:
            factors = (self.div(self.sub(n, Fraction(j)), Fraction(j + 1)) for j in range(count))
            return reduce(self.mul, factors, ONE)
        a, b, c = (self.call("factorial", v) for v in (n, k, self.sub(n, k)))
        return self.div(a, self.mul(b, c))

    def call(self, name: str, *args: Value) -> Any:
        match name, args:
            case "+" | "-" | "*" | "/" | "^", (a, b):
                return {"+": self.add, "-": self.sub, "*": self.mul, "/": self.div, "^": self.power}[name](a, b)
            case "sqrt", (x,):
                return self.power(x, HALF)
            case "log2", (x,):
                return self.div(self.analytic("log", x), self.analytic("log", Fraction(2)))
            case "tan", (x,):
                return self.div(self.analytic("sin", x), self.analytic("cos", x))
            case "tanh", (Complex() as z,):
                return self.div(self.analytic("sinh", z), self.analytic("cosh", z))
            case "factorial", (x,):
                return self.analytic("gamma", self.add(x, ONE))
            case "binomial", (n, k):
                return self.binomial(n, k)
            case "besselj" | "besseli", (nu, x):
                return self.bessel(name, nu, x)
            case "abs", (x,):
                if isinstance(x, Complex):
                    return self.power(self.norm(x), HALF)
                return self.neg(x) if sign(x) < 0 else x
            case "sgn", (x,):
                if isinstance(x, Complex):
                    return x if is_zero(x) else self.div(x, self.call("abs", x))
                return Fraction(sign(x))
            case "Re" | "Im", (x,):
                return parts(x)[name == "Im"]
            case "conj", (x,):
                return Complex(x.re, self.neg(x.im)) if isinstance(x, Complex) else x
            case "arg", (x,):
                return self.analytic("log", parts(x)).im
            case "floor", (x,):
                return Fraction(self.floor(self.real(x)))
            case "ceil", (x,):
                return Fraction(-self.floor(self.neg(self.real(x))))
            case "min" | "max", _:
                wanted = 1 if name == "max" else -1
                return reduce(lambda a, b: b if self.compare(b, a) == wanted else a, map(self.real, args))
            case _, (x,) if name in ANALYTIC:
                return self.analytic(name, x)
        raise ValueError(f"unknown function {name} of {len(args)} arguments")

    def value(self, node: Node, env: Mapping[str, Value]) -> Any:
        if isinstance(node.op, Fraction):
            return node.op
        if node.op in ("sum", "prod") and node.args:
            body, index, *limits = node.args
            low, high = (self.integer(self.value(limit, env)) for limit in limits)
            if low is None or high is None:
                raise Undefined
            self.terms_left -= max(0, high - low + 1)
            if self.terms_left < 0:
                raise Unresolved("too many terms")
            terms = (self.value(body, {**env, str(index): Fraction(k)}) for k in range(low, high + 1))
            return reduce(self.add, terms, ZERO) if node.op == "sum" else reduce(self.mul, terms, ONE)
        if node.args:
            return self.call(node.op, *(self.value(arg, env) for arg in node.args))
        if node.op in env:
            return env[node.op]
        if node.op == "i":
            return Complex(ZERO, ONE)
        if node.op in ("pi", "e", "euler"):
            return self.settle(+getattr(mp, node.op), mp.zero)
        raise ValueError(f"unbound name {node.op}")

    def satisfied(self, chain: Chain, env: Mapping[str, Value]) -> bool:
        sides = [self.value(side, env) for side in chain.sides]
        results = [
            RELATIONS[r](self.compare(a, b), 0) if r in RELATIONS else is_zero(self.sub(a, b)) == (r == "==")
            for a, r, b in zip(sides, chain.relations, sides[1:], strict=False)
        ]
        return all(results)

    def member(self, node: Node, domain: Domain, env: Mapping[str, Value]) -> Value | None:
        """The value of `node` as an element of `domain`, or None if it is not one."""
        try:
            x: Value = self.value(node, env)
            if domain.kind == "C":
                return parts(x)
            x = self.real(x)
        except Undefined:
            return None
        if domain.kind == "Z":
            if (n := self.integer(x)) is None:
                return None
            x = Fraction(n)
        if domain.low and self.compare(x, self.value(domain.low, env)) < domain.low_open:
            return None
        if domain.high and self.compare(self.value(domain.high, env), x) < domain.high_open:
            return None
        return x

    def verdict(self, statement: Statement, point: Mapping[str, Node]) -> Verdict:
        env: dict[str, Value] = {}
        try:
            for name, domain in statement.bindings:
                if (x := self.member(point[name], domain, env)) is None:
                    return "outside"
                env[name] = x
            if not all(self.satisfied(condition, env) for condition in statement.conditions):
                return "outside"
            return "holds" if self.satisfied(statement.claim, env) else "fails"
        except Undefined:
            return "undefined"


def judge(
    statement: Statement, point: Mapping[str, Node], digits: Sequence[int] = DIGITS, max_terms: int = MAX_TERMS
) -> Verdict:
    for dps in digits:
        with mp.workdps(dps):
            evaluator = Evaluator(max_terms)
            verdict = evaluator.verdict(statement, point)
        if not evaluator.rounded:
            return verdict
    if evaluator.extreme:
        raise Unresolved("a difference is too small to tell from zero")
    return verdict


def holds_at(statement: str, point: Mapping[str, str]) -> Verdict:
    """What `statement` does at `point`, which gives an expression for every bound variable."""
    return judge(parse(statement), {name: parse(str(text), "expr") for name, text in point.items()})


# ---------------------------------------------------------------- sampling

LANDMARKS = [
    "0",
    "0",
    "0",
    "1",
    "1",
    "1",
    "1/2",
    "1/2",
    "1/3",
    "1/4",
    "2",
    "3",
    "e",
    "1/e",
    "pi",
    "pi/2",
    "pi/3",
    "pi/4",
    "sqrt(2)",
]


def _scale(rng: random.Random, low: int, high: int) -> Node:
    """A short decimal, log-uniform between 10^low and 10^high."""
    return Node(Fraction(f"{10 ** rng.uniform(low, high):.5e}"))


def _either_sign(rng: random.Random, a: Node, b: Node) -> Node:
    return Node(rng.choice("+-"), (a, b))


def _sample(rng: random.Random, domain: Domain, earlier: Sequence[str]) -> Node:
    origin, low, high = Node(ZERO), domain.low, domain.high
    if earlier and rng.random() < 0.06:  # make the variables sum, or multiply, to 1
        op = rng.choice("-/")
        return reduce(lambda rest, name: Node(op, (rest, Node(name))), earlier, Node(ONE))
    if earlier and rng.random() < 0.25:  # on or near a diagonal
        other = Node(rng.choice(earlier))
        if domain.kind == "Z" or rng.random() < 0.3:
            return other
        step = _sample(rng, domain, ()) if domain.kind == "C" else other
        return _either_sign(rng, other, Node("*", (step, _scale(rng, -9, 0))))
    if domain.kind == "C":
        if rng.random() < 0.5:
            re, im = (_sample(rng, Domain("R"), ()) for _ in range(2))
            return Node("+", (re, Node("*", (Node("i"), im))))
        t = Fraction(f"{math.tan(rng.uniform(-1.57, 1.57)):.4f}")  # a rational point of the unit circle
        unit = Node("+", (Node((1 - t * t) / (1 + t * t)), Node("*", (Node("i"), Node(2 * t / (1 + t * t))))))
        return Node("*", (unit, rng.choice([Node(ONE), _scale(rng, -1, 0), _scale(rng, -4, 2)])))
    mode = rng.random()
    if low and high and mode < 0.5:  # uniform
        share = Node(Fraction(rng.randrange(10**6), 10**6))
        inside = Node("+", (low, Node("*", (Node("-", (high, low)), share))))
        return Node("floor", (inside,)) if domain.kind == "Z" else inside
    if domain.kind == "R" and mode > 0.85:  # on or near a landmark
        mark = _either_sign(rng, origin, parse(rng.choice(LANDMARKS), "expr"))
        return mark if rng.random() < 0.5 else _either_sign(rng, mark, _scale(rng, -12, -1))
    spans = [(-15, 0), (-3, 0)] if low and high else [(-15, 0), (-2, 1), (-1, 1), (-1, 2), (0, 4), (0, 30)]
    step = origin if rng.random() < 0.1 else _scale(rng, *rng.choice(spans))  # from an end, or from 0
    if domain.kind == "Z":
        step = Node("floor", (step,))
    ends = [Node(op, (end, step)) for op, end in (("+", low), ("-", high)) if end]
    return rng.choice(ends) if ends else _either_sign(rng, origin, step)


def hunt(
    statement: Statement, wanted: Sequence[Verdict], samples: int, seconds: float, rng: random.Random
) -> tuple[dict[str, str] | None, Counter[str]]:
    """Look for a point with one of the `wanted` verdicts; also tally what was seen."""
    tally: Counter[str] = Counter()
    deadline = time.process_time() + seconds
    for _ in range(samples):
        point: dict[str, Node] = {}
        for name, domain in statement.bindings:
            point[name] = _sample(rng, domain, list(point))
        try:
            verdict = judge(statement, point, DIGITS[:2], max_terms=400)
            verdict = judge(statement, point) if verdict in wanted else verdict
        except Unresolved:
            tally["unresolved"] += 1
        else:
            tally[verdict] += 1
            if verdict in wanted:
                return {name: str(node) for name, node in point.items()}, tally
        if time.process_time() > deadline:
            break
    return None, tally


# ---------------------------------------------------------------- command line

AT_WITNESS: dict[str, Verdict] = {"true": "holds", "false": "fails", "undefined": "undefined"}
# A false claim must be defined throughout, and an undefined one must hold wherever it is defined,
# so that each claim has exactly one right answer.
CONTRADICTS: dict[str, tuple[Verdict, ...]] = {
    "true": ("fails", "undefined"),
    "false": ("undefined",),
    "undefined": ("fails",),
}


def objection(claim: Mapping[str, Any], samples: int, seconds: float, seed: int) -> str | None:
    """Why the label of `claim` is in doubt, or None."""
    statement, truth = parse(claim["statement"]), claim["truth"]
    if truth != "true" or not statement.bindings:
        witness = claim.get("witness") or {}
        if set(witness) != {name for name, _ in statement.bindings}:
            return "the witness does not give exactly the bound variables"
        if (verdict := holds_at(claim["statement"], witness)) != AT_WITNESS[truth]:
            return f"{verdict} at the witness"
    if statement.bindings:
        point, tally = hunt(statement, CONTRADICTS[truth], samples, seconds, random.Random(f"{seed} {claim['id']}"))
        if point:
            return f"{holds_at(claim['statement'], point)} at {point}"
        if truth == "true" and not tally["holds"]:
            return f"no sample could be checked: {dict(tally)}"
    return None


def main() -> int:
    parser = argparse.ArgumentParser(description="Cross-check the labels in a file of claims.")
    parser.add_argument("command", choices=["check"])
    parser.add_argument("file")
    parser.add_argument("--samples", type=int, default=500, help="points tried per claim")
    parser.add_argument("--seconds", type=float, default=2, help="sampling time per claim")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    with open(options.file, encoding="utf-8") as lines:
        claims = [json.loads(line) for line in lines if line.strip()]
    doubts = 0
    for claim in claims:
        try:
            problem = objection(claim, options.samples, options.seconds, options.seed)
        except Unresolved as error:
            problem = f"unresolved: {error}"
        if problem:
            doubts += 1
            print(f"{claim['id']} (labelled {claim['truth']}): {problem}", flush=True)
    print(f"{len(claims)} claims, {doubts} in doubt")
    return 1 if doubts else 0


if __name__ == "__main__":
    sys.exit(main())
