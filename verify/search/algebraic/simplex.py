"""Non-negative combinations of sparse vectors: found in floats by HiGHS, then made exact."""

from __future__ import annotations

from collections.abc import Hashable, Mapping, Sequence
from fractions import Fraction
from typing import TypeVar

import numpy as np
from flint import fmpq, fmpq_mat

Key = TypeVar("Key", bound=Hashable)


def combine(
    target: Mapping[Key, fmpq], columns: Sequence[Mapping[Key, fmpq]], wanted: Sequence[int] = ()
) -> dict[int, fmpq] | None:
    """Positive weights by position that sum the columns to the target, one among the `wanted`."""
    import highspy

    rows: dict[Key, int] = {}
    for vector in (*columns, target):
        for key in vector:
            rows.setdefault(key, len(rows))
    scales = [max(map(abs, vector.values()), default=fmpq(1)) for vector in (*columns, target)]
    starts: list[int] = []
    indices: list[int] = []
    values: list[float] = []
    marked = set(wanted)
    for j, column in enumerate(columns):
        starts.append(len(indices))
        indices += [rows[key] for key in column] + [len(rows)] * (j in marked)
        values += [float(c / scales[j]) for c in column.values()] + [1.0] * (j in marked)
    # One more column, at most the wanted weights' sum and at most 1, is made as large as can be.
    starts += [len(indices), len(indices) + 1]
    lp = highspy.HighsLp()
    lp.num_col_, lp.num_row_ = len(columns) + 1, len(rows) + 1
    lp.col_cost_ = np.array([0.0 if wanted else 1.0] * len(columns) + [-1.0])
    lp.col_lower_ = np.zeros(len(columns) + 1)
    lp.col_upper_ = np.array([np.inf] * len(columns) + [1.0])
    sums = [float(target.get(key, fmpq(0)) / scales[-1]) for key in rows]
    lp.row_lower_, lp.row_upper_ = np.array([*sums, 0.0]), np.array([*sums, np.inf])
    lp.a_matrix_.start_, lp.a_matrix_.index_ = starts, [*indices, len(rows)]
    lp.a_matrix_.value_ = [*values, -1.0]
    solver = highspy.Highs()  # type: ignore[no-untyped-call]
    for option, value in (("output_flag", False), ("threads", 1), ("presolve", "off")):
        solver.setOptionValue(option, value)
    solver.setOptionValue("simplex_iteration_limit", 5000)
    solver.passModel(lp)
    solver.run()
    if solver.getModelStatus() != highspy.HighsModelStatus.kOptimal:
        return None
    guess = solver.getSolution().col_value[:-1]
    basic = [s == highspy.HighsBasisStatus.kBasic for s in solver.getBasis().col_status]
    support = sorted((j for j, w in enumerate(guess) if w > 0 or basic[j]), key=lambda j: -guess[j])
    rounded = [_rational(guess[j]) * scales[-1] / scales[j] for j in support]
    weights = solve_near([columns[j] for j in support], target, rounded)
    if weights is None or any(w < 0 for w in weights):
        return None
    found = {j: w for j, w in zip(support, weights, strict=True) if w}
    return found if not wanted or marked.intersection(found) else None


def _rational(x: float) -> fmpq:
    return fmpq(*Fraction(x).limit_denominator(10**6).as_integer_ratio())


def solve_near(
    columns: Sequence[Mapping[Key, fmpq]], target: Mapping[Key, fmpq], guess: Sequence[fmpq]
) -> list[fmpq] | None:
    """Exact weights that sum to the target; those that are left free keep their guessed values."""
    vectors = [*columns, target]
    rows = {key: k for k, key in enumerate(dict.fromkeys(k for v in vectors for k in v))}
    matrix = fmpq_mat(len(rows), len(vectors))
    for j, vector in enumerate(vectors):
        for key, c in vector.items():
            matrix[rows[key], j] = c
    reduced, rank = matrix.rref()
    weights = list(guess)
    for row in reduced.tolist()[:rank]:
        pivot = next(j for j, c in enumerate(row) if c)
        if pivot == len(columns):
            return None
        others = (row[j] * guess[j] for j in range(pivot + 1, len(columns)) if row[j])
        weights[pivot] = row[-1] - sum(others, fmpq(0))
    return weights
