"""Each premise of each logical rule, broken on a false goal."""

import inspect

import pytest

from verify.calculus.domain import defined
from verify.errors import Rejected
from verify.kernel import coordinates, derivative, logic, rules
from verify.kernel.algebra import algebra
from verify.kernel.goal import Goal
from verify.kernel.proof import cite, step
from verify.language.expr import FALSE, ONE, TRUE, ZERO, node, var
from verify.language.logic import forall
from verify.language.parser import read_formula, read_term

NAMES = {name: var(name) for name in "xyst"} | {"n": var("n", "Z"), "z": var("z", "C")}
x, y, s, t, n, z = NAMES.values()


def f(text):
    return read_formula(text, NAMES)


def term(text):
    return read_term(text, NAMES)


def goal(claim, *hypotheses):
    return Goal(tuple(map(f, hypotheses)), f(claim))


def claims(done):
    return [subgoal.claim for subgoal in done.subgoals]


@pytest.mark.parametrize(
    "false",
    [
        goal("x > 0", "x >= 0"),
        goal("x^2 > 0"),
        goal("x*y >= 0", "x >= 0"),
        goal("sqrt(x^2) == x"),
        goal("log(x^2) == 2*log(abs(x) + 1)"),
        goal("(x^2)^(1/2)*x >= 0"),
        goal("x^y > 0", "x >= 0"),
        goal("x^n >= 0"),
        goal("(-1)^n == 1"),
        goal("z^2 == abs(z)^2"),
        goal("Re(z^2) >= 0"),
        goal("sqrt(z^2) == z"),
        goal("log(exp(z)) == z"),
        goal("n >= 1", "n > -1"),
        goal("x >= 1", "x > 0"),
        goal("floor(x) == 0", "x >= 0", "x <= 1"),
        goal("sgn(x) == 1", "x >= 0"),
        goal("x >= 0", "x*y >= 0", "y >= 0"),
        goal("x > 0", "x/y > 0"),
        goal("x > 0 or x < 0"),
        goal("x >= 0 and x <= 1", "x >= 0"),
        goal("x >= y", "x^s >= y^s", "x > 0", "y > 0"),
        goal("x >= y", "acos(x) >= acos(y)"),
        goal("asin(sin(x)) == x"),
        goal("0^x == 0", "x >= 0"),
        goal("x^y == x^(2*y)"),
    ],
)
def test_what_is_false_is_not_evident(false):
    with pytest.raises(Rejected):
        step(false, logic.evident)


@pytest.mark.parametrize(
    "true",
    [
        goal("sqrt(x^2) == abs(x)"),
        goal("sqrt(x*y) == sqrt(x)*sqrt(y)", "x >= 0", "y >= 0"),
        goal("log(x*y) == log(x) + log(y)", "x > 0"),
        goal("sin(2*x) == 2*sin(x)*cos(x)"),
        goal("cosh(x)^2 - sinh(x)^2 == 1"),
        goal("gamma(x + 2) == x*(x + 1)*gamma(x)", "x > 0"),
        goal("x^(y + 1) == x*exp(y*log(x))", "x > 0"),
        goal("(-1)^(2*n + 1) == -1"),
        goal("x >= y", "exp(x) >= exp(y)"),
        goal("n >= 1", "n > 0"),
        goal("x == 7", "x > 1", "x < 0"),
    ],
)
def test_what_is_evident(true):
    assert step(true, logic.evident).subgoals == ()


EVERY = forall([x], f("x > 0"), f("log(x) <= x"))
EVERY_INTEGER = forall([n], TRUE, f("n^2 >= n"))


