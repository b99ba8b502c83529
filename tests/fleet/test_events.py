"""Standing policies, and their events. The devices are simulated, and their snapshots constructed."""

import signal
import time

import pytest

from fleet.answers import counts, events, metrics, problem, settle, told
from fleet.constructed import healthy, numpy_clash, old_runtime, with_openvino
from support import models
from support.daemon import eventually
from support.environments import site_packages
from support.hub import Hub, answer
from support.outside_tools import checked_metrics

NUMPY = ["ort.numpy-abi"]
VISION = '[profile.vision]\nmodel = "model.onnx"\nlabels = { site = "lab1" }\n'


@pytest.fixture
def model(ortvet):
    path = ortvet.home / "model.onnx"
    path.write_bytes(models.model(ir=10))
    return path


def test_a_regression_and_its_recovery(launch, database):
    hub = launch(Hub, database=database)
    hub.add("broken-from-the-start", numpy_clash())
    device = hub.add("one", old_runtime(), labels={"site": "lab1"})
    for snapshot in (old_runtime(1), numpy_clash(1), numpy_clash(2)):
        answer(device.send(snapshot))
    (regressed,) = events(hub, 1)
    assert told(regressed) == ("regressed", "one", None, NUMPY)
    assert regressed["change"] == "numpy 1.26.4 to 2.2.6"
    assert [regressed[key] for key in ("was", "became", "from", "to", "open")] == ["ok", "error", 2, 3, True]
    assert metrics(hub)['open_events{profile="",kind="regressed"}'] == 1

    answer(device.send(old_runtime()))
    regressed, recovered = events(hub, 2)
    assert (told(recovered), recovered["closes"]) == (("recovered", "one", None, NUMPY), [regressed["id"]])
    assert (regressed["open"], regressed["recovered_by"]) == (False, recovered["id"])
    assert [(one["devices"], one["recovered"]) for one in hub.items("regressions")] == [(1, 1)]
    assert hub.items("events?limit=1") == [recovered, regressed]
    assert hub.items("events?after=0&limit=1&device=one&label=site=lab1") == [regressed, recovered]
    assert hub.items("events?open=true") == hub.items("events?label=site=lab") == []


def test_a_lost_provider_and_a_model_that_no_longer_loads(launch, settings, model):
    hub = launch(Hub, *settings(VISION))
    intel = hub.add("intel", with_openvino())
    camera, other = (hub.add(site, healthy(), labels={"site": site}) for site in ("lab1", "lab2"))
    answer(intel.send(healthy()))
    answer(other.send(old_runtime()))
    answer(camera.send(old_runtime()))
    # Events of different devices have no fixed order.
    found = sorted(events(hub, 2), key=lambda event: event["device"]["name"])
    assert list(map(told, found)) == [
        ("regressed", "intel", None, ["device.provider-lost"]),
        ("regressed", "lab1", "vision", ["model.ir-too-new"]),
    ]
    assert "onnxruntime-openvino" in found[0]["change"]
    assert [one["device"]["name"] for one in hub.items("regressions")] == ["intel"]
    assert [one["device"]["name"] for one in hub.items("regressions?profile=vision")] == ["lab1"]
    assert (counts(hub), counts(hub, "profile=vision")) == ({"ok": 3}, {"error": 1})
    assert hub.get("devices?profile=vision&format=csv").text.splitlines()[1].split(",")[1:3] == [
        "lab1",
        "error",
    ]
    assert "only for the devices with site=lab1" in problem(
        hub.get("fleet?profile=vision&label=site=lab2"), 400
    )
    text = checked_metrics(hub, hub.tokens["reader"])
    for line in (
        'fleet_devices{status="ok"} 3',
        'policy_devices{profile="vision",status="error"} 1',
        'open_events{profile="",kind="regressed"} 1',
    ):
        assert f"ortvet_{line}" in text
    assert [(one["profile"], one["status"], one["open_events"]) for one in hub.items("policies")] == [
        (None, "ok", 1),
        ("vision", "error", 1),
    ]

    answer(intel.send(with_openvino()))
    assert told(events(hub, 3)[-1]) == ("recovered", "intel", None, ["device.provider-lost"])
    # An event is no longer open once its policy does not apply.
    camera.labels = {}
    answer(camera.beat())
    eventually(lambda: hub.items("events?open=true") == [])


