"""Answers that lead an operator to the goal. The devices are simulated, and their snapshots constructed."""

import pytest

from fleet.answers import causes, commands, counts, problem
from fleet.constructed import environment, healthy, numpy_clash, old_runtime, package, with_openvino
from support import models
from support.hub import answer

PIP = '"$PYTHON" -m pip install '


def test_a_plan_covers_the_fault_that_another_hides(hub):
    hub.add("one", numpy_clash())
    fleet = answer(hub.post("fleet", models.model(ir=10)))
    assert sorted(causes(fleet)) == [("model.ir-too-new", 1), ("ort.numpy-abi", 1)]
    assert [commands(cause) for cause in fleet["causes"]] == [[PIP + "onnxruntime==1.19.2"]] * 2


def test_an_upgrade_keeps_each_distribution(hub):
    for number in range(2):
        hub.add(f"cpu-{number}", old_runtime(number))
    hub.add("intel", with_openvino())
    assert (
        "ask with upgrade=1.24.1 instead" in answer(hub.get("fleet?install=onnxruntime==1.24.1"))["summary"]
    )
    fleet = answer(hub.get("fleet?upgrade=1.24.1"))
    assert (
        fleet["counts"]["error"],
        [(plan["devices"], plan["steps"][0]["commands"]) for plan in fleet["upgrades"]],
    ) == (
        0,
        [(2, [PIP + "onnxruntime==1.24.1"]), (1, [PIP + "onnxruntime-openvino==1.24.1 onnx==1.20.1"])],
    )
    # The tables know no such release with OpenVINO.
    assert hub.names("upgrade=1.32&status=ok") == ["cpu-0", "cpu-1"]
    assert "onnxruntime-openvino==1.24.1" in hub.get("fleet?upgrade=latest&format=text").text
    assert "must be a release" in problem(hub.get("fleet?upgrade=1.24;x"), 400)


@pytest.mark.parametrize(
    ("query", "body", "status", "cause", "text"),
    [
        ("", b"some text\n", "error", "model.corrupt", "model.onnx is"),
        ("install=onnxrutnime", None, "unknown", "install.not-judged", "typo for onnxruntime"),
    ],
)
def test_a_bad_question_is_no_fault_of_the_devices(hub, query, body, status, cause, text):
    hub.add("one", healthy())
    hub.add("two", numpy_clash())
    ask = hub.get if body is None else lambda route: hub.post(route, body)
    fleet = answer(ask(f"fleet?{query}"))
    assert (fleet["status"], causes(fleet), sum(fleet["counts"].values())) == (status, [(cause, 0)], 0)
    assert ask(f"fleet?{query}&format=text").text.count(text) == 1
    assert ask(f"fleet/gate?{query}").status == {"error": 412, "unknown": 503}[status]
    assert [(one["status"], one["causes"]) for one in answer(ask(f"devices?{query}"))["items"]] == [
        ("unknown", [cause])
    ] * 2


def test_counts_and_causes_agree_on_what_is_unknown(hub):
    hub.add("one", healthy())
    hub.add("two", numpy_clash())
    fleet = answer(hub.get("fleet?install=./a-directory&install=onnx==1.16.2"))
    unknown = sum(cause["devices"] for cause in fleet["causes"] if cause["status"] == "unknown")
    assert (fleet["counts"]["error"], fleet["counts"]["unknown"]) == (1, unknown)


def test_a_history_judges_what_the_verdict_does(hub):
    before, after = healthy(), healthy()
    environment(after).update(runtime=None, onnx=None, packages=[package(after, "numpy")])
    for snapshot in (before, after):
        environment(snapshot)["chosen"] = False
    device = hub.add("one", before)
    answer(device.send(after))
    assert (
        [entry["status"] for entry in device.get("snapshots")["items"]]
        == [device.get()["status"], "ok"]
        == ["error", "ok"]
    )
    diff = device.get("diff")
    assert (diff["from"]["status"], diff["to"]["status"], diff["effects"][0]["id"]) == (
        "ok",
        "error",
        "ort.not-installed",
    )


def test_a_unique_name_is_as_good_as_an_id(hub):
    first, _ = hub.add("a twin", healthy()), hub.add("a twin", numpy_clash())
    assert first.id in problem(hub.get("devices/a%20twin/report"), 409)
    answer(hub.as_admin("DELETE", first.route))
    assert hub.get("devices/a%20twin/gate").status == 412
    assert "id or name" in problem(hub.get("devices/nobody"), 404)
    assert len(hub.names("all=true")) == 2


def test_devices_that_differ_share_a_verdict_only_if_the_difference_does_not_matter(hub):
    for number, (name, requirement) in enumerate(
        [("a", "numpy"), ("b", "numpy>=1.26"), ("c", "tokenizers<0.10")]
    ):
        snapshot = old_runtime(number)
        environment(snapshot)["packages"].append(
            package(snapshot, "numpy") | {"name": "app", "requirements": [requirement]}
        )
        hub.add(name, snapshot, labels={"site": "lab" + "10"[: number + 1]})
    assert (counts(hub), answer(hub.get("fleet"))["configurations"]) == ({"ok": 3}, 3)
    assert hub.names("install=numpy==1.25.2&cause=install.dependency-conflict") == ["b"]
    assert hub.names("install=fastembed&cause=install.dependency-conflict") == ["c"]
    assert hub.names("q=site=lab1") == ["a"]
    assert hub.items("labels?limit=1") == [
        {"value": "site=lab1", "devices": 1},
        {"value": "site=lab10", "devices": 2},
    ]
