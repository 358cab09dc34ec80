"""Sharp facts, drawn at random. Nothing here asks `verify` what is true."""

import re
from fractions import Fraction
from pathlib import Path
from typing import NamedTuple

from flint import fmpq, fmpq_mpoly_ctx

LISTED = [
    line
    for line in Path(__file__).with_name("sharp.txt").read_text(encoding="utf-8").splitlines()
    if line and not line.startswith("#")
]

# Terms in a variable `?` that take just the values of a set. The first is the plain one.
RANGES = {
    "XY": [  # The reals.
        "? for ? in R",
        "K*? + L for ? in (-oo, oo)",
        "?^3 for ? in R",
        "log(?) for ? in (0, oo)",
        "Im(?) for ? in C",
    ],
    "ABD": [  # (0, oo)
        "? for ? in (0, oo)",
        "? for ? in R if ? > 0",
        "L - ? for ? in (-oo, L)",
        "K/? for ? in (0, oo)",
        "exp(?) for ? in R",
        "?^2 for ? in R if ? != 0",
        "? - ?0 for ?0 in [0, K], ? in (?0, oo)",
    ],
    "PQ": [  # [0, oo)
        "? for ? in [0, oo)",
        "? - L for ? in [L, oo)",
        "?^2 for ? in R",
        "sqrt(?) for ? in R if ? >= 0",
        "abs(?) for ? in C",
    ],
    "UV": [  # [0, 1]
        "? for ? in [0, 1]",
        "?/K for ? in [0, K]",
        "sin(?)^2 for ? in R",
        "?/?0 for ?0 in (0, oo), ? in [0, ?0]",
        "abs(?) for ? in C if abs(?) <= 1",
    ],
    "T": [  # (0, 1)
        "? for ? in (0, 1)",
        "? - L for ? in (L, L + 1)",
        "? for ? in R if ?^2 < ?",
        "exp(-?) for ? in (0, oo)",
    ],
    "NM": [  # 1, 2, ...
        "? for ? in 1..oo",
        "? - H + 1 for ? in H..oo",
        "? for ? in Z if ? > 0",
        "floor(?) for ? in [1, oo)",
        "? - ?0 for ?0 in 0..H, ? in ?0 + 1..oo",
    ],
    "J": ["? for ? in Z", "H - ? for ? in -oo..oo", "ceil(?) for ? in R"],  # The integers.
    "SW": [  # The complex numbers.
        "? for ? in C",
        "i*? + L for ? in C",
        "?^2 for ? in C",
        "? + i*?0 for ? in R, ?0 in R",
    ],
}

# A function, an interval, and the signs of its first and second derivatives inside that.
CURVES = """
    sqrt(?) 0 9 + -;  cbrt(?) 0 9 + -;  root(?,5) -9 0 + +;  exp(?) -9 9 + +;  log(?) 0.1 9 + -;
    log2(?) 0.1 9 + -;  log10(?) 0.1 9 + -;  sigmoid(?) -9 0 + +;  softplus(?) -9 9 + +;
    sinh(?) 0 5 + +;  cosh(?) -5 0 - +;  tanh(?) 0 5 + -;  asinh(?) 0 9 + -;  acosh(?) 1 9 + -;
    atanh(?) 0 0.9 + +;  sin(?) 0 1.5 + -;  cos(?) 0 1.5 - -;  tan(?) 0 1.5 + +;
    cot(?) 0.1 1.5 - +;  sec(?) 0 1.5 + +;  csc(?) 0.1 1.5 - +;  asin(?) 0 1 + +;  acos(?) 0 1 - -;
    atan(?) 0 9 + -;  atan2(1,?) 0 9 - +;  gamma(?) 1.5 6 + +;  factorial(?) 0.5 5 + +;
    lgamma(?) 0.1 1.4 - +;  digamma(?) 0.1 9 + -;  polygamma(1,?) 0.1 9 - +;  binomial(?,3) 2 9 + +;
    erf(?) 0 3 + -;  erfc(?) 0 3 - +;  normal_pdf(?) 1 4 - +;  normal_cdf(?) 0 4 + -;
    zeta(?) 1.1 9 - +;  zeta_derivative(1,?) 1.1 9 + -;  zeta_regular(0,?) 1 5 + -;
    lambertw(?) -0.3 9 + -;  besselj(0,?) 0 1.8 - -;  besseli(1,?) 0 5 + +
"""


class Fact(NamedTuple):
    """`low relation high` on a domain, and sharp in the sense of sharp.txt."""

    low: str
    relation: str
    high: str
    bindings: tuple[str, ...] = ()
    conditions: tuple[str, ...] = ()
    context: tuple[str, ...] = ()


def rational(rng):
    """Above zero."""
    return Fraction(rng.randint(1, 12), rng.choice([1, 1, 2, 3, 4, 7, 10]))


