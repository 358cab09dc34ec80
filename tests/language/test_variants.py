"""Statements near a given one."""

import pytest

from verify.language import variants
from verify.language.expr import num, var
from verify.language.parser import read_statement
from verify.language.printer import show


@pytest.mark.parametrize(
    ("chain", "ends"),
    [
        ("1 <= 2 == 2 < 3", "1 < 3"),
        ("3 >= 2 >= 1", "3 >= 1"),
        ("1 == 1 != 2", "1 != 2"),
        ("1 != 2 != 1", None),
        ("1 < 2 > 0", None),
        ("1 < 2", None),
        ("1 < 2 < 3 or 1 < 0", None),
    ],
)
def test_the_ends_of_a_chain(chain, ends):
    found = variants.ends(read_statement(chain))
    assert (found and found.text) == ends


def test_links_keep_the_domain_and_the_definitions():
    statement = read_statement("0 < f(x) <= 1 for x > 1", ["let f(x) = 1/x"])
    texts = [link.text for link in variants.links(statement)]
    assert texts == ["0 < f(x) for x in (1, oo)", "f(x) <= 1 for x in (1, oo)"]


@pytest.mark.parametrize(
    ("domain", "whole"),
    [
        ("n >= 9", "n in 9..oo"),
        ("-1/2 < n < 3", "n in 0..2"),
        ("x > 0, 0 <= n < x", "x in (0, oo), n in 0..ceil(x) - 1"),
        ("x, n in R", "x in R, n in Z"),
    ],
)
def test_the_integer_reading(domain, whole):
    assert (
        variants.integer_reading(read_statement(f"n > 0 for {domain}")).text == f"n > 0 for {whole}"
    )


def test_other_letters_have_no_integer_reading():
    assert variants.integer_reading(read_statement("x > n for x > 0, n in Z")) is None


def test_an_instance_keeps_its_range_and_its_kind():
    statement = read_statement("sqrt(z) != x for n in 1..oo, x in (0, n], z in C")
    fixed = variants.instance(statement, {var("n", "Z"): num(0), var("z", "C"): num(-1)})
    assert fixed.text == "sqrt(z) != x for x in (0, n] if 1 <= n"
    assert (show(fixed.relation), show(fixed.conditions[0])) == ("sqrt(complex(-1)) != x", "1 <= 0")


def test_an_instance_does_not_freeze_a_derivative():
    statement = read_statement("diff(q, x) > 0 for x in R", ["let q = x^2"])
    assert variants.instance(statement, {var("x"): num(1)}).relation is statement.relation


def test_a_marked_constant_is_freed_or_changed():
    statement = read_statement("sin(x) <= K x for x > 0", ["let K = 2"])
    free, constant, value = variants.free_constant(statement, "K")
    assert (free.variables, value) == ([constant, var("x")], num(2))
    assert show(variants.with_constant(statement, "K", num(3)).relation) == "sin(x) <= 3*x"
