"""Whatever is done to good input, it is either read, and then reads back, or gets a ClaimError."""

import os
import random
import re
from pathlib import Path

import pytest

from verify.errors import ClaimError
from verify.language import variants
from verify.language.claims import parse_claims
from verify.language.parser import read_statement
from verify.language.typeset import latex, latex_context

ROUNDS = int(os.environ.get("FUZZ_ROUNDS", "1500"))
HERE = Path(__file__).parent
DISPLAYS = (HERE / "displays.claims").read_text(encoding="utf-8")
PIECES = re.compile(r"\\[A-Za-z]+|\w+|\s+|.", re.DOTALL)
ODD = [*"()[]{}|$\\,.;:#!'^_=<>&%@-\n\t\0√²ε٣\ud800", "..", "oo", " for ", " if ", " in ", "\\\\"]

STATEMENTS = [
    "|sin(x)| ≤ 2x + n! for 0 < x <= 1, n in 1..oo if x != 1/2 or (n > 2 and n < 5)",
    "sum(f(k)/k^2, k, 1, oo) = integral(f'(t), t, 0, 1) + O*(ε²) for ε > 0",
    "piecewise(z if Re(z) > 0, i otherwise) != diff(x^3, x = 1, 2) < √2 for z in C, x in (-oo, 1]",
    "f is strictly convex on [0, a) for a, b > 0",
    "f is lipschitz(2) on 1..9",
]
DISPLAY_LIST = [
    re.sub(r"\s+", " ", tex)
    for tex in re.findall(r"(?ms)^claim \S+ (.*?)(?=^\S|^ +assumed|\Z)", DISPLAYS)
]
CLAIMS = """\
title: T
preamble: \\newcommand{\\e}[1][1]{#1} \\def\\h#1{#1/2}
section: S
for u >= 0, n in 0..oo
opaque p = P(X > u) in [0, 1]
opaque g = $\\|x\\|$ in R
unknown r(Z): R
suppose small: |r(k)| <= u for k in 0..oo
let s(0) = 0
let s(k + 1) = s(k)/2 + r(k)
let K = 2
let f(x) = sin(x)/x
  continuity: 1 at x = 0
claim a: P(X > u) <= f(u) < $\\h{K} \\|x\\| + \\e$
  assumed: 1 Markov
cite c: Prose.
claim b: |s(n)| <= K u
  using: small, c
  best: K
  model: r(k) = u
  witness: n = 1..2, u = n; n = 0
  samples: 9
  hint: use small with k = n
  hint: substitute u = t^2 for t in R
  hint: have v > 0 for v > u
"""


def mutated(rng, text, others):
    pieces = PIECES.findall(text)
    for _ in range(rng.choice([1, 1, 2, 3])):
        start = rng.randrange(len(pieces) + 1)
        stop = start + rng.choice([0, 1, 1, 2, 5, 500 * (rng.random() < 0.2)])
        pieces[start:stop] = rng.choice([[], [rng.choice(ODD)], [rng.choice(others)]])
    return "".join(pieces)


def check(statement):
    again = read_statement(statement.text, statement.context)
    assert (again, again.text, again.context) == (statement, statement.text, statement.context)
    assert latex(statement) and len(latex_context(statement)) == len(statement.context)
    variants.links(statement), variants.ends(statement), variants.integer_reading(statement)


def fuzz(seeds, read, rounds):
    rng, others, accepted = random.Random(rounds), PIECES.findall(" ".join(seeds)), 0
    for _ in range(rounds):
        text = mutated(rng, rng.choice(seeds), others)
        try:
            try:
                statements = read(text)
            except ClaimError:
                continue
            accepted += 1
            for statement in filter(None, statements):
                check(statement)
        except Exception as error:
            pytest.fail(f"{error!r} on {text!r}")
    assert 0 < accepted < rounds


def test_statements():
    fuzz(STATEMENTS, lambda text: [read_statement(text, ["let f(x) = x^2"])], ROUNDS)


def test_latex():
    heading = "for a, b, c, h, j, k, n, p, q, t, u, x, z, N, L, delta, lambda, sigma, theta in R\n"
    heading += DISPLAYS[DISPLAYS.index("preamble") : DISPLAYS.index("section")] + "claim a: "
    fuzz(
        DISPLAY_LIST,
        lambda text: [e.statement for e in parse_claims(heading + text).entries],
        ROUNDS,
    )


def test_claims_files():
    fuzz([CLAIMS], lambda text: [e.statement for e in parse_claims(text).entries], ROUNDS // 3)
