"""A verdict does not depend on the wording, nor a certificate on the process that finds it."""

import json
import os
import random
import subprocess
import sys
from pathlib import Path

import pytest

from verify.language.parser import read_statement

from .rewordings import REWORDINGS
from .soak import certified

ROOT = Path(__file__).parents[2]
PAPERS = (ROOT / "benchmarks/yardstick/papers.jsonl").read_text(encoding="utf-8")
CLAIMS = {claim["id"]: claim for claim in map(json.loads, PAPERS.splitlines())}
VERDICTS = {"true": "proved", "false": "refuted", "undefined": "undefined"}
QUICK = """
    tight-jordan tight-huygens tight-touch-pi-third tight-sub-gamma unbounded-lazarevic
    unbounded-e-rate multi-am-gm-3 multi-kantorovich multi-camel complex-a-stability
    integer-cube-vs-power special-digamma constant-machin false-spike false-union-bound
    false-power-exchange trap-attained-limit trap-root-conditions trap-lambert-edge trap-floor-jump
""".split()  # noqa: SIM905

CERTIFY = """
import json, sys
from tests.verdicts.soak import certified
from verify.language.parser import read_statement
texts = json.load(sys.stdin)
json.dump({text: certified(read_statement(text), rounds=2)[1] for text in texts}, sys.stdout)
"""


@pytest.mark.parametrize("name", QUICK)
def test_a_rewording_keeps_the_verdict(name):
    statement, rng = read_statement(CLAIMS[name]["statement"]), random.Random(name)
    for reword in REWORDINGS:
        text = reword(statement, rng)
        assert certified(read_statement(text), rounds=3)[0] == VERDICTS[CLAIMS[name]["truth"]], text


def certificates(texts, hash_seed):
    done = subprocess.run(
        [sys.executable, "-c", CERTIFY],
        input=json.dumps(texts),
        env=os.environ | {"PYTHONHASHSEED": hash_seed},
        cwd=ROOT,
        capture_output=True,
        text=True,
        check=True,
    )
    return json.loads(done.stdout)


def test_a_certificate_is_the_same_in_another_process_after_other_claims():
    texts = [CLAIMS[name]["statement"] for name in QUICK]
    first = certificates(texts, "1")
    assert all(first.values())
    assert certificates(texts[::-1], "2") == first
