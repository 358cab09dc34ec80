from fractions import Fraction
from random import Random

import mpmath
import numpy as np
import pytest
from flint import ctx, fmpq, fmpz_mat

from verify.errors import ClaimError, Rejected
from verify.proofs.integer_weights.kronecker import Kronecker
from verify.proofs.integer_weights.least import Orbit
from verify.proofs.integer_weights.reduction import reduce
from verify.proofs.integer_weights.winding import covering_bound, distance


def reference_distance(q, target):
    with mpmath.workprec(2 * q.bit_length() + 200):
        N = len(target)
        phis = [mpmath.frac(q * mpmath.root(2**k, N + 1)) for k in range(1, N + 1)]
        return max(
            abs(x - mpmath.mpf(b.numerator) / b.denominator)
            for x, b in zip(phis, target, strict=True)
        )


@pytest.mark.parametrize("n", [2, 3, 10, 33])
def test_reduction_is_unimodular_and_meets_the_lovasz_condition(n):
    basis = np.random.default_rng(n).integers(-1000, 1000, (n, n)).astype(float)
    transform = reduce(basis)
    assert abs(fmpz_mat(transform.astype(int).tolist()).det()) == 1
    frame = np.linalg.qr((transform @ basis).T, mode="r")
    a, b, c = frame.diagonal()[:-1], frame.diagonal(1), frame.diagonal()[1:]
    assert ((b - np.rint(b / a) * a) ** 2 + c**2 > 0.98 * a**2).all()


@pytest.mark.parametrize(
    ("N", "eps"), [(1, "0.9"), (1, "1e-3"), (2, "1e-300"), (3, "1/2"), (12, "1/100"), (60, "1/100")]
)
def test_every_target_is_hit_in_plain_distance_within_the_papers_bound(N, eps):
    kronecker, eps, draw = Kronecker(N, eps), Fraction(eps), Random(N)
    for _ in range(5):
        choices = [0, 1, 1 - Fraction(1, 10**9), Fraction(draw.randrange(1000), 1000)]
        target = [Fraction(draw.choice(choices)) for _ in range(N)]
        hit = kronecker.hit(target)
        assert hit.distance <= eps
        assert (
            reference_distance(hit.q, target) * (1 - 1e-12) * 10**400
            <= int(hit.distance * 10**400) + 1
        )
        assert abs(hit.q) <= (N + 1) ** (2 * N + 3) * (2 / eps) ** N


def test_one_reduction_serves_many_targets():
    kronecker, draw = Kronecker(20, 0.01), Random(0)
    weight = kronecker.lattice.weight
    assert len({kronecker.hit([draw.random() for _ in range(20)]).q for _ in range(30)}) == 30
    assert kronecker.lattice.weight == weight


def test_distance_does_not_wrap_around():
    assert distance(0, [fmpq(99, 100)], fmpq(1, 50)) >= fmpq(99, 100)


def test_zero_hits_everything_from_eps_one():
    assert Kronecker(4, 10**6).hit([0, 1, 0.5, 0.25]).q == 0


def test_progress_goes_to_standard_error_and_precision_is_left_alone(capsys):
    with ctx.workprec(11):
        Kronecker(8, "1/100", progress=True).hit([0.5] * 8)
        assert ctx.prec == 11
    captured = capsys.readouterr()
    assert "100%" in captured.err and not captured.out


@pytest.mark.parametrize(
    ("N", "eps", "cause"),
    [
        (0, 1, "N must be a positive integer"),
        (3, 0, "eps must be positive"),
        (3, float("nan"), "rational number"),
        (1000, 0.1, "limit is 256"),
        (100, "1e-100", "eps = 1e-47 fits"),
    ],
)
def test_bad_parameters_are_named(N, eps, cause):
    with pytest.raises(ClaimError, match=cause):
        Kronecker(N, eps)


@pytest.mark.parametrize("target", [[0.5], [0.5, 1.5], [-0.1, 0]])
def test_a_target_outside_the_cube_is_refused(target):
    with pytest.raises(ClaimError, match="2 coordinates"):
        Kronecker(2, 0.1).hit(target)


def test_a_cover_bounds_the_least_bound():
    eps = fmpq(1, 10)
    assert 63 <= covering_bound(Kronecker(2, eps).cover(), eps) <= 19200


def test_a_cover_needs_independent_and_accurate_vectors():
    eps = fmpq(1, 100)
    assert covering_bound([169, 408], eps) == fmpq(577, 2)
    with pytest.raises(Rejected, match="dependent"):
        covering_bound([408, 816], eps)
    with pytest.raises(Rejected, match="add up"):
        covering_bound([29, 70], eps)


@pytest.mark.parametrize("inverse", [3, 10, 37, 100])
def test_the_least_bound_in_one_dimension_is_where_the_last_gap_closes(inverse):
    def covers(bound):
        points = np.sort(np.arange(-bound, bound + 1) * np.sqrt(2) % 1)
        return np.diff(points).max() <= 2 / inverse and points[-1] >= 1 - 1 / inverse

    least = next(bound for bound in range(1, 200) if covers(bound))
    assert Orbit(1, fmpq(1, inverse), 200).covers()[0] == least
    assert Orbit(1, fmpq(1, inverse), least - 1).covers() is None
