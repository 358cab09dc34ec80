"""Parse a statement and write it in the input language of each peer.

`parse` lowers a statement to real arithmetic: complex values become pairs, sums and products
with constant ends are unrolled, and rational constants are folded exactly.

    python translate.py {z3,cvc5,coq,sollya} "sin(x) <= x + 1/8 for x in [0, 1]"
"""

from __future__ import annotations

import math
import operator
import re
import sys
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cache, reduce
from typing import Any, NamedTuple, TypeVar

import mpmath
from lark import Lark, Tree

T = TypeVar("T")
MAX_TERMS = 1000
PI_DIGITS = "3.14159265358979323846264338327"  # truncated after 29 places

PARSER = Lark(
    r"""
    start: chain bindings conditions
    bindings: ("for" binding ("," binding)*)?
    conditions: ("if" chain ("and" chain)*)?
    chain: sum (REL sum)+
    binding: NAME ("," NAME)* "in" domain
    domain: left sum "," sum right -> interval
          | sum ".." sum           -> integers
          | NAME                   -> whole
    !left: "[" | "("
    !right: "]" | ")"
    ?sum: term | sum "+" term -> add | sum "-" term -> sub
    ?term: unary | term "*" unary -> mul | term "/" unary -> div
    ?unary: power | "-" unary -> neg | "+" unary
    ?power: atom | atom "^" unary -> pow
    ?atom: NUMBER -> number | NAME -> name | NAME "(" sum ("," sum)* ")" -> call | "(" sum ")"
    REL: "<=" | ">=" | "==" | "!=" | "<" | ">"
    NAME: /(?!(for|if|in|and)\b)[A-Za-z_]\w*/
    NUMBER: /\d+(\.\d+)?([eE][+-]?\d+)?/
    %ignore /\s+/
    """,
    lexer="basic",
)


class Unsupported(Exception):
    """The statement has no faithful form in a peer's language."""


@dataclass(frozen=True, eq=False)
class Node:
    """A real expression. Build it with `node`, which makes equal expressions one object."""

    op: str
    args: tuple[Node, ...]
    value: Any  # the Fraction of "num", the name of "var", the exponent of "pow" and "root"

    def __add__(self, other: Node) -> Node:
        return other if self is ZERO else self if other is ZERO else arithmetic("+", self, other)

    def __sub__(self, other: Node) -> Node:
        return self if other is ZERO else arithmetic("-", self, other)

    def __mul__(self, other: Node) -> Node:
        if self is other:
            return power(self, 2)
        if ZERO in (self, other):
            return ZERO
        return other if self is ONE else self if other is ONE else arithmetic("*", self, other)

    def __truediv__(self, other: Node) -> Node:
        if other is ZERO:
            raise Unsupported("division by the constant 0")
        return self if other is ONE else arithmetic("/", self, other)

    def __neg__(self) -> Node:
        return num(-self.value) if self.op == "num" else node("neg", self)

    def walk(self) -> list[Node]:
        found: dict[Node, None] = {}

        def visit(n: Node) -> None:
            if n not in found:
                for arg in n.args:
                    visit(arg)
                found[n] = None

        visit(self)
        return list(found)

    @property
    def constant(self) -> bool:
        return all(n.op != "var" for n in self.walk())


ARITHMETIC: dict[str, Callable[..., Any]] = {
    "+": operator.add, "-": operator.sub, "*": operator.mul, "/": operator.truediv,
    "neg": operator.neg,
}  # fmt: skip
COMPARE = {"<": operator.lt, "<=": operator.le, "==": operator.eq, "!=": operator.ne}


@cache
def node(op: str, *args: Node, value: Any = None) -> Node:
    return Node(op, args, value)


def num(value: Fraction | int) -> Node:
    return node("num", value=Fraction(value))


def arithmetic(op: str, a: Node, b: Node) -> Node:
    return num(ARITHMETIC[op](a.value, b.value)) if a.op == b.op == "num" else node(op, a, b)


def power(base: Node, n: int) -> Node:
    if n < 0:
        return ONE / power(base, -n)
    if n > 100_000:
        raise Unsupported("huge exponent")
    if base.op == "num":
        return num(base.value**n)
    if base.op == "sqrt" and n == 2:
        return base.args[0]
    return ONE if n == 0 else base if n == 1 else node("pow", base, value=n)


