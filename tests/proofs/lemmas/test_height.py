import pytest
from flint import arb, ctx, fmpz_poly

from verify.errors import ClaimError
from verify.proofs.lemmas.figures import heights
from verify.proofs.lemmas.height import height


@pytest.mark.parametrize(
    ("polynomial", "expected"),
    [
        ([0, 1], 1),
        ([-3, 7], 7),
        ([-70, 30], 7),
        ([1, 0, 1], 1),
        ([5, -6, 5], 5**0.5),  # (3 + 4i)/5 lies on the unit circle, but is no integer.
        ([1, 1, 0, -1, -1, -1, -1, -1, 0, 1, 1], 1.17628081825991750654**0.1),  # Lehmer's number.
        (fmpz_poly.cyclotomic(105), 1),
    ],
)
def test_known_heights(polynomial, expected):
    assert abs(height(polynomial) - expected) < 1e-14


def test_a_number_and_its_inverse_have_one_height():
    coefficients = [6, -11, 0, 3, 25]
    direct, inverse = height(coefficients, bits=200), height(coefficients[::-1], bits=200)
    assert direct.overlaps(inverse) and direct.rad() < 1e-55


@pytest.mark.parametrize("polynomial", [[], [5], [-1, 0, 1]])
def test_a_polynomial_that_names_no_single_height_is_refused(polynomial):
    with pytest.raises(ClaimError, match="irreducible"):
        height(polynomial)


def test_the_table_encloses_both_sides_for_every_n_to_200():
    (table,) = heights(False)
    assert [row[0] for row in table.rows] == [str(N) for N in range(1, 201)]
    with ctx.workprec(256):
        for N, _, left, _, _ in table.rows:
            assert arb(left).contains(2 ** int(N)) and arb(left).rel_accuracy_bits() > 70