@pytest.mark.parametrize(
    ("false", "rule", "arguments"),
    [
        (goal("x > 0 or x > 1"), logic.both, ()),
        (goal("x > 0 and 1 > 0"), logic.either, (1,)),
        (goal("x > 0 or x > 1"), logic.either, (2,)),
        (goal("x > 0 or x > 1"), logic.either, (-1,)),
        (goal("x > 0"), logic.cases, (x,)),
        (goal("x > 0"), logic.have, (x,)),
        (goal("x > 0"), logic.branch, (FALSE,)),
        (Goal((TRUE,), f("x > 0")), logic.branch, (TRUE,)),
        (goal("x > 0"), logic.weaken, ([f("x > 0")],)),
        (goal("log(y) <= y"), logic.use, (EVERY, [y])),
        (goal("y > 0", "x > 0"), logic.use, (f("x > 0"), [])),
        (Goal((EVERY,), f("y > 0")), logic.use, (EVERY, [])),
        (Goal((EVERY,), f("y > 0")), logic.use, (EVERY, [z])),
        (Goal((EVERY_INTEGER,), f("y^2 >= y")), logic.use, (EVERY_INTEGER, [y])),
        (goal("x > 0"), logic.intro, ([],)),
        (Goal((f("y > 0"),), forall([x], TRUE, f("x > 0"))), logic.intro, ([y],)),
        (Goal((), forall([x], TRUE, f("x^2 >= x"))), logic.intro, ([n],)),
        (Goal((), forall([x, y], TRUE, f("x == y"))), logic.intro, ([s, s],)),
        (Goal((), forall([x], TRUE, f("x > 0"))), logic.intro, (([term("y^2 + 1")]),)),
        (goal("x > 0"), logic.name, (x, ONE)),
        (goal("x > 0"), logic.name, (s, s + 1)),
        (goal("x > 0"), logic.name, (n, term("1/2"))),
        (goal("x > 0"), logic.name, (s, z)),
        (goal("x > 0"), logic.replace, (f("x > 0"), TRUE)),
        (goal("x > 0"), cite, (f("x > 0"),)),
        (goal("x > 0"), algebra, (ONE, f("x + 1 > 0"))),
        (goal("x^2 > 0"), algebra, (ONE, f("x^2 >= 0"))),
        (goal("x^2 <= 0"), algebra, (z, f("0 <= -x^2*Re(z)"))),
        (goal("x > 0"), derivative.rises, (x, x, ZERO, ONE, "<")),
        (goal("x > 0"), derivative.rises, (s, s, ZERO, s, "<")),
        (goal("x > 0"), derivative.rises, (n, n, ZERO, ONE, "<")),
        (goal("x > 0"), derivative.rises, (s, s, ZERO, ONE, "!=")),
        (goal("x > 0"), derivative.rises, (s, s * z, ZERO, ONE, "==")),
        (goal("x > 0"), derivative.rises, (s, s, z, ONE, "<")),
        (goal("x > 0"), derivative.drifts, (s, s, s * z, ZERO, ONE)),
        (goal("x > 0"), derivative.table, ("sin", "x > 0 for x in R")),
        (goal("x <= y"), derivative.monotone, (f("sin(x) <= sin(y)"),)),
        (goal("x <= y"), derivative.monotone, (f("erfc(x) <= erfc(y)"),)),
        (goal("x <= y"), derivative.monotone, (f("atan(x) <= exp(y)"),)),
        (goal("x <= y"), derivative.monotone, (f("x^2 <= y^3"),)),
        (goal("x < y"), derivative.monotone, (f("exp(x) <= exp(y)"),)),
        (goal("x <= y"), derivative.monotone, (f("exp(x) <= exp(s)"),)),
        (goal("x <= y"), derivative.monotone, (f("x*s <= y*s"),)),
        (goal("x == Re(z)"), coordinates.cartesian, (z, x, y)),
        (goal("Re(z) == Im(z)"), coordinates.cartesian, (z, x, x)),
        (goal("Re(z)^2 >= Re(z)"), coordinates.cartesian, (z, n, y)),
        (goal("Re(z^2) >= 0"), coordinates.cartesian, (z**2, x, y)),
        (goal("Im(z) == 0"), coordinates.polar, (z, s, t, -t)),
        (goal("abs(z) == 1"), coordinates.polar, (z, s, t, term("i"))),
    ],
)
def test_a_broken_premise_is_rejected(false, rule, arguments):
    with pytest.raises(Rejected):
        step(false, rule, *arguments)


