"""A tape, run on many boxes at once in doubles: one NumPy call serves all like steps of a depth."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import cache, partial
from itertools import chain

import numpy as np

from verify.arithmetic import doubles, float_functions, floats
from verify.arithmetic.floats import Floats
from verify.calculus.enclosure import enclose
from verify.calculus.subdivision import Cell, Root
from verify.calculus.tape import INPUTS, Tape, image

_BINARY: dict[str, Callable[[Floats, Floats], Floats]] = {
    "+": floats.add,
    "*": floats.multiply,
    "along": floats.along,
    "meet": np.fmin,
    "provided": floats.provided,
    **{name: float_functions.FUNCTIONS[name] for name in ("min", "max", "^")},
}


@cache
def _operation(op: str) -> tuple[Callable[..., Floats], int]:
    """The function for a step, and the number of operands that it takes."""
    if op in _BINARY:
        return _BINARY[op], 2
    if op in float_functions.FUNCTIONS:
        return float_functions.FUNCTIONS[op], 1
    if op[0] == "^":
        return partial(floats.power, n=int(op[1:])), 1
    return (floats.reciprocal, 1) if op == "1/" else (partial(floats.by_arb, image(op)), 2)


def _schedule(tape: Tape, outputs: Sequence[int]) -> list[tuple[tuple[int, str], list[int]]]:
    """Groups of like steps, by depth. A step that can wait joins a later group."""
    steps, needed = tape.steps, tape.needed(outputs)
    earliest = [0] * len(steps)
    for i in needed:
        op, a, b = steps[i]
        if op not in INPUTS:
            first, second = earliest[a >> 1], earliest[b >> 1]
            earliest[i] = (first if first > second else second) + 1
    before = [max(earliest) + 1] * len(steps)  # The least depth at which a step is used.
    depths: dict[str, int] = {}  # A bit for each depth at which an operation has a group.
    groups: dict[tuple[int, str], list[int]] = {}
    for i in sorted(needed, key=earliest.__getitem__, reverse=True):
        op, a, b = steps[i]
        depth = earliest[i]
        if depth:
            joined = (depths.get(op, 0) & (1 << before[i]) - 1).bit_length() - 1
            if joined >= depth:
                depth = joined
            else:
                depths[op] = depths.get(op, 0) | 1 << depth
            if depth < before[a >> 1]:
                before[a >> 1] = depth
            if depth < before[b >> 1]:
                before[b >> 1] = depth
        if op not in ("variable", "centre"):  # They come first on the tape, and in the values.
            groups.setdefault((depth, op), []).append(i)
    return sorted(groups.items())


class Program:
    def __init__(self, tape: Tape, outputs: Sequence[int], root: Root) -> None:
        self.tape, self.root = tape, root
        steps, n = tape.steps, len(tape.variables)
        schedule = _schedule(tape, outputs)
        order = [*range(2 * n), *chain.from_iterable(group for _, group in schedule)]
        self.size, self.calls = len(order), len(schedule)
        rows = np.zeros((len(steps), 2), np.intp)  # Of each register, in the values.
        rows[order] = np.arange(self.size)[:, None] + (0, self.size)
        both = np.array((rows.ravel(), rows[:, ::-1].ravel()))
        pairs = [(0, 0) if steps[i][0] in INPUTS else steps[i][1:] for i in order]
        left, right = both[:, np.array(pairs, np.intp).reshape(-1, 2).T].swapaxes(0, 1)
        self._outputs = both[:, outputs]
        self._groups = []
        self._constants = slice(0), np.zeros((2, 0, 1))
        self._terms: list[tuple[int, int]] = []
        self.powers = len([i for i in order if steps[i][0] == "^"])  # Arb takes negative bases.
        self.by_arb = 0  # How many steps are taken one box at a time.
        start = 2 * n
        for (_, op), group in schedule:
            place = slice(start, start := start + len(group))
            if op == "constant":
                spans = np.array([doubles.span(tape.constants[steps[i][1]]) for i in group])
                self._constants = place, floats.ends(*spans.T)[..., None]
            elif op == "term":
                self._terms = [(row, steps[i][1]) for row, i in enumerate(group, place.start)]
                self.by_arb += sum(tape.terms[k].size for _, k in self._terms) * 3
            else:
                f, count = _operation(op)
                operands = left[:, place].copy(), right[:, place].copy()  # Contiguous, for `take`.
                self._groups.append((f, place, *operands, count))
                self.by_arb += len(group) * (getattr(f, "func", None) is floats.by_arb)

    def __call__(self, cells: Sequence[Cell]) -> tuple[Floats, Floats]:
        """The cells and the outputs on them, each as a batch of shape (2, how many, cells)."""
        n = len(self.tape.variables)
        numbers = np.fromiter(chain.from_iterable(chain.from_iterable(cells)), np.float64)
        lo, hi = numbers.reshape(len(cells), n, 2).T
        values = np.empty((2, self.size, len(cells)))
        rows = values.reshape(-1, len(cells))
        with np.errstate(all="ignore"):
            centre = lo / 2 + hi / 2
            centre = np.where(np.isfinite(centre), np.minimum(np.maximum(centre, lo), hi), np.nan)
            for k in self.root.integers:
                centre[k] = np.floor(centre[k])
            values[0, :n], values[1, :n] = hi, -lo
            values[0, n : 2 * n], values[1, n : 2 * n] = centre, -centre
            values[:, self._constants[0]] = self._constants[1]
            for j, cell in enumerate(cells if self._terms else ()):
                box = self.root.box(cell)
                for row, k in self._terms:
                    low, high = doubles.span(enclose(self.tape.terms[k], box))
                    values[:, row, j] = high, -low
            for f, place, left, right, count in self._groups:
                x = rows.take(left, axis=0)
                values[:, place] = f(x, rows.take(right, axis=0)) if count == 2 else f(x)
        return values[:, :n].copy(), rows.take(self._outputs, axis=0)
