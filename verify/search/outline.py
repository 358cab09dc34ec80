"""A proof in words, from the notes that tactics leave on its steps."""

from __future__ import annotations

from verify.kernel.proof import Note, Proof
from verify.kernel.theorem import Theorem
from verify.language.expr import Expr
from verify.language.printer import show

MAX_LINES = 60
MAX_SIZE = 120  # Nodes in a term that is still written out.


def outline(theorem: Theorem) -> list[tuple[int, str]]:
    """Lines with their depths. A line's own proof stands under it, one level deeper."""
    *domain, relation = theorem.proofs
    lines: list[tuple[int, str]] = []
    seen: set[Proof] = set()
    if domain:
        lines.append((0, "Every term is defined on the whole domain."))
        for proof in domain:
            _describe(proof, 1, lines, seen)
    start = len(lines)
    _describe(relation, 0, lines, seen)
    if len(lines) == start:
        lines.append((0, "The relation follows from the signs and ranges of its terms."))
    deepest = max(depth for depth, _ in lines)
    while deepest > 0 and len(lines) > MAX_LINES:  # The finest details go first.
        lines = [line for line in lines if line[0] < deepest]
        deepest -= 1
    if len(lines) > MAX_LINES:
        rest = len(lines) - MAX_LINES
        lines[MAX_LINES:] = [(0, f"The certificate holds {rest} further steps.")]
    return lines


def _describe(root: Proof, depth: int, lines: list[tuple[int, str]], seen: set[Proof]) -> None:
    stack = [(root, depth)]
    while stack:
        proof, depth = stack.pop()
        if proof in seen:
            continue
        seen.add(proof)
        if proof.note == ("",):  # Too well known to explain.
            continue
        if proof.note and (depth, line := _sentence(proof.note)) not in lines[-1:]:
            lines.append((depth, line))
        forks = proof.step.rule.__name__ in ("cases", "both", "branch")
        for k, part in reversed(list(enumerate(proof.parts, 1))):
            aside = bool(proof.note) and (forks or k < len(proof.parts))
            stack.append((part, depth + aside))


def _sentence(note: Note) -> str:
    words, *values = note
    text = str(words).format(*map(_written, values)).rstrip(".")
    return (text[:1].upper() + text[1:] if words[:1] != "{" else text) + "."


def _written(value: object) -> object:
    if isinstance(value, list | tuple):
        return ", ".join(str(_written(item)) for item in value)
    if not isinstance(value, Expr):
        return value
    if value.size > MAX_SIZE:
        return "a long inequality" if value.kind == "B" else "a long expression"
    return show(value)
