"""Sawtooth, square and products (Sections 3 and 4), and a product with one hidden layer."""

from __future__ import annotations

from functools import lru_cache
from itertools import count

from flint import fmpq

from verify.proofs.modrelu.affine import affine
from verify.proofs.modrelu.blocks import absolute_value, exact_tent, real_part, tent
from verify.proofs.modrelu.certified import (
    Certified,
    Region,
    construction,
    guard,
    read_count,
    read_eps,
    read_radius,
)
from verify.proofs.modrelu.gaussian import ONE, Gaussian, I, Number
from verify.proofs.modrelu.network import (
    Beside,
    Chain,
    Layers,
    Network,
    combination,
    delay,
    linear,
    select,
)

# Pairs (c, o) with |o| = 1, sum(c) = sum(c conj(o)^2) = 0 and sum(c o^2) = 1, as in the row
# `rational-square`. The sixth roots of unity would serve too, but are not Gaussian rationals.
DIRECTIONS = (
    (Gaussian(fmpq(25, 64)), ONE),
    (Gaussian(fmpq(-25, 128), fmpq(-25, 96)), Gaussian(fmpq(3, 5), fmpq(4, 5))),
    (Gaussian(fmpq(-25, 128), fmpq(25, 96)), Gaussian(fmpq(-3, 5), fmpq(4, 5))),
)
_TURN = linear(-I)


def _iterate_errors(step: Certified, initial: fmpq, times: int) -> list[fmpq]:
    """Bound the errors of the iterates of a tent network, on an input that is off by `initial`."""
    # The tent's values are in [0, 1], so no iterate leaves the disc on which `step` is certified.
    guard(1 + step.error <= step.region.radius, "the iterates leave the disc of Lemma 5")
    errors = [initial]
    for _ in range(times):
        errors.append(2 * errors[-1] + step.error)  # Row `sawtooth-step`.
    return errors[1:]


@construction
def sawtooth(radius: Number, eps: Number, *, times: Number = 1) -> Certified:
    """The tent function of Re(z), iterated, within eps on a disc: Lemma 5."""
    r, s = read_radius(radius, "Lemma 5"), read_count(times, "times", 1, 200)
    step = tent(r + s, read_eps(eps, "Lemma 5") / (8 * 2**s))

    def target(z: Gaussian) -> fmpq:
        x = z.re
        for _ in range(s):
            x = exact_tent(x)
        return x

    error = _iterate_errors(step, fmpq(0), s)[-1]
    return Certified(Chain(*[step.network] * s), error, Region(r), f"tent^{s}(Re(z))", target)


def teeth(eps: fmpq) -> int:
    """The number m of sawtooth functions in the square of accuracy eps."""
    return next(m for m in count(1) if 4 ** (m + 1) * eps >= 18)


@construction
def square(radius: Number, eps: Number) -> Certified:
    """Re(z)^2 within eps, where |z| <= radius and |Re(z)| <= 1: Proposition 6."""
    r, accuracy = read_radius(radius, "Proposition 6", 3), read_eps(eps, "Proposition 6")
    m, fine = teeth(accuracy), accuracy / 18
    fold, re, step = absolute_value(r, fine), real_part(r, fine), tent(r + m, fine)
    branches = [(fmpq(1), Chain(delay(r, 2 * m - 1), re.network))]
    for s in range(1, m + 1):
        branches.append((-fmpq(1, 4**s), Chain(delay(r, 2 * (m - s)), *[step.network] * s)))
    network = Chain(fold.network, combination(branches))

    guard(1 + fold.error <= r, "the absolute value leaves the disc of the next block")
    error = fmpq(1, 4 ** (m + 1))  # Row `square-interpolant`, at |Re(z)|.
    error += fold.error + re.error
    for s, iterate in enumerate(_iterate_errors(step, fold.error, m), 1):
        error += iterate / 4**s
    return Certified(network, error, Region(r, (fmpq(-1), fmpq(1))), "Re(z)^2", lambda z: z.re**2)


