"""From text to statements, terms and formulas."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import lru_cache

from verify.language.declarations import Declaration, Scope
from verify.language.expr import TRUE, Expr
from verify.language.grammar import StatementReader, declaration
from verify.language.logic import plain
from verify.language.statement import Statement
from verify.language.tokens import Source, Token, spell, tokenize


def read_statement(text: str, context: Sequence[str] = ()) -> Statement:
    """Read a statement, under declarations such as `let f(x) = x^2`."""
    tokens = tokenize(Source(text))
    statement = StatementReader(tokens, read_scope(context)).statement()
    return replace(statement, text=spell(tokens), context=tuple(context))


def read_range(text: str, context: Sequence[str] = ()) -> tuple[Expr, Statement]:
    """Read `TERM for ... if ...`: the term, and its domain as a statement that says nothing."""
    tokens = tokenize(Source(text))
    reader = StatementReader(tokens, read_scope(context))
    read = reader.statement(reader.term)
    return read.relation, replace(read, relation=TRUE, text=spell(tokens), context=tuple(context))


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


def read_scope(context: Iterable[str]) -> Scope:
    scope = Scope()
    for line in context:
        scope.add(_declaration(line))
    return scope


@lru_cache(maxsize=1024)
def _declaration(line: str) -> Declaration:
    return declaration(_tokens(line))


@lru_cache(maxsize=1024)
def _tokens(text: str) -> Sequence[Token]:
    return tokenize(Source(text))


def _reader(text: str, names: Mapping[str, Expr], context: Sequence[str]) -> StatementReader:
    reader = StatementReader(_tokens(text), read_scope(context))
    reader.variables.update(names)
    return reader
