"""Writing many rows at once."""

from collections.abc import Sequence
from operator import itemgetter
from typing import Any

from sqlalchemy import Table

from adjudica.stores.sql import Connection


def insert_many(db: Connection, table: Table, columns: Sequence[str], rows: Sequence[Sequence[Any]]) -> None:
    """Where the driver takes tuples, they go to it as they are: SQLAlchemy's work on a row costs more than SQLite's."""
    if not rows:
        return
    if not db.dialect.positional:
        db.execute(table.insert(), [dict(zip(columns, row, strict=True)) for row in rows])
        return
    compiled = table.insert().compile(dialect=db.dialect, column_keys=list(columns), for_executemany=True)
    in_order = itemgetter(*map(columns.index, compiled.positiontup or ()))
    db.exec_driver_sql(compiled.string, list(map(in_order, rows)))
