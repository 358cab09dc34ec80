"""Phrases that abbreviate a relation: `f is convex on [0, 1]`, and `A = B + O*(C)`."""

from __future__ import annotations

from collections.abc import Container, Sequence
from itertools import count

from verify.language.notation.domains import Domain, Tokens, bracketed, split
from verify.language.tokens import COMPARISONS, Source, Token, find, spell, suggestion, tokenize

# Each is its definition, for x < y, so that it asks for no derivative.
_SHAPES = {
    "increasing": "F(X) <= F(Y)",
    "decreasing": "F(X) >= F(Y)",
    "convex": "F(T*X + (1 - T)*Y) <= T*F(X) + (1 - T)*F(Y)",
    "concave": "F(T*X + (1 - T)*Y) >= T*F(X) + (1 - T)*F(Y)",
    "lipschitz": "abs(F(Y) - F(X)) <= K*(Y - X)",
}


def is_shape(head: Sequence[Token]) -> bool:
    return any(
        t.text == "is" and head[k + 1].text.isalpha() for k, t in enumerate(head[1:-1][:4], 1)
    )


def shape(head: Tokens, taken: Container[str]) -> tuple[Tokens, Domain]:
    """`f is [strictly] SHAPE on SET` as a relation, and the variables that it is about."""
    verb, on = find(head, ["is"]), find(head, ["on"])
    function, words, members = head[:verb], head[verb + 1 : on], head[on + 1 :]
    at = head[verb]
    if head[on].text != "on" or not members or not words:
        raise at.error("write, say, 'f is increasing on [0, 1]'")
    if len([token for token in function if token.text not in ("-", "'")]) != 1:
        raise at.error("one name goes before 'is'; define the function with let")
    strict = words[0].text == "strictly" and len(words) > 1
    word, constant = words[strict], words[strict + 1 :]
    adjective = word.text.lower()
    if adjective not in _SHAPES:
        cure = suggestion(adjective, _SHAPES) or f"; write one of {', '.join(_SHAPES)}"
        raise word.error(f"unknown property {word}{cure}")
    if bool(constant) != (adjective == "lipschitz") or (constant and constant[0].text != "("):
        raise word.error("write lipschitz(K) with its constant, and the others without")
    x, y, t = (at.spelt(_unused(name, taken)) for name in "xyt")
    relation = _SHAPES[adjective].replace("=", "" if strict else "=")
    bindings = [(x[0], members)]
    if spell(members) == "C" and constant and not strict:
        relation = "abs(F(X) - F(Y)) <= K*abs(X - Y)"
        bindings.append((y[0], members))
    else:
        bindings.append((y[0], _after(x, members, strict)))
    if "T" in relation:
        if bindings[1][1][0].text not in ("(", "["):
            raise members[0].error(f"{adjective} needs an interval")
        bindings.append((t[0], _filled("(0, 1)" if strict else "[0, 1]", at)))
    factor = constant[1:2] if len(constant) == 3 else constant
    return _filled(relation, at, F=function, X=x, Y=y, T=t, K=factor), Domain(bindings)


def _unused(name: str, taken: Container[str]) -> str:
    return next(n for k in count() if (n := f"{name}_{k}" if k else name) not in taken)


def _filled(template: str, at: Token, **parts: Tokens) -> Tokens:
    words = [token.text for token in tokenize(Source(template))[:-1]]
    return [token for word in words for token in parts.get(word) or at.spelt(word)]


def _after(x: Tokens, members: Tokens, strict: bool) -> Tokens:
    """The members of a set from x on, or after x."""
    at, text = members[0], spell(members)
    whole = _filled("-oo..oo", at) if text == "Z" else members
    if len(ends := split(whole, [".."])) == 3:
        return _filled("X + 1..B" if strict else "X..B", at, X=x, B=ends[2])
    interval = _filled("(-oo, oo)", at) if text == "R" else members
    comma = find(interval, [","], 1)
    if interval[comma].text != ",":
        raise at.error("expected R, an interval or a range of integers")
    return [*at.spelt("(" if strict else "["), *x, *interval[comma:]]


def error_terms(head: Tokens) -> Tokens:
    """`A = B + O*(C)`, wherever it is a clause, as `abs(A - B) <= C`."""
    parts = split(head, ("and", "or"))
    return [token for part in parts for token in _error_term(part)]


def _error_term(clause: Tokens) -> Tokens:
    marks = [k for k in range(len(clause)) if _is_mark(clause, k)]
    if not marks:
        return clause
    at, sides = clause[marks[0]], split(clause, COMPARISONS | {"="})
    misplaced = at.error("O*(C) must be added at the end of an equation, as in A = B + O*(C)")
    if len(sides) != 3 or sides[1][0].text not in ("=", "==") or marks[0] < len(sides[0]):
        raise misplaced
    start = marks[0] - (clause[marks[0] - 1].text in ("+", "-"))
    main, bounds = clause[len(sides[0]) + 1 : start], []
    if main and start == marks[0]:
        raise misplaced
    rest = split(clause[marks[0] :], ("+", "-"))
    for term in rest[::2]:
        if not _is_mark(term, 0) or find(term, (), 3) != len(term) - 1:
            raise misplaced
        bounds += [*at.spelt("+"), *term[3:-1]]
    subtracted = [*at.spelt("-"), *(bracketed(main) if len(main) > 1 else main)] if main else []
    return [*at.spelt("abs", "("), *sides[0], *subtracted, *at.spelt(")", "<="), *bounds[1:]]


def _is_mark(tokens: Tokens, k: int) -> bool:
    return tokens[k].text == "O" and [t.text for t in tokens[k + 1 : k + 3]] == ["*", "("]
