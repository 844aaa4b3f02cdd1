import pytest

from adjudica.judges import runner
from support.model_server import ModelServer


@pytest.fixture(autouse=True)
def short_waits(monkeypatch):
    monkeypatch.setattr(runner, "FIRST_WAIT", 0.002)


@pytest.fixture
def server():
    with ModelServer() as server:
        yield server