def _read_box(radius: Number, box: Number | None, source: str) -> tuple[fmpq, fmpq]:
    r = read_radius(radius, source)
    return r, r if box is None else read_radius(box, source, name="box")


@construction
def real_product(radius: Number, eps: Number, *, box: Number | None = None) -> Certified:
    """Re(z) Re(w) within eps on a disc, for real parts in [-box, box]: Proposition 7.

    `box` is the paper's M, and by default the radius.
    """
    r, m = _read_box(radius, box, "Proposition 7")
    # Each argument of the square has modulus at most r/m <= r, and its real part is in [-1, 1].
    sq = square(max(r, fmpq(3)), read_eps(eps, "Proposition 7") / (6 * m**2))
    scaled = Chain(linear(1 / (2 * m)), sq.network)
    arguments = [(1, linear(1, 1)), (-1, select(2, 0)), (-1, select(2, 1))]
    network = combination((sign * 2 * m**2, Chain(u, scaled)) for sign, u in arguments)
    error = 6 * m**2 * sq.error  # Row `prop-7`.
    return Certified(network, error, Region(r, (-m, m)), "Re(z)*Re(w)", lambda z, w: z.re * w.re)


@construction
def multiply(radius: Number, eps: Number, *, box: Number | None = None) -> Certified:
    """z w within eps on a disc, for real and imaginary parts in [-box, box]: Corollary 8.

    `box` is the paper's M, and by default the radius. As printed, the corollary does not bound the
    imaginary parts, and this network then fails.
    """
    r, m = _read_box(radius, box, "Corollary 8")
    real = real_product(r, read_eps(eps, "Corollary 8") / 4, box=m)
    z, w = select(2, 0), select(2, 1)
    turned_z, turned_w = Chain(z, _TURN), Chain(w, _TURN)
    terms = [(ONE, z, w), (-ONE, turned_z, turned_w), (I, z, turned_w), (I, turned_z, w)]
    network = combination((c, Chain(Beside(u, v), real.network)) for c, u, v in terms)
    error = 4 * real.error  # Row `cor-8`.
    return Certified(network, error, Region(r, (-m, m), (-m, m)), "z*w", lambda z, w: z * w)


@construction
def shallow_multiply(radius: Number, eps: Number) -> Certified:
    """z w within eps on a disc, by one hidden layer of 12 neurons. It is not in the paper."""
    source = "the shallow product"
    r, accuracy = read_radius(radius, source), read_eps(eps, source)
    # With 1/t >= 4r the bound below is at most 400 t^2 r^4/3; take the least integer 1/t for that.
    t = fmpq(1, max((4 * r).ceil(), (400 * r**4 / (3 * accuracy)).ceil().isqrt() + 1))
    neurons = [
        ([o * (2 * t * side), o * (2 * t * side * sign)], c * (sign / t**2))
        for sign in (1, -1)
        for c, o in DIRECTIONS
        for side in (1, -1)
    ]
    inner, outer = zip(*neurons, strict=True)
    network = Layers(affine(inner, [2] * 12), affine([outer]))
    error = 200 * t**2 * r**4 / (3 * (1 - 2 * r * t))  # Row `shallow-product`.
    return Certified(network, error, Region(r), "z*w", lambda z, w: z * w)


@lru_cache(maxsize=64)
def chained(multiplier: Certified, factors: int) -> Network:
    """Lemma 10's product of two or more inputs: g_1 = b_1 and g_(j+1) = P(b_(j+1), g_j)."""
    wait = delay(multiplier.region.radius, multiplier.network.depth - 1)
    stages = []
    for left in range(factors, 1, -1):
        waiting = [Chain(select(left, k), wait) for k in range(2, left)]
        stages.append(Beside(Chain(select(left, 1, 0), multiplier.network), *waiting))
    return Chain(*stages)
