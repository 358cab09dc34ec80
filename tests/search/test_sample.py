import numpy as np
import pytest

from verify.kernel.theorem import obligations
from verify.language.expr import var
from verify.language.parser import read_statement, read_term
from verify.search.numerics import sample


def goal(text, context=()):
    return obligations(read_statement(text, context))[-1]


@pytest.mark.parametrize(
    "text",
    [
        "exp(x) - 1 - x >= 0 for x in R",
        "(x - sin(x))/x^3 < 1/6 for x in (0, oo)",
        "(x + y)^2 - x^2 - y^2 == 2*x*y for x, y in R",
        "exp(-x^2) > 0 for x in R",
        "tanh(x) < 1 for x in R",
        "x^300 > 0 for x in (0, 1)",
        "floor(10*(n/10)) == n for n in Z",
        "sin(pi*n) == 0 for n in Z",
        "abs(z*w) == abs(z)*abs(w) for z, w in C",
        "exp(log(z)) == z for z in C if z != 0",
        "gamma(x + 1) == x*gamma(x) for x in (0, oo)",
        "sum(x^k, k, 0, n)*(1 - x) == 1 - x^(n + 1) for n in 0..oo, x in R",
        "integral(exp(-a*x^2), x, -oo, oo) == sqrt(pi/a) for a in (0, oo)",
        "x*y <= 1/4 for x, y in R if x + y == 1",
        "x <= 1/10 for x in [0, 0.1]",
    ],
)
def test_rounding_never_makes_a_true_goal_look_false(text):
    assert sample.plausible(goal(text))


@pytest.mark.parametrize(
    "text",
    [
        "x*y > 0 for x, y in [0, 1]",
        "(x - y)^2 > 0 for x, y in R",
        "x < 1e6 for x in R",
        "x*y*z <= 1/30 for x, y, z in [0, 1] if x + y + z == 1",
        "abs(exp(z) - 1) <= 1.5*abs(z) for z in C if abs(z) <= 1",
        "sum(1/k, k, 1, n) <= 3 for n in 1..oo",
        "x < 0 for n in 1..oo, x in [0, 1e-9/n]",
    ],
)
def test_a_false_goal_is_pruned(text):
    assert not sample.plausible(goal(text))


def test_a_goal_about_an_unknown_function_is_plausible():
    about = goal(
        "f(x) < 0 for x in R", ["unknown f(R): R", "suppose positive: f(t) > 0 for t in R"]
    )
    assert sample.plausible(about)
    assert not sample.signs(about.hypotheses, var("x"))


def test_points_meet_dependent_bounds():
    hypotheses = goal("x > 0 for n in 1..oo, x in (n, n + 1/n)").hypotheses
    at = sample.points(hypotheses)
    n, x = at[var("n", "Z")], at[var("x")]
    assert len(n) > 50
    assert np.all((n % 1 == 0) & (n < x) & (x < n + 1 / n))
    assert sample.signs(hypotheses, read_term("x - 2", {"x": var("x")})) == {-1, 1}
