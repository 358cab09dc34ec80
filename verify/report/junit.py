"""An audit as JUnit XML: a test case for each claim."""

from __future__ import annotations

from xml.etree.ElementTree import Element, SubElement, indent, tostring

from verify.audit.account import headline, printable
from verify.audit.result import Report, Result, Status, Verdict

_HEAD = '<?xml version="1.0" encoding="utf-8"?>\n<!-- generator: verify -->\n'


def _outcome(claim: Result) -> str:
    """The element that marks a case as other than passed. An assumption is not a pass."""
    if claim.status in (Status.BAD_INPUT, Status.INTERNAL_ERROR):
        return "error"
    if claim.status:
        return "failure"
    return "skipped" if claim.verdict is Verdict.ASSUMED else ""


def junit(report: Report) -> str:
    outcomes = [_outcome(claim) for claim in report.claims]
    root = Element("testsuites")
    suite = SubElement(
        root,
        "testsuite",
        name=report.title,
        tests=str(len(outcomes)),
        failures=str(outcomes.count("failure")),
        errors=str(outcomes.count("error")),
        skipped=str(outcomes.count("skipped")),
        time=f"{sum(claim.seconds for claim in report.claims):.3f}",
    )
    for claim, outcome in zip(report.claims, outcomes, strict=True):
        place = {"file": claim.file, "line": str(claim.line), "time": f"{claim.seconds:.3f}"}
        case = SubElement(suite, "testcase", place, classname=report.name, name=claim.id)
        if outcome:
            message = f"{claim.verdict} {headline(claim)}".strip()
            SubElement(case, outcome, type=claim.verdict, message=message).text = str(claim)
    indent(root)
    return _HEAD + printable(tostring(root, encoding="unicode")) + "\n"
