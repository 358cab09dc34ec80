"""Statements near a given one: its links, its integer reading, its marked constant set free."""

from __future__ import annotations

from verify.errors import ClaimError
from verify.language.expr import Expr, num, var
from verify.language.grammar import StatementReader
from verify.language.notation import chains
from verify.language.notation.domains import Domain, Tokens
from verify.language.notation.reading import Draft, draft
from verify.language.parser import read_statement, read_term, scope_of
from verify.language.printer import show
from verify.language.statement import Binding, Statement
from verify.language.tokens import Source, Token, find, spell, suggestion, tokenize

INTEGER_LETTERS = frozenset("jklmnN")


def links(statement: Statement) -> list[Statement]:
    """Each link of a chain, on the same domain; none, if the relation is not one chain."""
    parts = _parts(statement)
    return [_restated(statement, link, parts.domain) for link in chains.links(parts.head)]


def ends(statement: Statement) -> Statement | None:
    """What a chain of two or more links says of its first and last sides, if anything."""
    parts = _parts(statement)
    head = chains.ends(parts.head) if len(chains.links(parts.head)) > 1 else None
    return _restated(statement, head, parts.domain) if head else None


def _parts(statement: Statement) -> Draft:
    return draft(tokenize(Source(statement.text)), scope_of(statement))


def _restated(statement: Statement, head: Tokens, domain: Domain) -> Statement:
    return read_statement(spell([*head, *domain.tokens()]), statement.context)


def integer_reading(statement: Statement) -> Statement | None:
    """The statement with its real variables j to n and N as integers, if it has any."""
    doubtful = {
        binding.var.name: binding
        for binding in statement.bindings
        if binding.var.kind == "R" and binding.var.name in INTEGER_LETTERS
    }
    if not doubtful:
        return None
    parts = _parts(statement)
    bindings = [
        (name, _integers(doubtful[name.text], members) if name.text in doubtful else members)
        for name, members in parts.domain.bindings
    ]
    try:
        return _restated(statement, parts.head, Domain(bindings, parts.domain.conditions))
    except ClaimError:  # It differentiates in that letter, say.
        return None


def _integers(binding: Binding, members: Tokens) -> Tokens:
    if len(members) == 1:
        return members[0].spelt("Z")
    comma = find(members, [","], 1)
    low, high = spell(members[1:comma]), spell(members[comma + 1 : -1])
    if binding.low and binding.low_open:
        exact = binding.low.exact
        low = f"floor({low}) + 1" if exact is None else show(num(exact.floor() + 1))
    if binding.high and binding.high_open:
        exact = binding.high.exact
        high = f"ceil({high}) - 1" if exact is None else show(num(exact.ceil() - 1))
    return tokenize(Source(f"{low}..{high}"))[:-1]


def require_constant(statement: Statement, name: Token) -> None:
    """A marked constant is given by a `let`, is real, and depends on no variable."""
    scope = scope_of(statement)
    constants = [text for text, let in scope.definitions.items() if not let.parameters]
    if name.text not in constants:
        cure = suggestion(name.text, constants) or f"; write 'let {name.text} = ...' and use it"
        raise name.error(f"{name} is not a constant of this claim{cure}")
    if StatementReader([name, *name.spelt("")], scope).term().kind == "C":
        raise name.error("a best constant is real")


def free_constant(statement: Statement, name: str) -> tuple[Statement, Expr, Expr]:
    """The statement with a marked constant as its first variable; that variable; its value."""
    value = read_term(name, {}, statement.context)
    parts = _parts(statement)
    domain = Domain([(parts.end.spelt(name)[0], parts.end.spelt("R"))]) + parts.domain
    context = [line for line in statement.context if not line.startswith(f"let {name} =")]
    return read_statement(spell([*parts.head, *domain.tokens()]), context), var(name), value


def with_constant(statement: Statement, name: str, value: Expr) -> Statement:
    """The statement with another value for its marked constant."""
    let = f"let {name} ="
    context = [f"{let} {show(value)}" if s.startswith(let) else s for s in statement.context]
    return read_statement(statement.text, context)
