"""Lemma 3, the Lipschitz bound and Lemma 10, with their controls."""

import json

import pytest
from flint import acb, arb, fmpq

import verify
from verify.errors import Rejected
from verify.kernel.certificate import replay
from verify.language.claims import read_claims
from verify.proofs import lemmas
from verify.proofs.lemmas.modrelu_figures import accumulated_error, lemma_3_ratio

FOLDER = lemmas.__path__[0]
LEMMAS = ["lemma-3-im", "lemma-3-re", "lipschitz", "lemma-10"]
CONTROLS = ["control-lemma-3", "control-lipschitz", "lemma-10-weak-delta"]


@pytest.fixture(scope="module")
def report():
    return verify.run_audit("lemmas", select=LEMMAS + CONTROLS, timeout=120, cache=False)


@pytest.mark.parametrize("name", LEMMAS)
def test_each_lemma_is_proved_without_assumptions(report, name):
    assert report[name].verdict == "proved"
    assert not report[name].given
    assert len(report[name].survey.samples) >= 1000


@pytest.mark.parametrize("name", CONTROLS)
def test_each_control_is_refuted_at_a_point(report, name):
    assert report[name].verdict == "refuted"
    assert report[name].witness


@pytest.mark.parametrize("everywhere", [False, True])
def test_lemma_10_is_rejected_with_d_up_to_eps(report, everywhere):
    assert "lemma-10" in [row.id for row in replay(report.certificate)]
    weakened = json.loads(json.dumps(report.certificate))
    for entry in weakened["claims"]:
        if everywhere or entry["id"] == "lemma-10":
            entry["statement"] = entry["statement"].replace("d in (0, eps^2]", "d in (0, eps]")
    with pytest.raises(Rejected, match=r"^lemma-10-\w+:" if everywhere else r"^lemma-10:"):
        replay(weakened)


def test_lemma_10_is_about_an_unknown_multiplier():
    rows = {row.id: row for row in read_claims(f"{FOLDER}/lemma-10.claims").entries}
    statement = rows["lemma-10"].statement
    assert "unknown P(C, C): C" in statement.context
    assert (len(statement.suppositions), len(statement.recursions)) == (3, 1)


def test_the_worst_direction_approaches_the_best_constant():
    for part in ("re", "im"):
        assert abs(lemma_3_ratio(fmpq(10**12), part) - 1 / arb(48).sqrt()) < 1e-12


def test_the_worst_multiplier_attains_the_best_constant():
    error = accumulated_error(9, fmpq(1, 10), lambda: acb(1))
    assert abs(error / fmpq(9, 10) - fmpq(922252328965161901, 9 * 10**17)) < 1e-14
