import pytest

from verify.calculus.constants import is_zero, sign, truth
from verify.calculus.identities import vanishes
from verify.language.expr import PI, I, node, num
from verify.language.parser import read_formula, read_term


def term(text):
    return read_term(text, {})


ZEROS = [
    "sin(1)^2 + cos(1)^2 - 1",
    "4*atan(1/5) - atan(1/239) - pi/4",
    "(2^(1/3) - 1)^(1/3) - (1/9)^(1/3) + (2/9)^(1/3) - (4/9)^(1/3)",
    "gamma(1/4)*gamma(3/4) - pi*sqrt(2)",
    "gamma(1/6)*gamma(2/3) - 2^(2/3)*sqrt(pi)*gamma(1/3)",
    "gamma(1/8)*gamma(5/8) - 2^(3/4)*sqrt(pi)*gamma(1/4)",
    "gamma(-3/2) - 4*sqrt(pi)/3",
    "digamma(3) - 3/2 + euler",
    "zeta(2) - pi^2/6",
    "erf(1) + erfc(1) - 1",
    "erfc(-1) + erfc(1) - 2",
    "cosh(2)^2 - sinh(2)^2 - 1",
    "lambertw(-exp(-1)) + 1",
    "sqrt(sin(pi))",
    "acos(sin(pi/2))",
    "floor(log(8)/log(2)) - 3",
    "abs(1 - sqrt(2)) + max(1, -pi) - sqrt(2)",
    "sum(sin(2*pi*k/5), k, 1, 5)",
    "exp(i*pi) + 1",
    "log(exp(i*pi)) - i*pi",
    "abs(3/5 + 4*i/5) - 1",
    "arg(exp(i*pi)) - pi",
    "sqrt(exp(i*pi)) - i",
    "exp(i*pi)^(1/3) - exp(i*pi/3)",
    "sgn(exp(i*pi)) + conj(i)*i",
    "sinh(i) - i*sin(1)",
    "(-2)^(log(8)/log(2)) + 8",
]


@pytest.mark.parametrize("text", ZEROS)
def test_an_exact_zero_is_found_and_a_near_one_is_not(text):
    assert is_zero(term(text))
    assert not is_zero(term(f"{text} + 1e-300"))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("exp(pi*sqrt(163)) - 640320^3 - 744", -1),
        ("exp(1e-400) - 1 - 1e-400", 1),
        ("9^9^9 - factorial(10^7)", 1),
        ("factorial(10^100)", 1),
        ("sin(pi)", 0),
    ],
)
def test_signs(text, expected):
    assert sign(term(text)) == expected


@pytest.mark.parametrize(
    "text",
    ["0*sqrt(-1)", "0/sin(pi)", "0*tan(pi/2)", "(-8)^(1/3) - (-8)^(1/3)", "0*gamma(-sqrt(4))"],
)
def test_a_term_without_a_value_is_not_zero(text):
    assert not is_zero(term(text))
    assert sign(term(text)) is None


@pytest.mark.parametrize(
    "text",
    [
        "9^9^9^9 < 1",
        "abs(zeta(1/2 + 1e18*i)) < 0",
        "sum(1/k, k, 1, 10^12) < 1",
        "floor(9^9^9*pi) < 0",
    ],
)
def test_what_is_out_of_reach_is_not_true(text):
    assert not truth(read_formula(text, {}))


def test_a_near_tie_between_long_numbers_is_left_to_more_bits():
    x = "5557923278685079*2^(-848)"
    assert sign(term(f"asin({x}) - {x}")) == 1


def test_the_real_branch_of_a_complex_choice_stays_complex():
    minus_one = node("if", node("<", num(3), PI), num(-1), I)
    assert not vanishes((minus_one**PI) ** 2 - 1)
    assert vanishes(minus_one + 1)
