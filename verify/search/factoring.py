"""Clear denominators and settle the sign of each factor; resolve kinks by cases."""

from __future__ import annotations

from functools import partial

from verify.calculus import sign
from verify.calculus.domain import defined
from verify.calculus.proxies import proxies
from verify.calculus.ring import as_power
from verify.calculus.sign import ALLOWED, NEGATIVE, NON_NEGATIVE, NON_ZERO, NULL, POSITIVE, within
from verify.calculus.signs import Context
from verify.kernel import logic
from verify.kernel.goal import Goal
from verify.kernel.proof import Proof, step
from verify.language.expr import (
    FALSE,
    RELATIONS,
    ZERO,
    Expr,
    node,
    num,
    order,
    substitute,
    variables,
    walk,
)
from verify.language.logic import compare, margin, negation
from verify.search import sample
from verify.search.prover import Prover, Script
from verify.search.steps import (
    by_evidence,
    establish,
    is_real_atom,
    keep,
    known,
    saying,
    solve,
    split,
)

_BITS = {-1: NEGATIVE, 0: NULL, 1: POSITIVE}


def seen(goal: Goal, e: Expr) -> int:
    """The signs that a real term takes at the sample points."""
    return sum(_BITS[s] for s in sample.signs(goal.hypotheses, e))


def is_normal(goal: Goal) -> bool:
    """Whether the claim is the sign of one normal polynomial that has no factors."""
    constant, powers = known(goal).factors(margin(goal.claim))
    return (
        len(powers) == 1
        and powers[0][1] == 1
        and (
            margin(goal.claim)
            is (powers[0][0] if constant > 0 else known(goal).negated(powers[0][0]))
        )
    )


def by_factors(goal: Goal, prover: Prover) -> Proof | None:
    facts, relation = known(goal), goal.claim.op
    constant, powers = facts.factors(margin(goal.claim))
    prover.spend(sum(30 * len(facts.polynomials[f]) for f, _ in powers))
    if relation == "==" or is_normal(goal) or any(f.kind == "C" for f, _ in powers):
        return None
    strict = within(ALLOWED[relation], NON_ZERO)
    wanted, product, doubtful = [], sign.of_number(constant), []
    for f, k in sorted(powers, key=lambda fk: order(fk[0])):
        signs = facts.signs(f)
        may_vanish = k < 0 or not strict
        if k % 2 == 0 and (may_vanish or within(signs, NON_ZERO)):
            continue
        if (side := _side(signs)) is None and (side := _side(seen(goal, f))) is None:
            if k % 2 and relation != "!=":
                doubtful.append((f, may_vanish))
            else:
                wanted.append(saying(NON_ZERO, f))
            continue
        product = sign.times(product, sign.power(side, k))
        if not within(signs, side | NULL * may_vanish):
            wanted.append(_signed(facts, f, side, may_vanish))
    if len(doubtful) > 1:
        return split(goal, prover, threshold(facts, doubtful[0][0]))
    if doubtful:
        wanted.append(_signed(facts, doubtful[0][0], product, doubtful[0][1]))
    if wanted == [goal.claim] or not all(sample.plausible(goal.show(w)) for w in wanted):
        return None
    words = "It is enough that {}" if len(wanted) == 1 else "One factor has {}"
    return establish(Script(goal, prover), wanted, words).finish(by_evidence)


def _side(signs: int) -> int | None:
    strict = signs & NON_ZERO
    return strict if strict in (NEGATIVE, POSITIVE) else None


def _signed(facts: Context, f: Expr, side: int, may_vanish: bool) -> Expr:
    return compare(ZERO, "<=" if may_vanish else "<", f if side == POSITIVE else facts.negated(f))


def threshold(facts: Context, f: Expr, signs: int = NON_NEGATIVE) -> Expr:
    """A formula for the sign of a factor: a bound on a variable, if it can be solved for one."""
    for proxy in proxies(facts, f):
        powers = facts.factors(proxy).powers
        unsigned = [g for g, k in powers if facts.signs(g) not in (NEGATIVE, POSITIVE)]
        if len(unsigned) == 1 and (unsigned[0], 1) in powers and unsigned[0].size <= f.size:
            ratio = facts.signs(proxy / unsigned[0])
            if ratio in (NEGATIVE, POSITIVE):
                return threshold(facts, unsigned[0], sign.times(signs, ratio))
    for x in reversed(variables(f)):
        if bound := solve(facts, facts.polynomials[f], signs, x):
            return bound.formula
    return saying(signs, f)


