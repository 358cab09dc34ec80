"""Formulas within a sentence, with the signs, letters and powers that a reader expects."""

from __future__ import annotations

import re
import unicodedata

from markupsafe import Markup, escape

from verify.language.latex.vocabulary import GREEK


def _letter(name: str) -> str:
    case = "CAPITAL" if name.istitle() else "SMALL"
    spelling = name.removeprefix("var").upper().replace("LAMBDA", "LAMDA")
    return unicodedata.lookup(f"GREEK {case} LETTER {spelling}")


_RELATIONS = {"<=": "≤", ">=": "≥", "!=": "≠", "==": "="}
_NAMES = {name: _letter(name) for name in GREEK - {"ell"}} | {"ell": "ℓ", "eps": "ε", "oo": "∞"}
_SPELLINGS = {**_RELATIONS, **_NAMES, "*": "·", " - ": " − "}
_BRACKETS = {  # How each opening is shown, and the bracket that closes it.
    "(": ("(", ")"),
    "^(": ("<sup>", "</sup>"),
    "abs(": ("|", "|"),
    "floor(": ("⌊", "⌋"),
    "ceil(": ("⌈", "⌉"),
    "sqrt(": ("√(", ")"),
}
_PIECE = re.compile(
    rf"""(?P<opening> \b(?:abs|floor|ceil|sqrt)\( | \^\( | [(\[] ) | (?P<closing> [)\]] )
      | \^ (?P<power> \d+(?:\.\d+)? | [A-Za-z]\w* ) (?! [\w(^] | \.\d )
      | (?P<sign> (?<=[ ]) [<>!=]= (?=[ ]) | (?<=[\w)]) \* (?=[\w(]) | [ ]-[ ] )
      | (?<!\w-) \b (?P<name> {"|".join(sorted(_NAMES))} ) \b (?! -[a-z\d] | (?<=gamma)\( )
      | \b (?P<stem> [A-Za-z] | {"|".join(sorted(GREEK))} ) _ (?P<index> \d+ | [A-Za-z] ) \b
      | .""",
    re.VERBOSE | re.DOTALL,
)


def inline(words: str) -> Markup:
    """The words as HTML. Whatever is not such a formula stays as it is."""
    out: list[str] = []
    opened: list[tuple[int, str]] = []
    for piece in _PIECE.finditer(words):
        text = piece[0]
        out.append(escape(text))
        if piece["opening"]:
            opened.append((len(out) - 1, text))
        elif piece["closing"] and opened:
            start, opening = opened.pop()
            is_tower = opening == "^(" and words.startswith("^", piece.end())
            if text == ")" and opening != "[" and not is_tower:
                out[start], out[-1] = _BRACKETS[opening]
        elif power := piece["power"]:
            out[-1] = Markup("<sup>{}</sup>").format(_NAMES.get(power, power))
        elif stem := piece["stem"]:
            out[-1] = Markup("{}<sub>{}</sub>").format(_NAMES.get(stem, stem), piece["index"])
        elif piece["sign"] or piece["name"]:
            out[-1] = escape(_SPELLINGS[text])
    return Markup("".join(out))
