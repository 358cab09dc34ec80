"""What a statement may rely on: definitions, unknown functions, recursions and suppositions.

Bodies are kept as tokens and read where they are used, since their kinds follow their arguments'
and they may mention the variables of the statement.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TypeAlias

from verify.language.expr import Kind
from verify.language.tokens import Token


@dataclass(frozen=True)
class Definition:
    """`let name(parameters) = body`, or `let name = body`: an abbreviation."""

    name: Token
    parameters: tuple[str, ...]
    body: Sequence[Token]


@dataclass(frozen=True)
class Unknown:
    """`unknown name(sets): set`: any total function between those sets."""

    name: Token
    arguments: tuple[Kind, ...]
    kind: Kind


@dataclass(frozen=True)
class Equation:
    """`let name(offset) = body` or, with an index, `let name(index + offset) = body`."""

    name: Token
    index: str
    offset: int
    body: Sequence[Token]


@dataclass(frozen=True)
class Supposition:
    """`suppose id: statement`."""

    id: str
    body: Sequence[Token]


Declaration: TypeAlias = Definition | Unknown | Equation | Supposition


@dataclass
class Scope:
    """The declarations in force for one statement."""

    definitions: dict[str, Definition] = field(default_factory=dict)
    unknowns: dict[str, Unknown] = field(default_factory=dict)
    sequences: dict[str, list[Equation]] = field(default_factory=dict)
    suppositions: list[Supposition] = field(default_factory=list)

    def __contains__(self, name: object) -> bool:
        return name in self.definitions or name in self.unknowns or name in self.sequences

    def names(self) -> list[str]:
        return [*self.definitions, *self.unknowns, *self.sequences]

    def is_function(self, name: str) -> bool:
        definition = self.definitions.get(name)
        return bool(definition.parameters) if definition else name in self

    def remove(self, name: str) -> None:
        for table in (self.definitions, self.unknowns, self.sequences):
            table.pop(name, None)

    def add(self, declaration: Declaration) -> None:
        if isinstance(declaration, Supposition):
            self.suppositions.append(declaration)
            return
        name = declaration.name.text
        match declaration:
            case Definition(token, (index,), body) if name in self.sequences:
                declaration = Equation(token, index, 0, body)  # The step, as `let s(k) = ...`.
        if isinstance(declaration, Equation) and name in self.sequences:
            self.sequences[name].append(declaration)
        elif name in self:
            raise declaration.name.error(f"{name} is declared twice")
        elif isinstance(declaration, Equation):
            self.sequences[name] = [declaration]
        elif isinstance(declaration, Unknown):
            self.unknowns[name] = declaration
        else:
            self.definitions[name] = declaration
