"""Instances of lemmas, table facts and textbook inequalities that bear on a goal."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, partial
from itertools import islice, permutations
from pathlib import Path

from verify.arithmetic.table import FUNCTIONS
from verify.calculus.sign import NON_ZERO
from verify.kernel import logic
from verify.kernel.derivative import table
from verify.kernel.goal import Goal
from verify.kernel.model import fits
from verify.kernel.proof import Proof, cite
from verify.kernel.theorem import lemma
from verify.language.expr import ONE, RELATIONS, ZERO, Expr, I, substitute, walk
from verify.language.logic import compare, conjuncts, margin
from verify.language.parser import read_statement
from verify.search.algebraic.cases import by_each_piece, pieces
from verify.search.logical.matching import FIELD, Images, matches
from verify.search.numerics.sample import plausible
from verify.search.prover import Prover, Script, Stuck, Tactic
from verify.search.steps import establish, keep, known, only, under

TEXTBOOK = Path(__file__).with_name("textbook.claims")
MAX_INSTANCES = 12  # Of one lemma.


@dataclass(frozen=True, eq=False)
class Instance:
    """A formula that seems to follow from the hypotheses, and the steps that add it to them."""

    formula: Expr
    add: Callable[[Script], object]

    @property
    def atoms(self) -> list[Expr]:
        return conjuncts(self.formula)


def instances(goal: Goal, prover: Prover, everything: bool = True) -> list[Instance]:
    """Each is only a guess until it is added."""
    atoms = [goal.claim, *(h for h in goal.hypotheses if h.op in RELATIONS)]
    terms = [e for e in walk(*atoms) if e.free and e.kind != "B"]
    normal = [e for e in walk(known(goal).atomised(margin(goal.claim))) if e.free]
    calls = [e for e in dict.fromkeys([*terms, *normal]) if e.op not in FIELD and e.args][:30]
    found = [*cited_instances(goal, prover), *_kink_bounds(calls)]
    if everything:
        prover.spend(300 * len(calls))
        found += [*_table_bounds(goal, calls), *_monotone(goal, calls)]
        found += _textbook_instances(goal, calls) if prover.textbook else ()
    return list({instance.formula: instance for instance in found}.values())


def use(
    script: Script, formula: Expr, terms: Sequence[Expr], words: str = "By a lemma, {}"
) -> None:
    """Add an instance of a universal hypothesis."""
    body = substitute(formula.args[1], dict(zip(formula.args[2:], terms, strict=True)))
    rest = [h for h in script.goal.hypotheses if h is not formula or h.free]
    script.do(logic.use, formula, terms, by=under(rest), note=(words, body))


def _instance(
    goal: Goal, formula: Expr, images: Images, fetch: Callable[[Script], object], words: str
) -> Iterator[Instance]:
    """`fetch` makes the universal formula a hypothesis."""
    guard, body, *bound = formula.args

    def add(script: Script) -> None:
        before = script.goal.hypotheses
        fetch(script)
        use(script, formula, [images[x] for x in bound], words)
        keep(script, [h for h in script.goal.hypotheses if h is not formula or h in before])

    typed = all(fits(images[x], x.kind) for x in bound)
    if typed and all(plausible(goal.show(part)) for part in conjuncts(substitute(guard, images))):
        yield Instance(substitute(body, images), add)


def cited_instances(goal: Goal, prover: Prover) -> Iterator[Instance]:
    """Of the lemmas that the author named, and of universal hypotheses."""
    own = [h for h in goal.hypotheses if h.op == "forall"]
    terms = walk(goal.claim, *(h for h in goal.hypotheses if h.op in RELATIONS))
    for formula in (*prover.lemmas, *own):
        fetch = partial(_nothing if formula in own else _cite, formula=formula)
        if formula.op != "forall":
            continue
        prover.spend(20 * len(terms))
        for images in islice(matches(formula, terms), MAX_INSTANCES):
            yield from _instance(goal, formula, images, fetch, "By a lemma, {}")


def _nothing(script: Script, formula: Expr) -> None:
    """A hypothesis is there already."""


def _cite(script: Script, formula: Expr) -> None:
    script.do(cite, formula)


def _by_search(formula: Expr) -> Instance:
    return Instance(formula, lambda script: establish(script, [formula], "Note that {}"))


@cache
def _formula(statement: str) -> Expr:
    return read_statement(statement).formula()


def table_instances(goal: Goal, call: Expr) -> Iterator[Instance]:
    for statement in FUNCTIONS[call.op].facts:
        formula = _formula(statement)
        fetch = partial(_table, function=call.op, statement=statement)
        for images in islice(matches(formula, [call]), 2):
            yield from _instance(goal, formula, images, fetch, "It is known that {}")


def _table(script: Script, function: str, statement: str) -> None:
    script.do(table, function, statement)


def _kink_bounds(calls: Sequence[Expr]) -> Iterator[Instance]:
    for e in calls:
        if e.op in ("abs", "min", "max") and e.args[0].kind != "C":
            for piece in pieces(e):
                formula = compare(piece, ">=" if e.op == "min" else "<=", e)
                by = only(formula, under((), partial(by_each_piece, kink=e)))
                yield Instance(formula, partial(_have, formula=formula, by=by))


def _have(script: Script, formula: Expr, by: Tactic) -> None:
    script.do(logic.have, formula, by=by)


def _table_bounds(goal: Goal, calls: Sequence[Expr]) -> Iterator[Instance]:
    for e in calls:
        ranged = e.op in ("sin", "cos", "exp", "abs")  # Their facts say only what enclosures do.
        if e.op in FUNCTIONS and not ranged and all(arg.kind != "C" for arg in e.args):
            yield from table_instances(goal, e)


def _monotone(goal: Goal, calls: Sequence[Expr]) -> Iterator[Instance]:
    """A monotone function at ordered arguments, or two powers that share base or exponent."""
    for u, v in islice((pair for pair in permutations(calls, 2) if _alike(*pair)), 30):
        a, b = next((a, b) for a, b in zip(u.args, v.args, strict=True) if a is not b)
        ordered = known(goal).signs(a - b) & NON_ZERO != NON_ZERO
        if ordered and goal.claim.args != (u, v) and plausible(goal.show(compare(u, "<=", v))):
            yield _by_search(compare(u, "<=", v))


def _alike(u: Expr, v: Expr) -> bool:
    if u.op != v.op or any(arg.kind == "C" for arg in (*u.args, *v.args)):
        return False
    if u.op == "^":
        polynomial = u.args[1].exact is not None and u.args[1].kind == "Z"
        return not polynomial and (u.args[0] is v.args[0] or u.args[1] is v.args[1])
    return u.op in FUNCTIONS and FUNCTIONS[u.op].trend != 0


@cache
def textbook() -> dict[str, Expr]:
    from verify.language.claims import read_claims

    entries = read_claims(TEXTBOOK).entries
    return {entry.id: lemma(entry.statement) for entry in entries if entry.statement}


@cache
def _textbook_proof(goal: Goal, strategy: Tactic) -> Proof:
    prover = Prover(strategy, seconds=float("inf"))
    prover.textbook, prover.effort, prover.left = False, 1, 1e6
    if (proof := prover.prove(goal)) is None:
        raise Stuck
    return proof


def _from_textbook(script: Script, formula: Expr) -> None:
    proved = under((), lambda goal, prover: _textbook_proof(goal, prover.strategy))
    script.do(logic.have, formula, by=lambda g, p: _unexplained(proved(g, p)))


def _unexplained(proof: Proof | None) -> Proof | None:
    return proof and proof.step.close(*proof.parts, note=("",))


def textbook_instance(goal: Goal, name: str, *terms: Expr) -> Iterator[Instance]:
    formula = textbook()[name]
    images = dict(zip(formula.args[2:], terms, strict=True))
    fetch = partial(_from_textbook, formula=formula)
    return _instance(goal, formula, images, fetch, "By a textbook inequality, {}")


def _textbook_instances(goal: Goal, calls: Sequence[Expr]) -> Iterator[Instance]:
    real = [e for e in calls if e.kind != "C"]
    logs = [e.args[0] for e in real if e.op == "log"][:4]
    exps = [e.args[0] for e in real if e.op == "exp"][:4]
    for a, b in permutations([*logs, ONE], 2):
        yield from textbook_instance(goal, "log", a / b)
    for a, b in permutations([*exps, ZERO], 2):
        yield from textbook_instance(goal, "exp", a - b)
    for e in real:
        (u, *_) = e.args
        if e.op == "sin":
            yield from textbook_instance(goal, "sin", u)
        elif e.op in ("Re", "Im") and u.kind == "C":
            for unit in (ONE, -ONE) if e.op == "Re" else (I, -I):
                yield from textbook_instance(goal, "real-part", unit * u)
    moduli = [e.args[0] for e in real if e.op == "abs" and e.args[0].kind == "C"]
    for a, b in islice(triangles(moduli), 40):
        yield from textbook_instance(goal, "triangle", a, b)


def triangles(moduli: Sequence[Expr]) -> Iterator[tuple[Expr, Expr]]:
    """Pairs (a, b) for |a + b| <= |a| + |b|: the summands as written, and then differences."""
    sums = [
        e
        for u in moduli
        for e in walk(u, closed=("abs", "/", "exp", "apply", "sgn"))
        if e.op in ("+", "-")
    ]
    for e in list(dict.fromkeys(sums))[:8]:
        a, b = e.args[0], e.args[1] if e.op == "+" else -e.args[1]
        yield from ((a, b), (e, -a), (e, -b))
    for u, v in permutations(moduli[:5], 2):
        yield from ((u - v, v), (u + v, -v))
