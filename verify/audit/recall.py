"""In a worker: replay a cached entry in the arithmetic that the search had.

`verify check` encloses every cell of a subdivision in Arb, which can take ten times as long as
finding the subdivision did. The kernel's rule accepts batched doubles too, if a plan asks for them.
"""

from __future__ import annotations

from collections.abc import Mapping
from itertools import islice
from typing import Any

import numpy as np

from verify.calculus.survey import Survey
from verify.errors import Rejected
from verify.kernel.certificate import Entry, Established, replay_entry

FEW = 4  # So many cells are cheaper in Arb.


class _BatchedPlan:
    def __init__(self, text: str) -> None:
        self.words = iter(text.split())

    def moves(self, survey: Survey) -> list[str]:
        if len(survey.cells) > FEW:
            with np.errstate(all="ignore"):
                survey.rough()
        return list(islice(self.words, len(survey.cells)))


def recall(entry: Entry, premises: Mapping[str, Established]) -> Established:
    """What an untrusted entry establishes. Raises `Rejected` if nothing."""
    if "proof" not in entry:
        return replay_entry(entry, premises)
    try:
        proof = {**entry["proof"], "steps": [_batched(*step) for step in entry["proof"]["steps"]]}
    except (AttributeError, LookupError, TypeError) as error:
        raise Rejected("the entry is malformed") from error
    return replay_entry({**entry, "proof": proof}, premises)


def _batched(rule: str, arguments: list[Any], parts: list[int]) -> list[Any]:
    if rule == "enclose":
        arguments = [*arguments[:-1], _BatchedPlan(arguments[-1])]
    return [rule, arguments, parts]
