"""The normal form of a complex term has the term's value."""

from random import Random

import pytest
from flint import ctx

from verify.arithmetic.interval import Interval
from verify.calculus.enclosure import enclose_complex
from verify.calculus.signs import context
from verify.language.expr import node, var
from verify.language.parser import read_term

NAMES = {"z": var("z", "C"), "w": var("w", "C"), "x": var("x")}
LEAVES = ["z", "w", "x", "i", "(-2)", "(3 - 4*i)", "(1 + i*sqrt(3))", "exp(i*x)", "conj(w)"]


def random_text(random, depth):
    if depth == 0:
        return random.choice(LEAVES)
    a, b = random_text(random, depth - 1), random_text(random, random.randrange(depth))
    calls = [f"{f}({a})" for f in ("Re", "Im", "abs", "sgn")]
    return random.choice([f"({a} + {b})", f"({a} - {b})", f"({a}*{b})", f"({a}/(z + 7))", *calls])


@pytest.mark.parametrize("seed", range(150))
def test_laws_keep_the_value(seed):
    random = Random(seed)
    outer = random.choice(["Re", "Im", "abs", "sgn"])
    term = read_term(f"{outer}({random_text(random, 3)})", NAMES)
    coordinates = [NAMES["x"], *(node(p, NAMES[z]) for z in "zw" for p in ("Re", "Im"))]
    normal = context(()).simplify(term)
    for _ in range(4):
        point = {c: Interval.of(random.choice([0, 0, 1, -2, 3])) for c in coordinates}
        with ctx.workprec(128):
            written, simplified = (enclose_complex(e, dict(point)).ball() for e in (term, normal))
        assert simplified.is_finite()
        assert written.overlaps(simplified)


@pytest.mark.parametrize(
    "zero",
    [
        "abs(i*z - 1) - abs(z + i)",
        "abs((3 + 4*i)*(z - w)) - 5*abs(w - z)",
        "sgn(2*i*z + 2) - i*sgn(z - i)",
        "sgn(exp(i*x)*z) - exp(i*x)*sgn(z)",
        "Im((1 + i*sqrt(3))*z) - Im(z) - sqrt(3)*Re(z)",
        "Re(-i*x*z + w/2) - x*Im(z) - Re(w)/2",
    ],
)
def test_equal_terms_have_one_normal_form(zero):
    assert context(()).is_zero(read_term(zero, NAMES))
