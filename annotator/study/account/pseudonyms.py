"""People's names, replaced by anon1, anon2 and so on."""

import re
from collections.abc import Iterable

from adjudica.stores import raters
from adjudica.stores.items import seeded
from adjudica.stores.sql import Connection
from adjudica.study.core import Study

_SHORTEST = 3
"""A shorter name, such as A or 17, cannot be told from a word or a number in a note."""


class Pseudonyms:
    """With no names, it changes nothing."""

    def __init__(self, names: Iterable[str], secret: str) -> None:
        # The order depends on something that no release holds, so that a list of the raters cannot undo it.
        shuffled = sorted(names, key=lambda name: seeded(0, secret, name))
        self._names = {name: f"anon{number}" for number, name in enumerate(shuffled, 1)}
        self._telling = sorted((n for n in shuffled if len(n) >= _SHORTEST), key=len, reverse=True)
        choices = "|".join(f"({re.escape(name)})" for name in self._telling)
        self._mention = re.compile(rf"(?<![^\W_])(?:{choices})(?![^\W_])", re.IGNORECASE)

    def of(self, name: str) -> str:
        return self._names.get(name, name)

    def within(self, text: str) -> str:
        if not self._telling:
            return text
        return self._mention.sub(lambda found: self.of(self._telling[(found.lastindex or 1) - 1]), text)


def pseudonyms_for(study: Study, db: Connection, wanted: bool) -> Pseudonyms:
    return Pseudonyms(raters.names(db).values() if wanted else (), study.id)
