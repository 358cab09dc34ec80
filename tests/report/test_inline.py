import pytest

from verify.report.inline import inline


@pytest.mark.parametrize(
    ("words", "shown"),
    [
        ("h^2*abs(z - 1) <= 2^(1/(N + 1))", "h<sup>2</sup>·|z − 1| ≤ 2<sup>1/(N + 1)</sup>"),
        ("floor(-delta) in [0, oo) (sqrt(pi))", "⌊-δ⌋ in [0, ∞) (√(π))"),
        ("a^b^c, a^(b)^c", "a^b<sup>c</sup>, a^(b)<sup>c</sup>"),
        ("2^log(x), x^-1, gamma(x)", "2^log(x), x^-1, gamma(x)"),
        ("By small-eps-hit, abs(x^(", "By small-eps-hit, abs(x^("),
        ("alpha_1 + b_i, x_k_plus_1", "α<sub>1</sub> + b<sub>i</sub>, x_k_plus_1"),
        ("<b>^(<i>)", "&lt;b&gt;<sup>&lt;i&gt;</sup>"),
    ],
)
def test_formulas_in_a_sentence(words, shown):
    assert inline(words) == shown
