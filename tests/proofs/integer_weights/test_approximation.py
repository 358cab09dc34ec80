import json
import math
import re

import numpy as np
import pytest
from click.testing import CliRunner

from verify.cli import main
from verify.errors import ClaimError
from verify.proofs.integer_weights.approximation import approximate
from verify.proofs.integer_weights.arrays import evaluate
from verify.proofs.integer_weights.network import Network
from verify.proofs.integer_weights.plot import plot

UNIT = {"dim": 1, "eps": "1/5", "holder": 1, "beta": 1, "bound": 1}


def run(expression, *more, **changes):
    options = [f"--{name}={value}" for name, value in (UNIT | changes).items()]
    return CliRunner().invoke(main, ["network", "integer-weights", expression, *options, *more])


@pytest.mark.parametrize(
    ("text", "f", "changes"),
    [
        ("abs(x1 - 1/3) - 1/2", lambda x: abs(x - 1 / 3) - 1 / 2, {}),
        ("sqrt(x1)/2", lambda x: np.sqrt(x) / 2, {"beta": 0.5, "holder": 0.5}),
        (
            "3*sin(x1*x2)",
            lambda x, y: 3 * np.sin(x * y),
            {"dim": 2, "eps": 2, "holder": 6, "bound": 3},
        ),
        ("0.9999", lambda x: 0.9999 + 0 * x, {}),
    ],
)
def test_the_certified_error_is_a_close_upper_bound(text, f, changes):
    fitted = approximate(text, **UNIT | changes)
    side = np.linspace(0, 1, 241)
    axes = [axis.ravel() for axis in np.meshgrid(*[side] * fitted.network.d)]
    seen = np.abs(evaluate(fitted.network, np.stack(axes, axis=1)) - f(*axes)).max()
    assert fitted.certified
    assert seen - 1e-12 <= fitted.error <= 1.02 * fitted.attained


def test_a_spike_between_samples_is_not_missed():
    fitted = approximate("0.9*exp(-1e12*(x1 - 0.123456)^2)", **UNIT)
    assert not fitted.certified and fitted.error >= fitted.attained > 0.75


def test_a_jump_at_the_edge_of_a_cell_belongs_to_the_next_cell():
    fitted = approximate("floor(2*x1)*0.4", **UNIT)
    assert fitted.certified
    assert abs(float(fitted.network([1])) - 0.8) <= 0.1


def test_callables_and_cell_values_are_fitted_without_a_certificate():
    values = [math.cos(min(1, (m + 0.5) / 10)) / 2 for m in range(11)]
    for f in (lambda x: math.cos(x) / 2, values):
        fitted = approximate(f, **UNIT)
        assert fitted.error is None and not fitted.certified
        assert [float(z) for z in fitted.network.values()] == pytest.approx(values, abs=0.1)
        assert len(plot(fitted.network, f).axes[0].lines) == 2


@pytest.mark.parametrize(
    ("f", "cause"),
    [
        ([0] * 5, "11 cell values"),
        (lambda x: x, "reaches K"),
        (lambda x: math.log(x - 0.5), "undefined"),
        (lambda x: math.nan, "nan"),
    ],
)
def test_bad_functions_are_refused(f, cause):
    with pytest.raises(ClaimError, match=cause):
        approximate(f, **UNIT)


def test_the_command_prints_saves_and_plots(tmp_path):
    out, picture = tmp_path / "net.json", tmp_path / "net.png"
    for _ in range(2):  # It may replace its own files.
        result = run("-x1*x2/4", "--json", f"--out={out}", f"--plot={picture}", dim=2, eps=0.5)
        assert result.exit_code == 0
    data = json.loads(result.stdout)
    assert Network.load(out) == Network(data["d"], data["K"], data["M"], int(data["q"]))
    assert data["M"] == 4 and float(data["error"]) <= 0.5
    assert picture.read_bytes().startswith(b"\x89PNG")


def test_a_false_holder_constant_exits_1_with_the_true_error():
    result = run("0.9*sin(60*x1)", "--json")
    assert result.exit_code == 1 and "eps is not met" in result.stderr
    assert float(json.loads(result.stdout)["error"]) >= 0.89


@pytest.mark.parametrize(
    ("expression", "changes", "cause"),
    [
        ("x1/2", {"eps": 0}, "eps must be positive"),
        ("x1/2", {"holder": 0}, "Hölder constant must be positive"),
        ("x1/2", {"bound": 1.5}, "K must be a positive integer"),
        ("x1/2", {"dim": 10**9}, "at least 2^1000000000 cells"),
        ("x1/2", {"beta": "1e-30"}, "would fit"),
        ("x1", {}, "reaches K = 1 at x1 = 1"),
        ("x1/x1/2", {}, "undefined at x1 = 0"),
        ("x2", {}, "x2"),
        ("i*x1", {}, "must be real"),
    ],
)
def test_bad_input_exits_2_and_names_the_cause(expression, changes, cause):
    result = run(expression, **changes)
    assert result.exit_code == 2 and cause in result.stderr


def test_the_eps_offered_for_too_many_cells_is_nearly_the_least():
    message = run("x1/2", dim=2, eps="1e-6").stderr
    assert 2 / 15 <= float(re.search(r"eps = (\S+) would fit", message)[1]) < 2 / 15 * 1.01
