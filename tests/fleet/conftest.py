import contextlib

import pytest

from fleet.machine import Machine
from fleet.receiver import Receiver
from fleet.relay import Relay
from support.certificates import Authority
from support.postgres import Postgres


@pytest.fixture(scope="session")
def postgres_server():
    with contextlib.closing(Postgres()) as server:
        yield server


@pytest.fixture
def postgres(postgres_server):
    """Running, even if an earlier test failed while it had it stopped."""
    if not postgres_server.is_running():
        postgres_server.start()
    return postgres_server


@pytest.fixture(params=["sqlite", "postgresql"])
def database(request):
    """Runs a test on each store. It is what Hub takes as `database`."""
    return request.getfixturevalue("postgres").new_database() if request.param == "postgresql" else None


@pytest.fixture
def authority(ortvet):
    return Authority(ortvet.home / "authority")


@pytest.fixture
def machine(ortvet):
    return Machine(ortvet.home / "env")


@pytest.fixture
def relay_to():
    with contextlib.ExitStack() as running:
        yield lambda hub: running.enter_context(contextlib.closing(Relay(hub)))


@pytest.fixture
def receiver():
    with contextlib.closing(Receiver()) as server:
        yield server


@pytest.fixture
def settings(ortvet):
    """Writes a settings file, and returns the flags that name it."""

    def write(text):
        (ortvet.home / "settings.toml").write_text(text)
        return "--config", ortvet.home / "settings.toml"

    return write
