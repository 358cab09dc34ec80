"""The bundled audits come out as expected, replay, and agree with the files in reports/."""

from pathlib import Path

import pytest

import verify
from verify.audit.rows import Options
from verify.audit.run import run_audits
from verify.audit.targets import BUNDLED, bundled_audit
from verify.report.data import read_report

REPORTS = Path(__file__).parents[1] / "reports"


def verdicts(claims):
    return {c.id: (c.verdict, c.statement, list(c.context), list(c.given)) for c in claims}


@pytest.mark.parametrize("name", BUNDLED)
def test_a_bundled_audit(name):
    [report] = run_audits([bundled_audit(name)], Options(timeout=120, figures=False))
    assert [claim.id for claim in report.claims if claim.status] == []
    assert verdicts(verify.check(report.certificate, claims=name, timeout=600).claims) == verdicts(
        report.claims
    )

    stale = "run `make reports`"
    assert verdicts(read_report(REPORTS / f"{name}.json")) == verdicts(report.claims), stale
    markdown = (REPORTS / f"{name}.md").read_text("utf-8")
    assert all(f"| `{claim.id}` | {claim.verdict} |" in markdown for claim in report.claims), stale