def test_a_policy_is_judged_again_when_its_model_or_its_settings_change(launch, settings, model):
    model.write_bytes(models.model())
    hub = launch(Hub, *settings(VISION))
    hub.add("old", old_runtime(), labels={"site": "lab1"})
    settle(hub)
    model.write_text("half a download")
    assert "No device was judged" in hub.items("policies")[1]["summary"]
    settle(hub)
    assert hub.items("events") == []

    model.write_bytes(models.model(ir=10))
    (event,) = events(hub, 1)
    assert (told(event), event["change"]) == (
        ("regressed", "old", "vision", ["model.ir-too-new"]),
        "the profile's model changed",
    )
    with hub.away():
        settings('[profile.vision]\nlabels = ["site=lab1"]\n[profile.new]\nrequire = ["cuda"]\n')
    settle(hub)
    assert [(one["kind"], one["change"]) for one in events(hub, 2)[1:]] == [
        ("recovered", "the profile changed")
    ]
    assert hub.items("policies")[1]["history"][-1]["counts"]["error"] >= 1


def test_silence_is_an_event_unless_the_hub_was_away(hub):
    device = hub.add("one", healthy(), interval=1)
    (silent,) = events(hub, 1)
    assert told(silent) == ("silent", "one", None, ["device.silent"])
    hub.restart()
    settle(hub)
    assert len(hub.items("events")) == 1
    answer(device.beat())
    assert events(hub, 2)[1]["closes"] == [silent["id"]]

    answer(device.beat())
    hub.process.send_signal(signal.SIGSTOP)
    time.sleep(4.5)
    hub.process.send_signal(signal.SIGCONT)
    settle(hub)
    answer(device.beat())
    with hub.away():
        time.sleep(4.5)
    settle(hub)
    assert len(hub.items("events")) == 2


def test_a_refused_snapshot_is_an_event(hub):
    device = hub.add("one", healthy())
    settle(hub)
    assert device.send({"schema": 1, "facts": []}).status == 400
    assert told(events(hub, 1)[0]) == ("regressed", "one", None, ["device.unreadable"])
    answer(device.send(healthy(1)))
    assert [one["kind"] for one in events(hub, 2)] == ["regressed", "recovered"]


def test_events_stay_within_their_limit_and_end_with_their_device(launch):
    hub = launch(Hub, env={"ORTVET_EVENT_LIMIT": 3})
    device = hub.add("one", old_runtime())
    for snapshot in [numpy_clash(), old_runtime()] * 3 + [numpy_clash()]:
        answer(device.send(snapshot))
    eventually(lambda: [one["id"] for one in hub.items("events")] == [7, 6, 5])
    answer(hub.as_admin("DELETE", "devices/one"))
    eventually(lambda: hub.items("events?open=true") == [])
    answer(hub.as_admin("DELETE", "devices/one?forget=true"))
    assert hub.items("events") == []


def test_a_daemon_has_the_events_of_its_own_machine(serve, machine, settings, receiver):
    site = site_packages(machine.python)
    daemon = serve(*machine.where, *settings(receiver.settings))
    daemon.get("report")
    assert answer(daemon.get("events"))["items"] == []
    (site / "onnxruntime.py").write_text("raise ImportError('broken')")
    daemon.get("report")
    (event,) = receiver.wait_for(1)
    assert (event["kind"], event["causes"][0]["id"]) == ("regressed", "ort.shadowed-import")
    assert daemon.stop() == 0
    daemon.start()
    daemon.get("report")
    assert answer(daemon.get("events"))["items"] == [event]
    assert 'ortvet_open_events{profile="",kind="regressed"} 1' in checked_metrics(daemon)
