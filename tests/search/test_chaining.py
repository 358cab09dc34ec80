from verify.kernel.theorem import obligations
from verify.language.parser import read_statement
from verify.search.logical.chaining import by_chaining, by_equal_terms
from verify.search.prover import Prover
from verify.search.strategy import attack

BIG = "ceil(gamma(x^2 + 1)*sin(x + y))"


def proves(tactic, text):
    prover = Prover(attack, seconds=10)
    prover.left = 100_000
    return prover.attempt(tactic, obligations(read_statement(text))[-1]) is not None


def test_hypotheses_are_chained_from_either_end():
    assert proves(by_chaining, f"{BIG} < z for x, y, z, w in R if {BIG} <= w and w < z")
    assert proves(by_chaining, f"z - 1 < {BIG} for x, y, z in R if z <= {BIG}")


def test_weak_links_do_not_make_a_strict_chain():
    assert not proves(by_chaining, f"{BIG} < z for x, y, z, w in R if {BIG} <= w and w <= z")


def test_an_equation_turns_the_claim_into_a_hypothesis():
    given = f"for x, y, z in R if {BIG} == z^3 and"
    assert proves(by_equal_terms, f"sin({BIG}) <= y {given} sin(z^3) <= y")
    assert not proves(by_equal_terms, f"sin({BIG}) <= y {given} sin(z) <= y")
