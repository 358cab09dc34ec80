"""Each feature through each interface. The sections run in an empty folder.

Every repetition has another number k in its statement, so that none is answered from memory.
"""

import json
import statistics
from pathlib import Path
from typing import NamedTuple

from timing import command, duration, header, median, row, timed, watched

import verify

EASY = (
    "x^2 + {k} > x for x in [0, 1]",
    "exp(x) <= {k} + 2 for x in [0, 1]",
    "sin(x) + y^2 < {k} + 2 for x, y in [0, 1]",
    "x*y <= x^2 + y^2 + {k} for x, y in R",
    "log(x + {k}) > 0 for x in [1, 5]",
)
MANY_BOXES = (
    "sin(a + b*c)*cos(d + f*g) + cos(a + b*c)*sin(d + f*g)"
    " < sin(a + b*c + d + f*g) + 0.012 + a*b*c*d*f*g/100 for a, b, c, d, f, g in [0, 1]"
)
LONG_SUM = " + ".join(f"sin({j}*x)/{j}" for j in range(1, 101))


class Job(NamedTuple):
    what: str
    statement: str  # With K for a number.
    verdict: str = "proved"
    repairs: bool = False
    best: str = ""  # The sharp value of this constant is wanted.

    def text(self, k):
        return self.statement.replace("K", str(k + 2))


JOBS = (
    Job("prove: easy", "x^2 + K > x for x in [0, 1]"),
    Job("prove: tight and unbounded", "log(1 + K*x) >= K*x/(1 + K*x) for x >= 0"),
    Job("prove: for all integers", "sum(1/j^2, j, 1, n) <= K - 1/n for n in 1..oo"),
    Job("prove: complex", "abs(z*w + K) <= abs(z)*abs(w) + K for z, w in C"),
    Job("prove: a sum of 100 sines", f"{LONG_SUM} > 1/(K + 100) for x in [0.1, 2]"),
    Job("prove: LaTeX", r"$\frac{x}{K} < \sqrt{1 + x^2}$ for x in [0, 1]"),
    Job("prove: an integral", "integral(exp(-t^2), t, 0, K) < 0.89"),
    Job("refute: easy", "x^2 > K*x for x in R", "refuted"),
    Job("refute: by 1e-30 at one point", "(x^2 - K)^2 > 1e-30 for x in [0, 20]", "refuted"),
    Job("refute, with repairs", "K*x^2 > 0 for x in R", "refuted", repairs=True),
    Job("best constant", "x*(K - x) <= C for x in R", best="C"),
)
RANGES = (
    ("bound: 10 digits", "x*exp(-K*x) for x in [0, oo)", 10),
    ("bound: 1,000 digits", "sin(x) - x^2/K for x in [0, 2]", 1000),
    ("bound: three variables", "x*y*z - sin(x + y + z)/K for x, y, z in [0, 1]", 10),
)


def easy(k):
    return EASY[k % len(EASY)].format(k=k + 1)


def _call(job, k):
    context = [f"let {job.best} = 1000"] if job.best else []
    result = verify.prove(job.text(k), context=context, explain=job.repairs, best=job.best)
    complete = bool(result.repairs) == job.repairs and bool(result.best_constant) == bool(job.best)
    assert result.verdict == job.verdict and complete, result
    return result


def _process(job):
    options = ["--let", f"{job.best} = 1000", "--best", job.best] if job.best else []
    status = int(job.verdict != "proved")
    return median(lambda k: command("prove", job.text(k), *options, status=status), 3)


def _bound(term, digits, k):
    bounds = verify.bound(term.replace("K", str(k + 2)), digits=digits)
    assert bounds.at_inf.sharp and bounds.at_sup.sharp, bounds
    return bounds


def _replay(results):
    return duration(median(lambda k: verify.check(results[k].certificate), len(results) - 1))


def _job_row(job):
    results, spans = zip(*(timed(_call, job, k) for k in range(8)), strict=True)
    row(job.what, duration(statistics.median(spans[1:])), duration(_process(job)), _replay(results))


