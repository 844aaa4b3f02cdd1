"""Items on their way into a study, held in a scratch database.

A file is read and checked without the study's lock and in constant memory; the lock is needed only to copy.
"""

import sqlite3
import tempfile
from collections.abc import Collection, Iterable, Iterator
from contextlib import closing, contextmanager
from enum import StrEnum
from pathlib import Path
from typing import NamedTuple

from adjudica.codebooks.items import Item
from adjudica.stores import items, labels, rulings, verdicts
from adjudica.stores.database import StoreError
from adjudica.stores.sql import Connection, chunks


class Fate(StrEnum):
    NEW = "new"
    REPEATED = "repeated"
    """Its id is on an earlier row."""
    PRESENT = "present"
    FILLS = "fills"
    """Gives text to an item known only from labels."""
    RETURNS = "returns"
    """The same item was withdrawn."""
    DROPPED = "dropped"


class Clash(NamedTuple):
    """One id with two texts. `earlier_row` is None where the earlier one is in the study."""

    row: int
    item: Item
    earlier_row: int | None
    earlier: Item


_TABLES = """
PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; PRAGMA page_size = 32768;
CREATE TABLE head (
    n INTEGER PRIMARY KEY, row, id TEXT, digest TEXT, shuffle, grp, system, second, fate DEFAULT 'new'
);
CREATE TABLE content (n INTEGER PRIMARY KEY, meta, body);
"""
_INDEXES = """
CREATE INDEX head_id ON head (id);
CREATE INDEX head_digest ON head (digest);
UPDATE head SET fate = 'repeated'
WHERE EXISTS (SELECT 1 FROM head AS first WHERE first.id = head.id AND first.n < head.n);
"""
_CLASSIFY = """
UPDATE head SET fate = CASE
    WHEN NOT item.withdrawn THEN iif(item.digest IS NULL AND head.digest IS NOT NULL, 'fills', 'present')
    WHEN item.digest IS head.digest OR item.digest IS NULL THEN 'returns'
    ELSE 'new' END
FROM item WHERE item.id = head.id AND head.fate = 'new'
"""
_CLASHES = """
SELECT head.row, head.id, content.body, first.row, earlier.body
FROM head JOIN head AS first ON first.n = (SELECT min(n) FROM head AS same WHERE same.id = head.id)
JOIN content ON content.n = head.n JOIN content AS earlier ON earlier.n = first.n
WHERE head.fate = 'repeated' AND head.digest != first.digest
UNION ALL
SELECT head.row, head.id, content.body, NULL, item_content.body
FROM head JOIN item USING (id) JOIN content USING (n) JOIN item_content ON item_content.item = item.pk
WHERE head.fate = 'present' AND head.digest != item.digest
"""
_TWINS = """
SELECT id, twin FROM (
    SELECT n, id, coalesce(
        known.first, (SELECT id FROM head AS same WHERE same.digest = head.digest AND same.n < head.n
                      AND same.fate IN ('new', 'fills', 'returns') ORDER BY same.n LIMIT 1)
    ) AS twin
    FROM head LEFT JOIN (
        SELECT digest, id AS first, min(pk) FROM item
        WHERE NOT withdrawn AND digest IN (SELECT digest FROM head) GROUP BY digest
    ) AS known USING (digest)
    WHERE fate = 'new'
) WHERE twin IS NOT NULL ORDER BY n
"""
_COPY = (
    # A withdrawn item keeps its labels, but gives up its id to the text that corrects it.
    """UPDATE item SET id = id || ' (withdrawn ' || pk || ')'
    WHERE withdrawn AND id IN (SELECT id FROM head WHERE fate = 'new')""",
    """UPDATE item_content SET meta = content.meta, body = content.body
    FROM head JOIN content USING (n) JOIN item USING (id)
    WHERE item_content.item = item.pk AND fate IN ('fills', 'returns')""",
    """UPDATE item SET digest = head.digest, withdrawn = 0, batch = iif(item.withdrawn, :batch, item.batch),
        "group" = coalesce(head.grp, item."group"), system = coalesce(head.system, item.system),
        second_system = coalesce(head.second, item.second_system)
    FROM head WHERE head.id = item.id AND fate IN ('fills', 'returns')""",
    """INSERT INTO item (pk, id, batch, digest, shuffle, "group", system, second_system, withdrawn)
    SELECT :last + n, id, :batch, digest, shuffle, grp, system, second, 0 FROM head WHERE fate = 'new'""",
    """INSERT INTO item_content (item, meta, body)
    SELECT :last + n, meta, body FROM head JOIN content USING (n) WHERE fate = 'new'""",
)


