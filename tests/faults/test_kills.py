"""kill -9 at random moments of the work. KILLS says how many in all; `-s` shows where they fell."""

import fcntl
import os
import random
import re
import signal
import time
from collections import Counter

import pytest

from adjudica.study.labelling import Labelling
from support.forks import Child, ForkedTerminal, program
from support.long_commands import NAMES, long_command
from support.packets import outcome
from support.studies import answers

KILLS = int(os.environ.get("KILLS", 0))
EACH = max(KILLS // (len(NAMES) + 1), 1)
_WRITE_LOCK_BYTE = 120


def kill(child, study, once_writing=False):
    """Says what the program was at. None if it had ended, or did not have the study open: that does not count."""
    while True:
        child.send_signal(signal.SIGSTOP)
        ended = child.poll(os.WUNTRACED) is not None
        doing = None if ended else activity(study)
        if ended or not once_writing or doing not in (None, "between writes"):
            break
        child.send_signal(signal.SIGCONT)
        time.sleep(0.002)
    child.kill()
    return doing if child.wait() == -signal.SIGKILL else None


def activity(study):
    if not (study / "study.db-shm").exists():
        return None
    with (study / "study.db-shm").open("r+b") as locks:
        try:
            fcntl.lockf(locks, fcntl.LOCK_EX | fcntl.LOCK_NB, 1, _WRITE_LOCK_BYTE)
        except OSError:
            return "in a transaction"
    return "writing a file" if any(study.parent.glob("out/.adjudica-*.tmp/*")) else "between writes"


def started(work):
    work.reset()
    with open(os.devnull, "wb") as nowhere:  # noqa: PTH123
        return Child(
            lambda: program(*work.arguments), dict.fromkeys((1, 2), nowhere.fileno())
        ), time.monotonic()


@pytest.mark.parametrize("name", NAMES)
def test_a_killed_command_leaves_all_or_nothing_and_can_be_run_again(name, tmp_path):
    chance, fell = random.Random(name), Counter()
    with long_command(name, tmp_path, tmp_path / "place", 200 if KILLS else 40) as work:
        child, start = started(work)
        assert child.wait() == 0
        seconds = time.monotonic() - start
        while fell.total() < EACH:
            child, start = started(work)
            time.sleep(delay := chance.uniform(0, seconds))
            if doing := kill(child, work.study, once_writing=fell.total() % 2 == 0):
                fell[f"{doing}, left {work.left()}"] += 1
                work.finish()
            elif child.returncode == 0:
                seconds = max(delay, 0.8 * seconds)
    print(f"\n{name}: {dict(fell)}")


def test_a_kill_loses_no_confirmed_label_and_the_next_start_resumes(new_study):
    study, chance, fell, pressed = new_study(items=4 * EACH + 1), random.Random(0), Counter(), {}
    for _ in range(EACH):
        waiting = Labelling(study, "ana").task.blinded.id
        study.close()
        with ForkedTerminal("label", "--as", "ana", "--study", study.folder) as terminal:
            assert on_screen(terminal) == waiting
            for _ in range(chance.randint(1, 3)):
                item, start = answer(terminal, pressed, chance), time.monotonic()
                terminal.wait_for(f"✓ {item}: {pressed[item]}")
                seconds = time.monotonic() - start
                terminal.wait_for(lambda text, done=item: f"item {done[1:]}." not in text)
            last = answer(terminal, pressed, chance)
            time.sleep(chance.uniform(0, seconds))
            doing = kill(terminal.process, study.folder)
            terminal.wait_for_exit()
        stored = {item: value for (item, _, _), value in answers(study).items()}
        if last not in stored and f"✓ {last}:" not in terminal.text:
            del pressed[last]
        assert doing and stored == pressed and outcome(study)
        fell[f"{doing}, last key {'saved' if last in stored else 'not saved'}"] += 1
    print(f"\nlabelling: {dict(fell)}")


def on_screen(terminal):
    terminal.wait_for(lambda text: re.search(r"Text of item \d+\.", text))
    return "i" + re.search(r"Text of item (\d+)\.", terminal.text)[1]


def answer(terminal, pressed, chance):
    pressed[item := on_screen(terminal)] = chance.choice(("yes", "no"))
    terminal.send(pressed[item][0])
    return item
