"""Choosing the moves of a subdivision while the kernel checks them."""

from __future__ import annotations

from math import isfinite

import numpy as np
from flint import ctx, fmpq
from numpy.typing import NDArray

from verify.arithmetic.floats import Floats
from verify.calculus.enclosure import decide
from verify.calculus.subdivision import WIDE, Cell, Face
from verify.calculus.survey import Problem, Rough, Survey, shown
from verify.kernel.enclose import CLOSED, FACES, MAX_HALVINGS, OPEN
from verify.language.expr import Expr
from verify.language.logic import negation
from verify.search.analytic import dive
from verify.search.prover import Prover, Stuck

Mask = NDArray[np.bool_]
Indices = NDArray[np.intp]

MAX_OPEN = 8  # Faces that are left to other tactics.
MAX_DEPTH = 20  # Rounds with few open cells. Many more only chase a singular point.
_FIRST_MOVES = {1: "5", 2: "33"}  # In doubles, so many cells cost little more than one.
_FINE_MOVE = "3"
_FEW = 6
_CONTACT = 3000  # The work for a claim that seems to touch equality, in the first round.
_DIVE_AFTER = 15_000
_TRUST = 3  # Once a dive has found slack, the cuts will end: they get so many times their share.
_BLUR = 4  # A margin within so many rounding errors of 0 is too close to call.


class Violated(Stuck):
    """The claim is false at a point of the domain."""

    def __init__(self, point: dict[Expr, fmpq]) -> None:
        self.point = point


class Chooser:
    """Doubles come first. Arb gets the cells where they are blind, as long as that pays."""

    def __init__(self, prover: Prover, patience: int, at_sight: bool, fine: bool) -> None:
        self.prover = prover
        self.patience = patience  # How often Arb may yet fail to close a cell.
        self.at_sight = at_sight  # Whether the natural enclosure of the whole box is worth a try.
        self.fine = fine  # Whether the claim seems too fine for doubles, so that each cell is dear.
        self.closed = self.open = 0
        self._rounds: list[str] = []
        self._depth = 0
        self._start = prover.left
        self._contact: bool | None = None  # Whether the margin seems to vanish, once looked into.

    def recorded(self) -> str:
        return " ".join(self._rounds)

    def moves(self, survey: Survey) -> list[str]:
        with np.errstate(all="ignore"):
            moves = self._next(survey) if self._rounds else self._first(survey)
        self._rounds.append(" ".join(moves))
        closed = moves.count(CLOSED)
        self.closed += closed
        self._depth += len(moves) - closed <= _FEW
        if self._depth > MAX_DEPTH * 2**self.prover.effort:
            raise Stuck
        return moves

    def _first(self, survey: Survey) -> list[str]:
        problem, count = survey.problem, len(survey.problem.variables)
        size = min(sum(term.size for term in problem.margins.values()), 5000)
        self.prover.spend(50 + 2 * size)
        if self.at_sight and survey.precise(0).closed_at_sight:
            return [CLOSED]
        if not count:
            raise Stuck
        self.prover.spend(200 + 3 * size * problem.order * count)
        if count in _FIRST_MOVES and not problem.program.by_arb:
            return [_FINE_MOVE if self.fine and count == 1 else _FIRST_MOVES[count]]
        return self._next(survey)

    def _next(self, survey: Survey) -> list[str]:
        program, count = survey.problem.program, len(survey.cells)
        overhead = 150 + 5 * program.calls
        each = 2 + program.size / 150 + 2 * program.powers + 15 * program.by_arb
        self.prover.spend((overhead + each * count) / (_TRUST if self._contact is False else 1))
        rough = survey.rough()
        moves = [CLOSED] * count
        if not len(left := np.flatnonzero(~rough.closed)):
            return moves
        self._look_ahead(survey, rough, left)
        blind = self._blind(survey, rough, left)
        if len(self._rounds) == 1 and len(left) == count and blind.all():
            self.patience += (
                4 * count
            )  # No point of contact: the whole claim is finer than doubles.
        words = _words(rough, left, blind, spare=2.5 * overhead / each)
        unknown = ~np.isfinite(rough.margins.take(left, axis=2).sum(axis=(0, 1)))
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

    def _look_ahead(self, survey: Survey, rough: Rough, left: Indices) -> None:
        """In several variables, cells multiply without end where the margin vanishes."""
        problem, spent = survey.problem, self._start - self.prover.left
        if len(problem.variables) < 2 or spent < min(max(self._start / 4, _CONTACT), _DIVE_AFTER):
            return
        if problem.claim.op == "!=" and self._contact is None:  # Mostly a pole at an open end.
            self._contact = True
        if self._contact is None and problem.claim.op in ("<", "<=") and not problem.program.by_arb:
            values = rough.at_centre[0, 0].take(left)
            if len(known := np.flatnonzero(np.isfinite(values))):
                self.prover.spend(dive.WORK)
                bottom = dive.dive(problem, survey.cells[left[known[np.argmin(values[known])]]])
                self._contact = bottom.vanishes
                if bottom.vanishes:
                    self._examine(problem, bottom.point)
        if self._contact and spent > _CONTACT * 5**self.prover.effort:
            raise Stuck

    def _blind(self, survey: Survey, rough: Rough, left: Indices) -> Mask:
        """The cells at whose centre doubles do not settle the claim, so that no cut will help."""
        problem, centre = survey.problem, rough.at_centre.take(left, axis=2)
        hi, lo = blurred = centre + _BLUR * (centre[0] + centre[1])
        doubtful: Mask = ~problem.closed(rough.ends(blurred), lambda _: True)
        if not doubtful.any():
            return doubtful
        close = ~((hi < 0) | (lo < 0)).all(axis=0)
        # Opaque terms have no value at the centre, so there Arb has to look.
        if len(failing := np.flatnonzero(doubtful & (~close | bool(problem.tape.terms)))):
            self._examine(problem, survey.cells[left[failing[np.argmin(hi[0, failing])]]])
        spans = rough.spans.take(left, axis=2)
        width = spans[0] + spans[1]
        cuttable = (width[problem.root.integers] > 0).any(axis=0) | np.isinf(width).any(axis=0)
        doubtful &= close & ~cuttable & (not problem.tape.terms)
        return doubtful

    def _examine(self, problem: Problem, cell: Cell) -> bool:
        """Whether the claim is true at the centre of a cell. Stop if it is false in the domain."""
        self.prover.spend(50 + 3 * problem.claim.size)
        box = problem.root.box(cell)
        point = {}
        for x, span, c in zip(problem.variables, cell, problem.root.centre(cell, box), strict=True):
            if isinstance(span, Face) and span.term.exact is not None:
                point[x] = span.term.exact
            elif c is None or abs(c.lo.man_exp()[1]) > 100_000:
                return True
            else:
                box[x], point[x] = c, c.lo.fmpq()
        truth = decide(problem.claim, box)
        if truth is False and all(decide(h, box) for h in problem.constraints):
            raise Violated(point)
        return bool(truth)

    def _in_arb(self, survey: Survey, i: int, word: str) -> str:
        problem, cell, precise = survey.problem, survey.cells[i], survey.precise(i)
        weight = 1 + ctx.prec / 1000 + problem.program.by_arb / 2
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
            if not any(k in mentioned for _, mentioned in problem.escapes)
        }
        if sides:
            return "".join(sides.get(k, "0") for k in range(len(cell)))
        true = self._examine(problem, cell)
        if any(isinstance(span, Face) for span in cell) and not (true and free):
            self.open += 1
            if self.open > MAX_OPEN:
                raise Stuck
            return OPEN
        if self.patience < 0 or not word.strip("0") or not (true or problem.constraints):
            raise Stuck
        return word


