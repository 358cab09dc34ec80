"""The rows about the library's networks. Each holds on its whole domain, for listed parameters.

The evidence is the parameters. A check builds that network, whose construction composes the bounds
of the rows in `uses` under their guards, and counts it exactly. So the constructions are trusted
code. As a control on them, a check also evaluates the weights where the error should peak.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from itertools import product
from typing import Any, TypeAlias

import msgspec
from flint import arb, fmpq

from verify.errors import ClaimError, Rejected
from verify.kernel.checker import Checker, Finding
from verify.kernel.proof import require
from verify.proofs.modrelu import blocks, products
from verify.proofs.modrelu.architecture import Architecture
from verify.proofs.modrelu.certified import Certified, above
from verify.proofs.modrelu.evaluation import evaluate
from verify.proofs.modrelu.gaussian import Gaussian, I, Number, gaussian, rational
from verify.proofs.modrelu.network import Size

Cells: TypeAlias = dict[str, str]

ACCURACIES = ("1e-1", "1e-3", "1e-6", "1e-9")
FINER = ("1e-15", "1e-30")


def counts(size: Size) -> Cells:
    depth, neurons, weights, _ = size
    return {"L": str(depth), "N": str(neurons), "W": str(weights), "B <=": above(size.largest)}


def _within(built: Certified, eps: Number, *peak: Number) -> Cells:
    """The certified error is at most eps, and the weights agree with it at one point."""
    require(built.error <= rational(eps), "the certified error exceeds eps")
    seen = built.error_at(*peak)
    require(not seen > arb(built.error), "the network exceeds its certified error")
    return {"error <=": above(built.error), "error at one point": above(seen), **counts(built.size)}


def _weights_below(built: Certified, bound: fmpq) -> None:
    require(built.size.largest_norm <= bound**2, "a weight exceeds the stated bound")


def _worst_direction(radius: str) -> Gaussian:
    """Near the point of the disc where Re is furthest from its network."""
    return Gaussian(fmpq(4, 5), fmpq(3, 5)) * rational(radius)


def _identity(radius: str) -> Cells:
    built = blocks.identity(radius)
    require(built.size[:3] == (2, 4, 7), "the counts differ")
    return counts(built.size)


def _prop_2(radius: str, eps: str, part: str) -> Cells:
    built = blocks.coordinate(part, radius, eps)
    require(built.size[:3] == (2, 5, 10), "the counts differ")
    _weights_below(built, 145 * (rational(radius) / rational(eps)) ** 3)
    return _within(built, eps, _worst_direction(radius) * (I if part == "im" else 1))


def _prop_4(radius: str, eps: str, shift: str, scale: str) -> Cells:
    built = blocks.relu(radius, eps, shift=shift, scale=scale)
    require(built.size[:3] == (3, 6, 11), "the counts differ")
    if scale == "repaired":
        _weights_below(built, 147 * (rational(radius) / rational(eps)) ** 3 + abs(rational(shift)))
    return _within(built, eps, _worst_direction(radius))


def _sawtooth(radius: str, eps: str, times: str) -> Cells:
    return _within(products.sawtooth(radius, eps, times=times), eps, _worst_direction(radius))


def _prop_6(radius: str, eps: str) -> Cells:
    built = products.square(radius, eps)
    m = products.teeth(rational(eps))
    depth, neurons, weights, _ = built.size
    require((depth, neurons) == (2 * m + 3, 8 * m**2 + 8 * m + 11), "the counts differ")
    require(weights <= 28 * m**2 + 24 * m + 29, "there are too many weights")
    _weights_below(built, 145 * (18 * (rational(radius) + m) / rational(eps)) ** 3)
    return {"m": str(m), **_within(built, eps, fmpq(1, 2 ** (m + 1)))}


def product_peak(box: Number, eps: Number) -> fmpq:
    """Where the real product with itself errs most: midway between the square's nodes."""
    m = rational(box)
    return m / fmpq(2) ** products.teeth(rational(eps) / (6 * m**2))


def _prop_7(radius: str, box: str, eps: str) -> Cells:
    built = products.real_product(radius, eps, box=box)
    return _within(built, eps, *[product_peak(box, eps)] * 2)


def _cor_8(radius: str, box: str, eps: str) -> Cells:
    built = products.multiply(radius, eps, box=box)
    return _within(built, eps, *[(I + 1) * product_peak(box, rational(eps) / 4)] * 2)


def _shallow(radius: str, eps: str) -> Cells:
    built = products.shallow_multiply(radius, eps)
    require(built.size[:3] == (2, 15, 48), "the counts differ")
    return _within(built, eps, *[_worst_direction(radius)] * 2)