ZERO, ONE, TWO, PI = num(0), num(1), num(2), node("pi")

# Used only for a peer that lacks the function on the left.
REWRITES: dict[str, Callable[..., Node]] = {
    "tan": lambda x: node("sin", x) / node("cos", x),
    "asin": lambda x: TWO * node("atan", x / (ONE + node("sqrt", ONE - x * x))),
    "acos": lambda x: PI / TWO - node("asin", x),
    "sinh": lambda x: (node("exp", x) - node("exp", -x)) / TWO,
    "cosh": lambda x: (node("exp", x) + node("exp", -x)) / TWO,
    "tanh": lambda x: ONE - TWO / (node("exp", TWO * x) + ONE),
    "asinh": lambda x: node("log", x + node("sqrt", x * x + ONE)),
    "acosh": lambda x: node("log", x + node("sqrt", x * x - ONE)),
    "atanh": lambda x: node("log", (ONE + x) / (ONE - x)) / TWO,
    "log2": lambda x: node("log", x) / node("log", TWO),
    "erfc": lambda x: ONE - node("erf", x),
    "ceil": lambda x: -node("floor", -x),
    "min": lambda x, y: (x + y - node("abs", x - y)) / TWO,
    "max": lambda x, y: (x + y + node("abs", x - y)) / TWO,
    "rpow": lambda x, y: node("exp", y * node("log", x)),
}


def fold(root: Node, ops: Mapping[str, Callable[..., T]]) -> T:
    """Evaluate with one function per operation; a node's `value` is passed last."""

    @cache
    def visit(n: Node) -> T:
        if n.op in ops:
            return ops[n.op](*map(visit, n.args), *([] if n.value is None else [n.value]))
        if n.op == "root":
            return visit(node("rpow", *n.args, num(Fraction(1, n.value))))
        if n.op in REWRITES:
            return visit(REWRITES[n.op](*n.args))
        raise Unsupported(n.op)

    return visit(root)


class Atom(NamedTuple):
    left: Node
    rel: str  # a key of COMPARE
    right: Node


@dataclass
class Claim:
    """Every goal holds wherever every bound and every condition holds."""

    variables: list[str] = field(default_factory=list)
    integers: set[str] = field(default_factory=set)
    bounds: list[Atom] = field(default_factory=list)
    conditions: list[Atom] = field(default_factory=list)
    goals: list[Atom] = field(default_factory=list)

    def ops(self) -> set[str]:
        atoms = self.bounds + self.conditions + self.goals
        return {n.op for a in atoms for side in (a.left, a.right) for n in side.walk()}

    def smooth_goals(self) -> list[Atom]:
        """The goals, with |f| <= c split in two so that methods using derivatives apply."""
        goals = []
        for left, rel, right in self.goals:
            split = left.op == "abs" and rel[0] == "<"
            sides = [left.args[0], -left.args[0]] if split else [left]
            goals += [Atom(side, rel, right) for side in sides]
        return goals

    def ends(self, name: str) -> tuple[Node | None, Node | None]:
        """Constant lower and upper bounds of a variable, from its binding or a condition."""
        x = node("var", value=name)
        atoms = [a for a in self.bounds + self.conditions if a.rel in ("<", "<=")]
        return (
            next((a.left for a in atoms if a.right is x and a.left.constant), None),
            next((a.right for a in atoms if a.left is x and a.right.constant), None),
        )

    def positive(self, n: Node) -> bool:
        """Whether the form of the expression alone shows that it is positive."""
        if n.op == "var":
            low = self.ends(n.value)[0]
            return low is not None and self.positive(low)
        if n.op in ("+", "*", "/", "pow", "sqrt", "root"):
            return all(map(self.positive, n.args))
        return n.op in ("pi", "exp", "rpow") or (n.op == "num" and n.value > 0)


class Pair(NamedTuple):
    re: Node
    im: Node | None = None  # None for a real value


def multiply(a: Pair, b: Pair) -> Pair:
    if a.im is None and b.im is None:
        return Pair(a.re * b.re)
    ai, bi = a.im or ZERO, b.im or ZERO
    return Pair(a.re * b.re - ai * bi, TWO * a.re * ai if a == b else a.re * bi + ai * b.re)


