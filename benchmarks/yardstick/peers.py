"""Run other provers on a file of claims and record each verdict with its CPU time.

python peers.py boxes.jsonl --timeout 10 --peer dreal --out results.jsonl
"""

from __future__ import annotations

import argparse
import contextlib
import heapq
import importlib
import itertools
import json
import math
import multiprocessing
import os
import re
import resource
import select
import shutil
import signal
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from fractions import Fraction
from functools import cache, partial
from pathlib import Path
from typing import Any, NamedTuple

import translate
from translate import ARITHMETIC, COMPARE, Atom, Claim, Node, Unsupported, fold

MEMORY_BYTES = 4 << 30
SOLVED = ("proved", "refuted")
RACE_FLOOR = 0.25  # seconds that each setting gets in a race, however fast another peer was
ELEMENTARY = ["sqrt", "exp", "log", "sin", "cos", "tan", "asin", "acos", "atan", "sinh", "cosh", "tanh"]

Point = dict[str, Fraction]


class Result(NamedTuple):
    verdict: str  # proved, refuted, unknown, timeout or unsupported
    seconds: float = 0.0
    note: str = ""


class Answer(NamedTuple):
    verdict: str
    suspect: Point | None = None  # refutes the claim only if it passes translate.violated


# A peer yields its named settings, the most promising first; each takes a cap in CPU seconds.
Settings = Iterator[tuple[str, Callable[[float], Result]]]


def limit(seconds: float) -> None:
    """Cap this process; both caps survive exec."""
    resource.setrlimit(resource.RLIMIT_AS, (MEMORY_BYTES, MEMORY_BYTES))
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    signal.setitimer(signal.ITIMER_PROF, seconds)


def forked(solve: Callable[[], Answer], claim: Claim, cap: float) -> Result:
    """Run a library in a child process, timing the call alone."""
    context = multiprocessing.get_context("fork")
    reader, writer = context.Pipe(duplex=False)

    def child() -> None:
        limit(cap)
        start = time.thread_time()
        try:
            writer.send((solve(), time.thread_time() - start, ""))
        except Exception as error:  # a peer's own failure is a result, not ours
            verdict = "unsupported" if isinstance(error, Unsupported) else "unknown"
            writer.send((Answer(verdict), time.thread_time() - start, str(error)[:200]))

    process = context.Process(target=child)
    process.start()
    writer.close()
    try:
        answer, seconds, note = reader.recv()
    except EOFError:
        process.join()
        if process.exitcode == -signal.SIGPROF:
            return Result("timeout", cap)
        return Result("unknown", note=f"crashed with status {process.exitcode}")
    process.join()
    if answer.suspect is not None:
        if translate.violated(claim, answer.suspect):
            return Result("refuted", seconds)
        note = "its model is not a counterexample"
    return Result(answer.verdict, seconds, note)


def z3_settings(claim: Claim) -> Settings:
    z3 = importlib.import_module("z3")
    z3.main_ctx()
    text = translate.smtlib(claim, transcendental=False)

    def solve(tactic: str) -> Answer:
        solver = z3.Solver() if tactic == "default" else z3.Tactic(tactic).solver()
        solver.from_string(text)
        status = solver.check()
        if status != z3.sat:
            return Answer("proved" if status == z3.unsat else "unknown")
        if "pi" not in claim.ops():
            return Answer("refuted")
        model = solver.model()  # pi was only enclosed, so the model needs checking
        values = {str(d): model[d].as_decimal(60).rstrip("?") for d in model if d.arity() == 0}
        return Answer("unknown", {v: Fraction(values.get(v, 0)) for v in claim.variables})

    for tactic in ("qfnra-nlsat", "default", "smt"):
        yield tactic, partial(forked, partial(solve, tactic), claim)


