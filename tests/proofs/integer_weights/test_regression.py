import numpy as np
import pytest

from verify.errors import ClaimError
from verify.proofs.integer_weights.regression import fit

UNIT = {"holder": 1, "beta": 1, "bound": 1}


@pytest.mark.parametrize(("n", "d", "M"), [(1, 1, 2), (1000, 1, 20), (81, 2, 6)])
def test_the_gap_is_the_excess_over_the_clipped_cell_means(n, d, M):
    random = np.random.default_rng(n)
    X = random.random((n, d))
    Y = X[:, 0] + random.standard_normal(n)
    fitted = fit(X, Y, **UNIT)
    cell = np.floor(M * X) @ (M + 1) ** np.arange(d)
    best = np.array([np.clip(Y[cell == c].mean(), -1, 1) for c in cell])
    excess = np.mean((Y - fitted.predict(X)) ** 2) - np.mean((Y - best) ** 2)
    assert fitted.network.M == M
    assert float(fitted.gap) == pytest.approx(excess, abs=1e-12)
    assert fitted.gap < n ** (-2 / (2 + d)) / 2


def test_the_weight_stays_within_the_papers_range():
    assert abs(fit([0.5], [0.0], **UNIT).network.q) <= 2**27


@pytest.mark.parametrize(
    ("X", "Y", "cause"),
    [
        ([], [], "at least one row"),
        ([0.1, 0.2], [1], "one number for each row"),
        ([0.1, 1.2], [1, 2], "cube"),
        ([0.1], [np.nan], "missing"),
        ([0.1], [1j], "real numbers"),
        (np.zeros((5000, 2)), np.zeros(5000), "n = 3164 would fit"),
    ],
)
def test_bad_data_is_refused(X, Y, cause):
    with pytest.raises(ClaimError, match=cause):
        fit(X, Y, **UNIT)