def add(a: Pair, b: Pair, op: str = "+") -> Pair:
    im = ARITHMETIC[op](a.im or ZERO, b.im or ZERO) if a.im or b.im else None
    return Pair(ARITHMETIC[op](a.re, b.re), im)


def divide(a: Pair, b: Pair) -> Pair:
    if b.im is None:
        return Pair(a.re / b.re, a.im / b.re if a.im else None)
    return divide(multiply(a, Pair(b.re, -b.im)), Pair(b.re * b.re + b.im * b.im))


def raise_to(a: Pair, b: Pair, claim: Claim) -> Pair:
    if a == Pair(node("exp", ONE)):
        return call("exp", [b])
    q = b.re.value if b.im is None and b.re.op == "num" else None
    if a.im is None and q is not None:
        n = q.denominator
        if n <= 12:
            base = a.re if n == 1 else node("sqrt", a.re) if n == 2 else node("root", a.re, value=n)
            return Pair(power(base, q.numerator))
    if a.im is None and b.im is None:
        whole = any(n.op == "var" and n.value in claim.integers for n in b.re.walk())
        if whole and not claim.positive(a.re):
            raise Unsupported("variable integer power of a base that may not be positive")
        return Pair(node("rpow", a.re, b.re))
    if a.im is None and claim.positive(a.re):
        return call("exp", [multiply(b, Pair(node("log", a.re)))])
    if q is None or q.denominator != 1 or abs(q) > 64:
        raise Unsupported("complex power")
    result = reduce(multiply, [a] * abs(q.numerator), Pair(ONE))
    return result if q >= 0 else divide(Pair(ONE), result)


def call(name: str, args: list[Pair]) -> Pair:
    x, y = args[0]
    if name in ("Re", "Im", "conj"):
        return {"Re": Pair(x), "Im": Pair(y or ZERO), "conj": Pair(x, -y if y else None)}[name]
    if all(a.im is None for a in args):
        values = [a.re for a in args]
        small = all(v.op == "num" and v.value in range(MAX_TERMS + 1) for v in values)
        if name in ("factorial", "binomial") and small:
            exact: Any = math.factorial if name == "factorial" else math.comb
            return Pair(num(exact(*(int(v.value) for v in values))))
        if name in ("min", "max"):
            return Pair(reduce(lambda a, b: node(name, a, b), values))
        return Pair(node(name, *values))
    if y is not None:
        modulus = node("sqrt", x * x + y * y)
        if name == "abs":
            return Pair(modulus)
        if name == "sgn":  # the divisor is |z|, except that it is 1 at z = 0
            return divide(args[0], Pair(modulus + ONE - node("sgn", modulus)))
        if name == "exp":
            return multiply(Pair(node("exp", x)), Pair(node("cos", y), node("sin", y)))
        if name == "sin":
            return Pair(node("sin", x) * node("cosh", y), node("cos", x) * node("sinh", y))
        if name == "cos":
            return Pair(node("cos", x) * node("cosh", y), -node("sin", x) * node("sinh", y))
    raise Unsupported(f"{name} of a complex argument")


def lower(tree: Any, scope: Mapping[str, Pair], claim: Claim) -> Pair:
    kind, kids = tree.data, tree.children
    if kind == "number":
        return Pair(num(Fraction(kids[0])))
    if kind == "name":
        if kids[0] not in scope:
            raise Unsupported(f"the name {kids[0]}")
        return scope[kids[0]]
    if kind == "call" and kids[0] in ("sum", "prod"):
        first, last = (lower(end, scope, claim).re for end in kids[3:])
        if not first.op == last.op == "num" or last.value - first.value > MAX_TERMS:
            raise Unsupported(f"{kids[0]} with a variable or large number of terms")
        terms = (
            lower(kids[1], {**scope, kids[2].children[0]: Pair(num(k))}, claim)
            for k in range(int(first.value), int(last.value) + 1)
        )
        if kids[0] == "sum":
            return reduce(add, terms, Pair(ZERO))
        return reduce(multiply, terms, Pair(ONE))
    if kind == "call":
        return call(str(kids[0]), [lower(kid, scope, claim) for kid in kids[1:]])
    a = lower(kids[0], scope, claim)
    if kind == "neg":
        return Pair(-a.re, -a.im if a.im else None)
    b = lower(kids[1], scope, claim)
    if kind in ("add", "sub"):
        return add(a, b, "+" if kind == "add" else "-")
    if kind == "pow":
        return raise_to(a, b, claim)
    return multiply(a, b) if kind == "mul" else divide(a, b)


