"""Results as JSON."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import msgspec
from msgspec.structs import replace

from verify.audit.files import SIGNATURE, read_json
from verify.audit.result import Bounds, Report, Result
from verify.errors import ClaimError

FORMAT = 1


def result_json(result: Result | Bounds) -> bytes:
    fields = msgspec.to_builtins(replace(result, certificate=None))
    fields.pop("certificate", None)
    return _encode({"format": FORMAT, **fields})


def report_json(reports: Sequence[Report]) -> bytes:
    """One document for any number of audits, with a line for each claim so that it diffs well."""
    audits = [
        {key: getattr(report, key) for key in ("name", "title", "summary", "left_out", "sections")}
        for report in reports
    ]
    claims = b",\n".join(_encode(claim) for report in reports for claim in report.claims)
    head = _encode({"format": FORMAT, **SIGNATURE, "audits": audits})
    return head.removesuffix(b"}") + b', "claims": [\n' + claims + b"\n]}\n"


def certificate_json(certificate: dict[str, Any]) -> bytes:
    return msgspec.json.encode({**SIGNATURE, **certificate}) + b"\n"


def _encode(value: object) -> bytes:
    return msgspec.json.format(msgspec.json.encode(value), indent=0)


def read_report(path: Path) -> list[Result]:
    """The claims of a JSON report."""
    document = read_json(path)
    if not isinstance(document, dict) or "claims" not in document:
        raise ClaimError(f"{path} is not the JSON report of an audit")
    if document.get("format") != FORMAT:
        raise ClaimError(f"{path} has format {document.get('format')}; this release reads {FORMAT}")
    try:
        return msgspec.convert(document["claims"], list[Result])
    except msgspec.ValidationError as error:
        raise ClaimError(f"{path} is damaged: {error}") from None
