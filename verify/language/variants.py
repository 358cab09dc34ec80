"""Statements near a given one: its links, its instances, its integer reading, another constant."""

from __future__ import annotations

from collections.abc import Mapping

from verify.errors import ClaimError
from verify.language.expr import Expr, num, var
from verify.language.grammar import StatementReader
from verify.language.notation import chains
from verify.language.notation.domains import Domain, Tokens, split
from verify.language.notation.reading import Draft, draft
from verify.language.parser import read_statement, read_term, scope_of
from verify.language.printer import show
from verify.language.statement import Binding, Statement
from verify.language.terms import CONSTANTS, as_complex
from verify.language.tokens import Source, Token, spell, suggestion, tokenize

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
    low, high = _ends(members)
    if binding.low and binding.low_open:
        exact = binding.low.exact
        low = f"floor({low}) + 1" if exact is None else show(num(exact.floor() + 1))
    if binding.high and binding.high_open:
        exact = binding.high.exact
        high = f"ceil({high}) - 1" if exact is None else show(num(exact.ceil() - 1))
    return _tokens(f"{low}..{high}")


def instance(statement: Statement, point: Mapping[Expr, Expr]) -> Statement:
    """The statement with some variables given closed values. Their ranges become conditions."""
    parts, scope = _parts(statement), scope_of(statement)
    differentiates = any("diff(" in text for text in (statement.text, *statement.context))
    domain, lets = Domain(), []
    for (name, members), binding in zip(parts.domain.bindings, statement.bindings, strict=True):
        x = binding.var
        if x not in point:
            domain.bindings.append((name, members))
        elif differentiates or x.name in scope or x.name in CONSTANTS:  # A `let` would differ.
            domain += Domain([(name, members)], [_tokens(f"{x.name} == {show(point[x])}")])
        else:
            lets.append(
                f"let {x.name} = {show(as_complex(point[x]) if x.kind == 'C' else point[x])}"
            )
            domain.conditions += _bounds(binding, members)
    domain.conditions += parts.domain.conditions
    return read_statement(spell([*parts.head, *domain.tokens()]), [*lets, *statement.context])


def _ends(members: Tokens) -> tuple[str, str]:
    """The ends of an interval or of a range of integers, as they are written."""
    parts = split(members, [".."])
    low, _, high = parts if len(parts) == 3 else split(members[1:-1], [","])
    return spell(low), spell(high)


def _bounds(binding: Binding, members: Tokens) -> list[Tokens]:
    if not (binding.low or binding.high):
        return []
    low, high = _ends(members)
    before = f"{low} {'<' if binding.low_open else '<='}" if binding.low else ""
    after = f"{'<' if binding.high_open else '<='} {high}" if binding.high else ""
    return [_tokens(f"{before} {binding.var.name} {after}")]


def _tokens(text: str) -> Tokens:
    return tokenize(Source(text))[:-1]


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
