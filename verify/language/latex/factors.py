"""LaTeX terms: sums, products by juxtaposition, brackets and powers."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from verify.language.latex.names import NameReader
from verify.language.latex.tidy import GAP, RELATIONS, THIN
from verify.language.notation.products import ambiguous
from verify.language.printer import ATOM, POWER, PRODUCT, SUM
from verify.language.tokens import Token, is_name, spell

_BRACKETS = {"(": ")", "[": "]", r"\{": r"\}"}
_FENCES = {
    **{"|": ("|", "abs"), r"\lvert": (r"\rvert", "abs")},
    **{r"\lfloor": (r"\rfloor", "floor"), r"\lceil": (r"\rceil", "ceil")},
}
OPENERS = frozenset({*_BRACKETS, *_FENCES})
CLOSERS = _BRACKETS
_ENDS_PRODUCT = RELATIONS | {*_BRACKETS.values(), r"\rvert", r"\rfloor", r"\rceil", "}", "", GAP}
_ENDS_PRODUCT |= {"+", "-", ",", ";", ".", "&", "\\\\", "and", "or", "for", "otherwise"}
_ENDS_PRODUCT |= {r"\over", r"\choose", r"\in", r"\endcases"}


@dataclass(frozen=True)
class Phrase:
    """Tokens of the base syntax, and how tightly their outermost operation binds."""

    tokens: list[Token]
    level: int = ATOM
    hidden: bool = False  # Held together only by braces, which a reader of the paper cannot see.

    def at_least(self, level: int) -> list[Token]:
        if self.level >= level:
            return self.tokens
        return [*self.tokens[0].spelt("("), *self.tokens, *self.tokens[-1].spelt(")")]

    def visible(self, level: int) -> list[Token]:
        if self.hidden and self.level < level:
            raise self.tokens[0].error("braces do not show in print; use brackets here")
        return self.at_least(level)

    def mentions(self, name: str) -> bool:
        return any(token.text == name for token in self.tokens)

    @property
    def is_name(self) -> bool:
        return len(self.tokens) == 1 and is_name(self.tokens[0].text)

    def __str__(self) -> str:
        return spell(self.tokens)


def call(at: Token, name: str, *args: Phrase) -> Phrase:
    inside = [token for arg in args for token in (*at.spelt(","), *arg.tokens)]
    return Phrase([*at.spelt(name, "("), *inside[1:], *at.spelt(")")])


def times(a: Phrase, b: Phrase) -> Phrase:
    left, right = a.visible(PRODUCT), b.visible(PRODUCT)
    right = right if b.hidden else b.at_least(POWER)
    return Phrase([*left, *right[0].spelt("*"), *right], PRODUCT)


def over(a: Phrase, b: Phrase) -> Phrase:
    return Phrase([*a.at_least(PRODUCT), *b.tokens[0].spelt("/"), *b.at_least(POWER)], PRODUCT)


def raised(base: Phrase, exponent: Phrase) -> Phrase:
    power = [*exponent.tokens[0].spelt("^"), *exponent.at_least(ATOM)]
    return Phrase([*base.at_least(ATOM), *power], POWER)


class FactorReader(NameReader, ABC):
    def __init__(self, tokens: Sequence[Token]) -> None:
        super().__init__(tokens)
        self.in_bars = False  # Whether the innermost bracket is a plain bar.
        self.after_bars = False  # Whether a plain bar that closed could have opened instead.

    @abstractmethod
    def atom(self) -> Phrase:
        """What is not a number, a group or a bracket."""

    @abstractmethod
    def at_differential(self) -> bool:
        """Whether the `dx` of an open integral is next."""

    def term(self) -> Phrase:
        self.descend()
        first = None if self.next.text in ("+", "-") else self.product()
        tokens = first.tokens[:] if first else []
        while self.next.text in ("+", "-"):
            sign, part, first = self.take(), self.product(), None
            tokens += [sign, *part.visible(PRODUCT if sign.text == "-" else SUM)]
        self.depth -= 1
        return first or Phrase(tokens, SUM)

    def product(self, check: Callable[[Phrase], None] | None = None) -> Phrase:
        """Factors up to the next sign. `check` sees each but the first."""
        e = last = self.factor()
        divisor = None
        while self.next.text in (r"\cdot", "*", "/") or self.is_juxtaposed():
            self.accept(THIN)
            token = self.next
            explicit = token.text in (r"\cdot", "*", "/")
            self.place += explicit
            if not explicit:
                self._require_apart(last)
            minus = [self.take()] if explicit and self.next.text == "-" else []
            last = self.factor()
            last = Phrase([*minus, *last.visible(PRODUCT)], SUM) if minus else last
            if divisor and not explicit:
                raise ambiguous(token, f"{divisor[0]}/({divisor[1]}*{last})", f"({e})*{last}")
            if check:
                check(last)
            divisor = (e, last) if token.text == "/" else None
            e = (
                over(Phrase(e.visible(PRODUCT), PRODUCT), Phrase(last.visible(POWER)))
                if divisor
                else times(e, last)
            )
        return e

    def is_juxtaposed(self) -> bool:
        """Whether another factor follows with no operator."""
        text = self.peek(self.next.text == THIN)
        if text in _ENDS_PRODUCT or text in (r"\cdot", "*", "/") or self.at_differential():
            return False
        return not (text == "|" and self.in_bars)

    def _require_apart(self, last: Phrase) -> None:
        token = self.next
        if token.text.isdigit() and (last.is_name or self.tokens[self.place - 1].text.isdigit()):
            raise token.error(r"expected an operator before this digit, or braces round the number")
        if token.text == r"\frac" and str(last).isdigit():
            ahead = "".join(self.peek(k) for k in range(1, 7)).replace("{", "").replace("}", "")
            if ahead[:2].isdigit():
                raise ambiguous(token, f"{last} + ...", rf"{last} \cdot ...")
        if token.text == "|" and self.after_bars:
            raise token.error(r"these bars pair up in two ways; write \lvert and \rvert")

    def factor(self) -> Phrase:
        self.descend()
        self.accept(THIN)
        token = self.next
        if token.text.isdigit() or (token.text == "." and self.peek().isdigit()):
            e = self._number()
        elif token.text == "{":
            e = self.group()
        elif token.text in OPENERS:
            e = self.bracket()
        else:
            e = self.atom()
        self.depth -= 1
        return self.scripts(e)

    def scripts(self, e: Phrase) -> Phrase:
        """Powers, factorials and positive parts."""
        while (token := self.next).text in ("^", "_", "!"):
            e = Phrase(e.visible(POWER), max(e.level, POWER)) if e.hidden else e
            if self.peek() == "+" and token.text != "!" and e.tokens[0].text == "(":
                self.place += 2
                e = call(token, "max", Phrase(e.tokens[1:-1]), Phrase(token.spelt("0")))
            elif token.text == "^":
                self.take()
                e = raised(e, self.argument())
                if self.next.text == "^":
                    raise self.next.error("a double superscript needs braces")
            elif token.text == "!" and self.peek() != "!":
                self.take()
                e = call(token, "factorial", Phrase(e.tokens[1:-1]) if self._is_bracket(e) else e)
            else:
                raise token.error(
                    f"this {'subscript' if token.text == '_' else '!!'} is not understood"
                )
        return e

    def _is_bracket(self, e: Phrase) -> bool:
        return e.level == ATOM and e.tokens[0].text == "("

    def _number(self) -> Phrase:
        first, digits = self.next, ""
        while True:
            text = self.next.text
            if text in (THIN, "{,}") and self.peek().isdigit():
                group = "".join(self.peek(k) for k in (1, 2, 3))
                if (
                    not group.isdigit()
                    or self.peek(4).isdigit()
                    or (text != THIN and digits == "0")
                ):
                    raise self.next.error("expected a decimal point, an operator or three digits")
            elif text.isdigit() or (text == "." and "." not in digits and self.peek().isdigit()):
                digits += text
            else:
                return Phrase(first.spelt(digits))
            self.take()

    def argument(self) -> Phrase:
        """An argument of a command: a group, or one token."""
        token = self.next
        if token.text == "{":
            return replace(self.group(), hidden=False)
        if token.text.isdigit():
            return Phrase([self.take()])
        return self.single()

    @abstractmethod
    def single(self) -> Phrase:
        """One token that is not a digit, as an argument."""

    def inside(self, read: Callable[[], list[Phrase]], closer: str) -> list[Phrase]:
        """Read from after an opener up to its closer."""
        outer = self.in_bars, self.after_bars
        self.take()
        self.in_bars, self.after_bars = closer == "|", False
        parts = read()
        self.accept(THIN)
        self.expect(closer)
        self.in_bars, self.after_bars = outer
        return parts

    def group(self) -> Phrase:
        return self.inside(lambda: [self._stacked()], "}")[0]

    def _stacked(self) -> Phrase:
        e, token = self.term(), self.next
        if self.accept(r"\over"):
            return over(e, self.term())
        return (
            call(token, "binomial", e, self.term())
            if self.accept(r"\choose")
            else replace(e, hidden=True)
        )

    def arguments(self) -> list[Phrase]:
        """What a pair of round, square or curly brackets holds, between its commas."""
        return self.inside(lambda: self.separated(self.term), _BRACKETS[self.next.text])

    def bracket(self) -> Phrase:
        opener = self.next
        closer, function = _FENCES.get(opener.text) or (_BRACKETS[opener.text], "")
        (e,) = self.inside(lambda: [self.term()], closer)
        if closer == "|" and self.is_juxtaposed() and self.next.text != "|":
            self.after_bars = True
        if function:
            return call(opener, function, e)
        could_round = e.is_name or (e.level == PRODUCT and e.mentions("/") and len(e.tokens) <= 5)
        if opener.text != "(" and could_round:
            part = f"floor({e})" if opener.text == "[" else f"{e} - floor({e})"
            raise ambiguous(opener, part, f"({e})")
        return Phrase(replace(e, level=SUM).at_least(ATOM))
