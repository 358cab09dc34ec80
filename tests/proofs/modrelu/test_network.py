"""A graph of blocks is counted and evaluated as the flat network that it stands for."""

from itertools import pairwise
from random import Random

import mpmath
import pytest
from flint import acb, arb, ctx, fmpq

from verify.errors import ClaimError
from verify.proofs.modrelu.affine import affine
from verify.proofs.modrelu.evaluation import evaluate, modrelu
from verify.proofs.modrelu.gaussian import Gaussian, I, gaussian
from verify.proofs.modrelu.network import Beside, Chain, Layers, delay, linear, select
from verify.proofs.modrelu.products import multiply, square


def random_weight(random):
    return Gaussian(fmpq(random.randint(-2, 2), 2), fmpq(random.randint(-1, 1)))


def random_network(random, inputs, outputs, depth, nesting=3):
    """Small weights, so that merged entries often cancel."""
    form = random.choice(["layers", "chain", "beside"]) if nesting else "layers"
    if form == "chain":
        middle, first = random.randint(1, 3), random.randint(1, depth)
        return Chain(
            random_network(random, inputs, middle, first, nesting - 1),
            random_network(random, middle, outputs, depth + 1 - first, nesting - 1),
        )
    if form == "beside":
        return Beside(*(random_network(random, inputs, 1, depth, nesting - 1),) * outputs)
    widths = [inputs, *(random.randint(1, 3) for _ in range(depth - 1)), outputs]
    return Layers(
        *(
            affine(
                [[random_weight(random) for _ in range(columns)] for _ in range(rows)],
                [random_weight(random) for _ in range(rows)],
            )
            for columns, rows in pairwise(widths)
        )
    )


def by_definition(layers, point):
    """The realisation of a flat network, in mpmath."""

    def number(w):
        return mpmath.mpc(*(mpmath.mpf(int(x.p)) / int(x.q) for x in (w.re, w.im)))

    signal = [number(gaussian(z)) for z in point]
    for k, layer in enumerate(layers):
        if k:
            signal = [max(abs(z) - 1, 0) * mpmath.sign(z) for z in signal]
        signal = [sum((number(w) * signal[j] for j, w in ws), number(b)) for ws, b in layer.rows]
    return [complex(z) for z in signal]


@pytest.mark.parametrize("seed", range(60))
def test_blocks_agree_with_their_flat_layers(seed):
    random = Random(seed)
    network = random_network(random, 2, 2, random.randint(1, 5))
    layers = network.layers()
    entries = [
        w for layer in layers for row in layer.rows for w in (*dict(row[0]).values(), row[1])
    ]
    assert network.size == (
        len(layers),
        2 + sum(len(layer.rows) for layer in layers),
        sum(map(bool, entries)),
        max(w.norm for w in entries),
    )
    point = [random_weight(random) * 3, random_weight(random)]
    with mpmath.workdps(40):
        expected = by_definition(layers, point)
    assert list(map(complex, evaluate(network, *point))) == pytest.approx(expected, abs=1e-12)


def test_a_deep_network_agrees_with_its_flat_layers():
    network = square(3, "1e-3").network
    with mpmath.workdps(100):
        expected = by_definition(network.layers(), ["0.3 + 0.7i"])
    assert complex(evaluate(network, "0.3 + 0.7i")[0]) == pytest.approx(expected[0], abs=1e-14)


def test_padding_is_not_the_identity_outside_its_disc():
    assert evaluate(delay(fmpq(1), 3), "1/2")[0] == acb(0.5)
    assert evaluate(delay(fmpq(1), 1), -2)[0] == -2  # Both neurons are silent.
    assert evaluate(delay(fmpq(1), 1), "-5/2")[0] == -2


def test_modrelu_encloses_across_the_unit_circle():
    ball = acb(arb(1, 0.25))
    assert modrelu(ball).is_finite()
    assert modrelu(ball).contains(0.25)
    assert modrelu(ball).contains(0)


@pytest.mark.parametrize("digits", [5, 200])
def test_precision_follows_the_digits_and_not_the_caller(digits):
    with ctx.workprec(10):
        value = multiply(4, "1e-6")("1 + 2i", "-3", digits=digits)
        assert ctx.prec == 10
    assert value.rad() < arb(10) ** -digits
    assert abs(value - acb(-3, -6)) < 1e-6


def test_networks_that_do_not_fit_are_refused():
    with pytest.raises(ClaimError, match="1 outputs cannot feed 2"):
        Chain(linear(1), linear(1, 1))
    with pytest.raises(ClaimError, match="same inputs and depth"):
        Beside(select(1, 0), delay(fmpq(1), 1))
    with pytest.raises(ClaimError, match="takes 2 input"):
        evaluate(linear(1, 1), 0)


@pytest.mark.parametrize("spelling", ["0.3 + 0.7i", "(3 + 7*i)/10", 0.3 + 0.7j])
def test_points_are_read_exactly(spelling):
    assert gaussian(spelling) == I * fmpq(7, 10) + fmpq(3, 10)


@pytest.mark.parametrize("text", ["pi", "1/0", "i/(i - i)", "x", "", float("nan")])
def test_inexact_points_are_refused(text):
    with pytest.raises(ClaimError):
        gaussian(text)
