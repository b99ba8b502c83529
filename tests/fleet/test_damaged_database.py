"""A hub acknowledges nothing into a SQLite file that is damaged or gone."""

import shutil

import pytest

from fleet.answers import counts, metrics, problem
from fleet.constructed import healthy, numpy_clash
from fleet.machine import changes_seen
from support.daemon import eventually
from support.damage import PAGE_SIZE, zero_page, zero_root_page
from support.hub import answer, push, pushed


def assert_refuses_everything(hub, device, fault):
    replies = [device.send(numpy_clash()), device.beat(), hub.enrol(name="b"), hub.get("fleet/gate")]
    for reply in [*replies, hub.request("GET", "/healthz")]:
        detail = problem(reply, 503)
        assert (fault in detail, "backup" in detail, str(hub.state) in detail) == (True, True, False), detail
    assert fault in hub.log()
    assert metrics(hub)["database_up"] == 0


@pytest.mark.parametrize("table", ["tokens", "texts", "text_uses", "devices", "changes_by_time"])
def test_a_zeroed_page_is_found_at_the_start(hub, table):
    device = hub.add("a", healthy())
    with hub.away():
        zero_root_page(hub.state / "hub.db", table)
        damaged = (hub.state / "hub.db").read_bytes()
    assert_refuses_everything(hub, device, "hub.db is damaged")
    assert (hub.stop(), (hub.state / "hub.db").read_bytes() == damaged) == (0, True)


def test_a_page_that_is_zeroed_while_it_runs_is_found(hub):
    device = hub.add("a", healthy())
    hub.restart()
    zero_root_page(hub.state / "hub.db", "changes_by_time")
    assert_refuses_everything(hub, device, "hub.db is damaged")


def test_a_zeroed_end_of_a_long_text_is_found_when_it_is_read(hub):
    """SQLite's own check passes such a file."""
    snapshot = healthy()
    snapshot["facts"]["padding"] = "x" * 3 * PAGE_SIZE + "the end"
    device = hub.add("a", snapshot)
    with hub.away():
        data = (hub.state / "hub.db").read_bytes()
        zero_page(hub.state / "hub.db", data.index(b'the end"') // PAGE_SIZE + 1)
    problem(hub.get(f"{device.route}/snapshots/latest"), 503)
    assert_refuses_everything(hub, device, "hub.db is damaged")


def test_agents_keep_their_snapshots_until_a_backup_is_restored(ortvet, hub, machine):
    device = pushed(ortvet, hub.url, *machine.where)
    assert ortvet.run("backup", "--state", hub.state, ortvet.home / "backup").returncode == 0
    with hub.away():
        zero_root_page(hub.state / "hub.db", "text_uses")
    for _ in range(2):
        machine.change()
        done = push(ortvet, hub.url, *machine.where)
        assert (done.returncode, "hub.db is damaged" in done.stderr) == (3, True), done.stderr
    with hub.away():
        for file in list(hub.state.glob("hub.db*")):
            file.rename(ortvet.home / file.name)
        shutil.copy(ortvet.home / "backup", hub.state / "hub.db")
    assert pushed(ortvet, hub.url, *machine.where) == device
    assert changes_seen(hub, device) == [0, 1, 2]


def replace_folder(state):
    shutil.copytree(state.rename(state.with_name("old")), state)


LOSSES = {
    "folder deleted": shutil.rmtree,
    "folder replaced": replace_folder,
    "journal deleted": lambda state: (state / "hub.db-wal").unlink(),
}


@pytest.mark.parametrize("loss", LOSSES)
def test_a_lost_file_is_noticed(hub, loss):
    device = hub.add("a", healthy())
    LOSSES[loss](hub.state)
    assert_refuses_everything(hub, device, "deleted or replaced")


def test_an_idle_hub_logs_a_deleted_folder(hub):
    shutil.rmtree(hub.state)
    eventually(lambda: "deleted or replaced" in hub.log(), 10)


def test_a_backup_or_a_new_file_mode_is_no_fault(ortvet, hub):
    device = hub.add("a", healthy())
    (hub.state / "hub.db").chmod(0o640)
    assert ortvet.run("backup", "--state", hub.state, "backup").returncode == 0
    answer(device.send(numpy_clash()))
    assert (counts(hub), answer(hub.request("GET", "/healthz"))["status"]) == ({"error": 1}, "ok")
