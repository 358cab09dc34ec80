import pytest

from verify.audit.exhibit import Curve, Plot, Table
from verify.audit.result import Report, Result, Sample, Survey, Verdict


def _row(id, verdict, **details):
    details = {"latex": r"\frac{x}{2} < 1", "file": "paper.claims", "line": 1, **details}
    return Result("x/2 < 1", Verdict(verdict), None, (), 0.0, id=id, **details)


@pytest.fixture(scope="session")
def row():
    return _row


@pytest.fixture
def report():
    """A refuted row that would have carried two others, and any number of proved ones."""

    def make(words="A paper", more=0):
        sample = Sample({"x": "1"}, [("0.5", "0.5"), ("1", "1")], ("0.5", "0.5"), words)
        plot = Plot(words, words, words, [Curve(words, [0, 1], [1, 0.5])] * 2)
        survey = Survey([words, "1"], [sample] * 6, [sample], 99, plot)
        told = dict.fromkeys(("title", "where", "note", "source", "section", "provenance"), words)
        outline = [(k % 3, f"Step {k}. {words}") for k in range(20)]
        claims = [
            _row("slip", "refuted", survey=survey, failure=words, file=words, **told),
            _row("lemma", "proved", using=["slip"], withheld=["slip"], outline=outline),
            _row("theorem", "undecided", using=["lemma"], reason=words),
            Result(words, Verdict.ASSUMED, None, (), 0.0, id=words, expected=Verdict.ASSUMED),
            *(_row(f"more-{k}", "proved", survey=survey, outline=outline) for k in range(more)),
        ]
        return Report(
            "paper", words, words, claims, {words: [Table(words, [words], [[words]])]}, {}
        )

    return make
