"""Finding the terms of a goal at which a universal formula says something."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from itertools import islice

from verify.language.expr import Expr, walk

FIELD = frozenset({"+", "-", "*", "/", "neg", "num"})


Images = Mapping[Expr, Expr]


def matches(formula: Expr, terms: Sequence[Expr]) -> Iterator[Images]:
    """Values for a universal formula's variables under which its largest subterms occur."""
    _, body, *bound = formula.args
    free = set(bound)
    sides = [e for e in walk(body) if e.kind != "B" and e.args and e.free & free]
    patterns = sorted(sides, key=lambda e: (-len(e.free & free), -e.size))
    patterns = [p for p in patterns if p.op not in FIELD or p.size >= 7][:12]
    namesakes = {x: t for x in bound for t in terms if t.op == "var" and t.name == x.name}
    seen: set[tuple[Expr, ...]] = set()

    def extend(images: dict[Expr, Expr], depth: int) -> Iterator[dict[Expr, Expr]]:
        if len(images) == len(bound):
            yield images
            return
        for pattern in patterns if depth < 4 else ():
            if not pattern.free & free <= images.keys():
                for term in terms:
                    if term.op == pattern.op and (
                        more := _match(pattern, term, dict(images), free)
                    ):
                        yield from extend(more, depth + 1)
        if len(whole := namesakes | images) == len(bound):
            yield whole

    first = [namesakes] if len(namesakes) == len(bound) else []
    for images in (*first, *islice(extend({}, 0), 200)):
        if (key := tuple(images[x] for x in bound)) not in seen:
            seen.add(key)
            yield images


def _match(
    pattern: Expr, term: Expr, images: dict[Expr, Expr], free: set[Expr]
) -> dict[Expr, Expr] | None:
    pairs, seen = [(pattern, term)], set()
    while pairs:
        p, t = pair = pairs.pop()
        if pair in seen:
            continue
        seen.add(pair)
        if p in free:
            if t.kind == "B" or images.setdefault(p, t) is not t:
                return None
        elif p.free.isdisjoint(free):
            if p is not t:
                return None
        elif (p.op, p.name, len(p.args)) == (t.op, t.name, len(t.args)):
            pairs += zip(p.args, t.args, strict=True)
        else:
            return None
    return images
