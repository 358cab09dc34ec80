"""From the equations of a sequence to its `Recursion`, which must determine every term."""

from __future__ import annotations

from verify.language import limits
from verify.language.declarations import Equation
from verify.language.expr import BINDERS, Expr, Kind, apply, substitute, walk
from verify.language.statement import Recursion
from verify.language.terms import TermReader, as_complex
from verify.language.tokens import Token


def calls(*exprs: Expr) -> list[Expr]:
    """The values of unknown functions and sequences that occur."""
    return [e for e in walk(*exprs, closed=()) if e.op == "apply"]


class Sequences:
    """The sequences that a statement uses, each read when it is first called."""

    def __init__(self, reader: TermReader) -> None:
        self.reader = reader
        self.done: dict[str, Recursion] = {}
        self.open: dict[str, Kind] = {}

    def recursions(self) -> tuple[Recursion, ...]:
        """Each after those that it calls."""
        return tuple(self.done.values())

    def kind(self, token: Token) -> Kind:
        """Real, unless some equation has a complex value."""
        name = token.text
        if name in self.open:
            if name != next(reversed(self.open)):
                raise token.error(f"{name} and another sequence are defined by one another")
            return self.open[name]
        kinds: tuple[Kind, ...] = ("R", "C")
        for kind in kinds:
            if name not in self.done:
                self.open[name] = kind
                reader, outer = self.reader, (self.reader.expansions, self.reader.inside)
                reader.expansions, reader.inside = {}, []
                try:
                    recursion = self._read(reader.scope.sequences[name], kind)
                finally:
                    reader.expansions, reader.inside = outer
                del self.open[name]
                if all((e.kind == "C") == (kind == "C") for e in _values(recursion)):
                    self.done[name] = recursion
        return self.done[name].sequence.kind

    def _read(self, equations: list[Equation], kind: Kind) -> Recursion:
        first, name = equations[0].name, equations[0].name.text
        starts = sorted((e for e in equations if not e.index), key=lambda e: e.offset)
        steps = [e for e in equations if e.index]
        if len(steps) != 1 or not 1 <= len(starts) <= limits.ORDER:
            raise first.error(
                f"a sequence needs 1 to {limits.ORDER} first values, such as 'let {name}(0) = ...',"
                f" and then one step, 'let {name}(k + 1) = ...'"
            )
        start, order, step = starts[0].offset, len(starts), steps[0]
        if [e.offset for e in starts] != list(range(start, start + order)):
            raise first.error(f"the first values of {name} must be consecutive, each given once")
        index = self.reader.new_index(step.index, "Z")
        shift = order - step.offset
        written = index + shift if shift >= 0 else index - -shift
        initial = tuple(self._value(e, {}, kind) for e in starts)
        if any(call.name == name for call in calls(*initial)):
            raise first.error(f"a first value of {name} cannot use {name}")
        value = self._value(step, {step.index: written}, kind)
        sequence = apply(name, kind, index)
        earlier = {}
        for call in calls(value):
            if call.name == name:
                lag = _offset(call.args[0], index)
                if lag is None or not 0 <= lag < order or _rebinds(value, index):
                    terms = "term" if order == 1 else f"{order} terms"
                    raise step.name.error(f"the step of {name} may use only the {terms} before it")
                earlier[call] = apply(name, kind, index + lag)
        return Recursion(sequence, index, start, initial, substitute(value, earlier))

    def _value(self, equation: Equation, names: dict[str, Expr], kind: Kind) -> Expr:
        value = self.reader.within(equation.name, equation.body, names, self.reader.term)
        return as_complex(value) if kind == "C" else value


def _values(recursion: Recursion) -> list[Expr]:
    return [*recursion.initial, recursion.step]


def _rebinds(e: Expr, index: Expr) -> bool:
    return any(part.op in BINDERS and part.args[1] is index for part in walk(e, closed=()))


def _offset(e: Expr, index: Expr) -> int | None:
    """The number j with `e = index + j`, if e is written as such a sum."""
    offset = 0
    while e.op in ("+", "-") and (j := e.args[1].exact) is not None and j.q == 1:
        offset, e = offset + int(j.p if e.op == "+" else -j.p), e.args[0]
    return offset if e is index else None
