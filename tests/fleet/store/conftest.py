"""The tests in this folder go through the hub's API, once on SQLite and once on PostgreSQL."""

import functools

import pytest

from support.hub import Hub


@pytest.fixture
def start_hub(launch, database):
    return functools.partial(launch, Hub, database=database)


@pytest.fixture
def hub(start_hub):
    return start_hub()