def constants(rng):
    """G lies in (0, 1), H is an integer from 2 on, K is positive, and L has either sign."""
    k = rational(rng)
    values = k / (k + 1), rng.randint(2, 6), rational(rng), rational(rng) - 2
    return {letter: f"({value})" for letter, value in zip("GHKL", values, strict=True)}


def filled(text, values):
    return re.sub(r"\b[A-Z]\b", lambda match: values.get(match[0], match[0]), text)


def _parts(text):
    """What stands before the domain, and then its bindings and its conditions."""
    head, _, domain = text.partition(" for ")
    bindings, _, conditions = domain.partition(" if ")
    return head, [bindings] * bool(bindings), [conditions] * bool(conditions)


def instance(rng, template):
    """The parts of a template, once each capital is a number or a term over its whole range."""
    head, bindings, conditions = _parts(template)
    values = constants(rng)
    for letters, terms in RANGES.items():
        for letter in letters:
            if re.search(rf"\b{letter}\b", head):
                choice = terms[0] if rng.random() < 0.6 else rng.choice(terms)
                term, *domain = _parts(filled(choice, constants(rng)).replace("?", letter.lower()))
                values[letter] = f"({term})"
                bindings, conditions = bindings + domain[0], conditions + domain[1]
    domain = (tuple(filled(text, values) for text in texts) for texts in (bindings, conditions))
    return filled(head, values), *domain, values


def _fact(rng, template):
    *context, claim = template.split("; ")
    head, bindings, conditions, values = instance(rng, claim)
    sides = re.fullmatch(r"(.*) (<=|<|==) (.*)", head).groups()
    return Fact(*sides, bindings, conditions, tuple(filled(line, values) for line in context))


def listed(rng):
    return _fact(rng, rng.choice(LISTED))


def curve(rng):
    """What follows from a function's rising or falling, and from its bending one way."""
    call, start, stop, slope, bend = rng.choice(CURVES.split(";")).split()
    step = (Fraction(stop) - Fraction(start)) / 20
    a, c, b = (f"({Fraction(start) + k * step})" for k in sorted(rng.sample(range(21), 3)))
    rising, convex = (
        lambda x, sign=sign: ("-" if sign == "-" else "") + call.replace("?", x)
        for sign in (slope, bend)
    )
    closed, tangent = f"x in [{a}, {b}]", f"diff({convex('r')}, r = {c})*(x - {c})"
    chord = f"({convex(a)}*({b} - x) + ({convex(b)})*(x - {a}))/({b} - {a})"
    templates = [
        f"{rising('x')} <= {rising(b)} for {closed}",
        f"{rising(a)} < {rising('x')} for x in ({a}, {b}]",
        f"{rising('x')} < {rising(b)} for x in R if {a} <= x < {b}",
        f"{rising(a)} < {rising(f'({a} + ({b} - {a})/N)')}",
        f"{rising('x')} <= {rising('y')} for {closed}, y in [x, {b}]",
        f"{convex(c)} + {tangent} <= {convex('x')} for {closed}",
        f"{convex('x')} < {chord} for x in ({a}, {b})",
    ]
    return _fact(rng, rng.choice(templates))


def squares(rng):
    """A sum of squares with one zero, multiplied out, on a box whose closure holds that zero."""
    names = "xyv"[: rng.choice([1, 1, 2, 2, 3])]
    zero = [fmpq(rng.randint(-9, 9), rng.choice([1, 2, 3, 7])) for _ in names]
    offsets = [x - p for x, p in zip(fmpq_mpoly_ctx.get(list(names)).gens(), zero, strict=True)]

    def line():
        return sum(rng.randint(-3, 3) * offset for offset in offsets)

    total = sum(offset**2 for offset in offsets) / rng.choice([1, 5, 1000])
    total += (line() * (1 + line() * (len(names) < 3))) ** 2
    sets = ["R", "[{0} - K, {0} + G]", "[{0}, {0} + K]", "(-oo, {0}]", "({0}, {0} + K)"]
    chosen = [rng.choice(sets) for _ in names]
    domain = ", ".join(f"{x} in {s.format(p)}" for x, s, p in zip(names, chosen, zero, strict=True))
    return _fact(rng, f"0 {'<' if sets[-1] in chosen else '<='} {total} for {domain}")


def pair(rng):
    """The sum of two facts that share no variable."""
    first, second = curve(rng), listed(rng)

    def renamed(text):
        return re.sub(r"\b([nxy]0?)\b", r"\1_1", text)

    relation = "<" if "<" in (first.relation, second.relation) else "<="
    return Fact(
        f"{renamed(first.low)} + ({second.low})",
        relation,
        f"{renamed(first.high)} + ({second.high})",
        (*map(renamed, first.bindings), *second.bindings),
        (*map(renamed, first.conditions), *second.conditions),
        second.context,
    )
