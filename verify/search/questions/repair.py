"""What can be proved near a statement that is false or undefined.

The edits are made to the statement's text, so that a repair keeps the author's names and layout.
"""

from __future__ import annotations

import re
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import islice
from typing import NamedTuple, TypeAlias

from flint import ctx, fmpq

from verify.calculus.point import Point, Undefined, Unknown
from verify.calculus.signs import PRECISION
from verify.errors import ClaimError
from verify.kernel.theorem import Theorem
from verify.kernel.witness import Counterexample
from verify.language.expr import Expr, num
from verify.language.notation.domains import Domain, bracketed, split
from verify.language.notation.reading import draft
from verify.language.parser import read_statement, read_term, scope_of
from verify.language.printer import ATOM, SUM, level, show
from verify.language.statement import Binding, Statement
from verify.language.tokens import COMPARISONS, KEYWORDS, Source, Token, find, spell, tokenize
from verify.language.variants import with_constant
from verify.search.numerics.identify import rational
from verify.search.prover import OutOfTime
from verify.search.questions.threshold import Family, Settle, cured, fault, nearby

Edit: TypeAlias = tuple[Statement, str]  # A statement, and what was changed.

_WEAKER = {"<": "<=", ">": ">="}
_FLIPPED = {"<": ">", ">": "<", "<=": ">=", ">=": "<="}
_ENDS_A_TERM = ("+", "-", ",", *COMPARISONS, *KEYWORDS)
_MOST_EDITS = 12  # Of one kind.
_MOST_PROOFS = 3  # Attempts, for one kind.
_SHARE = 0.8  # Of the time, after which no edit is begun, so that the last one can finish.


class Repair(NamedTuple):
    statement: Statement
    theorem: Theorem
    change: str


def repairs(
    wrong: Counterexample, settle: Settle, seconds: float = 5, harder: Settle | None = None
) -> list[Repair]:
    """At most one repair of each kind: those that are found in so many seconds.

    A sharp constant is the likeliest repair and the hardest to prove, so it also goes to `harder`.
    """
    editor = _Editor(wrong, time.monotonic() + _SHARE * seconds)
    found: list[Repair] = []
    slight = (editor.weak_relations, editor.open_ends)
    others = [editor.named_constants, editor.indices, editor.signs, editor.misprints]
    others += [editor.ranges, editor.constants, editor.directions]
    sharp = (editor.named_constants, editor.constants)
    unproved: list[Edit] = []
    with ctx.workprec(PRECISION):
        for kind in (*slight, *others):
            if found and kind is others[0]:
                break  # The claim fails only at its edge, and larger changes would lose more.
            with suppress(ClaimError, OutOfTime):
                found += _first_proved(kind(), settle, unproved if kind in sharp else [])
        if harder and unproved:
            found += _proved(unproved[0], harder)
    return list({(r.statement.text, r.statement.context): r for r in found}.values())


def _first_proved(edits: Iterator[Edit], settle: Settle, unproved: list[Edit]) -> list[Repair]:
    """If there is none, those that seemed true are added to `unproved`."""
    tried = []
    for edit in islice((edit for edit in edits if not fault(edit[0])), _MOST_PROOFS):
        if found := _proved(edit, settle):
            return found
        tried.append(edit)
    unproved += tried
    return []


def _proved(edit: Edit, settle: Settle) -> list[Repair]:
    statement, change = edit
    outcome = settle(statement)
    if outcome.theorem and outcome.point is not None:
        return [Repair(statement, outcome.theorem, change)]
    return []


