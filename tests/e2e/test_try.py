"""`ortvet try` with a real runtime that has two providers, on constructed models."""

import os
import pty
import shutil
import signal
import struct
import subprocess
import zipfile
from pathlib import Path

import pytest

from support import trial_models as models
from support.daemon import eventually
from support.environments import site_packages
from support.models import field, model
from support.program import FIXTURES, ids
from support.trial_models import INT64, npy, tensor

# A constructed fault: on OpenVINO, each model but ortvet's own gives wrong numbers, or crashes.
FAULTY_PROVIDER = """
import os, onnxruntime
real_run = onnxruntime.InferenceSession.run
def run(session, *arguments):
    outputs = real_run(session, *arguments)
    name = os.path.basename(session._model_path or "")
    if "OpenVINOExecutionProvider" not in session.get_providers() or not name:
        return outputs
    if name == "crash.onnx":
        os.abort()
    return [one * {"wrong.onnx": 1.01, "nan.onnx": float("nan")}[name] for one in outputs]
onnxruntime.InferenceSession.run = run
"""


def save(ortvet, **contents):
    for name, content in contents.items():
        (ortvet.cwd / f"{name}.onnx").write_bytes(content)
    return [f"{name}.onnx" for name in contents]


def trials(report):
    return {
        (one["model"].removesuffix(".onnx"), one["provider"].removesuffix("ExecutionProvider")): one
        for one in report["trials"]
    }


def findings(report):
    return [(one["severity"], one["id"], one["title"]) for one in report["findings"]]


@pytest.fixture
def library(openvino_python):
    return ["--library", site_packages(openvino_python) / "onnxruntime/capi"]


@pytest.fixture(params=["python", "library"])
def where(request, openvino_python, library):
    return ["--python", openvino_python] if request.param == "python" else library


def try_on(ortvet, where, *arguments, **options):
    """Leaves out what a CPU limit on the test's own machine adds."""
    more = ["--runs", "3", "--ignore", "cpu.threads-exceed-limit"]
    report = ortvet.report("try", *more, *arguments, *where, **options)
    return report | {"trials": [one for one in report["trials"] if one["threads"] is None]}


def test_each_provider_runs_and_is_measured(ortvet, where):
    save(ortvet, lookup=models.LOOKUP, det=models.DET_AT_THE_END, random=models.RANDOM)
    report = try_on(ortvet, where, ".", "--dim", "sequence=7")
    assert (report["status"], ids(report)) == ("ok", [])
    all_trials = trials(report)
    assert {one["state"] for one in all_trials.values()} == {"ran"}
    lookup = all_trials["lookup", "OpenVINO"]
    assert (lookup["device"], lookup["outputs"], lookup["max_abs_diff"], lookup["runs"]) == (
        "CPU",
        "same",
        0,
        3,
    )
    assert 0 < lookup["latency_ms"]["p50"] <= lookup["latency_ms"]["p95"]
    assert min(lookup["load_ms"], lookup["first_run_ms"]) > 0
    assert min(one["peak_memory_bytes"] for one in all_trials.values()) > 10 * 2**20
    det = all_trials["det", "OpenVINO"]
    assert (det["nodes"]["on_provider"], det["nodes"]["total"], det["fallback_ops"]) == (2, 3, ["Det"])
    assert all_trials["random", "OpenVINO"]["outputs"] == "random"
    (chosen,) = (one for one in report["tried_models"] if one["model"] == "lookup.onnx")
    assert chosen["dimensions"] == {"batch": 1, "sequence": 7}
    assert [(one["shape"], one["lowest"], one["highest"]) for one in chosen["inputs"]] == [
        ([1, 7], 1, 3),
        ([1], 1, 1),
    ]
    assert chosen["best_provider"] in ("CPUExecutionProvider", "OpenVINOExecutionProvider")


def test_text_and_ort_files_run_too(ortvet, where):
    shutil.copy(FIXTURES / "lookup.ort", ortvet.cwd)
    (ortvet.cwd / "x.npy").write_bytes(npy("<U2", [2], "añb\0".encode("utf-32-le")))
    names = save(ortvet, text=models.TEXT)
    report = try_on(ortvet, where, "lookup.ort", *names, "--require", "cpu", "--inputs", "x=x.npy")
    assert (report["status"], [one["state"] for one in report["trials"]]) == ("ok", ["ran", "ran"])
    assert report["tried_models"][0]["inputs"][0]["highest"] == 3
    assert [one["ort_format_version"] for one in report["models"]] == [6, None]


