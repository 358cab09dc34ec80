"""Proofs as plain JSON data, and back through the rules.

`terms` lists each expression once, after its arguments, as `[op, name, kind, *arguments]` or a
rational in a string. `steps` lists each step once, after its parts, as `[rule, arguments, parts]`.
Both are referred to by position; among a rule's arguments a term is `{"term": position}`.
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import Any

from flint import fmpq

from verify.arithmetic.table import FUNCTIONS
from verify.errors import Rejected
from verify.kernel.goal import Goal
from verify.kernel.proof import Proof, Step, require, step
from verify.kernel.rules import RULES
from verify.language.expr import (
    EULER,
    OO,
    PI,
    UNDEFINED,
    E,
    Expr,
    I,
    apply,
    node,
    num,
    var,
    walk,
)

_CONSTANTS = {c.name: c for c in (PI, E, EULER, I, OO, UNDEFINED)}
_RATIONAL = re.compile(r"-?[0-9]+(/[1-9][0-9]*)?")

# The arguments of each operation: a Formula, a Number, a Real, or an integer or real variable.
_SHAPES = {
    **dict.fromkeys(["+", "-", "*", "/", "^", "==", "!="], "NN"),
    **dict.fromkeys(["neg", "complex", "real", "converges"], "N"),
    **dict.fromkeys(["<", "<="], "RR"),
    **dict.fromkeys(["and", "or"], "F*"),
    **dict.fromkeys(["sum", "prod"], "NzRR"),
    "if": "FNN",
    "integral": "NrRR",
    "diff": "RrR",
    "forall": "FF[zrc]*",
    "apply": "N*",
}
_LETTERS = {"F": "F", "N": "[RCzrc]", "R": "[Rzr]"}


def write(proofs: Sequence[Proof]) -> dict[str, Any]:
    terms: dict[Expr, int] = {}

    def plain(value: Any) -> Any:
        if isinstance(value, Expr):
            for e in walk(value, skip=terms, closed=()):
                terms[e] = len(terms)
            return {"term": terms[value]}
        if hasattr(value, "recorded"):
            return plain(value.recorded())
        return [plain(item) for item in value] if isinstance(value, list | tuple) else value

    position: dict[Proof, int] = {}
    steps: list[Any] = []
    stack = list(proofs)
    while stack:
        if waiting := [part for part in stack[-1].parts if part not in position]:
            stack += waiting
        elif (proof := stack.pop()) not in position:
            position[proof] = len(steps)
            parts = [position[part] for part in proof.parts]
            steps.append([proof.step.rule.__name__, plain(proof.step.arguments), parts])
    rows = [
        str(e.exact) if e.op == "num" else [e.op, e.name, e.kind, *(terms[a] for a in e.args)]
        for e in terms
    ]
    return {"terms": rows, "steps": steps, "roots": [position[proof] for proof in proofs]}


def read(goals: Sequence[Goal], data: dict[str, Any]) -> tuple[Proof, ...]:
    """Replay untrusted data. Malformed data may raise anything; it never gives a false proof."""
    terms: list[Expr] = []
    for row in data["terms"]:
        terms.append(_term(row, terms))

    def argument(value: Any) -> Any:
        if isinstance(value, dict):
            return terms[value["term"]]
        return [argument(item) for item in value] if isinstance(value, list) else value

    require(len(data["roots"]) == len(goals), "a goal of the statement is left without proof")
    roots = list(zip(goals, data["roots"], strict=True))
    begun: dict[tuple[Goal, int], Step] = {}
    done: dict[tuple[Goal, int], Proof] = {}
    stack = roots[::-1]
    while stack:
        goal, n = task = stack[-1]
        rule, arguments, parts = data["steps"][n]
        require(rule in RULES, f"there is no rule {rule!r}")
        require(all(0 <= part < n for part in parts), "a step rests on a later one")
        if task not in begun:
            try:
                begun[task] = step(goal, RULES[rule], *map(argument, arguments))
            except Rejected as error:
                raise Rejected(f"step {n} ({rule}): {error}") from error
        subgoals = begun[task].subgoals
        require(len(subgoals) == len(parts), f"step {n} ({rule}): a subgoal is left without proof")
        tasks = list(zip(subgoals, parts, strict=True))
        if waiting := [t for t in tasks if t not in done]:
            stack += waiting[::-1]
        else:
            done[stack.pop()] = begun[task].close(*(done[t] for t in tasks))
    return tuple(done[root] for root in roots)


def _term(row: Any, terms: list[Expr]) -> Expr:
    if isinstance(row, str):
        require(_RATIONAL.fullmatch(row), "a number is malformed")
        return num(fmpq(row))
    op, name, kind, *positions = row
    args = [terms[n] for n in positions]
    if op == "const":
        return _CONSTANTS[name]
    if op in ("var", "apply"):
        require(kind in ("Z", "R", "C") and isinstance(name, str) and name, "a name is malformed")
    if op == "var":
        return var(name, kind)
    shape = "N" * len(FUNCTIONS[op].parameters) if op in FUNCTIONS else _SHAPES[op]
    pattern = "".join(_LETTERS.get(letter, letter) for letter in shape)
    require(re.fullmatch(pattern, "".join(map(_letter, args))), f"a term in {op} is malformed")
    require(op != "forall" or len(set(args[2:])) == len(args[2:]), "a variable is bound twice")
    return apply(name, kind, *args) if op == "apply" else node(op, *args)


def _letter(e: Expr) -> str:
    return e.kind.lower() if e.op == "var" else {"B": "F", "C": "C"}.get(e.kind, "R")
