"""`judge run` against a bare httpx loop: 2,000 calls of 100 ms on 64 connections to a loopback server.

With `--memory`, also the peak memory of runs of 10,000 and 100,000 calls.
"""

import asyncio
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median
from typing import NamedTuple

from adjudica.codebooks.files import find_codebook
from adjudica.codebooks.items import Item
from adjudica.study.core import Study
from adjudica.study.judging import roster
from support.model_server import ModelServer
from support.studies import add_items

CALLS, CONNECTIONS, TRIALS = 2000, 64, 3
TEXT = "They charged a fee that nobody could explain. " * 22
BARE = f"""
import asyncio, ssl, sys, httpx

async def work(numbers, tls):
    async with httpx.AsyncClient(verify=tls, trust_env=False, timeout=60) as client:
        for number in numbers:
            body = {{"model": "m", "messages": [{{"role": "user", "content": f"{{number}} {TEXT}"}}]}}
            (await client.post(sys.argv[1] + "/chat/completions", json=body)).json()

async def main():
    numbers, tls = iter(range({CALLS})), ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    await asyncio.gather(*(work(numbers, tls) for _ in range({CONNECTIONS})))

asyncio.run(main())
"""


class Spent(NamedTuple):
    wall: float
    cpu: float
    megabytes: float


def timed(*arguments):
    start, peak = time.perf_counter(), 0
    process = subprocess.Popen(
        [sys.executable, *arguments], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    )
    # A child's own ru_maxrss starts at its parent's size, so the peak is read from /proc where there is one.
    status = Path(f"/proc/{process.pid}/status")
    while not (ended := os.wait4(process.pid, os.WNOHANG))[0]:
        lines = status.read_text().splitlines() if status.exists() else []
        peak = next((int(line.split()[1]) for line in lines if line.startswith("VmHWM")), peak)
        time.sleep(0.01)
    process.returncode = ended[1]
    assert process.returncode == 0
    return Spent(time.perf_counter() - start, ended[2].ru_utime + ended[2].ru_stime, peak / 1024)


def runner(folder, server, calls):
    with Study.create(folder, find_codebook("impostor-scam")) as study:
        add_items(study, (Item(str(number), (f"{number} {TEXT}",)) for number in range(calls)))
        roster.add(study, "j", "openai/m", base_url=server.url, concurrency=CONNECTIONS)

    def run(expected):
        before = server.count
        spent = timed("-m", "adjudica", "judge", "run", "--study", folder)
        assert server.count - before == expected
        return spent

    return run


def speed(scratch):
    trials = []
    with ModelServer(lambda request: asyncio.sleep(0.1, "no"), record=False) as server:
        for trial in range(TRIALS):
            run = runner(scratch / f"speed{trial}", server, CALLS)
            trials.append((timed("-c", BARE, server.url), run(CALLS), run(0)))
    for place, (name, limit) in enumerate([("bare httpx loop", 1), ("judge run", 1.3), ("all stored", 0.4)]):
        wall, cpu = (median(getattr(each[place], part) for each in trials) for part in ("wall", "cpu"))
        ratio = median(each[place].wall / each[0].wall for each in trials)
        print(f"{name:16} {wall:5.2f} s ({cpu:.2f} s of CPU)  {ratio:.2f}× the bare loop (target {limit})")


def memory(scratch):
    with ModelServer(record=False) as server:
        for calls in (10_000, 100_000):
            run = runner(scratch / str(calls), server, calls)
            print(f"{calls:7,} calls: peak {run(calls).megabytes:.0f} MB")


with tempfile.TemporaryDirectory() as scratch:
    speed(Path(scratch))
    if "--memory" in sys.argv:
        memory(Path(scratch))
