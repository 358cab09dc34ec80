"""The networks' errors and sizes, beside the paper's bounds."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from math import log

from flint import fmpq

from verify.audit.exhibit import Curve, Exhibit, Figures, Plot, Table
from verify.proofs.lemmas import modrelu_figures
from verify.proofs.modrelu.architecture import Architecture
from verify.proofs.modrelu.certified import above
from verify.proofs.modrelu.checkers import counts, product_peak
from verify.proofs.modrelu.gaussian import I
from verify.proofs.modrelu.products import multiply, shallow_multiply

RADIUS = 4


def _rate(label: str, x: list[float], y: Sequence[float], rate: Callable[[float], float]) -> Curve:
    """The paper leaves its constants open, so take the least that covers the points."""
    c = max(value / rate(eps) for eps, value in zip(x, y, strict=True))
    return Curve(f"the paper's {label}, c = {c:.3g}", x, [c * rate(eps) for eps in x], "dashed")


def _against_eps(caption: str, label: str, *curves: Curve) -> Plot:
    return Plot(caption, "eps", label, curves, log_x=True, log_y=True)


def _products(thorough: bool) -> list[Exhibit]:
    accuracies = [fmpq(1, 10**k) for k in range(1, 31 if thorough else 13)]
    x = list(map(float, accuracies))
    deep = [multiply(RADIUS, eps) for eps in accuracies]
    shallow = [shallow_multiply(RADIUS, eps) for eps in accuracies]
    peaks = [(I + 1) * product_peak(RADIUS, eps / 4) for eps in accuracies]
    seen = [float(built.error_at(z, z)) for built, z in zip(deep, peaks, strict=True)]
    weights = [float(built.size.weights) for built in deep]
    depths = [float(built.size.depth) for built in deep]
    return [
        _against_eps(
            f"Error of the product at radius {RADIUS}",
            "error",
            Curve("the paper's bound, eps", x, x, "dashed"),
            Curve("certified on the whole domain", x, [float(built.error) for built in deep]),
            Curve("at the predicted worst point", x, seen, "points"),
            Curve("shallow product, certified", x, [float(built.error) for built in shallow]),
        ),
        _against_eps(
            f"Size of the product at radius {RADIUS}",
            "count",
            Curve("weights", x, weights),
            _rate("c ln(16/eps)^2", x, weights, lambda eps: log(RADIUS**2 / eps) ** 2),
            Curve("layers", x, depths),
            _rate("c ln(16/eps)", x, depths, lambda eps: log(RADIUS**2 / eps)),
            Curve("weights of the shallow product", x, [float(b.size.weights) for b in shallow]),
        ),
    ]


def _theorem(thorough: bool) -> list[Exhibit]:
    accuracies = [fmpq(1, 4**k) for k in range(1, 9 if thorough else 6)]
    x = list(map(float, accuracies))
    deep = [Architecture(1, 3, eps) for eps in accuracies]
    shallow = [Architecture(1, 3, eps, multiplier="shallow") for eps in accuracies]
    weights = [float(built.size.weights) for built in deep]
    return [
        _against_eps(
            "Error on the whole unit ball, for d = 1 and n = 3",
            "error",
            Curve("the paper's bound, eps", x, x, "dashed"),
            Curve("certified", x, [float(built.error) for built in deep]),
            Curve("certified, with the shallow product", x, [float(b.error) for b in shallow]),
        ),
        _against_eps(
            "Weights, for d = 1 and n = 3",
            "weights",
            Curve("with the paper's product", x, weights),
            _rate("c eps^(-2/3) ln(1/eps)^2", x, weights, lambda e: e ** (-2 / 3) * log(e) ** 2),
            Curve("with the shallow product", x, [float(built.size.weights) for built in shallow]),
        ),
    ]


def _comparison(thorough: bool) -> list[Exhibit]:
    rows = []
    for dim, order, eps in [(1, 1, "1/4"), (1, 2, "1/100"), (1, 3, "1/4"), (2, 3, "1/4")]:
        for multiplier in ("paper", "shallow"):
            built = Architecture(dim, order, eps, multiplier=multiplier)
            sizes = counts(built.size).values()
            rows.append([str(dim), str(order), eps, multiplier, above(built.error), *sizes])
    columns = ["d", "n", "eps", "product", "error <=", *counts(built.size)]
    return [Table("Theorem 9 with the paper's product and with the shallow one", columns, rows)]


FIGURES: dict[str, Figures] = {
    **modrelu_figures.FIGURES,
    "cor-8-network": _products,
    "theorem-9": _theorem,
    "theorem-9-shallow": _comparison,
}