def _words(rough: Rough, left: Indices, blind: Mask, spare: float) -> list[str]:
    """For each open cell: go to the faces where the margin is least, and cut where it helps most.

    Saving a round is worth `spare` cells, so while there are fewer it makes several cuts at once.
    """
    spans, slopes = rough.spans.take(left, axis=2), rough.slopes.take(left, axis=2)
    width, far = spans[0] + spans[1], np.maximum(spans[0], spans[1])
    free = width > 1e-15 * np.minimum(far, 1e300)  # Not a face, nor too thin to cut.
    to_face = free & (slopes <= 0) & (spans < np.inf)
    guided: Mask | bool = True
    if escapes := rough.problem.escapes:
        guided = _inside(rough, left)
        to_face[:, sorted({k for _, mentioned in escapes for k in mentioned})] &= guided
    free &= ~(to_face[0] | to_face[1])
    most = min(int(np.log2(spare / len(left) + 1.5)), MAX_HALVINGS)
    cuts = np.where(blind, 1, _cuts_needed(rough, left, free, max(most, 1)))
    if len(width) == 1:
        codes = cuts * free
    else:
        codes = np.zeros(width.shape, np.intp)
        scores, columns = _scores(rough, spans, slopes, free, guided), np.arange(len(left))
        for turn in range(cuts.max()):
            best = scores.argmax(axis=0), columns
            codes[best] += cuts > turn
            scores[best] *= 0.4
        codes *= free
    codes += ord("0")
    codes[to_face[0]], codes[to_face[1]] = ord(">"), ord("<")
    text = codes.T.astype(np.uint8).tobytes().decode()
    return [text[k : k + len(codes)] for k in range(0, len(text), len(codes))]


def _cuts_needed(rough: Rough, left: Indices, free: Mask, most: int) -> Indices:
    """A cut in every variable brings the enclosure about five times nearer the centre's value."""
    if (
        len(rough.problem.margins) > 1 or len(left) <= _FEW
    ):  # Near the least margin, it says little.
        return np.full(len(left), most)
    value = -rough.at_centre[1, 0].take(left)
    excess = (value + rough.margins[1, 0].take(left)) / value
    needed = (np.log2(excess) / 2.3 + 1) * free.sum(axis=0)
    cuts: Indices = np.fmax(np.fmin(needed, most), 1).astype(np.intp)
    return cuts


def _scores(rough: Rough, spans: Floats, slopes: Floats, free: Mask, guided: Mask | bool) -> Floats:
    """How much each variable adds to the enclosure's excess, or else how wide it still is."""
    width = spans[0] + spans[1]
    whole = np.array([b - a or 1.0 for a, b in rough.problem.root.cell])[:, None]
    extent = width / whole
    if whole.max() > WIDE**2:  # There, widths count in proportion to the distance from 0.
        near = np.maximum(-np.minimum(spans[0], spans[1]), 1.0)
        extent = np.where(whole > WIDE**2, np.log2(1 + np.minimum(width / near, 1e4)), extent)
    extent = np.where(free, extent, 0.0)
    smear = np.where(free, (slopes[0] + slopes[1] + 0.1 * slopes.max(axis=0)) * width, 0.0)
    # No variable is neglected for long, since an enclosure can be far from the truth.
    scores = smear / smear.max(axis=0) + 0.05 * extent / extent.max(axis=0)
    return np.where(np.isfinite(scores.sum(axis=0)) & guided, scores, extent)


def _inside(rough: Rough, left: Indices) -> Mask:
    """The cells on which the constraints hold throughout."""
    opposite = rough.ends(rough.margins[::-1, :, left])
    inside = np.ones(len(left), bool)
    for h in rough.problem.constraints:
        inside &= shown(h, lambda atom: opposite(negation(atom)))
    return inside