def cvc5_settings(claim: Claim) -> Settings:
    cvc5 = importlib.import_module("cvc5")
    text = translate.smtlib(claim, transcendental=True)
    transcendental = re.search(r"\((exp|sin|cos|arctan) |real\.pi", text)
    integral = claim.integers or "to_int" in text
    logic = ("QF_NIRA" if integral else "QF_NRA") + ("T" if transcendental else "")

    def solve(options: dict[str, str]) -> Answer:
        solver = cvc5.Solver(cvc5.TermManager())
        for name, value in options.items():
            solver.setOption(name, value)
        parser = cvc5.InputParser(solver)
        parser.setStringInput(cvc5.InputLanguage.SMT_LIB_2_6, f"(set-logic {logic}) {text}", "")
        while not (command := parser.nextCommand()).isNull():
            if complaint := command.invoke(solver, parser.getSymbolManager()):
                raise RuntimeError(complaint)
        status = solver.checkSat()
        return Answer("proved" if status.isUnsat() else "refuted" if status.isSat() else "unknown")

    tangents = {"nl-ext": "full", "nl-ext-tplanes": "true", "nl-cov": "false"}
    tangents |= {"nl-ext-tplanes-interleave": "true", "decision": "justification"}
    for name, options in (("default", {}), ("tangent planes", tangents)):
        yield name, partial(forked, partial(solve, options), claim)


def dreal_settings(claim: Claim) -> Settings:
    dreal = importlib.import_module("dreal")

    def solve(delta: float, polytope: bool = False, margin: bool = False) -> Answer:
        kinds = {True: dreal.Variable.Int, False: dreal.Variable.Real}
        names = {v: dreal.Variable(v, kinds[v in claim.integers]) for v in claim.variables}
        pi = dreal.Variable("pi")
        ops = ARITHMETIC | {f: getattr(dreal, f) for f in ELEMENTARY}
        ops |= {
            "num": lambda q: dreal.Expression(float(q)),
            "var": lambda v: dreal.Expression(names[v]),
            "pi": lambda: dreal.Expression(pi),
            "sgn": lambda x: dreal.if_then_else(x < 0, -1.0, dreal.if_then_else(x > 0, 1.0, 0.0)),
            "pow": pow, "rpow": pow, "abs": abs, "min": dreal.Min, "max": dreal.Max,
        }  # fmt: skip

        def formula(a: Atom) -> Any:
            return COMPARE[a.rel](fold(a.left, ops), fold(a.right, ops))

        parts = [*map(formula, claim.bounds + claim.conditions)]
        goals = claim.smooth_goals() if polytope else claim.goals
        if margin:  # a model then violates the claim itself, but unsat proves nothing
            slack = translate.num(Fraction(4 * delta))
            goals = [Atom(a, rel, b + slack if rel[0] == "<" else b) for a, rel, b in goals]
        parts.append(dreal.logical_not(dreal.logical_and(*map(formula, goals))))
        if "pi" in claim.ops():
            parts += [pi >= math.pi, pi <= math.nextafter(math.pi, 4)]
        config = dreal.Config()
        config.precision, config.use_polytope = delta, polytope
        box = dreal.CheckSatisfiability(dreal.logical_and(*parts), config)
        if box is None:
            return Answer("unknown" if margin else "proved")
        middle = {str(v): Fraction(interval.mid()) for v, interval in box.items()}
        return Answer("unknown", {v: middle.get(v, Fraction(0)) for v in claim.variables})

    for delta, polytope in ((1e-15, False), (1e-15, True), (1e-9, False), (1e-3, False)):
        name = f"delta {delta:g}" + (", polytope" if polytope else "")
        yield name, partial(forked, partial(solve, delta, polytope), claim)
    yield "delta 1e-09, margin", partial(forked, partial(solve, 1e-9, margin=True), claim)


