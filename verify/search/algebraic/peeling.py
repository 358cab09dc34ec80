"""Apply a monotone function to both sides, or compare two sides of one shape piece by piece."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import partial, reduce

from flint import fmpq

from verify.arithmetic.table import FUNCTIONS
from verify.calculus.normal import Terms
from verify.calculus.ring import as_power, combination
from verify.calculus.sign import NON_NEGATIVE, NON_ZERO, POSITIVE
from verify.kernel.algebra import algebra
from verify.kernel.derivative import monotone
from verify.kernel.goal import Goal
from verify.kernel.proof import Proof
from verify.language.expr import (
    BINDERS,
    ONE,
    TWO,
    ZERO,
    Expr,
    node,
    num,
    rebuild,
    walk,
)
from verify.language.logic import compare, margin
from verify.search.algebraic.cases import settle_sign
from verify.search.algebraic.factoring import is_normal, seen
from verify.search.algebraic.polynomials import Atoms
from verify.search.numerics.sample import plausible
from verify.search.prover import Prover, Script
from verify.search.steps import by_evidence, establish, keep, known, split

Sides = tuple[Expr, Expr]


def by_same_function(goal: Goal, prover: Prover) -> Proof | None:
    """f(a) <= f(b) for a monotone f."""
    u, v = goal.claim.args
    if u.op != v.op or not u.args:
        return None
    trend = FUNCTIONS[u.op].trend if u.op in FUNCTIONS else 0
    if u.op == "^" and u.args[1] is v.args[1] and known(goal).signs(u.args[1]) == POSITIVE:
        trend = 1
    inner = rebuild(goal.claim, (u.args[0], v.args[0])[:: trend or 1])
    if not trend or any(side.kind == "C" for side in inner.args) or not plausible(goal.show(inner)):
        return None
    return prover.by(goal, monotone, inner, note=("By monotonicity it is enough that {}", inner))


def by_pieces(goal: Goal, prover: Prover) -> Proof | None:
    """Two sums, products or quotients whose corresponding parts are ordered."""
    u, v = goal.claim.args
    if u.op != v.op or u.op not in ("+", "-", "*", "/", "^") or not (u.free and v.free):
        return None
    for other in (v, node(v.op, *v.args[::-1]))[: 1 + (v.op in "+*")]:
        changed = [(a, b) for a, b in zip(u.args, other.args, strict=True) if a is not b]
        if len(changed) == 2:  # Change one part at a time.
            for middle in (
                node(u.op, u.args[0], other.args[1]),
                node(u.op, other.args[0], u.args[1]),
            ):
                for first, second in (("<=", goal.claim.op), (goal.claim.op, "<=")):
                    links = [compare(u, first, middle), compare(middle, second, other)]
                    if u.size > 6 and all(plausible(goal.show(link)) for link in links):
                        return establish(Script(goal, prover), links, "Part by part, {}").finish()
    return None


def _radicals(goal: Goal, e: Expr) -> list[Expr]:
    """The radicands in a term's normal form; a sine is the root of 1 - cos^2."""
    parts = [part for part in walk(known(goal).atomised(known(goal).simplify(e))) if part.free]
    powers = filter(None, map(as_power, parts))
    bare = walk(known(goal).atomised(e), closed=("sin", "cos"))
    sines = [u for u in parts if u.op == "sin" and len(e.free) > 1 and u.free.isdisjoint(bare)]
    return list(dict.fromkeys([*(base for base, r in powers if r.q > 1), *sines]))


def sides_by_sign(goal: Goal, terms: Terms) -> Sides:
    """The terms that are subtracted, and those that are added."""
    facts = known(goal)
    adds = {m: (c > 0) == bool(facts.signs(m) & POSITIVE) for m, c in terms.items()}
    left = combination({m: -c for m, c in terms.items() if not adds[m]})
    return left, combination({m: c for m, c in terms.items() if adds[m]})


