"""Rows that no statement can express, such as a lattice point or a count of weights.

Finding is kept apart from checking: `find` may do anything, and returns evidence as plain JSON
data; `check` is a few trusted lines of python-flint that accept or reject that evidence.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal


@dataclass(frozen=True)
class Finding:
    """What a piece of evidence establishes."""

    verdict: Literal["proved", "refuted", "sampled"]
    outline: Sequence[str]
    witness: Mapping[str, str] | None = None
    instances: Sequence[Mapping[str, str]] = field(default_factory=tuple)  # Rows of a table.


@dataclass(frozen=True)
class Checker:
    """`check` raises `Rejected` unless the evidence establishes what `statement` says.

    `uses` lists the rows that the check relies on. A certificate must establish each of them
    as the bundled audit states it, not a weaker claim under the same id.
    """

    statement: str
    find: Callable[[bool], Any]  # True asks for the larger instances.
    check: Callable[[Any], Finding]
    uses: Sequence[str] = ()
