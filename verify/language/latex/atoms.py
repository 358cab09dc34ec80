"""LaTeX atoms: names, functions, fractions, roots, big operators and cases."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from verify.language.declarations import Scope
from verify.language.latex.factors import (
    CLOSERS,
    OPENERS,
    FactorReader,
    Phrase,
    call,
    over,
    raised,
    times,
)
from verify.language.latex.names import letter
from verify.language.latex.tidy import RELATIONS, THIN
from verify.language.latex.vocabulary import TRIGONOMETRIC
from verify.language.notation.products import ambiguous
from verify.language.notation.symbols import FUNCTION_SYNONYMS
from verify.language.printer import ATOM, PRODUCT, SUM
from verify.language.terms import BUILT_IN
from verify.language.tokens import Token

OPAQUE = "@@"  # Before the name of an opaque term.
_BIG = (r"\sum", r"\prod", r"\int")


@dataclass
class _Integral:
    variable: Token | None = None


class AtomReader(FactorReader):
    def __init__(
        self, tokens: Sequence[Token], scope: Scope, complex_names: Collection[str]
    ) -> None:
        super().__init__(tokens)
        self.scope = scope
        self.complex_names = complex_names
        self.integrals: list[_Integral] = []
        self.indices: list[str] = []
        self.spent: set[str] = set()  # Indices of sums that have ended.

    def atom(self) -> Phrase:
        token = self.next
        if token.text.startswith(OPAQUE):
            return Phrase(self.take().spelt(token.text.removeprefix(OPAQUE)))
        if token.text == r"\overline" and self._holds_term():
            return call(self.take(), "conj", self.argument())
        if self.starts_name() or token.text[:1] == "@":
            return self._named()
        read = {
            **{r"\frac": self._fraction, r"\sqrt": self._root, r"\begincases": self._cases},
            **{r"\sum": self._series, r"\prod": self._series, r"\int": self._integral},
            r"\binom": lambda at: call(at, "binomial", self.argument(), self.argument()),
            r"\infty": lambda at: Phrase(at.spelt("oo")),
        }.get(token.text)
        if read is None:
            raise self.unexpected("a term")
        return read(self.take())

    def single(self) -> Phrase:
        token = self.next
        if letter(token.text) or token.text[:1] == "@":
            return self._variable(token.spelt(self.stem()[0].lstrip("@"))[0])
        if token.text not in (r"\frac", r"\sqrt", r"\infty"):
            raise self.unexpected("an argument in braces")
        self.descend()
        e = self.atom()
        self.depth -= 1
        return e

    def _holds_term(self) -> bool:
        return self.peek() == "{" and not (letter(self.peek(2)) and self.peek(3) in ("}", "_"))

    # Names and functions.

    def _named(self) -> Phrase:
        token = self.next
        self._refuse_bare_word()
        parts = self.stem()
        stem = "_".join(parts)
        if parts[0] == "O" and self.next.text == "^" and self.peek() == "*":
            self.place += 2
            return Phrase([*token.spelt("O", "*"), *self._bracket_after(token).tokens])
        if self._is_function(token, stem):
            return self._function(token, stem)
        name = self.decorated(token, parts)
        if self.scope.is_function(name.text):
            return self._function(token, name.text)
        if parts[1:2] == ["bar"] and (plain := name.text.replace("_bar", "")) in self.complex_names:
            return call(token, "conj", Phrase(token.spelt(plain)))
        self._refuse_call(name)
        return self._variable(name)

    def _variable(self, name: Token) -> Phrase:
        if name.text in self.spent and name.text not in self.indices:
            raise name.error(
                f"{name.text} is outside its sum; put brackets round all that is summed"
            )
        return Phrase([name])

    def _is_function(self, token: Token, stem: str) -> bool:
        if self.scope.is_function(stem):
            return True
        if token.text[0] == "@":
            return stem not in self.scope and FUNCTION_SYNONYMS.get(stem, stem) in BUILT_IN
        return stem in ("Gamma", "zeta") and self._is_called()

    def _is_called(self) -> bool:
        """Whether a bracket follows, perhaps after primes or a power of one digit."""
        ahead = "".join(self.peek(k) for k in range(5)).lstrip("'")
        return ahead.removeprefix("^").lstrip("{0123456789}").startswith("(")

    def _refuse_bare_word(self) -> None:
        """`exp(x)` without its backslash is a product of three letters, which nobody means."""
        token = self.next
        before, ahead = token.source.text[token.at - 1], token.source.text[token.at : token.at + 8]
        if before.isalpha() or not letter(token.text) or not ahead.startswith(token.text):
            return
        word = ahead[: next((k for k, c in enumerate(ahead) if not c.isalpha()), len(ahead))]
        if word in BUILT_IN or word in ("ln", "pi"):
            raise token.error(f"in LaTeX this is a product of letters; write \\{word}")

    def _refuse_call(self, name: Token) -> None:
        """After a name that is no function, `(x)` and `^{(k)}` are not how products are written."""
        text = name.text
        if [self.peek(k) for k in range(3)] == ["^", "{", "("] and text != "e":
            stop = next((k for k in range(3, 12) if self.peek(k) in ("(", ")")), 0)
            if self.peek(stop) == ")" and self.peek(stop + 1) == "}":
                raise self.next.error(
                    "this may be a power, a derivative or an index; drop the brackets"
                )
        if self.next.text != "(":
            return
        if text in ("O", "o", "O_cal", "Theta", "Omega"):
            raise name.error("an order of magnitude has no constant; write O^*(C) for at most C")
        start = self.place
        depth, signs, commas = 0, False, False
        for stop in range(start, len(self.tokens)):
            inner = self.tokens[stop].text
            depth += (inner in ("(", "{", "[", r"\{")) - (inner in (")", "}", "]", r"\}"))
            signs |= depth == 1 and inner in ("+", "-")
            commas |= depth == 1 and inner == ","
            if depth == 0 or signs:
                break
        after = self.peek(stop + 1 - start)
        if commas or not (
            signs or after in ("^", "!") or (text != "pi" and self._is_compound(start, stop))
        ):
            raise name.error(
                rf"{text} is not a function; write {text} \cdot (...) for a product, define it"
                " with 'let', or name the whole term with 'opaque'"
            )

    def _is_compound(self, start: int, stop: int) -> bool:
        """Whether a bracket holds a quotient or a function, as a factor well may."""
        return any(t.text in ("/", r"\frac") or t.text[0] == "@" for t in self.tokens[start:stop])

    def _bracket_after(self, token: Token) -> Phrase:
        self.accept(THIN)
        if self.next.text not in CLOSERS:
            raise self.unexpected(f"a bracket after {token.text}")
        return (
            self.bracket()
            if self.next.text == "("
            else Phrase(Phrase(self.arguments()[0].tokens, SUM).at_least(ATOM))
        )

    def _function(self, token: Token, name: str) -> Phrase:
        declared = self.scope.is_function(name)
        name = name if declared else FUNCTION_SYNONYMS.get(name, name)
        primes, lowered, power = self._function_scripts(token, name)
        if lowered and declared:  # A term of a sequence, or `T_n(x)`.
            args = lowered + (self.arguments() if self._takes_more(name, len(lowered)) else [])
        elif lowered and (name != "log" or len(lowered) > 1):
            raise token.error(
                f"a subscript on {name} is not understood; name the whole term with 'opaque'"
            )
        elif declared or name in ("min", "max", "Gamma", "zeta"):
            self.accept(THIN)
            if self.next.text not in CLOSERS:
                raise self.unexpected(f"the arguments of {name}, in brackets")
            args = self.arguments()
        else:
            args = self._operand(token, name) + lowered
        if name == "log" and lowered and str(lowered[0]) in ("2", "10"):
            name, args = f"log{lowered[0]}", args[:-1]
        e = call(token, name, *args)
        e.tokens[1:1] = token.spelt(*"'" * primes)
        if power is None:
            return e
        if str(power).startswith(("-", "(")) or (declared and not lowered):
            raise token.error(f"this may be a power, or an inverse or iterate; write ({e})^...")
        return raised(e, power)

    def _function_scripts(self, token: Token, name: str) -> tuple[int, list[Phrase], Phrase | None]:
        primes, lowered, power = 0, [], None
        while True:
            if self.accept("'"):
                primes += 1
            elif not lowered and self.accept("_"):
                braced = self.next.text == "{"
                lowered = (
                    self.inside(lambda: self.separated(self.term), "}")
                    if braced
                    else [self.argument()]
                )
            elif [self.peek(k) for k in (0, 1, 2, 4, 5)] == list("^{()}") and self.peek(
                3
            ).isdigit():
                primes, self.place = primes + int(self.peek(3)), self.place + 6
            elif self.next.text == "^" and self.peek() == r"\prime":
                primes, self.place = primes + 1, self.place + 2
            elif power is None and self.accept("^"):
                power = self.argument()
            else:
                return primes, lowered, power

    def _takes_more(self, name: str, given: int) -> bool:
        definition, unknown = self.scope.definitions.get(name), self.scope.unknowns.get(name)
        count = len(definition.parameters if definition else unknown.arguments if unknown else "k")
        return count > given and self.next.text == "("

    def _operand(self, token: Token, name: str) -> list[Phrase]:
        """The argument of `sin` or `log`: a bracket, or else a run of letters as in `2 \\pi x`."""
        self.accept(THIN)
        if self.next.text == "{" and self.peek() in CLOSERS:  # `\\log{(1 + x)}`
            e = self.group()
            return [
                Phrase(e.tokens[1:-1], SUM)
                if e.tokens[0].text == "(" and e.level == ATOM
                else Phrase(e.visible(PRODUCT))
            ]
        if self.next.text in OPENERS:
            args = self.arguments() if self.next.text in CLOSERS else [self.bracket()]
            after, shown = self.next, ", ".join(map(str, args))
            if after.text == "!" or (after.text == "^" and name.startswith("log")):
                mark = "!" if after.text == "!" else "^..."
                raise ambiguous(after, f"{name}(({shown}){mark})", f"({name}({shown})){mark}")
            if name in TRIGONOMETRIC and self._at_letter() and not args[0].is_name:
                x = letter(after.text)
                raise ambiguous(after, f"{name}(({shown})*{x})", f"{name}({shown})*{x}")
            return args
        closed = self._at_function() or self.next.text in _BIG
        e = self.factor()
        e = Phrase(e.visible(PRODUCT), e.level)
        while not closed and self.is_juxtaposed() and not self._at_function():
            coefficient = name in TRIGONOMETRIC and set(str(e).split("*")) <= {"pi", *"123456789"}
            spaced = self.next.text == THIN and not coefficient
            is_plain = self._at_letter() or (
                coefficient and self.next.text in ("(", r"\frac", r"\sqrt", THIN)
            )
            after, more = self.next, self.factor()
            if spaced or not is_plain:
                raise ambiguous(after, f"{name}({e}*{more})", f"{name}({e})*{more}")
            e = times(e, more)
        if self.next.text == "/" and not self._at_function(1):
            raise ambiguous(self.next, f"{name}({e}/...)", f"{name}({e})/...")
        return [e]

    def _at_letter(self) -> bool:
        """Whether a letter is next that is neither the e of a power nor the d of an integral."""
        is_exponential = self.next.text == "e" and self.peek() == "^"
        return self.starts_name() and not (
            is_exponential or self.at_differential() or self._at_function()
        )

    def _at_function(self, ahead: int = 0) -> bool:
        ahead += self.peek(ahead) == THIN
        text = self.peek(ahead)
        if text[:1] == "@":
            return FUNCTION_SYNONYMS.get(text[1:], text[1:]) in BUILT_IN or self.scope.is_function(
                text[1:]
            )
        is_named = self.scope.is_function(letter(text)) or text in (r"\Gamma", r"\zeta")
        return text in _BIG or (is_named and self.peek(ahead + 1) == "(")

    # Fractions and roots.

    def _fraction(self, token: Token) -> Phrase:
        if derivative := self._derivative(token):
            return derivative
        if self.integrals and self.next.text == "{":
            return over(self.inside(self._numerator, "}")[0], self.argument())
        return over(self.argument(), self.argument())

    def _numerator(self) -> list[Phrase]:
        """In an integral, the numerator may end with the differential."""
        e = Phrase(self.next.spelt("1")) if self.at_differential() else self.term()
        if self.at_differential() and e.level > SUM:
            self._differential()
        return [e]

    def _derivative(self, token: Token) -> Phrase | None:
        """`\\frac{d}{dx}` or `\\frac{d^2}{dx^2}`, and the product that it acts on."""
        ahead = [self.peek(k) for k in range(18)]
        stop = next(
            (
                k
                for k in range(17)
                if ahead[k : k + 2] == ["}", "{"] and ahead[k + 2 : k + 3] in (["d"], [r"\partial"])
            ),
            0,
        )
        if not stop or ahead[1] not in ("d", r"\partial") or not letter(self.peek(stop + 3)):
            return None
        order = "".join(ahead[2:stop]).strip("^{}")
        below = ["^", order] if self.peek(stop + 5) != "{" else ["^", "{", order, "}"]
        tail = [*(below if order else []), "}"]
        if (order and not order.isdigit()) or [
            self.peek(stop + 4 + k) for k in range(len(tail))
        ] != tail:
            raise token.error(r"write a derivative as \frac{d}{dx}(...), or as f'(x)")
        x = Phrase(token.spelt(letter(self.peek(stop + 3))))
        self.place += stop + 4 + len(tail)
        self.accept(THIN)
        seen, bracketed = len(self.subscripts), self.next.text in CLOSERS

        def check(factor: Phrase) -> None:
            if bracketed:
                raise factor.tokens[0].error("put brackets round all that is differentiated")

        body = self.product(check)
        self.require_scalars(seen, str(x))
        return call(token, "diff", body, x, *([Phrase(token.spelt(order))] if order else []))

    def _root(self, token: Token) -> Phrase:
        if self.next.text != "[":
            return call(token, "sqrt", self.argument())
        (degree,) = self.inside(lambda: [self.term()], "]")
        return call(token, "root", self.argument(), degree)

    # Big operators.

    def _series(self, token: Token) -> Phrase:
        high = self.argument() if self.accept("^") else None
        if not (self.accept("_") and self.next.text == "{"):
            raise token.error(rf"give the range, as in {token.text}_{{k=1}}^n")
        spent, self.spent = self.spent, set()
        index, low, *top = self.inside(lambda: self._range(token), "}")
        self.spent = spent
        if high is None and self.accept("^"):
            high = self.argument()
        if bool(top) == bool(high):
            raise token.error("give the upper limit once")
        name, seen = str(index), len(self.subscripts)

        def check(factor: Phrase) -> None:
            rebinds = factor.tokens[0].text in ("sum", "prod")
            if token.text == r"\prod" and (rebinds or not factor.mentions(name)):
                raise factor.tokens[0].error(
                    "is this factor inside the product? put brackets round one"
                )

        self.indices.append(name)
        body = self.product(check)
        self.spent.add(self.indices.pop())
        self.require_scalars(seen, name)
        return call(
            token, token.text[1:], Phrase(body.visible(PRODUCT)), index, low, high or top[0]
        )

    def _range(self, token: Token) -> list[Phrase]:
        """The index and its limits, from `k = 1`, `k \\ge 1` or `1 \\le k \\le n`."""
        sides, relations = [self.term()], []
        if sides[0].is_name and self.accept(r"\in"):
            if self.number_set() == "Z":
                return [sides[0], Phrase(token.spelt("-", "oo")), Phrase(token.spelt("oo"))]
            raise token.error("a sum runs over a range of integers")
        while self.next.text in RELATIONS:
            relations.append(self.take().text)
            sides.append(self.term())
        if relations == ["="] and sides[0].is_name:
            return sides
        if relations in ([">="], [">"]) and sides[0].is_name:
            return [sides[0], _limit(sides[1], relations[0], "ceil"), Phrase(token.spelt("oo"))]
        if len(relations) == 2 and set(relations) <= {"<", "<="} and sides[1].is_name:
            return [
                sides[1],
                _limit(sides[0], relations[0], "ceil"),
                _limit(sides[2], relations[1], "floor"),
            ]
        raise token.error(rf"give both ends of the range, as in {token.text}_{{k=1}}^n")

    def number_set(self) -> str:
        """`\\mathbb{R}`, `\\mathbb{Z}` or `\\mathbb{C}`."""
        self.expect(r"\mathbb", r"\mathbf")
        braced = self.accept("{")
        if self.next.text == "N":
            raise self.next.error(
                r"the natural numbers may start at 0 or 1; write n \in \mathbb{Z}, n \ge 1"
            )
        name = self.expect("R", "Z", "C").text
        if braced:
            self.expect("}")
        return name

    def at_differential(self) -> bool:
        k = self.next.text == THIN
        return bool(self.integrals) and self.peek(k) == "d" and self.starts_name(k + 1)

    def _differential(self) -> None:
        self.accept(THIN)
        if self.integrals[-1].variable:
            raise self.next.error("this integral has two differentials")
        self.take()
        self.integrals[-1].variable = self.decorated(self.next, self.stem())

    def _integral(self, token: Token) -> Phrase:
        ends: dict[str, Phrase] = {}
        while self.next.text in ("_", "^") and self.next.text not in ends:
            script = self.take().text
            if script == "_" and r"\mathbb" in (self.next.text, self.peek()):
                braced = self.accept("{")
                if self.number_set() != "R" or (braced and not self.accept("}")):
                    raise token.error("an integral runs over an interval")
                ends = {"_": Phrase(token.spelt("-", "oo")), "^": Phrase(token.spelt("oo"))}
            else:
                ends[script] = self.argument()
        if len(ends) < 2:
            raise token.error("an integral needs both its limits")
        seen, integral = len(self.subscripts), _Integral()
        self.integrals.append(integral)
        spent, self.spent = self.spent, set()
        body = self._integrand(integral)
        self.spent |= spent
        self.integrals.pop()
        if integral.variable is None:
            raise token.error("this integral lacks its differential, such as dx")
        self.require_scalars(seen, integral.variable.text)
        return call(token, "integral", body, Phrase([integral.variable]), ends["_"], ends["^"])

    def _integrand(self, integral: _Integral) -> Phrase:
        """All up to `dx`; or one product, if `dx` is in a numerator."""
        if self.at_differential():
            body = Phrase(self.next.spelt("1"))
        else:
            body = self.term() if self.next.text == "-" else self.product()
        if integral.variable:
            if body.level == SUM:
                raise integral.variable.error("put the differential after all that is integrated")
            return body
        if self.next.text in ("+", "-"):
            body = Phrase([*body.tokens, *self.term().tokens], SUM)
            if integral.variable:
                raise integral.variable.error("put the differential after all that is integrated")
        if self.at_differential():
            self._differential()
            if self.is_juxtaposed() and (
                str(body) == "1" or self.peek(self.next.text == THIN) == "d"
            ):
                raise self.next.error("put the differential after all that is integrated")
        return body

    # Cases.

    def _cases(self, token: Token) -> Phrase:
        rows = []
        while not self.accept(r"\endcases"):
            value = self.term()
            self.accept(",")
            self.expect("&")
            self.accept("for")
            if self.accept("otherwise"):
                rows.append(Phrase([*value.tokens, *token.spelt("otherwise")]))
            else:
                rows.append(Phrase([*value.tokens, *token.spelt("if"), *self.formula()]))
            while self.next.text in (",", ".", ";", "\\\\"):
                self.take()
        return call(token, "piecewise", *rows)

    def formula(self) -> list[Token]:
        tokens = self.chain()
        while self.next.text in ("and", "or"):
            tokens += [self.take(), *self.chain()]
        return tokens

    def chain(self) -> list[Token]:
        tokens = self.term().tokens[:]
        while self.next.text in RELATIONS:
            self.spent, self.after_bars = set(), False
            tokens += [self.take(), *self.term().tokens]
        return tokens


def _limit(end: Phrase, relation: str, rounding: str) -> Phrase:
    """The first (ceil) or last (floor) integer that stands in a relation to an end."""
    at, strict = end.tokens[0], "=" not in relation
    if not all(t.text.isdigit() or t.text in ("oo", *"jklmnN+-*") for t in end.tokens):
        end = call(at, {"ceil": "floor", "floor": "ceil"}[rounding] if strict else rounding, end)
    if not strict or end.mentions("oo"):
        return end
    return Phrase([*end.tokens, *at.spelt("+" if rounding == "ceil" else "-", "1")], SUM)
