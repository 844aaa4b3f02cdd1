"""A study in an SQLite file."""

import sqlite3
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import Any, Self

from sqlalchemy import URL, Connection, create_engine, event
from sqlalchemy.exc import DatabaseError, IntegrityError

from adjudica.stores.database import BUSY, DAMAGED, LOCK_WAIT_SECONDS, Database, Lock, StoreError

_HINTS = {
    "SQLITE_BUSY": BUSY,
    "SQLITE_FULL": "Free some disk space and try again. Everything confirmed earlier is safe.",
    "SQLITE_READONLY": "The study's folder and files must be writable.",
    "SQLITE_CANTOPEN": "The study's folder and files must be writable.",
    "SQLITE_IOERR": "Check the disk and try again. Everything confirmed earlier is safe.",
    "SQLITE_CORRUPT": DAMAGED,
    "SQLITE_NOTADB": DAMAGED,
}


class SqliteDatabase(Database):
    def __init__(self, path: Path) -> None:
        self.path, self.name = path, str(path)
        url = URL.create("sqlite", database=str(path))
        self._engine = create_engine(url, connect_args={"timeout": LOCK_WAIT_SECONDS}, max_overflow=-1)
        event.listen(self._engine, "connect", _configure)

    @classmethod
    def create(cls, path: Path) -> Self:
        """Without tables."""
        database = cls(path)
        database.use_wal()
        return database

    @classmethod
    def open(cls, path: Path) -> Self:
        return cls(path).brought_up_to_date(path.parent)

    def use_wal(self) -> None:
        with self._connected() as db:
            db.exec_driver_sql("PRAGMA journal_mode = WAL")

    def read(self) -> AbstractContextManager[Connection]:
        return self._transaction("BEGIN")

    def write(self) -> AbstractContextManager[Connection]:
        return self._transaction("BEGIN IMMEDIATE")

    def lock(self, name: str) -> Lock:
        return _FileLock(self.path.parent / ".locks" / name)

    def copy_to(self, path: Path) -> None:
        with self._connected() as db:
            db.exec_driver_sql("VACUUM INTO ?", (str(path),))
        # The copy comes out with a rollback journal, under which readers would hold up writers.
        SqliteDatabase.create(path).close()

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


class _FileLock:
    def __init__(self, path: Path) -> None:
        from filelock import FileLock

        self._lock = FileLock(path, thread_local=False)

    def take(self) -> bool:
        try:
            self._lock.acquire(blocking=False)
        except TimeoutError:
            return False
        return True

    def release(self) -> None:
        self._lock.release()


def _configure(connection: sqlite3.Connection, _record: Any) -> None:
    # The driver would begin only at the first write, after the reads that the write depends on.
    connection.isolation_level = None
    connection.execute("PRAGMA synchronous = FULL")
    connection.execute("PRAGMA foreign_keys = ON")
    connection.execute("PRAGMA cache_size = -32768")
