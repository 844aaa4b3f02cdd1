"""Importing 100,000 items of 1 KB against a bare csv reader and executemany, and filtering a large file."""

import csv
import random
import sqlite3
import tempfile
import time
import tracemalloc
from contextlib import closing
from pathlib import Path

from adjudica.study.core import Study
from adjudica.study.importing.items import import_items
from adjudica.study.importing.labels import import_labels
from adjudica.study.importing.requests import ItemRequest, LabelRequest
from support.studies import YES_NO

ITEMS = 100_000


def write_items(path, count):
    draw = random.Random(0)
    words = ["".join(draw.choices("abcdefghijklmnopqrstuvwxyz", k=draw.randint(2, 8))) for _ in range(5000)]
    sentences = [" ".join(draw.choices(words, k=16)) + ", she said." for _ in range(5000)]
    with path.open("w", newline="") as file:
        rows = csv.writer(file)
        rows.writerow(["id", "issue", "text"])
        for number in range(count):
            text = " ".join(draw.choices(sentences, k=10))[:1000]
            rows.writerow([number, "rare" if number < 100 else "common", text])


def bare(path, database):
    with path.open(newline="") as file, closing(sqlite3.connect(database)) as db:
        db.execute("PRAGMA journal_mode = WAL")
        db.execute("PRAGMA synchronous = FULL")
        db.execute("CREATE TABLE item (id TEXT PRIMARY KEY, issue TEXT, text TEXT)")
        rows = csv.reader(file)
        next(rows)
        db.executemany("INSERT INTO item VALUES (?, ?, ?)", rows)
        db.commit()


def cpu_seconds(work):
    start = time.process_time()
    work()
    return time.process_time() - start


def peak_megabytes(work):
    tracemalloc.start()
    work()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 2**20


def main(folder):
    large, small, labels = folder / "large.csv", folder / "small.csv", folder / "labels.csv"
    write_items(large, ITEMS)
    write_items(small, ITEMS // 10)
    labels.write_text("item,rater,label\n" + "".join(f"{n},r{n % 7},yes\n" for n in range(ITEMS)))
    baseline = cpu_seconds(lambda: bare(large, folder / "bare.db"))
    with Study.create(folder / "study", YES_NO) as study:
        ours = cpu_seconds(lambda: import_items(study, ItemRequest(str(large))))
        print(f"import {ITEMS:,} items: {ours:.2f} s CPU, {ours / baseline:.1f}× a bare loop (target 4×)")
        ours = cpu_seconds(lambda: import_labels(study, LabelRequest(str(labels))))
        print(f"import {ITEMS:,} labels: {ours:.2f} s CPU, {ours / baseline:.1f}× the same loop")
    with Study.create(folder / "filtered", YES_NO) as study:
        requests = [ItemRequest(str(path), where=("issue=rare",)) for path in (small, small, large)]
        # The first run pays for imports.
        _, low, high = (peak_megabytes(lambda r=r: import_items(study, r, dry_run=True)) for r in requests)
        print(f"filter a file ten times as large: {high:.1f} MB at most, {high / low:.2f}× the memory")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
