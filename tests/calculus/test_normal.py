"""Normal forms, signs, derivatives and parts agree with certified values at points."""

import random

import pytest
from flint import ctx, fmpq

from verify.arithmetic.table import FUNCTIONS
from verify.calculus import sign
from verify.calculus.derivative import derivative
from verify.calculus.domain import defined, smooth
from verify.calculus.parts import realified
from verify.calculus.point import Point, Undefined, Unknown
from verify.calculus.ring import Ring
from verify.calculus.signs import context
from verify.errors import Rejected
from verify.language.expr import PI, I, node, num, substitute, var
from verify.language.logic import compare

x, y, n = var("x"), var("y"), var("n", "Z")
VALUES = [
    fmpq(p, q) for p, q in [(-2, 1), (-1, 1), (-1, 2), (0, 1), (1, 3), (1, 1), (3, 2), (2, 1)]
]
COMMON = ["neg", "sqrt", "exp", "log", "abs", "sgn", "sin", "cos", "tan", "sinh", "cosh", "tanh"]
REAL = [name for name, entry in FUNCTIONS.items() if len(entry.parameters) == 1] + COMMON
COMPLEX = [*COMMON, "conj", "Re", "Im", "arg"]


def random_term(rng, depth, leaves=(x, y, x, y, n, PI), functions=REAL):
    if depth == 0 or rng.random() < 0.1:
        return rng.choice(leaves) if rng.random() < 0.75 else num(rng.choice(VALUES))
    a, b = (random_term(rng, depth - 1, leaves, functions) for _ in range(2))
    if rng.random() < 0.35:
        return node(rng.choice(functions), a)
    op = rng.choice(["+", "-", "*", "*", "/", "^", "^", *["min", "max"] * (functions is REAL)])
    return node(op, a, num(rng.choice(VALUES)) if op == "^" and rng.random() < 0.6 else b)


def points(rng, count):
    for _ in range(count):
        values = [rng.choice(VALUES), rng.choice(VALUES), rng.randint(-2, 3)]
        yield Point(dict(zip((x, y, n), map(num, values), strict=True)))


def truth(at, formula):
    """True, False, "undefined", or None where the balls cannot tell."""
    try:
        with ctx.workprec(100):
            return at.truth(formula)
    except Undefined:
        return "undefined"
    except Unknown:
        return None


def near(a, b, digits=15):
    size = node("+", num(1), node("abs", a))
    return compare(node("abs", node("-", a, b)), "<=", node("*", num(fmpq(1, 10**digits)), size))


def check_normal_form(seed):
    rng = random.Random(seed)
    e = random_term(rng, rng.choice([2, 3]))
    subjects = [x, y, n, x - y, random_term(rng, 1), random_term(rng, 2)]
    relations = ["<", "<=", ">", ">=", ">=", ">", "!=", "=="]
    hypotheses = tuple(
        compare(u, rng.choice(relations), rng.choice([0, 0, 1])) for u in rng.sample(subjects, 2)
    )
    known, checked = context(hypotheses), 0
    try:
        normal, factors, signs = known.simplify(e), known.factors(e).expr(), known.signs(e)
    except Rejected:
        return 0
    for at in points(rng, 12):
        if all(truth(at, h) is True for h in hypotheses) and truth(at, near(e, e)) is True:
            checked += 1
            assert not known.absurd
            assert truth(at, near(e, normal)) in (True, None)
            assert truth(at, near(e, factors)) in (True, None)
            for bit, relation in ((sign.NEGATIVE, "<"), (sign.NULL, "=="), (sign.POSITIVE, ">")):
                assert signs & bit or truth(at, compare(e, relation, 0)) is not True
    return checked


@pytest.mark.parametrize("block", range(4))
def test_normal_forms_and_signs_hold_wherever_the_term_is_defined(block):
    assert sum(map(check_normal_form, range(250 * block, 250 * (block + 1)))) > 200


def test_the_condition_for_being_defined_is_right():
    rng, outcomes = random.Random(1), set()
    for _ in range(400):
        e = random_term(rng, 3)
        for at in points(rng, 3):
            promised, seen = truth(at, defined(e)), truth(at, near(e, e))
            assert promised != "undefined"
            if None not in (promised, seen):
                assert promised == (seen is True)
                outcomes.add(promised)
    assert outcomes == {True, False}


def test_derivatives_match_difference_quotients_where_the_term_is_smooth():
    rng, h, checked = random.Random(2), num(fmpq(1, 10**12)), 0
    for _ in range(300):
        e = random_term(rng, 2)
        quotient = node("/", node("-", substitute(e, {x: x + h}), substitute(e, {x: x - h})), 2 * h)
        for at in points(rng, 3):
            if x in e.free and truth(at, smooth(e, x)) is True:
                assert truth(at, near(derivative(e, x), quotient, digits=8)) in (True, None)
                checked += 1
    assert checked > 200


def test_parts_and_normal_forms_of_complex_terms_keep_their_values():
    rng, checked = random.Random(3), 0
    for _ in range(400):
        e = random_term(rng, 2, (x + I * y, x - I * n, I * y, x), COMPLEX)
        whole = node("+", realified(node("Re", e)), node("*", I, realified(node("Im", e))))
        for at in points(rng, 3):
            if truth(at, near(e, e)) is True:
                assert truth(at, near(e, whole)) in (True, None)
                assert truth(at, near(e, context(()).simplify(e))) in (True, None)
                checked += 1
    assert checked > 500


def test_a_root_is_not_smooth_in_its_index():
    at = Point({x: num(2), n: num(3)})
    assert truth(at, smooth(node("root", x, n), x)) is True
    assert truth(at, smooth(node("root", n, x), x)) is False


def test_a_range_from_a_modulus_has_exact_ends():
    bound = num(fmpq(3**100, 2**158))  # More bits than the working precision.
    for size in (node("abs", x), x**2):
        values = context((compare(size, "<=", bound),)).box[x]
        assert values.lo.is_exact() and -2 < values.lo < -1


def test_a_large_number_keeps_the_factor_that_is_not_split():
    rest = 2**127 - 1
    logarithm = node("log", num(8 * rest))
    assert context(()).is_zero(logarithm - 3 * node("log", num(2)) - node("log", num(rest)))
    assert not context(()).is_zero(logarithm - 3 * node("log", num(2)))


def test_a_polynomial_of_high_degree_in_two_variables_loses_only_its_repeated_factors():
    x, y = var("x"), var("y")
    hard = sum((-1) ** k * x ** (30 - k) * y**k for k in range(31)) - 1
    term = hard * (x - y) ** 2
    assert sorted(k for _, k in Ring(term).factors(term)[1]) == [1, 2]
