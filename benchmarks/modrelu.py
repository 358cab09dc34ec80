"""Time the modReLU networks against their targets, and print a Markdown table.

Each job runs in a fresh process, so that no block is left over from another.
"""

import sys
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from resource import RUSAGE_SELF, getrusage

from timing import header, row

POINTS = 50


def product() -> list[tuple[str, str, str]]:
    start = time.perf_counter()
    from verify.proofs.modrelu.products import multiply

    built = multiply(4, "1e-6")
    job = f"the product at radius 4, eps = 1e-6 ({built.size.weights:,} weights)"
    certified = time.perf_counter()
    for k in range(POINTS):
        built(f"{k}/20 - 0.7i", f"1.3 + {k}/19*i")
    each = (time.perf_counter() - certified) / POINTS
    return [
        (f"{job}: import, build, count, certify", f"{certified - start:.2f} s", "2 s"),
        (f"the same: a point, to 15 digits (mean of {POINTS})", f"{1000 * each:.1f} ms", "20 ms"),
    ]


def theorem() -> list[tuple[str, str, str]]:
    start = time.perf_counter()
    from verify.proofs.modrelu.approximant import approximate

    built = approximate("(sin(x)*cos(y) + i*cos(x + y))/2", order=3, eps="1/4")
    built("0.3 + 0.7i")
    job = f"Theorem 9 at d = 1, n = 3, eps = 1/4 ({built.size.weights:,} weights)"
    seconds = time.perf_counter() - start
    megabytes = getrusage(RUSAGE_SELF).ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    return [
        (f"{job}: import, build, certify, evaluate a point", f"{seconds:.2f} s", "10 s"),
        ("the same: peak memory", f"{megabytes:.0f} MB", "1 GB"),
    ]


def main() -> None:
    header("modReLU", "Measured", "Target")
    for job in (product, theorem):
        with ProcessPoolExecutor(1, mp_context=get_context("spawn")) as process:
            for cells in process.submit(job).result():
                row(*cells)
