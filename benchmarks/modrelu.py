"""Time the modReLU networks and audit against their targets, and print a Markdown table.

Each job runs in a fresh process, so that no block is left over from another.
"""

import os
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from resource import RUSAGE_SELF, getrusage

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


def audit() -> list[tuple[str, str, str]]:
    with tempfile.TemporaryDirectory() as folder:
        command = [sys.executable, "-m", "verify", "audit", "modrelu", "--out", folder]
        empty_cache = os.environ | {"XDG_CACHE_HOME": folder}
        start = time.perf_counter()
        subprocess.run(command, check=True, capture_output=True, cwd=folder, env=empty_cache)
        seconds = time.perf_counter() - start
    return [("`verify audit modrelu`, with nothing cached", f"{seconds:.1f} s", "60 s")]


def main() -> None:
    print("| Job | Measured | Target |\n| --- | --- | --- |")
    for job in (product, theorem, audit):
        with ProcessPoolExecutor(1, mp_context=get_context("spawn")) as process:
            for row in process.submit(job).result():
                print(f"| {' | '.join(row)} |", flush=True)


if __name__ == "__main__":
    main()