def test_a_required_provider_must_take_nodes(ortvet, library):
    names = save(ortvet, some=models.DET_AT_THE_END, none=models.ONLY_DET)
    report = try_on(ortvet, library, *names, "--require", "openvino", "--ignore", "model.slower-than-cpu")
    assert findings(report) == [
        ("error", "model.cpu-fallback", "OpenVINO takes no node of none.onnx, so all of it runs on the CPU"),
        ("warning", "model.cpu-fallback", "OpenVINO leaves 1 node of some.onnx to the CPU"),
    ]


def test_a_wrong_or_crashing_provider_is_caught(ortvet, openvino_python):
    (ortvet.home / "sitecustomize.py").write_text(FAULTY_PROVIDER)
    names = save(ortvet, wrong=models.RELU, nan=models.RELU, crash=models.RELU)
    where = ["--python", openvino_python, "--require", "openvino"]
    report = try_on(ortvet, where, *names, env={"PYTHONPATH": ortvet.home})
    assert findings(report) == [
        ("error", "model.outputs-differ", "wrong.onnx gives other numbers on OpenVINO than on the CPU"),
        ("error", "model.outputs-differ", "nan.onnx gives NaN on OpenVINO, and not on the CPU"),
        ("error", "model.provider-failed", "crash.onnx crashes when it runs on OpenVINO"),
    ]
    assert [one["stage"] for one in report["trials"]] == [None, "output", None, "output", None, "run"]
    assert {one["best_provider"] for one in report["tried_models"]} == {"CPUExecutionProvider"}


def test_an_option_reaches_the_provider(ortvet, where):
    names = save(ortvet, relu=models.RELU)
    report = try_on(ortvet, where, *names, "--option", "openvino:device_type=NPU")
    failed = trials(report)["relu", "OpenVINO"]
    assert (report["status"], failed["stage"], failed["device"]) == ("warning", "load", "NPU")
    assert "Device NPU is not available" in failed["reason"]


def test_a_wrong_guess_is_unknown_and_real_inputs_decide(ortvet, library):
    names = save(ortvet, m=models.HIDDEN_SIZE)
    report = try_on(ortvet, library, *names)
    assert (report["status"], ids(report)) == ("unknown", ["model.not-judged"])
    assert "--inputs" in report["findings"][0]["fixes"][0]["summary"]
    assert try_on(ortvet, library, *names, "--shape", "x=1x77", "--require", "cpu")["status"] == "ok"

    (ortvet.cwd / "wrong.npy").write_bytes(npy("<f4", [1, 2], bytes(8)))
    report = try_on(ortvet, library, *names, "--inputs", "wrong.npy")
    assert (report["status"], ids(report)) == ("error", ["model.provider-failed"])
    assert (report["trials"][0]["op"], report["trials"][0]["node"]) == ("Reshape", "the Reshape")


def write_npz(path, compression=zipfile.ZIP_STORED, **arrays):
    with zipfile.ZipFile(path, "w", compression) as file:
        for name, content in arrays.items():
            file.writestr(f"{name}.npy", content)


# The id 7 is not in the table, so the runtime's error shows that the values arrived.
IDS = (0, 1, 7, 2)
SCALE = npy("<f8", [1], struct.pack("<d", 0.5))
AS_SAVED = {
    "savez": lambda path: write_npz(
        path, input_ids=npy("<i8", [2, 2], struct.pack("<4q", *IDS)), scale=SCALE
    ),
    "compressed, by position, int32": lambda path: write_npz(
        path, zipfile.ZIP_DEFLATED, arr_0=npy("<i4", [2, 2], struct.pack("<4i", *IDS)), arr_1=SCALE
    ),
    "big-endian floats, and an extra array": lambda path: write_npz(
        path, input_ids=npy(">f8", [2, 2], struct.pack(">4d", *IDS)), scale=SCALE, token_type_ids=SCALE
    ),
}


@pytest.mark.parametrize("write", AS_SAVED.values(), ids=AS_SAVED)
def test_inputs_come_as_numpy_saves_them(ortvet, library, write):
    write(ortvet.cwd / "in.npz")
    report = try_on(ortvet, library, *save(ortvet, m=models.LOOKUP), "--inputs", "in.npz", "--require", "cpu")
    assert (report["status"], "idx=7" in report["trials"][0]["reason"]) == ("error", True)


