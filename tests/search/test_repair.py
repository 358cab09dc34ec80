from fractions import Fraction
from functools import partial

import pytest

from verify.language.parser import read_statement
from verify.search.questions.best import best_constant
from verify.search.questions.repair import repairs
from verify.search.settle import Outcome, settle

briefly = partial(settle, rounds=1)


def repaired(text, settle_repair=briefly):
    wrong = settle(read_statement(text)).counterexample
    return [repair.statement.text for repair in repairs(wrong, settle_repair, seconds=60)]


@pytest.mark.parametrize(
    ("text", "repair"),
    [
        ("exp(x) > 1 + x for x in R", "exp(x) >= 1 + x for x in R"),
        ("x*log(x) <= 0 for x in [0, 1]", "x*log(x) <= 0 for x in (0, 1]"),
        ("x*(1 - x) <= 0.2 for x in [0, 1]", "x*(1 - x) <= 1/4 for x in [0, 1]"),
        ("(x + y)^2 <= x^2 + y^2 for x, y in R", "(x + y)^2 <= 2*(x^2 + y^2) for x, y in R"),
        ("sqrt(x) <= x for x in [0, oo)", "sqrt(x) <= x for x in [1, oo)"),
        ("n^2 >= 7*n for n in 1..oo", "n^2 >= 7*n for n in 7..oo"),
        ("cos(x) >= 1 + x^2/2 for x in R", "cos(x) >= 1 - x^2/2 for x in R"),
        ("cos(x) >= 1 + x^2/2 for x in R", "cos(x) <= 1 + x^2/2 for x in R"),
        (
            "(x + y)^2 == x^2 + 4*x*y + y^2 for x, y in R",
            "(x + y)^2 == x^2 + 2*x*y + y^2 for x, y in R",
        ),
        ("sum(1, k, 0, n) == n for n in 1..9", "sum(1, k, 1, n) == n for n in 1..9"),
    ],
)
def test_repairs(text, repair):
    assert repair in repaired(text)


def test_a_sharp_constant_gets_a_second_and_harder_attempt():
    wrong = settle(read_statement("x*(1 - x) <= c for x in R", ["let c = 0.2"])).counterexample
    [repair] = repairs(wrong, lambda _: Outcome(), seconds=60, harder=settle)
    assert repair.statement.context == ("let c = 1/4",)


def test_no_edit_is_begun_once_the_time_is_up():
    wrong = settle(read_statement("x^2 > 0 for x in R")).counterexample
    assert repairs(wrong, settle, seconds=-1) == []


def test_only_proved_repairs_are_offered():
    assert not repaired("x^2 > 0 for x in [0, 1]", lambda _: Outcome())


@pytest.mark.parametrize(
    ("text", "sharp"),
    [
        ("x - sin(x) <= C*x^3 for x in [0, oo)", "1/6"),
        ("x^2 + 1/2 >= C*x + x for x in [1, 2]", "1/2"),
    ],
)
def test_best_constant(text, sharp):
    best = best_constant(read_statement(text, ["let C = 1"]), "C", briefly)
    low, high = map(Fraction, best.enclosure)
    assert best.exact == sharp
    assert low <= Fraction(sharp) <= high < low + 1e-9


def test_an_end_that_is_not_proved_is_infinite():
    best = best_constant(
        read_statement("x <= C for x in [0, 2]", ["let C = 3"]), "C", lambda _: Outcome()
    )
    assert (best.enclosure[1], best.exact) == ("inf", "")
