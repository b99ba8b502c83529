"""Backups, and the move from SQLite to PostgreSQL."""

import threading

from fleet.answers import everything, problem
from fleet.constructed import healthy, numpy_clash, old_runtime, with_kernels
from support.hub import Hub, answer
from support.postgres import dump, sql


class Populated:
    """Gives a hub something of everything that it stores, and tests another for being its equal."""

    def __init__(self, hub):
        self.device = hub.add("café", old_runtime(), labels={"site": "o'lab"})
        self.last = self.device.message(snapshot=numpy_clash())
        answer(self.device.deliver(self.last))
        hub.add("only enrolled")
        hub.add("newer", {"schema": 2, "future": True})
        answer(hub.add("odd", with_kernels("a\0b\\c")).beat(readings={"memory_available_bytes": 1}))
        self.revoked = hub.add("revoked", healthy())
        answer(hub.as_admin("DELETE", self.revoked.route))
        self.join_token = answer(hub.as_admin("POST", "tokens/join"))["token"]
        self.told = everything(hub)

    def assert_lives_on_in(self, hub):
        assert everything(hub) == self.told
        self.device.hub = self.revoked.hub = hub
        assert answer(self.device.deliver(self.last))["repeat"] is True
        problem(self.revoked.beat(), 403)
        problem(hub.enrol(name="with the old token"), 401)
        hub.tokens["join"] = self.join_token
        answer(hub.add("newcomer", old_runtime(1)).send(numpy_clash(1, numpy="2.3.0")))
        answer(self.device.send(healthy()))
        assert (self.device.sequences(), len(hub.items("regressions"))) == ([1, 2, 3], 2)


def back_up(ortvet, hub, state):
    """Into a new state folder, which is how a backup is restored."""
    (ortvet.home / state).mkdir()
    done = ortvet.run("backup", "--state", hub.state, ortvet.home / state / "hub.db")
    assert done.returncode == 0, done.stderr


def test_a_backup_of_a_running_hub_gives_the_same_answers(ortvet, launch, hub):
    data = Populated(hub)
    back_up(ortvet, hub, "restored")
    data.assert_lives_on_in(launch(Hub, state="restored"))


def test_a_backup_under_load_holds_all_that_was_acknowledged_before_it(ortvet, launch, hub):
    device, done = hub.add("busy", healthy()), threading.Event()

    def keep_sending():
        while not done.is_set():
            answer(device.send(healthy(device.sequence)))

    sender = threading.Thread(target=keep_sending)
    sender.start()
    try:
        acknowledged = device.sequences()[-1]
        back_up(ortvet, hub, "restored")
    finally:
        done.set()
        sender.join()
    restored = launch(Hub, state="restored")
    latest = restored.sequences(device.id)[-1]
    assert latest >= acknowledged
    assert answer(restored.get(f"{device.route}/snapshots/latest")) == healthy(latest - 1)


def test_a_backup_is_private_and_destroys_nothing(ortvet, hub):
    hub.add("a", healthy())
    back_up(ortvet, hub, "copy")
    assert (ortvet.home / "copy/hub.db").stat().st_mode & 0o077 == 0
    assert ortvet.refusal("backup", "--state", hub.state, hub.state / "hub.db")
    assert "nowhere" in ortvet.refusal("backup", "--state", "nowhere", "file.db")
    assert (list(ortvet.cwd.iterdir()), hub.names()) == ([], ["a"])


def test_pg_dump_is_a_whole_backup(launch, postgres):
    hub = launch(Hub, database=postgres.new_database())
    data, restored = Populated(hub), postgres.new_database()
    sql(restored, dump(hub.database))
    data.assert_lives_on_in(launch(Hub, state="restored", database=restored))


def test_a_hub_moves_to_postgresql(ortvet, launch, hub, postgres):
    data, database = Populated(hub), postgres.new_database()
    assert hub.stop() == 0
    done = ortvet.run("migrate", "--state", hub.state, "--database", database)
    assert done.returncode == 0, done.stderr
    data.assert_lives_on_in(launch(Hub, state="moved", database=database))
    hub.start()
    assert everything(hub) == data.told


def test_migrate_refuses_what_would_lose_data(ortvet, launch, hub, postgres):
    hub.add("ours", healthy())
    empty, used = postgres.new_database(), launch(Hub, state="other", database=postgres.new_database())
    used.add("theirs", healthy())
    assert "another ortvet" in ortvet.refusal("migrate", "--state", hub.state, "--database", empty)
    assert hub.stop() == 0
    assert "empty" in ortvet.refusal("migrate", "--state", hub.state, "--database", used.database)
    assert "nowhere" in ortvet.refusal("migrate", "--state", "nowhere", "--database", empty)
    assert used.names() == ["theirs"]
    assert ortvet.run("migrate", "--state", hub.state, "--database", empty).returncode == 0
