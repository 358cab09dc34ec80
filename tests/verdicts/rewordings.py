"""Other ways to write a claim, none of which changes what it says."""

from flint import fmpq

from verify.language.expr import ZERO, chain, node, num
from verify.language.logic import links
from verify.language.notation.binding import free_names
from verify.language.printer import show
from verify.language.tokens import Source, find, spell, tokenize

from .claims import TURNED


def renamed(statement, rng):
    """With new names, in another alphabetical order."""
    old = [x.name for x in statement.variables]
    new = dict(zip(old, (f"v{k}" for k in rng.sample(range(100), len(old))), strict=True))
    tokens = tokenize(Source(statement.text))
    for token in free_names(tokens, calls=False):
        token.text = new.get(token.text, token.text)
    return spell(tokens)


def swapped(statement, rng):
    relation = statement.relation
    turned = [TURNED[name] for name in reversed(relation.name.split())]
    return _saying(statement, [chain(reversed(relation.args), turned)])


def moved(statement, rng):
    """With every term on one side."""
    atoms = links(statement.relation)
    return _saying(statement, [node(a.op, node("-", *a.args), ZERO) for a in atoms])


def scaled(statement, rng):
    relation, factor = statement.relation, num(rng.choice([fmpq(3), fmpq(2, 7), fmpq(1000)]))
    sides = [node("*", factor, side) for side in relation.args]
    return _saying(statement, [chain(sides, relation.name.split())])


def _saying(statement, formulas):
    tokens = tokenize(Source(statement.text))
    return " and ".join(map(show, formulas)) + " " + spell(tokens[find(tokens, ("for", "if")) :])


REWORDINGS = (renamed, swapped, moved, scaled)