def test_inputs_come_as_onnx_test_data(ortvet, library):
    (ortvet.cwd / "test_data_set_0").mkdir()
    (ortvet.cwd / "test_data_set_0/input_0.pb").write_bytes(tensor("", [2, 2], IDS, INT64))
    (ortvet.cwd / "test_data_set_0/input_1.pb").write_bytes(tensor("scale", [1], [2]))
    (ortvet.cwd / "test_data_set_0/output_0.pb").write_bytes(b"not read")
    report = try_on(ortvet, library, *save(ortvet, m=models.LOOKUP), "--inputs", ".", "--require", "cpu")
    assert "idx=7" in report["trials"][0]["reason"]


def test_a_transposed_array_keeps_its_order(ortvet, library):
    # The model reads row 0, column 1. Only there is the logarithm not NaN.
    pick = models.simple(
        [models.node("GatherND", ["x", "place"], ["a"]), models.node("Log", ["a"], ["y"])],
        [models.value("x", [2, 3])],
        [tensor("place", [1, 2], [0, 1], INT64)],
    )
    (ortvet.cwd / "x.npy").write_bytes(npy("<f4", [2, 3], struct.pack("<6f", -1, -1, 1, -1, -1, -1), True))
    names = save(ortvet, pick=pick, log=models.LOG)
    report = try_on(ortvet, library, *names, "--inputs", "x.npy", "--require", "cpu")
    assert [one["has_nan"] for one in report["trials"]] == [False, True]
    assert ids(report) == ["model.outputs-nan"]


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ([], "name a model"),
        (["gone.onnx"], "gone.onnx"),
        (["-"], "cannot be a pipe"),
        (["empty"], "no .onnx or .ort file"),
        (["m.onnx", "--dim", "sequense=3"], "did you mean 'sequence'"),
        (["m.onnx", "--dim", "batch=-1"], "a name and a size"),
        (["m.onnx", "--shape", "scale=2"], "the model takes [1]"),
        (["m.onnx", "--shape", "input_ids=99999x99999"], "larger than 1 GiB"),
        (["m.onnx", "--shape", "ids=1x2"], "the names are input_ids and scale"),
        (["m.onnx", "--inputs", "input_ids=half.npy"], "it holds 0.5, and the model takes int64"),
        (["m.onnx", "--inputs", "half.npy"], "there is no input 'half'"),
        (["m.onnx", "--inputs", "short.npy"], "cut short"),
        (["m.onnx", "--inputs", "short.npz"], "cut short"),
        (["m.onnx", "--inputs", "pickled.npy"], "pickled"),
        (["m.onnx", "--inputs", "m.onnx"], "not a file of numpy.save"),
        (["m.onnx", "--option", "device_type=GPU"], "PROVIDER:KEY=VALUE"),
        (["m.onnx", "--option", "cudda:a=b"], "did you mean 'cuda'"),
        (["m.onnx", "--tolerance", "-1"], "not negative"),
        (["m.onnx", "--runs", "0"], "from 1 to 10000"),
        (["m.onnx", "--snapshot", "s.json"], "has no flag --snapshot"),
    ],
)
def test_a_wrong_call_is_refused_before_anything_runs(ortvet, arguments, words):
    save(ortvet, m=models.LOOKUP)
    half = npy("<f4", [1, 1], struct.pack("<f", 0.5))
    write_npz(ortvet.cwd / "whole.npz", scale=SCALE)
    (ortvet.cwd / "empty").mkdir()
    (ortvet.cwd / "half.npy").write_bytes(half)
    (ortvet.cwd / "short.npy").write_bytes(half[:-1])
    (ortvet.cwd / "short.npz").write_bytes((ortvet.cwd / "whole.npz").read_bytes()[:-30])
    (ortvet.cwd / "pickled.npy").write_bytes(npy("|O", [], b"\x80"))
    assert words in ortvet.refusal("try", *arguments)


def test_the_files_explain_a_model_that_does_not_load(ortvet, library):
    names = save(ortvet, new=model(ir=99), page=b"<html>")
    report = try_on(ortvet, library, *names)
    assert sorted(ids(report)) == ["model.corrupt", "model.ir-too-new"]


