"""Wall-clock times of calls and of whole processes, as rows of Markdown tables."""

import statistics
import subprocess
import sys
import time
from contextlib import suppress
from typing import NamedTuple

import psutil


class Cost(NamedTuple):
    seconds: float
    megabytes: float


def row(*cells):
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def header(*cells):
    row(*cells)
    row(*["---"] * len(cells))


def duration(seconds):
    return f"{1000 * seconds:.3g} ms" if seconds < 0.9995 else f"{seconds:.3g} s"


def timed(work, *arguments, **options):
    """The result and the seconds."""
    start = time.perf_counter()
    result = work(*arguments, **options)
    return result, time.perf_counter() - start


def median(work, times):
    """The median time of work(1), work(2), ..., once work(0) has loaded what they need."""
    work(0)
    return statistics.median(timed(work, k)[1] for k in range(1, times + 1))


def _start(arguments):
    line = [sys.executable, "-m", "verify", *arguments]
    return psutil.Popen(line, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)


def _require(process, status):
    if (actual := process.wait()) != status:
        sys.exit(f"{' '.join(process.args)} ended with status {actual}, not {status}")


def command(*arguments, status=0):
    """The seconds that `verify ARGUMENTS` takes as a whole process."""
    return timed(lambda: _require(_start(arguments), status))[1]


def watched(*arguments):
    """The same, with the peak resident memory of it and its workers together."""
    start, process, peak = time.perf_counter(), _start(arguments), 0
    while process.poll() is None:
        with suppress(psutil.NoSuchProcess):
            family = [process, *process.children()]
            peak = max(peak, sum(member.memory_info().rss for member in family))
        time.sleep(0.05)
    _require(process, 0)
    return Cost(time.perf_counter() - start, peak / 1e6)
