"""Taking terms out of sums and products."""

from __future__ import annotations

from itertools import combinations

from verify.kernel import sums
from verify.kernel.goal import Goal
from verify.kernel.proof import Proof
from verify.language.expr import ZERO, Expr, is_infinite, node, substitute
from verify.language.logic import compare
from verify.search.discrete.opaque import particular, subterms
from verify.search.prover import Prover, Script
from verify.search.steps import by_evidence, known

FEW = 8  # Terms that are written out without hesitation.


def aggregates(*exprs: Expr) -> list[Expr]:
    """The finite sums and products that stand under no binder."""
    found = subterms(("sum", "prod"), *exprs)
    return [s for s in found if not any(map(is_infinite, s.args[2:]))]


def over(s: Expr, low: Expr, high: Expr) -> Expr:
    """The same terms on another range."""
    return node(s.op, *s.args[:2], low, high)


def term_at(s: Expr, index: Expr) -> Expr:
    return substitute(s.args[0], {s.args[1]: index})


def offset(goal: Goal, a: Expr, b: Expr) -> int | None:
    """b - a, if that is one and the same integer everywhere."""
    difference = known(goal).simplify(b - a).exact
    return int(difference.p) if difference is not None and difference.q == 1 else None


def _count(goal: Goal, s: Expr) -> int | None:
    low, high = s.args[2:]
    if (width := offset(goal, low, high)) is not None:
        return max(width + 1, 0)
    return 0 if known(goal).holds(compare(high, "<", low)) else None


def write_out(script: Script, most: int = FEW) -> None:
    """Write out each sum or product that has a known and small number of terms."""
    while True:
        goal = script.goal
        for s in aggregates(goal.claim, *particular(goal)):
            count, first = _count(goal, s), known(goal).simplify(s.args[2])
            if count is not None and count <= most and (first.kind == "Z" or not count):
                script.prover.spend(10 * count * s.args[0].size)
                script.do(sums.write_out, s, first if count else ZERO, count, by=by_evidence)
                break
        else:
            return


def by_writing_out(goal: Goal, prover: Prover) -> Proof | None:
    script = Script(goal, prover)
    write_out(script, most=min(32 * 4**prover.effort, sums.MAX_WRITTEN))
    return script.finish() if script.goal != goal else None


def _overhang(goal: Goal, s: Expr, t: Expr) -> Expr | None:
    """Where to cut s so that a few terms come off that t does not have."""
    if s.op != t.op or term_at(t, s.args[1]) is not s.args[0]:
        return None
    below, above = offset(goal, s.args[2], t.args[2]), offset(goal, t.args[3], s.args[3])
    if below is None or above is None or max(abs(below), abs(above)) > FEW:
        return None
    for count, cut in ((above, t.args[3]), (below, t.args[2] - 1)):
        cut = known(goal).simplify(cut)
        between = (compare(s.args[2], "<=", cut + 1), compare(cut, "<=", s.args[3]))
        if count > 0 and cut.kind == "Z" and all(map(known(goal).holds, between)):
            return cut
    return None


def align(script: Script) -> None:
    """Express sums and products whose ranges differ by a few terms in the part that they share."""
    while True:
        write_out(script)
        goal = script.goal
        found = aggregates(goal.claim, *particular(goal))
        pairs = [pair for s, t in combinations(found, 2) for pair in ((s, t), (t, s))]
        cuts = ((s, cut) for s, t in pairs if (cut := _overhang(goal, s, t)) is not None)
        if (first := next(cuts, None)) is None:
            return
        script.do(sums.separate, *first, by=by_evidence)
