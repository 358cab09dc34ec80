"""The files that an audit writes."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from pathlib import Path

from msgspec.structs import replace

from verify.audit import files
from verify.audit.result import Report
from verify.report.data import certificate_json, report_json
from verify.report.junit import junit
from verify.report.markdown import markdown
from verify.report.page import page

FORMATS: dict[str, Callable[[Report], bytes]] = {
    "html": lambda report: page(report).encode(),
    "md": lambda report: markdown(report).encode(),
    "json": lambda report: report_json([report]),
    "junit.xml": lambda report: junit(report).encode(),
    "certificate.json": lambda report: certificate_json(report.certificate),
}


def destinations(name: str, folder: Path, formats: Iterable[str] = FORMATS) -> dict[str, Path]:
    return {ending: folder / f"{name}.{ending}" for ending in formats}


def write_report(
    report: Report, folder: str | Path, *, formats: Iterable[str] = FORMATS
) -> list[Path]:
    """Write `NAME.html`, `.md`, `.json`, `.junit.xml` and `.certificate.json`, or none of them."""
    paths = destinations(report.name, Path(folder), formats)
    files.write({path: FORMATS[ending](report) for ending, path in paths.items()})
    return list(paths.values())


def write_sparing(report: Report, folder: Path, baseline: Path | None) -> list[Path]:
    """Write every format, but leave a baseline in place: a second run must see the same loss."""
    paths, spared = destinations(report.name, folder), baseline and baseline.resolve()
    formats = [ending for ending, path in paths.items() if path.resolve() != spared]
    return write_report(report, folder, formats=formats)


def write_part(report: Report, folder: Path) -> list[Path]:
    """Keep the data of an interrupted audit, without replacing the reports of a whole one."""
    part = replace(report, name=f"{report.name}.interrupted")
    return write_report(part, folder, formats=("json", "certificate.json"))
