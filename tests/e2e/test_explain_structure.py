"""What `ortvet explain` reads from the form of a log. The logs are written here."""

import io
import json
import textwrap

import pytest
from rich.console import Console
from rich.panel import Panel

from support.program import ids

NOTE = "[W:onnxruntime:, graph.cc:1 Clean] Removing initializer 'w'. It is not used by any node.\n"
MISTAKE = "[ONNXRuntimeError] : 2 : INVALID_ARGUMENT : Invalid rank for input: x Got: 3 Expected: 4\n"
NEW_MESSAGE = (
    "Non-zero status code returned while running Conv node. Name:'c' Status Message: "
    "/src/core/providers/{}/kernel.cc:7 Compute the moon is in the wrong phase"
)
WRAPPERS = {
    "python": "onnxruntime.capi.onnxruntime_pybind11_state.Fail: [ONNXRuntimeError] : 1 : FAIL : {}",
    "java": "ai.onnxruntime.OrtException: Error code - ORT_FAIL - message: {}",
    "dotnet": "Microsoft.ML.OnnxRuntime.OnnxRuntimeException: [ErrorCode:Fail] {}",
    "node": "Error: {}\n    at run (/app/node_modules/onnxruntime-node/dist/backend.js:50:92)",
    "rust": "thread 'main' panicked at src/main.rs:6:8:\nError {{ code: GenericFailure, msg: \"{}\" }}",
    "go": "Error running network: {}\ngoroutine 1 [running]:",
}


def explain(ortvet, log):
    return ortvet.explain(log, "--no-probe")


def advice(report):
    return json.dumps([one["fixes"] for one in report["findings"]])


@pytest.mark.parametrize("language", WRAPPERS)
def test_a_new_message_gets_its_provider_and_phase_in_each_language(language, ortvet):
    for directory, name in (("cuda", "CUDA"), ("openvino", "OpenVINO"), ("qnn", "QNN")):
        report = explain(ortvet, WRAPPERS[language].format(NEW_MESSAGE.format(directory)))
        assert (report["log"]["outcome"], report["log"]["setting"]["language"]) == ("family", language)
        assert ids(report) == ["model.provider-failed"]
        assert report["summary"] == f"The {name} provider fails while it runs the model, at a Conv node."
        assert "ortvet try" in advice(report)


@pytest.mark.parametrize(
    ("log", "cause", "meaning"),
    [
        ("CUDA failure 702: ???", "ep.device-lost", "longer than the system allows"),
        ("CUDA error cudaErrorCallRequiresNewerDriver:???", "ep.driver-too-old", "newer driver"),
        ("CUDA failure 715: an illegal instruction was encountered", "model.provider-failed", "GPU refuses"),
        (
            "CUDNN failure 4002: CUDNN_STATUS_INTERNAL_ERROR_DEVICE_ALLOCATION_FAILED",
            "ep.out-of-memory",
            "memory",
        ),
        ("CUBLAS failure 8: CUBLAS_STATUS_ARCH_MISMATCH", "ep.device-unsupported", "this GPU"),
        ("HIP failure 303: ???", "ep.device-unsupported", "could not be loaded"),
        ("QNN graph execute error. Error code: 1007", "ep.device-lost", "connection to the NPU"),
        (
            "[OpenVINO-EP] L0 zeFenceHostSynchronize result: ZE_RESULT_ERROR_DEVICE_LOST",
            "ep.device-lost",
            "hung",
        ),
        ("DmlCommandRecorder.cpp(371) Exception(1) tid(1) 887A0007 ???", "ep.device-lost", "was reset"),
        (
            'FAIL : LoadLibrary failed with error 127 "Procedura nie istnieje" when trying to load '
            '"C:\\a\\onnxruntime_providers_cuda.dll"',
            "ep.library-mismatch",
            "lacks a function",
        ),
        (
            "OSError: [WinError 1114] Rutin inisialisasi gagal: onnxruntime.dll",
            "windows.vc-runtime",
            "started",
        ),
        ("Load model from a.onnx failed:system error number 13", "model.unreadable", "permission"),
    ],
)
def test_an_error_code_is_decoded_whatever_its_text_says(log, cause, meaning, ortvet):
    first = explain(ortvet, log)["findings"][0]
    assert first["id"] == cause
    assert meaning in first["evidence"][0]


