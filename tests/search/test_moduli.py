"""Errors are added up by the triangle inequality, without coordinates."""

import pytest

from verify.kernel.theorem import obligations
from verify.language.parser import read_statement
from verify.search.logical.relevance import by_forgetting
from verify.search.planar.moduli import by_equations, by_naming_moduli, by_triangle
from verify.search.prover import Prover
from verify.search.strategy import attack

UNKNOWN = ("unknown f(C): C",)


def attempt(tactic, text):
    prover = Prover(attack, seconds=60)
    prover.left = 300_000
    return prover.attempt(tactic, obligations(read_statement(text, UNKNOWN))[-1])


@pytest.mark.parametrize(("constant", "true"), [("5 + t", True), ("4.99 + t", False)])
def test_weights_may_be_complex_or_parameters(constant, true):
    text = (
        f"abs((3 + 4*i)*(f(z) - z) - t*f(w)) <= ({constant})*d for z, w in C, t, d in (0, oo) "
        "if abs(f(z) - z) <= d and abs(f(w)) <= d"
    )
    assert (attempt(by_triangle, text) is not None) == true


def test_moduli_on_the_right_serve_as_bounds():
    text = "abs(a*b - c*d) <= abs(a)*abs(b - d) + abs(d)*abs(a - c) for a, b, c, d in C"
    assert attempt(by_triangle, text) is not None


@pytest.mark.parametrize(("value", "true"), [("i*z + w", True), ("z + w", False)])
def test_equations_combine(value, true):
    text = f"i*f(z) + f(w) == {value} for z, w in C if f(z) == z and f(w) + z == w + f(z)"
    assert (attempt(by_equations, text) is not None) == true


@pytest.mark.parametrize(("bound", "true"), [("d*(1 + r)", True), ("d*r", False)])
def test_errors_pass_through_a_product(bound, true):
    text = (
        f"abs(a*b - c*w) <= {bound} + d^2 for a, b, c, w in C, d, r in (0, oo) "
        "if abs(a - c) <= d and abs(b - w) <= d and abs(c) <= 1 and abs(w) <= r"
    )
    assert (attempt(by_triangle, text) is not None) == true


@pytest.mark.parametrize(("least", "true"), [("1", True), ("1.01", False)])
def test_named_moduli_keep_their_triangle_inequalities(least, true):
    text = f"abs(z + r + 1) >= {least} for z in C, r in (0, oo) if abs(z) <= r"
    assert (attempt(by_naming_moduli, text) is not None) == true


def test_only_hypotheses_about_other_things_are_forgotten():
    large = "abs(f(z) + f(2*z) + f(3*z)) <= x"
    assert attempt(by_forgetting, f"x^2 <= x for x in [0, 1], z in C if {large}") is not None
    assert attempt(by_forgetting, f"0 <= x^3 for x in R, z in C if {large}") is None