class _Editor:
    def __init__(self, wrong: Counterexample, deadline: float) -> None:
        self.wrong, self.statement, self.deadline = wrong, wrong.statement, deadline
        parts = draft(tokenize(Source(self.statement.text)), scope_of(self.statement))
        self.head, self.domain = parts.head, parts.domain

    def _require_time(self) -> None:
        if time.monotonic() > self.deadline:
            raise OutOfTime

    def _read(self, head: Sequence[Token], domain: Domain) -> Statement:
        self._require_time()
        return read_statement(spell([*head, *domain.tokens()]), self.statement.context)

    def _respelt(self, texts: dict[int, str]) -> Statement:
        parts = (_tokens(texts[k]) if k in texts else [token] for k, token in enumerate(self.head))
        return self._read([token for part in parts for token in part], self.domain)

    def _places(self, wanted: Callable[[int, str], bool]) -> list[int]:
        return [k for k, token in enumerate(self.head) if wanted(k, token.text)][:_MOST_EDITS]

    def _stands_alone(self, k: int) -> bool:
        """Whether a token is a whole side or a whole argument."""
        before = self.head[k - 1].text if k else ","
        after = self.head[k + 1].text if k + 1 < len(self.head) else ","
        return before in (",", "(", *COMPARISONS) and after in (",", ")", *COMPARISONS)

    def _relations(self, table: dict[str, str]) -> Iterator[Edit]:
        places = self._places(lambda _, text: text in table)
        for chosen in [[k] for k in places] + [places] * (len(places) > 1):
            texts = {k: table[self.head[k].text] for k in chosen}
            changes = dict.fromkeys(f"{new} for {self.head[k].text}" for k, new in texts.items())
            yield self._respelt(texts), ", ".join(changes)

    def weak_relations(self) -> Iterator[Edit]:
        return self._relations(_WEAKER)

    def directions(self) -> Iterator[Edit]:
        return self._relations(_FLIPPED)

    def signs(self) -> Iterator[Edit]:
        for k in self._places(lambda _, text: text in ("+", "-")):
            old = self.head[k].text
            before = self.head[k - 1].text if k else "("
            binary = before[-1].isalnum() or before[-1] in ")_"
            new = "-" if old == "+" else "+" if binary else ""
            term = self.head[k + 1 : find([*self.head, self.head[k]], _ENDS_A_TERM, k + 1)]
            yield self._respelt({k: new}), f"the other sign before {spell(term)}"

    def indices(self) -> Iterator[Edit]:
        """One use of an integer variable, or a limit of a sum, moved by one."""
        integers = {x.name for x in self.statement.variables if x.kind == "Z"}

        alone = self._stands_alone

        def is_limit(k: int, text: str) -> bool:
            return text.isdigit() and alone(k) and self.head[k - 1].text == ","

        for k in self._places(lambda k, text: text in integers or is_limit(k, text)):
            old = self.head[k].text
            for step in (1, -1):
                new = str(int(old) + step) if old.isdigit() else f"{old} {'+-'[step < 0]} 1"
                yield self._respelt({k: new if alone(k) else f"({new})"}), f"{new} for {old}"

    def misprints(self) -> Iterator[Edit]:
        """In an equation, where no constant has slack: an integer halved, doubled or off by one."""
        is_equation = any(token.text == "==" for token in self.head)
        for k in self._places(lambda _, text: is_equation and text.isdigit()):
            old = int(self.head[k].text)
            for new in sorted({2 * old, old // 2, old + 1, old - 1} - {-1, 0}):
                yield self._respelt({k: str(new)}), f"{new} for {old}"

    def constants(self) -> Iterator[Edit]:
        """The sharp value for one number other than an exponent, or for a new factor."""
        places = self._places(lambda k, text: text[0].isdigit() and self.head[k - 1].text != "^")
        for k in sorted(places, key=lambda k: -len(self.head[k].text))[:3]:
            old = self.head[k].text
            if self.wrong.verdict == "refuted" and (value := read_term(old, {}).exact):
                family = partial(self._with_number, k)
                for new in self._rescaled(family, value):
                    yield family(new), f"{show(new)} for {old}"
        match split(self.head, COMPARISONS):
            case [left, [relation], right] if relation.text in _FLIPPED:
                family = partial(self._with_factor, [*left, relation], right)
                for new in self._rescaled(family, fmpq(1)):
                    yield family(new), f"the factor {show(new)} on the right"

    def named_constants(self) -> Iterator[Edit]:
        """The sharp value for a number that a `let` names."""
        mentioned = {token.text for token in self.head}
        lets = (re.fullmatch(r"let (\w+) = ([\d./]+)", line) for line in self.statement.context)
        for name, old in (let.groups() for let in lets if let and let[1] in mentioned):
            if self.wrong.verdict == "refuted" and (value := read_term(old, {}).exact):
                family = partial(self._with_constant, name)
                for new in self._rescaled(family, value):
                    yield family(new), f"{name} = {show(new)} for {name} = {old}"

    def _with_constant(self, name: str, value: Expr) -> Statement:
        self._require_time()
        return with_constant(self.statement, name, value)

    def _rescaled(self, family: Family, value: fmpq) -> list[Expr]:
        """Sharp values of the same sign and order of size."""
        trials = (t for t in nearby(value, far=False) if t > 0)
        return self._sharp(family, value, trials, whole=False)

    def _with_factor(self, before: list[Token], side: list[Token], factor: Expr) -> Statement:
        side = bracketed(side) if len(side) > 1 else side
        text = show(factor) if level(factor) > SUM else f"({show(factor)})"
        return self._read([*before, *_tokens(f"{text}*"), *side], self.domain)

    def _with_number(self, k: int, value: Expr) -> Statement:
        plain = level(value) == ATOM or self._stands_alone(k)
        return self._respelt({k: show(value) if plain else f"({show(value)})"})

    def _sharp(self, family: Family, bad: fmpq, trials: Iterator[fmpq], whole: bool) -> list[Expr]:
        with suppress(ClaimError):  # No such number can stand there.
            if threshold := cured(family, self.wrong, bad, trials):
                threshold = threshold.narrowed(family, 10, whole)
                if whole:
                    return [num(threshold.good)]
                return [*threshold.closed_forms(), *threshold.safe_values((4,))]
        return []

    def _with_binding(self, new: Binding) -> Statement:
        bindings = [
            (name, _tokens(_members(new)) if name.text == new.var.name else members)
            for name, members in self.domain.bindings
        ]
        return self._read(self.head, Domain(bindings, self.domain.conditions))

    def _narrower(self, new: Binding) -> Edit:
        return self._with_binding(new), f"{new.var.name} in {_members(new)}"

    def open_ends(self) -> Iterator[Edit]:
        """A closed end made open, or the witness itself left out."""
        point = self.wrong.evidence.point
        for old in (b for b in self.statement.bindings if b.var.kind == "R"):
            for low, high in ((True, old.high_open), (old.low_open, True), (True, True)):
                new = replace(
                    old, low_open=low and bool(old.low), high_open=high and bool(old.high)
                )
                if _members(new) != _members(old):
                    yield self._narrower(new)
        values = [(x, value) for x, value in point.items() if x.kind != "Z"]
        twins = [(x, y) for x, a in values for y, b in values if a is b and x.name < y.name]
        for x, value in (*twins, *values):
            condition = f"{x.name} != {show(value)}"
            domain = self.domain + Domain([], [_tokens(condition)])
            yield self._read(self.head, domain), f"the condition {condition}"

    def ranges(self) -> Iterator[Edit]:
        """One end of one variable, moved in past the faults."""
        point = self.wrong.evidence.point
        for old in self.statement.bindings[:4]:
            if old.var.kind == "C" or old.var not in point:
                continue
            for side in (1, -1):
                with suppress(Undefined, Unknown):
                    yield from self._moved_end(old, side, rational(Point({}).value(point[old.var])))

    def _moved_end(self, old: Binding, side: int, bad: fmpq) -> Iterator[Edit]:
        """Side 1 raises the lower end, and -1 lowers the upper one."""
        whole, other = old.var.kind == "Z", old.high if side > 0 else old.low

        def moved(end: Expr, is_open: bool = False) -> Binding:
            if side > 0:
                return replace(old, low=end, low_open=is_open)
            return replace(old, high=end, high_open=is_open)

        if other is None:
            steps = [fmpq(4**k) * max(abs(bad) / 16, fmpq(1)) for k in (0, 1, 2, 4, 8)]
        else:
            room = abs(rational(Point({}).value(other)) - bad)
            steps = [room * share for share in (fmpq(1, 2), fmpq(9, 10), fmpq(99, 100))]
        trials = (bad + side * (step.floor() if whole else step) for step in steps)
        for end in self._sharp(lambda t: self._with_binding(moved(t)), bad, trials, whole):
            yield self._narrower(moved(end))
            if not whole and fault(self._with_binding(moved(end))):
                yield self._narrower(moved(end, is_open=True))


def _tokens(text: str) -> list[Token]:
    return tokenize(Source(text))[:-1]


def _members(b: Binding) -> str:
    low, high = show(b.low) if b.low else "-oo", show(b.high) if b.high else "oo"
    if b.var.kind == "Z":
        return f"{low}..{high}"
    opener, closer = "[("[b.low_open or not b.low], "])"[b.high_open or not b.high]
    return f"{opener}{low}, {high}{closer}"
