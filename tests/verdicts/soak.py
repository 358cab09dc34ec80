"""Settle many claims of known truth, and replay each certificate.

python -m tests.verdicts.soak --count 100000
"""

import argparse
import json
import os
import sys
import traceback
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import count
from pathlib import Path

from verify.audit.pool import SEARCHERS, Stopped
from verify.kernel import certificate
from verify.language.parser import read_statement
from verify.search.settle import settle

from .claims import claim

GRACE = 300  # Seconds until a claim has hung; a large subdivision is slow to replay.
VERDICTS = ("proved", "refuted", "undefined", "undecided")


def certified(statement, rounds=1, seconds=60):
    """A verdict, and the certificate for it as JSON text."""
    outcome = settle(statement, seconds=seconds, rounds=rounds)
    if outcome.theorem:
        entry = certificate.proved("claim", outcome.theorem)
    elif outcome.counterexample:
        entry = certificate.disproved("claim", outcome.counterexample)
    else:
        return "undecided", None
    return entry["verdict"], json.dumps(certificate.certificate([entry]))


def trial(seed, *budget):
    """The verdict on a seed's claim; or a report, if it is wrong, crashes or does not replay."""
    _, (text, truth, context) = claim(seed)
    try:
        statement = read_statement(text, context)
        verdict, data = certified(statement, *budget)
        if data:
            assert verdict == truth, f"it is called {verdict}"
            (replayed,) = certificate.replay(json.loads(data))
            assert (replayed.verdict, replayed.statement) == (verdict, statement)
    except Exception:
        return _report(seed, traceback.format_exc())
    return verdict


def _in_worker(seconds, seed):
    """One claim in fifty gets thirty times as long, since some tactics come late."""
    seconds *= 30 if seed % 50 == 0 else 1
    try:
        return SEARCHERS.call("verdicts.soak:trial", seed, 3, seconds, seconds=seconds + GRACE)
    except Stopped as reason:
        return _report(seed, reason)


def _report(seed, fault):
    _, (text, truth, context) = claim(seed)
    return f"seed {seed}, to be {truth}: {'; '.join([*context, text])}\n{fault}"


def distinct(start, wanted):
    """Seeds whose claims all differ, each with its family."""
    found = {}
    for seed in count(start):
        family, drawn = claim(seed)
        found.setdefault(drawn, (seed, family))
        if len(found) == wanted:
            return dict(found.values())


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--count", type=int, default=100_000)
    parser.add_argument("--start", type=int, default=0, help="the first seed")
    parser.add_argument("--seconds", type=float, default=0.03, help="for most claims")
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    options = parser.parse_args()
    sys.path.append(str(Path(__file__).parents[1]))  # For the workers.
    families, tally = distinct(options.start, options.count), Counter()
    with ThreadPoolExecutor(options.jobs) as pool:
        results = pool.map(partial(_in_worker, options.seconds), families)
        for done, (family, result) in enumerate(zip(families.values(), results, strict=True), 1):
            if result not in VERDICTS:
                print(result, flush=True)
                result = "faults"
            tally.update([(family, result), ("all", result)])
            if done % 5000 == 0:
                print(f"{done:,} claims", file=sys.stderr)
    columns = (*VERDICTS, "faults")
    print(f"{'':10}", *(f"{column:>10}" for column in columns))
    for family in (*sorted(set(families.values())), "all"):
        print(f"{family:10}", *(f"{tally[family, column]:>10,}" for column in columns))
    return int(tally["all", "faults"] > 0)


if __name__ == "__main__":
    sys.exit(main())
