"""Real models for tests. Without them a test is skipped, except in CI, where it fails."""

import os

import pytest

from adjudica.judges.providers.weights import on_disk

TINY = "HuggingFaceTB/SmolLM2-135M-Instruct"


def _absent(why):
    (pytest.fail if os.environ.get("ADJUDICA_REQUIRE_MODELS") else pytest.skip)(why)


def tiny_model():
    return TINY if on_disk(TINY) else _absent(f"{TINY} is not downloaded; .ci/run fetches it")


def llama_server():
    return os.environ.get("LLAMA_SERVER_URL") or _absent("LLAMA_SERVER_URL is unset; .ci/run starts a server")
