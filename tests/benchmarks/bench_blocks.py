"""The cost of an audit's keypress against ordinary labelling, and of freezing a block. Takes a size."""

import sys
import tempfile
import time
from pathlib import Path
from statistics import median

from adjudica.study.blocks.auditing import Auditing, begin
from adjudica.study.blocks.drafts import overview
from adjudica.study.core import Study
from adjudica.study.labelling import Labelling
from adjudica.study.status import status
from support.blocks import YES, judged
from support.studies import YES_NO, add_items


def timed(work, *arguments):
    start = time.process_time()
    return work(*arguments), time.process_time() - start


def keypress(work):
    return median(timed(work.answer, "yes")[1] for _ in range(50))


size = int(sys.argv[1]) if len(sys.argv) > 1 else 100_000
with tempfile.TemporaryDirectory() as folder, Study.create(Path(folder, "study"), YES_NO) as study:
    add_items(study, size)
    judged(study, size)
    baseline = keypress(Labelling(study, "ben"))
    print(f"{size:,} verdicts, in CPU time")
    print(f"list: {timed(overview, study)[1]:.2f} s")
    audit, seconds = timed(begin, study, YES, "ana")
    print(f"freeze: {seconds:.2f} s")
    work = Auditing(study, "ana", audit)
    seconds = keypress(work)
    print(f"save a check: {seconds * 1000:.1f} ms, {seconds / baseline:.1f} times an ordinary label")
    while work.task:
        _, seconds = timed(work.answer, "yes")
    print(f"the accepting check: {seconds * 1000:.0f} ms")
    print(f"status with the block's gold: {timed(status, study)[1]:.2f} s")