def codac_settings(claim: Claim) -> Settings:
    """Codac has no prover: this is the textbook contract-and-bisect loop on its contractors."""
    codac = importlib.import_module("codac")
    ends = [claim.ends(v) for v in claim.variables]
    if claim.integers or any(None in pair for pair in ends):
        raise Unsupported("not a bounded real box")
    if any(goal.rel[0] != "<" for goal in claim.goals):
        raise Unsupported("not an inequality")

    def enclose(q: Fraction) -> Any:
        near = float(q)
        low = near if near <= q else math.nextafter(near, -math.inf)
        high = near if near >= q else math.nextafter(near, math.inf)
        return codac.ScalarExpr(codac.Interval(low, high))

    def solve(mode: Any) -> Answer:
        x = codac.VectorVar(max(len(ends), 1))
        ops = ARITHMETIC | {f: getattr(codac, f) for f in [*ELEMENTARY, "abs", "min", "max"]}
        ops |= {
            "num": enclose,
            "var": lambda v: x[claim.variables.index(v)],
            "pi": lambda: codac.ScalarExpr(codac.Interval.pi()),
            "pow": lambda a, n: codac.sqr(a) if n == 2 else codac.pow(a, enclose(Fraction(n))),
            "sgn": codac.sign, "floor": codac.floor,
        }  # fmt: skip

        def function(n: Node) -> Any:
            return codac.AnalyticFunction([x], fold(n, ops))

        def at_most(a: Node, b: Node) -> Any:
            return codac.CtcInverse(function(a - b), codac.Interval(-codac.oo, 0), mode)

        origin = codac.IntervalVector([[0, 0]] * x.size())
        sides = [[function(end).eval(origin) for end in pair if end] for pair in ends]
        start = [[low.lb(), high.ub()] for low, high in sides] or [[0, 0]]
        varying = [a for a in claim.bounds if not (a.left.constant or a.right.constant)]
        given = [at_most(a.left, a.right) for a in varying + claim.conditions if a.rel != "!="]
        given += [at_most(a.right, a.left) for a in claim.conditions if a.rel == "=="]
        for left, _, right in claim.smooth_goals():
            contractors, gap = [*given, at_most(right, left)], function(right - left)
            ticket = itertools.count(1)
            queue = [(0.0, 0, codac.IntervalVector(start))]  # the lowest midpoint value first
            while queue:
                box = heapq.heappop(queue)[2]
                for contractor in contractors:
                    if not box.is_empty():
                        contractor.contract(box)
                if box.is_empty():
                    continue
                middle = box.mid()
                value, stuck = gap.eval(codac.IntervalVector(middle)).ub(), box.max_diam() < 1e-14
                if stuck or value < 0:
                    point = {v: Fraction(middle[k]) for k, v in enumerate(claim.variables)}
                    if stuck or not given or translate.violated(claim, point):
                        return Answer("unknown", point)
                for half in box.bisect_largest():
                    heapq.heappush(queue, (value, next(ticket), half))
        return Answer("proved")

    for name, centred in (("centred form", True), ("natural form", False)):
        yield name, partial(forked, partial(solve, centred), claim)


def sollya_settings(claim: Claim) -> Settings:
    def run(script: str, options: str, cap: float) -> Result:
        # Sollya's own clock is wall time, so the CPU time of an empty run is subtracted instead.
        def timed(text: str, seconds: float) -> tuple[Any, float]:
            before = resource.getrusage(resource.RUSAGE_CHILDREN)
            done = subprocess.run(
                ["sollya", "--nocolor", "--noprompt"],
                input=f"verbosity = 0!; {options}\n{text}\nquit;\n",
                capture_output=True, text=True, preexec_fn=partial(limit, seconds),
            )  # fmt: skip
            after = resource.getrusage(resource.RUSAGE_CHILDREN)
            return done, after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime

        startup = timed("", 10)[1]
        done, seconds = timed(script, cap + startup)
        seconds = max(seconds - startup, 0.001)
        if done.returncode == -signal.SIGPROF:
            return Result("timeout", cap)
        if done.stdout.count("holds true") == script.count("holds") > 0:
            return Result("proved", seconds)
        for text in re.findall(r"^try (-?[\d.]+(?:e-?\d+)?)$", done.stdout, re.MULTILINE):
            if translate.violated(claim, dict.fromkeys(claim.variables, Fraction(text))):
                return Result("refuted", seconds)
        return Result("unknown", seconds)

    yield "findzeros", partial(run, translate.sollya(claim), "diam = 1e-12!;")
    yield "search", partial(run, translate.sollya(claim, "search"), "")
    for method in ("supnorm", "checkinfnorm"):
        try:
            yield method, partial(run, translate.sollya(claim, method), "diam = 1e-9!;")
        except Unsupported:
            continue


