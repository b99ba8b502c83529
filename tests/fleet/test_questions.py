"""Goals put to a fleet of simulated devices. The snapshots are constructed."""

import copy
import csv
import io
import json
import re
from xml.etree import ElementTree

import pytest

from fleet.answers import causes, commands, counts, problem
from fleet.constructed import (
    environment,
    healthy,
    kernels,
    numpy_clash,
    old_runtime,
    package,
    with_kernels,
    with_provider,
)
from support.daemon import eventually
from support.hub import Hub, answer, bearer
from support.models import graph, model, node
from support.program import ROOT, ids

SNAPSHOTS = {
    "new1": healthy(),
    "new2": healthy(),
    "npu": with_provider("QNNExecutionProvider"),
    "old": old_runtime(),
    "sick1": numpy_clash(),
    "sick2": numpy_clash(1),
}


def named(snapshot, hostname):
    return snapshot | {"facts": snapshot["facts"] | {"hostname": hostname}}


@pytest.fixture
def devices(hub):
    return {
        name: hub.add(name, named(snapshot, name), labels={"kind": name.rstrip("12")})
        for name, snapshot in SNAPSHOTS.items()
    }


def test_an_empty_fleet_passes_no_gate(hub):
    report = answer(hub.get("fleet"))
    assert (report["status"], report["devices"], report["causes"]) == ("unknown", 0, [])
    assert [hub.get(f"fleet/gate{bar}").status for bar in ("", "?at-least=1", "?at-least=50%25")] == [503] * 3


def test_health_is_grouped_by_cause_with_counts_and_the_plan(hub, devices):
    report = answer(hub.get("fleet"))
    assert (report["status"], report["devices"], report["configurations"]) == ("error", 6, 5)
    assert (counts(hub), causes(report)) == ({"ok": 4, "error": 2}, [("ort.numpy-abi", 2)])
    (cause,) = report["causes"]
    assert {example["id"] for example in cause["examples"]} == {devices["sick1"].id, devices["sick2"].id}
    assert [plan["devices"] for plan in cause["plans"]] == [2]
    assert commands(cause) == ['"$PYTHON" -m pip install numpy==1.26.4']
    assert hub.names("cause=ort.numpy-abi") == hub.names("status=error") == ["sick1", "sick2"]


@pytest.mark.usefixtures("devices")
def test_the_spread_of_versions_and_providers(hub):
    spread = answer(hub.get("fleet"))["spread"]
    shares = {name: {one["value"]: one["devices"] for one in spread[name]} for name in spread}
    assert shares["runtimes"] == {"onnxruntime 1.31.1": 3, "onnxruntime 1.17.3": 3}
    assert [(name[:3], number) for name, number in shares["providers"].items()] == [("CPU", 4), ("QNN", 1)]
    assert shares["labels"] == {"kind=new": 2, "kind=sick": 2, "kind=npu": 1, "kind=old": 1}
    assert shares["architectures"] == {"x86_64": 6}


@pytest.mark.usefixtures("devices")
def test_who_can_run_this_model_on_qnn(hub):
    report = answer(hub.post("fleet?require=qnn", model(ir=10)))
    assert (report["counts"]["ok"], report["counts"]["error"]) == (1, 5)
    missing = next(cause for cause in report["causes"] if cause["id"] == "ep.not-in-build")
    assert missing["provider"] == "QNNExecutionProvider"
    # These devices have no NPU, so the step names the package but has no command.
    assert causes(report)[0] == ("ep.no-device", 5)
    (step,) = missing["plans"][0]["steps"]
    assert "onnxruntime-qnn==" in step["summary"]
    assert (step["automatic"], step["commands"]) == (False, [])
    able = answer(hub.post("devices?require=qnn&status=ok", model(ir=10)))["items"]
    assert [device["name"] for device in able] == ["npu"]
    assert hub.names("require=qnn&label=kind=new&cause=ep.not-in-build&provider=QNNExecutionProvider") == [
        "new1",
        "new2",
    ]


def test_each_model_gets_its_own_answer(hub):
    hub.add("new", healthy())
    hub.add("old", old_runtime())
    hub.add("reduced", with_kernels(re.sub(r"ai.onnx Abs .*\n", "", kernels(healthy()))))
    for body, expected in (
        (model(graph(node("Abs"))), [("model.op-unsupported", 1)]),
        (model(graph(node("Neg"))), []),
        (model(ir=10), [("model.ir-too-new", 1)]),
        (model()[:-9], [("model.corrupt", 0)]),
    ):
        assert sorted(causes(answer(hub.post("fleet", body)))) == expected