def test_an_unused_import_is_cut_from_a_copy_that_loads(ortvet, library):
    def imports(domain, version):
        return field(8, field(1, domain) + field(2, version))

    content = imports("ai.onnx.ml", 99) + model(ir=40) + imports("ai.onnx.training", 1) + field(6, "a note")
    (ortvet.cwd / "my model.onnx").write_bytes(content)
    finding = ortvet.check(*library, "--model", "my model.onnx")["findings"][0]
    (command,) = next(fix["commands"] for fix in finding["fixes"] if fix["commands"])
    subprocess.run(["sh", "-c", command], check=True, **ortvet.options())
    assert try_on(ortvet, library, "my model.ir13.onnx", "--require", "cpu")["status"] == "ok"


def processes_with(variable):
    def has_it(path):
        try:
            return variable.encode() in path.read_bytes()
        except OSError:
            return False

    return [path for path in Path("/proc").glob("[0-9]*/environ") if has_it(path)]


@pytest.mark.parametrize(
    ("content", "limit", "words"),
    [
        (models.HUNGRY, ["--trial-memory", "400"], "used more than 400 MiB"),
        (models.ENDLESS, ["--trial-timeout", "2"], "did not finish within 2 s"),
    ],
    ids=["memory", "time"],
)
def test_a_limit_stops_the_model_and_nothing_is_left(ortvet, library, content, limit, words):
    scratch = ortvet.home / "tmp"
    scratch.mkdir()
    report = try_on(
        ortvet, library, *save(ortvet, m=content), *limit, "--require", "cpu", env={"TMPDIR": scratch}
    )
    assert (report["status"], ids(report)) == ("unknown", ["model.exceeds-limit"])
    assert words in report["summary"]
    assert (processes_with(f"TMPDIR={scratch}"), os.listdir(scratch)) == ([], [])


def test_a_terminal_shows_progress_and_ctrl_c_leaves_nothing(ortvet, library):
    scratch = ortvet.home / "tmp"
    scratch.mkdir()
    screen, terminal = pty.openpty()
    command = [*ortvet.command, "try", *save(ortvet, m=models.ENDLESS), *library, "--trial-timeout", "40"]
    # A shell starts its background jobs with SIGINT ignored.
    command = ["env", "--default-signal=INT", *command]
    with subprocess.Popen(command, stderr=terminal, **ortvet.options({"TMPDIR": scratch})) as process:
        os.close(terminal)
        eventually(lambda: b"CPU runs m.onnx" in os.read(screen, 4096))
        process.send_signal(signal.SIGINT)
        assert process.wait(30) == -signal.SIGINT
    os.close(screen)
    assert (processes_with(f"TMPDIR={scratch}"), os.listdir(scratch)) == ([], [])


@pytest.mark.skipif(len(os.sched_getaffinity(0)) < 2, reason="one core")
def test_under_an_affinity_mask_fewer_threads_are_measured(ortvet, library):
    ortvet.command.insert(0, "taskset")
    ortvet.command[1:1] = ["-c", str(min(os.sched_getaffinity(0)))]
    report = ortvet.report("try", *save(ortvet, m=models.RELU), *library, "--require", "cpu", "--runs", "3")
    if report["host"]["cpu"]["physical_cores"] < 2:
        pytest.skip("one physical core")
    assert [one["threads"] for one in report["trials"]] == [None, 1]
    (note,) = report["findings"]
    assert (note["id"], "with 1 thread, m.onnx takes" in note["title"]) == ("cpu.threads-exceed-limit", True)


def test_check_never_runs_a_model_and_prints_the_line_that_does(ortvet, library):
    names = save(ortvet, endless=models.ENDLESS, relu=models.RELU)
    (ortvet.home / "settings.toml").write_text(f'[profile.p]\ntry = true\nmodel = "{ortvet.cwd}"\n')
    report = ortvet.check(*library, "--config", ortvet.home / "settings.toml", "--profile", "p")
    assert (report["status"], report["trials"], len(report["models"])) == ("ok", [], 2)
    report = ortvet.check(*library, "--model", *names, "--require", "openvino", "--strict")
    assert (report["status"], report["summary"].endswith("what 2 models need on the CPU.")) == ("ok", True)
    (command,) = report["findings"][0]["fixes"][0]["commands"]
    assert command.startswith("ortvet try endless.onnx relu.onnx --library ")
    assert command.endswith(" --require openvino")
