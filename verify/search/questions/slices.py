"""A margin along one coordinate, for a plot. It is in floats, and only illustrates."""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from verify.language.expr import Expr
from verify.language.printer import show
from verify.search.numerics.chart import Chart, Place
from verify.search.numerics.roundoff import Array, rounded

_POINTS = 121


class Margins(NamedTuple):
    """The margin along one coordinate, with the others held at the values `through`."""

    x_label: str
    through: dict[str, str]
    x: list[float]
    y: list[float]


def telling_slice(chart: Chart, margin: Expr, centres: Iterable[Place]) -> Margins | None:
    """The first slice through a rational centre of moderate size on which the margin varies."""
    for centre in centres:
        values = {x: t.exact for x, t in centre.items() if t.exact is not None}
        if len(values) < len(centre):
            continue
        for x in chart.free[:4]:
            if all(q == 0 or 1e-4 < abs(rounded(q)) < 1e3 for y, q in values.items() if y is not x):
                found = _slice(chart, margin, centre, chart.locate([values]), x)
                if found and min(found.y) < max(found.y):
                    return found
    return None


def _slice(chart: Chart, margin: Expr, centre: Place, at: Array, x: Expr) -> Margins | None:
    k = chart.free.index(x)
    low, high = (float(np.ravel(end)[0]) for end in chart.ends(x, chart.place(at)))
    if not high - low < np.inf:
        middle = np.clip(0, low, high)
        reach = 2 * abs(at[k, 0] - middle) if 5 < abs(at[k, 0] - middle) < 1e3 else 10
        low, high = np.clip([middle - reach, middle + reach], low, high)
    columns = at.repeat(_POINTS, axis=1)
    columns[k] = np.linspace(low, high, _POINTS)
    batch = chart.place(columns, 20_000)
    y, error = batch.full(chart.real(margin))
    held = np.delete(np.isclose(chart.columns(batch), columns, 1e-6, 0), k, axis=0).all(axis=0)
    rows = held & chart.near(batch) & np.isfinite(y) & (error <= 1e-6 * (1 + abs(y)))
    xs, first = np.unique(batch[x][0][rows], return_index=True)
    ys = np.where(abs(y) <= error, 0, y)[rows][first]
    through = {chart.label(other): show(t) for other, t in centre.items() if other is not x}
    return Margins(chart.label(x), through, xs.tolist(), ys.tolist()) if len(xs) > 1 else None