def chain(tree: Any, scope: Mapping[str, Pair], claim: Claim) -> Iterator[Atom]:
    sides = [lower(side, scope, claim) for side in tree.children[::2]]
    for a, rel, b in zip(sides, map(str, tree.children[1::2]), sides[1:], strict=False):
        if rel[0] == ">":
            a, rel, b = b, rel.replace(">", "<"), a
        if a.im is None and b.im is None:
            if a.re.op == "sqrt" and b.re.op == "num" and b.re.value >= 0:
                yield Atom(a.re.args[0], rel, b.re * b.re)
            else:
                yield Atom(a.re, rel, b.re)
        elif rel == "==":
            yield from (Atom(a.re, rel, b.re), Atom(a.im or ZERO, rel, b.im or ZERO))
        elif rel == "!=":
            yield Atom(ZERO, "<", power(call("abs", [add(a, b, "-")]).re, 2))
        else:
            raise Unsupported("order between complex values")


def bind(name: str, domain: Any, scope: dict[str, Pair], claim: Claim) -> None:
    kids = domain.children
    if domain.data == "whole" and kids[0] == "C":
        claim.variables += [f"re_{name}", f"im_{name}"]
        scope[name] = Pair(*(node("var", value=v) for v in claim.variables[-2:]))
        return
    x = node("var", value=f"v_{name}")
    claim.variables.append(x.value)
    if domain.data == "integers" or kids[0] == "Z":
        claim.integers.add(x.value)
    if domain.data != "whole":
        brackets = "[]"
        if domain.data == "interval":
            brackets, kids = kids[0].children[0] + kids[3].children[0], kids[1:3]
        infinity = Tree[str]("name", ["oo"])
        if kids[0] != Tree[str]("neg", [infinity]):
            low = lower(kids[0], scope, claim).re
            claim.bounds.append(Atom(low, "<=" if brackets[0] == "[" else "<", x))
        if kids[1] != infinity:
            high = lower(kids[1], scope, claim).re
            claim.bounds.append(Atom(x, "<=" if brackets[1] == "]" else "<", high))
    scope[name] = Pair(x)


def parse(statement: str) -> Claim:
    tree: Any = PARSER.parse(statement)
    relation, bindings, conditions = tree.children
    claim = Claim()
    scope = {"pi": Pair(PI), "e": Pair(node("exp", ONE)), "i": Pair(ZERO, ONE)}
    for binding in bindings.children:
        for name in binding.children[:-1]:
            bind(str(name), binding.children[-1], scope, claim)
    for condition in conditions.children:
        claim.conditions += chain(condition, scope, claim)
    claim.goals += chain(relation, scope, claim)
    return claim


def evaluate(root: Node, point: Mapping[str, Fraction]) -> Any:
    """The value at a point: a Fraction where that is exact, else an mpmath number."""

    def real(f: Callable[..., Any]) -> Callable[..., Any]:
        def apply(*args: Any) -> Any:
            if f not in exact or not all(isinstance(a, Fraction | int) for a in args):
                args = tuple(mpmath.mpf(a.numerator) / a.denominator if isinstance(a, Fraction) else a for a in args)
            value = f(*args)
            if isinstance(value, mpmath.mpc) or abs(value) == mpmath.inf:
                raise ArithmeticError("undefined")
            return value

        return apply

    table: dict[str, Callable[..., Any]] = {
        **ARITHMETIC,
        "pow": pow,
        "abs": abs,
        "min": min,
        "max": max,
    }
    exact = list(table.values())
    names = ["sqrt", "exp", "log", "sin", "cos", "tan", "asin", "acos", "atan", "floor", "erf", "root"]
    table |= {name: getattr(mpmath, name) for name in names}
    table |= {"sgn": mpmath.sign, "rpow": mpmath.power, "pi": lambda: +mpmath.pi}
    ops = {name: real(f) for name, f in table.items()}
    return fold(root, {**ops, "num": lambda q: q, "var": point.__getitem__})


