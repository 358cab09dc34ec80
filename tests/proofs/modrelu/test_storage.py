"""Saved networks, from Python and from the command line."""

import json
from pathlib import Path

import pytest
from click.testing import CliRunner
from flint import acb

from verify.errors import ClaimError
from verify.proofs.modrelu.catalogue import CONSTRUCTIONS, load_certified
from verify.proofs.modrelu.commands import network
from verify.proofs.modrelu.evaluation import evaluate
from verify.proofs.modrelu.products import square
from verify.proofs.modrelu.storage import load, save

FIXTURES = Path(__file__).parent / "fixtures"


def run(*arguments):
    result = CliRunner().invoke(network, [*map(str, arguments), "--json"], catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return json.loads(result.output)


@pytest.mark.parametrize("flat", [True, False])
def test_a_saved_network_comes_back_whole(tmp_path, flat):
    built, path = square(3, "1/10"), tmp_path / "square.json"
    save(built, path, flat=flat)
    loaded = load(path)
    assert [a.rows for a in loaded.layers()] == [a.rows for a in built.network.layers()]
    assert load_certified(path).error == built.error


@pytest.mark.parametrize("name", ["format-1-layers.json", "format-1-blocks.json"])
def test_files_of_format_1_still_open(name):
    assert abs(evaluate(load(FIXTURES / name), "1/2 + i")[0] - acb(0.25)) < 0.1
    assert load_certified(FIXTURES / name).formula == "Re(z)^2"


@pytest.mark.parametrize("flat", [True, False])
def test_a_changed_weight_loses_the_certificate(tmp_path, flat):
    path = tmp_path / "square.json"
    save(square(3, "1/10"), path, flat=flat)
    path.write_text(path.read_text().replace('"1/1440"', '"1/1441"', 1))
    assert load(path).size[:3] == (9, 107, 353)
    with pytest.raises(ClaimError, match="not those of its recipe"):
        load_certified(path)


LAYER = {"shape": [1, 1], "weights": [[0, 0, "1", "0"]], "bias": []}


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ({"format": 2, "layers": [LAYER]}, "format 1"),
        ({}, "either layers or blocks"),
        ({"layers": [LAYER | {"weights": [[0, 1, "1", "0"]]}]}, "misplaced"),
        ({"layers": [LAYER | {"bias": [[0, "1/0", "0"]]}]}, "bias"),
        ({"layers": [LAYER, LAYER | {"shape": [1, 2]}]}, "cannot feed"),
        ({"blocks": [{"type": "chain", "parts": [0]}]}, "later one"),
        ({"blocks": [{"type": "chain", "parts": []}]}, "at least one"),
    ],
)
def test_a_damaged_file_is_refused(tmp_path, content, cause):
    path = tmp_path / "damaged.json"
    path.write_text(json.dumps({"format": 1, "generator": "verify"} | content))
    with pytest.raises(ClaimError, match=cause):
        load(path)


def test_multiply_writes_flat_layers_that_evaluate_reads(tmp_path):
    path = tmp_path / "product.json"
    built = run("multiply", "--radius", 1, "--eps", "1/2", "--out", path, "--at", "i, i")
    layers = json.loads(path.read_text())["layers"]
    assert (layers[0]["shape"][1], layers[-1]["shape"][0]) == (2, 1)
    assert sum(len(a["weights"]) + len(a["bias"]) for a in layers) == built["weights"]
    assert run("evaluate", path, "--at", "i, i") == built


def test_every_construction_is_a_command():
    assert {name.replace("_", "-") for name in CONSTRUCTIONS} < set(network.commands)
    assert run("relu", "--radius", 2, "--eps", "1e-3", "--shift", "-1")["target"] == (
        "max(Re(z) - 1, 0)"
    )


def test_a_network_too_large_to_write_flat_is_saved_as_blocks(tmp_path):
    arguments = ["approximate", "x*y", "--order", 3, "--eps", "1/4", "--out", tmp_path / "g.json"]
    with pytest.raises(ClaimError, match="26,149,601 weights"):
        run(*arguments)
    assert run(*arguments, "--blocks") == run("evaluate", tmp_path / "g.json")
    assert (tmp_path / "g.json").stat().st_size < 200_000
