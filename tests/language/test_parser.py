"""The base syntax: what each text means, and what is turned away."""

import pytest
from flint import fmpq

from verify.errors import ClaimError
from verify.language.expr import PI, TRUE, UNDEFINED, I, apply, node, num, var
from verify.language.parser import read_formula, read_range, read_statement, read_term
from verify.language.printer import show
from verify.language.statement import Binding

x, y, z, n, k = var("x"), var("y"), var("z", "C"), var("n", "Z"), var("k", "Z")
NAMES = {v.name: v for v in (x, y, z, n, k)}


def term(text, *context):
    return read_term(text, NAMES, context)


@pytest.mark.parametrize(
    ("text", "bracketed"),
    [
        ("-x^2", "-(x^2)"),
        ("x^y^n", "x^(y^n)"),
        ("x^-y*n", "(x^(-y))*n"),
        ("x - y - n", "(x - y) - n"),
        ("x/y/n", "(x/y)/n"),
        ("x/y*n", "(x/y)*n"),
        ("-x*y", "(-x)*y"),
        ("x*1/2", "(x*1)/2"),
        ("min(x, y, n)", "min(min(x, y), n)"),
        ("log(x, 3)", "log(x)/log(3)"),
    ],
)
def test_grouping(text, bracketed):
    assert term(text) is term(bracketed)


@pytest.mark.parametrize(
    ("text", "p", "q"),
    [("0.1", 1, 10), ("1e-30", 1, 10**30), (".5E+2", 50, 1), ("007", 7, 1), ("-3/4", -3, 4)],
)
def test_numbers_are_exact(text, p, q):
    assert term(text) is num(fmpq(p, q))


def test_powers_bind_tighter_than_the_spelling_of_a_rational():
    assert (term("-2^2").exact, term("2/3^2").exact, term("2^1/2").exact) == (-4, fmpq(2, 9), 1)


@pytest.mark.parametrize("text", ["x/x", "0*log(x)", "1/0", "log(x)^0", "x - x"])
def test_nothing_is_cancelled(text):
    assert show(term(text)) == text


@pytest.mark.parametrize(
    ("text", "kind"),
    [("sqrt(-1)", "R"), ("sqrt(-1 + 0*i)", "C"), ("abs(z)", "R"), ("n^2", "Z"), ("2^n", "R")],
)
def test_kinds(text, kind):
    assert term(text).kind == kind


def test_a_complex_term_must_be_real_where_it_is_ordered():
    real = node("real", z)
    assert read_statement("z == z < 1 for z in C").relation.args == (z, real, num(1))
    assert term("floor(z)") is node("floor", real)
    assert term("sum(k, k, 1, z)").args[3] is real
    assert read_statement("x < 1 for z in C, x in [0, z]").bindings[1].high is real


def test_bindings():
    statement = read_statement("x < y for n in (1 + 1)..oo, x, y in (n, 3], z in C if x != y")
    assert statement.bindings == (
        Binding(n, term("1 + 1")),
        Binding(x, n, num(3), low_open=True),
        Binding(y, n, num(3), low_open=True),
        Binding(z),
    )
    assert list(map(show, statement.conditions)) == ["x != y"]


def test_a_binding_or_an_index_may_take_any_name():
    statement = read_statement("sum(i, i, 1, 2)*gamma < gamma(pi)*R + i for gamma, pi, R in R")
    left, right = statement.relation.args
    assert left.args[0].args[0] is var("i", "Z")
    assert right.args[0] is node("+", node("*", node("gamma", var("pi")), var("R")), I)
    assert read_statement("x < pi for x in [0, pi], pi in R").bindings[0].high is PI


def test_and_binds_tighter_than_or():
    assert read_formula("x < 0 or (x + 1) < 2 and y < 0", NAMES) is read_formula(
        "x < 0 or (x + 1 < 2 and y < 0)", NAMES
    )
    assert read_formula("(x < 0 or x > 1) and y < 0", NAMES).op == "and"
    assert read_formula("", NAMES) is TRUE


def test_piecewise_is_undefined_where_no_case_holds():
    assert term("piecewise(1 if x > 0)") is node("if", node("<", num(0), x), num(1), UNDEFINED)


def test_a_range_is_a_term_on_a_domain():
    e, domain = read_range("x^2 for x in [0, 1]")
    assert (show(e), domain.variables) == ("x^2", [x])


def test_a_definition_takes_the_kinds_of_its_arguments():
    root = "let f(t) = sqrt(t)"
    assert (term("f(x)", root).kind, term("f(z)", root).kind) == ("R", "C")


def test_a_definition_captures_no_index():
    body, index, *_ = term("f(k)", "let f(m) = sum(m/k, k, 1, 3)").args
    assert index is not k
    assert body is node("/", k, index)


