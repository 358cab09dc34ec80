"""The audit's rows, its checkers and the library's weights speak of the same networks."""

from pathlib import Path

import pytest
from flint import arb, ctx

from verify.calculus.enclosure import enclose_complex
from verify.language.claims import read_claims
from verify.language.parser import read_term
from verify.proofs import modrelu
from verify.proofs.modrelu import blocks, products
from verify.proofs.modrelu.checkers import CHECKERS
from verify.proofs.modrelu.evaluation import evaluate
from verify.proofs.modrelu.gaussian import I
from verify.proofs.modrelu.network import Layers

PATHS = sorted(Path(modrelu.__file__).parent.glob("*.claims"))
ROWS = {entry.id: entry for entry in read_claims(PATHS[-1]).entries}


def test_each_checker_says_what_its_row_says_and_rests_on_sound_rows():
    prose = {row.id: row.text for row in ROWS.values() if row.kind == "checker"}
    assert prose == {name: checker.statement for name, checker in CHECKERS.items()}
    used = {name for checker in CHECKERS.values() for name in checker.uses}
    assert {name for name in used if ROWS[name].expect != "proved"} == {"taylor-theorem"}


def test_each_finding_has_a_repair():
    findings = {row.id for row in ROWS.values() if row.title.startswith("Finding")}
    assert len(findings) == 5
    assert {ROWS[name].expect for name in findings} == {"refuted"}
    assert findings == {name for row in ROWS.values() for name in row.repairs}


SHALLOW = products.shallow_multiply(1, "1/2").network
T = SHALLOW.maps[0].rows[0].weights[0][1] / 2


@pytest.mark.parametrize(
    ("row", "formula", "network"),
    [
        ("identity", "Id({z}, 2)", blocks.identity(2).network),
        ("prop-2", "RE({z}, 2, 1/2)", blocks.real_part(2, "1/2").network),
        ("prop-2", "RE(-i*{z}, 2, 1/2)", blocks.imaginary_part(2, "1/2").network),
        ("prop-4", "RELU({z}, -1/3, 2, 1/2)", blocks.relu(2, "1/2", shift="-1/3").network),
        ("tent-error", "G({z}, 2, 1/2)", blocks.tent(2, "1/2").network),
        ("abs-error", "ABS({z}, 2, 1/2)", blocks.absolute_value(2, "1/2").network),
        ("factors", "psi(8*RE({z}, 2, 1/16) - 6)", blocks.bump(2, 3, "1/2").network),
        ("psi-im-rotation", "psiI({z})", blocks.psi(I)),
        ("shallow-product", f"(Q({{z}} + i, {T}) - Q({{z}} - i, {T}))/4", SHALLOW),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
@pytest.mark.parametrize("z", ["(0.6 + 0.9*i)", "(-7 + 2*i)", "(5000 - 3000*i)"])
def test_the_weights_are_those_of_the_proved_formula(row, formula, network, z):
    term = read_term(formula.format(z=z), {}, ROWS[row].statement.context)
    (value,) = evaluate(Layers(*network.layers()), *[z, "i"][: network.inputs], digits=40)
    with ctx.workprec(400):
        assert abs(enclose_complex(term, {}).ball() - value) < arb(10) ** -35
