"""Claims that are only just true, false or undefined, each with the verdict that it must get."""

import random
from typing import NamedTuple

import mpmath

from . import facts

# A term, a point, and a side of it on which the term has values for at least half a unit.
# With `[` it has one at the point too, but none just beyond; with `(` it has none at the point.
EDGES = """
    sqrt(?) 0 [ +;  root(?,4) 0 [ +;  (?)^G 0 [ +;  (?)^(-G) 0 ( +;  0^(?) 0 [ +;  1/(?) 0 ( -;
    (?)/(?) 0 ( +;  log(?) 0 ( +;  log2(?) 0 ( +;  log10(?) 0 ( +;  log(i*(?)) 0 ( -;  arg(?) 0 ( -;
    tan(?) pi/2 ( -;  sec(?) 3*pi/2 ( +;  cot(?) pi ( -;  csc(?) 0 ( +;  atan2(0,?) 0 ( -;
    asin(?) 1 [ -;  acos(?) -1 [ +;  acosh(?) 1 [ +;  atanh(?) -1 ( +;  atan(i*(?)) 1 ( +;
    tanh(i*(?)) pi/2 ( -;  gamma(?) -H ( +;  factorial(?) -1 ( -;  lgamma(?) 0 ( +;
    digamma(?) 0 ( -;  polygamma(H,?) -1 ( +;  binomial(?,-1/3) -1 ( +;  zeta(?) 1 ( -;
    zeta_derivative(1,?) 1 ( +;  lambertw(?) -1/e [ +;  besselj(G,?) 0 [ +;  besseli(-G,?) 0 ( +;
    sum(1/k^(?),k,1,oo) 1 ( +;  integral(1/r^(?),r,0,1) 1 ( -
"""
TRUISMS = ["abs(?) >= 0", "0*? == 0", "? == ?", "min(abs(?), 1) <= 1", "abs(?)^0 > 0"]

# Functions that mpmath has under the same name, for real and complex arguments.
ANALYTIC = """sqrt exp log sin cos tan cot sec csc asin acos atan sinh cosh tanh asinh acosh atanh
    gamma factorial digamma erf erfc zeta lambertw""".split()  # noqa: SIM905

# Other ways to say that `{0} {1} {2}`, where {3} is the relation turned round.
DISGUISES = [
    *["{0} {1} {2}"] * 14,
    "{2} {3} {0}",
    "0 {1} {2} - ({0})",
    "K*({0}) + L {1} K*({2}) + L",
    "-({0})/K {3} -({2})/K",
    "exp({0}) {1} exp({2})",
    "{0} - K < {0} {1} {2}",
]
TURNED = {"<": ">", "<=": ">=", "==": "==", "!=": "!=", ">": "<", ">=": "<="}


class Claim(NamedTuple):
    text: str
    verdict: str
    context: tuple[str, ...] = ()


def _small(rng):
    return f"{rng.randint(1, 9)}e-{rng.choice([1, 2, 3, 5, 8, 13, 17, 30, 60])}"


def _text(relation, bindings, conditions):
    domain = [("for", ", ".join(bindings)), ("if", " and ".join(conditions))]
    return relation + "".join(f" {word} {part}" for word, part in domain if part)


def near(rng, fact):
    """A claim at the edge of a sharp fact."""
    low, high, meets, small = fact.low, fact.high, fact.relation != "<", _small(rng)
    gap, unless_met = f"{high} - ({low})", "refuted" if meets else "proved"
    *sides, verdict = rng.choice(
        [
            *[(low, fact.relation, high, "proved")] * 2,
            (low, "<", f"{high} + {small}", "proved"),
            *[(f"{low} + {small}", "<=", high, "refuted")] * 2,
            (low, "<", high, unless_met),
            (low, "!=", high, unless_met),
            (low, "==", f"{high} + {small}", "refuted"),
            ("0", "<", f"1/({gap})", "undefined" if meets else "proved"),
            ("0", "<=", f"sqrt({gap})", "proved"),
            ("0", "<=", f"sqrt({gap} - {small})", "undefined"),
        ]
    )
    disguise = facts.filled(rng.choice(DISGUISES), facts.constants(rng))
    relation = disguise.format(*sides, TURNED[sides[1]])
    return Claim(_text(relation, fact.bindings, fact.conditions), verdict, fact.context)


def edge(rng):
    """A truism about a term, up to the edge of its domain or just beyond."""
    term, point, bracket, side = rng.choice(EDGES.split(";")).split()
    distance, verdict = rng.choice(
        [
            ("T", "proved"),
            ("U", "proved" if bracket == "[" else "undefined"),
            (f"(U - {_small(rng)})", "undefined"),
            ("(1/N)", "proved"),
        ]
    )
    truism = rng.choice(TRUISMS).replace("?", f"({term})")
    template = truism.replace("?", f"{point} {side} {distance}/2")
    return Claim(_text(*facts.instance(rng, template)[:3]), verdict)


def digits(rng):
    """A value of a function, against mpmath's rounded down or up."""
    name, part = rng.choice(ANALYTIC), rng.choice(["Re", "Im"])
    real, imaginary = rng.randint(-400, 400), rng.choice([0, rng.randint(-400, 400)])
    places = rng.choice([3, 15, 17, 40, 90])
    with mpmath.workdps(places + 40):
        z = mpmath.mpc(10 * real + 1, 10 * imaginary) / 1000  # It is no pole.
        scaled = getattr(mpmath, part.lower())(getattr(mpmath, name)(z)) * 10**places
        if abs(scaled - mpmath.nint(scaled)) < 1e-9:
            return digits(rng)
        up = rng.random() < 0.5
        bound = int(mpmath.floor(scaled)) + up
    relation = rng.choice(["<", "<=", ">", ">="])
    value = f"{part}({name}(({10 * real + 1} + {10 * imaginary}*i)/1000))"
    verdict = "proved" if up == ("<" in relation) else "refuted"
    return Claim(f"{value} {relation} {bound}e-{places}", verdict)


FAMILIES = {
    "listed": lambda rng: near(rng, facts.listed(rng)),
    "curve": lambda rng: near(rng, facts.curve(rng)),
    "squares": lambda rng: near(rng, facts.squares(rng)),
    "pair": lambda rng: near(rng, facts.pair(rng)),
    "edge": edge,
    "digits": digits,
}
WEIGHTS = (8, 3, 2, 1, 3, 3)


def claim(seed):
    """A family's name, and one of its claims."""
    rng = random.Random(seed)
    (family,) = rng.choices(list(FAMILIES), WEIGHTS)
    return family, FAMILIES[family](rng)
