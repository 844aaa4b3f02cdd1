"""Two raters, two moderators, a judge and three imports, one of them killed, in one study at once."""

import subprocess
import sys
from collections import Counter
from contextlib import ExitStack

from sqlalchemy import select

from adjudica.stores.schema import batch, job, label_event, reply, ruling_event
from adjudica.study.status import status
from support.importing import saved
from support.judging import add_judge
from support.model_server import ModelServer
from support.rebuilding import assert_rebuilds
from support.studies import add_labels, answers, rows

ITEMS, IMPORTED = 60, 3000

# Each loads what it needs, says so, and waits for the others.
READY = """
import os, sys
from adjudica.cli.main import main
from adjudica.study import jobs
from adjudica.study.core import Study
from adjudica.study.labelling import Labelling
from adjudica.study.moderation import Moderation, OvertakenError
study, name = Study.open(os.environ["ADJUDICA_STUDY"]), sys.argv[1]
def go():
    print("ready", flush=True)
    input()
"""
RATER = """
work = Labelling(study, name)
go()
for _ in range(60):
    item, value = work.task.blinded.id, "yes" if work.finished % 3 else "no"
    work.answer(value)
    print(item, value)
"""
MODERATOR = """
moderation = Moderation(study, name)
go()
for number in range(1, 31):
    moderation.begin_on(f"i{number}")
    try:
        moderation.rule("yes" if name == "mo" else "no")
        print(number)
    except OvertakenError:
        pass
"""
COMMAND = "go(); main()"
KILLED_AFTER_COMMIT = """
jobs._take_steps = lambda *_: os.kill(os.getpid(), 9)
go(); main()
"""


def test_nothing_is_lost_or_doubled(new_study, tmp_path, monkeypatch):
    study = new_study(items=ITEMS)
    for rater, value in (("x", "yes"), ("y", "no")):
        add_labels(study, rater, {f"i{number}": value for number in range(1, 31)})
    texts = saved(tmp_path, "id,text\n" + "".join(f"n{n},Text {n}\n" for n in range(IMPORTED)), "items.csv")
    crowd = "".join(f"i{1 + n % ITEMS},w{n // ITEMS},yes\n" for n in range(IMPORTED))
    labels = saved(tmp_path, "item,rater,label\n" + crowd, "labels.csv")
    monkeypatch.setenv("ADJUDICA_STUDY", study.location)
    parts = [
        *((RATER, name) for name in ("ana", "bo")),
        *((MODERATOR, name) for name in ("mo", "nia")),
        (COMMAND, "judge", "run", "--sample", ITEMS),
        *[(COMMAND, "import", "items", texts)] * 2,
        (KILLED_AFTER_COMMIT, "import", "labels", labels),
    ]
    with ModelServer() as server, ExitStack() as stack:
        add_judge(study, "gpt", server)
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        processes = []
        for code, *arguments in parts:
            command = [sys.executable, "-c", READY + code, *map(str, arguments)]
            processes.append(stack.enter_context(subprocess.Popen(command, text=True, **pipes)))
            stack.callback(processes[-1].kill)
        for process in processes:
            assert process.stdout.readline() == "ready\n", process.stderr.read()
        for process in processes:
            print(file=process.stdin, flush=True)
        outs, errors = zip(*(process.communicate(timeout=300) for process in processes), strict=True)

    assert [process.returncode == 0 for process in processes] == [True] * 7 + [False], errors
    assert "Error" not in "".join(errors)
    now, stored = status(study), answers(study)
    assert (now.items, now.labels, now.verdicts, now.rulings) == (ITEMS + IMPORTED, 180 + IMPORTED, ITEMS, 30)
    for name, out in zip(("ana", "bo"), outs, strict=False):
        confirmed = dict(map(str.split, out.splitlines()))
        assert {item: value for (item, _, rater), value in stored.items() if rater == name} == confirmed
    assert len(rows(study, select(label_event))) == now.labels
    ruled = Counter(event.item for event in rows(study, select(ruling_event)))
    assert ruled == Counter(map(int, (outs[2] + outs[3]).split()))
    assert len(rows(study, select(reply))) == server.count == ITEMS
    assert sorted(one.file for one in rows(study, select(batch))) == ["items.csv", "labels.csv", "test"]
    assert rows(study, select(job)) == []
    assert_rebuilds(study)
