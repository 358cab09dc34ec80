"""Choosing the moves of a subdivision while the kernel checks them."""

from __future__ import annotations

from math import isfinite

import numpy as np
from flint import ctx, fmpq
from numpy.typing import NDArray

from verify.calculus.enclosure import decide
from verify.calculus.subdivision import WIDE, Cell, Face
from verify.calculus.survey import Problem, Rough, Survey, shown
from verify.kernel.enclose import CLOSED, FACES, MAX_HALVINGS, OPEN
from verify.language.expr import Expr
from verify.language.logic import negation
from verify.search.prover import Prover, Stuck

Mask = NDArray[np.bool_]

MAX_OPEN = 8  # Faces that are left to other tactics.
MAX_BARREN = 12  # Rounds in a row in which no cell is closed.


class Violated(Stuck):
    """The claim is false at a point of the domain, or seems to be."""

    def __init__(self, point: dict[Expr, fmpq]) -> None:
        self.point = point


class Chooser:
    """Doubles come first. Arb gets the cells where they are blind, as long as that pays."""

    def __init__(self, prover: Prover, patience: int) -> None:
        self.prover = prover
        self.patience = patience  # How often Arb may yet fail to close a cell.
        self.closed = self.open = self.faces = 0
        self._rounds: list[str] = []
        self._barren = 0

    def recorded(self) -> str:
        return " ".join(self._rounds)

    def moves(self, survey: Survey) -> list[str]:
        with np.errstate(all="ignore"):
            moves = self._next(survey) if self._rounds else self._first(survey)
        self._rounds.append(" ".join(moves))
        closed = moves.count(CLOSED)
        self.closed += closed
        self._barren = 0 if closed else self._barren + 1
        if self._barren > MAX_BARREN * (1 + self.prover.effort):
            raise Stuck
        return moves

    def _first(self, survey: Survey) -> list[str]:
        problem = survey.problem
        size = min(sum(term.size for term in problem.margins.values()), 5000)
        self.prover.spend(50 + 2 * size)
        if survey.precise(0).closed_at_sight:
            return [CLOSED]
        if not problem.variables:
            raise Stuck
        self.prover.spend(200 + 3 * size * problem.order * len(problem.variables))
        if len(problem.variables) <= 2 and all(lo < hi for lo, hi in survey.cells[0]):
            return ["4" if len(problem.variables) == 1 else "22"]  # That costs no more than one.
        return self._next(survey)

    def _next(self, survey: Survey) -> list[str]:
        program, count = survey.problem.program, len(survey.cells)
        overhead, each = 150 + 6 * program.calls, 2 + program.size / 150 + 4 * program.by_arb
        self.prover.spend(overhead + each * count)
        rough = survey.rough()
        moves = [CLOSED] * count
        if not len(left := np.flatnonzero(~rough.closed)):
            return moves
        blind = self._blind(survey, rough, left)
        if len(self._rounds) == 1 and blind.all() and len(left) == count:
            self.patience += (
                4 * count
            )  # The whole claim is finer than doubles: no point of contact.
        halvings = int(np.log2(max(overhead / each / len(left), 1) + 1.5))
        words = _words(survey, rough, left, min(halvings, MAX_HALVINGS - 1), blind)
        unknown = ~np.isfinite(rough.margins[:, :, left]).all(axis=(0, 1))
        tries = 2
        for i, word, is_blind, is_unknown in zip(
            left.tolist(), words, blind.tolist(), unknown.tolist(), strict=True
        ):
            if is_blind or not word.strip("0"):
                word = self._in_arb(survey, i, word)
            elif is_unknown and tries:  # A pole or an infinite end, where Arb keeps one bound.
                self.prover.spend(30 + 2 * survey.problem.claim.size)
                word = CLOSED if survey.precise(i).closed_at_sight else word
                tries -= word != CLOSED
            moves[i] = word
        return moves

    def _blind(self, survey: Survey, rough: Rough, left: NDArray[np.intp]) -> Mask:
        """The cells at whose centre doubles do not settle the claim, so that no cut will help."""
        problem = survey.problem
        centre = rough.at_centre[:, :, left]
        fine = np.zeros(len(left), bool)
        opaque = np.full(len(left), bool(problem.tape.terms))
        for k in problem.root.integers:  # A few more cuts make such cells points.
            fine |= rough.spans[0, k, left] > -rough.spans[1, k, left]
        blur = centre[0] + centre[1]
        fine |= problem.closed(rough.ends(centre + 4 * blur), lambda _: True)
        suspect = ~fine
        if suspect.any():
            hi, lo = centre[0], -centre[1]
            undecided = ~((lo > 4 * blur) | (hi < -4 * blur))
            clear = np.flatnonzero(suspect & ~undecided.any(axis=0))
            if len(clear):
                self._examine(problem, survey.cells[left[clear[np.argmin(hi[0, clear])]]])
            bounded = np.isfinite(rough.spans[:, :, left]).all(axis=(0, 1))
            if opaque.any():
                self._examine(problem, survey.cells[left[np.argmin(lo[0])]])
            suspect &= undecided.any(axis=0) & bounded & ~opaque
        return suspect

    def _examine(self, problem: Problem, cell: Cell) -> bool:
        """Whether the claim is true at the centre of a cell. Stop if it is false in the domain."""
        self.prover.spend(50 + 3 * problem.claim.size)
        box = problem.root.box(cell)
        point = {}
        for x, span, c in zip(problem.variables, cell, problem.root.centre(cell, box), strict=True):
            if isinstance(span, Face) and span.term.exact is not None:
                point[x] = span.term.exact
            elif c is None:
                return True
            else:
                box[x], point[x] = c, c.lo.fmpq()
        truth = decide(problem.claim, box)
        if truth is False and all(decide(h, box) for h in problem.constraints):
            raise Violated(point)
        return bool(truth)

    def _in_arb(self, survey: Survey, i: int, word: str) -> str:
        problem, cell, precise = survey.problem, survey.cells[i], survey.precise(i)
        weight = 1 + ctx.prec / 1000
        self.prover.spend(weight * (100 + 12 * problem.claim.size))
        if precise.closed_by_series:
            return CLOSED
        self.patience -= 1
        self.prover.spend(weight * 2 * len(problem.steps))
        if precise.closed:
            return CLOSED
        free = [k for k, s in enumerate(cell) if s[0] < s[1] and not isinstance(s, Face)]
        sides = {
            k: FACES[side]
            for k in free
            for side in (0, 1)
            if isfinite(cell[k][side]) and precise.least_at(k, side)
            if not any(problem.variables[k] in h.free for h in problem.constraints)
        }
        if sides:
            return "".join(sides.get(k, "0") for k in range(len(cell)))
        true = self._examine(problem, cell)
        if any(isinstance(span, Face) for span in cell) and not (true and free):
            self.open += 1
            if self.open <= MAX_OPEN:
                return OPEN
        if self.patience < 0 or self.open > MAX_OPEN or not word.strip("0"):
            raise Stuck
        if not (true or problem.constraints):
            raise Stuck
        return word