class Coq:
    """One coqtop for all claims, because loading CoqInterval takes longer than most proofs."""

    def __init__(self) -> None:
        self.process = subprocess.Popen(
            ["coqtop", "-q"], stdin=subprocess.PIPE, stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT, bufsize=0, preexec_fn=partial(limit, 0),
        )  # fmt: skip
        self.send(translate.COQ_HEADER + "Goal 0 < sin 1. interval. Abort.", 60)

    def cpu(self) -> float:
        fields = Path(f"/proc/{self.process.pid}/stat").read_text().rsplit(")", 1)[1].split()
        return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")

    def send(self, text: str, cap: float) -> str:
        assert self.process.stdin and self.process.stdout
        marker = b"Check (tt, tt, tt).\n"
        self.process.stdin.write(text.encode() + b"\n" + marker)
        deadline, output, interrupted = self.cpu() + cap, b"", False
        while b"unit * unit * unit" not in output:
            if select.select([self.process.stdout], [], [], 0.02)[0]:
                output += (chunk := self.process.stdout.read(1 << 16))
                if not chunk:
                    self.process.wait()
                    coq_process.cache_clear()
                    break
            elif self.cpu() > deadline:
                self.process.send_signal(signal.SIGKILL if interrupted else signal.SIGINT)
                deadline, interrupted = deadline + 2, True
        return output.decode() + ("\nTIMEOUT" if interrupted else "")


@cache
def coq_process() -> Coq:
    return Coq()


def coq_settings(claim: Claim) -> Settings:
    def run(goal: str, verdict: str, options: list[str], cap: float) -> Result:
        tactic = "interval" + (f" with ({', '.join(options)})" if options else "")
        coq_process().send(f"Abort All. Goal {goal}. intros.", 60)
        proof = f'Time (solve [repeat split; {tactic}]; idtac "SOL" "VED").'
        output = coq_process().send(proof, cap + 0.02)
        clock = re.search(r"\(([\d.]+)u,([\d.]+)s\)", output)
        seconds = max(float(clock[1]) + float(clock[2]), 0.001) if clock else 0.0
        if "SOL VED" in output:
            return Result(verdict, seconds)
        return Result("timeout", cap) if "TIMEOUT" in output else Result("unknown", seconds)

    goal, names = translate.coq(claim), claim.variables
    split = [f"i_bisect {v}" for v in names] + [f"i_depth {40 * len(names)}"]
    portfolio = [[], ["i_prec 200"]]
    if len(names) == 1:
        taylor, autodiff = f"i_taylor {names[0]}", f"i_autodiff {names[0]}"
        portfolio = [
            [*split, taylor, "i_degree 5"], [*split, taylor, "i_prec 100"], [*split, autodiff],
            [*split, taylor, "i_degree 3", "i_prec 60"], [*split, taylor], split,
        ]  # fmt: skip
    elif names:
        portfolio = [[*split, f"i_autodiff {names[0]}"], split]
        portfolio += [[f"i_bisect {v}", f"i_autodiff {v}", "i_depth 20"] for v in names]
        portfolio += [[*split, f"i_taylor {v}", "i_degree 3"] for v in names[:2]]
    for options in portfolio:
        yield ", ".join(options), partial(run, goal, "proved", options)
    if not names and not claim.conditions:
        for left, rel, right in claim.goals:
            opposite = Atom(right, {"<": "<=", "<=": "<", "==": "!=", "!=": "=="}[rel], left)
            negation = translate.coq(Claim(goals=[opposite]))
            yield "negation", partial(run, negation, "refuted", ["i_prec 200"])


PEERS: dict[str, Callable[[Claim], Settings]] = {
    "dreal": dreal_settings, "coq": coq_settings, "z3": z3_settings,
    "cvc5": cvc5_settings, "codac": codac_settings, "sollya": sollya_settings,
}  # fmt: skip


class Job(NamedTuple):
    claim: dict[str, Any]
    ceiling: float = math.inf  # seconds that no setting may exceed


