"""Write the reports of the bundled audits into this folder."""

import sys
from pathlib import Path

from msgspec.structs import replace

import verify
from verify.audit.exhibit import Table
from verify.audit.targets import BUNDLED


def lean(result):
    """Without what changes on every run, or would swamp a diff. The HTML has all of it."""
    if result is None:
        return None
    return replace(
        result,
        seconds=0.0,
        survey=result.survey and replace(result.survey, samples=(), plot=None),
        exhibits=tuple(exhibit for exhibit in result.exhibits if isinstance(exhibit, Table)),
        links=tuple(map(lean, result.links)),
        repairs=tuple(map(lean, result.repairs)),
        ends=lean(result.ends),
        integer_reading=lean(result.integer_reading),
    )


def main(names):
    folder, reports = Path(__file__).parent, []
    for name in names:
        reports.append(report := verify.run_audit(name, timeout=120, cache=False))
        verify.write_report(report, folder, formats=["html", "md"])
        claims = list(map(lean, report.claims))
        verify.write_report(replace(report, claims=claims), folder, formats=["json"])
        print(f"{name}: {report.tally}")
    return not all(reports)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:] or BUNDLED))
