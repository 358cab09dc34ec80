import pytest
from flint import arb, ctx

from verify.calculus.point import Point, Undefined, Unknown
from verify.language.parser import read_term


def value(text):
    with ctx.workprec(128):
        return arb(Point({}).value(read_term(text, {})))


@pytest.mark.parametrize(
    ("text", "exact", "radius"),
    [
        ("integral(sqrt(x), x, 1, 4)", "14/3", 1e-13),
        ("integral(cos(x), x, pi/2, 0)", "-1", 1e-13),
        ("integral(abs(x - 1/3), x, 0, 1)", "5/18", 1e-13),
        ("integral(floor(x), x, 0, pi)", "3*pi - 6", 1e-12),
        ("integral(exp(-1e6*(x - 0.3)^2), x, -1, 1)", "sqrt(pi)/1000", 1e-15),
        ("integral(log(x), x, 0, 1)", "-1", 1e-10),
        ("integral(1/sqrt(1 - x), x, 0, 1)", "2", 1e-10),
        ("integral(exp(-x^2), x, -oo, oo)", "sqrt(pi)", 1e-12),
        ("integral(1/(1 + x^2), x, -oo, 0)", "pi/2", 1e-12),
        ("sum(1/k^2, k, 1, oo)", "pi^2/6", 1e-20),
        ("sum(1/(k^2 + 1), k, -1, oo)", "1 + pi/(2*tanh(pi))", 1e-12),
        ("sum((-1)^k/(2*k + 1), k, 0, oo)", "pi/4", 1e-12),
        ("sum((-1/2)^(k + 1), k, 0, oo)", "-1/3", 1e-12),
        ("prod(1 - 1/(4*k^2), k, 1, oo)", "2/pi", 1e-12),
    ],
)
def test_enclosures_are_right_and_sharp(text, exact, radius):
    enclosure = value(text)
    assert enclosure.overlaps(value(exact))
    assert enclosure.rad() < radius


@pytest.mark.parametrize(
    "text",
    [
        "integral(1/x, x, 0, 1)",
        "integral(1/x^2, x, -1, 1)",
        "integral(x/(1 + x^2), x, -oo, oo)",
        "integral(0*sqrt(x), x, -1, 1)",
        "integral(log(x), x, -1, 1)",
        "integral(1/x^2, x, -1, 1/3)",
        "sum(1/k, k, 1, oo)",
        "sum((-1)^k, k, 0, oo)",
        "sum(1/k^2, k, 0, oo)",
    ],
)
def test_what_diverges_has_no_value(text):
    with pytest.raises(Undefined):
        value(text)


@pytest.mark.parametrize("integrand", ["sin(x)/x", "1/sqrt(abs(x))", "log(abs(x - 1/2))"])
def test_one_point_without_a_value_does_not_make_an_integral_undefined(integrand):
    with pytest.raises(Unknown):
        value(f"integral({integrand}, x, -1, 1)")


@pytest.mark.parametrize(
    "text",
    [
        "integral(1/(x^2 - 2)^2, x, 0, 2)",
        "integral(sin(x), x, 0, oo)",
        "integral(1/(x*log(x)), x, 2, oo)",
        "integral(x + 0*sqrt(-1), x, 0, 1)",
        "sum(1/(k - 10^6)^2, k, 1, oo)",
        "sum(0*sqrt(10^6 - k), k, 1, oo)",
    ],
)
def test_a_hidden_pole_or_a_slow_divergence_gets_no_enclosure(text):
    with pytest.raises((Undefined, Unknown)):
        value(text)
