"""Score the installed `verify` on a file of claims (needs lark and mpmath beside it).

python score.py run CLAIMS --out RESULTS       settle each claim on one core
python score.py table CLAIMS RESULTS...        compare with results from peers.py
python score.py mutants CLAIMS --seed 1        hunt for a wrong verdict on altered claims
"""

from __future__ import annotations

import argparse
import json
import math
import multiprocessing
import os
import random
import re
import signal
import sys
import time
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import oracle

Row = dict[str, Any]

EXPECTED = {"true": "proved", "false": "refuted", "undefined": "undefined"}
AT_WITNESS = {"refuted": "fails", "undefined": "undefined"}
FAULTS = ("crashed", "hung")
GRACE = 5  # seconds past the timeout before a call counts as hung
SHIFT = 0.01  # seconds added to every time in a geometric mean, so that noise at 1 ms is muted
WARM_UP = "exp(x) + log(x) + sin(x) + cos(x*y) + atan(x) + sqrt(y) > 1 for x, y in [1, 2]"


def read(path: Path) -> list[Row]:
    return [json.loads(line) for line in path.read_text("utf-8").splitlines() if line.strip()]


# ---------------------------------------------------------------- calling verify


def serve(pipe: Any, timeout: float) -> None:
    """Answer statements one by one. As for the peers, start-up and imports are not timed."""
    os.setpgid(0, 0)
    os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
    import verify

    verify.prove(WARM_UP, timeout=timeout)
    pipe.send("ready")
    while True:
        statement = pipe.recv()
        start = time.perf_counter()
        try:
            result = verify.prove(statement, timeout=timeout)
            answer = {"verdict": getattr(result.verdict, "value", result.verdict)}
            answer["witness"] = result.witness and dict(result.witness)
        except verify.ClaimError as error:
            answer = {"verdict": "rejected", "note": str(error)[:200]}
        except Exception as error:
            answer = {"verdict": "crashed", "note": repr(error)[:200]}
        pipe.send(answer | {"seconds": round(time.perf_counter() - start, 4)})


def settle(statements: Iterable[str], timeout: float) -> Iterator[Row]:
    """Yield an answer per statement, replacing the worker whenever it dies or hangs."""
    context = multiprocessing.get_context("fork")
    worker: Any = None

    def stop() -> None:
        os.killpg(worker.pid, signal.SIGKILL)
        worker.join()

    try:
        for statement in statements:
            if worker is None:
                pipe, far_end = context.Pipe()
                worker = context.Process(target=serve, args=(far_end, timeout))
                worker.start()
                far_end.close()
                try:
                    pipe.recv()
                except EOFError:
                    sys.exit("verify does not start")
            pipe.send(statement)
            try:
                answer = pipe.recv() if pipe.poll(timeout + GRACE) else {"verdict": "hung"}
            except EOFError:
                answer = {"verdict": "crashed", "note": "the process died"}
            if "seconds" not in answer:
                stop()
                worker = None
            yield {"seconds": timeout, "witness": None, "note": ""} | answer
    finally:
        if worker is not None:
            stop()


def witness_objection(statement: str, answer: Row) -> str | None:
    """What the oracle holds against a witness. A point that it cannot resolve passes."""
    if answer["verdict"] not in AT_WITNESS or not answer["witness"]:
        return None
    try:
        seen = oracle.holds_at(statement, answer["witness"])
    except oracle.Unresolved:
        return None
    except Exception as error:
        return f"unreadable witness {answer['witness']}: {error!r}"[:300]
    return None if seen == AT_WITNESS[answer["verdict"]] else f"{seen} at {answer['witness']}"


def run(options: argparse.Namespace) -> int:
    claims = [c for c in read(options.claims) if options.family in (None, c["family"])]
    answers = settle((claim["statement"] for claim in claims), options.timeout)
    tally: Counter[str] = Counter()
    with options.out.open("w") as out:
        for claim, answer in zip(claims, answers, strict=True):
            objection = witness_objection(claim["statement"], answer)
            settled = answer["verdict"] in EXPECTED.values()
            wrong = bool(objection) or (settled and answer["verdict"] != EXPECTED[claim["truth"]])
            row = {"id": claim["id"], "family": claim["family"], "peer": "verify", "wrong": wrong}
            row |= answer | {"note": objection or answer["note"]}
            print(json.dumps(row), file=out, flush=True)
            outcome = "WRONG" if wrong else "solved" if settled else answer["verdict"]
            tally[outcome] += 1
            if outcome != "solved":
                print(f"{outcome:10}{claim['id']:40}{answer['verdict']:10}{row['note']}", flush=True)
    print(f"{len(claims)} claims:", dict(tally))
    return int(any(tally[outcome] for outcome in ("WRONG", "rejected", *FAULTS)))


# ---------------------------------------------------------------- comparing


def solved_times(claims: list[Row], results: Iterable[Row]) -> dict[str, dict[str, float]]:
    """Seconds per solved claim for each prover, and for the best peer on each claim."""
    truth = {claim["id"]: claim["truth"] for claim in claims}
    times: dict[str, dict[str, float]] = defaultdict(dict)
    for row in results:
        if row["id"] not in truth:
            continue
        own = times[row["peer"]]
        right = ("proved",) if truth[row["id"]] == "true" else ("refuted", "undefined")
        if row["verdict"] in right and not row["wrong"]:
            own[row["id"]] = row["seconds"]
    best: dict[str, float] = {}
    for name, own in times.items():
        for claim, seconds in own.items() if name != "verify" else ():
            best[claim] = min(seconds, best.get(claim, math.inf))
    return {**times, "best peer": best} if best else dict(times)


