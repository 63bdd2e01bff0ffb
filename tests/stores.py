"""Fixtures that give a test the URL of an empty store, once for each kind of store."""

import os
from importlib import import_module
from importlib.util import find_spec
from uuid import uuid4

import pytest

from benchmarks.servers import Bouncer, PostgresServer, program

ON_POSTGRES = ["postgres", "pgbouncer"]


def require(found, reason):
    if not found:
        pytest.fail(reason) if os.environ.get("CI") else pytest.skip(reason, allow_module_level=True)


def importable(name):
    require(find_spec(name), f"{name} is not installed.")
    return import_module(name)


@pytest.fixture(scope="session")
def postgres_server():
    importable("psycopg")
    require(program("initdb"), "PostgreSQL is not installed (apt-get install postgresql).")
    # The tests crash the server and never the machine, so what the server has written need not reach the disk.
    with PostgresServer(fsync="off") as server:
        yield server


@pytest.fixture(scope="session")
def pgbouncer_server(postgres_server):
    require(program("pgbouncer"), "PgBouncer is not installed (apt-get install pgbouncer).")
    with Bouncer(postgres_server) as server:
        yield server


@pytest.fixture
def postgres_store(postgres_server):
    return f"{postgres_server.url}?schema=test_{uuid4().hex}"


@pytest.fixture
def pgbouncer_store(pgbouncer_server):
    return f"{pgbouncer_server.url}?schema=test_{uuid4().hex}"


@pytest.fixture
def sqlite_store(tmp_path):
    return f"sqlite:///{tmp_path}/store.db"


@pytest.fixture
def memory_store():
    return "memory://"


@pytest.fixture(params=ON_POSTGRES)
def server_store(request):
    """PostgreSQL, directly and through PgBouncer."""
    return request.getfixturevalue(f"{request.param}_store")


@pytest.fixture(params=["sqlite", *ON_POSTGRES])
def shared_store(request):
    """A store that outlives an agency, and that several processes can open."""
    return request.getfixturevalue(f"{request.param}_store")


@pytest.fixture(params=["sqlite", "memory", *ON_POSTGRES])
def store(request):
    """Every store."""
    return request.getfixturevalue(f"{request.param}_store")
