"""Claims for each discrete tactic: they are proved and replay, and near misses are not proved."""

import json

import pytest
from flint import ctx

from verify.calculus.signs import PRECISION
from verify.kernel import transcript
from verify.kernel.theorem import obligations
from verify.language.hints import read_hints
from verify.language.parser import read_statement
from verify.search.algebraic import triangle
from verify.search.discrete import (
    classical,
    comparison,
    compounding,
    gaps,
    infinite,
    ranges,
    recurrences,
    rounding,
    summation,
)
from verify.search.outline import outline
from verify.search.prover import Prover
from verify.search.settle import settle
from verify.search.strategy import attack

NOISE = ["unknown r(Z): R", "suppose small: abs(r(k)) <= u for k in 0..oo"]
DECAY = ["unknown v(Z): R", "suppose decay: v(k + 1) <= q*v(k) + c for k in 0..oo"]
GRONWALL = ["unknown v(Z): R", "suppose sums: v(n) <= a + sum(v(k), k, 0, n - 1) for n in 0..oo"]
HERON = ["let x(0) = a", "let x(k + 1) = (x(k) + a/x(k))/2"]
FIBONACCI = ["let F(0) = 0", "let F(1) = 1", "let F(k + 2) = F(k + 1) + F(k)"]
STABLE = [*NOISE, "let s(0) = 0", "let s(k + 1) = s(k)/2 + r(k)"]
CONTRACTION = [
    "unknown f(R): R",
    "suppose lipschitz: abs(f(x) - f(y)) <= q*abs(x - y) for x, y in R",
    "suppose fixed: f(p) == p",
    "let z(0) = a",
    "let z(k + 1) = f(z(k))",
]


def replay(goals, proofs):
    transcript.read(goals, json.loads(json.dumps(transcript.write(proofs))))


def attempt(tactic, text, context=(), work=5_000_000):
    prover = Prover(attack, seconds=120)
    prover.effort, prover.left = 1, work
    goal = obligations(read_statement(text, context))[-1]
    with ctx.workprec(PRECISION):
        return goal, prover.attempt(tactic, goal)


def proof_of(text, context=(), hints=()):
    statement = read_statement(text, context)
    theorem = settle(statement, hints=read_hints(hints, statement, {}), seconds=120).theorem
    replay(obligations(statement), theorem.proofs)
    return " ".join(line for _, line in outline(theorem))


CLAIMS = {
    gaps.by_gaps: ["2*n + 2 <= 2*m for n, m in Z if 2*n < 2*m"],
    gaps.by_integrality: ["3^n - n == floor(3^n - n) for n in 0..oo"],
    ranges.by_evaluation: ["binomial(n, k)*k^k*(n - k)^(n - k) <= n^n for n in 1..20, k in 0..n"],
    ranges.by_few_values: ["x^n <= 1 + x^4 for n in 0..3, x in [0, oo)"],
    ranges.by_relaxing: ["n*log(n) >= n - 1 for n in 1..oo"],
    ranges.by_relaxing_later: ["2^n >= 2*n for n in 1..oo"],
    compounding.by_compounding: ["(1 + u)^n <= 1 + 2*n*u for n in 1..oo, u in (0, 1/n]"],
    triangle.by_terms: ["abs(x*y - 1) <= 3 for x, y in R if abs(x - 1) <= 1 and abs(y - 1) <= 1"],
    rounding.by_rounding: [
        "floor(n/2) + ceil(n/2) == n for n in Z",
        "floor(x) + floor(x + 1/2) == floor(2*x) for x in R",
        "2^-ceil(log2(1/eps)) <= eps for eps in (0, 1)",
    ],
    rounding.by_residues: ["(-1)^n*(-1)^(n^2) == 1 for n in Z"],
    recurrences.by_induction: [
        "(1 + x)^n >= 1 + n*x for n in 0..oo, x in [-2, oo)",
        "n^2 <= 3^n - 2^n for n in 0..oo",
    ],
    recurrences.by_unfolding: [
        "factorial(n) >= 3^n for n in 7..oo",
        "sum(1/sqrt(k), k, 1, n) <= 2*sqrt(n) for n in 1..oo",
        "binomial(n, k) <= n^k/factorial(k) for n in 1..oo, k in 0..n",
    ],
    summation.by_closed_forms: [
        "sum(k*r^k, k, 1, n) <= r/(1 - r)^2 for n in 1..oo, r in (0, 1)",
        "sum(1/(k*(k + 2)), k, 1, n) < 3/4 for n in 1..oo",
        "prod(1 + 1/k, k, 1, n) >= n for n in 1..oo",
    ],
    summation.by_special_forms: ["sum(1/k^2, k, 1, n) < pi^2/6 for n in 1..oo"],
    summation.by_merging: ["sum(sin(k), k, 1, n) <= sum(sin(j)^2 + 1, j, 1, n) for n in 1..oo"],
    comparison.by_standard_bounds: ["sum(k^-p, k, 1, n) <= p/(p - 1) for n in 1..oo, p in (1, oo)"],
    comparison.by_comparison: [
        "sum(1/k^2, k, 1, n) <= 2 for n in 1..oo",
        "abs(sum(cos(k*x)^3, k, 1, n)) <= n for n in 0..oo, x in R",
        "prod(1 - 3^-k, k, 1, n) > 0.55 for n in 1..oo",
    ],
    comparison.by_one_term: [
        "sum(exp(k^2*x), k, 1, n) >= exp(j^2*x) for n in 1..oo, j in 1..n, x in R"
    ],
    classical.by_classical_sums: [
        "sum(k*binomial(n, k), k, 0, n) == n*2^(n - 1) for n in 0..oo",
        "sum(x^k/factorial(k), k, 0, n) <= exp(x) for n in 0..oo, x in [0, oo)",
    ],
    classical.by_one_binomial_term: ["binomial(n, k) <= 2^n for n in 0..oo, k in 0..n"],
    infinite.by_partial_sums: ["sum(r^k, k, n, oo) == r^n/(1 - r) for n in 0..oo, r in (0, 1)"],
    infinite.by_descent: ["digamma(n) < log(n) for n in 1..oo"],
}