@pytest.mark.parametrize(
    ("library", "cause"),
    [
        ("libonnxruntime.so.1", "ort.library-not-found"),
        ("libnvinfer.so.10", "ep.library-missing"),
        ("libgomp.so.1", "system.library-missing"),
    ],
)
def test_each_loader_names_the_missing_library(library, cause, ortvet):
    for form in (
        "error: {}: cannot open shared object file: No such file or directory",
        "error: {}: impossibile aprire il file oggetto condiviso",
        "dyld[1]: error: Library not loaded: @rpath/{}",
        'java.lang.UnsatisfiedLinkError: dlopen failed: library "{}" not found',
    ):
        assert ids(explain(ortvet, "starting onnxruntime\n" + form.format(library))) == [cause], form


FAILURES = [
    "FAIL : builder.cc:10 Build something broke",
    "Killed",
    "run.sh: line 3:  77 Killed   python app.py",
    "KeyError: 'logits'",
    "Segmentation fault (core dumped)",
    "[E:onnxruntime:, new_file.cc:1 New] something new",
    "CUDA failure 12345: new",
]


@pytest.mark.parametrize("failure", FAILURES)
def test_a_failure_beside_a_warning_or_a_mistake_is_never_ok(failure, ortvet):
    assert explain(ortvet, NOTE + failure)["status"] != "ok"
    # Lines of one length look as if a console had wrapped them.
    assert explain(ortvet, NOTE * 3 + failure)["status"] != "ok"
    assert explain(ortvet, NOTE.strip().ljust(100, ".") + "\n" + failure)["status"] != "ok"
    assert explain(ortvet, failure + "\n" + NOTE)["status"] != "ok"
    assert explain(ortvet, MISTAKE + failure)["status"] != "ok"


@pytest.mark.parametrize(
    "failure",
    [
        "Process finished with exit code 3",
        "0 errors\n3 errors",
        "Error: the run gave a warning",
        "Fehler beim Laden",
        "模型加载失败",
        "[W:onnxruntime:, cuda_execution_provider.cc:1 New] something new failed",
        "[W:onnxruntime:, trt.h:1 log] [12:00 WARNING] a note\n"
        "[W:onnxruntime:, trt.h:1 log] [12:00 ERROR] broken",
        "Traceback (most recent call last):",
    ],
)
def test_a_warning_does_not_hide_an_error_in_any_words(failure, ortvet):
    assert explain(ortvet, NOTE + failure)["status"] == "unknown"


def test_a_failure_is_seen_in_the_middle_of_a_long_log_and_on_a_warnings_line(ortvet):
    notes = "".join(NOTE.replace("'w'", f"'{name:x}'") for name in range(10000))
    assert explain(ortvet, notes + "0 errors, exit code 0\n" + notes)["log"]["outcome"] == "harmless"
    assert explain(ortvet, notes + "FAIL : something broke\n" + notes)["status"] == "unknown"
    assert explain(ortvet, NOTE.strip() + " FAIL : something broke")["status"] == "unknown"
    other_errors = "".join(f"error: step {'x' * number}\n" for number in range(300))
    assert explain(ortvet, MISTAKE + other_errors)["status"] == "unknown"


def test_a_warning_after_which_the_run_went_on_does_not_explain_a_later_failure(ortvet):
    warning = "UserWarning: Specified provider 'CUDAExecutionProvider' is not in available provider names.\n"
    assert ids(explain(ortvet, warning + "Protobuf parsing failed.")) == ["model.corrupt", "ep.not-in-build"]
    report = explain(ortvet, warning + MISTAKE)
    assert (ids(report), ids(report, "info")) == (["ep.not-in-build"], ["log.not-environment"])


