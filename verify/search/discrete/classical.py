"""Sums that the binomial theorem or the exponential series settles."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from verify.kernel import logic, sums
from verify.kernel.goal import Goal
from verify.kernel.proof import Proof
from verify.language.expr import ONE, ZERO, Expr, node, num, product, substitute
from verify.language.logic import compare, margin
from verify.search.discrete.induction import eliminate, finish
from verify.search.discrete.invariants import strengthen
from verify.search.discrete.moves import abbreviate, apart_from, lemma, unused
from verify.search.discrete.opaque import involves, subterms
from verify.search.discrete.primitives import ratio, shape
from verify.search.discrete.summation import general_term, put_value
from verify.search.discrete.suppositions import Instance
from verify.search.discrete.unfolding import aggregates, offset, over
from verify.search.numerics.sample import plausible
from verify.search.prover import Prover, Script
from verify.search.steps import keep, known, under

_TAYLOR = [name for name in sums.CLASSICAL if name.endswith("exponential series")]


def _quote(script: Script, name: str, *terms: Expr) -> Expr:
    """Add an instance of a classical theorem, and return it."""
    instance, before = Instance(sums.theorem(name), terms), script.goal.hypotheses
    script.do(sums.classical, name)
    script.do(logic.use, *instance, by=under(before), note=(f"By the {name}, {{}}", instance.body))
    keep(script, [h for h in script.goal.hypotheses if h is not instance.formula])
    return instance.body


def _through(script: Script, s: Expr, scale: Expr, model: Expr) -> Proof:
    """Finish by what is known of a sum from 0 whose terms are proportional to those of s."""
    others = [e for e in aggregates(script.goal.claim) if e is not s]
    skipped = ZERO if s.args[2] is ZERO else over(model, ZERO, s.args[2] - 1)
    if over(model, ZERO, s.args[3]) is not s:
        put_value(script, s, lambda m: scale * (over(model, ZERO, m) - skipped), "Termwise, {}")
    if offset(script.goal, s.args[3], model.args[3]) is None:
        script.do(sums.separate, model, s.args[3])
    strengthen(script)
    return eliminate(script, others)


def _binomial(goal: Goal, prover: Prover, s: Expr) -> Proof | None:
    """The terms are binomial(n, k)*x^k*y^(n - k) times a quadratic in k."""
    inner, k, term = general_term(goal, s)
    facts = known(inner)
    count = next((e for e in subterms(["binomial"], term) if e.args[1] is k), None)
    if count is None or k in (n := count.args[0]).free or n.kind != "Z":
        return None
    falling = [e for e in subterms(["^"], term) if facts.is_zero(e.args[1] - (n - k))][:1]
    y = falling[0].args[0] if falling else ONE
    plain = substitute(term, dict.fromkeys([count, *falling], ONE))
    degree, poles, rest, weight = shape(facts, plain, k)
    if poles or degree > 2 or k in (x := ratio(facts, rest, k)).free | y.free:
        return None
    scale = facts.simplify(substitute(rest, {k: ZERO}))
    a, b, c = (facts.simplify(substitute(weight, {k: num(j)})) for j in range(3))

    def prove(goal: Goal, prover: Prover) -> Proof:
        script = Script(goal, prover)
        if not degree:
            return _through(
                script, s, scale * a, _quote(script, "binomial theorem", n, x, y).args[0]
            )
        differences = map(facts.simplify, (a, b - a, (c - 2 * b + a) / 2))
        theorem = _quote(script, "moments of the binomial theorem", n, x, y, *differences)
        return _through(script, s, scale, theorem.args[0])

    return apart_from(goal, prover, compare(n, ">=", 2 if degree else 0), prove)


def exponential_terms(goal: Goal, s: Expr) -> tuple[Expr, Expr] | None:
    """(c, x) such that the terms of a sum are c*x^k/k!."""
    inner, k, term = general_term(goal, s)
    power = known(inner).simplify(term * node("factorial", k))
    if not involves(term, "factorial") or k in (x := ratio(known(inner), power, k)).free:
        return None
    return known(inner).simplify(substitute(power, {k: ZERO})), x


def _exponential(goal: Goal, prover: Prover, s: Expr) -> Proof | None:
    if (found := exponential_terms(goal, s)) is None:
        return None
    (scale, x), n = found, s.args[3]

    def prove(goal: Goal, prover: Prover) -> Proof | None:
        script = Script(goal, prover)
        guards = {name: Instance(sums.theorem(name), (n, x)).guard for name in _TAYLOR}
        names = [name for name, guard in guards.items() if plausible(goal.show(guard))]
        models = aggregates(*(_quote(script, name, n, x) for name in names))
        return _through(script, s, scale, models[0]) if models else None

    return apart_from(goal, prover, compare(n, ">=", s.args[2]), prove)


def by_classical_sums(goal: Goal, prover: Prover) -> Proof | None:
    for s in aggregates(goal.claim):
        explicit = s.op == "sum" and s.kind != "C" and not involves(s, "apply")
        if explicit and involves(s, "binomial", "factorial"):
            prover.spend(1500)
            if proof := (_binomial if involves(s, "binomial") else _exponential)(goal, prover, s):
                return proof
    return None


def _weights(goal: Goal, n: Expr, k: Expr) -> Iterator[tuple[Expr, Expr]]:
    """Values of x and y for the binomial theorem. The last make its kth term the largest."""
    yield ONE, ONE
    powers = subterms(["^"], goal.claim)
    xs, ys = ([e.args[0] for e in powers if offset(goal, e.args[1], j) == 0] for j in (k, n - k))
    yield from ((x, y) for x in xs[:2] for y in ys[:2])
    yield k / n, ONE
    yield k, n - k


def _weight(n: Expr, k: Expr, x: Expr, y: Expr) -> Expr:
    return product(base**power for base, power in ((x, k), (y, n - k)) if base is not ONE)


def by_one_binomial_term(goal: Goal, prover: Prover) -> Proof | None:
    """No term of the binomial theorem, for positive x and y, exceeds the whole."""
    for count in subterms(["binomial"], goal.claim):
        n, k = count.args
        if n.kind == k.kind == "Z" and known(goal).holds(compare(0, "<=", k)) and k.free:
            larger = substitute(margin(goal.claim), {count: count + 1})
            if not plausible(goal.show(compare(larger, "<=", margin(goal.claim)))):
                continue
            for x, y in _weights(goal, n, k):
                prover.spend(500)
                bound = (x + y) ** n / _weight(n, k, x, y)
                if plausible(goal.show(substitute(goal.claim, {count: bound}))):
                    by = partial(_one_term, count=count, x=x, y=y)
                    return apart_from(
                        goal,
                        prover,
                        compare(k, "<", n),
                        partial(apart_from, formula=compare(k, ">", 0), by=by),
                    )
    return None


def _one_term(goal: Goal, prover: Prover, count: Expr, x: Expr, y: Expr) -> Proof:
    (n, k), script = count.args, Script(goal, prover)
    bound = compare(count * _weight(n, k, x, y), "<=", known(goal).simplify(x + y) ** n)

    def prove(goal: Goal, prover: Prover) -> Proof:
        script = Script(goal, prover)
        whole = _quote(script, "binomial theorem", n, x, y).args[0]
        script.do(sums.separate, whole, k).do(sums.separate, over(whole, ZERO, k), k - 1)
        strengthen(script)
        return eliminate(script, [])

    lemma(script, bound, prove, ("One term of a binomial expansion gives {}", bound))
    abbreviate(script, count, c := unused(goal, "C", "R"))
    return script.finish(partial(finish, given=script.goal.hypotheses[-1:], unknowns=[c]))
