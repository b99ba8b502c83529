"""A daemon tries its profile's model with a real runtime, for the gate, the history and a hub."""

import json

import pytest

from support import trial_models as models
from support.daemon import eventually
from support.environments import site_packages
from support.hub import Agent, Hub, answer, pushed
from support.program import ids

PROFILE = """
[profile.app]
model = "app.onnx"
require = ["openvino"]
ignore = ["model.slower-than-cpu"]
try = true
runs = 3
"""


@pytest.fixture
def settings(ortvet):
    (ortvet.cwd / "app.onnx").write_bytes(models.RELU)
    (ortvet.cwd / "settings.toml").write_text(PROFILE)
    return ["--config", ortvet.cwd / "settings.toml"]


@pytest.fixture
def library(openvino_python):
    return ["--library", site_packages(openvino_python) / "onnxruntime/capi"]


def replace_model(ortvet, content):
    (ortvet.cwd / "new").write_bytes(content)
    (ortvet.cwd / "new").replace(ortvet.cwd / "app.onnx")


def test_a_changed_model_is_tried_once_and_no_request_starts_a_trial(ortvet, serve, settings, library):
    daemon = serve(*settings, *library)
    passed = daemon.get("gate?profile=app")
    assert (passed.status, passed.json["trials"][-1]["state"]) == (200, "ran")
    before = daemon.history()[0]["id"]

    replace_model(ortvet, models.ONLY_DET)
    failed = daemon.get("gate?profile=app")
    assert (failed.status, ids(failed.json)) == (412, ["model.cpu-fallback"])
    changes = daemon.get(f"diff?from={before}&to=latest").json["changes"]
    assert [(one["name"], one["to"]) for one in changes if one["kind"] == "trial"] == [
        ("app.onnx on OpenVINO", "ran with 1 node on the CPU")
    ]

    assert daemon.post("scans").status == 200
    assert daemon.post("report", models.ENDLESS).json["trials"] == []
    assert daemon.post("report?profile=app", models.ENDLESS).json["status"] == "unknown"
    assert daemon.get("report?try=true").status == 400
    snapshots = len(daemon.history())
    daemon.stop()
    daemon.start()
    assert daemon.get("gate?profile=app").json["trials"] == failed.json["trials"]
    assert (daemon.log().count("trying app.onnx"), len(daemon.history())) == (2, snapshots)


def test_a_slow_trial_holds_up_no_other_gate_and_no_stop(ortvet, serve, settings, library):
    replace_model(ortvet, models.ENDLESS)
    daemon = serve(*settings, *library, env={"ORTVET_REQUEST_WAIT": 2})
    eventually(lambda: "trying app.onnx" in daemon.log())
    assert daemon.get("gate?require=cpu").status == 200
    waited = daemon.get("gate?profile=app")
    assert (waited.json["status"], ids(waited.json)) == ("unknown", ["model.not-judged"])
    assert daemon.stop() == 0


def test_a_daemon_needs_a_configured_environment_to_try(ortvet, settings):
    assert "only in configured environments" in ortvet.refusal("serve", *settings)


def test_a_fleet_says_where_the_model_runs_and_how_fast(ortvet, launch, settings, library):
    hub = launch(Hub, *settings)
    launch(Agent, hub.url, *settings, *library, "--name", "daemon", interval=60)
    device = pushed(ortvet, hub.url, *settings, *library, "--name", "cron", state="cron")
    pushed(ortvet, hub.url, *library, "--name", "tries-nothing", state="plain")
    eventually(lambda: hub.names("profile=app&status=ok") == ["cron", "daemon"])
    assert hub.names("profile=app&status=unknown") == ["tries-nothing"]

    fleet = answer(hub.get("fleet?profile=app"))
    assert [(one["provider"], one["ran"], one["failed"]) for one in fleet["trials"]] == [
        ("CPU", 2, 0),
        ("OpenVINO (CPU)", 2, 0),
    ]
    own = answer(hub.get(f"devices/{device}/report?profile=app"))["trials"][-1]["latency_ms"]["p50"]
    assert own in (fleet["trials"][1]["p50_ms"]["fastest"], fleet["trials"][1]["p50_ms"]["slowest"])
    assert "OpenVINO (CPU)" in hub.get("fleet?profile=app&format=text").text

    # A snapshot keeps its trials when it is made anonymous, and they count only for the same model.
    stored = answer(hub.get(f"devices/{device}/snapshots/latest"))
    (ortvet.cwd / "stored.json").write_text(json.dumps(stored))
    (ortvet.cwd / "stored.json").write_text(
        json.dumps(ortvet.snapshot("--snapshot", "stored.json", "--anonymous"))
    )
    question = [*settings, "--snapshot", "stored.json", "--profile", "app"]
    assert ortvet.check(*question, "--anonymous")["trials"][-1]["latency_ms"]["p50"] == own
    replace_model(ortvet, models.LOG)
    assert ortvet.check(*question)["status"] == "unknown"
