"""What is assumed of opaque terms. It holds for those numbers only, so it is no lemma.

It is a supposition, and passes from each row that rests on it to the rows that use that one.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from verify.language.claims.setting import Declared, OpaqueTerm, Setting
from verify.language.notation.binding import free_names
from verify.language.notation.reading import Draft
from verify.language.tokens import Token


@dataclass(frozen=True, eq=False)
class Assumption:
    id: str
    draft: Draft
    terms: dict[str, OpaqueTerm]
    is_link: bool  # Of a derivation, whose own variables it does not quantify.


class Assumptions:
    def __init__(self, setting: Setting) -> None:
        self.setting = setting
        self.of: dict[str, list[Assumption]] = {}  # For each row, those on which it rests.

    def add(self, id: str, draft: Draft, is_link: bool = False) -> None:
        names = free_names([*draft.head, *draft.domain.tokens()])
        terms = self.setting.opaque_terms(name.text for name in names)
        self.of[id] = [Assumption(id, draft, terms, is_link)]

    def behind(self, rows: Iterable[str]) -> list[Assumption]:
        return list(dict.fromkeys(one for row in rows for one in self.of.get(row, ())))

    def suppositions(self, used: Sequence[Token]) -> dict[str, Declared]:
        """All that the used rows assume, for a claim about opaque terms in the present setting."""
        return {
            one.id: self._supposition(one, row) for row in used for one in self.behind([row.text])
        }

    def _supposition(self, one: Assumption, row: Token) -> Declared:
        setting, draft = self.setting, one.draft
        for name, term in one.terms.items():
            if setting.opaque_terms([name]).get(name) is not term:
                doubt = f"{one.id} is about the opaque term {name} of {term.name.place()}"
                raise row.error(f"{doubt}; declare that before the first section")
        if one.is_link and (own := draft.domain.names()):
            raise row.error(f"{one.id} is assumed for one {own[0]}; make that a standing variable")
        if one.id not in setting.suppositions:
            head = row.spelt("suppose", one.id, ":")
            setting.declare([*head, *draft.head, *draft.domain.tokens(), draft.end])
        return setting.suppositions[one.id]