def best(peer: str, job: Job, timeout: float, finalists: int) -> tuple[Result, str]:
    """Credit a peer with its fastest setting.

    Every setting gets a hundredth of the timeout, then a tenth. If none succeeds, the first
    `finalists` that ran out of time get all of it. None runs longer than the best time so far.
    """
    try:
        settings = dict(PEERS[peer](translate.parse(job.claim["statement"])))
    except Unsupported as error:
        return Result("unsupported", note=str(error)), ""
    results: dict[str, Result] = {}
    names = list(settings)
    for cap in sorted({min(timeout / part, job.ceiling) for part in (100, 10, 1)}):
        for name in names[:finalists] if cap > timeout / 10 else names:
            times = [r.seconds + 0.01 for r in results.values() if r.verdict in SOLVED]
            results[name] = settings[name](min([cap, *times]))
        if solved := [name for name in results if results[name].verdict in SOLVED]:
            name = min(solved, key=lambda name: results[name].seconds)
            return results[name], name
        names = [name for name in names if results[name].verdict == "timeout"]
    name = max(results, key=lambda name: results[name].seconds)
    return results[name], name


def read(path: Path) -> list[dict[str, Any]]:
    return [json.loads(line) for line in path.read_text("utf-8").splitlines() if line.strip()]


def successes(path: Path) -> list[dict[str, Any]]:
    return [row for row in read(path) if row["verdict"] in SOLVED and not row["wrong"]]


def jobs_for(peer: str, options: argparse.Namespace) -> list[Job]:
    jobs = [Job(claim) for claim in read(options.claims)]
    if options.repeat:
        won = {row["id"] for row in successes(options.repeat) if row["peer"] == peer}
        jobs = [job for job in jobs if job.claim["id"] in won]
    if options.race and options.out.exists():
        lead: dict[str, float] = {}
        for row in successes(options.out):
            lead[row["id"]] = min(row["seconds"], lead.get(row["id"], math.inf))
        jobs = [job._replace(ceiling=max(RACE_FLOOR, 2 * lead.get(job.claim["id"], math.inf))) for job in jobs]
    return jobs


def run_peer(peer: str, jobs: list[Job], options: argparse.Namespace, pipe: Any) -> None:
    try:
        if peer not in ("coq", "sollya"):
            importlib.import_module(peer)
        elif not shutil.which("coqtop" if peer == "coq" else peer):
            raise ImportError("not on PATH")
    except ImportError as error:
        sys.exit(f"{peer} is not installed ({error}); see README.md")
    for job in jobs:
        pipe.send(best(peer, job, options.timeout, options.finalists))


def record(peer: str, claim: dict[str, Any], result: Result, setting: str, out: Path) -> None:
    wrong = (result.verdict, claim.get("truth")) in (("proved", "false"), ("refuted", "true"))
    row = {
        "id": claim["id"], "family": claim.get("family"), "peer": peer, "verdict": result.verdict,
        "seconds": round(result.seconds, 4), "wrong": wrong,
        "setting": setting, "note": result.note,
    }  # fmt: skip
    with out.open("a") as file:
        print(json.dumps(row), file=file)
    print(f"{peer:7}{claim['id']:36}{result.verdict:12}{result.seconds:8.3f}", flush=True)


def main() -> int:
    parser = argparse.ArgumentParser(description=(__doc__ or "").splitlines()[0])
    parser.add_argument("claims", type=Path, help="a JSON object with id and statement per line")
    parser.add_argument("--out", type=Path, required=True, help="results are appended here")
    parser.add_argument("--timeout", type=float, default=10, help="CPU seconds per setting")
    parser.add_argument("--peer", action="append", choices=PEERS, help="default: all")
    parser.add_argument("--finalists", type=int, default=2, help="settings given the full time")
    parser.add_argument("--repeat", type=Path, help="try only what was solved in these results")
    parser.add_argument("--race", action="store_true", help="stop a peer that is far behind another")
    options = parser.parse_args()
    sys.setrecursionlimit(20_000)
    sys.set_int_max_str_digits(0)
    failures = 0
    for peer in options.peer or PEERS:
        # Interval libraries change the rounding mode, so no two peers share a process.
        context = multiprocessing.get_context("fork")
        reader, writer = context.Pipe(duplex=False)
        jobs = jobs_for(peer, options)
        process = context.Process(target=run_peer, args=(peer, jobs, options, writer))
        process.start()
        writer.close()
        with contextlib.suppress(EOFError):
            for job in jobs:
                result, setting = reader.recv()
                record(peer, job.claim, result, setting, options.out)
        process.join()
        failures += process.exitcode != 0
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
