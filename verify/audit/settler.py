"""In a worker: settle statements, from the cache or by search, and put each outcome as a result."""

from __future__ import annotations

import pkgutil
import time
from collections.abc import Sequence
from contextlib import suppress
from functools import cache
from typing import Any

from flint import ctx
from msgspec.structs import replace

from verify.audit.question import Answer, Question, Record, Records
from verify.audit.reading import (
    established,
    read_point,
    refutation,
    stated,
    statement_of,
    supposition_names,
)
from verify.audit.result import Result, Verdict
from verify.calculus.signs import PRECISION
from verify.errors import ClaimError, Rejected
from verify.kernel import certificate
from verify.kernel.goal import Goal
from verify.kernel.theorem import Theorem, lemma, obligations
from verify.kernel.witness import Counterexample, in_domain
from verify.language.expr import Expr
from verify.language.hints import read_hints
from verify.language.logic import conjuncts
from verify.language.offers import Model, read_model, read_points
from verify.language.printer import show
from verify.language.statement import Statement
from verify.search.outline import MAX_SIZE, outline
from verify.search.settle import Outcome, settle

REPLAYED_CELLS = 200


class Settler:
    """Settles a question and its variants within one span of time."""

    def __init__(self, question: Question, seconds: float, known: Records) -> None:
        self.question = question
        self.deadline = time.monotonic() + seconds
        self.records = dict(known)
        self.statement = statement_of(question)
        self.premises = established(question)
        self.lemmas = {
            id: row.statement
            for id, row in self.premises.items()
            if isinstance(row.statement, Statement)
        }

    @property
    def seconds(self) -> float:
        return max(self.deadline - time.monotonic(), 0)

    def points(self, texts: Sequence[str]) -> list[dict[Expr, Expr]]:
        return [point for text in texts for point in read_points(text, self.statement)]

    def models(self) -> list[Model]:
        return [read_model(text, self.statement) for text in self.question.models]

    def __call__(self, statement: Statement, **options: Any) -> Outcome:
        if outcome := self._recalled(statement):
            return outcome
        options.setdefault("witnesses", self.points(self.question.witnesses))
        options.setdefault("seconds", self.seconds)
        outcome = settle(
            statement,
            lemmas=list(self.lemmas.values()),
            hints=self._hints(statement) if self.question.hints else (),
            models=self.models(),
            **options,
        )
        if theorem := outcome.theorem:
            entry = certificate.proved(self.question.id, theorem, self._used(theorem))
            point = None if outcome.point is None else dict(outcome.point)
            names = {lemma(statement): id for id, statement in self.lemmas.items()}
            names |= supposition_names(statement)
            self.records[_key(statement)] = Record(entry, outline(theorem, names), point)
        elif counterexample := outcome.counterexample:
            entry = certificate.disproved(self.question.id, counterexample)
            self.records[_key(statement)] = Record(entry)
        return outcome

    def briefly(self, statement: Statement) -> Outcome:
        """For one guess among many: the first rounds of the search only."""
        return self(statement, rounds=2)

    def _hints(self, statement: Statement) -> Sequence[Any]:
        """Those that can be followed: a hint may name a withheld row, or a variable now fixed."""
        with suppress(ClaimError):
            return read_hints(self.question.hints, statement, self.lemmas)
        usable: list[str] = []
        for hint in self.question.hints:
            with suppress(ClaimError):
                read_hints([*usable, hint], statement, self.lemmas)
                usable.append(hint)
        return read_hints(usable, statement, self.lemmas)

    def _used(self, theorem: Theorem) -> list[str]:
        """The lemmas that a proof cites, and the rows in prose that its author says it rests on."""
        formulas = {id: lemma(statement) for id, statement in self.lemmas.items()}
        if not (cited := theorem.cited) <= set(formulas.values()):
            raise RuntimeError("the search cited a formula that it was not given")
        return [id for id in self.premises if id not in formulas or formulas[id] in cited]

    def _recalled(self, statement: Statement) -> Outcome | None:
        """The outcome of a record, if the kernel accepts it for this very statement."""
        if (record := self.records.get(_key(statement))) is None or _is_slow(record.entry):
            return None
        try:
            found = certificate.replay_entry(record.entry, self.premises)
            if found.statement == statement and isinstance(found.evidence, Counterexample):
                return Outcome(counterexample=found.evidence)
            inside = record.point is None or in_domain(
                statement, read_point(statement, record.point)
            )
            if found.statement == statement and isinstance(found.evidence, Theorem) and inside:
                return Outcome(theorem=found.evidence, point=record.point)
        except (Rejected, ClaimError):
            pass
        del self.records[_key(statement)]
        return None

    def answer(self, statement: Statement, outcome: Outcome, **details: Any) -> Answer:
        if outcome.counterexample:
            return self.refuted(outcome.counterexample)
        if outcome.theorem:
            record = self.records[_key(statement)]
            using = self._used(outcome.theorem)
            entry = {**record.entry, "id": self.question.id, "using": using}
            details |= {"outline": record.outline, "point": record.point}
            details |= {"given": self.question.given(using)}
            return _certified(stated(statement, Verdict.PROVED, **details), entry)
        return Answer(
            stated(statement, Verdict.UNDECIDED, **_unsettled(statement, outcome), **details)
        )

    def refuted(self, found: Counterexample) -> Answer:
        return _certified(refutation(found), certificate.disproved(self.question.id, found))


