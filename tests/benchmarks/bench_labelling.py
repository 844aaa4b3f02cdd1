"""Start-up and keypress in a real pseudo-terminal, against a bare Textual app, as the study grows.

Usage: bench_labelling.py [SIZE ...]
"""

import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median, quantiles

from adjudica.codebooks.files import find_codebook
from adjudica.codebooks.items import Item
from adjudica.study.core import Study
from support.studies import add_items, add_labels
from support.terminal import Terminal

STARTS, KEYS = 7, 30
WORDS = "the caller said my account was at risk and told me to move the money before noon"
BARE = f"""
import sqlmodel
from textual.app import App
from textual.widgets import Static

class Bare(App):
    number = 0

    def text(self):
        return f"<{{self.number}}> " + "{WORDS} " * 12

    def compose(self):
        yield Static(self.text(), markup=False)

    def on_key(self):
        self.number += 1
        self.query_one(Static).update(self.text())

Bare().run()
"""


def seconds_until_new_item(terminal, seen, since):
    output = b""
    while not (new := set(re.findall(rb"<\d+>", output)) - seen):
        assert time.perf_counter() - since < 60, terminal.text
        output += terminal.read_raw()
    seen |= new
    return time.perf_counter() - since


def run(*arguments, **options):
    since, seen, presses = time.perf_counter(), set(), []
    with Terminal(*arguments, size=(120, 40), **options) as terminal:
        start = seconds_until_new_item(terminal, seen, since)
        for _ in range(KEYS):
            while terminal.read_raw(0.08):
                pass
            since = time.perf_counter()
            terminal.send("y")
            presses.append(seconds_until_new_item(terminal, seen, since))
    return start, presses


def summary(runs):
    presses = [seconds for _, each in runs for seconds in each]
    return median(start for start, _ in runs), median(presses), quantiles(presses, n=20)[-1]


def command_seconds(*arguments):
    since = time.perf_counter()
    subprocess.run([sys.executable, *map(str, arguments)], check=True, capture_output=True)
    return time.perf_counter() - since


def build(folder, size):
    with Study.create(folder, find_codebook("impostor-scam")) as study:
        for first in range(0, size, 50_000):
            numbers = range(first, min(first + 50_000, size))
            add_items(study, [Item(f"i{n}", (f"<{n}> " + f"{WORDS} " * 12,)) for n in numbers])
            add_labels(study, "earlier", {f"i{n}": "no" for n in numbers[::2]})


def main(sizes):
    pairs = [
        (command_seconds("-m", "adjudica", "--help"), command_seconds("-c", "import typer")) for _ in range(9)
    ]
    ours, bare = (median(column) for column in zip(*pairs, strict=True))
    print(f"--help: {ours * 1000:.0f} ms, {ours / bare:.2f}x importing typer")
    for size in sizes:
        with tempfile.TemporaryDirectory() as scratch:
            build(Path(scratch), size)
            runs = [
                (run("label", "--as", "ana", "--study", scratch), run(python=("-c", BARE)))
                for _ in range(STARTS)
            ]
        ours, bare = (summary(column) for column in zip(*runs, strict=True))
        names = ("start", "key median", "key p95")
        figures = [
            f"{name} {a * 1000:.0f} ms ({a / b:.2f}x)" for name, a, b in zip(names, ours, bare, strict=True)
        ]
        print(f"label, {size:,} items, against a bare app: {', '.join(figures)}", flush=True)


if __name__ == "__main__":
    main([int(size) for size in sys.argv[1:]] or [1_000, 100_000, 1_000_000])
