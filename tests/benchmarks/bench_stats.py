"""Agreement and ranking against baselines measured in the same run, in CPU seconds, on synthetic labels.

bench_stats.py [ITEMS [PART ...]]
"""

import os
import sqlite3
import subprocess
import sys
import tempfile
import time
from contextlib import closing
from pathlib import Path

import krippendorff
import numpy as np

from adjudica.stats.alpha import ordinal_alpha
from adjudica.stats.ratings import Ratings
from adjudica.study.core import Study
from support.studies import add_items, add_labels, add_verdicts

RATERS = 5
SCALE = '[[questions]]\nid = "q"\ntext = "How good?"\nkind = "scale"\nlabels = [1, 2, 3, 4, 5]\n'
READ = """
import sqlite3, sys
for row in sqlite3.connect(sys.argv[1]).execute("SELECT item, rater, value FROM label"): pass
"""
SCRIPT = """
import itertools, sys, krippendorff, pandas
from sklearn.metrics import cohen_kappa_score
table = pandas.read_csv(sys.argv[1])
table = table.pivot(index="item", columns="rater", values="label") if "rater" in table else table.set_index("item")
print(krippendorff.alpha(table.T.to_numpy(float), level_of_measurement="ordinal"))
for pair in itertools.combinations(table, 2):
    both = table[list(pair)].dropna().to_numpy().T
    print([cohen_kappa_score(*both, weights=weights) for weights in (None, "linear", "quadratic")])
"""


def codes(items, raters=RATERS, levels=5):
    rng = np.random.default_rng(0)
    scores = rng.integers(levels, size=(items, 1)) + rng.normal(0, levels / 7, (items, raters))
    return scores.round().clip(0, levels - 1).astype(np.int32)


def spawned(*arguments):
    """CPU seconds and peak MiB. A small launcher keeps this process's own memory out of the peak."""
    launcher = (
        "import resource, subprocess, sys;"
        "subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL);"
        "used = resource.getrusage(resource.RUSAGE_CHILDREN); print(used.ru_utime + used.ru_stime, used.ru_maxrss)"
    )
    command = [sys.executable, "-c", launcher, sys.executable, *map(str, arguments)]
    seconds, peak = map(float, subprocess.check_output(command).split())
    return seconds, peak / (2**20 if sys.platform == "darwin" else 2**10)


def report(what, ours, baseline, against):
    peak = f", {ours[1]:,.0f} MiB" if ours[1] else ""
    print(
        f"{what}: {ours[0]:.2f} s{peak}; {ours[0] / baseline[0]:.2f}x {against} ({baseline[0]:.2f} s)",
        flush=True,
    )


def alpha(items, _folder):
    def timed(work):
        start = time.process_time()
        return work(), (time.process_time() - start, 0)

    table = codes(items)
    ours, cost = timed(lambda: ordinal_alpha(Ratings.from_table(table, 5)))
    theirs, baseline = timed(lambda: krippendorff.alpha(table.T, level_of_measurement="ordinal"))
    assert abs(ours.value - theirs) < 1e-9
    report(f"alpha with its interval, {items:,} x {RATERS}", cost, baseline, "krippendorff's estimate alone")


def filled(folder, items, judges=0):
    """The first item goes in as usual, and the rest are copies of its rows with other values."""
    table = (codes(items, RATERS + judges) + 1).T.tolist()
    with Study.create(folder, SCALE) as study:
        add_items(study, 1)
        for rater in range(RATERS):
            add_labels(study, f"r{rater}", {"i1": "1"})
        for judge in range(judges):
            add_verdicts(study, f"j{judge}", {"i1": "1"})
    with closing(sqlite3.connect(folder / "study.db")) as db, db:
        db.row_factory = sqlite3.Row

        def copy(name, changes):
            rows = [dict(row) for row in db.execute(f"SELECT * FROM {name}")]
            copies = (tuple((row | changes(row, n)).values()) for n in range(1, items) for row in rows)
            db.executemany(f"INSERT INTO {name} VALUES ({','.join('?' * len(rows[0]))})", copies)

        copy("item", lambda _, n: {"pk": n + 1, "id": f"i{n + 1}", "digest": None})
        copy(
            "label",
            lambda row, n: {
                "item": n + 1,
                **dict.fromkeys(("value", "blind_value"), table[row["rater"] - 1][n]),
            },
        )
        if judges:
            copy("verdict", lambda row, n: {"pk": None, "item": n + 1, "value": table[-row["judge"]][n]})
    return folder


def study(items, folder):
    filled(folder / "study", items)
    ours = spawned("-m", "adjudica", "agreement", "--json", "--study", folder / "study")
    baseline = spawned("-c", READ, folder / "study/study.db")
    report(f"agreement, a study of {items:,} x {RATERS}", ours, baseline, "reading its labels")


def ranking(items, folder):
    small, large = (
        spawned("-m", "adjudica", "rank", "--json", "--study", filled(folder / f"rank{size}", size, judges=3))
        for size in (items // 100, items // 10)
    )
    report(f"rank, {items // 10:,} items and 3 judges", large, small, "a tenth of the items")


def written(path, table, wide=False):
    with path.open("w") as file:
        if wide:
            file.write(",".join(["item", *(f"rater{n}" for n in range(table.shape[1]))]) + "\n")
            file.writelines(f"i{item},{','.join(map(str, row))}\n" for item, row in enumerate(table.tolist()))
        else:
            places = np.nonzero(table >= 0)
            cells = zip(*(part.tolist() for part in (*places, table[places])), strict=True)
            file.writelines(["item,rater,label\n", *(f"i{i},r{r},{label}\n" for i, r, label in cells)])
    return path


def files(items, folder):
    for size, wide in ((1000, False), (items // 10, False), (items // 10, True), (items, False)):
        path = written(folder / "ratings.csv", codes(size), wide)
        ours, baseline = spawned("-m", "adjudica", "agreement", path, "--json"), spawned("-c", SCRIPT, path)
        report(
            f"agreement FILE, {size:,} x {RATERS}, {'wide' if wide else 'long'}", ours, baseline, "a script"
        )


def shapes(items, folder):
    def cost(table):
        return spawned("-m", "adjudica", "agreement", written(folder / "shape.csv", table), "--json")

    size, rng = items // 10, np.random.default_rng(1)
    crowd = np.full((size, 500), -1, np.int8)
    np.put_along_axis(
        crowd,
        (rng.integers(500, size=(size, 1)) + rng.integers(1, 90, (size, RATERS)).cumsum(1)) % 500,
        codes(size),
        1,
    )
    baseline = cost(codes(size))
    tables = {"500 sparse raters": crowd, "a 0-100 scale": codes(size, levels=101)}
    for name, table in (tables | {"continuous scores": codes(size, levels=10**6) / 10**4}).items():
        report(f"agreement FILE, {size:,} items, {name}", cost(table), baseline, "five raters on 1-5")


PARTS = {part.__name__: part for part in (alpha, study, ranking, files, shapes)}

if __name__ == "__main__":
    os.environ["OPENBLAS_NUM_THREADS"] = "1"  # For the baselines too: idle threads count as CPU time.
    with tempfile.TemporaryDirectory() as scratch:
        for name in sys.argv[2:] or PARTS:
            PARTS[name](int(sys.argv[1]) if sys.argv[1:] else 1_000_000, Path(scratch))
