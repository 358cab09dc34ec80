"""The examples come out as expected, and slips that are planted in them are found and repaired."""

from pathlib import Path

import pytest

import verify
from verify.audit.rows import Options
from verify.audit.run import run_audits
from verify.audit.targets import find_audits

EXAMPLES = Path(__file__).parents[1] / "examples"
SLIPS = {  # For a claim: what the example says, and the slip.
    "factorials": ("2*3^(k - 2)", "2*3^(k - 1)"),
    "hoeffding": ("(b-a)^2}{8}", "(b-a)^2}{4}"),
    "logarithm": (r"\ln(1+\delta) \ge", r"\ln(1+\delta) \le"),
}


def audit(path, select=()):
    [report] = run_audits(find_audits([path], select), Options(timeout=120, figures=False, jobs=1))
    return report


@pytest.mark.parametrize("path", sorted(EXAMPLES.glob("*.claims")), ids=lambda path: path.stem)
def test_an_example_is_as_expected_and_replays(path):
    report = audit(path)
    assert [claim.id for claim in report.claims if claim.status] == []
    assert report.counts["proved"] >= 15
    assert verify.check(report.certificate, claims=path, timeout=600)


def test_three_slips_are_found_and_repaired(tmp_path):
    text = (EXAMPLES / "concentration.claims").read_text("utf-8")
    for right, wrong in SLIPS.values():
        assert text.count(right) == 1
        text = text.replace(right, wrong)
    copy = tmp_path / "slips.claims"
    copy.write_text(text, "utf-8")

    report = audit(copy, ["factorials", "hoeffding.3", "logarithm"])
    changes = {c.id: [repair.note for repair in c.repairs] for c in report.claims if c.status}
    assert changes.keys() == {"factorials", "hoeffding.3", "logarithm"}
    assert "8 for 4" in changes["hoeffding.3"]
    assert ">= for <=" in changes["logarithm"]
    assert "2/3 for 2" in changes["factorials"]

    [page] = verify.write_report(report, tmp_path, formats=["html"])
    assert page.read_text("utf-8").count("<dt>Repairs</dt>") == 3
