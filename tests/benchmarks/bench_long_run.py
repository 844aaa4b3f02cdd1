"""The peak memory of `judge run` over 100,000 calls to a loopback server, against that over 10,000."""

from bench_judges import runner
from harness import Row

from support.model_server import ModelServer

FEW, MANY = 10_000, 100_000


def measure(bench):
    with ModelServer(record=False) as server:
        few, many = (runner(bench.scratch / str(calls), server, calls)(calls).peak for calls in (FEW, MANY))
    yield Row("`judge run`, memory", MANY, many, few, f"{FEW:,} calls", unit="MiB")
