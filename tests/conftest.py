import os
import sqlite3
from contextlib import closing
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from shutil import copytree

import pytest

from adjudica.stores.sql import new_id
from adjudica.study.core import Study
from support.postgres import Postgres, programs
from support.studies import YES_NO, add_items

ON_BOTH = ("stores", "workflow")


def pytest_addoption(parser):
    parser.addoption("--postgres", action="store_true", help="Keep every test's studies on PostgreSQL.")


def pytest_generate_tests(metafunc):
    if "database" not in metafunc.fixturenames or metafunc.definition.get_closest_marker("sqlite_only"):
        return
    if metafunc.config.getoption("--postgres") or metafunc.definition.get_closest_marker("postgres_only"):
        metafunc.parametrize("database", ["postgresql"])
    elif metafunc.definition.path.parent.name in ON_BOTH:
        metafunc.parametrize("database", ["sqlite", "postgresql"])


@pytest.fixture
def database():
    return "sqlite"


@pytest.fixture(scope="session")
def postgres():
    if not (programs() and find_spec("psycopg")):
        missing = pytest.fail if os.environ.get("ADJUDICA_REQUIRE_POSTGRES") else pytest.skip
        missing("PostgreSQL's initdb is not on PATH, or the postgres extra is not installed")
    with Postgres() as server:
        yield server


@pytest.fixture
def new_location(database, tmp_path, request, monkeypatch):
    """Gives places for studies on the database under test."""
    if database == "postgresql":
        server = request.getfixturevalue("postgres")
        monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "data"))
        return lambda _name="study": server.empty_place()
    return lambda name="study": tmp_path / name


@pytest.fixture(autouse=True)
def _nothing_from_outside(monkeypatch, tmp_path_factory):
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path_factory.getbasetemp() / "data"))
    for name in os.environ:
        if (
            name == "ADJUDICA_STUDY"
            or name.startswith("PG")
            or name.endswith(("_API_KEY", "_AUTH_TOKEN", "_BASE_URL"))
        ):
            monkeypatch.delenv(name)


@pytest.fixture
def shared():
    """Public data and reference values, kept beside the repository rather than in it."""
    folder = Path(__file__).resolve().parents[2] / "shared"
    if not (folder / "data").is_dir():
        pytest.skip("the public data sets are not beside the repository")
    return folder


@pytest.fixture(scope="session")
def create_study(tmp_path_factory):
    """As `Study.create`. A folder gets a copy of an earlier study with that codebook, which spares the migration."""

    @cache
    def template(codebook):
        with Study.create(tmp_path_factory.mktemp("template"), codebook) as study:
            return study.folder

    def create(location, codebook):
        if not isinstance(location, Path):
            return Study.create(location, codebook)
        copytree(template(codebook), location, dirs_exist_ok=True)
        with closing(sqlite3.connect(location / "study.db")) as db, db:
            db.execute("UPDATE study SET id = ?, name = ?", (new_id(), location.name))
        return Study.open(location)

    return create


@pytest.fixture
def new_study(new_location, create_study):
    """Makes studies with items i1, i2, ... and closes them afterwards."""
    opened = []

    def make(codebook=YES_NO, items=0):
        opened.append(create_study(new_location(f"study{len(opened) or ''}"), codebook))
        if items:
            add_items(opened[-1], items)
        return opened[-1]

    yield make
    for study in opened:
        study.close()
