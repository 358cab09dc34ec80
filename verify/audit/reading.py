"""Statements as they are understood, before anything is known of them."""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache
from typing import Any

from verify.audit.question import Question
from verify.audit.result import Point, Result, Verdict
from verify.kernel.certificate import Established
from verify.kernel.checker import Finding
from verify.kernel.witness import Counterexample
from verify.language import variants
from verify.language.expr import Expr
from verify.language.logic import links, plain
from verify.language.parser import read_folded, read_statement, read_term, scope_of
from verify.language.printer import show
from verify.language.statement import Statement
from verify.language.tokens import Source, tokenize
from verify.language.typeset import latex, latex_context

read = lru_cache(maxsize=256)(read_statement)


def stated(
    statement: Statement,
    verdict: Verdict,
    witness: Point | None = None,
    given: Sequence[str] = (),
    **details: Any,
) -> Result:
    return Result(statement.text, verdict, witness, given, 0.0, statement.context, **details)


def read_point(statement: Statement, point: Point) -> dict[Expr, Expr]:
    return {x: read_term(point.get(x.name, ""), {}) for x in statement.variables}


def established(question: Question) -> dict[str, Established]:
    return {
        id: Established(id, verdict, text if context is None else read(text, tuple(context)))
        for id, (verdict, text, context, _) in question.premises.items()
    }


def as_written(statement: Statement) -> dict[str, str]:
    """The sides and links of a chain as the kernel shows them, mapped to the author's wording."""
    relation = statement.relation
    written = read_folded(statement).relation if statement.context else relation
    if not relation.op == written.op == "chain":
        return {}
    sides = [show(side) for side in written.args]
    steps = map(" ".join, zip(sides, written.name.split(), sides[1:], strict=False))
    expanded = map(show, (*relation.args, *links(relation)))
    return dict(zip(expanded, (*sides, *steps), strict=True))


def supposition_names(statement: Statement) -> dict[Expr, str]:
    """What an outline calls each supposition. Some may have become conditions, and left no id."""
    ids = [one.id for one in scope_of(statement).suppositions] if statement.suppositions else []
    if len(ids) != len(statement.suppositions):
        ids = ["a supposition"] * len(statement.suppositions)
    return dict(zip(map(plain, statement.suppositions), ids, strict=True))


def refutation(found: Counterexample) -> Result:
    words = as_written(found.statement)
    failure = words.get(found.failure, found.failure)
    sides = [(words.get(term, term), ends) for term, ends in found.sides]
    sides.sort(key=lambda side: not failure.startswith(f"{side[0]} "))
    details: dict[str, Any] = {"failure": failure, "sides": sides, "near": found.near}
    return stated(found.statement, Verdict(found.verdict), found.witness, **details)


def finding_result(statement: str, finding: Finding, given: Sequence[str]) -> Result:
    return Result(
        statement,
        Verdict(finding.verdict),
        dict(finding.witness) if finding.witness else None,
        given,
        0.0,
        outline=[(0, line) for line in finding.outline],
        instances=[dict(instance) for instance in finding.instances],
    )


def statement_of(question: Question) -> Statement:
    return read(question.statement, tuple(question.context), preamble=question.preamble)


def _echo(statement: Statement, **details: Any) -> Result:
    return stated(statement, Verdict.UNDECIDED, latex=latex(statement), **details)


def understand(question: Question, typeset: bool) -> Result:
    statement = statement_of(question)
    if question.best:
        variants.require_constant(statement, tokenize(Source(question.best))[0])
    if not typeset:
        return stated(statement, Verdict.UNDECIDED)
    return _echo(
        statement, context_latex=tuple(latex_context(statement)) if statement.context else ()
    )


def latex_of(text: str, context: tuple[str, ...]) -> str:
    return latex(read(text, context))


def chain(question: Question) -> tuple[list[Result], Result | None]:
    """The links and the two ends, if the relation is a chain of two or more links."""
    statement = statement_of(question)
    if statement.relation.op != "chain" or len(statement.relation.args) < 3:
        return [], None
    ends = variants.ends(statement)
    return [_echo(link) for link in variants.links(statement)], _echo(ends) if ends else None


def require_limits(path: str) -> None:
    """Each value that a claims file gives by continuity is the limit that it is said to be."""
    from verify.calculus.expansion import tends_to
    from verify.language.claims import read_claims

    for limit in read_claims(path).continuities:
        if not tends_to(limit.term, limit.variable, limit.point, limit.value):
            raise limit.place.error(
                "this value was not shown to be the limit; correct it, or use piecewise(...)"
            )


def for_integers(question: Question, witness: Point) -> Result | None:
    """The reading with the letters j to n as integers, unless the witness serves it too."""
    reading = variants.integer_reading(statement_of(question))
    whole = [x.name for x in reading.variables if x.kind == "Z"] if reading else []
    if reading and not all(witness.get(name, "").removeprefix("-").isdigit() for name in whole):
        return _echo(reading)
    return None
