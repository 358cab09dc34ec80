"""Letters with their accents, subscripts and stars, as the names of the base syntax."""

from __future__ import annotations

import re
from collections.abc import Sequence

from verify.errors import ClaimError
from verify.language import limits
from verify.language.cursor import Cursor
from verify.language.latex.tidy import REMARK
from verify.language.latex.vocabulary import ACCENTS, ADVICE, letter
from verify.language.tokens import Token

_LOOKAHEAD = 24
_IN_SUBSCRIPT = {"+": "_plus_", "-": "_minus_", ",": "_", "*": "star", r"\infty": "inf"}


class NameReader(Cursor):
    def __init__(self, tokens: Sequence[Token]) -> None:
        self.tokens: list[Token]
        super().__init__(list(tokens))
        self.spellings: dict[str, str] = {}  # Two spellings of one name may mean two things.
        self.subscripts: list[
            tuple[Token, set[str]]
        ] = []  # Each name, and its subscript's letters.

    def sees(self, pattern: str, ahead: int = 0) -> re.Match[str] | None:
        """Match the next tokens, written with one space between them."""
        start = self.place + ahead
        texts = " ".join(token.text for token in self.tokens[start : start + _LOOKAHEAD])
        return re.match(f"(?:{pattern})(?= |$)", texts)

    def skip(self, pattern: str) -> re.Match[str] | None:
        """Match as `sees` does, and move past what matched."""
        if found := self.sees(pattern):
            self.place += found[0].count(" ") + 1
        return found

    def require_short(self, product: Sequence[Token]) -> None:
        if len(product) > limits.PRODUCT:
            raise self.next.error(
                f"a product is longer than the limit of {limits.PRODUCT:,} tokens"
            )

    def number_set(self) -> str:
        """`\\mathbb{R}`, `\\mathbb{Z}` or `\\mathbb{C}`."""
        found = self.skip(r"\\math(?:bb|bf) (\{ )?([A-Z])(?(1) \})")
        if not found or found[2] not in "RZC":
            cure = r"; \mathbb{N} may start at 0 or at 1, so write n = 1, 2, \dots"
            raise self.next.error(f"expected R, Z or C{cure if found and found[2] == 'N' else ''}")
        return found[2]

    def starts_name(self, ahead: int = 0) -> bool:
        text = self.peek(ahead)
        return bool(letter(text)) or text in ACCENTS or text == r"\mathcal"

    def stem(self) -> list[str]:
        """A letter and its accents: `\\hat x` is x, hat."""
        token = self.take()
        if letter(token.text) or token.text[:1] == "@":
            name = letter(token.text) or token.text[1:]
            self._spell(token, name, token.text)
            return [name]
        if token.text not in ACCENTS and token.text != r"\mathcal":
            self.place -= bool(token.text)
            raise self.unexpected("a letter")
        self.descend()
        braced = self.accept("{")
        parts = [*self.stem(), ACCENTS.get(token.text, "cal")]
        if braced:
            parts += self._subscript(token) if self.accept("_") else []
            self.expect("}")
        self.depth -= 1
        return parts

    def decorated(self, token: Token, parts: list[str]) -> Token:
        """The name that a stem makes with what follows: `x_k^*` and `x^*_k` are x_star_k."""
        marks: list[str] = []
        subscript: list[str] = []
        self._lower_first()
        while True:
            if not subscript and self.accept("_"):
                subscript = self._subscript(token)
            elif self.accept("'"):
                marks.append("prime")
            elif self.next.text == "^" and self.peek() in ("*", r"\prime"):
                marks.append("star" if self.peek() == "*" else "prime")
                self.place += 2
            else:
                break
        name = "_".join([*parts, *marks, *subscript])
        self._spell(token, "_" + name, repr((parts, marks, subscript)) if "star" in name else "")
        return token.spelt(name)[0]

    def _lower_first(self) -> None:
        """Turn `^2_k` into `_k^2`, so that the subscript is next to its name."""
        script = r"(?:[^ {]+|\{ [^{}]+ \})"
        if self.next.text == "^" and (found := self.sees(rf"(\^ {script}) _ {script}")):
            start, middle, stop = (
                self.place + len(part.split()) for part in ("", found[1], found[0])
            )
            self.tokens[start:stop] = self.tokens[middle:stop] + self.tokens[start:middle]

    def _subscript(self, name: Token) -> list[str]:
        pieces: list[str] = []
        braced, letters = self.accept("{"), set()
        while not pieces or (braced and not self.accept("}")):
            text = self.next.text
            if not (letter(text) or text in _IN_SUBSCRIPT or re.fullmatch(r"@?[A-Za-z0-9]+", text)):
                raise self.unexpected("a letter or a digit, in the subscript of a name")
            letters.add(letter(text))
            pieces.append(letter(text) or _IN_SUBSCRIPT.get(text) or text.lstrip("@"))
            self.take()
        if not braced and pieces[0].isdigit() and self.next.text.isdigit():
            raise self.next.error("only one digit is lowered; use braces")
        self.subscripts.append((name, letters))
        return ["".join(pieces).strip("_") or "comma"]

    def _spell(self, token: Token, name: str, spelling: str) -> None:
        if self.spellings.setdefault(name, spelling).lstrip("@") != spelling.lstrip("@"):
            raise token.error(f"this and another symbol would both be called {name.lstrip('_')}")

    def require_scalars(self, since: int, index: str) -> None:
        """No name read since that count may carry the index: it would be one number for all."""
        for name, letters in self.subscripts[since:]:
            if index in letters:
                raise name.error(f"this varies with {index}; declare it with 'unknown' or 'let'")

    def unexpected(self, wanted: str) -> ClaimError:
        token = self.next
        if token.text == REMARK:
            return token.error("a reason is understood only at the end of a line")
        if token.text in ADVICE:
            return token.error(f"{token.text} is not understood; {ADVICE[token.text]}")
        if token.text[1:].isalpha() and token.text[0] == "\\" and wanted == "a term":
            return token.error(
                f"{token.text} is not understood here; is it a macro of your preamble?"
            )
        return super().unexpected(wanted)
