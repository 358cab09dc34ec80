"""In a worker: the infimum and supremum of a term."""

from __future__ import annotations

import time
from collections.abc import Sequence

from verify.audit.result import Bounds, Extremum
from verify.kernel import certificate
from verify.language.parser import read_range
from verify.search.questions.bound import bound


def enclose(text: str, context: Sequence[str], digits: int, seconds: float) -> Bounds:
    start = time.perf_counter()
    term, domain = read_range(text, context)
    found = bound(term, domain, digits=digits, seconds=seconds)
    ends = {"inf": found.inf, "sup": found.sup}
    entries = [certificate.proved(name, end.theorem) for name, end in ends.items() if end.theorem]
    least, greatest = (Extremum(e.point, e.attained, e.sharp, e.note) for e in ends.values())
    return Bounds(
        statement=domain.text,
        inf=(found.inf.low, found.inf.high),
        sup=(found.sup.low, found.sup.high),
        seconds=round(time.perf_counter() - start, 4),
        at_inf=least,
        at_sup=greatest,
        timed_out=found.timed_out,
        certificate=certificate.certificate(entries) if entries else None,
    )