@pytest.mark.usefixtures("devices")
def test_who_breaks_if_we_install(hub):
    assert counts(hub, "install=onnxruntime==1.31.1&label=kind=sick") == {"ok": 2}
    assert hub.names("install=numpy==2.2.6&status=error") == ["old", "sick1", "sick2"]
    assert causes(answer(hub.get("fleet?install=numpy==2.2.6"))) == [("ort.numpy-abi", 3)]


@pytest.mark.parametrize(
    ("query", "flags"),
    [
        ("", []),
        ("require=cuda", ["--require", "cuda"]),
        ("require=dlpack,avx2", ["--require", "dlpack,avx2"]),
        ("require=azure", ["--require", "azure"]),
        ("install=onnxruntime==1.22.1", ["--install", "onnxruntime==1.22.1"]),
        ("install=onnxruntime==1.22.1&strict", ["--install", "onnxruntime==1.22.1", "--strict"]),
        ("ignore=ort.numpy-abi", ["--ignore", "ort.numpy-abi"]),
        ("build=--build_wheel&ort-version=1.31.1", ["--build=--build_wheel", "--ort-version", "1.31.1"]),
    ],
)
def test_the_fleet_the_list_the_device_and_the_command_line_agree(ortvet, hub, devices, query, flags):
    statuses = []
    for summary in hub.items("devices" + (query and "?" + query)):
        (ortvet.cwd / "s.json").write_text(json.dumps(named(SNAPSHOTS[summary["name"]], summary["name"])))
        local = ortvet.check("--snapshot", "s.json", *flags)
        report = devices[summary["name"]].get("report" + (query and "?" + query))
        for part in ("status", "findings", "plan"):
            assert report[part] == local[part]
        assert (summary["status"], set(summary["causes"])) == (local["status"], set(ids(local)))
        assert report["host"]["hostname"] == summary["name"]
        statuses.append(local["status"])
    assert counts(hub, query) == {status: statuses.count(status) for status in statuses}
    assert len(statuses) == len(devices)


def test_devices_that_differ_only_in_free_disk_get_their_own_answers(hub):
    roomy, full = healthy(), healthy()
    for disk in full["readings"]["disks"]:
        disk["free_bytes"] = 1000
    hub.add("a roomy", roomy)
    device = hub.add("full", full)
    goal = "build=--build_wheel&ort-version=1.31.1"
    assert "build.out-of-disk" in ids(device.get(f"report?{goal}"))
    assert hub.names(f"{goal}&cause=build.out-of-disk") == ["full"]


@pytest.mark.usefixtures("devices")
def test_the_gate(hub):
    hub.add("only enrolled", labels={"kind": "npu"})
    for query, status in {
        "require=cpu": 412,
        "label=kind=new": 200,
        "label=kind=new&require=cuda": 412,
        "label=kind=npu": 503,
        "label=kind=nwe": 503,
        "at-least=4": 200,
        "at-least=5": 503,
        "at-least=6": 412,
        "at-least=8": 412,
        "at-least=57%25": 200,
        "at-least=58%25": 503,
        "at-least=100%25": 412,
        "at-least=1&require=qnn": 200,
    }.items():
        assert hub.get(f"fleet/gate?{query}").status == status, query
    assert hub.post("fleet/gate?label=kind=old", model(ir=9)).status == 200
    assert hub.post("fleet/gate?label=kind=old", model(ir=10)).status == 412


@pytest.mark.usefixtures("devices")
def test_a_typo_is_a_400(hub):
    goals = ["requier=cuda", "require=cdua", "require=", "ignore=nothing", "strict=maybe", "profile=nothing"]
    goals += ["install=%3D%3D", "label=kind", "label=", "lable=kind=new", "format=xml", "environment="]
    bars = [f"at-least={bar}" for bar in ("", "most", "-1", "101%25", "1.5", "1&at-least=2")]
    lists = ["status=fine", "cause=ort.numpy", "limit=0", "limit=1001", "revoked=maybe", "provider=cdua"]
    for route, queries in {"fleet": goals, "fleet/gate": goals + bars, "devices": goals + lists}.items():
        assert [query for query in queries if hub.get(f"{route}?{query}").status != 400] == [], route
    assert "require" in problem(hub.get("fleet/gate?requier=cuda"), 400)
    assert hub.get("fleet/gate?label=kind=new&environment=nothing").status != 200
    assert hub.post("fleet/gate?label=kind=new", b"").status == 412


