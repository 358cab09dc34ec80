"""The constructions by name, and saved networks certified again from their recipes."""

from __future__ import annotations

from collections.abc import Callable
from inspect import signature
from pathlib import Path

from verify.errors import ClaimError
from verify.proofs.modrelu import blocks, products, storage
from verify.proofs.modrelu.approximant import approximate
from verify.proofs.modrelu.certified import Certified, choose, guard

_BUILDERS: list[Callable[..., Certified]] = [
    blocks.identity,
    blocks.real_part,
    blocks.imaginary_part,
    blocks.relu,
    blocks.absolute_value,
    blocks.tent,
    blocks.bump,
    products.sawtooth,
    products.square,
    products.real_product,
    products.multiply,
    products.shallow_multiply,
    approximate,
]
CONSTRUCTIONS = {build.__name__: build for build in _BUILDERS}


def load_certified(path: Path | str) -> Certified:
    """A saved network with its bound, once every weight is seen to be that of its recipe."""
    saved = storage.read(path)
    parameters = dict(saved.recipe)
    guard("construction" in parameters, f"{path} has no recipe, and so no certified bound")
    build = choose(parameters.pop("construction"), "the construction", CONSTRUCTIONS)
    try:
        signature(build).bind(**parameters)
    except TypeError as error:
        raise ClaimError(f"the recipe in {path} is wrong: {error}") from None
    built = build(**parameters)
    if saved.layers:
        storage.require_flat(built.size)
    expected = storage.record(built.network, saved.recipe, flat=bool(saved.layers))
    guard(saved == expected, f"the weights in {path} are not those of its recipe")
    return built