def _isolations(atoms: Atoms, wanted: Callable[[Expr], bool]) -> Iterator[tuple[int, Expr, Expr]]:
    """The margin as a + b, where b is free of a wanted generator but for one power of it."""
    if (fraction := atoms.fraction(margin(atoms.goal.claim))) is None or not fraction[1].is_one():
        return
    p = fraction[0]
    for k in atoms.present(p):
        coefficients = atoms.coefficients(p, k)
        if wanted(atoms.generators[k]) and all(c.is_zero() for c in coefficients[1:-1]):
            yield k, atoms.ring.expr(coefficients[0]), atoms.ring.expr(p - coefficients[0])


def _groupings(
    goal: Goal, atoms: Atoms, wanted: Callable[[Expr], bool]
) -> Iterator[tuple[int, Sides]]:
    """Ways to read the claim as left <= right, with a generator that one side isolates, or -1."""
    if all(side.exact != 0 for side in goal.claim.args):
        yield -1, (goal.claim.args[0], goal.claim.args[1])
    top, bottom = known(goal).quotient(margin(goal.claim))
    if bottom == {ONE: 1}:
        yield -1, sides_by_sign(goal, top)
        for k, a, b in _isolations(atoms, wanted):
            simplify = known(goal).simplify
            yield k, ((simplify(-a), b) if seen(goal, b) & POSITIVE else (simplify(-b), a))


def by_plain_powers(goal: Goal, prover: Prover) -> Proof | None:
    """Raise both sides to a power, where they are positive and that removes every root."""
    return by_powers(goal, prover, plain=True)


def by_powers(goal: Goal, prover: Prover, plain: bool = False) -> Proof | None:
    """Raise both sides to a power that removes a root."""
    before = _radicals(goal, margin(goal.claim))
    if not before:
        return None
    atoms, facts = Atoms(goal), known(goal)
    orders = [q for base, q in atoms.ring.bases if q > 1 and base.free]
    options = []
    for k, (left, right) in _groupings(
        goal, atoms, lambda g: g.op == "sin" or bool(_radicals(goal, g))
    ):
        if plain and k >= 0:
            break
        q = num(atoms.ring.bases[k][1] if k >= 0 else max(orders, default=2))
        q = TWO if q is ONE else q
        prover.spend(40 * (left.size + right.size))
        raised = facts.simplify(node("^", right, q) - node("^", left, q))
        if len(after := _radicals(goal, raised)) < len(before):
            mixed = [side for side in (left, right) if seen(goal, side) & NON_ZERO != POSITIVE]
            if plain == (k < 0 and not mixed and not after):
                options.append(((len(mixed), len(after), raised.size), left, right, q, mixed))
    for _, left, right, q, mixed in sorted(options, key=lambda option: option[0])[:2]:
        tactic = partial(_raise, sides=(left, right), q=q, mixed=mixed)
        if proof := prover.attempt(tactic, goal, 0.9):
            return proof
    return None


def _raise(goal: Goal, prover: Prover, sides: Sides, q: Expr, mixed: list[Expr]) -> Proof | None:
    if mixed:
        return _by_cases_on(goal, prover, mixed[0], sides)
    words = "Square both sides" if q.exact == 2 else f"Raise both sides to the power {q.exact}"
    return _through(goal, prover, sides, lambda side: node("^", side, q), "<=", words)


def _by_cases_on(goal: Goal, prover: Prover, side: Expr, sides: Sides) -> Proof | None:
    """Where one side is not positive, the claim follows from signs alone."""
    facts = known(goal)
    if side is sides[0] and seen(goal, sides[1]) & NON_ZERO == POSITIVE:
        if seen(goal, side) & POSITIVE:
            return split(goal, prover, compare(side, ">", 0))
        signs = [compare(side, "<=", 0), compare(ZERO, goal.claim.op, sides[1])]
        script = establish(Script(goal, prover), signs, "Here {}")
        return script.do(algebra, ONE, rebuild(goal.claim, sides)).finish(by_evidence)
    for f, k in facts.factors(side).powers:
        if k % 2 and seen(goal, f) & NON_ZERO == NON_ZERO:
            return settle_sign(goal, prover, f)
    return None


