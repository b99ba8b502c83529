"""Processes die at random moments under load."""

import random
import time

import pytest

from fleet.load import KEEP_ALL, Load
from support.hub import Hub


@pytest.mark.parametrize("rounds", [4, pytest.param(50, marks=pytest.mark.full)])
def test_kill_9_loses_nothing_and_doubles_nothing(ortvet, launch, database, rounds):
    chance, hub = random.Random(rounds), launch(Hub, database=database, env=KEEP_ALL)
    with Load(ortvet, launch, [hub]) as load:
        for _ in range(rounds):
            load.await_progress()
            load.change_machines()
            for victim in chance.sample([hub, *load.machines], 3):
                time.sleep(chance.uniform(0, 0.3))
                victim.kill()
                victim.start()
        load.audit()


@pytest.mark.parametrize("rounds", [1, pytest.param(5, marks=pytest.mark.full)])
def test_a_postgresql_restart_under_two_hubs(ortvet, launch, postgres, rounds):
    chance, database = random.Random(rounds), postgres.new_database()
    hubs = [launch(Hub, state=state, database=database, env=KEEP_ALL) for state in "ab"]
    with Load(ortvet, launch, hubs) as load:
        for mode in ["fast", "immediate"] * rounds:
            load.await_progress()
            load.change_machines()
            time.sleep(chance.uniform(0, 0.3))
            postgres.stop(mode)
            load.change_machines()
            postgres.start()
        load.audit()