def work(
    task: str, question: Question, seconds: float, known: Records, arguments: Sequence[Any]
) -> tuple[Any, Records, float]:
    """Run `module:function` of this package on a settler: its value, records and seconds."""
    function = _function(task)
    start = time.perf_counter()
    settler = Settler(question, seconds, known)
    with ctx.workprec(PRECISION):
        value = function(settler, *arguments)
    return value, settler.records, time.perf_counter() - start


@cache
def _function(task: str) -> Any:
    return pkgutil.resolve_name(f"verify.audit.{task}")


def _certified(result: Result, entry: certificate.Entry) -> Answer:
    """A result that uses no other row has a certificate of its own."""
    own = None if entry.get("using") else certificate.certificate([entry])
    return Answer(replace(result, certificate=own), [entry])


def _is_slow(entry: certificate.Entry) -> bool:
    """A large subdivision is found again in doubles about ten times as fast as Arb replays it."""
    try:
        plans = [
            arguments[-1] for rule, arguments, _ in entry["proof"]["steps"] if rule == "enclose"
        ]
        return sum(len(plan.split()) for plan in plans) > REPLAYED_CELLS
    except (AttributeError, LookupError, TypeError, ValueError):
        return False  # It is no proof, and the kernel will say so.


def _key(statement: Statement) -> str:
    return "\n".join((*statement.context, statement.text))


def _unsettled(statement: Statement, outcome: Outcome) -> dict[str, Any]:
    """What is proved and what is left, without repeating the statement's own conditions."""
    relation = obligations(statement)[-1]
    links = conjuncts(relation.claim)

    def words(goal: Goal) -> str:
        extra = [_formula(h) for h in goal.hypotheses if h not in relation.hypotheses]
        return _formula(goal.claim) + (f" where {' and '.join(extra)}" if extra else "")

    def is_relation(goal: Goal) -> bool:
        return goal.claim in links and set(relation.hypotheses) <= set(goal.hypotheses)

    left = [
        words(g) if is_relation(g) else f"{words(g)}, for a term to be defined"
        for g in outcome.open
    ]
    settled = [words(goal) for goal in outcome.settled if is_relation(goal)]
    if all(map(is_relation, outcome.open)):
        settled.insert(0, "every term is defined")
    return {
        "reason": "the time ran out"
        if outcome.timed_out
        else "the search used up its budget of work",
        "timed_out": outcome.timed_out,
        "settled": settled,
        "open": left,
    }


def _formula(e: Expr) -> str:
    return show(e) if e.size <= 4 * MAX_SIZE else "a long formula"
