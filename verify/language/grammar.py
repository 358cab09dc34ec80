"""The grammar of statements and declarations.

statement   = formula ["for" binding {"," binding}] ["if" formula]
binding     = name {"," name} "in" ("R" | "Z" | "C" | end ".." end | interval)
declaration = "let" name ["(" names ")"] "=" term | "let" name "(" place ")" "=" term
            | "unknown" name "(" sets ")" ":" set | "suppose" id ":" statement
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import cast

from verify.language import limits
from verify.language.cursor import Cursor
from verify.language.declarations import (
    Declaration,
    Definition,
    Equation,
    Scope,
    Supposition,
    Unknown,
)
from verify.language.expr import MINUS_OO, OO, Expr, Kind, is_infinite
from verify.language.forms import FormReader, as_written
from verify.language.logic import conjunction, conjuncts, forall, plain
from verify.language.recursion import Sequences, calls
from verify.language.statement import Binding, Statement
from verify.language.tokens import Token, find, is_name

SETS = ("R", "Z", "C")


class StatementReader(FormReader):
    def __init__(self, tokens: Sequence[Token], scope: Scope, *, expand: bool = True) -> None:
        super().__init__(tokens, scope, expand=expand)
        self.sequences = Sequences(self)

    def statement(self, head: Callable[[], Expr] | None = None) -> Statement:
        """The whole of the tokens, as a statement whose relation is read by `head`."""
        relation, bindings, conditions = self.quantified(head or self.formula, self.variables)
        self.expect("")
        suppositions: list[Expr] = []
        for formula in map(self.supposition, self.scope.suppositions):
            is_condition = formula.op != "forall" and not calls(formula)
            (conditions if is_condition else suppositions).append(formula)
        recursions = self.sequences.recursions()
        return Statement(relation, bindings, tuple(conditions), tuple(suppositions), recursions)

    def signature(self, token: Token) -> tuple[tuple[Kind, ...], Kind]:
        if token.text in self.scope.sequences:
            return ("Z",), self.sequences.kind(token)
        return super().signature(token)

    def supposition(self, supposition: Supposition) -> Expr:
        return self.within(supposition.body[0], supposition.body, {}, self.quantified_formula)

    def quantified_formula(self) -> Expr:
        """A statement inside another, whose variables it sees, as one formula."""
        relation, bindings, conditions = self.quantified(self.formula, self.local)
        if not (bindings or conditions):
            return plain(relation)
        guard = conjunction([*(binding.bounds() for binding in bindings), *conditions])
        both, bound = forall((), plain(guard), plain(relation)), [b.var for b in bindings]
        for k, x in enumerate(bound):
            name = next(name for name, e in self.local.items() if e is x)
            if all(other.name != name for other in bound):
                both, bound[k] = as_written(x, name, both)
        return forall(bound, *both.args)

    def quantified(
        self, head: Callable[[], Expr], names: dict[str, Expr]
    ) -> tuple[Expr, tuple[Binding, ...], list[Expr]]:
        """Read the bindings first, into `names`, since they say what the head's names mean."""
        start, bindings = self.place, []
        self.place = middle = find(self.tokens, ("for", "if"), start)
        if self.accept("for"):
            for group in self.separated(lambda: self._bindings(names)):
                bindings += group
        conditions = conjuncts(self.formula()) if self.accept("if") else []
        if self.place > middle:
            self.expect("")
        stop, self.place = self.place, start
        relation = head()
        if self.place != middle:
            raise self.unexpected("an operator, 'for' or the end")
        self.place = stop
        return relation, tuple(bindings), conditions

    def _bindings(self, names: dict[str, Expr]) -> list[Binding]:
        tokens, bindings = self.separated(self.name), []
        self.expect("in")
        kind, low, high, low_open, high_open = self._domain()
        for token in tokens:
            if token.text in names:
                raise token.error(f"{token.text} is bound twice")
            if len(names) >= limits.VARIABLES:
                raise token.error(f"more variables than the limit of {limits.VARIABLES}")
            x = self.new_index(token.text, kind)
            names[token.text] = x
            bindings.append(Binding(x, low, high, low_open, high_open))
        return bindings

    def _domain(self) -> tuple[Kind, Expr | None, Expr | None, bool, bool]:
        first = self.next
        if is_name(first.text) and self.peek() in (",", "if", ""):
            if first.text not in SETS:
                cure = "0..oo or 1..oo" if first.text == "N" else "R, Z, C, [a, b] or a..b"
                raise first.error(f"unknown set {first.text}; write {cure}")
            return cast(Kind, self.take().text), None, None, False, False
        is_interval = first.text == "[" or (
            first.text == "(" and self.tokens[find(self.tokens, [","], self.place + 1)].text == ","
        )
        self.place += is_interval
        low = self.end(MINUS_OO)
        self.expect("," if is_interval else "..")
        high = self.end(OO)
        closer = self.expect("]", ")").text if is_interval else "]"
        return (
            "R" if is_interval else "Z",
            None if is_infinite(low) else low,
            None if is_infinite(high) else high,
            is_interval and first.text == "(" and not is_infinite(low),
            closer == ")" and not is_infinite(high),
        )


def declaration(tokens: Sequence[Token]) -> Declaration:
    """Read the head of a declaration. Its body is read where it is used."""
    cursor = Cursor(tokens)
    keyword = cursor.expect("let", "unknown", "suppose").text
    if keyword == "suppose":
        cursor.place = find(tokens, [":"])
        label = "".join(token.text for token in tokens[1 : cursor.place])
        cursor.expect(":")
        return Supposition(label, tokens[cursor.place :])
    name = cursor.name()
    if keyword == "unknown":
        return _unknown(name, cursor)
    if not cursor.accept("("):
        cursor.expect("=")
        return Definition(name, (), tokens[cursor.place :])
    if not is_name(cursor.next.text) or cursor.peek() in ("+", "-"):
        return _equation(name, cursor)
    parameters = tuple(token.text for token in cursor.separated(cursor.name))
    if len(set(parameters)) < len(parameters):
        raise name.error(f"two parameters of {name.text} have the same name")
    cursor.expect(")")
    cursor.expect("=")
    return Definition(name, parameters, tokens[cursor.place :])


def _unknown(name: Token, cursor: Cursor) -> Unknown:
    cursor.expect("(")
    sets = cursor.separated(lambda: cast(Kind, cursor.expect(*SETS).text))
    cursor.expect(")")
    cursor.expect(":")
    kind = cast(Kind, cursor.expect(*SETS).text)
    cursor.expect("")
    return Unknown(name, tuple(sets), kind)


def _equation(name: Token, cursor: Cursor) -> Equation:
    index = cursor.take().text if is_name(cursor.next.text) else ""
    sign = cursor.take().text if cursor.next.text in ("+", "-") else "+"
    digits = cursor.next.text
    if not (digits.isascii() and digits.isdigit() and len(digits) < 10):
        raise cursor.unexpected("a whole number, as in s(0) or s(k + 1)")
    cursor.take()
    if cursor.next.text == ",":
        raise cursor.next.error("a sequence has one argument; leave its parameters free")
    cursor.expect(")")
    cursor.expect("=")
    return Equation(name, index, int(sign + digits), cursor.tokens[cursor.place :])
