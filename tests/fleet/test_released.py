"""What each released version stored still opens whole, and each name that it offered is still there."""

import contextlib
import json
import shutil
import sqlite3

import pytest

from fleet.answers import settle
from support import public_names
from support.daemon import eventually
from support.hub import Agent, Hub, answer
from support.postgres import sql
from support.program import FIXTURES, ids


@pytest.fixture(params=sorted((FIXTURES / "released").iterdir()), ids=lambda folder: folder.name)
def release(request):
    return request.param


def leaves(value, path=""):
    """By path. A later version may add some."""
    if isinstance(value, dict | list) and value:
        items = value.items() if isinstance(value, dict) else enumerate(value)
        return {name: leaf for key, item in items for name, leaf in leaves(item, f"{path}/{key}").items()}
    return {path: value}


def assert_holds_the_snapshot(document, release):
    assert leaves(json.loads((release / "snapshot.json").read_text())).items() <= leaves(document).items()


def test_the_snapshot_is_read_whole(ortvet, release):
    assert_holds_the_snapshot(ortvet.snapshot("--snapshot", release / "snapshot.json"), release)


def test_the_report_keeps_its_fields_and_its_verdict(ortvet, release):
    def shape(report):
        known = {path: type(leaf) for path, leaf in leaves(report).items() if leaf not in (None, [], {})}
        return {(path.translate(str.maketrans("", "", "0123456789")), kind) for path, kind in known.items()}

    then, now = (
        json.loads((release / "report.json").read_text()),
        ortvet.check("--snapshot", release / "snapshot.json"),
    )
    assert shape(then) <= shape(now)
    assert (now["schema"], now["status"], ids(now)) == (then["schema"], then["status"], ids(then))


def test_the_settings_load(ortvet, release):
    settings = ("--config", release / "ortvet.toml", "--snapshot", release / "snapshot.json")
    report = ortvet.check(*settings, "--profile", "inference")
    assert (report["status"], [one["path"] for one in report["environments"]]) == (
        "ok",
        ["/srv/app/.venv/bin/python"],
    )


def test_no_public_name_is_gone(ortvet, release, serve, hub):
    names = public_names.of_the_command_line(ortvet) | public_names.of_a_server(hub, hub.tokens["reader"])
    daemon = serve("--snapshot", release / "snapshot.json")
    daemon.get("report")
    assert (
        public_names.ungrouped((release / "names.txt").read_text()) - names - public_names.of_a_server(daemon)
        == set()
    )


def test_the_agent_and_its_hub_go_on_where_they_stopped(ortvet, release, launch, database, machine):
    for name, folder in (("ortvet.db", "agent"), ("hub.db", "hub")):
        (ortvet.home / folder).mkdir()
        shutil.copy(release / name, ortvet.home / folder)
    if database:
        sql(database, (release / "hub.sql").read_text())
    # With no variable, the stored tokens count.
    hub = launch(
        Hub, database=database, env=dict.fromkeys(["ORTVET_TOKEN", "ORTVET_READ_TOKEN", "ORTVET_JOIN_TOKEN"])
    )
    (device,) = hub.items("devices")
    assert (device["name"], device["labels"], len(hub.sequences(device["id"]))) == (
        "lab-1",
        {"site": "lab2"},
        2,
    )

    # Its stored snapshots raise no events.
    settle(hub)
    assert hub.items("events") == []

    # The hub has another port now.
    with contextlib.closing(sqlite3.connect(ortvet.home / "agent/ortvet.db")) as stored, stored:
        stored.execute("UPDATE enrolments SET hub = ?", [hub.url])
    agent = launch(Agent, hub.url, "--python", machine.python)
    eventually(lambda: len(agent.delivered()) >= 2)
    assert agent.device() == device["id"]
    changes = ["numpy 1.26.4 to 2.2.6; ort.numpy-abi appeared", "onnx 1.18.0 to 1.16.2", None]
    for history in (agent.history(), hub.items(f"devices/{device['id']}/snapshots")):
        assert [entry["change"] for entry in history[1:]] == changes
    assert_holds_the_snapshot(answer(agent.get("snapshots/3")), release)
    queued = answer(hub.get(f"devices/{device['id']}/snapshots/{agent.delivered()[0][1]}"))
    assert queued["facts"] == answer(agent.get("snapshots/3"))["facts"]
