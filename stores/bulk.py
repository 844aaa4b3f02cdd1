"""Inserting many rows at once."""

from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache
from operator import itemgetter
from typing import Any

from sqlalchemy import Dialect, Insert, Table

from adjudica.stores.sql import Connection


def insert_many(db: Connection, into: Table | Insert, rows: Sequence[Mapping[str, Any]]) -> None:
    """The rows have the same keys, of which those that are no column are ignored."""
    if rows and db.dialect.positional:
        # SQLAlchemy's work on a row costs more than SQLite's.
        statement, in_order = _compiled(into, db.dialect, tuple(rows[0]))
        db.exec_driver_sql(statement, list(map(in_order, rows)))
    elif rows:
        db.execute(_insert(into), rows)


def _insert(into: Table | Insert) -> Insert:
    return into.insert() if isinstance(into, Table) else into


@lru_cache(maxsize=32)
def _compiled(
    into: Table | Insert, dialect: Dialect, names: tuple[str, ...]
) -> tuple[str, Callable[[Any], Any]]:
    insert = _insert(into)
    own = [name for name in names if name in insert.table.c]
    compiled = insert.compile(dialect=dialect, column_keys=own, for_executemany=True)
    return compiled.string, itemgetter(*compiled.positiontup or ())
