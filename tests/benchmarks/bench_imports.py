"""Importing items of 1 KB against a bare csv reader and executemany, in CPU time, and filtering a large file."""

import csv
import shutil
import sqlite3
from contextlib import closing

import synthetic
from harness import Row, adjudica, cpu_seconds

from adjudica.study.core import Study
from adjudica.study.importing.items import import_items
from adjudica.study.importing.requests import ItemRequest
from support.studies import YES_NO

PROMISED = 100_000
"""The size from which the target holds. Far below it, fixed costs are all there is."""


def write_items(path, size):
    with path.open("w", newline="") as file:
        rows = csv.writer(file)
        rows.writerow(["id", "issue", "text"])
        for number, item in enumerate(synthetic.texts(size)):
            rows.writerow([item.id, "rare" if number < 100 else "common", *item.texts])


def bare(path, database):
    with path.open(newline="") as file, closing(sqlite3.connect(database)) as db:
        db.execute("PRAGMA journal_mode = WAL")
        db.execute("PRAGMA synchronous = FULL")
        db.execute("CREATE TABLE item (id TEXT PRIMARY KEY, issue TEXT, text TEXT)")
        rows = csv.reader(file)
        next(rows)
        db.executemany("INSERT INTO item VALUES (?, ?, ?)", rows)
        db.commit()


def trial(path, folder):
    with Study.create(folder, YES_NO) as study:
        return cpu_seconds(import_items, study, ItemRequest(str(path))), cpu_seconds(
            bare, path, folder / "bare.db"
        )


def measure(bench):
    folder, filtering = bench.scratch / "one size", {}
    for size in bench.sizes:
        folder.mkdir()
        write_items(path := folder / "items.csv", size)
        trials = [trial(path, folder / str(number)) for number in range(3 if size <= PROMISED else 1)]
        ours, baseline = map(min, zip(*trials, strict=True))
        with Study.create(folder / "filtered", YES_NO) as study:
            where = ("--where", "issue=rare", "--dry-run", "--study", study.folder)
            filtering[size] = adjudica("import", "items", path, *where).peak
        yield Row(
            "`import items`", size, ours, baseline, "csv and executemany", 4 if size >= PROMISED else None
        )
        shutil.rmtree(folder)
    if len(bench.sizes) > 1:
        smaller, size = bench.sizes[-2:]
        against = (filtering[smaller], f"{smaller:,} rows")
        yield Row("`import items --where`, memory", size, filtering[size], *against, unit="MiB")
