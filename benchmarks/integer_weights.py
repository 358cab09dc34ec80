"""Time the integer-weights library against its targets, and print a Markdown table.

Both peers reduce the very lattice that `Kronecker` ends with. They are timed on the reduction
alone, and `Kronecker` on reducing, finding q and certifying it. fpylll is used if it is installed.
"""

from importlib.util import find_spec

import timing
from flint import ctx, fmpz_mat
from timing import command, timed

from verify.proofs.integer_weights.evidence import awkward_target
from verify.proofs.integer_weights.kronecker import Kronecker
from verify.proofs.integer_weights.winding import powers

NETWORKS = [("abs(x1 - 1/3) - 1/2", 1, "1/50", 101), ("max(x1, x2) - 1/2", 2, "1/5", 121)]


def row(job, seconds, target=""):
    timing.row(job, timing.duration(seconds), target)


def solve(N, progress=False):
    kronecker = Kronecker(N, "1/100", progress=progress)
    kronecker.hit(awkward_target(N))
    return kronecker


def integer_basis(N, weight):
    """The rows (2^-weight, t, ..., t^N) and the unit vectors, with 80 bits below the weight."""
    one = 1 << weight + 80
    with ctx.workprec(weight + 160):
        first = [1 << 80, *(int((power * one).mid().floor().fmpq()) for power in powers(N))]
    return [first, *([one * (j == k) for j in range(N + 1)] for k in range(1, N + 1))]


def against_peers():
    kronecker, ours = timed(lambda: solve(100))
    row("q for N = 100, eps = 1/100", ours)
    row("a further target", timed(lambda: kronecker.hit([0.5] * 100))[1])
    basis = integer_basis(100, kronecker.lattice.weight)
    _, seconds = timed(fmpz_mat(basis).lll)
    row("one `fmpz_mat.lll` call", seconds, f"{seconds / ours:.0f} times ours; at least 3 wanted")
    if find_spec("fpylll"):
        from fpylll import LLL, IntegerMatrix

        _, seconds = timed(lambda: LLL.reduction(IntegerMatrix.from_matrix(basis)))
        row("fpylll", seconds, f"{seconds / ours:.0f} times ours; at least 2 wanted")
    else:
        timing.row("fpylll", "not installed", "")


def main():
    timing.header("Integer weights", "Time", "Target")
    against_peers()
    row("q for N = 200, eps = 1/100", timed(lambda: solve(200, progress=True))[1], "certified")
    for f, d, eps, cells in NETWORKS:
        options = [f"--dim={d}", f"--eps={eps}", "--holder=1", "--beta=1", "--bound=1"]
        seconds = command("network", "integer-weights", f, *options)
        row(f"`verify network`, d = {d}, {cells} cells", seconds, "under 10 s")
