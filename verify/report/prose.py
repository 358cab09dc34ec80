"""The words around the claims, shared by the HTML and Markdown reports."""

from __future__ import annotations

import re
from typing import NamedTuple

from verify.audit.result import Report, Status, Verdict

MEANINGS = {
    Verdict.PROVED: "The kernel accepted a certificate for the whole domain.",
    Verdict.REFUTED: "The relation is certified false at a point.",
    Verdict.UNDEFINED: "A side is certified to have no value at a point.",
    Verdict.UNDECIDED: "Neither a proof nor a counterexample was found within the budget.",
    Verdict.SAMPLED: "Only the listed instances were certified.",
    Verdict.ASSUMED: "Cited, not checked.",
}
METHOD = (
    "A search proposes each proof or counterexample, and a small kernel checks it in exact or "
    "interval arithmetic. Intervals are rounded outward. The margin is the amount by which a "
    "relation holds. Samples and plots illustrate a claim and have no part in its verdict."
)


class Block(NamedTuple):
    """A paragraph, or an item of a list. The odd pieces are the ones that stood in backticks."""

    is_item: bool
    pieces: list[str]


def blocks(text: str) -> list[Block]:
    """An author's text: blank lines part paragraphs, and `- ` starts an item."""
    chunks = (" ".join(chunk.split()) for chunk in re.split(r"\n\s*\n|\n(?=\s*- )", text))
    return [
        Block(chunk.startswith("- "), re.split("`([^`]+)`", chunk.removeprefix("- ")))
        for chunk in chunks
        if chunk
    ]


def overview(report: Report) -> str:
    """The outcome in a few sentences, in the form of an author's text."""
    total = len(report.claims)
    sentences = [f"{total} claim{'s' * (total != 1)}: {report.tally}."]
    if report.left_out:
        sentences.append(f"This run left out {report.left_out} more.")
    for status, words in (
        (Status.UNEXPECTED, "Not as expected"),
        (Status.UNDECIDED, "Undecided"),
        (Status.BAD_INPUT, "Ill-posed"),
        (Status.INTERNAL_ERROR, "Lost to an internal error"),
    ):
        if ids := [f"`{claim.id}`" for claim in report.claims if claim.status is status]:
            more = f" and {len(ids) - 12} more" if len(ids) > 12 else ""
            sentences.append(f"{words}: {', '.join(ids[:12])}{more}.")
    return " ".join(sentences)
