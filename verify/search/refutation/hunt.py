"""The search for a place at which one formula fails: floats first, then exact points."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from itertools import islice, product
from typing import NamedTuple

import numpy as np

from verify.calculus.point import MAX_TERMS, PRECISIONS
from verify.kernel.model import has_calls
from verify.language.expr import RELATIONS, ZERO, Expr, walk
from verify.language.logic import conjuncts
from verify.search.numerics.chart import Place
from verify.search.numerics.descent import descend, least, margins
from verify.search.numerics.estimate import Batch
from verify.search.numerics.roundoff import Array
from verify.search.refutation import landmarks
from verify.search.refutation.polish import contacts
from verify.search.refutation.probe import FAULTS, Probe


class Plan(NamedTuple):
    """How hard one round looks."""

    samples: int
    terms: int  # Of a sum, over all points of a batch.
    scan: int = 0  # Consecutive integers.
    starts: int = 0
    generations: int = 0
    work: int = 0  # For each way of choosing exact points.
    tiny: tuple[int, ...] = ()  # Exponents of ten.
    huge: tuple[int, ...] = ()


PLANS = (
    Plan(256, 2_000),
    Plan(4096, 30_000, 4096, 8, 24, 3_000, (3, 18, 50), (3, 9, 14, 20, 45, 100, 300, 1000)),
    Plan(32768, 200_000, 2**20, 24, 60, 25_000, (1, 6, 10, 30, 110), (2, 4, 6, 12, 17, 30, 10_000)),
    Plan(131072, 500_000, 2**22, 64, 120, 100_000, (2, 14, 400), (5, 60, 3000, 10**6, 10**9)),
)


def _is_sharp(e: Expr) -> bool:
    """Whether an exact tie, which is costly to show, can turn a truth value or cause a jump."""
    if e.kind == "C":
        return e.op in ("log", "sqrt")
    return e.op in ("<", "!=", "floor", "ceil", "sgn", "if", "arg")


def plainest(columns: Array, rows: Array) -> Array:
    """The rows in order of simplicity: moderate sizes and short binary fractions first."""
    values = columns[:, rows]
    cost = abs(np.log2(abs(values) + (values == 0))) + (values != 0) + 3 * (values * 4 % 1 != 0)
    return rows[np.argsort(cost.sum(axis=0), kind="stable")]


class Hunt:
    """Yields places at which the statement is false or undefined, as far as a probe can tell."""

    def __init__(self, probe: Probe, formula: Expr, effort: int) -> None:
        self.probe, self.chart = probe, probe.chart
        self.formula = self.chart.real(formula)
        self.effort, self.plan = effort, PLANS[min(effort, len(PLANS) - 1)]
        self.ties = bool(self.chart.equations) or any(map(_is_sharp, walk(self.formula)))
        self.least: list[tuple[Expr, Place]] = []  # Where an atom came nearest to failing.

    def __iter__(self) -> Iterator[Place]:
        chart, plan = self.chart, self.plan
        if not chart.free:
            yield from self._tried([{}], sure=True)
            return
        batch = chart.draw(plan.samples, self.effort, plan.terms)
        yield from self.failures(batch)
        if not self.effort:
            return
        doubtful = self._doubtful(batch)
        yield from self._tried(self._corners(), sure=True)
        yield from self._scan()
        yield from self._tried(doubtful)
        typical = self._typical(batch)
        yield from self._tried(self._special(typical))
        for part in conjuncts(self.formula):
            yield from self._descend(batch, part)
        centres = [*doubtful[:1], *typical[:1], *self._special(typical[:1], ends=True)]
        centres += [*(place for _, place in self.least), *doubtful[1:], *typical[1:]]
        steps = (landmarks.beside(chart, centre, plan.tiny) for centre in centres)
        yield from self._tried((p for step in steps for p in step), identities=False, shares=2)
        leaps = (landmarks.far(chart, centre, plan.huge) for centre in (*typical, *doubtful[:2]))
        yield from self._tried((p for leap in leaps for p in leap), identities=False)
        for centre in typical[:1]:
            rare = landmarks.rare_integers(chart, self.formula, centre, 30 * self.effort)
            yield from self._tried(rare, shares=3)

    def failures(self, batch: Batch) -> Iterator[Place]:
        """The simplest rows at which floats show a fault."""
        chart = self.chart
        false = batch.spread(batch[self.formula][1])
        if false.any():
            rows = plainest(chart.columns(batch), np.flatnonzero(false & chart.inside(batch)))
            edge = np.flatnonzero(false & chart.near(batch))
            places = (chart.exact(batch, row) for row in (*rows[:2], *edge[:2]))
            for place in places:
                verdict = self.probe.verdict(place, 2 * self.plan.terms)
                if verdict in FAULTS:
                    yield place
                elif verdict == "outside":  # It may lie on an open end.
                    yield from self._tried(landmarks.beside(chart, place, (3, 9, 20)))
        self.probe.spend(batch.work)

    def _tried(
        self,
        places: Iterable[Place],
        *,
        sure: bool = False,
        identities: bool = True,
        shares: int = 1,
    ) -> Iterator[Place]:
        probe, limit = self.probe, self.probe.work + shares * max(self.plan.work, 500)
        terms = MAX_TERMS if sure else self.plan.work // 15
        precisions = PRECISIONS if sure or self.effort > 2 else PRECISIONS[:2]
        for place in places:
            if (
                probe.verdict(place, terms, precisions, sure or (identities and self.ties))
                in FAULTS
            ):
                yield place
            probe.spend(10)
            if probe.work > limit:
                return

    def _corners(self) -> Iterator[Place]:
        chart = self.chart
        if any(e.op in ("sum", "prod", "apply") for e in walk(self.formula)):
            return  # A far corner may have too many terms.
        for corner in product(*(chart.limits(x) or [ZERO] for x in chart.free)):
            yield dict(zip(chart.free, corner, strict=True))

    def _doubtful(self, batch: Batch) -> list[Place]:
        """Distinct points at which floats cannot tell: the simplest, mixed with others."""
        chart, columns = self.chart, self.chart.columns(batch)
        rows = np.flatnonzero(~batch.spread(batch[self.formula][0]) & chart.near(batch))
        ranked = plainest(columns, rows)
        first = np.unique(
            np.cos(np.arange(1, len(columns) + 1)) @ columns[:, ranked], return_index=True
        )[1]
        count = 8 * self.effort**2
        mixed = (
            row for pair in zip(ranked[np.sort(first)][:count], rows, strict=False) for row in pair
        )
        return [chart.exact(batch, row) for row in dict.fromkeys(mixed)]

    def _typical(self, batch: Batch) -> list[Place]:
        """A few points of moderate size, well inside the domain."""
        chart = self.chart
        rows = np.flatnonzero(chart.inside(batch) & (np.arange(batch.size) % 8 < 2))
        rows = rows if rows.size else np.flatnonzero(chart.near(batch))
        places = [chart.exact(batch, row) for row in rows[: 2 * self.effort]]
        return places or [{x: chart.start(x) for x in chart.free}]

    def _special(self, centres: list[Place], ends: bool = False) -> Iterator[Place]:
        chart = self.chart
        for x in chart.free:
            values = (
                [*chart.limits(x), ZERO]
                if ends
                else landmarks.special_values(chart, self.formula, x)
            )
            yield from (
                centre | {x: value} for value in values for centre in centres[: len(chart.free)]
            )

    def _scan(self) -> Iterator[Place]:
        """Every point of a block at the start of an integer domain."""
        chart = self.chart
        if any(x.kind != "Z" for x in chart.free):
            return
        side = int(self.plan.scan ** (1 / len(chart.free)))
        spans = np.array([chart.span(x) for x in chart.free])
        corner = np.maximum(spans[:, 0], np.minimum(-(side // 2), spans[:, 1] - side + 1))
        if not (abs(corner) < 2**52).all():
            return
        shape = np.clip(spans[:, 1] - corner + 1, 1, side).astype(int)
        limit, count = self.probe.work + 10 * self.plan.work, int(shape.prod())
        for start in range(0, count, 2**15):
            cells = np.unravel_index(np.arange(start, min(start + 2**15, count)), shape)
            yield from self.failures(chart.place(corner[:, None] + cells, self.plan.terms))
            if self.probe.work > limit:
                return

    def _descend(self, batch: Batch, part: Expr) -> Iterator[Place]:
        chart, plan = self.chart, self.plan
        if not part.free or part.op in ("forall", "converges"):
            return
        has_sums = has_calls(part) or any(
            e.op in ("sum", "prod") and e.args[3].free for e in walk(part)
        )
        starts = chart.columns(batch)[:, least(chart, batch, part, 4 if has_sums else plan.starts)]
        if len(chart.free) == 1 and self.effort > 1 and not has_sums:  # It may oscillate far out.
            sweep = chart.place(
                np.linspace(-1, 1, plan.scan // 8)[None] * plan.scan / 400, plan.terms
            )
            starts = np.hstack([starts, chart.columns(sweep)[:, least(chart, sweep, part, 16)]])
        ends = descend(chart, part, starts, plan.generations, 16 if has_sums else 32, plan.terms)
        yield from self.failures(ends)
        yield from self.around(ends, part)

    def around(self, batch: Batch, part: Expr) -> Iterator[Place]:
        """Polish the distinct points at which a part of the formula all but fails."""
        chart = self.chart
        gap, size = map(batch.spread, margins(batch, part))
        close = np.flatnonzero(chart.near(batch) & (gap < 1e-3 * np.maximum(size, 1e-3)))
        atom = next((e for e in (part, *part.args[::-1]) if e.op in RELATIONS), None)
        distinct: dict[tuple[Expr, ...], Place] = {}
        for row in plainest(chart.columns(batch), close):
            place = chart.exact(batch, row)
            distinct.setdefault(tuple(chart.shortened(place, 2).values()), place)
        for place in islice(distinct.values(), 2 * self.effort + 1) if atom else ():
            assert atom is not None
            self.least.append((atom, place))
            yield from self._tried(self._noted(atom, contacts(self.probe, atom, place)), shares=3)

    def _noted(self, atom: Expr, places: Iterable[Place]) -> Iterator[Place]:
        for count, place in enumerate(places):
            if count < 2:
                self.least.insert(0, (atom, place))
            yield place