def _words(
    survey: Survey, rough: Rough, left: NDArray[np.intp], cuts: int, blind: Mask
) -> list[str]:
    """For each open cell: go to the faces where the margin is least, or cut where it helps most."""
    problem = survey.problem
    spans, slopes = rough.spans[:, :, left], rough.slopes[:, :, left]
    hi, lo = spans[0], -spans[1]
    width, far, near = hi - lo, np.maximum(hi, -lo), np.maximum(np.maximum(lo, -hi), 1.0)
    free = width > 1e-15 * far  # Faces, and spans that doubles cannot cut, are no wider.
    free |= np.isinf(far) & (near < 1e300)
    whole = np.array([min(b - a, WIDE) or 1.0 for a, b in problem.root.cell])[:, None]
    extent = np.where(far > WIDE * near, np.log2(np.minimum(far / near, 1e30)), width / whole)
    extent = np.where(whole < WIDE, width / whole, np.minimum(extent, width / near))
    smear = (slopes[0] + slopes[1] + 0.1 * np.maximum(slopes[0], slopes[1])) * width
    smear = np.where(free, smear, 0.0)
    inside = _inside(rough, left)
    # No variable is neglected for long, since an enclosure can be far from the truth.
    by_slope = smear / smear.max(axis=0) + 0.05 * extent / (extent * free).max(axis=0)
    score = np.where(
        free, np.where(np.isfinite(by_slope).all(axis=0) & inside, by_slope, extent), 0
    )
    codes = np.full(score.shape, ord("0"), np.uint8)
    movable = free & inside
    for k, x in enumerate(problem.variables if problem.constraints else ()):
        if not any(x in h.free for h in problem.constraints):
            movable[k] = free[k]
    down, up = (
        movable & (slopes[1] <= 0) & (lo > -np.inf),
        movable & (slopes[0] <= 0) & (hi < np.inf),
    )
    score[down | up] = 0
    columns = np.arange(len(left))
    for turn in range(cuts):
        best = score.argmax(axis=0)
        useful = score[best, columns] > 0
        codes[best, columns] += useful & ~blind if turn else useful
        score[best, columns] *= 0.4
    codes[up], codes[down] = ord(">"), ord("<")
    text = codes.T.tobytes().decode()
    return [text[k : k + len(codes)] for k in range(0, len(text), len(codes))]


def _inside(rough: Rough, left: NDArray[np.intp]) -> Mask:
    """The cells on which the constraints hold throughout."""
    opposite = rough.ends(rough.margins[::-1, :, left])
    inside = np.ones(len(left), bool)
    for h in rough.problem.constraints:
        inside &= shown(h, lambda atom: opposite(negation(atom)))
    return inside