def test_a_derivative_captures_no_argument_and_varies_derived_parameters():
    body, index, point = term("g(x)", "let g(t) = diff(x*t, x)").args
    assert (body, point) == (node("*", index, x), x)
    assert index is not x
    assert term("diff(q, x)", "let q = x^2") is term("diff(x^2, x)")
    assert term("sin''(1)") is term("diff(diff(sin(t), t), t = 1)")


def test_a_recursion_is_indexed_from_its_start():
    context = ["let F(1) = 1", "let F(2) = x", "let F(k) = F(k - 1) + F(k - 2)"]
    (recursion,) = read_statement("F(n) > 0 for n in 1..oo, x in R", context).recursions
    assert (recursion.start, recursion.initial) == (1, (num(1), x))
    assert recursion.step is node("+", apply("F", "R", k + 1), apply("F", "R", k))


def test_a_sequence_is_complex_if_any_equation_is():
    (recursion,) = read_statement("s(1) != 0", ["let s(0) = 1", "let s(k + 1) = i*s(k)"]).recursions
    assert (recursion.sequence.kind, recursion.initial[0].kind) == ("C", "C")


def test_declarations_read_alike_whatever_a_claim_calls_its_variables():
    context = ["unknown r(Z): R", "suppose small: r(k) <= u for k in Z"]
    context += ["let s(0) = 0", "let s(k + 1) = s(k) + r(k)"]
    one, other = (read_statement(f"s({v}) <= u for {v} in Z, u in R", context) for v in "kn")
    assert (one.suppositions, one.recursions) == (other.suppositions, other.recursions)


@pytest.mark.parametrize(
    ("text", "context", "complaint"),
    [
        ("sinn(x) < 1 for x in R", [], "unknown function sinn; did you mean sin"),
        ("x < y for x in R", [], "bind it, as in 'for y in R'"),
        ("xy < 1 for x, y in R", [], r"did you mean x\*y"),
        ("sin(x, x) < 1 for x in R", [], "takes 1 argument, not 2"),
        ("x + 1 for x in R", [], "expected a comparison"),
        ("x < oo for x in R", [], "oo can only be"),
        ("x < 1 for x in [oo, 1]", [], "range is empty"),
        ("x < 1 for x in R, x in R", [], "bound twice"),
        ("x < 1 for x in [0, y], y in R", [], "unknown name y"),
        ("n < 1 for n in N", [], "0..oo or 1..oo"),
        ("diff(n, n) < 1 for n in Z", [], "real variable"),
        ("f(1) < 1", ["let f(x) = g(x)", "let g(x) = f(x)"], "in terms of itself"),
        ("f(1) < e for e in R", ["let f(x) = e^x"], "both a constant and a variable"),
        ("sum(q, k, 1, 2) < k for k in Z", ["let q = k"], "may be the claim's own"),
        ("x < 1 for x in R", ["let q = x", "suppose s: q < x for x in R"], "claim's own"),
        ("r(x) < 1 for x in R", ["unknown r(Z): R"], "takes an integer"),
        ("diff(r(x), x) < 1 for x in R", ["unknown r(R): R"], "cannot be differentiated"),
        ("s(1) < 1", ["let s(0) = 0"], "one step"),
        ("s(1) < 1", ["let s(0) = 0", "let s(2) = 0", "let s(k + 2) = 1"], "consecutive"),
        ("s(1) < 1", ["let s(0) = s(0) + 1", "let s(k + 1) = 1"], "cannot use s"),
        ("s(1) < 1", ["let s(0) = 0", "let s(k + 1) = s(k + 1) + 1"], "only the term before"),
        ("s(1) < 1", ["let s(0) = 0", "let s(k + 1) = s(k - 1)"], "only the term before"),
        ("s(1) < 1", ["let s(0) = 0", "let s(k + 1) = sum(s(k), k, 0, 5)"], "only the term"),
        (
            "sum(s(1), m, 0, 1) < m for m in Z",
            ["let s(0) = m", "let s(k + 1) = s(k)"],
            "s depends on m",
        ),
        (
            "s(1) < 1",
            ["let s(0) = 0", "let s(k + 1) = t(k + 1)", "let t(0) = 0", "let t(k + 1) = s(k + 1)"],
            "defined by one another",
        ),
    ],
)
def test_bad_input_is_named(text, context, complaint):
    with pytest.raises(ClaimError, match=complaint):
        read_statement(text, context)


def test_a_complaint_points_at_its_place():
    with pytest.raises(ClaimError) as caught:
        read_statement("1 + * 2 < 3")
    assert str(caught.value).splitlines()[1:] == ["    1 + * 2 < 3", "        ^"]
