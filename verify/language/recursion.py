"""From the equations of a sequence to its `Recursion`, which must determine every term."""

from __future__ import annotations

from verify.language import limits
from verify.language.declarations import Equation
from verify.language.expr import BINDERS, Expr, Kind, apply, substitute, walk
from verify.language.forms import as_written
from verify.language.statement import Recursion
from verify.language.terms import TermReader, as_complex, bound_anew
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
        self.parameters: dict[str, set[str]] = {}  # The variables on which each depends.

    def recursions(self) -> tuple[Recursion, ...]:
        """Each after those that it calls."""
        return tuple(self.done.values())

    def kind(self, token: Token) -> Kind:
        """The kind of a sequence that is called here."""
        name = token.text
        if name in self.open:
            if name != next(reversed(self.open)):
                raise token.error(f"{name} and another sequence are defined by one another")
            return self.open[name]
        if name not in self.done:
            self._define(name)
        if clash := self.parameters[name] & self.reader.rebound():
            raise token.error(f"{name} depends on {min(clash)}, and {bound_anew(min(clash))}")
        return self.done[name].sequence.kind

    def _define(self, name: str) -> None:
        """Read a sequence apart from its caller: as real, unless some value is then complex."""
        reader = self.reader
        outer = reader.expansions, reader.inside, reader.local, reader.hidden
        kinds: tuple[Kind, ...] = ("R", "C")
        try:
            for kind in kinds:
                reader.expansions, reader.inside, reader.local = {}, [], {}
                reader.hidden, self.open[name] = frozenset(), kind
                recursion = self._read(reader.scope.sequences[name], kind)
                values = [*recursion.initial, recursion.step]
                if all(e.kind != "C" for e in values):
                    break
        finally:
            reader.expansions, reader.inside, reader.local, reader.hidden = outer
        del self.open[name]
        free = [e.free for e in recursion.initial] + [recursion.step.free - {recursion.index}]
        inherited = (self.parameters.get(call.name, ()) for call in calls(*values))
        self.parameters[name] = {x.name for group in free for x in group}.union(*inherited)
        self.done[name] = recursion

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
        earlier = {}
        for call in calls(value):
            if call.name == name:
                lag = _offset(call.args[0], index)
                if lag is None or not 0 <= lag < order or _is_rebound(index, call, value):
                    terms = "term" if order == 1 else f"{order} terms"
                    raise step.name.error(f"the step of {name} may use only the {terms} before it")
                earlier[call] = apply(name, kind, index + lag)
        value = substitute(value, earlier)
        if all(x.name != step.index for e in initial for x in e.free):
            value, index = as_written(index, step.index, value)
        return Recursion(apply(name, kind, index), index, start, initial, value)

    def _value(self, equation: Equation, names: dict[str, Expr], kind: Kind) -> Expr:
        value = self.reader.within(equation.name, equation.body, names, self.reader.term)
        return as_complex(value) if kind == "C" else value


def _is_rebound(index: Expr, call: Expr, e: Expr) -> bool:
    """Whether the call occurs in e under a binder of the index, where that is another variable."""
    binders = (part for part in walk(e, closed=()) if part.op in BINDERS and part.args[1] is index)
    return any(call in calls(binder.args[0]) for binder in binders)


def _offset(e: Expr, index: Expr) -> int | None:
    """The number j with `e = index + j`, if e is written as such a sum."""
    offset = 0
    while e.op in ("+", "-") and (j := e.args[1].exact) is not None and j.q == 1:
        offset, e = offset + int(j.p if e.op == "+" else -j.p), e.args[0]
    return offset if e is index else None
