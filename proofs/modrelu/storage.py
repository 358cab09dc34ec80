"""Saved networks: flat, as `layers`, or as the graph of their distinct `blocks`."""

from __future__ import annotations

from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Annotated, Literal, TypeAlias

import msgspec
from flint import fmpq
from msgspec import Meta, Struct

from verify.audit import files
from verify.errors import ClaimError
from verify.proofs.modrelu.affine import Affine, Row
from verify.proofs.modrelu.certified import Certified, guard
from verify.proofs.modrelu.gaussian import ZERO, Gaussian
from verify.proofs.modrelu.network import Beside, Chain, Identity, Layers, Network, Size

MOST_FLAT_WEIGHTS = 2_000_000
MOST_NESTING = 100
MOST_LAYERS = 100_000

Index: TypeAlias = Annotated[int, Meta(ge=0)]
Width: TypeAlias = Annotated[int, Meta(ge=1, le=MOST_FLAT_WEIGHTS)]
Rational: TypeAlias = Annotated[str, Meta(pattern=r"\A-?[0-9]+(/[1-9][0-9]*)?\Z")]


class SavedLayer(Struct, frozen=True):
    shape: tuple[Width, Width]
    weights: tuple[tuple[Index, Index, Rational, Rational], ...]
    bias: tuple[tuple[Index, Rational, Rational], ...]


class SavedLayers(Struct, frozen=True, tag="layers"):
    layers: tuple[SavedLayer, ...]


class SavedIdentity(Struct, frozen=True, tag="identity"):
    radius: Rational


class SavedChain(Struct, frozen=True, tag="chain"):
    parts: tuple[Index, ...]  # Places of earlier blocks.


class SavedBeside(Struct, frozen=True, tag="beside"):
    parts: tuple[Index, ...]


SavedBlock: TypeAlias = SavedLayers | SavedIdentity | SavedChain | SavedBeside


class Saved(Struct, frozen=True, omit_defaults=True):
    """A file, with either `layers` or `blocks`. The last block is the network."""

    format: Literal[1]
    generator: str
    recipe: dict[str, str] = {}
    layers: tuple[SavedLayer, ...] = ()
    blocks: tuple[SavedBlock, ...] = ()


def save(network: Network | Certified, path: Path | str, *, flat: bool = False) -> None:
    """Write a network as JSON. A certified one is saved with its recipe."""
    recipe = {} if isinstance(network, Network) else dict(network.recipe)
    if flat:
        require_flat(network.size)
    plain = network if isinstance(network, Network) else network.network
    files.write({Path(path): msgspec.json.encode(record(plain, recipe, flat=flat))})


def require_flat(size: Size) -> None:
    guard(
        size.weights <= MOST_FLAT_WEIGHTS,
        f"the network has {size.weights:,} weights, and at most {MOST_FLAT_WEIGHTS:,} are written "
        "flat; save its shared blocks instead (--blocks)",
    )


def record(network: Network, recipe: Mapping[str, str], *, flat: bool) -> Saved:
    """What is saved. Equal constructions give equal records, however their blocks were shared."""
    header = Saved(1, files.SIGNATURE["generator"], dict(recipe))
    if flat:
        return msgspec.structs.replace(header, layers=tuple(map(_saved_layer, network.layers())))
    places: dict[SavedBlock, int] = {}

    @cache
    def place(block: Network) -> int:
        saved: SavedBlock
        if isinstance(block, Chain | Beside):
            parts = tuple(map(place, block.parts))
            saved = SavedChain(parts) if isinstance(block, Chain) else SavedBeside(parts)
        elif isinstance(block, Identity):
            saved = SavedIdentity(str(block.radius))
        else:
            saved = SavedLayers(tuple(map(_saved_layer, block.layers())))
        return places.setdefault(saved, len(places))

    place(network)
    return msgspec.structs.replace(header, blocks=tuple(places))


def _saved_layer(layer: Affine) -> SavedLayer:
    rows = list(enumerate(layer.rows))
    return SavedLayer(
        (len(rows), layer.inputs),
        tuple((j, k, str(w.re), str(w.im)) for j, row in rows for k, w in row.weights),
        tuple((j, str(row.bias.re), str(row.bias.im)) for j, row in rows if row.bias),
    )


def read(path: Path | str) -> Saved:
    try:
        return msgspec.json.decode(Path(path).read_bytes(), type=Saved)
    except OSError as error:
        raise ClaimError(f"cannot read {path}: {error.strerror}") from None
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        raise ClaimError(f"{path} is not a saved network of format 1: {error}") from None


def load(path: Path | str) -> Network:
    """The network in a file, in either form. `load_certified` also restores its bound."""
    saved = read(path)
    guard(bool(saved.layers) != bool(saved.blocks), f"{path} needs either layers or blocks")
    blocks: list[Network] = []
    nesting: list[int] = []
    for entry in saved.blocks or [SavedLayers(saved.layers)]:
        if isinstance(entry, SavedChain | SavedBeside):
            guard(all(k < len(blocks) for k in entry.parts), "a block refers to a later one")
            join = Chain if isinstance(entry, SavedChain) else Beside
            blocks.append(join(*(blocks[k] for k in entry.parts)))
            nesting.append(1 + max(nesting[k] for k in entry.parts))
        else:
            blocks.append(_leaf(entry))
            nesting.append(0)
        guard(nesting[-1] <= MOST_NESTING, f"blocks are nested more than {MOST_NESTING} deep")
        guard(blocks[-1].depth <= MOST_LAYERS, f"the network has over {MOST_LAYERS:,} layers")
    return blocks[-1]


def _leaf(entry: SavedIdentity | SavedLayers) -> Network:
    if isinstance(entry, SavedIdentity):
        return Identity(fmpq(entry.radius))
    return Layers(*map(_layer, entry.layers))


def _layer(saved: SavedLayer) -> Affine:
    height, width = saved.shape
    matrix: list[dict[int, Gaussian]] = [{} for _ in range(height)]
    bias: dict[int, Gaussian] = {}
    for j, k, re, im in saved.weights:
        guard(j < height and k < width and k not in matrix[j], "a weight is misplaced or repeated")
        matrix[j][k] = Gaussian(fmpq(re), fmpq(im))
    for j, re, im in saved.bias:
        guard(j < height and j not in bias, "a bias is misplaced or repeated")
        bias[j] = Gaussian(fmpq(re), fmpq(im))
    rows = (Row.of(weights.items(), bias.get(j, ZERO)) for j, weights in enumerate(matrix))
    return Affine(width, tuple(rows))
