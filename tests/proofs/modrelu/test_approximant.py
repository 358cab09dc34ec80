"""Theorem 9."""

import pytest
from flint import acb, arb, fmpq

from verify.errors import ClaimError
from verify.proofs.modrelu.approximant import approximate
from verify.proofs.modrelu.architecture import Architecture
from verify.proofs.modrelu.gaussian import I
from verify.proofs.modrelu.network import combination

WAVE = "(sin(x)*cos(y) + i*cos(x + y))/2"


@pytest.mark.parametrize(
    ("dim", "order", "multiplier", "grid"),
    [(1, 3, "paper", "paper"), (1, 2, "shallow", "coarse")],
)
def test_counting_by_shape_agrees_with_counting_every_term(dim, order, multiplier, grid):
    built = Architecture(dim, order, "0.49", multiplier=multiplier, grid=grid)
    every = combination((I + 1, built.network(term)) for term in built).size
    assert built.size[:3] == every[:3]
    assert every.largest_norm <= built.size.largest_norm <= 2 * every.largest_norm


def test_the_network_of_26_million_weights():
    built = approximate(WAVE, order=3, eps="1/4")
    assert built.size[:3] == (87, 6176502, 26149601)
    assert built.error < fmpq(1, 4)
    value = built("0.3 + 0.7i")
    assert abs(value - acb(arb(0.3).sin() * arb(0.7).cos(), arb(1).cos()) / 2) < 1e-3


@pytest.mark.parametrize(
    "function", ["1", "z^2/2", "exp(i*z)", "conj(z)*z/2", "1/(3 + z)", "sqrt(2 + z)/2"]
)
def test_the_bound_holds_at_corners_and_between_nodes(function):
    built = approximate(function, order=2, eps="1/4", multiplier="shallow", grid="coarse")
    for point in ["0", "1 + i", "i", "1/8 + 7i/8", "0.31 + 0.64i"]:
        assert built.error_at(point) < arb(built.error)


def test_a_polynomial_of_lower_degree_is_reproduced_but_for_the_products():
    built = approximate("x^2/2 + i*x*y", order=3, eps="1/4", multiplier="shallow")
    assert built.error_at("0.1 + 0.9i") < 1e-4


def test_two_variables_by_the_terms_near_the_point():
    built = approximate("z1*z2/2", dim=2, order=2, eps="1/4", multiplier="shallow")
    value = built("0.5 + 0.25i", "i")
    assert value.contains(acb(-0.125, 0.25))
    assert value.rad() < 0.5
    with pytest.raises(ClaimError, match="terms"):
        built.network.layers()


@pytest.mark.parametrize(
    ("function", "options", "cause"),
    [
        ("z^2", {}, r"in \[-1, 1\]"),
        ("sin(3*x)/2", {}, r"derivative of Re\(g\) in x"),
        ("1/(z - 1/2)", {}, "defined"),
        ("abs(x - 1/3)", {}, "smooth"),
        ("w", {}, "w"),
        ("z", {"eps": "1/2"}, "eps < 1/2"),
        ("z", {"dim": 3}, "dim is an integer from 1 to 2"),
        ("z", {"order": 1, "eps": "1e-9"}, "cells"),
    ],
)
def test_what_the_theorem_does_not_cover_is_refused(function, options, cause):
    with pytest.raises(ClaimError, match=cause):
        approximate(function, **{"order": 2, "eps": "1/4", **options})


def test_a_point_off_the_cube_is_refused():
    with pytest.raises(ClaimError, match="outside the certified domain"):
        approximate("z", order=3, eps="1/4")("-0.1")
