"""A statement at seeded samples and at its worst cases, for reports. It gives no verdict."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import reduce
from itertools import chain, islice, product
from typing import NamedTuple

import numpy as np
from flint import arb, ctx, fmpq

from verify.arithmetic.decimals import outward
from verify.calculus.point import MAX_TERMS, PRECISIONS, Point, Setting, Undefined, Unknown, decide
from verify.calculus.signs import PRECISION
from verify.errors import Rejected
from verify.kernel.model import fits, instantiate, unknown_calls
from verify.kernel.witness import Coordinates, Enclosure, examine, real_parts, shown
from verify.language.expr import ZERO, Expr, node, num, walk
from verify.language.logic import compare, plain
from verify.language.printer import show
from verify.language.statement import Statement
from verify.search.numerics.chart import Chart, Place, restricted
from verify.search.numerics.descent import descend, least
from verify.search.numerics.draw import drawn
from verify.search.numerics.estimate import quietly
from verify.search.numerics.identify import shortened
from verify.search.prover import OutOfTime, Prover
from verify.search.questions.slices import Margins, telling_slice
from verify.search.refutation import landmarks
from verify.search.refutation import models as modelling
from verify.search.refutation.models import Models
from verify.search.refutation.polish import contacts
from verify.search.refutation.probe import Probe
from verify.search.strategy import attack

_THOROUGH = 100  # With so many samples, the search for worst cases is longer too.
_SAMPLE_TERMS = 1000


class Sample(NamedTuple):
    """Certified enclosures at a point of the domain. A negative margin means a failure."""

    point: dict[str, str]
    sides: list[Enclosure]
    margin: Enclosure
    label: str = ""


class Survey(NamedTuple):
    sides: list[str]
    samples: list[Sample]
    worst: list[Sample]
    tried: int  # Points, including those seen only in floats.
    plot: Margins | None


def margin_of(formula: Expr) -> Expr:
    """A term that is positive where a formula holds with room, and negative where it fails."""
    if formula.op in ("and", "or"):
        pick = "min" if formula.op == "and" else "max"
        return reduce(lambda a, b: node(pick, a, b), map(margin_of, formula.args))
    gap = node("-", formula.args[1], formula.args[0])
    return {"==": -node("abs", gap), "!=": node("abs", gap)}.get(formula.op, gap)


def _sides(statement: Statement) -> list[Expr]:
    chains = (e for e in walk(statement.relation, closed={"chain"}) if e.op == "chain")
    return real_parts(list(dict.fromkeys(side for e in chains for side in e.args)))


@quietly
def survey(
    statement: Statement,
    samples: int = 6,
    seed: int = 0,
    known: Sequence[Coordinates] = (),
    models: Sequence[Models] = (),
    seconds: float = 10,
) -> Survey:
    """`known` are an author's worst cases. Unknown functions are taken from `models`, or guessed,
    and only models that are proved to meet the suppositions on the whole domain are used."""
    taken: list[Sample] = []
    worst: dict[str, Sample] = {}
    tried, plot = 0, None
    with ctx.workprec(PRECISION):
        choices = list(_admitted(statement, models, Prover(attack, seconds)))
        for rank, chosen in enumerate(choices):
            view = _View(statement, chosen, samples >= _THOROUGH)
            count = (samples - len(taken)) // (len(choices) - rank)
            points = drawn(view.chart, count, seed + rank)
            taken += islice(filter(None, (view.sample(point) for point in points)), count)
            for case in view.worst(known):
                worst.setdefault(str(case.point), case)
            tried, plot = tried + view.tried, plot or view.plot()
    if taken and not worst:
        lowest = min(taken, key=lambda sample: float(sample.margin[0]))
        worst[""] = lowest._replace(label="smallest margin")
    return Survey(list(map(show, _sides(statement))), taken, list(worst.values()), tried, plot)


def _admitted(statement: Statement, models: Sequence[Models], prover: Prover) -> Iterator[Models]:
    if not unknown_calls(statement):
        yield {}
        return
    # A supposition without a quantifier is checked at each point instead.
    general = replace(
        statement, suppositions=tuple(s for s in statement.suppositions if s.op == "forall")
    )
    for chosen in models or modelling.guesses(statement, 3):
        try:
            modelling.evidence(general, {}, chosen, prover)
        except (Rejected, OutOfTime):
            continue
        yield chosen


class _View:
    """The survey of a statement with one choice of models."""

    def __init__(self, statement: Statement, models: Models, thorough: bool) -> None:
        self.models, self.thorough = models, thorough
        self.statement = modelling.modelled(statement, models)
        self.sides = [instantiate(side, models) for side in _sides(statement)]
        self.formula = plain(self.statement.relation)
        self.margin = margin_of(self.formula)
        self.chart = Chart(self.statement)
        self.tried = 0
        self.centre: Place | None = None  # Of the plot.

    def sample(
        self, point: Coordinates, label: str = "", terms: int = _SAMPLE_TERMS
    ) -> Sample | None:
        """None unless the point is shown to lie in the domain, and the sides to have values."""

        def question() -> list[fmpq | arb] | None:
            at = Point(point, Setting(self.statement.recursions, terms=terms))
            if examine(self.statement, at, relation=False).verdict != "holds":
                return None
            values = [at.value(term) for term in (*self.sides, self.margin)]
            if ctx.prec == PRECISIONS[0] and not all(map(_sharp, values[: None if label else -1])):
                raise Unknown
            if label and isinstance(values[-1], arb) and values[-1].contains(0):
                with suppress(Unknown):
                    values[-1] = fmpq(0) if at.equal(self.margin, ZERO) else values[-1]
            return values

        self.tried += 1
        try:
            fit = all(fits(value, x.kind) for x, value in point.items())
            values = decide(question, PRECISIONS[:2]) if fit else None
        except (Undefined, Unknown):
            return None
        if values is None:
            return None
        *sides, margin = map(outward, values)
        if label and margin == ("0", "0"):
            label = f"{label}, equality"
        return Sample(shown(self.statement, point, self.models), sides, margin, label)

    def worst(self, known: Sequence[Coordinates]) -> Iterator[Sample]:
        chart, most = self.chart, 4 if self.thorough else 2
        for point in known:
            whole = len(point) == len(self.statement.variables)
            options = [point] if whole else drawn(Chart(restricted(self.statement, point)), 4, 0)
            yield from islice(
                filter(None, (self.sample(p, "known", MAX_TERMS) for p in options)), 1
            )
        if not chart.free:
            yield from self._cases([{}], "constant", 1)
            return
        yield from self._searched()
        centre = self.centre or {x: chart.start(x) for x in chart.free}
        ends = [[(x, end) for end in chart.limits(x)] for x in chart.free]
        corners = (centre | dict(corner) for corner in product(*filter(None, ends)) if corner)
        yield from self._cases(corners, "end", most)
        formula = chart.real(self.formula)
        kinks = (centre | {x: t} for x in chart.free for t in landmarks.kinks(chart, formula, x))
        yield from self._cases(kinks, "kink", most)

    def _cases(self, places: Iterable[Place], label: str, most: int) -> Iterator[Sample]:
        found = (self.sample(self.chart.point(place), label) for place in islice(places, 10 + most))
        return islice(filter(None, found), most)

    def _decimal(self, place: Place) -> Place:
        try:
            return {x: num(shortened(self.chart.value(place, x), 9)) for x in place}
        except (Undefined, Unknown):
            return place

    def _searched(self) -> Iterator[Sample]:
        """Descent from the best samples, by the margin and by the ratio of the sides."""
        chart, formula = self.chart, self.chart.real(self.formula)
        size, count, generations = (4096, 8, 40) if self.thorough else (256, 2, 3)
        batch = chart.draw(size, 0, 20 * size)
        starts = chart.columns(batch)[:, least(chart, batch, formula, count)]
        ends = descend(chart, formula, starts, generations, 32, 8 * size)
        self.tried += size + 32 * count * generations
        labels = ("smallest margin", "largest ratio")
        for row, label in zip(least(chart, ends, formula, 2), labels, strict=True):
            place = chart.exact(ends, row)
            options = [chart.shortened(place, digits) for digits in (6, 12)]
            inward = landmarks.beside(chart, options[0], [6])  # It may lie on an open end.
            if case := next(
                self._cases(chain(options, map(self._decimal, inward)), label, 1), None
            ):
                self.centre = options[0]
                yield case
            if case and abs(float(case.margin[1])) < 1e-4 and case.margin[1] != "0":
                guesses = islice(
                    contacts(Probe(chart), compare(0, "<=", chart.real(self.margin)), place),
                    4 if self.thorough else 1,
                )
                cases = self._cases(guesses, "contact", 4)
                yield from islice((c for c in cases if c.margin == ("0", "0")), 1)

    def plot(self) -> Margins | None:
        """Through the worst case, or else through an ordinary point."""
        chart = self.chart
        if not self.centre:
            return None

        def ordinary() -> Iterator[Place]:
            batch = chart.draw(256)
            for row in np.flatnonzero(chart.inside(batch))[:3]:
                yield chart.shortened(chart.exact(batch, row), 2)

        return telling_slice(
            chart, self.margin, map(self._decimal, chain([self.centre], ordinary()))
        )


def _sharp(x: fmpq | arb) -> bool:
    return isinstance(x, fmpq) or x.rel_accuracy_bits() > 40
