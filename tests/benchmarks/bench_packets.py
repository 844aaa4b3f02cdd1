"""CPU time to make, open and merge a packet, against importing the same items and labels directly."""

import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

from adjudica.codebooks.items import Item
from adjudica.study.core import Study
from adjudica.study.packets.merging import merge
from adjudica.study.packets.opening import Packet
from adjudica.study.rounds import Plan, new_round
from support.packets import made
from support.studies import YES_NO, add_items, add_labels, answers

SIZE = int(sys.argv[1]) if len(sys.argv) > 1 else 10_000
seconds = {}


@contextmanager
def timed(name):
    start = time.process_time()
    yield
    seconds[name] = time.process_time() - start


with tempfile.TemporaryDirectory() as folder, Study.create(Path(folder) / "study", YES_NO) as study:
    values = {f"i{number}": "yes" for number in range(SIZE)}
    with timed("baseline"):
        add_items(study, [Item(name, (f"{name} " + "word " * 200,)) for name in values])
        add_labels(study, "ben", values)
    new_round(study, Plan("all", ["ana"]))
    with timed("make"):
        path = made(study, "ana")
    with Packet.open(path) as packet:
        add_labels(packet, "ana", values, round_name="all")
    with timed("open"):
        Packet.open(path).close()
    with timed("merge"):
        merge(study, [path])
    assert len(answers(study)) == 2 * SIZE

for name, taken in seconds.items():
    print(f"{name}, {SIZE:,} items: {taken:.2f} s, {taken / seconds['baseline']:.1f} times the baseline")
