"""How results look in a notebook."""

from __future__ import annotations

from html import escape
from typing import TYPE_CHECKING

from verify.audit.account import details, headline

if TYPE_CHECKING:
    from verify.audit.result import Report, Result

_COLOURS = {"proved": "#2e8b57", "refuted": "#d1453b", "undefined": "#d1453b"}


def statement_html(result: Result) -> str:
    """The statement as MathML; as text if it is prose, or too much for the typesetter."""
    from math_core import LatexError, LatexToMathML

    if not result.latex:
        return escape(result.statement)
    try:
        return LatexToMathML().convert_with_local_state(result.latex, displaystyle=True)
    except LatexError:
        return f"<code>{escape(result.statement)}</code>"


def _verdict(result: Result) -> str:
    return f'<b style="color:{_COLOURS.get(result.verdict, "inherit")}">{result.verdict}</b>'


def text_html(text: str) -> str:
    return f"<pre>{escape(text)}</pre>"


def result_html(result: Result) -> str:
    return f"{_verdict(result)}{statement_html(result)}{text_html(details(result))}"


def report_html(report: Report) -> str:
    rows = (
        (escape(claim.id), _verdict(claim), statement_html(claim), escape(headline(claim)))
        for claim in report.claims
    )
    body = "".join(f"<tr><td>{'</td><td>'.join(cells)}</td></tr>" for cells in rows)
    return f"<table><caption>{escape(report.title)}: {report.tally}</caption>{body}</table>"
