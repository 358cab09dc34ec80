"""A proof in words, from the notes that tactics leave on its steps."""

from __future__ import annotations

from collections.abc import Mapping

from verify.kernel import logic
from verify.kernel.proof import Proof
from verify.kernel.theorem import Theorem
from verify.language.expr import ONE, Expr, node, num, rebuild, walk
from verify.language.logic import negation
from verify.language.printer import show
from verify.search.steps import CASES

MAX_LINES = 60
MAX_SIZE = 120  # Nodes in a term that is still written out.

Line = tuple[int, str]


def outline(theorem: Theorem, names: Mapping[Expr, str] | None = None) -> list[Line]:
    """Lines with their depths. A line's own proof stands under it, one level deeper.

    `names` gives the id of each lemma that may be cited.
    """
    *domain, relation = theorem.proofs
    seen: set[Proof] = set()
    lines = [(0, "Every term is defined on the whole domain.")] if domain else []
    for proof in domain:
        lines += _lines(proof, 1, seen, names or {})
    reason = "algebra" if relation.goal.claim.op == "==" else "the signs and ranges of its terms"
    evident = [(0, f"The relation follows from {reason}.")]
    lines += _lines(relation, 0, seen, names or {}) or evident
    deepest = max(depth for depth, _ in lines)
    while deepest > 0 and len(lines) > MAX_LINES:  # The finest details go first.
        lines = [line for line in lines if line[0] < deepest]
        deepest -= 1
    if len(lines) > MAX_LINES:
        lines[MAX_LINES:] = [(0, f"The certificate holds {len(lines) - MAX_LINES} further steps.")]
    return lines


def _lines(root: Proof, depth: int, seen: set[Proof], names: Mapping[Expr, str]) -> list[Line]:
    lines: list[Line] = []
    proof: Proof | None = root
    while proof and proof not in seen and proof.note != ("",):  # That note: too well known.
        seen.add(proof)
        if proof.note and proof.note[0] != CASES:
            lines += [line for line in [(depth, _sentence(proof, names))] if line not in lines[-1:]]
        if proof.step.rule in (logic.cases, logic.branch) and proof.note:
            return lines + _cases(proof, depth, seen, names)
        for part in proof.parts[:-1]:
            lines += _lines(part, depth + bool(proof.note), seen, names)
        proof = proof.parts[-1] if proof.parts else None
    return lines


def _cases(proof: Proof, depth: int, seen: set[Proof], names: Mapping[Expr, str]) -> list[Line]:
    (formula,) = proof.step.arguments
    cases = formula.args if proof.step.rule is logic.branch else (formula, negation(formula))
    lines = []
    for case, part in zip(cases, proof.parts[-len(cases) :], strict=True):
        inner = _lines(part, depth + 1, seen, names)
        lines += [(depth, f"If {_written(case)}" + (":" if inner else ", it is evident.")), *inner]
    return lines


def _sentence(proof: Proof, names: Mapping[Expr, str]) -> str:
    words, *values = proof.note
    text = str(words).format(*map(_written, values)).rstrip(".")
    if proof.step.rule is logic.use and (lemma := proof.step.arguments[0]) in names:
        text = text.replace("We have", "By a lemma,", 1).replace("a lemma", names[lemma], 1)
    return (text[:1].upper() + text[1:] if words[:1] != "{" else text) + "."


def _written(value: object) -> object:
    if isinstance(value, list | tuple):
        return ", ".join(str(_written(item)) for item in value)
    if not isinstance(value, Expr):
        return value
    if value.size > MAX_SIZE:
        return "a long inequality" if value.kind == "B" else "a long expression"
    done: dict[Expr, Expr] = {}
    for part in walk(value, closed=()):
        done[part] = _neater(rebuild(part, [done[arg] for arg in part.args]))
    return show(done[value])


def _neater(e: Expr) -> Expr:
    """What a person would write for a node that a tactic has built."""
    a, b = e.args[0] if e.args else e, e.args[-1] if e.args else e
    if e.op == "complex":
        return a
    if e.op == "neg":
        return -a
    if e.op in ("+", "-") and (opposite := _unsigned(b)):
        return node("-" if e.op == "+" else "+", a, opposite)
    if e.op != "*":
        return e
    if opposite := _unsigned(b):
        return -_neater(node("*", a, opposite))
    if ONE in e.args:
        return a * b
    if b.op == "*" or (b.op == "/" and a.free):
        return node(b.op, _neater(node("*", a, b.args[0])), b.args[1])
    if a.op == "num" and a.exact is not None and a.exact.q > 1 and b.exact is None:
        return num(a.exact.p) * b / num(a.exact.q) if 10**6 % a.exact.q or a.exact.q < 10 else e
    return e


def _unsigned(e: Expr) -> Expr | None:
    """The opposite of a term that is written with a minus sign."""
    return -e if e.op == "neg" or (e.op == "num" and e.exact is not None and e.exact < 0) else None
