"""From text to statements, terms and formulas."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import lru_cache

from verify.language.declarations import Declaration, Scope, Supposition
from verify.language.expr import TRUE, Expr
from verify.language.grammar import StatementReader, declaration
from verify.language.logic import plain
from verify.language.notation.reading import base_declaration, base_statement, base_term, symbols
from verify.language.statement import Statement
from verify.language.tokens import Source, Token, spell, tokenize


def read_statement(text: str, context: Sequence[str] = (), *, preamble: str = "") -> Statement:
    """Read a statement, under declarations such as `let f(x) = x^2` and a LaTeX preamble.

    >>> read_statement("|sin(x)| ≤ 2x for x > 0").text
    'abs(sin(x)) <= 2*x for x in (0, oo)'
    """
    scope, lines = _context(tuple(context))
    tokens = base_statement(tokenize(Source(text)), scope, preamble)
    return replace(StatementReader(tokens, scope).statement(), text=spell(tokens), context=lines)


def read_range(text: str, context: Sequence[str] = ()) -> tuple[Expr, Statement]:
    """Read `TERM for ... if ...`: the term, and its domain as a statement that says nothing."""
    scope, lines = _context(tuple(context))
    tokens = base_statement(tokenize(Source(text)), scope)
    reader = StatementReader(tokens, scope)
    read = reader.statement(reader.term)
    return read.relation, replace(read, relation=TRUE, text=spell(tokens), context=lines)


def read_typed_term(text: str, names: Mapping[str, Expr]) -> Expr:
    """Read a term that a person typed, in any notation."""
    tokens = base_term(symbols(_tokens(text), Scope()), names, Scope())
    return read_term(spell(tokens), names)


def read_term(text: str, names: Mapping[str, Expr], context: Sequence[str] = ()) -> Expr:
    """Read a term in the base syntax, in which each of the names stands for its expression."""
    reader = _reader(text, names, context)
    term = reader.small(reader.term())
    reader.expect("")
    return term


def read_formula(text: str, names: Mapping[str, Expr], context: Sequence[str] = ()) -> Expr:
    """Read a formula as `read_term` would, with its chains written out. No text is true."""
    reader = _reader(text, names, context)
    formula = plain(reader.formula()) if reader.next.text else TRUE
    reader.expect("")
    return formula


def read_folded(statement: Statement) -> Statement:
    """The statement as its text shows it, with each definition left as a call. For display only."""
    return StatementReader(_tokens(statement.text), scope_of(statement), expand=False).statement()


def scope_of(statement: Statement) -> Scope:
    return _context(statement.context)[0]


@lru_cache(maxsize=256)
def _context(lines: tuple[str, ...]) -> tuple[Scope, tuple[str, ...]]:
    """The scope that some declarations make, and their text in the base syntax."""
    scope, understood = Scope(), []
    for line in lines:
        tokens = base_declaration(symbols(_tokens(line), scope), scope)
        scope.add(declared := declaration(tokens))
        understood.append(spell_declaration(declared, tokens))
    return scope, tuple(understood)


def spell_declaration(declared: Declaration, tokens: Sequence[Token]) -> str:
    if isinstance(declared, Supposition):
        return f"suppose {declared.id}: {spell(declared.body)}"
    return f"{tokens[0].text} {spell(tokens[1:])}"


@lru_cache(maxsize=1024)
def _tokens(text: str) -> Sequence[Token]:
    return tokenize(Source(text))


def _reader(text: str, names: Mapping[str, Expr], context: Sequence[str]) -> StatementReader:
    reader = StatementReader(_tokens(text), _context(tuple(context))[0])
    reader.variables.update(names)
    return reader
