"""A claim with all that it quantifies over."""

from __future__ import annotations

from dataclasses import dataclass, field
from functools import cached_property

from verify.language.expr import Expr
from verify.language.logic import compare, conjunction, forall, plain


@dataclass(frozen=True)
class Binding:
    """A variable, whose kind gives its set, between two ends. An infinite end is None."""

    var: Expr
    low: Expr | None = None
    high: Expr | None = None
    low_open: bool = False
    high_open: bool = False

    def bounds(self) -> Expr:
        ends = [(self.low, self.low_open, self.var), (self.var, self.high_open, self.high)]
        return conjunction(
            compare(a, "<" if is_open else "<=", b) for a, is_open, b in ends if a and b
        )


@dataclass(frozen=True)
class Recursion:
    """The sequence with `name(start + j) = initial[j]`, and `name(index + order) = step` from
    `index = start` on, where `order` is the number of initial values.

    The step calls the sequence only at `index`, ..., `index + order - 1`. `sequence` is the term
    `name(index)`. Below `start` the sequence is undefined.
    """

    sequence: Expr
    index: Expr
    start: int
    initial: tuple[Expr, ...]
    step: Expr


@dataclass(frozen=True)
class Statement:
    """`relation for bindings if conditions`, for all unknown functions that meet the suppositions.

    Definitions by `let` are already expanded. `text` is the statement as it was understood, and
    `context` holds the declarations that it needs: together they read back as an equal statement.
    """

    relation: Expr  # Chains, joined by `and` and `or`.
    bindings: tuple[Binding, ...] = ()
    conditions: tuple[Expr, ...] = ()  # Each guards those after it.
    suppositions: tuple[Expr, ...] = ()  # Formulas, mostly `forall`; they follow the conditions.
    recursions: tuple[Recursion, ...] = ()
    text: str = field(default="", compare=False)
    context: tuple[str, ...] = field(default=(), compare=False)

    @property
    def variables(self) -> list[Expr]:
        return [binding.var for binding in self.bindings]

    @cached_property
    def guards(self) -> tuple[Expr, ...]:
        """The formulas that cut out the domain, in the order in which they are read."""
        return (*(binding.bounds() for binding in self.bindings), *self.conditions)

    def formula(self) -> Expr:
        """A statement without unknown functions, as one closed formula."""
        return forall(self.variables, plain(conjunction(self.guards)), plain(self.relation))
