"""Claims of known truth get their verdict or none, and every certificate replays."""

import re
from collections import Counter

import pytest

from verify.arithmetic.table import FUNCTIONS

from . import claims, soak


@pytest.mark.parametrize("start", [0, 100])
def test_no_verdict_is_wrong_and_most_claims_get_one(start):
    tally = Counter(map(soak.trial, range(start, start + 100)))
    assert set(tally) <= set(soak.VERDICTS)
    assert tally["proved"] >= 25 and tally["refuted"] >= 15 and tally["undefined"] >= 3
    assert tally["undecided"] <= 45


def test_every_function_is_drawn():
    texts = " ".join(claims.claim(seed)[1].text for seed in range(3000))
    assert set(re.findall(r"(\w+)\(", texts)) >= set(FUNCTIONS)


def test_a_wrong_verdict_is_reported(monkeypatch):
    monkeypatch.setattr(soak, "claim", lambda seed: ("", claims.Claim("1 < 2", "refuted")))
    assert "it is called proved" in soak.trial(0)
