"""`verify network modrelu`: build, certify, evaluate and save the paper's networks."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from inspect import Parameter, cleandoc, signature
from pathlib import Path
from typing import Any

import click
import msgspec
from flint import acb

from verify.audit.files import require_ours
from verify.proofs.modrelu import evaluation, storage
from verify.proofs.modrelu.catalogue import CONSTRUCTIONS, load_certified
from verify.proofs.modrelu.certified import Certified, above
from verify.proofs.modrelu.network import Network

HELP = {
    "radius": "Radius of the disc of inputs.",
    "eps": "The error allowed, such as 1e-6 or 1/4.",
    "box": "The paper's M; by default the radius.",
    "shift": "The paper's c.",
    "part": "re or im.",
    "scale": "printed or repaired.",
    "times": "How often the tent function is applied.",
    "cells": "The grid has 2*CELLS + 1 nodes.",
    "node": "From 0 to 2*CELLS.",
    "dim": "Complex variables: 1 or 2.",
    "order": "The smoothness n.",
    "multiplier": "paper or shallow.",
    "grid": "paper or coarse.",
}
AT = click.Option(
    ["--at", "points"],
    multiple=True,
    metavar="POINT",
    help="Evaluate here, as in '0.3+0.7i' or, for two inputs, '1+i, 2'. May be repeated.",
)
DIGITS = click.Option(
    ["--digits"],
    type=click.IntRange(1, 1000),
    default=15,
    show_default=True,
    help="Decimal places of each value.",
)
JSON = click.Option(["--json", "as_json"], is_flag=True, help="Print one JSON object.")
OUT = click.Option(["--out"], type=click.Path(path_type=Path), help="Write the network here.")
BLOCKS = click.Option(["--blocks"], is_flag=True, help="Write shared blocks, not flat layers.")


@click.group()
def network() -> None:
    """The complex networks of the modReLU paper, each with a certified error bound."""


@network.command(params=[click.Argument(["file"], type=Path), AT, DIGITS, JSON])
def evaluate(file: Path, points: Sequence[str], digits: int, as_json: bool) -> None:
    """Count and evaluate a saved network. If it has a recipe, certify it again."""
    loaded = load_certified(file) if storage.read(file).recipe else storage.load(file)
    _show(_describe(loaded, points, digits), as_json)


def _command(name: str, build: Callable[..., Certified]) -> click.Command:
    """A construction's parameters are its options. They stay text, to be read exactly."""

    def run(
        points: Sequence[str],
        digits: int,
        out: Path | None,
        blocks: bool,
        as_json: bool,
        **parameters: str | None,
    ) -> None:
        require_ours([out] if out else [])
        built = build(**parameters)
        if out and not blocks:
            storage.require_flat(built.size)
        facts = _describe(built, points, digits)
        if out:
            storage.save(built, out, flat=not blocks)
        _show(facts, as_json)

    own = map(_option, signature(build).parameters.values())
    text = cleandoc(build.__doc__ or "")
    params = [*own, AT, DIGITS, OUT, BLOCKS, JSON]
    return click.Command(
        name, callback=run, params=params, help=text, short_help=text.split("\n")[0]
    )


def _option(parameter: Parameter) -> click.Parameter:
    name, default = parameter.name, parameter.default
    if name == "function":
        return click.Argument([name])
    if default is Parameter.empty:
        return click.Option([f"--{name}"], required=True, help=HELP[name])
    return click.Option(
        [f"--{name}"], type=str, default=default, show_default=True, help=HELP[name]
    )


def _describe(built: Network | Certified, points: Sequence[str], digits: int) -> dict[str, Any]:
    facts: dict[str, Any] = {}
    if isinstance(built, Certified):
        facts = {"target": built.formula, "domain": str(built.region), "error": above(built.error)}
    depth, neurons, weights, _ = built.size
    facts |= {"depth": depth, "neurons": neurons, "weights": weights}
    facts["largest"] = above(built.size.largest)
    facts["values"] = {}
    for point in points:
        inputs = point.split(",")
        if isinstance(built, Certified):
            outputs = [built(*inputs, digits=digits)]
        else:
            outputs = evaluation.evaluate(built, *inputs, digits=digits)
        facts["values"][point] = ", ".join(_ball(value, digits) for value in outputs)
    return facts


def _ball(value: acb, digits: int) -> str:
    whole = len(str(abs(value).upper().floor().unique_fmpz() or ""))
    return f"{value.real.str(whole + digits)} + {value.imag.str(whole + digits)}*i"


def _show(facts: dict[str, Any], as_json: bool) -> None:
    if as_json:
        click.echo(msgspec.json.encode(facts))
        return
    if "error" in facts:
        click.echo("within {error} of {target}, for inputs with {domain}".format(**facts))
    counted = (
        "{depth} layers, {neurons:,} neurons, {weights:,} weights of modulus at most {largest}"
    )
    click.echo(counted.format(**facts))
    for point, value in facts["values"].items():
        click.echo(f"at {point}: {value}")


for _name, _build in CONSTRUCTIONS.items():
    network.add_command(_command(_name.replace("_", "-"), _build))