def kinks(*exprs: Expr) -> list[Expr]:
    """The real subterms that are defined by cases, innermost first."""
    return [
        e
        for e in walk(*exprs)
        if e.op == "if" or (e.op in ("abs", "sgn", "min", "max", "relu") and e.args[0].kind != "C")
    ]


def atoms(goal: Goal) -> list[Expr]:
    return [h for h in goal.hypotheses if h.op in RELATIONS]


def _switch(kink: Expr) -> Expr:
    return kink.args[0] - kink.args[1] if kink.op in ("min", "max") else kink.args[0]


def pieces(kink: Expr) -> tuple[Expr, ...]:
    """What a kink equals where its switch is positive, and where it is negative."""
    u = kink.args[0]
    return {"abs": (u, -u), "relu": (u, ZERO), "max": kink.args, "min": kink.args[::-1]}[kink.op]


def _resolved(facts: Context, kink: Expr) -> Expr | None:
    """The piece that a kink equals on the whole domain."""
    if kink.op == "if":
        test, yes, no = kink.args
        return yes if facts.holds(test) else no if facts.holds(negation(test)) else None
    signs = facts.signs(_switch(kink))
    if kink.op == "sgn":
        return {NEGATIVE: num(-1), NULL: ZERO, POSITIVE: num(1)}.get(signs)
    if signs & NON_ZERO == NON_ZERO:
        return None
    above, below = pieces(kink)
    return above if within(signs, NON_NEGATIVE) else below


def without_kinks(goal: Goal, prover: Prover) -> Script | None:
    """Put in the piece of each kink that the hypotheses select."""
    script = Script(goal, prover)
    while True:
        facts = known(script.goal)
        choices = ((k, _resolved(facts, k)) for k in kinks(script.goal.claim, *atoms(script.goal)))
        if (found := next(((k, piece) for k, piece in choices if piece), None)) is None:
            return script if script.goal != goal else None
        script.do(logic.replace, *found, by=by_evidence)


def by_kinks(goal: Goal, prover: Prover) -> Proof | None:
    """Split at the innermost kink, of the claim or else of a hypothesis."""
    facts = known(goal)
    own = sorted(kinks(goal.claim), key=lambda kink: kink.size)
    for kink in [*own, *kinks(facts.atomised(margin(goal.claim))), *kinks(*atoms(goal))]:
        if _resolved(facts, kink) is not None:
            continue
        if kink.op == "if":
            return split(goal, prover, kink.args[0])
        if kink in own and (claims := _with_each_piece(goal, kink)):
            if proof := prover.attempt(partial(_outright, kink=kink, claims=claims), goal, 0.6):
                return proof
        for f, k in sorted(facts.factors(_switch(kink)).powers, key=lambda fk: order(fk[0])):
            signs = facts.signs(f)
            if signs & NON_ZERO == NON_ZERO and k % 2:
                return settle_sign(goal, prover, f)
            if kink.op == "sgn" and signs & NULL and signs != NULL:
                return split(goal, prover, threshold(facts, f, _side(signs) or POSITIVE))
    return None


def _with_each_piece(goal: Goal, kink: Expr) -> list[Expr]:
    """The claim with each piece in the kink's place, if both seem to hold on the whole domain."""
    if kink.op == "sgn" or sample.plausible(goal.show(FALSE)):
        return []
    claims = [substitute(goal.claim, {kink: piece}) for piece in pieces(kink)]
    checks = (goal.show(part) for claim in claims for part in (defined(claim), claim))
    return claims if all(map(sample.plausible, checks)) else []


def _outright(goal: Goal, prover: Prover, kink: Expr, claims: list[Expr]) -> Proof:
    script = establish(Script(goal, prover), claims, "For one branch, {}")
    return script.finish(partial(by_each_piece, kink=kink))