def test_a_provider_that_only_some_device_names_is_no_typo(hub):
    hub.add("plain", healthy())
    problem(hub.get("fleet?require=NovelExecutionProvider"), 400)
    hub.add("novel", with_provider("NovelExecutionProvider"))
    assert counts(hub, "require=NovelExecutionProvider") == {"ok": 1, "error": 1}


def test_the_first_configured_environment_counts_and_else_any(hub):
    for name, chosen in (("configured", True), ("discovered", False)):
        snapshot = numpy_clash()
        working = copy.deepcopy(environment(old_runtime())) | {"id": "other", "path": "/other/bin/python"}
        snapshot["facts"]["environments"].append(working)
        for one in snapshot["facts"]["environments"]:
            one["chosen"] = chosen
        device = hub.add(name, snapshot)
        assert hub.get(f"{device.route}/gate").status == (412 if chosen else 200)
    assert hub.names("status=error") == ["configured"]
    assert (counts(hub, "environment=any"), counts(hub, "environment=all")) == ({"ok": 2}, {"error": 2})


def test_a_silent_device_is_unknown_and_never_fine(hub):
    hub.add("steady", healthy())
    device = hub.add("quiet", healthy(), interval=1)
    eventually(lambda: counts(hub) == {"ok": 1, "unknown": 1})
    hub.restart()
    assert causes(answer(hub.get("fleet"))) == [("device.silent", 1)]
    assert hub.names("cause=device.silent") == hub.names("status=unknown") == ["quiet"]
    assert (device.get()["silent"], ids(device.get("report"))) == (True, ["device.silent"])
    for gate in ("fleet/gate", f"{device.route}/gate"):
        assert (hub.get(gate).status, hub.get(f"{gate}?ignore=device.silent").status) == (503, 503)
    answer(device.beat(interval=3600))
    assert counts(hub) == {"ok": 2}


def test_the_hubs_knowledge_decides_with_no_word_from_the_devices(ortvet, launch, hub):
    hub.add("a", old_runtime())
    assert counts(hub, "install=numpy==2.2.6") == {"error": 1}
    assert hub.stop() == 0
    table = (ROOT / "config/knowledge/releases.toml").read_text()
    (ortvet.cwd / "releases.toml").write_text(table.replace('=1.19"', '=1.17"').replace('"<1.19"', '"<1.17"'))
    assert counts(launch(Hub, "--knowledge", ortvet.cwd), "install=numpy==2.2.6") == {"ok": 1}


@pytest.mark.usefixtures("devices")
def test_formats(hub):
    for form in ("text", "markdown"):
        text = hub.get(f"fleet?format={form}").text
        assert ("ort.numpy-abi" in text, "numpy==1.26.4" in text) == (True, True), text
    assert hub.get("fleet", Accept="text/plain").text.startswith("ERROR ")
    failed = hub.get("fleet/gate?format=junit")
    cases = ElementTree.fromstring(failed.text).findall(".//testcase[failure]")
    assert (failed.status, [case.get("name") for case in cases]) == (412, ["verdict", "ort.numpy-abi"])
    passed = hub.get("fleet/gate?format=junit&label=kind=new")
    assert (passed.status, ElementTree.fromstring(passed.text).findall(".//failure")) == (200, [])


@pytest.mark.usefixtures("devices")
def test_metrics_count_devices_and_name_none(hub):
    text = hub.request("GET", "/metrics", headers=bearer(hub.tokens["reader"])).text
    assert 'ortvet_fleet_devices{status="error"} 2\n' in text
    assert [device for device in hub.items("devices") if device["id"] in text] == []


def test_csv_holds_every_row_and_no_formula(hub):
    names = ["=1+1", "+1+1", "-1+1", "@SUM(A1)", 'a,"b"', "é"] + [f"plain{number}" for number in range(50)]
    snapshot = healthy()
    snapshot["facts"]["system"]["distribution"] = "=2+2\nsecond line"
    snapshot["facts"]["cpu"]["architecture"] = "\t=3+3"
    enrolled = {hub.add(name, snapshot, labels={"@note": "+4"}).id: name for name in names}
    reply = hub.get("devices?format=csv")
    rows = list(csv.DictReader(io.StringIO(reply.text.removeprefix("\ufeff"), newline="")))
    assert reply.headers["Content-Type"].startswith("text/csv")
    assert {row["id"]: row["name"].removeprefix("'") for row in rows} == enrolled
    assert [cell for row in rows for cell in row.values() if cell.lstrip().startswith(tuple("=+-@"))] == []
    assert len(hub.get("devices?format=csv&q=plain4").text.splitlines()) < len(reply.text.splitlines())