def test_a_mistake_is_headed_as_one_and_keeps_its_status(ortvet):
    report = explain(ortvet, NOTE + MISTAKE)
    assert (report["status"], report["log"]["outcome"]) == ("ok", "mistake")
    text = ortvet.run("explain", "--no-probe", input=NOTE + MISTAKE).stdout
    assert text.split()[:4] == ["MISTAKE", "The", "program's", "inputs"]
    assert "get_inputs()" in text


SETTINGS = {
    "android": "E AndroidRuntime: java.lang.RuntimeException",
    "dotnet": "   at Microsoft.ML.OnnxRuntime.InferenceSession.Init()",
    "node": "    at load (/app/node_modules/onnxruntime-node/dist/binding.js:9:1)",
    "rust": "thread 'main' panicked at src/main.rs:6:8:",
}


@pytest.mark.parametrize("setting", SETTINGS)
def test_a_fix_names_only_the_settings_own_tools(setting, ortvet):
    foreign = {"pip", "import numpy", "preload_dlls"} | ({"NuGet"} if setting != "dotnet" else set())
    for error in (
        "Unsupported model IR version: 10, max supported IR version: 9",
        "Fatal signal 4 (SIGILL)",
        "libonnxruntime.so: cannot open shared object file",
        "CUDA execution provider is not enabled in this build",
        "libonnxruntime_providers_cuda.so with error: libcudnn.so.9: cannot open shared object",
        "version `GLIBC_2.29' not found (required by libonnxruntime.so)",
    ):
        text = advice(explain(ortvet, f"{error}\n{SETTINGS[setting]}"))
        assert "summary" in text
        assert [word for word in foreign if word in text] == [], error


def test_a_fix_fits_the_provider_and_the_c_library(ortvet):
    log = (
        'LoadLibrary failed with error 126 "" when trying to load "C:\\a\\onnxruntime_providers_openvino.dll"'
    )
    text = advice(explain(ortvet, log))
    assert ("OpenVINO" in text, "CUDA" in text, "LD_LIBRARY_PATH" in text) == (True, False, False)
    log = "DllNotFoundException: Error loading shared library libonnxruntime: No such file or directory"
    report = explain(ortvet, log)
    assert (ids(report), "Debian" in advice(report), "Reference" in advice(report)) == (
        ["system.musl"],
        True,
        False,
    )


def test_tensorrt_can_be_left_out_only_if_cuda_took_over(ortvet):
    missing = "Failed to load library libonnxruntime_providers_{}.so: {}: cannot open shared object\n"
    log = missing.format("tensorrt", "libnvinfer.so.10")
    log += "Falling back to ['CUDAExecutionProvider', 'CPUExecutionProvider'] and retrying.\n"
    report = explain(ortvet, log)
    assert report["summary"] == "TensorRT is not installed, so the run went on with CUDA."
    assert report["plan"][0]["summary"].startswith("Leave TensorRT out")
    report = explain(ortvet, log + missing.format("cuda", "libcublasLt.so.12"))
    assert report["findings"][0]["title"] == "libcublasLt.so.12, part of CUDA 12, is not found"
    assert "went on" not in json.dumps(report)


@pytest.mark.parametrize(
    ("log", "wanted"),
    [
        ("onnxruntime==1.23.2 has no wheels\nhint: You require CPython 3.14", "onnxruntime==1.24.1"),
        (
            "Distribution `onnxruntime==1.20.1` has no source distribution or wheel\n"
            "hint: You're on Linux (`manylinux_2_17_x86_64`), but",
            "onnxruntime==1.16.3",
        ),
        (
            "Distribution `onnxruntime-gpu==1.23.2` has no source distribution or wheel\n"
            "hint: You're on macOS (`macosx_15_0_arm64`), but",
            'pip install onnxruntime"',
        ),
        ("satisfies the requirement onnxruntime>=1.14.1 (from versions: 1.12.0)", "no release after 1.12.0"),
        ("satisfies the requirement onnxruntime-gpu==1.9.0 (from versions: none)", "require onnxruntime in"),
        ("Unable to find installation candidates for onnxruntime (1.23.2)", "3.10, 3.11, 3.12 or 3.13"),
    ],
)
def test_an_install_is_answered_with_what_the_log_shows(log, wanted, ortvet):
    plan = json.dumps(explain(ortvet, log)["plan"])
    assert wanted in plan
    assert "ortvet --install" not in plan