def _range_row(what, term, digits):
    results, spans = zip(*(timed(_bound, term, digits, k) for k in range(4)), strict=True)
    text = term.replace("K", "2")
    process = median(lambda _: command("bound", text, f"--digits={digits}"), 3)
    row(what, duration(statistics.median(spans[1:])), duration(process), _replay(results))


def features():
    """One statement at a time"""
    import sympy

    header("Job", "Python call", "Whole command", "`verify.check`")
    for job in JOBS:
        _job_row(job)
    for job in RANGES:
        _range_row(*job)
    x = sympy.Symbol("x", positive=True)
    seconds = median(lambda k: verify.assert_proved(sympy.exp(x) + k > x), 7)
    row("prove: a sympy relation, by `assert_proved`", duration(seconds), "", "")


def startup():
    """Start-up"""
    header("Command", "Time", "Target")
    row("`verify --help`", duration(median(lambda _: command("--help"), 9)), "150 ms")
    seconds = median(lambda k: command("prove", easy(k), f"--certificate={k}.json"), 10)
    row("`verify prove`, an easy claim", duration(seconds), "300 ms")
    row("`verify check` of it", duration(median(lambda k: command("check", f"{k}.json"), 10)), "")


def _cost_row(what, cost, target=""):
    row(what, duration(cost.seconds), f"{cost.megabytes:.0f} MB", target)


def _easy_claims(size):
    name = f"easy-{size}"
    Path(f"{name}.claims").write_text("".join(f"claim c{k}: {easy(k)}\n" for k in range(size)))
    return f"{name}.claims", f"verify-reports/{name}"


def files():
    """Claims files"""
    header("Job", "Time", "Memory", "Target")
    claims, report = _easy_claims(1000)
    audit = ("audit", claims, "--cache=cache")
    small = watched(*audit)
    _cost_row("1,000 easy claims, with reports", small, "10 s, 500 MB")
    _cost_row("the same, verdicts only", watched("audit", claims, "--no-cache", "--no-reports"))
    _cost_row("the same, from the cache", watched(*audit, "--no-reports"))
    baseline = watched(*audit, "--no-reports", f"--baseline={report}.json")
    _cost_row("the same, against a baseline", baseline)
    _cost_row("`verify check` of them", watched("check", f"{report}.certificate.json"))
    result = verify.run_audit(claims, cache="cache")
    seconds = timed(verify.write_report, result, "again")[1]
    row("`write_report` of them, in five formats", duration(seconds), "", "")

    claims, report = _easy_claims(10_000)
    large = watched("audit", claims, "--cache=another")
    ratio = f"12 times 1,000 claims; it is {large.seconds / small.seconds:.1f}"
    _cost_row("10,000 easy claims, with reports", large, ratio)
    _cost_row("`verify check` of them", watched("check", f"{report}.certificate.json"))


def audits():
    """Bundled audits, with reports and nothing cached"""
    header("Command", "Time", "Memory", "Target")
    for name, target in (("lemmas", "10 s"), ("integer-weights", "60 s"), ("modrelu", "60 s")):
        _cost_row(f"`verify audit {name}`", watched("audit", name, "--no-cache"), target)


def memory():
    """A large subdivision"""
    header("Job", "Time", "Memory", "Target")
    cost = watched("prove", MANY_BOXES, "--timeout=300", "--certificate=boxes.json")
    steps = json.loads(Path("boxes.json").read_text())["claims"][-1]["proof"]["steps"]
    plans = [arguments[-1] for rule, arguments, _ in steps if rule == "enclose"]
    boxes = sum(len(plan.split()) for plan in plans)
    _cost_row(f"`verify prove`, six variables, {boxes:,} boxes", cost, "500 MB")


def networks():
    """Networks"""
    import integer_weights
    import modrelu

    integer_weights.main()
    print()
    modrelu.main()