def violated(claim: Claim, point: Mapping[str, Fraction]) -> bool:
    """Whether the point is a counterexample, exactly or by a clear margin at 200 digits."""

    def holds(atom: Atom) -> bool | None:
        gap = evaluate(atom.left - atom.right, point)
        with mpmath.workdps(1000):  # cancellation at a huge point shows as a different gap
            drift = evaluate(atom.left - atom.right, point) - gap
        clear = isinstance(gap, Fraction) or abs(gap) > max(1e-120, 100 * abs(drift))
        return bool(COMPARE[atom.rel](gap, 0)) if clear else None

    with mpmath.workdps(200):
        try:
            return (
                all(point[name].denominator == 1 for name in claim.integers)
                and all(map(holds, claim.bounds + claim.conditions))
                and any(holds(goal) is False for goal in claim.goals)
            )
        except ArithmeticError:
            return False


def templates(table: Mapping[str, str]) -> dict[str, Callable[..., str]]:
    return {op: template.format for op, template in table.items()}


INFIX = templates({op: f"({{}} {op} {{}})" for op in "+-*/"} | {"neg": "(- {})", "var": "{}"})
INFIX |= templates({"pow": "({} ^ {})", "num": "({})"})


def smtlib(claim: Claim, transcendental: bool) -> str:
    """The negation of the claim. Roots and logarithms are defined by auxiliary variables."""
    lines = [f"(declare-const {v} {'Int' if v in claim.integers else 'Real'})" for v in claim.variables]

    @cache
    def auxiliary(constraint: str) -> str:
        name = f"t{len(lines)}"
        lines.append(f"(declare-const {name} Real) (assert {constraint.replace('?', name)})")
        return name

    @cache
    def shared(term: str) -> str:
        lines.append(f"(define-fun t{len(lines)} () Real {term})")
        return f"t{len(lines) - 1}"

    def number(q: Fraction) -> str:
        return f"(- {number(-q)})" if q < 0 else f"(/ {q.numerator}.0 {q.denominator}.0)"

    def quotient(a: str, b: str) -> str:
        if re.search("[a-z]", b):  # not a literal
            lines.append(f"(assert (not (= {b} 0.0)))")
        return shared(f"(/ {a} {b})")

    def sharing(template: str) -> Callable[..., str]:
        return lambda *args: shared(template.format(*args))

    table = {op: f"({op} {{}} {{}})" for op in "+-*"} | {
        "neg": "(- {})",
        "abs": "(ite (< {0} 0.0) (- {0}) {0})",
        "min": "(ite (< {0} {1}) {0} {1})",
        "max": "(ite (< {0} {1}) {1} {0})",
        "sgn": "(ite (< {0} 0.0) (- 1.0) (ite (> {0} 0.0) 1.0 0.0))",
        "floor": "(to_real (to_int {}))",
    }
    if transcendental:
        table |= {f: f"({f} {{}})" for f in ("exp", "sin", "cos")} | {"atan": "(arctan {})"}
    ops = {op: sharing(template) for op, template in table.items()}
    ops |= {
        "num": number,
        "/": quotient,
        "var": lambda v: f"(to_real {v})" if v in claim.integers else v,
        "pow": lambda x, n: shared(f"(*{f' {x}' * n})"),
        "root": lambda x, n: auxiliary(f"(and (>= ? 0.0) (= (*{' ?' * n}) {x}))"),
        "sqrt": lambda x: ops["root"](x, 2),
        "pi": lambda: auxiliary(f"(< {PI_DIGITS} ? (+ {PI_DIGITS} {number(Fraction(1, 10**29))}))"),
    }
    if transcendental:
        ops |= {"pi": lambda: "real.pi", "log": lambda x: auxiliary(f"(= (exp ?) {x})")}

    def formula(atom: Atom) -> str:
        rel = {"==": "=", "!=": "distinct"}.get(atom.rel, atom.rel)
        return f"({rel} {fold(atom.left, ops)} {fold(atom.right, ops)})"

    given = [f"(assert {formula(atom)})" for atom in claim.bounds + claim.conditions]
    goal = f"(assert (not (and true {' '.join(map(formula, claim.goals))})))"
    return "\n".join([*lines, *given, goal])


COQ_HEADER = "Require Import Reals Interval.Tactic.\nOpen Scope R_scope.\n"
COQ = INFIX | templates(
    {f: f"({f} {{}})" for f in ("sqrt", "exp", "sin", "cos", "tan", "atan")}
    | {"log": "(ln {})", "abs": "(Rabs {})", "pi": "PI", "floor": "(IZR (Raux.Zfloor {}))"}
)