def cost(claims: list[Row], times: dict[str, float], timeout: float) -> tuple[float, float]:
    """Total time and shifted geometric mean. An unsolved claim costs the timeout."""
    each = [min(times.get(claim["id"], timeout), timeout) for claim in claims]
    return sum(each), math.exp(sum(math.log(t + SHIFT) for t in each) / len(each)) - SHIFT


def table(options: argparse.Namespace) -> int:
    claims = read(options.claims)
    results = [row for path in options.results for row in read(path)]
    times = solved_times(claims, results)

    def line(label: str, cells: Iterable[object]) -> None:
        print(f"| {label} | " + " | ".join(map(str, cells)) + " |")

    line("solved", times)
    line("---", ["---"] * len(times))
    for family, size in Counter(claim["family"] for claim in claims).items():
        ids = {claim["id"] for claim in claims if claim["family"] == family}
        line(f"{family} ({size})", (len(ids & own.keys()) for own in times.values()))
    line(f"all ({len(claims)})", map(len, times.values()))
    ids = {claim["id"] for claim in claims}
    wrong = Counter(row["peer"] for row in results if row["wrong"] and row["id"] in ids)
    line("wrong", (wrong[name] if name != "best peer" else "" for name in times))
    costs = [cost(claims, own, options.timeout) for own in times.values()]
    line("total, s", (f"{total:.2f}" for total, _ in costs))
    line("mean, ms", (f"{1000 * mean:.1f}" for _, mean in costs))
    return 0


# ---------------------------------------------------------------- mutants

NEIGHBOURS = {"sin": "cos", "cos": "sin", "tan": "sin", "sinh": "cosh", "tanh": "atan"}
NEIGHBOURS |= {"exp": "cosh", "log": "sqrt", "sqrt": "log", "min": "max", "max": "min"}
NEIGHBOURS |= {"Re": "Im", "Im": "Re", "erf": "erfc", "erfc": "erf", "floor": "ceil", "abs": ""}


def mutate(statement: str, rng: random.Random) -> str:
    """One slip of the kind that authors make: the result may be true, false or undefined."""
    tiny = f"{rng.choice('+-')} 1e-{rng.choice([1, 3, 8, 17, 40])}"
    head = re.split(r" (?:for|if) ", statement)[0]
    edits = [
        (r"<=|>=", lambda m: m[0][0], len(head)),  # strict for weak
        (r"[<>]", lambda m: "<>"[m[0] == "<"], len(statement)),  # the wrong way round
        (r" (?=[<>=!])", lambda m: f" {tiny} ", len(head)),  # one side nudged
        (r"(?<![\w.^])(?<!e-)\d+(\.\d+)?(?![\w.])", lambda m: f"({m[0]} {tiny})", len(head)),
        (r"(?<=in )\(([^,o]*),", lambda m: f"[{m[1]},", len(statement)),  # an end closed
        (r"(?<=in [\[(])([^,o]*),", lambda m: f"{m[1]} - 1e-{rng.choice('0138')},", len(statement)),
        (r"(?<![R\w])([^,o]*)\]", lambda m: f"{m[1]} + 1e-{rng.choice('0138')}]", len(statement)),
        (r"(?<=in )(\d+)(?=\.\.)", lambda m: str(int(m[1]) - 1), len(statement)),
        (r" if .*", lambda m: "", len(statement)),
        (r" [+-] ", lambda m: " + " if "-" in m[0] else " - ", len(head)),
        (rf"\b({'|'.join(NEIGHBOURS)})(?=\()", lambda m: NEIGHBOURS[m[1]], len(head)),
    ]
    rng.shuffle(edits)
    for pattern, replace, end in edits:
        if matches := list(re.finditer(pattern, statement[:end])):
            match = rng.choice(matches)
            return statement[: match.start()] + replace(match) + statement[match.end() :]
    return statement


def proof_objection(statement: str, rng: random.Random) -> str | None:
    parsed = oracle.parse(statement)
    point, _ = oracle.hunt(parsed, ("fails", "undefined"), 300 if parsed.bindings else 1, 1, rng)
    return None if point is None else f"{oracle.holds_at(statement, point)} at {point}"


def mutants(options: argparse.Namespace) -> int:
    rng = random.Random(options.seed)
    originals = [claim["statement"] for claim in read(options.claims)]
    statements = [mutate(rng.choice(originals), rng) for _ in range(options.count)]
    tally: Counter[str] = Counter()
    for statement, answer in zip(statements, settle(statements, options.timeout), strict=True):
        verdict = answer["verdict"]
        if verdict == "proved":
            objection = proof_objection(statement, rng)
        elif verdict in FAULTS:
            objection = answer["note"] or verdict
        else:
            objection = witness_objection(statement, answer)
        tally["FAULT" if objection else verdict] += 1
        if objection:
            print(f"{statement}\n    {verdict}, but: {objection}", flush=True)
    print(f"{options.count} mutants:", dict(tally))
    return int(tally["FAULT"] > 0)


def main() -> int:
    parser = argparse.ArgumentParser(description=(__doc__ or "").splitlines()[0])
    commands = parser.add_subparsers(required=True)
    parsers = {}
    for action, timeout in ((run, 10), (table, 10), (mutants, 2)):
        parsers[action] = command = commands.add_parser(action.__name__)
        command.add_argument("claims", type=Path)
        command.add_argument("--timeout", type=float, default=timeout, help="seconds per claim")
        command.set_defaults(action=action)
    parsers[run].add_argument("--out", type=Path, required=True)
    parsers[run].add_argument("--family")
    parsers[table].add_argument("results", type=Path, nargs="+")
    parsers[mutants].add_argument("--seed", type=int, default=0)
    parsers[mutants].add_argument("--count", type=int, default=300)
    options = parser.parse_args()
    sys.set_int_max_str_digits(0)
    return int(options.action(options))


if __name__ == "__main__":
    sys.exit(main())
