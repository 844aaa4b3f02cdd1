"""CPU time for a page of the Find screen in a large study, against the same page in a small one.

Run as `python tests/benchmarks/bench_browsing.py [ITEMS]`. Every item is synthetic: 30 words, two columns, one
label and one verdict.
"""

import itertools
import json
import random
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

from adjudica.study import searching
from adjudica.study.browsing import AnswerFilter, Browser, ColumnFilter, Query
from adjudica.study.core import Study
from support.studies import YES_NO, add_items, add_labels, add_verdicts

SMALL, PAGE = 1000, 20
QUERIES = {
    "everything": Query("scam"),
    "a common word": Query("scam", "common"),
    "a rare word": Query("scam", "needle"),
    "a common label": Query("scam", filters=(AnswerFilter("label", "scam", value="yes"),)),
    "a common verdict": Query("scam", filters=(AnswerFilter("verdict", "scam", value="yes"),)),
    "a common column value": Query("scam", filters=(ColumnFilter("state", "s1"),)),
    "a word and a label": Query("scam", "common", (AnswerFilter("label", "scam", value="yes"),)),
    "a label that nobody gave": Query("scam", filters=(AnswerFilter("label", "scam", status="skipped"),)),
    "a verdict that none gave": Query("scam", filters=(AnswerFilter("verdict", "scam", status="failed"),)),
    "a value that no item has": Query("scam", filters=(ColumnFilter("state", "none"),)),
}


def filled(folder, size):
    """Copies the first item's rows in SQL, since importing is not what is measured."""
    study = Study.create(folder, YES_NO)
    add_items(study, 1)
    add_labels(study, "ana", {"i1": "yes"})
    add_verdicts(study, "j", {"i1": "yes"})
    chance, vocabulary = random.Random(0), [f"w{number}x" for number in range(20_000)]
    weights = list(itertools.accumulate(1 / rank for rank in range(1, len(vocabulary) + 1)))

    def content(pk):
        words = chance.choices(vocabulary, cum_weights=weights, k=29)
        words.append("needle" if pk % (size // PAGE) == 0 else "common")
        return pk, f'{{"state":"s{pk % 10}","year":"{2000 + pk % 25}"}}', json.dumps(["", " ".join(words)])

    with study.write() as db:
        db.exec_driver_sql(
            f"WITH n(pk) AS (SELECT 2 UNION ALL SELECT pk + 1 FROM n WHERE pk < {size}) "
            "INSERT INTO item (pk, id, batch, digest, shuffle, withdrawn) SELECT pk, 'i' || pk, 1, 'd', pk, 0 FROM n"
        )
        db.connection.executemany(
            "INSERT INTO item_content VALUES (?, ?, ?)", map(content, range(2, size + 1))
        )
        for table in ("label", "verdict"):
            names = [row.name for row in db.exec_driver_sql(f"PRAGMA table_info({table})")]
            own = {"pk": "NULL", "item": "item.pk", "value": "iif(item.pk % 3, 'no', 'yes')"}
            values = ", ".join(own.get(name, f'one."{name}"') for name in names)
            db.exec_driver_sql(
                f"INSERT INTO {table} SELECT {values} FROM {table} one, item WHERE item.pk > 1"
            )
    return study


def milliseconds(work, *arguments):
    start = time.process_time()
    work(*arguments)
    return (time.process_time() - start) * 1000


def indexed(study):
    write, held = study.write, []

    @contextmanager
    def timed():
        start = time.process_time()
        with write() as db:
            yield db
        held.append((time.process_time() - start) * 1000)

    study.write = timed
    whole = milliseconds(searching.index, study)
    study.write = write
    again = milliseconds(searching.index, study)
    median = sorted(held)[len(held) // 2]
    return f"{whole / 1000:.1f} s; a write takes {median:.0f} ms, at most {max(held):.0f}; checking it {again:.0f} ms"


def main(size):
    with (
        tempfile.TemporaryDirectory() as folder,
        filled(Path(folder, "small"), SMALL) as small,
        filled(Path(folder, "large"), size) as large,
    ):
        searching.index(small)
        print(f"Indexing {size:,} items: {indexed(large)}")
        print(f"{'CPU ms':<26}{SMALL:>8,}{size:>11,}{'ratio':>8}{'last page':>11}{'count':>8}")
        for name, query in QUERIES.items():
            few, many = Browser(small, "cy"), Browser(large, "cy")
            base, first = (
                min(milliseconds(one.page, query, 0, PAGE) for _ in range(2)) for one in (few, many)
            )
            last, count = (
                milliseconds(many.page, query, size - 10 * PAGE, PAGE),
                milliseconds(many.count, query),
            )
            print(f"{name:<26}{base:>8.1f}{first:>11.1f}{first / base:>8.1f}{last:>11.1f}{count:>8.0f}")


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 1_000_000)
