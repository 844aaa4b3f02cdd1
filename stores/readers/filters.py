"""`--where COL=VALUE` and `--map OLD=NEW`."""

import re
from collections.abc import Callable, Iterator, Sequence

from adjudica.codebooks.display import one_line
from adjudica.codebooks.errors import UsageError, suggest
from adjudica.stores.readers import names
from adjudica.stores.readers.limits import ReadError
from adjudica.stores.readers.table import Row, Table

_REMEMBERED_VALUES = 2000
_SEVERAL_PAIRS = re.compile(r"(?:[\w.-]+=[\w.-]*[,; ]+)+[\w.-]+=[\w.-]*")


class Selection:
    """The rows that pass the filters. Values of one column mean "or", and different columns "and"."""

    def __init__(
        self, table: Table, where: Sequence[str] = (), watch: Callable[[float, int], object] | None = None
    ) -> None:
        self.table, self.where, self._watch = table, where, watch
        self.rows_read = self.filtered_out = 0
        self._wanted: dict[str, dict[str, str]] = {}
        for condition in where:
            name, equals, value = condition.partition("=")
            if not (equals and name.strip()):
                raise UsageError(f"--where {condition!r} is not COLUMN=VALUE.", "Try --where 'State=FL'.")
            self._wanted.setdefault(table.column(name, "--where"), {})[names.comparable(value)] = value

    def __iter__(self) -> Iterator[Row]:
        self.rows_read = self.filtered_out = 0
        fits: dict[str, dict[str, bool]] = {column: {} for column in self._wanted}
        for row in self.table.rows():
            self.rows_read += 1
            if self._watch and not self.rows_read % 500:
                self._watch(self.table.source.progress(), self.rows_read)
            passes = True
            for column, known in fits.items():
                if (fit := known.get(value := row[1].get(column, ""))) is None:
                    fit = names.comparable(value) in self._wanted[column]
                    if fit or (len(known) < _REMEMBERED_VALUES and len(value) < 200):
                        known[value] = fit
                passes = passes and fit
            if passes:
                yield row
            else:
                self.filtered_out += 1
        self._explain(fits)

    def _explain(self, fits: dict[str, dict[str, bool]]) -> None:
        if not self.rows_read:
            raise ReadError(f"{self.table.name} has no rows of data.", "Export it again.")
        misses = []
        for column, wanted in self._wanted.items():
            seen = set(map(names.comparable, fits[column]))
            known = [one_line(value, 60) for value in fits[column] if value.strip()]
            misses += [
                f"No row has {column} = {typed!r}. {suggest(typed, known, 'values')}"
                for value, typed in wanted.items()
                if value not in seen
            ]
        if self.filtered_out == self.rows_read:
            hint = "\n".join(misses) or "No row meets all of them at once."
            raise ReadError(f"--where leaves none of the {self.rows_read:,} rows of {self.table.name}.", hint)
        for miss in misses:
            self.table.source.note(miss)


def parse_mapping(pairs: Sequence[str]) -> dict[str, str]:
    """What each value is to be read as, keyed as `names.comparable` spells it. Empty drops the value."""
    mapping: dict[str, str] = {}
    for pair in pairs:
        old, equals, new = pair.rpartition("=")
        if not (equals and old.strip()):
            raise UsageError(
                f"--map {pair!r} is not OLD=NEW.", "Try --map maybe=no, or --map maybe= to drop it."
            )
        if _SEVERAL_PAIRS.fullmatch(pair.strip()):
            # Read as one pair it would match no cell, and values that fit as they are would pass unmapped.
            raise UsageError(f"--map {pair!r} holds several pairs.", "Give each its own --map.")
        if mapping.setdefault(names.comparable(old), new.strip()) != new.strip():
            raise UsageError(f"--map gives {old!r} two meanings.", "Keep one.")
    return mapping
