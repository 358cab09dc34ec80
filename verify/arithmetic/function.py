"""What the table knows about one function."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from flint import arb_series

from verify.arithmetic.interval import Interval
from verify.arithmetic.rectangle import Rectangle


class Expansion(NamedTuple):
    """Wherever the function is defined and the condition holds, it is equal to the formula.

    That is so for some `theta` in [0, 1], at each place where one stands, and a `wave` in [-1, 1].
    """

    near: str  # Where it is of use: at a point, at "oo" or "-oo", or at a "pole" of gamma.
    condition: str  # It may mention {n}.
    formula: Callable[[int], str]  # With about n terms.


@dataclass(frozen=True, kw_only=True)
class Function:
    """One entry. Facts are written in the statement syntax, in the variables `parameters`.

    Unless it says otherwise a fact is about real arguments, and calculus is in the last of them.
    """

    name: str
    source: str
    parameters: tuple[str, ...] = ("x",)
    domain: str = ""  # Defined exactly where this holds; empty for everywhere.
    complex_domain: str | None = None  # The same for complex arguments; None if it takes none.
    continuous: str = ""  # Continuous, within its domain, at points where this holds as well.
    smooth: str = ""  # Analytic near each point of its domain where this holds as well.
    derivative: str = ""  # Defined and right wherever the function is smooth.
    definition: str = ""  # In simpler functions; defined and equal wherever the function is.
    generic: str = ""  # In simpler functions; defined and equal wherever the function is smooth.
    parity: Literal["odd", "even", ""] = ""
    reflection: str = ""  # f(-x) in terms of f(x), for a function without parity.
    shift: str = ""  # f(x + 1) in terms of f(x), wherever both are defined.
    values: Mapping[str, str] = field(default_factory=dict)  # Exact values, by last argument.
    trend: Literal[-1, 0, 1] = 0  # 1 or -1 if it strictly rises or falls on its whole domain.
    sign: str = ""  # A term with the same sign as the function, wherever that is defined.
    inverse: str = ""  # g(x) with g(f(x)) = x on the whole domain of f.
    facts: tuple[str, ...] = ()  # Statements: its range and identities.
    expansions: tuple[Expansion, ...] = ()
    latex: str = ""  # Its name, or a template with #1, #2 for its arguments.
    # Where one of these is missing, `definition` or `generic` stands in for it.
    enclosure: Callable[..., Interval] | None = None
    complex_enclosure: Callable[..., Rectangle] | None = None
    series: Callable[..., arb_series] | None = None  # Of intervals and a last series, if smooth.
