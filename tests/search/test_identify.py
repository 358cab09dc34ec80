import math
import random

import pytest
from flint import fmpq

from verify.calculus.constants import is_zero
from verify.language.parser import read_term
from verify.search.numerics.identify import identify, simplest


@pytest.mark.parametrize(
    ("number", "text"),
    [
        (-3 / 7, "-3/7"),
        (math.pi / 6, "pi/6"),
        (math.sqrt(0.5), "sqrt(2)/2"),
        (1 / math.e, "1/e"),
        (math.log(3), "log(3)"),
        (2.5**0.25, "(5/2)^(1/4)"),
        ((1 + math.sqrt(5)) / 2, "(1 + sqrt(5))/2"),
        (math.e - 1, "e - 1"),
    ],
)
def test_the_simplest_form_comes_first(number, text):
    assert is_zero(identify(number, 1e-12)[0] - read_term(text, {}))


def test_a_random_number_has_no_form():
    rng = random.Random(1)
    assert not any(identify(rng.random(), 1e-15) for _ in range(5))


def test_the_simplest_rational_of_an_interval():
    assert simplest(fmpq(314, 100), fmpq(315, 100)) == fmpq(22, 7)
    assert simplest(fmpq(-1), fmpq(3)) == 0
