from contextlib import ExitStack

import pytest

from support.judging import add_judge
from support.knowing import SOURCED, Planted
from support.model_server import ModelServer


@pytest.fixture
def planted(new_study):
    """Makes a study whose judge `m` behaves in the given way, and gives it with the judge's server."""
    with ExitStack() as servers:

        def make(behave, items=24, codebook=SOURCED, options=()):
            study, server = new_study(codebook, items), servers.enter_context(ModelServer(Planted(behave)))
            add_judge(study, "m", server, "--input-price", 1, "--output-price", 2, *options)
            return study, server

        yield make