def coq(claim: Claim) -> str:
    """A Coq proposition whose conclusions each compare an expression with a constant."""
    if claim.integers:
        raise Unsupported("integer variables")

    def formula(a: Atom) -> str:
        rel = {"==": "=", "!=": "<>"}.get(a.rel, a.rel)
        return f"{fold(a.left, COQ)} {rel} {fold(a.right, COQ)}"

    def conclusions(a: Atom) -> Iterator[Atom]:
        if a.rel == "==":
            yield from conclusions(Atom(a.left, "<=", a.right))
            yield from conclusions(Atom(a.right, "<=", a.left))
        elif a.rel != "!=" and claim.variables and (a.left.constant or a.right.constant):
            yield a
        else:
            yield Atom(a.left - a.right, a.rel, ZERO)

    binders = "".join(f"forall {v} : R, " for v in claim.variables)
    given = "".join(f"{formula(a)} -> " for a in claim.bounds + claim.conditions)
    return binders + given + " /\\ ".join(formula(c) for a in claim.goals for c in conclusions(a))


SOLLYA_FUNCTIONS = "sqrt exp log log2 sin cos tan asin acos atan sinh cosh tanh asinh acosh atanh abs erf erfc"
SOLLYA = INFIX | templates({f: f"{f}({{}})" for f in SOLLYA_FUNCTIONS.split()} | {"pi": "pi", "var": "x"})


def sollya(claim: Claim, method: str = "findzeros") -> str:
    """A script that prints `holds true` or `holds false` per goal, and `try X` for suspects."""
    if len(claim.variables) > 1 or claim.integers or any(a.rel[0] != "<" for a in claim.goals):
        raise Unsupported("not an inequality in one real variable")
    low, high = claim.ends(claim.variables[0]) if claim.variables else (ZERO, ZERO)
    if low is None or high is None:
        raise Unsupported("unbounded domain")
    lines = [f"dom = [{fold(low, SOLLYA)}; {fold(high, SOLLYA)}];"]
    for left, _, right in claim.goals if "norm" in method else claim.smooth_goals():
        lines.append(f"g = {fold(right - left, SOLLYA)};")
        if method == "findzeros":
            test = "inf(evaluate(g, [mid(dom)])) > 0"
            if claim.variables:
                lines.append("zs = findzeros(g, dom);")
                test = f"zs == [||] && {test}"
            lines.append(f'print("holds", {test});')
        elif method == "search":
            lines.append("for z in [|inf(dom), sup(dom)|] @ dirtyfindzeros(diff(g), dom) do")
            lines.append('  if g(z) < 0 then print("try", z);')
        elif left.op != "abs" or not right.constant:
            raise Unsupported("not a bound on a norm")
        else:
            error, bound = left.args[0], f"inf(evaluate({fold(right, SOLLYA)}, [0]))"
            test = f"checkinfnorm({fold(error, SOLLYA)}, dom, {bound})"
            if method == "supnorm":
                test = f"sup(supnorm({supnorm_arguments(error)}, 2^-20)) < {bound}"
            lines.append(f'print("holds", {test});')
    return "\n".join(lines)


def supnorm_arguments(error: Node) -> str:
    """Read an error as p - f or (p - f)/f, up to sign, with p a polynomial."""
    difference = error.args[0] if error.op == "/" else error
    if difference.op == "-":
        for p, f in (difference.args, difference.args[::-1]):
            polynomial = all(n.op in ("num", "var", "+", "-", "*", "neg", "pow") for n in p.walk())
            if polynomial and (error is difference or error.args[1] is f):
                mode = "absolute" if error is difference else "relative"
                return f"{fold(p, SOLLYA)}, {fold(f, SOLLYA)}, dom, {mode}"
    raise Unsupported("not the error of a polynomial approximation")


if __name__ == "__main__":
    writers: dict[str, Callable[[Claim], str]] = {
        "z3": lambda claim: smtlib(claim, transcendental=False),
        "cvc5": lambda claim: smtlib(claim, transcendental=True),
        "coq": coq,
        "sollya": sollya,
    }
    if len(sys.argv) != 3 or sys.argv[1] not in writers:
        sys.exit(__doc__)
    print(writers[sys.argv[1]](parse(sys.argv[2])))