def _through(
    goal: Goal, prover: Prover, sides: Sides, f: Callable[[Expr], Expr], positive: str, words: str
) -> Proof:
    script = Script(goal, prover)
    if sides != goal.claim.args:
        script.do(algebra, ONE, rebuild(goal.claim, sides), by=by_evidence)
    if positive:
        establish(script, [compare(ZERO, positive, side) for side in sides])
    script.do(monotone, rebuild(goal.claim, map(f, sides)), note=(words,))
    normal = rebuild(goal.claim, map(known(script.goal).simplify, script.goal.claim.args))
    script.do(algebra, ONE, normal)
    added = [h for h in script.goal.hypotheses if h not in goal.hypotheses]
    if positive == "<=" or all(known(goal).holds(h) for h in added):
        keep(script, goal.hypotheses)
    return script.finish()


def _is_exponential(g: Expr) -> bool:
    symbolic = g.op == "^" and g.args[1].exact is None
    return bool(g.free) and (
        symbolic
        or g.op in ("exp", "gamma")
        or (g.op in ("^", "sqrt") and _is_exponential(g.args[0]))
    )


def _exponentials(goal: Goal, e: Expr) -> int:
    """How many there are in the normal form; a logarithm tames a gamma function, and no other."""
    atomised = known(goal).atomised(known(goal).simplify(e))
    parts = [part for part in walk(atomised) if part.op != "gamma"]
    parts += [part for part in walk(atomised, closed=("log", *BINDERS)) if part.op == "gamma"]
    return sum(_is_exponential(part) and part.op != "sqrt" and not as_power(part) for part in parts)


def by_plain_logarithms(goal: Goal, prover: Prover) -> Proof | None:
    """Take logarithms of two products, which leaves no exponential and no symbolic power."""
    return by_logarithms(goal, prover, plain=True)


def by_logarithms(goal: Goal, prover: Prover, plain: bool = False) -> Proof | None:
    """Take logarithms, where that leaves fewer exponentials and symbolic powers."""
    if not (before := _exponentials(goal, margin(goal.claim))):
        return None
    options = {}
    for k, (left, right) in _groupings(goal, Atoms(goal), _is_exponential):
        if plain and k >= 0:
            break
        positive = (right,) if is_normal(goal) and not plain else (left, right)
        if left.exact != 0 and all(seen(goal, side) & NON_ZERO == POSITIVE for side in positive):
            prover.spend(40 * (left.size + right.size))
            logs = known(goal).simplify(node("log", right) - node("log", left))
            if (after := _exponentials(goal, logs)) < (1 if plain else before):
                options[logs] = (after, logs.size), (left, right)
    for _, sides in sorted(options.values(), key=lambda option: option[0])[:2]:
        if proof := prover.attempt(partial(_take_logarithms, sides=sides), goal, 0.9):
            return proof
    return None


def _take_logarithms(goal: Goal, prover: Prover, sides: Sides) -> Proof | None:
    for side in sides:
        if (
            not plausible(goal.show(compare(side, ">", 0)))
            or known(goal).signs(side) == NON_NEGATIVE
        ):
            return (
                split(goal, prover, compare(side, ">", 0))
                if seen(goal, side) & POSITIVE
                else _by_cases_on(goal, prover, side, sides)
            )
    return _through(goal, prover, sides, partial(node, "log"), "<", "Take logarithms")


def by_exponentials(goal: Goal, prover: Prover) -> Proof | None:
    """Exponentiate a combination of logarithms."""
    top, bottom = known(goal).quotient(margin(goal.claim))
    logs = [m for m in top if m.op == "log"]
    if bottom != {ONE: 1} or not any(m.free for m in logs) or not set(top) <= {*logs, ONE}:
        return None
    unit = num(reduce(fmpq.gcd, (top[m] for m in logs)))
    left, right = by_sign_of_coefficient(top)
    script = Script(goal, prover).do(
        algebra, 1 / unit, rebuild(goal.claim, (left / unit, right / unit))
    )
    raised = rebuild(goal.claim, (node("exp", side) for side in script.goal.claim.args))
    script.do(monotone, raised, note=("Exponentiate",))
    return script.do(algebra, ONE, rebuild(raised, map(known(goal).simplify, raised.args))).finish()


def by_sign_of_coefficient(terms: Terms) -> Sides:
    left = combination({m: -c for m, c in terms.items() if c < 0})
    return left, combination({m: c for m, c in terms.items() if c > 0})
