"""Statements at single points: the only source of the verdicts `refuted` and `undefined`."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any, Literal, NamedTuple, TypeAlias

from flint import acb, arb, fmpq

from verify.arithmetic.decimals import outward
from verify.calculus.point import PRECISIONS, Model, Point, Setting, Undefined, Unknown, decide
from verify.errors import Rejected
from verify.kernel import transcript
from verify.kernel.crossing import Segment, fault_on
from verify.kernel.goal import Goal
from verify.kernel.model import admissible, fits, has_calls, unknown_calls
from verify.kernel.proof import Proof, require
from verify.language.expr import ZERO, Expr, node, num, var
from verify.language.parser import read_term
from verify.language.printer import show
from verify.language.statement import Statement

Coordinates: TypeAlias = Mapping[Expr, Expr]  # A closed term for each variable.
Enclosure: TypeAlias = tuple[str, str]

_PRECISIONS = (*PRECISIONS, 4 * PRECISIONS[-1])


class Finding(NamedTuple):
    """What a statement does at a point, with the link that fails or the term without a value."""

    verdict: Literal["outside", "holds", "refuted", "undefined"]
    fault: Expr | None = None


def examine(statement: Statement, at: Point, *, relation: bool = True) -> Finding:
    """Read a statement from the left, leaving its suppositions aside. May raise `Unknown`."""
    try:
        for x in statement.variables:
            at.value(x)
    except Undefined:
        return Finding("outside")
    try:
        if not all(map(at.truth, statement.guards)):
            return Finding("outside")
        link = _false_part(statement.relation, at) if relation else None
    except Undefined as undefined:
        return Finding("undefined", undefined.part)
    return Finding("refuted", link) if link else Finding("holds")


def _false_part(formula: Expr, at: Point) -> Expr | None:
    if formula.op == "chain":
        return at.false_link(formula)
    if formula.op == "and":
        return next(filter(None, (_false_part(part, at) for part in formula.args)), None)
    return None if at.truth(formula) else formula


def _require_point(variables: Sequence[Expr], point: Coordinates) -> None:
    require(set(point) == set(variables), "each variable needs one value")
    for x, value in point.items():
        closed = not value.free and not has_calls(value)
        require(closed and fits(value, x.kind), f"{x.name} needs a number in {x.kind}")


def _decided(question: Callable[[], Finding]) -> Finding:
    try:
        return decide(question, _PRECISIONS)
    except Unknown:
        raise Rejected("the statement cannot be evaluated at the point") from None


def in_domain(statement: Statement, point: Coordinates) -> bool:
    """Whether a point is shown to meet the bounds and conditions."""
    try:
        _require_point(statement.variables, point)
        setting = Setting(statement.recursions)
        found = _decided(lambda: examine(statement, Point(point, setting), relation=False))
    except Rejected:
        return False
    return found.verdict == "holds"


@dataclass(frozen=True)
class Evidence:
    """A point, with models of any unknown functions and proofs that they are admissible there."""

    point: Coordinates
    models: Mapping[str, Model] = field(default_factory=dict)
    proofs: tuple[Proof, ...] = ()
    segment: Segment | None = None  # The point then lacks its variable.

    def setting(self, statement: Statement) -> Setting:
        return Setting(statement.recursions, self.models)

    def finding(self, statement: Statement) -> Finding:
        """What is certain of the statement here. Raises `Rejected` if nothing is."""
        if self.segment:
            return self._on_segment(statement, self.segment)
        _require_point(statement.variables, self.point)
        goals = admissible(statement, self.models, self.point)
        require(tuple(p.goal for p in self.proofs) == goals, "a supposition is not shown to hold")
        require(not any(p.cited for p in self.proofs), "a model's proof cites a lemma")
        return _decided(lambda: examine(statement, Point(self.point, self.setting(statement))))

    def _on_segment(self, statement: Statement, segment: Segment) -> Finding:
        x, low, high = segment
        named = statement.suppositions or statement.recursions or unknown_calls(statement)
        require(not named, "a sign change cannot stand for a point here")
        require(x.kind == "R" and x not in self.point and low < high, "that is no segment")
        _require_point(statement.variables, {**self.point, x: ZERO})

        def question() -> Finding:
            try:
                for value in self.point.values():
                    Point({}).value(value)
                fault = fault_on(statement, self.point, segment)
            except Undefined:
                raise Unknown from None
            return Finding("refuted" if fault.kind == "B" else "undefined", fault)

        return _decided(question)


def require_instance(statement: Statement, evidence: Evidence) -> None:
    """The statement holds at a listed point of its domain."""
    verdict = evidence.finding(statement).verdict
    require(verdict != "outside", "an instance lies outside the domain")
    require(verdict == "holds", f"the statement is {verdict} at an instance")


class Counterexample:
    """A point of the domain at which a statement is false or has no value.

    Making one checks it, and raises `Rejected` if the evidence shows neither.
    """

    verdict: Literal["refuted", "undefined"]
    fault: Expr  # The link that fails, or the term that has no value.

    def __init__(self, statement: Statement, evidence: Evidence) -> None:
        self.statement, self.evidence = statement, evidence
        verdict, fault = evidence.finding(statement)
        if verdict == "outside" or verdict == "holds" or fault is None:
            inside = verdict == "holds"
            raise Rejected(
                "the statement holds there" if inside else "the point is outside the domain"
            )
        self.verdict, self.fault = verdict, fault

    @property
    def failure(self) -> str:
        return show(self.fault)

    @property
    def witness(self) -> dict[str, str] | None:
        """The value of each variable, and each model; None if the point has no closed form."""
        evidence = self.evidence
        return None if evidence.segment else shown(self.statement, evidence.point, evidence.models)

    @property
    def near(self) -> dict[str, str] | None:
        """Where a point without a closed form lies: one variable is given as `[low, high]`."""
        if not (segment := self.evidence.segment):
            return None
        ends = f"[{outward(segment.low, 30)[0]}, {outward(segment.high, 30)[1]}]"
        others = shown(self.statement, {**self.evidence.point, segment.x: ZERO}, {})
        return others | {segment.x.name: ends}

    @property
    def sides(self) -> list[tuple[str, Enclosure]]:
        """The sides of the failing link, with enough digits to tell them apart if they differ."""
        if self.verdict == "undefined" or self.evidence.segment or self.fault.op in ("and", "or"):
            return []
        parts = real_parts(self.fault.args)

        def question() -> list[Enclosure]:
            at = Point(self.evidence.point, self.evidence.setting(self.statement))
            at.equal(*self.fault.args)
            return distinguished([at.value(part) for part in parts])

        return list(zip(map(show, parts), decide(question, _PRECISIONS), strict=True))


def shown(statement: Statement, point: Coordinates, models: Mapping[str, Model]) -> dict[str, str]:
    """A point and models in the statement syntax."""

    def text(e: Expr) -> str:
        return show(e.args[0] if e.op == "complex" else e)

    return {x.name: text(point[x]) for x in statement.variables} | {
        f"{name}({', '.join(x.name for x in parameters)})": text(body)
        for name, (parameters, body) in models.items()
    }


def real_parts(sides: Sequence[Expr]) -> list[Expr]:
    """The sides, or their real parts and then their imaginary parts if any is complex."""
    if all(side.kind != "C" for side in sides):
        return list(sides)
    return [node(part, side) for part in ("Re", "Im") for side in sides]


def distinguished(values: Sequence[fmpq | arb], digits: int = 17) -> list[Enclosure]:
    """Enclosures with enough digits, up to a few hundred, to show where neighbours differ."""
    for a, b in pairwise(values):
        if (gap := a - b) != 0:
            shared = float((abs(acb(a)) / abs(acb(gap)) + 1).log()) / 2.3
            digits = max(digits, int(shared) + 4) if shared < 400 else digits
    return [outward(value, digits) for value in values]


def write(evidence: Evidence) -> dict[str, Any]:
    """Evidence as plain JSON data."""
    data: dict[str, Any] = {"point": {x.name: show(t) for x, t in evidence.point.items()}}
    if segment := evidence.segment:
        data["segment"] = [segment.x.name, show(num(segment.low)), show(num(segment.high))]
    if evidence.models:
        data["models"] = {
            name: [[[x.name, x.kind] for x in parameters], show(body)]
            for name, (parameters, body) in evidence.models.items()
        }
    if evidence.proofs:
        data["proofs"] = transcript.write(evidence.proofs)
    return data


def read(statement: Statement, data: Mapping[str, Any]) -> Evidence:
    """Untrusted data as evidence, yet to be checked. Malformed data may raise anything."""
    names = {x.name: x for x in statement.variables}
    point = {names[name]: read_term(text, {}) for name, text in data["point"].items()}
    if "segment" in data:
        name, *ends = data["segment"]
        low, high = (read_term(end, {}).exact for end in ends)
        if low is None or high is None:
            raise Rejected("a segment has rational ends")
        return Evidence(point, segment=Segment(names[name], low, high))
    models = {}
    for name, (declared, body) in data.get("models", {}).items():
        require(all(kind in ("Z", "R", "C") for _, kind in declared), "a model is malformed")
        parameters = {x: var(x, kind) for x, kind in declared}
        models[name] = (tuple(parameters.values()), read_term(body, names | parameters))
    _require_point(statement.variables, point)
    goals: Sequence[Goal] = admissible(statement, models, point)
    return Evidence(point, models, transcript.read(goals, data["proofs"]) if goals else ())
