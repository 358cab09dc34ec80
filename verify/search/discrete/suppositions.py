"""The instances of suppositions and recursions that speak of a goal's unknown terms."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import islice
from typing import NamedTuple

from verify.kernel import logic
from verify.kernel.goal import Goal
from verify.kernel.proof import Note, Proof, step
from verify.language.expr import Expr, substitute, var, variables
from verify.language.logic import conjuncts
from verify.search.discrete.moves import tidy
from verify.search.discrete.opaque import generalise, particular, seems, subterms
from verify.search.discrete.unfolding import offset
from verify.search.numerics.isolate import roots
from verify.search.prover import Prover, Script
from verify.search.steps import by_evidence, known

MAX_INSTANCES = 60
MAX_MATCHES = 16  # Of one hypothesis in one pass.

Images = dict[Expr, Expr]


class Instance(NamedTuple):
    formula: Expr
    terms: tuple[Expr, ...]

    def part(self, k: int) -> Expr:
        bound = self.formula.args[2:]
        return substitute(self.formula.args[k], dict(zip(bound, self.terms, strict=True)))

    @property
    def guard(self) -> Expr:
        return self.part(0)

    @property
    def body(self) -> Expr:
        return self.part(1)


def calls(goal: Goal, *exprs: Expr) -> list[Expr]:
    """The values of unknown functions that occur, in normal form."""
    return list(dict.fromkeys(map(known(goal).atomised, subterms(["apply"], *exprs))))


def _unify(goal: Goal, pattern: Expr, term: Expr, bound: set[Expr], images: Images) -> bool:
    """Extend the images so that the pattern is the term: by its shape, or by solving for one."""
    open_variables = [x for x in variables(pattern) if x in bound and x not in images]
    if not open_variables:
        return known(goal).is_zero(substitute(pattern, images) - term)
    if len(open_variables) == 1 and not subterms(["apply"], pattern):
        (x,) = open_variables
        for root in roots(x, substitute(pattern, images), term):
            value = known(goal).simplify(root.at)
            if "ZRC".index(value.kind) <= "ZRC".index(x.kind):
                images[x] = value
                return True
        return False
    alike = (pattern.op, pattern.name, len(pattern.args)) == (term.op, term.name, len(term.args))
    pairs = zip(pattern.args, term.args, strict=False)
    return alike and all(_unify(goal, p, t, bound, images) for p, t in pairs)


def _matches(goal: Goal, formula: Expr, present: Sequence[Expr]) -> Iterator[Instance]:
    """Instances in which enough of the body's calls occur to fix all its variables."""
    bound = formula.args[2:]
    apart = {x: var(f"?{x.name}", x.kind) for x in bound}  # No goal has such names.
    holes = set(apart.values())
    patterns = [
        p for p in subterms(["apply"], substitute(formula.args[1], apart)) if p.free & holes
    ]
    patterns.sort(key=lambda p: (-len(p.free & holes), -p.size))

    def extend(images: Images, first: int) -> Iterator[Instance]:
        if len(images) == len(bound):
            yield Instance(formula, tuple(images[apart[x]] for x in bound))
            return
        for k, pattern in enumerate(patterns[first:], first):
            if not pattern.free & holes <= images.keys():
                for call in present:
                    more = dict(images)
                    if call.name == pattern.name and _unify(goal, pattern, call, holes, more):
                        yield from extend(more, k + 1)

    return extend({}, 0)


def _reach(goal: Goal, new: Sequence[Expr], present: Sequence[Expr]) -> int:
    """How far new calls lie outside those of their functions that are present already."""
    reach = 0
    for call in new:
        peers = [other for other in present if other.name == call.name]
        if not peers or call.args[0].kind != "Z" or len(call.args) > 1:
            reach = max(reach, 0 if not peers else 1)
            continue
        shifts = [offset(goal, other.args[0], call.args[0]) for other in peers]
        related = [shift for shift in shifts if shift is not None]
        if not related:
            reach = max(reach, 1)
        elif min(related) > 0:
            reach = max(reach, min(related) + 1)
        elif max(related) < 0 and call.args[0].free:  # Numbered terms unroll to the first.
            reach = max(reach, -max(related))
    return reach


def instances(goal: Goal, prover: Prover, reach: int = 0) -> list[Instance]:
    """In an order in which the guard of each seems to follow from those before it."""
    universal = [h for h in goal.hypotheses if h.op == "forall"]
    given = calls(goal, goal.claim, *(h for h in particular(goal) if h.free))
    found: dict[Instance, None] = {}
    present, grown, changed = list(given), goal, True
    while changed and len(found) < MAX_INSTANCES:
        changed = False
        for formula in universal:
            prover.spend(30 * len(present))
            fresh = (i for i in _matches(goal, formula, list(present)) if i not in found)
            for instance in islice(dict.fromkeys(islice(fresh, 200)), MAX_MATCHES):
                prover.spend(150)
                new = [call for call in calls(goal, instance.body) if call not in present]
                own = {call.name for call in calls(goal, instance.body) if call in present}
                repeated = [call for call in new if call.name in own]
                if _reach(goal, repeated, given if reach else present) > reach:
                    continue
                if _admitted(grown, prover, instance):
                    found[instance], changed = None, True
                    grown = grown.given(instance.body)
                    present += new
    return list(found)


def instantiated(goal: Goal, prover: Prover, reach: int = 0) -> Goal:
    """The goal that adding the instances leads to, without the proof."""
    return goal.given(*(instance.body for instance in instances(goal, prover, reach)))


def _admitted(goal: Goal, prover: Prover, instance: Instance) -> bool:
    if known(goal).holds(instance.body):
        return False
    for part in conjuncts(instance.guard):
        if not known(goal).holds(part):
            prover.spend(800)
            needed = goal if subterms(["apply"], part) else _without_calls(goal)
            if not seems(needed.show(part)):
                return False
    return True


def _without_calls(goal: Goal) -> Goal:
    return Goal(tuple(h for h in particular(goal) if not subterms(["apply"], h)), goal.claim)


def by_generalising(goal: Goal, prover: Prover) -> Proof | None:
    """From the particular hypotheses alone, whatever values the opaque terms have."""
    if proof := by_evidence(goal, prover):
        return proof
    if goal.claim.op == "and":
        done = step(goal, logic.both)
        return done.close(*(prover.need(part, by_generalising) for part in done.subgoals))
    script = Script(goal, prover)
    generalise(script)
    return script.finish()


def add(script: Script, found: Sequence[Instance]) -> None:
    """Those whose guards are not proved are left out."""
    for instance in found:
        note = ("We have {}", tidy(instance.body))
        script.prover.attempt(partial(_use, script, instance, note), script.goal, 0.5)


def _use(script: Script, instance: Instance, note: Note, goal: Goal, prover: Prover) -> None:
    sides = step(goal, logic.use, *instance).subgoals[:-1]
    proofs = {side: prover.need(side, by_generalising) for side in sides}
    script.do(logic.use, *instance, by=lambda side, _: proofs[side], note=note)
