import json
import math
from fractions import Fraction
from pathlib import Path

import mpmath
import pytest
from flint import arb, ctx, fmpq

from verify.errors import ClaimError
from verify.proofs.integer_weights.arrays import evaluate
from verify.proofs.integer_weights.mesh import mesh
from verify.proofs.integer_weights.network import Network, cells, sigma

FIXTURE = Path(__file__).with_name("network-format-1.json")


def closed_form(network, x):
    M, N = network.M, (network.M + 1) ** network.d
    g = 1 + sum((M + 1) ** k * math.floor(M * Fraction(value)) for k, value in enumerate(x))
    return 2 * network.K * mpmath.frac(network.q * mpmath.root(2**g, N + 1)) - network.K


@pytest.mark.parametrize("q", [0, 7, -7, 3**700])
@pytest.mark.parametrize("x", [("0", "0"), ("1", "1"), ("1/3", "1"), ("0.333", "2/3")])
def test_the_layers_give_the_closed_form_to_any_precision(q, x):
    network = Network(d=2, K=3, M=3, q=q)
    with mpmath.workdps(500), ctx.workprec(1000):
        assert abs(network(x, digits=100) - arb(str(closed_form(network, x)))) < fmpq(2, 10**100)


def test_all_weights_are_integers_in_the_papers_shape():
    layers = Network(d=3, K=2, M=4, q=-9).layers
    assert [len(layer.weights) for layer in layers] == [3, 1, 2, 2, 1]
    assert all(type(w) is int for layer in layers for row in layer.weights for w in row)
    assert layers[1].weights == [[1, 5, 25]] and layers[4].weights == [[-36, -4]]


def test_sigma_has_the_papers_values():
    exponents = [1 / 2, 1 / 3, 2 / 3, 1 / 4, 2 / 4, 3 / 4]
    assert [float(sigma(fmpq(x))) for x in range(1, 7)] == pytest.approx([2**e for e in exponents])
    assert all(sigma(x).is_zero() for x in (fmpq(0), fmpq(-3), fmpq(5, 2)))


def test_cells_come_in_the_order_of_their_numbers():
    numbers = [1 + 2 * x[0] + 3 * 2 * y[0] for x, y in cells(2, 2)]
    assert numbers == list(range(1, 10))


def test_arrays_and_layers_agree_at_the_edges_of_cells():
    network = Network(d=1, K=1, M=30, q=12345)
    points = [m / 30 for m in range(31)]
    assert evaluate(network, points) == pytest.approx([float(network([x])) for x in points])


@pytest.mark.parametrize(
    ("base", "exponent", "M"),
    [
        ("100", "1", 100),
        ("10", "2", 100),
        ("1000", "1/3", 10),
        ("1001", "1/3", 11),
        ("1/9", "5", 1),
    ],
)
def test_the_mesh_is_an_exact_ceiling(base, exponent, M):
    assert mesh([(fmpq(base), fmpq(exponent))], 1) == M


def test_a_mesh_that_cannot_be_told_is_refused():
    with pytest.raises(ClaimError, match="whether M is 4 or 5"):
        mesh([(fmpq(4), 1 - fmpq(1, 10**100))], 1)


def test_a_huge_weight_survives_saving(tmp_path):
    network = Network(d=2, K=5, M=3, q=-(7**6000))
    network.save(tmp_path / "net.json")
    assert Network.load(tmp_path / "net.json") == network


def test_format_1_still_opens():
    network = Network.load(FIXTURE)
    assert (network.d, network.K, network.M) == (1, 1, 20)
    assert abs(float(network(["0.9"])) - (0.9 - 1 / 3 - 1 / 2)) < 0.1


@pytest.mark.parametrize(
    "change", [{"format": 2}, {"q": "1e5"}, {"q": 5}, {"M": 0}, {"d": 99}, {"network": "other"}]
)
def test_a_damaged_file_is_refused(tmp_path, change):
    path = tmp_path / "net.json"
    path.write_text(json.dumps(json.loads(FIXTURE.read_text()) | change))
    with pytest.raises(ClaimError):
        Network.load(path)


def test_saving_keeps_a_strangers_file(tmp_path):
    path = tmp_path / "notes.json"
    path.write_text("mine")
    with pytest.raises(ClaimError, match="did not write"):
        Network(1, 1, 1, 1).save(path)
    assert path.read_text() == "mine"


def test_a_point_outside_the_cube_is_refused():
    with pytest.raises(ClaimError, match="between 0 and 1"):
        Network(1, 1, 1, 1)([1.5])
