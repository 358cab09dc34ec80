"""The proof of Corollary 1 would be vacuous if its assumptions were misstated. Run it, and see."""

from itertools import count
from pathlib import Path
from random import Random

import numpy as np
import pytest
from flint import fmpq

from verify.calculus.constants import truth
from verify.kernel.model import instantiate
from verify.language.claims import read_claims
from verify.language.expr import num, substitute
from verify.language.logic import plain
from verify.language.offers import read_model
from verify.proofs import integer_weights


def by_cases(values):
    branches = ", ".join(f"{value} if l == {l}" for l, value in enumerate(values))
    return f"piecewise({branches}, 0 otherwise)"


def replacement_proof(N, eps, b):
    """Minkowski's integer by brute force, and then the rounding."""
    t = 2 ** (np.arange(N + 1) / (N + 1))
    first = next(p for p in count(1) if abs(p * t - np.rint(p * t)).max() <= eps / (4 * N))
    p = np.rint(first * t).astype(int)
    p = np.concatenate([p, 2 * p])
    shifts = np.array([p[j : j + N + 1] for j in range(N + 1)])
    basis = np.outer(shifts[:, 0], t) - shifts
    basis[:, 0] = shifts[:, 0]
    coefficients = np.linalg.solve(basis.T, [0, *np.clip(b, eps / 2, 1 - eps / 2)])
    return p, np.rint(coefficients).astype(int) @ shifts


@pytest.mark.parametrize(("N", "eps"), [(1, "1/10"), (2, "1/2"), (2, "1/10"), (3, "9/10")])
def test_the_integers_of_the_proof_meet_its_assumptions(N, eps):
    claims = read_claims(Path(integer_weights.__file__).with_name("1-kronecker.claims"))
    statement = next(entry for entry in claims.entries if entry.id == "corollary-1").statement
    b = [Random(k).randrange(101) / 100 for k in range(N - 1)] + [1]
    p, whole = replacement_proof(N, float(fmpq(eps)), b)
    models = read_model(
        f"b(l) = {by_cases([0, *b])}, P(m, r, l) = floor({by_cases(p)}), "
        f"q(m, r) = {whole[0]}, whole(m, r, l) = floor({by_cases(whole)})",
        statement,
    )
    tested = 0
    for supposition in statement.suppositions:
        assert not supposition.free
        guard, body, *bound = plain(supposition).args
        for l in range(2 * N + 1):
            values = {"N": num(N), "e": num(fmpq(eps)), "l": num(l)}
            point = {x: values[x.name[0]] for x in bound}
            if truth(substitute(guard, point)):
                assert truth(instantiate(substitute(body, point), models))
                tested += 1
    assert tested > 5 * N
