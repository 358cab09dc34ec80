"""The links of a chain that its author marks as assumed."""

from __future__ import annotations

from verify.language.claims.layout import Field


def assumed_links(fields: list[Field], count: int) -> dict[int, str]:
    """Read `assumed: 1, 3 Markov's inequality`: the reason for each link, counted from 1."""
    reasons: dict[int, str] = {}
    numbers = {str(k): k for k in range(1, count + 1)}
    for field in fields:
        words = field.words() or [field.word]
        listed = next((k for k, word in enumerate(words) if word.text not in numbers), len(words))
        rest = words[listed:]
        if not listed or (rest and rest[0].text.isdigit()):
            raise rest[0].error(f"expected the number of a link, from 1 to {count}")
        reason = Field(field.word, rest[0].at, field.stop).line() if rest else ""
        reasons |= {numbers[word.text]: reason for word in words[:listed]}
    return reasons
