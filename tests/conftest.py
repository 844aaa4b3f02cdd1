import os
from pathlib import Path

import pytest

from adjudica.study.core import Study
from support.studies import YES_NO, add_items


@pytest.fixture(autouse=True)
def _no_study_or_key_from_outside(monkeypatch):
    for name in os.environ:
        if name == "ADJUDICA_STUDY" or name.endswith(("_API_KEY", "_AUTH_TOKEN", "_BASE_URL")):
            monkeypatch.delenv(name)


@pytest.fixture
def shared():
    """Public data and reference values, kept beside the repository rather than in it."""
    folder = Path(__file__).resolve().parents[2] / "shared"
    if not (folder / "data").is_dir():
        pytest.skip("the public data sets are not beside the repository")
    return folder


@pytest.fixture
def new_study(tmp_path):
    """Makes studies with items i1, i2, ... and closes them afterwards."""
    opened = []

    def make(codebook=YES_NO, items=0):
        opened.append(Study.create(tmp_path / f"study{len(opened) or ''}", codebook))
        if items:
            add_items(opened[-1], items)
        return opened[-1]

    yield make
    for study in opened:
        study.close()
