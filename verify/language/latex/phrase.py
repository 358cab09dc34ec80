"""What a stretch of LaTeX has been translated to, and how such stretches combine."""

from __future__ import annotations

from dataclasses import dataclass

from verify.language.notation.domains import Tokens, bracketed
from verify.language.printer import ATOM, POWER, PRODUCT, SUM
from verify.language.tokens import Token, is_name, spell


@dataclass(frozen=True)
class Phrase:
    """Tokens of the base syntax, and how tightly their outermost operation binds."""

    tokens: Tokens
    level: int = ATOM
    hidden: bool = False  # Held together only by braces, which a reader of the paper cannot see.

    def __str__(self) -> str:
        return spell(self.tokens)

    @property
    def is_name(self) -> bool:
        return len(self.tokens) == 1 and is_name(self.tokens[0].text)

    @property
    def is_bracket(self) -> bool:
        return self.level == ATOM and self.tokens[0].text == "("

    def mentions(self, text: str) -> bool:
        return any(token.text == text for token in self.tokens)

    def bare(self) -> Phrase:
        """Without any brackets round the whole."""
        return Phrase(self.tokens[1:-1], SUM) if self.is_bracket else self

    def at_least(self, level: int) -> Tokens:
        return self.tokens if self.level >= level else bracketed(self.tokens)

    def visible(self, level: int) -> Phrase:
        """As an operand at a level, which it must be in print too."""
        if self.hidden and self.level < level:
            raise self.tokens[0].error("braces do not show in print; use brackets here")
        return Phrase(self.tokens, self.level)


def words(at: Token, *texts: str) -> Phrase:
    return Phrase(at.spelt(*texts))


def call(at: Token, name: str, *args: Phrase, primes: int = 0) -> Phrase:
    inside = [token for arg in args for token in (*at.spelt(","), *arg.bare().tokens)]
    return Phrase([*at.spelt(name, *"'" * primes, "("), *inside[1:], *at.spelt(")")])


def times(a: Phrase, b: Phrase) -> Phrase:
    left, right = a.visible(PRODUCT).at_least(PRODUCT), b.visible(PRODUCT).at_least(POWER)
    return Phrase([*left, *right[0].spelt("*"), *right], PRODUCT)


def over(a: Phrase, b: Phrase) -> Phrase:
    return Phrase([*a.at_least(PRODUCT), *b.tokens[0].spelt("/"), *b.at_least(POWER)], PRODUCT)


def raised(base: Phrase, exponent: Phrase) -> Phrase:
    power = [*exponent.tokens[0].spelt("^"), *exponent.at_least(ATOM)]
    return Phrase([*base.at_least(ATOM), *power], POWER)
