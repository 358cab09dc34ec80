"""Sparse affine maps with exact weights."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import NamedTuple

from flint import fmpq

from verify.proofs.modrelu.gaussian import ZERO, Gaussian, Weight


class Row(NamedTuple):
    """One output: its non-zero weights, each with its column, in order; and its bias."""

    weights: tuple[tuple[int, Gaussian], ...]
    bias: Gaussian

    @staticmethod
    def of(weights: Iterable[tuple[int, Gaussian]], bias: Gaussian) -> Row:
        return Row(tuple((column, w) for column, w in sorted(weights) if w), bias)


@dataclass(frozen=True, eq=False)
class Affine:
    """The map z -> A z + b. Maps are shared, so they are compared and cached by identity."""

    inputs: int
    rows: tuple[Row, ...]

    def entries(self) -> Iterator[Gaussian]:
        """The non-zero entries of A and b."""
        for row in self.rows:
            yield from (w for _, w in row.weights)
            if row.bias:
                yield row.bias

    @cached_property
    def count(self) -> int:
        return sum(1 for _ in self.entries())

    @cached_property
    def largest_norm(self) -> fmpq:
        return max((w.norm for w in self.entries()), default=fmpq(0))


def affine(matrix: Sequence[Sequence[Weight]], bias: Sequence[Weight] = ()) -> Affine:
    """An affine map from its dense matrix. The bias is zero unless given."""
    rows = (
        Row.of(enumerate(map(Gaussian.of, weights)), Gaussian.of(b))
        for weights, b in zip(matrix, bias or [0] * len(matrix), strict=True)
    )
    return Affine(len(matrix[0]), tuple(rows))


@lru_cache(maxsize=1024)
def merge(first: Affine, second: Affine) -> Affine:
    """The map that applies one and then the other."""
    rows = []
    for outer in second.rows:
        weights: dict[int, Gaussian] = {}
        bias = outer.bias
        for middle, factor in outer.weights:
            inner = first.rows[middle]
            bias += factor * inner.bias
            for column, w in inner.weights:
                weights[column] = weights.get(column, ZERO) + factor * w
        rows.append(Row.of(weights.items(), bias))
    return Affine(first.inputs, tuple(rows))


@lru_cache(maxsize=1024)
def stack(*maps: Affine) -> Affine:
    """The maps side by side, on the same inputs."""
    return Affine(maps[0].inputs, tuple(row for part in maps for row in part.rows))


@lru_cache(maxsize=1024)
def diagonal(*maps: Affine) -> Affine:
    """The maps side by side, each on inputs of its own."""
    rows, offset = [], 0
    for part in maps:
        for row in part.rows:
            rows.append(Row(tuple((offset + column, w) for column, w in row.weights), row.bias))
        offset += part.inputs
    return Affine(offset, tuple(rows))