def _taylor(dim: str, order: str, eps: str) -> Cells:
    built = Architecture(dim, order, eps)
    require(built.taylor_error <= built.eps / 2, "the Taylor polynomials are too far off")
    return {"K": str(built.cells), "error <=": above(built.taylor_error)}


def _theorem_9(stated: str, dim: str, order: str, eps: str, multiplier: str) -> Cells:
    require(multiplier == stated, "the row is about another multiplier")
    built = Architecture(dim, order, eps, multiplier=multiplier)
    require(built.error < built.eps, "the certified error exceeds eps")
    grid = {"K": str(built.cells), "terms": str(built.terms)}
    return {**grid, "error <=": above(built.error), **counts(built.size)}


def _check_corollary_8_fails(evidence: Any) -> Finding:
    point = _read(evidence, dict[str, str])
    require(set(point) == {"radius", "box", "eps", "z", "w"}, "the witness is incomplete")
    r, m, eps = (rational(point[name]) for name in ("radius", "box", "eps"))
    z, w = gaussian(point["z"]), gaussian(point["w"])
    require(r >= 3 and eps <= fmpq(1, 10), "the parameters may be outside the hypotheses")
    require(all(u.norm <= r**2 and abs(u.re) < m for u in (z, w)), "the point is not admitted")
    (value,) = evaluate(products.multiply(r, eps, box=m).network, z, w)
    error = abs(value - (z * w).ball())
    require(error > arb(eps), "the network is within eps at this point")
    outline = [
        f"With R = {r}, M = {m} and eps = {eps}, the point z = {z}, w = {w} meets the hypotheses.",
        f"There the network (4.1) has modulus at most {above(abs(value))}, while z*w = {z * w}.",
    ]
    return Finding("refuted", outline, point)


def _check_kinks(evidence: Any) -> Finding:
    points = {gaussian(u) for u in _read(evidence, list[str])}
    require(len(points) == 2 and all(u.norm == 1 for u in points), "two unit numbers are needed")
    u, v = sorted(map(str, points))
    outline = [
        f"By `sigma-kink`, the radial slopes of sig on the two sides of {u} differ, as at {v}.",
        "Whichever point is removed, a small closed disc around one of these two avoids it.",
    ]
    return Finding("refuted", outline, {"z": u, "w": v})


def _read(evidence: Any, shape: Any) -> Any:
    try:
        return msgspec.convert(evidence, shape)
    except msgspec.ValidationError as error:
        raise Rejected(f"the evidence is malformed: {error}") from None


def _rejecting(check: Callable[[Any], Finding]) -> Callable[[Any], Finding]:
    """Parameters that a construction refuses are evidence that does not hold."""

    def guarded(evidence: Any) -> Finding:
        try:
            return check(evidence)
        except ClaimError as error:
            raise Rejected(str(error)) from None

    return guarded


def _grid(**values: Sequence[str]) -> list[Cells]:
    return [dict(zip(values, chosen, strict=True)) for chosen in product(*values.values())]


def _listed(
    statement: str,
    certify: Callable[..., Cells],
    uses: Sequence[str],
    usual: list[Cells],
    larger: Sequence[Cells] = (),
) -> Checker:
    def check(evidence: Any) -> Finding:
        instances = _read(evidence, list[dict[str, str]])
        require(instances and all(set(p) == set(usual[0]) for p in instances), "wrong parameters")
        outline = [
            "For each listed choice of parameters the network is built with exact weights.",
            "Its bound holds on its whole domain: it is composed from the bounds of its blocks, "
            "each used within its radius.",
            "L, N, W and B are counted exactly.",
        ]
        return Finding("sampled", outline, instances=[p | certify(**p) for p in instances])

    return Checker(
        statement, lambda thorough: [*usual, *(larger if thorough else ())], _rejecting(check), uses
    )


_RELU = ("real-part-block", "rectifier")
_SAWTOOTH = (*_RELU, "tent", "tent-block", "sawtooth-step")
_SQUARE = (*_SAWTOOTH, "identity", "square-interpolant")
_PRODUCT = (*_SQUARE, "prop-7", "cor-8")
_TAYLOR = ("taylor-theorem", "psi-shape", "psi-partition", "taylor-average")
_TERMS = (*_TAYLOR, "real-part-block", "identity", "lipschitz-psi", "factor-moduli", "lemma-10")
_THEOREM = [
    *_grid(dim=["1"], order=["1", "2", "3"], eps=["1/4", "1/10"]),
    *_grid(dim=["2"], order=["2"], eps=["1/4"]),
]
_LARGER = _grid(dim=["1", "2"], order=["3", "4"], eps=["1/10", "1/1000"])

