"""CPU time of a release and of verifying it, against pandas writing the same gold rows in the same formats."""

import random
import sys
import tempfile
import time
from pathlib import Path

import pandas as pd

from adjudica.codebooks.items import Item
from adjudica.exports.verification.release import verify
from adjudica.study.core import Study
from adjudica.study.release.options import Options
from adjudica.study.release.writing import export_gold
from support.studies import YES_NO, add_items, add_labels, add_verdicts


def timed(work):
    start = time.process_time()
    result = work()
    return time.process_time() - start, result


def main(size):
    chance, ids = random.Random(0), [f"i{number}" for number in range(size)]
    with tempfile.TemporaryDirectory() as name, Study.create(Path(name, "study"), YES_NO) as study:
        add_items(study, [Item(id, (chance.randbytes(500).hex(" ", 4),)) for id in ids])
        for add, who in ((add_labels, "a"), (add_labels, "b"), (add_labels, "c"), (add_verdicts, "judge")):
            add(study, who, {id: "yes" if chance.random() < 0.3 else "no" for id in ids})
        folder = Path(name, "gold")
        writing, _ = timed(lambda: export_gold(study, folder, Options(majority=True)))
        verifying, found = timed(lambda: verify(folder))
        assert found.rows == size and not found.problems
        frame = pd.read_json(folder / "gold.jsonl", lines=True, dtype=False)

        def plain():
            frame.to_json(Path(name, "a.jsonl"), orient="records", lines=True)
            frame.to_csv(Path(name, "a.csv"))
            frame.to_parquet(Path(name, "a.parquet"))

        baseline, _ = timed(plain)
    print(f"{size:,} items of 1 KB, three raters and a judge; pandas writes the rows in {baseline:.1f} s")
    for what, seconds in (("export gold", writing), ("verify", verifying)):
        print(f"{what}: {seconds:.1f} s, {seconds / baseline:.1f} times that")


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 30_000)
