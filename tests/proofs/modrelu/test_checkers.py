"""The checkers accept what they find, and reject evidence that does not hold."""

import subprocess
import sys
from dataclasses import replace

import pytest

from verify.errors import Rejected
from verify.proofs.modrelu import products
from verify.proofs.modrelu.checkers import CHECKERS
from verify.proofs.modrelu.network import Chain, linear

FAILURE = CHECKERS["cor-8-printed"].find(False)


@pytest.mark.parametrize(
    ("name", "evidence", "cause"),
    [
        ("cor-8-printed", FAILURE | {"z": "i", "w": "i"}, "within eps"),
        ("cor-8-printed", FAILURE | {"z": "3", "w": "3"}, "not admitted"),
        ("cor-8-printed", FAILURE | {"z": "4*i"}, "not admitted"),
        ("cor-8-printed", FAILURE | {"box": "4"}, "within eps"),
        ("cor-8-printed", {"z": "3*i"}, "incomplete"),
        ("sigma-smooth", ["1", "2/2"], "two unit numbers"),
        ("sigma-smooth", ["1", "2"], "two unit numbers"),
        ("prop-6-network", [], "wrong parameters"),
        ("prop-6-network", [{"radius": "2", "eps": "0.1"}], "radius >= 3"),
        ("theorem-9", CHECKERS["theorem-9-shallow"].find(False), "another multiplier"),
        ("theorem-9-shallow", CHECKERS["theorem-9"].find(False), "another multiplier"),
        ("theorem-9", 7, "malformed"),
    ],
)
def test_bad_evidence_is_rejected(name, evidence, cause):
    with pytest.raises(Rejected, match=cause):
        CHECKERS[name].check(evidence)


def test_weights_that_disagree_with_their_bound_are_rejected(monkeypatch):
    built = products.multiply(4, "1e-3")
    skewed = replace(built, network=Chain(built.network, linear(1, bias=built.error * 2)))
    monkeypatch.setattr(products, "multiply", lambda *_, **__: skewed)
    with pytest.raises(Rejected, match="exceeds its certified error"):
        CHECKERS["cor-8-network"].check([{"radius": "4", "box": "4", "eps": "1e-3"}])


def test_checking_needs_no_search():
    code = (
        "import sys, verify.proofs.modrelu.checkers\n"
        "print([m for m in ('numpy', 'sympy', 'verify.search') if m in sys.modules])"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "[]\n"