@pytest.mark.parametrize(
    ("tactic", "text"), [(tactic, text) for tactic, texts in CLAIMS.items() for text in texts]
)
def test_each_tactic_finds_a_proof_that_replays(tactic, text):
    goal, proof = attempt(tactic, text)
    assert proof is not None
    replay([goal], [proof])


def test_a_series_with_a_parameter_converges():
    assert "converges" in proof_of("sum(exp(-c*k), k, 1, oo) <= 1/c for c in (0, oo)")


@pytest.mark.parametrize(
    ("text", "context"),
    [
        ("abs(s(n)) <= 2*u for n in 0..oo, u in [0, oo)", STABLE),
        ("abs(sum(r(k), k, 1, n)) <= n*u for n in 0..oo, u in [0, oo)", NOISE),
        ("v(n) <= q^n*v(0) + c/(1 - q) for n in 0..oo, q in (0, 1), c in [0, oo)", DECAY),
        ("x(n) >= sqrt(a) for n in 0..oo, a in [1, oo)", HERON),
        ("F(n + 1)*F(n - 1) - F(n)^2 == (-1)^n for n in 1..oo", FIBONACCI),
        ("v(n) <= a*2^n for n in 0..oo, a in (0, oo)", GRONWALL),
        ("F(n) < 2^n for n in 0..oo", FIBONACCI),
        ("abs(z(n) - p) <= q^n*abs(a - p) for n in 0..oo, q in (0, 1), a, p in R", CONTRACTION),
    ],
)
def test_recurrences_need_no_hint(text, context):
    assert "induction" in proof_of(text, context)


def test_hints_after_an_induction_are_followed_in_its_step():
    words = proof_of("2^n >= n + 1 for n in 0..oo", hints=["induct n", "have 2^n >= 1"])
    assert words.index("Step from n to n + 1") < words.rindex("1 <= 2^n")


@pytest.mark.parametrize(
    ("text", "context"),
    [
        ("abs(s(n)) <= 1.99*u for n in 0..oo, u in [0, oo)", STABLE),
        ("v(n) <= q^n*v(0) + c for n in 0..oo, q in (0, 1), c in [0, oo)", DECAY),
        ("F(n) <= 1.618^n for n in 0..oo", FIBONACCI),
        ("x(n) > sqrt(a) for n in 0..oo, a in [1, oo)", HERON),
        ("sum(1/k, k, 1, n) <= 50 for n in 1..oo", ()),
        ("sum(r^k, k, 0, oo) < 1/(1 - r) for r in (0, 1)", ()),
    ],
)
def test_a_near_miss_that_samples_do_not_show_is_not_proved(text, context):
    assert attempt(attack, text, context, work=200_000)[1] is None
