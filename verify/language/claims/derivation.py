"""A chain with assumed links, as one row for each link and one for its two ends."""

from __future__ import annotations

from dataclasses import dataclass

from verify.language.claims.layout import Field
from verify.language.notation.domains import Tokens, split
from verify.language.tokens import COMPARISONS, Token


@dataclass(frozen=True)
class Link:
    tokens: Tokens
    reason: str | None  # Why the link is assumed; None if it is to be checked.


def links_and_ends(chain: Tokens, assumed: list[Field]) -> tuple[list[Link], Tokens]:
    """The links, of which `assumed: NUMBER reason` marks some, and what they add up to."""
    parts = split(chain, COMPARISONS | {"="})
    if len(parts) < 5 or len(split(chain, ("and", "or"))) > 1:
        raise assumed[0].word.error("only a chain of two or more links can have assumed ones")
    reasons = {}
    numbers = [str(k) for k in range(1, len(parts) // 2 + 1)]
    for field in assumed:
        words = field.words() or [field.word]
        count = next((k for k, w in enumerate(words) if w.text not in numbers), len(words))
        if count == 0 or (count < len(words) and words[count].text.isdigit()):
            raise words[count].error(f"expected the number of a link, from 1 to {numbers[-1]}")
        rest = words[count].at if count < len(words) else field.stop
        reason = Field(field.word, rest, field.stop).line()
        reasons |= {word.text: reason for word in words[:count]}
    links = [
        Link([token for part in parts[2 * k : 2 * k + 3] for token in part], reasons.get(number))
        for k, number in enumerate(numbers)
    ]
    return links, [*parts[0], *_overall([part[0] for part in parts[1::2]]), *parts[-1]]


def _overall(relations: list[Token]) -> Tokens:
    """The relation between the ends of a chain."""
    steps = [relation for relation in relations if relation.text not in ("=", "==")]
    for step in steps:
        if step.text[0] != steps[0].text[0] or (step.text == "!=" and len(steps) > 1):
            raise step.error("the links go different ways, so nothing follows for the two ends")
    return relations[0].spelt(min((step.text for step in steps), key=len, default="=="))