def by_each_piece(goal: Goal, prover: Prover, kink: Expr) -> Proof:
    """The claim is evident with either piece in the kink's place."""
    done = step(goal, logic.cases, compare(_switch(kink), ">=", 0))
    premise, *cases = done.subgoals
    proofs = [
        Script(case, prover).do(logic.replace, kink, piece, by=by_evidence).finish(by_evidence)
        for case, piece in zip(cases, pieces(kink), strict=True)
    ]
    return done.close(prover.need(premise), *proofs)


def settle_sign(goal: Goal, prover: Prover, f: Expr) -> Proof:
    """Prove the sign of a factor if it seems to have one; else take both in turn."""
    facts = known(goal)
    if (side := _side(seen(goal, f))) is not None:
        script = Script(goal, prover)
        formula = _signed(facts, f, side, may_vanish=True)
        if script.maybe(logic.have, formula, share=0.5, note=("First, {}", formula)):
            return _forgetting(script, goal, formula)
    return split(goal, prover, threshold(facts, f), by=None)


def _forgetting(script: Script, goal: Goal, formula: Expr) -> Proof:
    """Use a fact that the hypotheses imply to resolve kinks, and then drop it."""
    if (inner := without_kinks(script.goal, script.prover)) is None:
        return script.finish()
    kept = [h for h in inner.goal.hypotheses if h is not formula or h in goal.hypotheses]
    return script.finish(lambda *_: keep(inner, kept).finish())


def by_missing_signs(goal: Goal, prover: Prover) -> Proof | None:
    """Settle the signs for which the laws of powers and logarithms are waiting."""
    facts = known(goal)
    for atom in walk(facts.atomised(margin(goal.claim))):
        symbolic = atom.op == "^" and atom.args[1].exact is None
        root = (power := as_power(atom)) is not None and power[1].q > 1
        if atom.kind == "C" or not (symbolic or root or atom.op == "log"):
            continue
        powers = facts.factors(atom.args[0]).powers
        for f, _ in sorted(powers, key=lambda fk: order(fk[0])):
            signs = facts.signs(f)
            if signs & NON_ZERO == NON_ZERO and (len(powers) > 1 or symbolic):
                return settle_sign(goal, prover, f)
            if symbolic and signs & NULL and (side := _side(signs)):
                script, apart = Script(goal, prover), _signed(facts, f, side, may_vanish=False)
                if (
                    f.op != "var"
                    and sample.plausible(goal.show(apart))
                    and script.maybe(logic.have, apart)
                ):
                    return script.finish()
                return split(goal, prover, threshold(facts, f, side))
    return None


def by_punctures(goal: Goal, prover: Prover) -> Proof | None:
    """Where a hypothesis leaves one value of a variable out, take each side of it."""
    for h in goal.hypotheses:
        if h.op == "!=" and is_real_atom(h) and not goal.claim.free.isdisjoint(h.args):
            if known(goal).signs(margin(h)) == NON_ZERO:
                return split(goal, prover, node("<", *h.args), partial(_strictly, apart=h))
    return None


def _strictly(goal: Goal, prover: Prover, apart: Expr) -> Proof:
    *rest, side = goal.hypotheses
    strict = node("<", *side.args)
    script = establish(Script(goal, prover), [strict])
    return keep(script, [*(h for h in rest if h is not apart), strict]).finish()


def by_sides(goal: Goal, prover: Prover) -> Proof | None:
    """`a != b` by one strict inequality, `a == b` by two weak ones."""
    facts, (left, right) = known(goal), goal.claim.args
    if goal.claim.op == "==":
        both = [compare(left, "<=", right), compare(right, "<=", left)]
        return establish(Script(goal, prover), both, "In one direction, {}").finish(by_evidence)
    if goal.claim.op == "!=" and (side := _side(seen(goal, margin(goal.claim)))):
        ordered = compare(left, "<" if side == POSITIVE else ">", right)
        return establish(Script(goal, prover), [ordered]).finish(by_evidence)
    if goal.claim.op == "!=" and facts.signs(margin(goal.claim)) != NULL:
        return split(goal, prover, compare(left, "==", right))
    return None
