"""Each construction meets its certified bound, and the bound is not far from the truth."""

from random import Random

import pytest
from flint import arb, fmpq

from verify.errors import ClaimError
from verify.proofs.modrelu import blocks, products
from verify.proofs.modrelu.checkers import product_peak
from verify.proofs.modrelu.evaluation import evaluate
from verify.proofs.modrelu.gaussian import ZERO, Gaussian, I

COARSE = fmpq(9, 10)
BUILT = [
    blocks.real_part(1, COARSE),
    blocks.imaginary_part(3, COARSE),
    blocks.relu(1, COARSE, shift="-1/2"),
    blocks.relu(2, COARSE, shift=-5, part="im", scale="repaired"),
    blocks.relu(2, COARSE, shift=1, part="im", scale="repaired"),
    blocks.bump(1, 1, COARSE),
    blocks.bump(2, 0, COARSE, part="im"),
    products.sawtooth(1, COARSE, times=3),
    products.square(3, COARSE),
    products.real_product(1, COARSE),
    products.real_product(5, COARSE, box=1),
    products.multiply(2, COARSE),
    products.multiply(3, COARSE, box=1),
    products.shallow_multiply(1, COARSE),
    products.shallow_multiply(4, "1e-9"),
]


def points_of(region, random):
    """Half of them on the rim, where the blocks err most."""
    while True:
        t = fmpq(random.randint(-1000, 1000), 1000)
        turn = Gaussian(1 - t**2, 2 * t) / (1 + t**2) * random.choice([1, -1])
        z = turn * region.radius * random.choice([1, fmpq(random.randint(0, 1000), 1000)])
        if z in region:
            yield z


@pytest.mark.parametrize("built", BUILT, ids=lambda built: "-".join(built.recipe.values()))
def test_the_certified_bound_holds(built):
    assert built.error <= COARSE
    points = points_of(built.region, Random(1))
    for _ in range(60):
        point = [next(points) for _ in range(built.network.inputs)]
        assert built.error_at(*point) <= arb(built.error)


def test_the_identity_is_exact_neuron_by_neuron():
    flat = blocks.Layers(*blocks.identity(4).network.layers())
    for z in (Gaussian(fmpq(-4)), I * 4, ZERO):
        assert evaluate(flat, z, digits=50)[0].overlaps(z.ball())


def test_the_bounds_are_nearly_attained():
    re, sq, mul = (
        blocks.real_part(4, "1e-3"),
        products.square(3, "1e-3"),
        products.multiply(4, 1e-6),
    )
    assert re.error_at("3.26 + 2.3i") > 0.99 * arb(re.error)
    assert sq.error_at("1/256") > 0.999 * arb(sq.error)
    peak = (I + 1) * product_peak(4, "1e-6/4")
    assert mul.error_at(peak, peak) > arb(mul.error) / 4


@pytest.mark.parametrize(
    ("built", "counts"),
    [
        (blocks.real_part(1, "1/10"), (2, 5, 10)),
        (blocks.relu(1, "1/10"), (3, 6, 11)),
        (products.square(3, "1e-1"), (9, 107, 353)),
        (products.square(3, "1e-9"), (37, 2459, 8529)),
        (products.multiply(4, "1e-6"), (35, 26223, 90985)),
        (products.shallow_multiply(4, "1e-30"), (2, 15, 48)),
    ],
)
def test_counts(built, counts):
    assert built.size[:3] == counts


def test_the_square_vanishes_on_the_imaginary_axis():
    assert abs(products.square(3, "1e-2")("2.5i", digits=80)) < arb(10) ** -79


def test_the_printed_imaginary_bump_is_i_on_its_plateau():
    assert evaluate(blocks.psi(I), 0)[0] == I.ball()


@pytest.mark.parametrize(
    ("build", "cause"),
    [
        (lambda: blocks.identity(0), "radius > 0"),
        (lambda: blocks.real_part("1/2", "0.1"), "Proposition 2 needs radius >= 1"),
        (lambda: blocks.relu(1, 1), "Proposition 4 needs 0 < eps < 1"),
        (lambda: blocks.relu(1, "0.1", part="abs"), "re or im"),
        (lambda: blocks.bump(2, 5, "0.1"), "node is an integer from 0 to 4"),
        (lambda: products.square(2, "0.1"), "Proposition 6 needs radius >= 3"),
        (lambda: products.multiply(4, 0), "Corollary 8 needs 0 < eps"),
        (lambda: products.multiply(4, "i"), "not real"),
        (lambda: products.multiply(4, "0.1", box="1/2"), "box >= 1"),
        (lambda: products.multiply(4, "1e-1000"), "below 1e-100"),
        (lambda: products.multiply("1e100", "0.1"), "above 1e12"),
        (lambda: products.multiply(4, "0.1")("3 + 3i", 0), "outside the certified domain"),
        (lambda: products.multiply(3, "0.1", box=1)("3i", "3i"), r"-1 <= Im\(z\) <= 1"),
    ],
)
def test_what_is_not_covered_is_refused(build, cause):
    with pytest.raises(ClaimError, match=cause):
        build()
