"""The tables and plots of the `integer-weights` audit."""

from __future__ import annotations

import numpy as np
from flint import fmpq

from verify.audit.exhibit import Curve, Exhibit, Figures, Plot, Table
from verify.proofs.integer_weights.approximation import approximate
from verify.proofs.integer_weights.arrays import evaluate
from verify.proofs.integer_weights.evidence import awkward_target
from verify.proofs.integer_weights.kronecker import Kronecker
from verify.proofs.integer_weights.network import cells, centre
from verify.proofs.integer_weights.rationals import log10, rounded
from verify.proofs.integer_weights.reduction import Matrix
from verify.proofs.integer_weights.regression import fit
from verify.proofs.integer_weights.winding import paper_bound, sharper_bound
from verify.proofs.lemmas.figures import heights


def _kink(x: Matrix) -> Matrix:
    return np.abs(x - 1 / 3) - 1 / 2


def sizes(thorough: bool) -> list[Exhibit]:
    eps, Ns = fmpq(1, 100), [1, 2, 5, 10, 20, 40, 60, 80, 100, *([150, 200] if thorough else [])]
    found = [log10(Kronecker(N, eps).hit(awkward_target(N)).q) for N in Ns]
    curves = [
        Curve("the paper's bound", Ns, [log10(paper_bound(N, eps)) for N in Ns]),
        Curve("the sharper bound", Ns, [log10(sharper_bound(N, eps)) for N in Ns]),
        Curve("q found", Ns, [round(size, 1) for size in found], "points"),
        Curve("needed by volume", Ns, [log10((1 / (2 * eps)) ** N / 2) for N in Ns], "dashed"),
    ]
    return [Plot("The size of q at eps = 1/100.", "N", "log10 |q|", curves)]


def staircase(thorough: bool) -> list[Exhibit]:
    values = _kink(np.array([float(centre(cell)[0]) for cell in cells(1, 20)]))
    network = approximate(values, dim=1, eps="1/10", holder=1, beta=1, bound=1).network
    edges = np.arange(network.M + 1) / network.M
    steps = evaluate(network, (edges[:-1] + edges[1:]) / 2)
    corners = np.array([0, 1 / 3, 1])
    curves = [
        Curve("f", corners.tolist(), _kink(corners).tolist()),
        Curve("network", edges.repeat(2)[1:-1].tolist(), steps.repeat(2).tolist()),
    ]
    caption = f"The network for f = |x - 1/3| - 1/2 at eps = 1/10, with q = {network.q}."
    return [Plot(caption, "x", "value", curves)]


def simulation(thorough: bool) -> list[Exhibit]:
    ns, repeats = [10**k for k in range(1, 7 if thorough else 6)], 50 if thorough else 20
    random, grid = np.random.default_rng(0), (np.arange(20_000) + 0.5) / 20_000
    risks, rows = [], []
    for n in ns:
        fits = []
        for _ in range(repeats):
            X = random.random(n)
            fits.append(fit(X, _kink(X) + random.standard_normal(n), holder=1, beta=1, bound=1))
        risk = float(np.mean([(each.predict(grid) - _kink(grid)) ** 2 for each in fits]))
        gap = rounded(max(each.gap for each in fits), 2)
        risks.append(float(f"{risk:.3g}"))
        rows.append(
            [str(n), str(fits[0].network.N), f"{risk:.3g}", f"{risk * n ** (2 / 3):.2f}", gap]
        )
    rate = np.array(ns) ** (-2 / 3)
    curves = [
        Curve("measured risk", ns, risks, "points"),
        Curve("the paper's rate, n^(-2/3) log2(n)", ns, (rate * np.log2(ns)).tolist()),
        Curve("n^(-2/3)", ns, rate.tolist(), "dashed"),
    ]
    caption = (
        "A simulation, not a certificate: f_0 = |x - 1/3| - 1/2 with beta = d = F = K = 1, uniform "
        f"X and standard normal noise, averaged over {repeats} seeded samples of each size."
    )
    columns = ["n", "cells", "measured risk", "risk times n^(2/3)", "largest certified gap"]
    return [
        Plot(caption, "n", "risk", curves, log_x=True, log_y=True),
        Table("The same simulation. The gap is to the least empirical risk.", columns, rows),
    ]


FIGURES: dict[str, Figures] = {
    "height-bound": heights,
    "corollary-1-instance": sizes,
    "theorem-2-instance": staircase,
    "Simulation: the estimator's risk": simulation,
}
