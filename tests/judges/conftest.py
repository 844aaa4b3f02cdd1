import pytest

from adjudica.judges import runner
from adjudica.judges.services import SERVICES
from support.model_server import ModelServer


@pytest.fixture(autouse=True)
def no_keys_and_short_waits(monkeypatch):
    for service in SERVICES.values():
        for variable in filter(None, (*service.key_variables, service.url_variable)):
            monkeypatch.delenv(variable, raising=False)
    monkeypatch.setattr(runner, "FIRST_WAIT", 0.002)


@pytest.fixture
def server():
    with ModelServer() as server:
        yield server
