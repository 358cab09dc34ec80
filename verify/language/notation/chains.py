"""The links of a chain of relations, and what they say of its two ends."""

from __future__ import annotations

from verify.language.notation.domains import Tokens, split
from verify.language.tokens import COMPARISONS


def links(chain: Tokens) -> list[Tokens]:
    """Each link of a chain; none, if the tokens are not one chain."""
    if len(split(chain, ("and", "or"))) > 1:
        return []
    parts = split(chain, COMPARISONS | {"="})
    return [[*parts[k], *parts[k + 1], *parts[k + 2]] for k in range(0, len(parts) - 2, 2)]


def ends(chain: Tokens) -> Tokens | None:
    """The relation between the first and the last side, if the links all go one way."""
    parts = split(chain, COMPARISONS | {"="})
    steps = [part[0].text for part in parts[1::2] if part[0].text not in ("=", "==")]
    if len({step[0] for step in steps}) > 1 or steps.count("!=") > 1:
        return None
    return [*parts[0], *parts[1][0].spelt(min(steps, key=len, default="==")), *parts[-1]]
