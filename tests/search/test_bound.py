"""Infima and suprema, against values from mpmath."""

from decimal import Decimal

import mpmath
import pytest

from verify.errors import ClaimError
from verify.language.parser import read_range
from verify.search.questions.bound import bound


def ranged(text, **options):
    return bound(*read_range(text), **{"seconds": 60} | options)


def assert_encloses(end, value, digits=10):
    with mpmath.workdps(digits + 30):
        low, high, value = mpmath.mpf(end.low), mpmath.mpf(end.high), value()
        assert low <= value <= high
        assert high - low <= 2 * (abs(value) or 1) / mpmath.mpf(10) ** digits
    assert end.sharp and end.theorem


@pytest.mark.parametrize(
    ("text", "inf", "sup"),
    [
        ("x*exp(-x) for x in [0, oo)", lambda: 0, lambda: 1 / mpmath.e),
        ("x^2 - 2*x for x in (0, 3)", lambda: -1, lambda: 3),
        ("atan(x) for x in R", lambda: -mpmath.pi / 2, lambda: mpmath.pi / 2),
        ("(1 + 1/n)^n for n in 1..oo", lambda: 2, lambda: +mpmath.e),
        ("abs(sin(n)) for n in 1..400", lambda: abs(mpmath.sin(355)), lambda: abs(mpmath.sin(344))),
        ("x*y for x, y in [0, 1] if x^2 + y^2 <= 1", lambda: 0, lambda: 0.5),
        ("abs(z^2 + z) for z in C if abs(z) <= 1", lambda: 0, lambda: 2),
        ("1e-30*(x^3 - x) for x in [0, 1]", lambda: -2 / mpmath.sqrt(27) / 10**30, lambda: 0),
    ],
)
def test_both_extrema_to_ten_digits(text, inf, sup):
    found = ranged(text)
    assert_encloses(found.inf, inf)
    assert_encloses(found.sup, sup)
    assert not found.timed_out


def test_a_thousand_digits_at_a_minimum_without_closed_form():
    def least():
        x = mpmath.findroot(lambda x: mpmath.exp(x) + 2 * x, -0.35)
        return mpmath.exp(x) + x**2

    assert_encloses(ranged("exp(x) + x^2 for x in [-1, 1]", digits=1000).inf, least, 1000)


def test_attained_approached_and_infinite():
    found = ranged("1/x for x in [1, oo)")
    assert (found.sup.attained, found.sup.point) == (True, {"x": "1"})
    assert (found.inf.attained, found.inf.note) == (False, "approached as x -> oo")
    unbounded = ranged("log(x) for x in (0, 1]").inf
    assert (unbounded.low, unbounded.high, unbounded.attained) == ("-inf", "-inf", False)


def test_a_pole_that_a_condition_takes_out():
    found = ranged("1/x for x in [-1, 1] if x != 0")
    assert (found.inf.high, found.sup.low) == ("-inf", "inf")


def test_a_limit_that_a_condition_cuts_off_is_not_taken():
    found = ranged("x for x in [0, oo) if x^2 <= 4")
    assert (Decimal(found.sup.low), found.sup.attained) == (2, True)


def test_without_time_the_enclosure_is_wide_but_right():
    found = ranged("sin(x) for x in [0, 3]", seconds=0)
    assert found.timed_out and not found.sup.sharp
    assert Decimal(found.sup.low) <= 1 <= Decimal(found.sup.high)


@pytest.mark.parametrize(
    ("text", "digits", "message"),
    [
        ("1/x for x in [-1, 1]", 10, "1/x is undefined at x = 0"),
        ("z for z in C", 10, "complex"),
        ("x for x in [0, 1]", 1001, "digits"),
        ("x for x in [0, 1] if x > 2", 10, "empty"),
    ],
)
def test_bad_input(text, digits, message):
    with pytest.raises(ClaimError, match=message):
        ranged(text, digits=digits)
