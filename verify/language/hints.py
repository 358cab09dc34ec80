"""Hints: the steps that an author suggests, in order. The kernel checks them like any guess."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import TypeAlias

from verify.language.expr import Expr, var
from verify.language.logic import plain
from verify.language.offers import OfferReader, offered
from verify.language.statement import Binding, Statement
from verify.language.tokens import Token, suggestion


@dataclass(frozen=True)
class Cases:
    """`cases FORMULA`: it holds, or it does not."""

    formula: Expr


@dataclass(frozen=True)
class Induct:
    """`induct n`."""

    variable: Expr


@dataclass(frozen=True)
class Have:
    """`have FORMULA [for ...]`: to be proved first, and then used."""

    formula: Expr


@dataclass(frozen=True)
class Substitute:
    """`substitute x = TERM for t in SET`: t is new, and later hints may use it."""

    variable: Expr
    term: Expr
    new: Binding


@dataclass(frozen=True)
class Name:
    """`name u = TERM`: u is a new variable, which later hints may use."""

    variable: Expr
    term: Expr


@dataclass(frozen=True)
class Polar:
    """`polar z`."""

    variable: Expr


@dataclass(frozen=True)
class Use:
    """`use ID [with x = TERM, ...]`: an instance of a lemma, or of a supposition's formula."""

    fact: Statement | Expr
    values: Mapping[Expr, Expr]  # For some or all of the fact's own variables.


Hint: TypeAlias = Cases | Induct | Have | Substitute | Name | Polar | Use

WORDS = ("cases", "induct", "have", "substitute", "name", "polar", "use")


def read_hints(
    texts: Iterable[str], statement: Statement, lemmas: Mapping[str, Statement]
) -> list[Hint]:
    """The hints of a statement, given the lemmas and assumptions that it uses, by id."""
    return HintReader(statement, lemmas).hints(offered(text, statement) for text in texts)


def used_id(tokens: Sequence[Token]) -> Token | None:
    return tokens[1] if tokens[0].text == "use" else None


class HintReader(OfferReader):
    def __init__(self, statement: Statement, lemmas: Mapping[str, Statement]) -> None:
        super().__init__((), statement)
        self.lemmas = lemmas
        self.supposed = {s.id: self.supposition(s) for s in self.scope.suppositions}

    def hints(self, lines: Iterable[Sequence[Token]]) -> list[Hint]:
        hints = []
        for tokens in lines:
            self.tokens, self.place, self.local = tokens, 0, {}
            hints.append(self._hint())
            self.expect("")
        return hints

    def _hint(self) -> Hint:
        word = self.take()
        match word.text:
            case "cases":
                return Cases(plain(self.formula()))
            case "have":
                return Have(self.quantified_formula())
            case "induct" | "polar":
                x, wanted = self.variable(), "Z" if word.text == "induct" else "C"
                if x.kind != wanted:
                    raise word.error(f"{word.text} needs a variable in {wanted}")
                return Induct(x) if wanted == "Z" else Polar(x)
            case "substitute":
                x = self.variable()
                self.expect("==")
                term, new, conditions = self.quantified(lambda: self.value_for(x), self.variables)
                if len(new) != 1 or conditions:
                    raise word.error("write 'substitute x = TERM for t in SET'")
                return Substitute(x, term, new[0])
            case "name":
                name = self.name()
                self.expect("==")
                term = self.term()
                if name.text in self.variables:
                    raise name.error(f"{name.text} is taken")
                self.variables[name.text] = var(name.text, term.kind)
                return Name(self.variables[name.text], term)
            case "use":
                return self._use(self.take())
        cure = suggestion(word.text, WORDS) or f"; the hints are {', '.join(WORDS)}"
        raise word.error(f"unknown hint {word}{cure}")

    def _use(self, name: Token) -> Use:
        fact = self.supposed.get(name.text) or self.lemmas.get(name.text)
        if fact is None:
            raise name.error(f"{name} is not a statement that this claim uses")
        if isinstance(fact, Statement):
            own = {x.name: x for x in fact.variables}
        else:
            own = {x.name: x for x in fact.args[2:]} if fact.op == "forall" else {}
        values: dict[Expr, Expr] = {}
        while self.accept("," if values else "with"):
            x = self.variable(own)
            self.expect("==")
            values[x] = self.value_for(x)
        return Use(fact, values)