@pytest.mark.parametrize(
    ("start", "rule", "arguments", "owed"),
    [
        (goal("x > 0"), logic.have, (f("log(x) == log(x)"),), ["x > 0", "log(x) == log(x)"]),
        (goal("x > 0"), logic.cases, (f("log(x) > 0"),), ["x > 0"]),
        (goal("x != 0"), logic.name, (s, 1 / x), ["x != 0"]),
        (goal("x > 0"), logic.replace, (x, term("sqrt(x)^2")), ["x >= 0", "x == sqrt(x)^2"]),
        (Goal((EVERY,), f("y > 0")), logic.use, (EVERY, [1 / y]), ["y != 0", "1/y > 0"]),
        (goal("x >= 0"), algebra, (x, f("x^2 >= 0")), ["", "x > 0"]),
        (goal("x == 0"), algebra, (y, f("0 == -x*y")), ["", "y != 0"]),
        (goal("x >= 0"), algebra, (ONE, f("sqrt(x)^2 >= 0")), ["x >= 0"]),
        (goal("x <= y"), derivative.monotone, (f("log(x) <= log(y)"),), ["x > 0 and y > 0"]),
        (
            goal("x <= y"),
            derivative.monotone,
            (f("x^2 <= y^2"),),
            ["", "2 > 0", "x >= 0", "y >= 0"],
        ),
        (
            goal("x > 0"),
            derivative.rises,
            (s, -1 / s, 1 / x, y, "<"),
            ["x != 0", "1/x < y", "s != 0"],
        ),
        (
            goal("x > 0"),
            derivative.rises,
            (s, term("floor(s)"), x, y, "=="),
            ["", "x <= y", "s != floor(s)"],
        ),
        (
            goal("x > 0"),
            derivative.rises,
            (s, term("abs(s)"), x, y, "<="),
            ["", "x <= y", "", "s != 0"],
        ),
        (goal("Im(z) == 0"), coordinates.polar, (z, s, t, term("log(x)")), ["x > 0"]),
    ],
)
def test_side_conditions_become_subgoals(start, rule, arguments, owed):
    assert claims(step(start, rule, *arguments))[: len(owed)] == list(map(f, owed))


def test_cases_cover_a_formula_and_its_negation():
    _, yes, no = step(goal("y > 0"), logic.cases, f("x < 1 and y == 2")).subgoals
    assert yes == goal("y > 0", "x < 1", "y == 2")
    assert no == goal("y > 0", "x >= 1 or y != 2")


def test_a_part_assumes_only_what_stands_before_it():
    assert step(goal("x > 0 and y > 0"), logic.both).subgoals == (
        goal("x > 0"),
        goal("y > 0", "x > 0"),
    )
    assert step(goal("x > 0 or y > 0"), logic.either, 0).subgoals == (goal("x > 0"),)
    assert step(goal("x > 0 or y > 0"), logic.either, 1).subgoals == (goal("y > 0", "x <= 0"),)


def test_guarded_terms_are_not_taken_to_be_defined():
    guarded = goal("x <= 0 or log(x) < x", "y == 0 or 1/y > 0")
    assert step(guarded, logic.domains).subgoals == (guarded,)
    assert claims(step(guarded, logic.have, f("log(x) < 1/y")))[0] == f("x > 0 and y != 0")


def test_the_mean_value_theorem_takes_continuity_at_the_ends_and_slopes_inside():
    *_, ends, inside, slope, rest = step(
        goal("t > 0"), derivative.rises, s, s**2, x, y, "<"
    ).subgoals
    assert ends.hypotheses == (f("x <= s"), f("s <= y"))
    assert inside.hypotheses == slope.hypotheses == (f("x < s"), f("s < y"))
    assert slope.claim == f("0 < 2*s")
    assert rest == goal("t > 0", "x^2 < y^2")


def test_a_step_closes_only_with_proofs_of_its_own_subgoals():
    true = step(goal("1 > 0"), logic.evident).close()
    with pytest.raises(Rejected, match="left without proof"):
        step(goal("x > 0"), logic.domains).close(true)
    with pytest.raises(Rejected, match="left without proof"):
        step(goal("x > 0"), logic.domains).close()


def test_only_the_kernel_has_rules():
    def wishful(goal):
        return []

    with pytest.raises(Rejected, match="not a rule"):
        step(goal("x > 0"), wishful)


def test_complex_numbers_have_no_order():
    assert defined(node("<", z, ONE)) is FALSE


def test_no_two_rules_share_a_name():
    listed = [line for line in inspect.getsource(rules).splitlines() if line.startswith(" " * 8)]
    assert len(listed) == len(rules.RULES)


@pytest.mark.parametrize(
    "false",
    [
        goal("x^40*x^25 - x^65 > 0", "x > 0"),
        goal("exp(x/3)*exp(x/16) != exp(19*x/48)"),
        goal("sin(x^40*x^25 + x^65) == sin(x^65)"),
        goal("exp((x^40*x^25 + x^65)/y) == exp(x^65/y)"),
    ],
)
def test_monomials_that_are_written_alike_both_count(false):
    with pytest.raises(Rejected):
        step(false, logic.evident)
