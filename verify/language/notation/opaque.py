"""Opaque terms: a norm, a probability or an expectation, which stands as a named scalar."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from typing import TypeAlias

from verify.language.notation.binding import indices
from verify.language.notation.symbols import base_name
from verify.language.tokens import KEYWORDS, Token, find, is_latex, outermost

Opaque: TypeAlias = Mapping[tuple[str, ...], Token]  # The name that stands for a run of tokens.


_BARS = ("|", r"\|", r"\lvert", r"\rvert", r"\langle", r"\rangle")


def named(tokens: Sequence[Token], opaque: Opaque, mark: str = "") -> list[Token]:
    """The tokens with each opaque term as its name, after `mark`. The longest term wins."""
    runs: dict[str, list[tuple[str, ...]]] = {}
    for run in sorted(filter(None, opaque), key=len, reverse=True):
        runs.setdefault(run[0], []).append(run)
    texts = tuple(token.text for token in tokens)
    out, k = [], 0
    while k < len(tokens):
        run = next((r for r in runs.get(texts[k], ()) if texts[k : k + len(r)] == r), ())
        if run:
            _require_whole(tokens[k : k + len(run)], "".join(texts[k + len(run) :][:1]))
        out += tokens[k].spelt(mark + opaque[run].text) if run else [tokens[k]]
        k += len(run) or 1
    return out


def _require_whole(run: Sequence[Token], after: str) -> None:
    """The run must be one operand where it stands: `E X` is not a part of `E X^2`."""
    first, last = run[0], run[-1]
    bars = [k for k, token in enumerate(run) if token.text in _BARS]
    for k in outermost(run):
        is_script = k and run[k - 1].text in ("^", "_")
        if (
            run[k].text in (*"+-*/", r"\cdot")
            and not is_script
            and not (bars and bars[0] < k < bars[-1])
        ):
            raise first.error("an opaque term is one operand; name the parts of this one")
    is_closed = first.text in (*_BARS, "(") or (
        last.text == ")" and first.text.isalpha() and first.text != "E"
    )
    grows = after in ("^", "**", "!") or (
        last.text.lstrip("\\").isalpha()
        and (after == "(" or after.isalpha())
        and after not in KEYWORDS
    )
    if len(run) > 1 and (after in ("_", "'") or (grows and not is_closed)):
        raise first.error(
            "what follows may belong to this opaque term; put brackets round the term"
        )


def require_scalars(tokens: Sequence[Token], opaque: Opaque) -> None:
    """A term that varies with an index or a parameter is not one number."""
    inside = {name.text: _letters(run) for run, name in opaque.items()}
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


def _letters(run: tuple[str, ...]) -> set[str]:
    if not is_latex(run[0]):
        return set(map(base_name, run))
    return {a or b for a, b in re.findall(r"\\(?:var)?([A-Za-z]+)|([A-Za-z])", run[0])}
