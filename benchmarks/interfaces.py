"""Time each interface on easy claims, where the cost of verify's own machinery shows.

python benchmarks/interfaces.py [CLAIMS ...]     sizes of the claims files; default 1000 10000
"""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import verify

EASY = (
    "x^2 + {k} > x for x in [0, 1]",
    "exp(x) <= {k} + 2 for x in [0, 1]",
    "sin(x) + y^2 < {k} + 2 for x, y in [0, 1]",
    "x*y <= x^2 + y^2 + {k} for x, y in R",
    "log(x + {k}) > 0 for x in [1, 5]",
)


def easy(k):
    return EASY[k % len(EASY)].format(k=k + 1)


def row(what, seconds, megabytes=None):
    memory = f"{megabytes:.0f} MB" if megabytes else ""
    print(f"| {what} | {seconds:.3g} s | {memory} |", flush=True)


def call(what, function, times=200):
    function(0)
    spans = []
    for k in range(1, times + 1):
        start = time.perf_counter()
        function(k)
        spans.append(time.perf_counter() - start)
    row(what, statistics.median(spans))


def command(what, *arguments, times=1):
    """The median time, and the peak memory of the largest process."""
    spans = []
    for _ in range(times):
        start = time.perf_counter()
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        process = subprocess.Popen([sys.executable, "-m", "verify", *arguments], **quiet)
        _, status, usage = os.wait4(process.pid, 0)
        spans.append(time.perf_counter() - start)
    failed = f" (exit status {os.waitstatus_to_exitcode(status)})" if status else ""
    row(what + failed, statistics.median(spans), usage.ru_maxrss / 1024)


def main(sizes):
    print("| What | Time | Largest process |\n| --- | --- | --- |")
    certificates = [verify.prove(easy(k)).certificate for k in range(201)]
    call("`verify.prove`", lambda k: verify.prove(easy(k + 1000)))
    call("`verify.check`", lambda k: verify.check(certificates[k]))
    call("`verify.bound`", lambda k: verify.bound(f"x*({k + 1} - x) for x in [0, 1]"), 20)
    call(
        "`verify.prove`, LaTeX",
        lambda k: verify.prove(rf"$\frac{{x}}{{{k + 2}}} < 1$ for x in [0, 1]"),
    )
    call(
        "`verify.prove`, with repairs",
        lambda k: verify.prove(f"{k + 1}*x^2 > 0 for x in R", explain=True),
        20,
    )
    command("`verify --help`", "--help", times=9)
    command("`verify prove`", "prove", easy(1), times=9)
    command("`verify audit lemmas`, nothing cached", "audit", "lemmas", "--no-cache")
    for size in sizes:
        name = f"easy-{size}"
        Path(f"{name}.claims").write_text("".join(f"claim c{k}: {easy(k)}\n" for k in range(size)))
        audit = ("audit", f"{name}.claims", "--cache", name)
        command(f"{size:,} claims, with reports", *audit)
        command(f"{size:,} claims, cached, verdicts only", *audit, "--no-reports")
        command(
            f"`verify check` of {size:,} claims", "check", f"verify-reports/{name}.certificate.json"
        )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        main([int(size) for size in sys.argv[1:]] or [1000, 10000])
