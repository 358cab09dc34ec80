"""sympy relations in, sympy expressions out."""

import pytest
import sympy as sp

from verify.arithmetic.table import FUNCTIONS
from verify.calculus.enclosure import enclose
from verify.errors import ClaimError
from verify.language.expr import var
from verify.language.parser import read_statement, read_term
from verify.language.symbolic import from_sympy, to_sympy

x, y, k = sp.symbols("x y k")
n = sp.Symbol("n", integer=True, positive=True)


@pytest.mark.parametrize(
    ("relation", "domain", "text"),
    [
        (sp.exp(-x) >= 1 - x / y, "x in [0, 1]", "exp(-x) >= -(x/y) + 1 for y in R, x in [0, 1]"),
        (sp.Sum(k**-2, (k, 1, n)) < 2, "", "sum(1/k^2, k, 1, n) < 2 for n in 1..oo"),
        (sp.sqrt(x) > 0.5, {x: sp.Interval.open(1, sp.oo)}, "sqrt(x) > 1/2 for x in (1, oo)"),
        (
            sp.Ne(sp.Symbol(r"\alpha"), sp.I),
            "if alpha > 0",
            "alpha != i for alpha in R if alpha > 0",
        ),
        (sp.Ge(sp.Mul(0, sp.log(x), evaluate=False), y), "", "0*log(x) >= y for x, y in R"),
        (sp.Abs(sp.Symbol("z", complex=True)) > 1, "", "abs(z) > 1 for z in C"),
        (
            sp.Piecewise((x, x > 0), (1, True)) > y,
            "x, y > 0",
            "piecewise(x if x > 0, 1) > y for x, y > 0",
        ),
    ],
)
def test_relations_come_in(relation, domain, text):
    assert read_statement(from_sympy(relation, domain)) == read_statement(text)


@pytest.mark.parametrize(
    ("relation", "complaint"),
    [
        (x < 0.1, "rounded already"),
        (n > 0, "already reduced this to True"),
        (sp.Function("f")(x) > 0, "cannot be stated"),
        (sp.Symbol("x) + (1") > 0, "rename the symbol"),
        (sp.Symbol("x#") > 0, "rename the symbol"),
        (sp.Ne(sp.Symbol("i"), sp.I), "both called i"),
        (x < sp.Symbol("x", positive=True), "both called x"),
        (sp.Symbol("e") < sp.E, "both called e"),
    ],
)
def test_what_would_be_misread_is_refused(relation, complaint):
    with pytest.raises(ClaimError, match=complaint):
        from_sympy(relation)


@pytest.mark.parametrize("name", sorted(name for name in FUNCTIONS if "zeta_" not in name))
def test_each_function_goes_out_with_its_value(name):
    point = "5/4" if name == "acosh" else "3/4"
    arguments = "3, 2" if len(FUNCTIONS[name].parameters) == 2 else point
    e = read_term(f"{name}({arguments})", {})
    assert float(to_sympy(e)) == pytest.approx(float(enclose(e, {}).middle()))


def test_variables_go_out_with_their_sets():
    real, whole = sp.Symbol("x", real=True), sp.Symbol("k", integer=True)
    e = read_term("sum(x^k, k, 0, oo)", {"x": var("x")})
    assert to_sympy(e) == sp.Sum(real**whole, (whole, 0, sp.oo))
