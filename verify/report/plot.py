"""Where the points and ticks of a plot fall on the page. The template draws them."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import NamedTuple

from verify.audit.exhibit import Curve, Plot

LEFT, RIGHT, TOP, BOTTOM = 72, 540, 10, 190
_HUGE = 1e200  # Beyond it, the arithmetic of an axis could overflow.
_SUPERSCRIPTS = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")


class Axis:
    """Maps a range of values, or of their logarithms, to a range of pixels."""

    def __init__(self, values: Sequence[float], log: bool, start: int, end: int) -> None:
        self.log, self.start, self.end = log, start, end
        low, high = self._scaled(min(values)), self._scaled(max(values))
        size = max(abs(low), abs(high))
        is_flat = high - low <= (1e-9 if log else max(size * 1e-9, 1e-300))
        room = max(0 if log else size / 2, 1) if is_flat else (high - low) / 25
        self.low, self.high = low - room, high + room

    def _scaled(self, value: float) -> float:
        return math.log10(value) if self.log else value

    def _pixel(self, scaled: float) -> int:
        share = (scaled - self.low) / (self.high - self.low)
        return round(self.start + share * (self.end - self.start))

    def __call__(self, value: float) -> int:
        return self._pixel(self._scaled(value))

    def ticks(self) -> list[tuple[int, str]]:
        """A few round values, each with its pixel."""
        if not self.log:
            values = _round_values(self.low, self.high)
        elif self.high - self.low >= 3:
            powers = [round(k) for k in _round_values(self.low, self.high, least_step=1)]
            return [(self._pixel(k), "10" + str(k).translate(_SUPERSCRIPTS)) for k in powers]
        elif self.high - self.low >= 1:
            near = (m * 10.0 ** (math.floor(self.low) + k) for k in range(4) for m in (1, 3))
            values = [value for value in near if self.low <= math.log10(value) <= self.high]
        else:
            values = _round_values(10**self.low, 10**self.high)
        return [(self(value), f"{value:.6g}".replace("-", "−")) for value in values]


def _round_values(low: float, high: float, least_step: float = 0) -> list[float]:
    """About five, at multiples of 1, 2 or 5 times a power of ten."""
    rough = max((high - low) / 6, least_step)
    unit = 10.0 ** math.floor(math.log10(rough))
    step = next(unit * m for m in (1, 2, 5, 10) if unit * m >= rough)
    return [k * step for k in range(math.ceil(low / step), math.floor(high / step) + 1)]


class Drawing(NamedTuple):
    x_ticks: list[tuple[int, str]]
    y_ticks: list[tuple[int, str]]
    paths: list[tuple[Curve, str]]


def draw(plot: Plot) -> Drawing | None:
    """None if no point can be shown."""

    least_x, least_y = (1 / _HUGE if log else -_HUGE for log in (plot.log_x, plot.log_y))

    def shown(curve: Curve) -> list[tuple[float, float]]:
        points = zip(curve.x, curve.y, strict=True)
        return [(x, y) for x, y in points if least_x < x < _HUGE and least_y < y < _HUGE]

    curves = [(curve, shown(curve)) for curve in plot.curves]
    every = [point for _, points in curves for point in points]
    if not every:
        return None
    across = Axis([x for x, _ in every], plot.log_x, LEFT, RIGHT)
    up = Axis([y for _, y in every], plot.log_y, BOTTOM, TOP)
    paths = []
    for curve, points in curves:
        pixels = [f"{across(x)} {up(y)}" for x, y in points]
        dots = curve.style == "points"  # A dot is a segment of no length, with round caps.
        if pixels:
            paths.append((curve, "M" + ("h0M" if dots else " ").join(pixels) + "h0"))
    return Drawing(across.ticks(), up.ticks(), paths)
