"""Tables and plots that a bundled audit adds to its report. They illustrate, and never prove.

An audit's `figures.py` offers `FIGURES: dict[str, Figures]`. A key is the id of the row under which
the exhibits stand; any other key is the heading of a section of its own. Each function runs in a
worker, and gives the same exhibits on every run.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Literal, TypeAlias

from msgspec import Struct


class Table(Struct, frozen=True, tag="table", tag_field="kind"):
    """Rows of text under named columns."""

    caption: str
    columns: Sequence[str]
    rows: Sequence[Sequence[str]]


class Curve(Struct, frozen=True):
    """Finite points, joined by a line unless the style is `points`."""

    label: str
    x: Sequence[float]
    y: Sequence[float]
    style: Literal["line", "dashed", "points"] = "line"


class Plot(Struct, frozen=True, tag="plot", tag_field="kind"):
    """Curves on shared axes. For values beyond the range of floats, plot their logarithms."""

    caption: str
    x_label: str
    y_label: str
    curves: Sequence[Curve]
    log_x: bool = False
    log_y: bool = False


Exhibit: TypeAlias = Table | Plot
Figures: TypeAlias = Callable[[bool], Sequence[Exhibit]]  # True asks for the larger instances.
