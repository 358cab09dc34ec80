"""Opaque terms: a norm, a probability or an expectation, which stands as a named scalar."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TypeAlias

from verify.language.notation.domains import indices
from verify.language.tokens import Token, find

Opaque: TypeAlias = Mapping[tuple[str, ...], Token]  # The name that stands for a run of tokens.


def pattern(tokens: Sequence[Token]) -> tuple[str, ...]:
    """The run of tokens, typed or LaTeX, by which a term is recognised."""
    if len(tokens) == 1 and tokens[0].text.startswith("$"):
        from verify.language.latex.lexer import lex

        tokens = lex(tokens[0])
    return tuple(token.text for token in tokens)


def named(tokens: Sequence[Token], opaque: Opaque, mark: str = "") -> list[Token]:
    """The tokens with each opaque term as its name, after `mark`. The longest term wins."""
    runs = sorted(opaque, key=len, reverse=True)
    texts = tuple(token.text for token in tokens)
    out, k = [], 0
    while k < len(tokens):
        run = next((run for run in runs if texts[k : k + len(run)] == run), None)
        out += tokens[k].spelt(mark + opaque[run].text) if run else [tokens[k]]
        k += len(run) if run else 1
    return out


def require_scalars(tokens: Sequence[Token], opaque: Opaque) -> None:
    """A term that varies with an index or a parameter is not one number."""
    inside = {name.text: {text.lstrip("\\") for text in run} for run, name in opaque.items()}
    scopes = [(tokens[start:index], tokens[index].text) for start, index in indices(tokens)]
    if tokens[0].text == "let":
        head = next((k for k, token in enumerate(tokens) if token.text == "="), 0)
        scopes += [(tokens[head:], parameter.text) for parameter in tokens[3 : head - 1 : 2]]
    for body, index in scopes:
        for token in body:
            if index in inside.get(token.text, ()):
                raise token.error(f"this opaque term is one number; it cannot vary with {index}")
    for k, token in enumerate(tokens):
        if token.text == "diff" and any(
            t.text in inside for t in tokens[k : find(tokens, (), k + 2)]
        ):
            raise token.error("an opaque term cannot be differentiated")
