import pytest

from verify.errors import Rejected
from verify.proofs.integer_weights.checkers import CHECKERS

PISOT = {"polynomial": [-1, 0, -20000, 1], "b": "1/2", "eps": "1/4"}
HIT = {"eps": "1/100", "b": ["0.41"], "q": "1"}
LEAST = {"eps": "1/10", "least": 63, "b": ["0.571", "0.997"]}
NETWORK = {"f": "x1/2", "d": 1, "beta": "1", "eps": "4", "q": "0"}


@pytest.mark.parametrize(
    ("row", "evidence", "verdict"),
    [
        ("rational-independence", 2, "proved"),
        ("theorem-1", PISOT, "refuted"),
        ("corollary-1-instance", [HIT], "sampled"),
        ("corollary-1-cover", [{"eps": "1/100", "q": ["169", "408"]}], "sampled"),
        ("corollary-1-least-q", [LEAST], "sampled"),
        ("theorem-2-instance", [NETWORK], "sampled"),
        ("rate-n1", {"Q": 2**27}, "refuted"),
    ],
)
def test_sound_evidence_is_accepted(row, evidence, verdict):
    assert CHECKERS[row].check(evidence).verdict == verdict


@pytest.mark.parametrize(
    ("row", "evidence", "reason"),
    [
        ("rational-independence", 3, "exactly once"),
        ("rational-independence", 1, "prime"),
        ("theorem-1", PISOT | {"polynomial": [-1, 0, -12000, 1]}, "may come within"),
        ("theorem-1", PISOT | {"polynomial": [-1, -20000, 1]}, "may come within"),
        ("theorem-1", PISOT | {"polynomial": [0, 0, -20000, 1]}, "irrational"),
        ("theorem-1", PISOT | {"polynomial": [1, 0, 1]}, "real"),
        ("theorem-1", PISOT | {"b": "0.7"}, "may come within"),
        ("corollary-1-instance", [], "no instance"),
        ("corollary-1-instance", [HIT | {"q": "2"}], "does not hit"),
        ("corollary-1-instance", [HIT | {"q": "0", "b": ["0.999"]}], "does not hit"),
        ("corollary-1-instance", [HIT | {"q": "13861"}], "bound is exceeded"),
        (
            "corollary-1-instance",
            [{"eps": "1.00000001e-5", "b": ["0.65705218"], "q": "6399990"}],
            "bound is",
        ),
        ("corollary-1-cover", [{"eps": "1/100", "q": ["13860", "33461"]}], "bound is exceeded"),
        ("corollary-1-least-q", [LEAST | {"least": 62}], "not hit"),
        ("corollary-1-least-q", [LEAST | {"least": 64}], "smaller q"),
        ("theorem-2-instance", [NETWORK | {"eps": "1"}], "error may exceed"),
        ("theorem-2-instance", [NETWORK | {"q": "100000"}], "bound is exceeded"),
        ("theorem-2-instance", [NETWORK | {"f": "sqrt(x1 - 1/2)"}], "undefined"),
        ("theorem-2-instance", [NETWORK | {"f": "floor(x1)*9"}], "error may exceed"),
        ("rate-n1", {"Q": 5}, "paper's Q_1"),
    ],
)
def test_unsound_evidence_is_rejected(row, evidence, reason):
    with pytest.raises(Rejected, match=reason):
        CHECKERS[row].check(evidence)


def test_a_row_lists_only_what_was_checked():
    case = {"d": 1.9, "K": 1, "M": 2, "q": "5", "error": "0"}
    (row,) = CHECKERS["matrix-form-instance"].check([case]).instances
    assert row == {"d": "1", "K": "1", "M": "2", "q": "5"}
