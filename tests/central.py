"""Central databases for the mirror: a SQLite file, or a new database on a PostgreSQL server."""

import os
import uuid
from contextlib import contextmanager

import pytest
from sqlalchemy import NullPool, create_engine, make_url, text

SERVER = "NIRWATCH_TEST_POSTGRES"  # the URL of a throwaway server; .ci/run starts one


def execute(url, statement, **parameters):
    address = url.replace("postgresql://", "postgresql+psycopg://")
    with create_engine(address, poolclass=NullPool, isolation_level="AUTOCOMMIT").connect() as connection:
        result = connection.execute(text(statement), parameters)
        return [tuple(row) for row in result] if result.returns_rows else None


def server():
    if not (url := os.environ.get(SERVER)):
        refuse = pytest.fail if os.environ.get("CI") else pytest.skip
        refuse(f"No PostgreSQL server: set {SERVER} to one's URL, or use .ci/run")
    return url


@contextmanager
def postgres_database():
    name = f"nirwatch_test_{uuid.uuid4().hex}"
    execute(server(), f"CREATE DATABASE {name}")
    try:
        yield make_url(server()).set(database=name).render_as_string(hide_password=False)
    finally:
        execute(server(), f"DROP DATABASE {name} WITH (FORCE)")


@pytest.fixture
def postgres():
    with postgres_database() as url:
        yield url


@pytest.fixture(params=["sqlite", "postgresql"])
def central(request, tmp_path):
    """The URL of an empty one, of each kind in turn."""
    is_file = request.param == "sqlite"
    return f"sqlite:///{tmp_path}/central.db" if is_file else request.getfixturevalue("postgres")
