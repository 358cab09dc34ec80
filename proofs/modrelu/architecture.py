"""The architecture of Theorem 9: one network for every function, but for its output weights.

Coordinates are numbered Re(z_1), ..., Re(z_d), Im(z_1), ..., Im(z_d). A term belongs to a node m
of the grid and a multi-index; it is the product of a bump in each coordinate x, and of powers of
the offsets x - m/(2K). All of these are real, which repairs the imaginary bumps and index slips.
"""

from __future__ import annotations

from collections.abc import Iterator
from functools import cached_property, lru_cache
from itertools import combinations_with_replacement, product
from math import factorial
from typing import NamedTuple, TypeAlias

from flint import fmpq

from verify.proofs.modrelu.blocks import MOST_CELLS, bump, coordinate
from verify.proofs.modrelu.certified import (
    Certified,
    Region,
    choose,
    guard,
    read_count,
    read_eps,
)
from verify.proofs.modrelu.gaussian import Gaussian, Number
from verify.proofs.modrelu.network import Beside, Chain, Network, Size, delay, linear, select
from verify.proofs.modrelu.products import chained, multiply, shallow_multiply

Node: TypeAlias = tuple[int, ...]
Powers: TypeAlias = tuple[int, ...]  # A multi-index, as a sorted list of coordinates.

ABOVE_ROOT_2 = fmpq(14143, 10000)
CUBE = Region(fmpq(2), (fmpq(0), fmpq(1)), (fmpq(0), fmpq(1)))
RADIUS = fmpq(4)  # Of the multiplier in Lemma 10.
MULTIPLIERS = {"paper": multiply, "shallow": shallow_multiply}


class Term(NamedTuple):
    node: Node
    powers: Powers


class Architecture:
    """Theorem 9 on the unit cube of C^dim, for derivatives up to `order` that are at most 1.

    `multiplier` is the `paper`'s or the `shallow` one. `grid` is the `paper`'s, from (6.1), or the
    `coarse` one that a sharper bound on Taylor's remainder allows.
    """

    def __init__(
        self,
        dim: Number,
        order: Number,
        eps: Number,
        *,
        multiplier: str = "paper",
        grid: str = "paper",
    ) -> None:
        d, n = read_count(dim, "dim", 1, 2), read_count(order, "order", 1, 6)
        self.dim, self.order, self.eps = d, n, read_eps(eps, "Theorem 9", fmpq(1, 2))
        self.options = {"multiplier": multiplier, "grid": grid}

        # Take the least K with spread/K^n <= eps/2, and leave the products what is left of eps.
        sharp = fmpq((3 * d) ** n, 4**n * factorial(n))
        grids = {"paper": (fmpq(4**d * d**n, factorial(n)), 6), "coarse": (ABOVE_ROOT_2 * sharp, 9)}
        spread, share = choose(grid, "grid", grids)
        fits = (k for k in range(1, MOST_CELLS + 1) if spread / k**n <= self.eps / 2)
        self.cells = k = next(fits, 0)
        guard(k > 0, f"the grid would need over {MOST_CELLS} cells a side; raise eps or the order")
        self.shapes: list[Powers] = [
            powers for j in range(n) for powers in combinations_with_replacement(range(2 * d), j)
        ]
        self.nodes = (2 * k + 1) ** (2 * d)
        self.terms: int = self.nodes * len(self.shapes)
        self.longest = 2 * d + n - 1
        fine = self.eps / (share * self.longest * self.terms)
        self.multiplier: Certified = choose(multiplier, "multiplier", MULTIPLIERS)(RADIUS, fine)
        self.delta = fine**2
        self._factor = lru_cache(maxsize=None)(self._build_factor)

        # Lemma 10, for the multiplier's certified error. It keeps every signal within RADIUS.
        rough, factor_error = self.multiplier.error, bump(k, 0, self.delta).error
        guard(rough < fmpq(1, self.longest + 1), "the multiplier is too rough for Lemma 10")
        guard(factor_error <= rough**2, "the factors are too rough for Lemma 10")
        self.term_error: fmpq = 3 * self.longest * rough
        self.taylor_error: fmpq = sharp / k**n  # Row `taylor`, for each real part.

    @property
    def error(self) -> fmpq:
        """A bound on the error for every function of the unit ball, whose Taylor coefficients
        have real and imaginary parts in [-1, 1]."""
        return ABOVE_ROOT_2 * (self.taylor_error + self.terms * self.term_error)

    def __iter__(self) -> Iterator[Term]:
        for node in product(range(2 * self.cells + 1), repeat=2 * self.dim):
            yield from (Term(node, powers) for powers in self.shapes)

    def near(self, point: list[Gaussian]) -> list[Term]:
        """The terms whose exact bumps do not vanish at the point."""
        k, coordinates = self.cells, [*(z.re for z in point), *(z.im for z in point)]
        reach = [
            [m for m in range(2 * k + 1) if abs(4 * k * x - 2 * m) < fmpq(3, 2)]
            for x in coordinates
        ]
        return [Term(node, powers) for node in product(*reach) for powers in self.shapes]

    def network(self, term: Term) -> Network:
        """A term, within `term_error` on the cube, padded to the depth of the longest."""
        factors = [self._factor(*factor) for factor in self._factors(term)]
        padding = (self.longest - len(factors)) * (self.multiplier.network.depth - 1)
        product = chained(self.multiplier, len(factors))
        return Chain(Beside(*factors), product, delay(RADIUS, padding))

    def _factors(self, term: Term) -> list[tuple[int, int, bool]]:
        bumps = [(axis, m, True) for axis, m in enumerate(term.node)]
        return bumps + [(axis, term.node[axis], False) for axis in term.powers]

    def _build_factor(self, axis: int, m: int, is_bump: bool) -> Network:
        """A bump, or an offset. An offset has 1/(4K) of a bump's error, and modulus below 2."""
        k, part = self.cells, "re" if axis < self.dim else "im"
        z = select(self.dim, axis % self.dim)
        if is_bump:
            return Chain(z, bump(k, m, self.delta, part=part).network)
        x = coordinate(part, 2, self.delta / (4 * k))
        return Chain(z, x.network, linear(1, bias=-fmpq(m, 2 * k)), delay(RADIUS, 1))

    @cached_property
    def size(self) -> Size:
        """The counts when no output weight is zero, and a bound on B for the whole unit ball.

        The node affects only the hidden biases of a term's factors, so one term of each shape and
        one factor of each kind are counted.
        """
        d, side = self.dim, range(2 * self.cells + 1)
        neurons, weights, largest, bias = d + 1, 0, fmpq(0), fmpq(0)
        for powers in self.shapes:
            term = Term((0,) * 2 * d, powers)
            network = self.network(term)
            output = network.outline.ends[-1]
            constant = output.rows[0].bias
            neurons += self.nodes * (network.size.neurons - d - 1)
            weights += self.nodes * (network.size.weights - bool(constant))
            largest = max(largest, network.size.largest_norm, 2 * output.largest_norm)
            bias += self.nodes * (abs(constant.re) + abs(constant.im))
            for axis, _, is_bump in self._factors(term):
                sizes = [self._factor(axis, m, is_bump).size for m in side]
                change = sum(size.weights - sizes[0].weights for size in sizes)
                weights += self.nodes // len(side) * change
                largest = max(largest, *(size.largest_norm for size in sizes))
        return Size(network.depth, neurons, weights + bool(bias), max(largest, 2 * bias**2))
