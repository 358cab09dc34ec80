"""Which names in a run of tokens are indices, and which are free."""

from __future__ import annotations

from collections.abc import Sequence

from verify.language.tokens import Token, find, is_name

_BINDERS = ("sum", "prod", "integral", "integrate", "diff")


def indices(tokens: Sequence[Token]) -> list[tuple[int, int]]:
    """For each sum, product, integral or derivative at a point: its place, and its index's."""
    found = []
    for k, token in enumerate(tokens[:-1]):
        if token.text in _BINDERS and tokens[k + 1].text == "(":
            comma = find(tokens, [","], k + 2)
            after = [token.text for token in tokens[comma : comma + 3]]
            if len(after) == 3 and after[0] == "," and (token.text != "diff" or after[2] == "="):
                found.append((k, comma + 1))
    return found


def free_names(tokens: Sequence[Token], *, calls: bool = True) -> list[Token]:
    """The names that are no index, with or without those that are called."""
    bound = {
        k
        for start, index in indices(tokens)
        for k in range(start, index + 1)
        if tokens[k].text == tokens[index].text
    }
    return [
        token
        for k, token in enumerate(tokens)
        if is_name(token.text)
        and k not in bound
        and (calls or k + 1 == len(tokens) or tokens[k + 1].text not in ("(", "'"))
    ]
