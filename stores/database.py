"""Connections and transactions."""

import sqlite3
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import Any, Self

from sqlalchemy import URL, Connection, create_engine, event, inspect
from sqlalchemy.exc import DatabaseError, IntegrityError

from adjudica.codebooks.errors import AdjudicaError

FORMAT = "0001"
"""The newest migration. Kept here so that opening a current study need not import Alembic."""

_LOCK_WAIT_SECONDS = 120
_DAMAGED = "Restore it from a backup; nothing was changed."
_HINTS = {
    "SQLITE_BUSY": "Another program has been writing to it for a long time. Try again when it has finished.",
    "SQLITE_FULL": "Free some disk space and try again. Everything confirmed earlier is safe.",
    "SQLITE_READONLY": "The study's folder and files must be writable.",
    "SQLITE_CANTOPEN": "The study's folder and files must be writable.",
    "SQLITE_IOERR": "Check the disk and try again. Everything confirmed earlier is safe.",
    "SQLITE_CORRUPT": _DAMAGED,
    "SQLITE_NOTADB": _DAMAGED,
}


class StoreError(AdjudicaError):
    """The database could not be read or written. A failed write changed nothing."""


class Database:
    def __init__(self, path: Path) -> None:
        self.path = path
        url = URL.create("sqlite", database=str(path))
        self._engine = create_engine(url, connect_args={"timeout": _LOCK_WAIT_SECONDS}, max_overflow=-1)
        event.listen(self._engine, "connect", _configure)

    @classmethod
    def create(cls, path: Path) -> Self:
        from adjudica.stores.migrations.run import upgrade

        database = cls(path)
        with database._connected() as db:
            db.exec_driver_sql("PRAGMA journal_mode = WAL")
        upgrade(database)
        return database

    @classmethod
    def open(cls, path: Path) -> Self:
        database = cls(path)
        try:
            if (found := database._format()) != FORMAT:
                from adjudica.stores.migrations.run import upgrade_from

                upgrade_from(database, found)
        except AdjudicaError:
            database.close()
            raise
        return database

    def read(self) -> AbstractContextManager[Connection]:
        """One consistent view, which never blocks a writer."""
        return self._transaction("BEGIN")

    def write(self) -> AbstractContextManager[Connection]:
        """All or nothing, and on disk when it ends. The lock comes first, so what is read inside holds."""
        return self._transaction("BEGIN IMMEDIATE")

    def copy_to(self, path: Path) -> None:
        """A consistent copy, even while others write."""
        with self._connected() as db:
            db.exec_driver_sql("VACUUM INTO ?", (str(path),))

    def close(self) -> None:
        self._engine.dispose()

    @contextmanager
    def _transaction(self, begin: str) -> Iterator[Connection]:
        with self._connected() as db:
            db.exec_driver_sql(begin)
            yield db
            db.commit()

    @contextmanager
    def _connected(self) -> Iterator[Connection]:
        try:
            with self._engine.connect() as db:
                yield db
        except IntegrityError:
            raise
        except (DatabaseError, sqlite3.DatabaseError) as error:
            cause = getattr(error, "orig", error)
            code = "_".join(getattr(cause, "sqlite_errorname", "").split("_")[:2])
            if code not in _HINTS:
                raise
            raise StoreError(f"Cannot use {self.path}: {cause}.", _HINTS[code]) from None

    def _format(self) -> str:
        with self.read() as db:
            found = None
            if inspect(db).has_table("alembic_version"):
                found = db.exec_driver_sql("SELECT version_num FROM alembic_version").scalar()
        if found is None:
            raise StoreError(f"{self.path} is not a study's database, or is damaged.", _DAMAGED)
        return str(found)


def _configure(connection: sqlite3.Connection, _record: Any) -> None:
    # The driver would begin only at the first write, after the reads that the write depends on.
    connection.isolation_level = None
    connection.execute("PRAGMA synchronous = FULL")
    connection.execute("PRAGMA foreign_keys = ON")
    connection.execute("PRAGMA cache_size = -32768")
