"""An audit as Markdown. It has the verdicts, proofs and worst cases; the HTML adds the plots."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from html import escape

from verify.audit.account import (
    Line,
    headline,
    instance_table,
    opaque_terms,
    parts,
    printable,
    sample_table,
)
from verify.audit.exhibit import Exhibit, Table
from verify.audit.result import Report, Result, Status
from verify.report.graph import carried
from verify.report.prose import MEANINGS, METHOD, blocks, overview

ROWS = 12  # Of a longer table, the rest is left to the HTML and JSON reports.

_MARKUP = re.compile(r"[\\`*\[\]|#~$@]|(?<!\w)_|_(?![^\W_])|:(?=//)|(?<=www)\.|^[-+=]")
_HTML = re.compile(r"&|<(?!=? )|(?<! )>")  # A relation between spaces is safe as it is.


def _text(words: str) -> str:
    escaped = _MARKUP.sub(r"\\\g<0>", printable(re.sub(r"\s+", " ", words)))
    return re.sub(r"^(\d+)([.)] )", r"\1\\\2", _HTML.sub(lambda sign: escape(sign[0]), escaped))


def _code(words: str) -> str:
    """A code span, unless the words could be taken for more than mathematics."""
    return _text(words) if re.search(r"[`|\n]|<\S*[A-Za-z]", words) else f"`{printable(words)}`"


def _ids(ids: Iterable[str]) -> str:
    return ", ".join(map(_code, ids))


def _prose(text: str) -> Iterator[str]:
    for is_item, pieces in blocks(text):
        words = "".join((_code if k % 2 else _text)(piece) for k, piece in enumerate(pieces))
        yield "- " * is_item + words


def _grid(columns: Sequence[str], rows: Iterable[Iterable[str]]) -> str:
    return "\n".join(f"| {' | '.join(row)} |" for row in (columns, ["---"] * len(columns), *rows))


def _tables(exhibits: Iterable[Exhibit]) -> Iterator[str]:
    for table in exhibits:
        if not isinstance(table, Table):
            yield f"Plotted in the HTML report: {_text(table.caption)}"
        elif table.rows:
            cut = f" (the first {ROWS} of {len(table.rows)})" if len(table.rows) > ROWS else ""
            yield _text(table.caption) + cut
            rows = (map(_text, row) for row in table.rows[:ROWS])
            yield _grid([_text(column) for column in table.columns], rows)


def _line(line: Line) -> str:
    if line.about is not None:
        return f"{line.about.verdict}: {_code(line.about.statement)} {_text(line.words)}".strip()
    return f"{_ids(line.rows)} {_text(line.words)}".strip()


def _verdict(claim: Result) -> str:
    unexpected = claim.status is Status.UNEXPECTED
    return f"**{claim.verdict}**, expected {claim.expected}" if unexpected else claim.verdict


def _claim(claim: Result) -> Iterator[str]:
    yield f"### {_text(claim.id)}: {_verdict(claim)}"
    if about := [_text(words) for words in (claim.title, claim.where) if words]:
        yield " · ".join(about)
    if claim.latex:
        written = (*opaque_terms(claim), *claim.context, claim.statement)
        yield "\n".join(f"    {printable(line)}" for line in written)
    else:
        yield f"> {_text(claim.statement)}"
    yield from _prose(claim.note)
    for heading, lines in parts(claim):
        if len(lines) == 1:
            yield f"**{heading}.** {_line(lines[0])}"
        else:
            yield f"**{heading}.**"
            yield "\n".join(f"{'  ' * line.depth}- {_line(line)}" for line in lines)
    if survey := claim.survey:
        caption = f"Worst cases ({len(survey.samples)} seeded samples are in the HTML report)"
        yield from _tables([sample_table(caption, survey, survey.worst)])
    yield from _tables([instance_table(claim), *claim.exhibits])


def _document(report: Report) -> Iterator[str]:
    yield f"<!-- generator: verify -->\n# {_text(report.title)}"
    yield from _prose(report.summary)
    yield "## Verdicts"
    yield from _prose(overview(report))
    rows = ((_code(c.id), _verdict(c), _text(c.where), _text(headline(c))) for c in report.claims)
    yield _grid(("Claim", "Verdict", "In the paper", "Detail"), rows)
    if users := [claim for claim in report.claims if claim.using]:
        yield "## Dependencies"
        for id, ids in carried(report.claims).items():
            yield f"{_code(id)} fails. It would have carried {_ids(ids)}."
        yield _grid(("Claim", "Rests on"), ((_code(c.id), _ids(c.using)) for c in users))
    yield "## Claims"
    for claim in report.claims:
        yield from _claim(claim)
    for heading, exhibits in report.sections.items():
        yield f"## {_text(heading)}"
        yield from _tables(exhibits)
    yield "## Method"
    yield METHOD
    yield _grid(("Verdict", "Meaning"), ((verdict, MEANINGS[verdict]) for verdict in report.counts))


def markdown(report: Report) -> str:
    return "\n\n".join(_document(report)) + "\n"
