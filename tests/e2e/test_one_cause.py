"""One cause is one finding with one plan, and the text says what was asked. The snapshots are constructed."""

import json

import pytest

from golden.model_files import MODELS
from golden.snapshots import snapshot_of
from support.models import graph, model, node
from support.program import ids

FOUNDING_CASE = [
    *("--platform", "win_arm64", "--python-version", "3.10"),
    *("--require", "qnn", "--install", "onnxruntime-qnn onnx"),
]
INT8 = 3


@pytest.fixture
def on(ortvet):
    """The flags that make ortvet judge a snapshot."""

    def flags(description, **patch):
        (ortvet.cwd / "snapshot.json").write_text(json.dumps(snapshot_of(description, patch)))
        return ["--snapshot", "snapshot.json"]

    return flags


def test_a_python_without_wheels_is_one_finding_with_one_plan(ortvet):
    report = ortvet.check(*FOUNDING_CASE)
    assert [finding["id"] for finding in report["findings"]] == ["install.no-wheel"]
    (step,) = report["plan"]
    text = ortvet.run("check", *FOUNDING_CASE).stdout
    assert len(text.splitlines()) <= 35
    assert [text.count(command) for command in step["commands"]] == [1, 1]
    assert "Python 3.10 on win_arm64 has no wheels for" in text.splitlines()[0]
    assert "not installed" not in text
    assert "3.20" not in text


def test_verbose_gives_the_commands_of_every_alternative(ortvet):
    fixes = ortvet.check(*FOUNDING_CASE)["findings"][0]["fixes"]
    commands = [command for fix in fixes[1:] for command in fix["commands"]]
    short, verbose = (ortvet.run("check", *FOUNDING_CASE, *flag).stdout for flag in ([], ["--verbose"]))
    assert commands
    assert all(command in verbose and command not in short for command in commands)
    assert "--verbose" in short
    assert "--verbose" not in verbose


def test_a_plan_for_several_findings_gives_each_command_once(ortvet, on):
    flags = on("numpy-2-and-a-new-onnx-at-once")
    flags += ["--require", "dlpack,openvino", "--install", "onnx"]
    report, text = ortvet.check(*flags), ortvet.run("check", *flags).stdout
    commands = [command for step in report["plan"] for command in step["commands"]]
    assert commands
    assert [text.count(command) for command in commands] == [1] * len(commands)


def test_an_ok_leaves_out_what_nobody_asked_about(ortvet, on):
    flags = on("healthy")
    advice = ortvet.check(*flags)["host"]["cpu_advice"][0]
    assert "int8" in advice
    (ortvet.cwd / "float.onnx").write_bytes(MODELS["relu.onnx"])
    (ortvet.cwd / "int8.onnx").write_bytes(model(graph(node("Relu"), data_type=INT8)))

    def text(*more):
        return ortvet.run("check", *flags, *more).stdout

    assert "Azure" not in text()
    assert "Azure unverified" in text("--verbose")
    assert "Azure unverified" in text("--require", "azure")
    assert advice not in text() + text("--model", "float.onnx")
    assert advice in text("--model", "int8.onnx")
    assert advice in text("--verbose")
    flags = on("healthy library")
    assert text().startswith("OK")
    assert "RPATH" not in text()
    assert "RPATH" in text("--verbose")


@pytest.mark.parametrize(
    ("description", "patch", "device", "status", "findings"),
    [
        ("healthy nvidia gpu-wheel", {}, "gpu", "ok", []),
        ("healthy nvidia gpu-wheel", {}, "npu", "error", ["ep.not-in-build"]),
        ("healthy", {}, "gpu", "error", ["ep.no-device"]),
        ("healthy", {}, "npu", "error", ["ep.no-device"]),
        ("healthy nvidia", {}, "gpu", "error", ["ep.not-in-build"]),
        ("healthy nvidia cuda-fails", {}, "gpu", "error", ["ep.init-failed"]),
        ("not-installed nvidia", {}, "gpu", "error", ["ort.not-installed"]),
        ("healthy nvidia gpu-wheel not-run", {}, "gpu", "unknown", ["probe.failed"]),
        # OpenVINO works on the CPU in these three.
        ("openvino-plugin", {}, "gpu", "error", ["ep.no-device"]),
        ("openvino-wheel", {}, "gpu", "error", ["ep.no-device"]),
        (
            "openvino-wheel",
            {"facts": {"devices": {"pci": [{"vendor": "intel", "id": "8086:56a0"}]}}},
            "gpu",
            "unknown",
            ["probe.failed"],
        ),
        ("openvino-plugin", {"proofs": {"OpenVINO": {"device": "NPU"}}}, "npu", "ok", []),
    ],
)
def test_gpu_and_npu_mean_any_provider_that_works_on_one(
    description, patch, device, status, findings, ortvet, on
):
    report = ortvet.check(*on(description, **patch), "--require", device)
    assert (report["status"], ids(report, "error", "warning")) == (status, findings)


