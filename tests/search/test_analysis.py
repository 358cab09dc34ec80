"""Claims that touch equality, or reach a pole or infinity, from the statement alone."""

import pytest

from verify.calculus.signs import context
from verify.language.logic import conjuncts, margin, plain
from verify.language.parser import read_statement, read_term
from verify.search.analytic.contact import critical_points, location
from verify.search.outline import outline
from verify.search.settle import settle

# Each with a constant that is sharp, and one just beyond it.
SHARP = [
    ("log(1 + x) >= x/(1 + {}*x) for x in [0, oo)", "1/2", "0.4999"),
    ("tan(x)/x < {}/(pi^2 - 4*x^2) for x in (0, pi/2)", "pi^2", "9.869"),
    ("sinh(x)/x <= exp({}*x^2) for x in R if x != 0", "1/6", "0.1666"),
    ("log(1 + x)*log(1 + 1/x) <= {} for x in (0, oo)", "log(2)^2", "0.48045"),
    ("tanh(x)*(1 - tanh(x)^2) <= {} for x in R", "2/(3*sqrt(3))", "0.3849"),
    ("sqrt(x + {}) < gamma(x + 1)/gamma(x + 1/2) for x in [0, oo)", "1/4", "0.2501"),
    ("zeta(s) <= exp({}*(s - 1))/(s - 1) for s in (1, oo)", "euler", "0.577"),
    ("erfc(x) <= exp(-x^2)/({}*x) for x in (0, oo)", "sqrt(pi)", "1.773"),
    ("lambertw(x) <= -1 + sqrt({}*(e*x + 1)) for x in [-1/e, oo)", "2", "1.99"),
    ("log(x)^10 <= {}*x^0.01 for x in [1, oo)", "(1000/e)^10", "4.5e25"),
    ("sin(3*x) + cos(3*x) <= {} for x in R", "sqrt(2)", "1.4142"),
    ("(1 + a/x)^(x + {}*a) > exp(a) for x, a in (0, oo)", "1/2", "0.499"),
    ("sin(x)*sin(y)*sin(x + y) <= {} for x, y in [0, pi/2]", "3*sqrt(3)/8", "0.6495"),
]


@pytest.mark.parametrize(("claim", "sharp", "beyond"), SHARP)
def test_a_sharp_constant_is_proved_and_no_better_one(claim, sharp, beyond):
    true, false = (read_statement(claim.format(f"({c})")) for c in (sharp, beyond))
    assert settle(true, seconds=60).theorem
    assert settle(false, seconds=60, rounds=2).theorem is None


@pytest.mark.parametrize(
    ("claim", "points"),
    [
        ("x^(1/x) <= e^(1/e) for x in [1, 10]", ["e"]),
        ("sin(x)^2 <= 1 for x in [0, 5]", ["pi/2", "3*pi/2"]),
        ("(x - 1/3)^8*exp(x) >= 0 for x in [0, 1]", ["1/3"]),
        ("(exp(x) - 2 - sqrt(3))^2 >= 0 for x in R", ["log(2 + sqrt(3))"]),
        ("sin(x)/x < 1 for x in [-1, 1] if x != 0", ["0"]),
        ("tan(x) > -1 for x in [0, pi/2)", ["pi/2"]),
        ("x^2 + 1e-3 > 0 for x in [-1, 1]", []),
    ],
)
def test_critical_points_are_found_exactly(claim, points):
    statement = read_statement(claim)
    known = context(tuple(conjuncts(*map(plain, statement.guards))))
    found = critical_points(margin(plain(statement.relation)), *statement.variables, known)
    assert list(map(location, found)) == [location(read_term(point, {})) for point in points]


def test_the_outline_names_the_order_of_contact():
    theorem = settle(read_statement("cosh(x) <= exp(x^2/2) for x in R"), seconds=60).theorem
    text = " ".join(line for _, line in outline(theorem))
    assert "vanishes to order 4 at x = 0" in text and "As x tends to oo" in text
