"""Letters with their accents, subscripts and stars, as the names of the base syntax."""

from __future__ import annotations

from collections.abc import Sequence

from verify.errors import ClaimError
from verify.language.cursor import Cursor
from verify.language.latex.tidy import REMARK
from verify.language.latex.vocabulary import ACCENTS, ADVICE, LETTERS
from verify.language.tokens import Token

_IN_SUBSCRIPT = {"+": "_plus_", "-": "_minus_", ",": "_", "*": "star", r"\infty": "inf"}


def letter(text: str) -> str:
    """The name of a Latin or Greek letter, or nothing."""
    return text if len(text) == 1 and text.isascii() and text.isalpha() else LETTERS.get(text, "")


class NameReader(Cursor):
    def __init__(self, tokens: Sequence[Token]) -> None:
        super().__init__(tokens)
        self.spellings: dict[str, str] = {}  # Two spellings of one name may mean two things.
        self.subscripts: list[
            tuple[Token, set[str]]
        ] = []  # Each name, and its subscript's letters.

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
        marks, subscript = [], []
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

    def _subscript(self, name: Token) -> list[str]:
        braced, pieces, letters = self.accept("{"), [], set()
        while not pieces or (braced and not self.accept("}")):
            text = self.next.text
            if not (letter(text) or text in _IN_SUBSCRIPT or text.lstrip("@").isalnum()):
                raise self.unexpected("a letter or a digit, in the subscript of a name")
            letters.add(letter(text))
            pieces.append(letter(text) or _IN_SUBSCRIPT.get(text) or text.lstrip("@"))
            self.take()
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