CHECKERS = {
    "sigma-smooth": Checker(
        "sig is smooth on every compact set that avoids one exceptional point.",
        lambda _: ["1", "-1"],
        _rejecting(_check_kinks),
        ["sigma-kink"],
    ),
    "identity-network": _listed(
        "The identity network is exact on its disc, with L = 2, N = 4 and W = 7.",
        _identity,
        ["identity"],
        _grid(radius=["1/2", "1", "4"]),
    ),
    "prop-2-network": _listed(
        "The networks for Re and Im are within eps on the disc, with L = 2, N = 5, W = 10 and "
        "B <= 145 r^3/eps^3.",
        _prop_2,
        ["real-part-block"],
        _grid(radius=["1", "4"], eps=["1e-1", "1e-6"], part=["re", "im"]),
        _grid(radius=["1000"], eps=FINER, part=["re", "im"]),
    ),
    "prop-4-network": _listed(
        "The ReLU network is within eps on the disc, with L = 3, N = 6 and W = 11. With the "
        "repaired scale, B <= 147 r^3/eps^3 + abs(c).",
        _prop_4,
        _RELU,
        _grid(
            radius=["1"], eps=["1e-1"], shift=["0", "-1/2", "1e6"], scale=["printed", "repaired"]
        ),
        _grid(radius=["1000"], eps=FINER, shift=["-1"], scale=["printed", "repaired"]),
    ),
    "lemma-5-network": _listed(
        "The sawtooth network is within eps of the iterated tent on the disc, so its values have "
        "modulus at most r + 1.",
        _sawtooth,
        _SAWTOOTH,
        _grid(radius=["1", "3"], eps=["1e-3"], times=["1", "4", "12"]),
        _grid(radius=["3"], eps=FINER, times=["100"]),
    ),
    "prop-6-network": _listed(
        "The square network is within eps of Re(z)^2 for abs(z) <= r and abs(Re(z)) <= 1, with "
        "L = 2m + 3, N = 8m^2 + 8m + 11, W <= 28m^2 + 24m + 29 and B <= 145 (18 (r + m)/eps)^3.",
        _prop_6,
        _SQUARE,
        _grid(radius=["3", "10"], eps=ACCURACIES),
        _grid(radius=["3"], eps=FINER),
    ),
    "prop-7-network": _listed(
        "The real product is within eps of Re(z) Re(w) for abs(z), abs(w) <= r and real parts in "
        "[-M, M].",
        _prop_7,
        [*_SQUARE, "prop-7"],
        _grid(radius=["4"], box=["1", "4"], eps=ACCURACIES),
        _grid(radius=["100"], box=["100"], eps=FINER),
    ),
    "cor-8-printed": Checker(
        "The network (4.1) is within eps of z w for abs(z), abs(w) <= r and real parts in (-M, M).",
        lambda _: {"radius": "3", "box": "1", "eps": "1/10", "z": "3*i", "w": "3*i"},
        _rejecting(_check_corollary_8_fails),
    ),
    "cor-8-network": _listed(
        "The network (4.1) is within eps of z w for abs(z), abs(w) <= r and real and imaginary "
        "parts in [-M, M].",
        _cor_8,
        _PRODUCT,
        _grid(radius=["4"], box=["1", "4"], eps=ACCURACIES),
        _grid(radius=["100"], box=["100"], eps=FINER),
    ),
    "taylor": _listed(
        "With K from (6.1), the Taylor polynomials, weighted by the bumps, are within "
        "(3d/(4K))^n/n! <= eps/2 of each real function of the unit ball.",
        _taylor,
        _TAYLOR,
        _THEOREM,
        _LARGER,
    ),
    "theorem-9": _listed(
        "One architecture, with the repaired factors, is within eps of every g of the unit ball "
        "on the whole cube.",
        partial(_theorem_9, "paper"),
        list(dict.fromkeys([*_TERMS, *_PRODUCT])),
        [p | {"multiplier": "paper"} for p in _THEOREM],
        [p | {"multiplier": "paper"} for p in _LARGER],
    ),
    "shallow-network": _listed(
        "The shallow product is within eps of z w for abs(z), abs(w) <= r, with L = 2, N = 15 and "
        "W = 48.",
        _shallow,
        ["shallow-product"],
        _grid(radius=["1", "4"], eps=ACCURACIES),
        _grid(radius=["1000"], eps=FINER),
    ),
    "theorem-9-shallow": _listed(
        "Theorem 9's architecture with the shallow product is within eps of every g of the unit "
        "ball on the whole cube.",
        partial(_theorem_9, "shallow"),
        [*_TERMS, "shallow-product"],
        [p | {"multiplier": "shallow"} for p in _THEOREM],
        [p | {"multiplier": "shallow"} for p in _LARGER],
    ),
}
