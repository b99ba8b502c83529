"""Trials, watched programs, dependency files, other ecosystems, policies and events."""

import contextlib
import json
import re

import pytest
from playwright.sync_api import expect

from fleet.constructed import numpy_clash, old_runtime
from fleet.receiver import Receiver
from golden.snapshots import snapshot_of
from support import trial_models as models
from support.daemon import eventually
from support.hub import Hub, answer, pushed
from support.program import FIXTURES

PROFILE = '[profile.app]\nmodel = "app.onnx"\ntry = true\nruns = 3\n'
PROGRAM = """
import numpy, onnxruntime
providers = ["CUDAExecutionProvider", "CPUExecutionProvider"]
session = onnxruntime.InferenceSession("app.onnx", providers=providers)
session.run(None, {"x": numpy.ones((1, 8), "float32")})
"""


@pytest.fixture
def trying(ortvet, openvino_python):
    (ortvet.cwd / "app.onnx").write_bytes(models.DET_AT_THE_END)
    (ortvet.cwd / "settings.toml").write_text(PROFILE)
    return ["--config", ortvet.cwd / "settings.toml", "--python", openvino_python]


def serve_snapshot(ortvet, serve, snapshot):
    (ortvet.cwd / "constructed.json").write_text(json.dumps(snapshot))
    return serve("--snapshot", "constructed.json")


def test_a_profiles_trial_and_the_same_report_as_a_file(tab, serve, trying):
    daemon = serve(*trying)
    tab.open(daemon.url).link("profile app").click()
    openvino = tab.section("Trial of app.onnx").get_by_role("listitem").filter(has_text="OpenVINO").first
    drawn = re.compile("Time per run.*Nodes taken.*Left to the CPU:Det ×1.*the CPU's")  # noqa: RUF001 - as shown
    expect(openvino).to_contain_text(drawn)
    tab.inspect("trial")

    tab.link("Open a report").click()
    expect(tab.heading("No report yet")).to_be_visible()
    tab.inspect("report-empty")
    # PowerShell 5 saves redirected output as UTF-16.
    tab.drop("report.json", daemon.get("report?profile=app").text.encode("utf-16"))
    expect(openvino).to_contain_text(drawn)


def test_a_report_of_a_watched_program_and_files_that_are_no_report(tab, ortvet, healthy, healthy_python):
    (ortvet.cwd / "app.onnx").write_bytes(models.RELU)
    ortvet.run("run", "--format", "json", "--output", "report.json", "--", healthy_python, "-c", PROGRAM)
    tab.open(healthy.url, "report").drop("report.json", (ortvet.cwd / "report.json").read_bytes())
    expect(tab.section("Sessions").locator(".badge")).to_have_text(["CUDA not used", "CPU used"])
    tab.inspect("report-run")
    tab.drop("snapshot.json", (FIXTURES / "healthy.json").read_bytes())
    expect(tab.page.get_by_role("alert")).to_contain_text("This file is a snapshot")
    tab.drop("other.json", b'{"status": "ok"}')
    expect(tab.page.get_by_role("alert")).to_contain_text("This file is not a report")


def test_a_dropped_lock_gets_a_grid_of_platforms(tab, healthy):
    tab.open(healthy.url, "ask").drop("uv.lock", (FIXTURES / "dependency_files/uv.lock").read_bytes())
    tab.button("Check").click()
    expect(tab.verdict).to_contain_text(re.compile("^No.*About uv.lock"))
    grid = tab.section("On other platforms")
    expect(grid.get_by_role("button")).to_have_count(30)
    tab.inspect("ask-lock")
    grid.get_by_role("row").filter(has_text="Alpine").get_by_role("button").nth(1).click()
    expect(tab.dialog).to_contain_text(
        "ortvet -r uv.lock --platform musllinux_1_2_x86_64 --python-version 3.11"
    )
    expect(tab.dialog.locator(".badge")).to_have_text("No")


def test_a_lasting_fix_for_a_constructed_project_is_a_diff(tab, ortvet, serve):
    project = {
        "manifest": {"requirements": [{"text": "app", "line": 5}]},
        "locked": [{"name": "onnxruntime", "version": "1.31.1", "needed_by": ["app"]}],
    }
    app = {"version": "1.0", "requirements": ["onnxruntime"]}
    snapshot = snapshot_of(
        "healthy uv-project", {"environment": {"project": project}, "packages": {"app": app}}
    )
    plan = tab.open(serve_snapshot(ortvet, serve, snapshot).url, "ask?require=openvino").section("What to do")
    expect(plan).to_contain_text("+override-dependencies")
    expect(plan).to_contain_text("ortvet fix --apply --edit-project --project /srv/lab --require openvino")
    tab.inspect("lasting-fix")


@pytest.mark.parametrize(
    ("patch", "kind"),
    [("two-node-copies", "Node.js project"), ("maven", "Java project"), ("program", "Program")],
)
def test_a_constructed_application_is_shown_in_its_own_terms(tab, ortvet, serve, patch, kind):
    tab.open(serve_snapshot(ortvet, serve, snapshot_of(f"healthy {patch}")).url)
    row = tab.section("Environments").get_by_role("rowheader")
    expect(row).to_contain_text(kind)
    expect(row).not_to_contain_text("Python")
    tab.inspect(f"overview-{patch}")
    row.get_by_role("button").click()
    expect(tab.dialog.get_by_role("heading")).to_have_text(kind)


def test_a_models_time_across_devices(tab, ortvet, launch, trying):
    hub = launch(Hub, *trying[:2])
    pushed(ortvet, hub.url, *trying)
    times = tab.open(hub.url, "ask?profile=app", token=hub.tokens["reader"]).section(
        "Time per run of app.onnx"
    )
    expect(times.get_by_role("heading", level=3)).to_have_text(["CPU", "OpenVINO (CPU)"])
    expect(times.locator(".shares").first).to_contain_text("1 device")
    tab.inspect("fleet-trial")


def test_policies_events_and_webhooks_of_simulated_devices(tab, ortvet, launch):
    with contextlib.closing(Receiver()) as receiver:
        (ortvet.cwd / "hub.toml").write_text(f'[profile.cpu]\nrequire = ["cpu"]\n{receiver.settings}')
        hub = launch(Hub, "--config", "hub.toml")
        mended, still, *_ = [hub.add(f"camera-{number}", old_runtime()) for number in range(4)]
        for device, snapshot in ((mended, numpy_clash()), (still, numpy_clash()), (mended, old_runtime())):
            answer(device.send(snapshot))
        receiver.wait_for(6)
        eventually(lambda: all(policy["history"] for policy in hub.items("policies")))

        tab.open(hub.url, "policies", token=hub.tokens["reader"])
        policy = tab.page.get_by_role("article").filter(has=tab.heading("cpu"))
        expect(policy).to_contain_text("75%")
        expect(policy.get_by_role("img", name="The passing share over time")).to_be_visible()
        tab.inspect("policies")
        policy.get_by_role("link", name="1 open event").click()
        events = tab.section("Newest first").get_by_role("listitem")
        expect(events).to_have_text([re.compile("camera-1.*Still open.*numpy 1.26.4 to 2.2.6")])
        tab.link("Events").click()
        expect(events).to_have_count(6)
        expect(tab.section("Webhooks")).to_contain_text(re.compile("Works.*messages delivered"))
        tab.inspect("events")
