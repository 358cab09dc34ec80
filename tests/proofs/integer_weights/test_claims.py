from dataclasses import replace
from pathlib import Path

import pytest

from verify.language.claims import read_claims
from verify.proofs import integer_weights
from verify.proofs.integer_weights.checkers import CHECKERS
from verify.search.settle import settle


@pytest.fixture(scope="module")
def rows():
    paths = sorted(Path(integer_weights.__file__).parent.glob("*.claims"))
    return {entry.id: entry for path in paths for entry in read_claims(path).entries}


def test_each_checker_says_what_its_row_says(rows):
    prose = {row.id: row.text for row in rows.values() if row.kind == "checker"}
    assert prose == {name: checker.statement for name, checker in CHECKERS.items()}


def test_nothing_uses_a_refuted_row_and_each_has_a_repair(rows):
    refuted = {row.id for row in rows.values() if row.expect == "refuted"}
    assert refuted == {"height-definition", "theorem-1", "entropy-bound-n1", "rate-n1"}
    assert refuted == {name for row in rows.values() for name in row.repairs}
    assert refuted.isdisjoint(name for row in rows.values() for name in row.using)


def test_the_height_bound_needs_the_fact_about_roots(rows):
    statement = rows["height-bound"].statement
    at_least_one, integer, _, powers = statement.suppositions
    assert settle(statement, rounds=2).theorem
    weakened = replace(statement, suppositions=(at_least_one, integer, powers))
    assert not settle(weakened, rounds=1).theorem
