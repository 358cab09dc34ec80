"""Random steps on false goals: a point at which a goal fails is one at which a subgoal fails."""

import random
from contextlib import suppress

from flint import ctx, fmpq

from verify.calculus.point import Point, Undefined, Unknown
from verify.calculus.signs import context
from verify.errors import Rejected
from verify.kernel import coordinates, derivative, logic
from verify.kernel.algebra import algebra
from verify.kernel.goal import Goal
from verify.kernel.proof import step
from verify.language.expr import RELATIONS, I, node, num, var, walk
from verify.language.logic import compare, margin, negation

x, y, n = var("x"), var("y"), var("n", "Z")
NUMBERS = [num(fmpq(p, 2)) for p in (-4, -2, -1, 0, 0, 1, 2, 3, 4)]
FUNCTIONS = ["neg", "sqrt", "exp", "log", "abs", "sgn", "floor", "sin", "acos", "erfc", "gamma"]


def random_term(rng, depth):
    if depth == 0:
        return rng.choice([x, x, y, n, rng.choice(NUMBERS)])
    a, b = random_term(rng, depth - 1), random_term(rng, rng.randrange(depth))
    root = node(rng.choice(["sqrt", "log", "sgn"]), node("+", a, node("*", I, b)))
    return rng.choice(
        [
            node(rng.choice(FUNCTIONS), a),
            node(rng.choice("+-*/"), a, b),
            node(rng.choice(["+", "*", "^", "min", "max"]), a, b),
            node("^", a, rng.choice(NUMBERS)),
            node(rng.choice(["Re", "Im", "abs"]), root),
        ]
    )


def random_formula(rng, depth):
    if rng.random() < 0.15:
        return node(rng.choice(["and", "or"]), *(random_formula(rng, depth) for _ in range(2)))
    return compare(random_term(rng, depth), rng.choice(RELATIONS), random_term(rng, 0))


def random_move(rng, goal):
    """A rule and its arguments, which need not meet its premises."""
    claim, simplify = goal.claim, context(goal.hypotheses).simplify
    terms = [e for e in walk(claim, *goal.hypotheses) if e.kind in "ZR"]
    u, v = rng.choice(terms or [x]), random_term(rng, 1)
    moves = [
        (logic.evident,),
        (logic.domains,),
        (coordinates.parts,),
        (logic.both,),
        (logic.either, rng.randrange(2)),
        (logic.branch, rng.choice([claim, *goal.hypotheses])),
        (rng.choice([logic.cases, logic.have]), random_formula(rng, 1)),
        (logic.replace, u, rng.choice([simplify(u), v])),
    ]
    if claim.op in RELATIONS:
        f = rng.choice(FUNCTIONS)
        sides = [node(f, side) for side in claim.args][:: rng.choice([1, -1])]
        moves.append((derivative.monotone, node(claim.op, *sides)))
        moves.append((algebra, v, compare(0, claim.op, simplify(v * margin(claim)))))
    return rng.choice(moves)


def truth(at, formula):
    try:
        return at.truth(formula)
    except Undefined:
        return None


def fails(at, goal):
    return all(truth(at, h) for h in goal.hypotheses) and truth(at, goal.claim) is False


def walk_from_a_false_goal(rng, taken):
    at = Point({x: rng.choice(NUMBERS), y: rng.choice(NUMBERS), n: num(rng.randint(-2, 2))})
    formulas = [random_formula(rng, depth) for depth in (0, 0, 1, 2)]
    true = [f if at.truth(f) else negation(f) for f in formulas]
    goal = Goal((), negation(true[-1])).given(*true[:-1])
    for _ in range(12):
        try:
            done = step(goal, *random_move(rng, goal))
        except Rejected:
            continue
        failing = [subgoal for subgoal in done.subgoals if fails(at, subgoal)]
        assert failing, done
        goal = failing[0]
        taken.append(done.rule)


def test_no_sequence_of_steps_loses_a_counterexample():
    taken = []
    for seed in range(300):
        with ctx.workprec(100), suppress(Undefined, Unknown):
            walk_from_a_false_goal(random.Random(seed), taken)
    assert len(taken) > 500
    assert len(set(taken)) == 10  # All but `evident`, which closes its goal.
