"""In a worker: the bundled audits' own code, which is their checkers and figures."""

from __future__ import annotations

import contextlib
from collections.abc import Sequence
from typing import Any

import msgspec

from verify.audit import targets
from verify.audit.exhibit import Exhibit
from verify.audit.question import Answer, Question, Record, Records
from verify.audit.reading import established, finding_result
from verify.kernel import certificate


def run(question: Question, audit: str, thorough: bool, known: Records) -> tuple[Answer, Records]:
    """Check the cached evidence; failing that, find some. Raises `Rejected` if that fails too."""
    key = f"evidence, {thorough=}"
    if key in known:
        with contextlib.suppress(Exception):  # Damaged evidence may set off anything.
            return _check(question, audit, known[key].entry["evidence"]), known
    found = targets.checkers(audit)[question.id].find(thorough)
    answer = _check(question, audit, msgspec.json.decode(msgspec.json.encode(found)))
    return answer, {**known, key: Record(answer.entries[0])}


def _check(question: Question, audit: str, evidence: Any) -> Answer:
    bundle = targets.bundle(audit)
    checker = bundle.checkers[question.id]
    premises = established(question)
    entry = certificate.checked(question.id, audit, checker, "", evidence, list(premises))
    finding = certificate.run_checker(entry, list(premises.values()), bundle)
    result = finding_result(checker.statement, finding, question.given(premises))
    code = (
        f"The check of this row in proofs/{audit.replace('-', '_')}/checkers.py, and what it calls."
    )
    return Answer(
        msgspec.structs.replace(result, checker=code), [{**entry, "verdict": finding.verdict}]
    )


def draw(audit: str, key: str, thorough: bool) -> Sequence[Exhibit]:
    return list(targets.figures(audit)[key](thorough))