def test_a_devices_text_stays_text_in_every_format(hub):
    text = "<b>]]>&\x1b[2J\n# heading"
    snapshot = healthy()
    environment(snapshot)["runtime"]["import"]["failure"] = {
        "kind": "exception",
        "type": "E",
        "message": text,
    }
    snapshot["facts"]["system"]["distribution"] = text
    hub.add("<b>name</b>", snapshot, labels={"note": "<b>"})
    assert ElementTree.fromstring(hub.get("fleet?format=junit").text).findall(".//b") == []
    assert "\x1b" not in hub.get("fleet?format=text").text
    outside_code = re.sub(r"(`+).*?\1", "", hub.get("fleet?format=markdown").text, flags=re.S)
    assert re.findall(r"(?<!\\)<b>|\n# heading|\x1b", outside_code) == []


def test_a_groups_plan_holds_no_text_from_a_device(hub):
    mark = "fromdevice"

    def marked(snapshot):
        snapshot = json.loads(json.dumps(snapshot).replace("/srv/app", f"/srv/{mark}"))
        python = environment(snapshot)
        python["python"]["uv"] = f"/{mark}/uv"
        python["context"] |= {"user": mark, "cwd": f"/{mark}", "env": {"LD_LIBRARY_PATH": f"/{mark}"}}
        python["packages"].append(
            package(snapshot, "pip") | {"name": mark, "requirements": [f"{mark}-needs>=1", "numpy>=1.20"]}
        )
        package(snapshot, "numpy")["version"] += f"+{mark}"
        return snapshot

    without_pip, rival, shadowed, damaged = (marked(one) for one in (numpy_clash(), *map(healthy, range(3))))
    environment(without_pip)["packages"].remove(package(without_pip, "pip"))
    environment(rival)["packages"].append(package(rival, "onnxruntime") | {"name": f"onnxruntime-{mark}"})
    environment(shadowed)["runtime"] = {"import": {"origin": f"/{mark}/onnxruntime.py"}}
    package(damaged, "onnxruntime")["version"] += f"+{mark}"
    package(damaged, "onnxruntime")["damage"] = {"missing": [f"{mark}.so"]}
    for snapshot in (marked(numpy_clash()), marked(healthy()), without_pip, rival, shadowed, damaged):
        hub.add(mark, snapshot)
    for goal, advice in [
        ("require=cpu", "pip install"),
        ("install=onnxruntime==1.22.1", "pip install"),
        ("require=training", "pip install"),
        # These devices have no GPU, so the step is manual and has no commands.
        ("require=cuda", "Install onnxruntime-gpu"),
    ]:
        plans = [cause["plans"] for cause in answer(hub.get(f"fleet?{goal}"))["causes"]]
        assert advice in json.dumps(plans), goal
        assert mark not in json.dumps(plans), goal


def test_a_devices_own_pages(hub):
    device = hub.add("a", old_runtime())
    problem(hub.get(f"{device.route}/diff"), 404)
    answer(device.send(numpy_clash()))
    assert (hub.get(f"{device.route}/gate").status, device.get("report?snapshot=1")["status"]) == (412, "ok")
    assert [effect["text"] for effect in device.get("diff")["effects"]] == [
        "numpy 1.26.4 to 2.2.6; ort.numpy-abi appeared"
    ]
    explained = answer(hub.post(f"{device.route}/explain", "AttributeError: _ARRAY_API not found"))
    assert [(one["id"], one["confirmation"]) for one in explained["findings"]] == [
        ("ort.numpy-abi", "confirmed")
    ]
    assert "/srv/app/.venv/bin/python" in hub.get(f"{device.route}/report?format=text").text
    problem(hub.post(f"{device.route}/scans"), 404)
    problem(hub.get("devices/0123456789abcdef/gate"), 404)


def test_a_regression_counts_all_its_devices_though_each_is_set_up_differently(hub):
    for number in range(250):
        answer(hub.add("a", old_runtime(number)).send(numpy_clash(number)))
    assert [regression["devices"] for regression in hub.items("regressions")] == [250]
