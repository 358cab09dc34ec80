"""What a goal looks like at sample points: the filter that keeps search away from false goals."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache

import numpy as np

from verify.kernel.goal import Goal
from verify.language.expr import Expr, variables, walk
from verify.language.logic import conjuncts, plain
from verify.search.numerics.estimate import Batch, quietly
from verify.search.numerics.region import Region
from verify.search.numerics.roundoff import Array

POINTS = 256
_ENOUGH = 24
_MEMORY = 1500  # Values kept for each set of hypotheses.


@lru_cache(maxsize=4096)
def _conditions(hypothesis: Expr) -> list[Expr] | None:
    """The formulas to sample by; None if samples cannot be told to meet the hypothesis."""
    ops = {part.op for part in walk(hypothesis, closed=())}
    if "apply" in ops or ("forall" in ops and hypothesis.free):
        return None
    return [] if "forall" in ops else conjuncts(plain(hypothesis))  # A lemma excludes no point.


@lru_cache(maxsize=64)
def _sample(hypotheses: tuple[Expr, ...], extra: tuple[Expr, ...]) -> tuple[Batch, list[Expr]]:
    groups = [_conditions(hypothesis) for hypothesis in hypotheses]
    formulas = [formula for group in groups for formula in group or ()]
    unknowns = list(
        dict.fromkeys(x for e in (*formulas, *hypotheses, *extra) for x in variables(e))
    )
    if None in groups:
        return Batch(0, dict.fromkeys(unknowns, (np.zeros(0), np.zeros(0)))), unknowns
    region = Region(formulas, unknowns)
    for size in (POINTS, 8 * POINTS):
        batch = region.draw(size, inward=True)
        rows = np.flatnonzero(region.inside(batch))[:POINTS]
        if len(rows) >= _ENOUGH:
            break
    return batch.select(rows), unknowns


def _batch(hypotheses: Sequence[Expr], needed: Iterable[Expr]) -> Batch:
    extra = frozenset(needed).difference(*(hypothesis.free for hypothesis in hypotheses))
    batch, unknowns = _sample(tuple(hypotheses), tuple(variables(*extra)))
    if len(batch.known) > _MEMORY:
        batch.known = {x: batch.known[x] for x in unknowns}
    return batch


@quietly
def plausible(goal: Goal) -> bool:
    """False only if the claim clearly fails at a point that clearly meets the hypotheses."""
    batch = _batch(goal.hypotheses, goal.claim.free)
    return not (batch.size and batch[goal.claim][1].any())


@quietly
def estimates(hypotheses: Sequence[Expr], e: Expr) -> tuple[Array, Array]:
    """A term's value and rounding error at each point of the sample; maybe none at all."""
    return _batch(hypotheses, e.free).full(e)


@quietly
def signs(hypotheses: Sequence[Expr], e: Expr) -> set[int]:
    """The signs, among -1, 0 and 1, that a real term is clearly seen to take."""
    batch = _batch(hypotheses, e.free)
    if not batch.size:
        return set()
    value, error = batch[e]
    seen = {-1: value < -2 * error, 0: abs(value) + error == 0, 1: value > 2 * error}
    return {sign for sign, where in seen.items() if np.any(where)}


@quietly
def points(hypotheses: Sequence[Expr], unknowns: Iterable[Expr] = ()) -> dict[Expr, Array]:
    """Points that meet the hypotheses, as a column for each variable; maybe none at all."""
    wanted = variables(*hypotheses, *unknowns)
    batch = _batch(hypotheses, wanted)
    return {x: batch.full(x)[0] for x in wanted}


@quietly
def values(e: Expr, at: Mapping[Expr, Array]) -> tuple[Array, Array]:
    """A term's value at each point, and a bound on its rounding error. NaN means unknown."""
    columns = {
        x: (np.asarray(column, complex if x.kind == "C" else float), np.float64(0))
        for x, column in at.items()
    }
    size = max((column.size for column, _ in columns.values()), default=1)
    return Batch(size, columns).full(e)
