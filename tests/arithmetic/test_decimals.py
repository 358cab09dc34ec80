from fractions import Fraction

from flint import arb, fmpq
from hypothesis import given, settings
from hypothesis import strategies as st

from verify.arithmetic.decimals import outward


@settings(derandomize=True, max_examples=200)
@given(st.fractions(), st.integers(-400, 400), st.integers(1, 30), st.booleans())
def test_the_decimals_enclose_the_number(fraction, exponent, digits, as_ball):
    exact = fraction * Fraction(10) ** exponent
    number = fmpq(exact.numerator, exact.denominator)
    low, high = map(Fraction, outward(arb(number) if as_ball else number, digits))
    assert low <= exact <= high
    assert high - low <= abs(exact) * Fraction(30, 10 ** min(digits, 15))


def test_short_decimals_are_kept_and_huge_ones_are_written():
    assert outward(fmpq(-1, 10)) == ("-0.1", "-0.1")
    assert outward(arb(10) ** 10**6 * 2.5, 1) == ("2e1000000", "3e1000000")
    assert outward(arb.nan()) == ("-inf", "inf")
