"""The networks of fixed depth: identity, real part, ReLU, tent and bumps (Sections 2, 3 and 5)."""

from __future__ import annotations

from functools import cache

from flint import fmpq

from verify.proofs.modrelu.affine import affine
from verify.proofs.modrelu.certified import (
    Certified,
    Region,
    choose,
    construction,
    guard,
    read_count,
    read_eps,
    read_radius,
)
from verify.proofs.modrelu.gaussian import ONE, Gaussian, I, Number, rational
from verify.proofs.modrelu.network import Chain, Layers, Network, combination, delay, linear

HALF = fmpq(1, 2)
BELOW_ROOT_3 = fmpq(1732, 1000)
MOST_CELLS = 2000


@construction
def identity(radius: Number) -> Certified:
    """z itself, exactly, on a disc: equation (2.1)."""
    r = rational(radius)
    guard(r > 0, f"the identity needs radius > 0, not {radius}")
    return Certified(delay(r, 1), fmpq(0), Region(r), "z", lambda z: z)


@construction
def real_part(radius: Number, eps: Number) -> Certified:
    """Re(z) within eps on a disc, by three neurons: Proposition 2."""
    r, accuracy = read_radius(radius, "Proposition 2"), read_eps(eps, "Proposition 2")
    h = accuracy / (2 + 2 * r)
    w = -I / h
    network = Layers(  # ReN(z, h) of the audit.
        affine([[2 * h], [h], [h]], [w * 2 + 4 / h + 2, w + 2 / h + 1, w]),
        affine([[h**-2, -(h**-2), -(h**-2)]], [(I - 2 / h - 1) / h**2]),
    )
    error = h**2 * r**2 / (BELOW_ROOT_3 * (1 - h**2 * r))  # Row `real-part-block`.
    return Certified(network, error, Region(r), "Re(z)", lambda z: z.re)


@construction
def imaginary_part(radius: Number, eps: Number) -> Certified:
    """Im(z) within eps on a disc, by three neurons: Proposition 2."""
    re = real_part(radius, eps)
    return Certified(Chain(linear(-I), re.network), re.error, re.region, "Im(z)", lambda z: z.im)


def coordinate(part: str, radius: Number, eps: Number) -> Certified:
    return choose(part, "part", {"re": real_part, "im": imaginary_part})(radius, eps)


@construction
def relu(
    radius: Number, eps: Number, *, shift: Number = 0, part: str = "re", scale: str = "printed"
) -> Certified:
    """max(Re(z) + shift, 0) within eps on a disc: Proposition 4.

    The printed scale 2(radius + |shift|) exceeds the proposition's bound on the weights; the
    `repaired` one is half of it.
    """
    r, accuracy = read_radius(radius, "Proposition 4"), read_eps(eps, "Proposition 4")
    c, x = rational(shift), coordinate(part, r, accuracy)
    k = (r + abs(c)) * choose(scale, "scale", {"printed": 2, "repaired": 1})
    network = Chain(x.network, Layers(affine([[1 / k]], [1 + c / k]), affine([[k]])))
    # Row `rectifier`: the last neuron adds no error, as x + c >= -2k.
    formula = (
        f"max({x.formula} {'+' if c > 0 else '-'} {abs(c)}, 0)" if c else f"max({x.formula}, 0)"
    )
    return Certified(network, x.error, x.region, formula, lambda z: max(getattr(z, part) + c, 0))


@construction
def absolute_value(radius: Number, eps: Number) -> Certified:
    """|Re(z)| within 2 eps on a disc: equation (3.5)."""
    half = relu(radius, eps)
    network = combination([(1, half.network), (1, Chain(linear(-1), half.network))])
    return Certified(network, 2 * half.error, half.region, "abs(Re(z))", lambda z: abs(z.re))


@construction
def tent(radius: Number, eps: Number) -> Certified:
    """The tent function of Re(z) within 8 eps on a disc: equation (3.2)."""
    terms = [(w, relu(radius, eps, shift=c)) for w, c in [(2, fmpq(0)), (-4, -HALF), (2, fmpq(-1))]]
    network = combination((w, ramp.network) for w, ramp in terms)
    error = sum((abs(w) * ramp.error for w, ramp in terms), fmpq(0))
    return Certified(network, error, terms[0][1].region, "tent(Re(z))", lambda z: exact_tent(z.re))


def exact_tent(x: fmpq) -> fmpq:
    return max(fmpq(0), 1 - abs(2 * x - 1))


@cache
def psi(direction: Gaussian = ONE) -> Network:
    """The trapezoid of Section 5. In the direction i it is the paper's imaginary one."""
    return Layers(
        affine([[1], [1]], [direction / 2, -direction / 2]), affine([[-1, 1]], [direction])
    )


@construction
def bump(cells: Number, node: Number, eps: Number, *, part: str = "re") -> Certified:
    """psi(4 cells Re(z) - 2 node) within eps where |z| <= 2: Section 5.

    For node = 0, ..., 2 cells these sum to 1 where Re(z) is in [0, 1]. With `part="im"` they are
    functions of Im(z), and real: the printed ones are i times as large.
    """
    k = read_count(cells, "cells", 1, MOST_CELLS)
    m = read_count(node, "node", 0, 2 * k)
    x = coordinate(part, 2, read_eps(eps, "a bump") / (4 * k))
    network = Chain(x.network, linear(4 * k, bias=-2 * m), psi())

    def target(z: Gaussian) -> fmpq:  # Row `psi-shape`.
        return max(fmpq(0), min(fmpq(1), 3 * HALF - abs(4 * k * getattr(z, part) - 2 * m)))

    error = 4 * k * x.error  # Row `lipschitz-psi`.
    return Certified(network, error, x.region, f"psi({4 * k}*{x.formula} - {2 * m})", target)
