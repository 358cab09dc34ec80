"""Opaque terms: a norm, a probability or an expectation, which stands as a named scalar."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from typing import TypeAlias

from verify.language.notation.symbols import base_name
from verify.language.tokens import Token, is_latex, is_name, outermost

Opaque: TypeAlias = Mapping[tuple[str, ...], Token]  # The name that stands for a run of tokens.

_OPERATORS = ("+", "-", "*", "/", r"\cdot")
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
    texts = [token.text for token in run]
    bars = [k for k, text in enumerate(texts) if text in _BARS]
    between_bars = range(bars[0], bars[-1]) if bars else ()
    for k in outermost(run):
        if texts[k] in _OPERATORS and k not in between_bars and texts[k - 1] not in ("^", "_"):
            raise run[0].error("an opaque term is one operand; name the parts of this one")
    first, last = texts[0], texts[-1]
    is_call = last == ")" and first.isalpha() and first != "E"
    takes_power = after in ("^", "**", "!") and not (is_call or first in (*_BARS, "("))
    runs_on = last.lstrip("\\").isalpha() and last not in _BARS and (after == "(" or is_name(after))
    if len(run) > 1 and (takes_power or runs_on or after in ("_", "'")):
        raise run[0].error("what follows may belong to this opaque term; put the term in brackets")


def letters(run: tuple[str, ...]) -> set[str]:
    """The names on which an opaque term may depend."""
    if not is_latex(run[0]):
        return set(map(base_name, run))
    return {a or b for a, b in re.findall(r"\\(?:var)?([A-Za-z]+)|([A-Za-z])", run[0])}