@contextmanager
def staged(new: Iterable[tuple[int, Item]], seed: int) -> Iterator["Stage"]:
    """Takes each item with the number of its row."""
    with tempfile.TemporaryDirectory(prefix="adjudica-") as folder:
        path = Path(folder) / "stage.db"
        try:
            with closing(sqlite3.connect(path)) as scratch:
                scratch.executescript(_TABLES)
                for chunk in chunks(new, 200):
                    encoded = [(row, *items.encode(source, seed)) for row, source in chunk]
                    heads, contents = [row[:7] for row in encoded], [row[7:] for row in encoded]
                    scratch.executemany("INSERT INTO head VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, 'new')", heads)
                    scratch.executemany("INSERT INTO content VALUES (NULL, ?, ?)", contents)
                scratch.executescript(_INDEXES)
        except sqlite3.OperationalError as error:
            raise StoreError(
                f"Cannot write to {Path(folder).parent}: {error}.",
                "Free some space there, or set TMPDIR to another folder. Nothing was imported.",
            ) from None
        yield Stage(path)


class Stage:
    def __init__(self, path: Path) -> None:
        self._path = path

    def texts(self) -> Iterator[Item]:
        """Each id's first item, with only its prompt and texts."""
        query = "SELECT id, body FROM head JOIN content USING (n) WHERE fate != 'repeated' ORDER BY n"
        with closing(sqlite3.connect(self._path)) as scratch:
            for id, body in scratch.execute(query):
                yield items.decode(id, body)

    def size(self) -> int:
        with closing(sqlite3.connect(self._path)) as scratch:
            return int(scratch.execute("SELECT count(*) FROM head WHERE fate != 'repeated'").fetchone()[0])

    def compare(self, db: Connection) -> "Comparison":
        """Settle each item's fate against the study as this transaction sees it. Once only."""
        # SQLite cannot detach inside a transaction, so this connection is closed afterwards, not pooled.
        db.detach()
        db.exec_driver_sql("ATTACH ? AS stage", (str(self._path),))
        db.exec_driver_sql(_CLASSIFY)
        return Comparison(db)


class Comparison:
    def __init__(self, db: Connection) -> None:
        self._db, self._run = db, db.exec_driver_sql

    def clashes(self) -> Iterator[Clash]:
        for row, id, body, earlier_row, earlier in self._run(_CLASHES):
            yield Clash(row, items.decode(id, body), earlier_row, items.decode(id, earlier))

    def duplicates(self) -> dict[str, str]:
        """For each new item whose text is already there, the id of the first with that text."""
        return dict(self._run(_TWINS).all())

    def new(self, ids: Collection[str]) -> list[str]:
        """Which of these ids are new to the study, in the file's order."""
        found = self._run("SELECT id FROM head WHERE fate = 'new' ORDER BY n").scalars() if ids else ()
        return [id for id in found if id in ids]

    def drop(self, ids: Iterable[str]) -> None:
        for chunk in chunks(ids):
            self._run(
                "UPDATE head SET fate = 'dropped' WHERE fate = 'new' AND id = ?", [(id,) for id in chunk]
            )

    def counts(self) -> dict[Fate, int]:
        found: dict[str, int] = dict(self._run("SELECT fate, count(*) FROM head GROUP BY fate").all())
        return {fate: found.get(fate, 0) for fate in Fate}

    def copy(self, batch: int) -> None:
        last = self._run("SELECT coalesce(max(pk), 0) FROM item").scalar_one()
        for statement in _COPY:
            self._run(statement, {"batch": batch, "last": last})
        if self.counts()[Fate.RETURNS]:
            for store in (labels, rulings, verdicts):
                store.rebuild(self._db)