@pytest.mark.parametrize(
    ("lines", "cause"),
    [
        (
            ["app 2.0 depends on onnxruntime==1.20.1", "app 1.0 depends on onnxruntime==1.17.0"],
            "install.no-wheel",
        ),
        (
            ["app 2.0 depends on onnxruntime>=1.20", "other 1.0 depends on onnxruntime>=1.17"],
            "install.no-wheel",
        ),
        (
            ["app 2.0 depends on onnxruntime>=1.20", "other 1.0 depends on onnxruntime<1.17"],
            "install.dependency-conflict",
        ),
    ],
)
def test_pips_conflict_is_one_only_if_two_packages_disagree(lines, cause, ortvet):
    log = "these package versions have conflicting dependencies.\n\nThe conflict is caused by:\n"
    assert ids(explain(ortvet, log + "".join(f"    {line}\n" for line in lines))) == [cause]


def test_a_known_bug_counts_only_for_its_releases(ortvet):
    log = "while running SkipLayerNormalization node. Status Message: Missing Input: LayerNorm.weight\n"
    (finding,) = explain(ortvet, log + "onnxruntime version: 1.20.0")["findings"]
    assert (finding["id"], finding["references"][0].startswith("https://github.com/")) == (
        "ort.known-bug",
        True,
    )
    assert "ort.known-bug" not in ids(explain(ortvet, log + "onnxruntime version: 1.22.0"))


@pytest.mark.parametrize(
    ("log", "setting"),
    [
        (
            'File "C:\\Users\\a\\Temp\\_MEI1234\\onnxruntime\\__init__.py"\nImportError: x',
            {"os": "windows", "language": "python", "packaging": "PyInstaller"},
        ),
        (
            "web-1  | Error loading shared library ld-linux.so (/node_modules/libonnxruntime.so.1.21.0)",
            {
                "os": "linux",
                "libc": "musl",
                "language": "node",
                "in_container": True,
                "runtime_version": "1.21.0",
            },
        ),
        (
            'File "/var/task/lib/python3.12/site-packages/a.py"\n/lib/aarch64-linux-gnu/libm.so.6',
            {
                **{"os": "linux", "architecture": "aarch64", "libc": "glibc", "language": "python"},
                **{"packaging": "Lambda", "python_version": "3.12"},
                "site_packages": "/var/task/lib/python3.12/site-packages",
            },
        ),
        ("something went wrong", {}),
    ],
)
def test_the_setting_has_only_what_the_log_shows(log, setting, ortvet):
    assert {name: value for name, value in explain(ortvet, log)["log"]["setting"].items() if value} == setting


@pytest.mark.parametrize("width", [47, 60, 80, 101])
@pytest.mark.parametrize("prefix", ["", "machine_learning  |         "])
def test_a_traceback_in_a_box_gives_the_same_answer(width, prefix, ortvet):
    log = (
        "/srv/a-long-name-for-a-directory/env/lib/python3.11/site-packages/onnxruntime/capi/"
        "session.py:12 in load\n"
        "Fail: Failed to load library libonnxruntime_providers_cuda.so with error: libcublasLt.so.12: "
        "cannot open shared object file: No such file or directory"
    )
    console = Console(file=io.StringIO(), width=width)
    console.print(Panel(log, title="Traceback (most recent call last)"))
    boxed, plain = (explain(ortvet, one) for one in (textwrap.indent(console.file.getvalue(), prefix), log))
    assert (boxed["summary"], boxed["plan"]) == (plain["summary"], plain["plan"])
    assert boxed["log"]["setting"] == plain["log"]["setting"] | {"in_container": bool(prefix)}