def test_the_fix_for_any_gpu_is_the_one_for_the_gpu_that_is_there(ortvet, on):
    flags = on("healthy nvidia")
    any_gpu, cuda = (ortvet.check(*flags, "--require", word)["plan"] for word in ("gpu", "cuda"))
    assert any_gpu == cuda != []


def test_an_install_is_never_ok_for_a_gpu(ortvet, on):
    flags = [*on("healthy nvidia gpu-wheel"), "--require", "gpu", "--install"]
    assert ortvet.check(*flags, "onnxruntime-gpu==1.28.0")["status"] != "ok"
    assert (
        ortvet.check(*flags, "pip uninstall -y onnxruntime-gpu && pip install onnxruntime")["status"]
        == "error"
    )
    assert "name the provider" in ortvet.refusal(
        "check", "--require", "gpu", "--build=--config Release", "--ort-version", "1.26.0"
    )


@pytest.mark.parametrize(
    ("name", "meant"),
    [
        *((name, None) for name in ("numbs", "sympy", "torchx", "onyx", "cupy", "onnxruntime-tools")),
        ("onnxruntme", "onnxruntime"),
        ("onnx-runtime", "onnxruntime"),
        ("nmupy", "numpy"),
        ("onx", "onnx"),
        ("olive", "olive-ai"),
    ],
)
def test_only_a_typo_gets_a_suggestion(name, meant, ortvet, on):
    text = ortvet.run("check", *on("not-installed"), "--install", name).stdout
    assert "[install.not-judged]" in text
    assert f"(did you mean {meant}?)" in text if meant else "did you mean" not in text


@pytest.mark.parametrize("kind", ["no-ensurepip", "no-ensurepip pep-668"])
def test_only_a_debian_is_told_apt_get(kind, ortvet, on):
    assert "apt-get" in ortvet.run("check", *on(f"numpy-2-with-1-16 {kind}")).stdout
    assert "apt-get" not in ortvet.run("check", *on(f"numpy-2-with-1-16 {kind} fedora"), "--verbose").stdout


def test_ignoring_probe_failed_covers_a_model_that_was_not_judged(hub):
    route = hub.add("one", snapshot_of("healthy")).route + "/report"

    def notes(query):
        return ids(hub.post(route + query, MODELS["weights-missing.onnx"]).json, "info")

    assert "model.not-judged" in notes("")
    assert "model.not-judged" not in notes("?ignore=probe.failed") + notes("?ignore=model.not-judged")


def test_a_plugin_is_judged_against_the_runtime_that_it_would_get(ortvet, on):
    report = ortvet.check(*on("not-installed"), "--install", "onnxruntime==1.22.1 onnxruntime-ep-openvino")
    assert (report["status"], ids(report, "error")) == ("error", ["ep.plugin-incompatible"])
    assert report["plan"][0]["commands"]


def test_an_unknown_kind_of_environment_is_unknown(ortvet, on):
    flags = on(
        "healthy", environment={"kind": "ruby", "python": "absent", "runtime": "absent", "packages": []}
    )
    report = ortvet.check(*flags, "--require", "cpu")
    assert (report["status"], ids(report, "error", "warning")) == ("unknown", ["probe.failed"])
    assert (report["environments"][0]["kind"], report["plan"][0]["commands"]) == ("ruby", [])
