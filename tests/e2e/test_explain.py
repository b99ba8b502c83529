"""`ortvet explain`, on logs that are written here. tests/lab explains real failures."""

import json
import socket
import textwrap

import pytest

from support.program import FIXTURES, ids

LIBRARY = """\
Traceback (most recent call last):
  File "/srv/env/lib/python3.11/site-packages/app/main.py", line 3, in <module>
[E:onnxruntime:Default, provider_bridge_ort.cc:1 TryGetProviderInfo_CUDA] FAIL : Failed to load library \
libonnxruntime_providers_cuda.so with error: libcublasLt.so.12: cannot open shared object file: No such file
[W:onnxruntime:Default, pybind_state.cc:2 Create] Failed to create CUDAExecutionProvider. Require cuDNN 9.*
"""
IR = """\
loading "C:\\new\\models\\a.onnx"
Fail: [ONNXRuntimeError] : 1 : FAIL : Load model from a.onnx failed:model.cc:150 onnxruntime::Model::Model \
Unsupported model IR version: 13, max supported IR version: 11
"""
NUMPY = "AttributeError: _ARRAY_API not found\nImportError: numpy.core.multiarray failed to import\n"
HARMLESS = "[W:onnxruntime:, graph.cc:1 Clean] Removing initializer 'w'. It is not used by any node.\n"


def each_line(change):
    return lambda log: "".join(change(line) + "\n" for line in log.splitlines())


def wrapped(width):
    return each_line(lambda line: "\n".join(line[at : at + width] for at in range(0, len(line), width)))


stamped = each_line(lambda line: f"2026-01-02T03:04:05.1234567Z {line}")
FORMS = {
    "colours": each_line(lambda line: "\x1b[1;31m" + line.replace(" ", "\x1b[0m \x1b[33m") + "\x1b[K"),
    "progress": lambda log: "  0%|   |\r 50%|#  |\r100%|###|\r" + log.replace("\n", "\r\n"),
    "actions": stamped,
    "from a web page": lambda log: log.replace(" ", "\u00a0"),
    "gh": lambda log: each_line(lambda line: f"test\tRun pytest\t{line}")(stamped(wrapped(80)(log))),
    "buildkit": each_line(lambda line: f"#12 3.456 {line}"),
    "compose": each_line(lambda line: f"web-1  | {line}"),
    "journal": each_line(lambda line: f"Jan  2 03:04:05 box python[77]: {line}"),
    **{f"wrapped at {width}": wrapped(width) for width in (41, 53, 64, 80, 120, 133)},
    "wrapped, then stamped": lambda log: stamped(wrapped(80)(log)),
    "stamped, then wrapped": lambda log: wrapped(80)(stamped(log)),
    "wrapped at words": each_line(
        lambda line: textwrap.fill(line, 70, subsequent_indent="   ", break_on_hyphens=False)
    ),
    "utf-16": lambda log: log.encode("utf-16"),
    "utf-16 with no mark": lambda log: log.encode("utf-16-be"),
    "utf-16 inside utf-8": lambda log: b"starting\n" * 900 + log.encode("utf-16-le"),
    "utf-8 after utf-16": lambda log: "starting\n".encode("utf-16-le") + log.encode(),
    "invalid utf-8": lambda log: b"\xff\xc3 caf\xe9\n" + log.encode() + b"\xe2\x82",
    "json": lambda log: json.dumps({"level": "info", "message": "\x1b[31m" + log}),
    "docker json": each_line(
        lambda line: json.dumps({"log": line + "\n", "stream": "stderr"}, separators=(",", ":"))
    ),
    "in one long line": lambda log: "x y " * 200000 + log.replace("\n", " ") + "x y " * 200000,
}


def essence(report):
    return [(one["id"], one["title"], one["fixes"]) for one in report["findings"]]


@pytest.mark.parametrize("form", FORMS.values(), ids=FORMS)
def test_a_log_gives_the_same_answer_however_it_was_saved(form, ortvet):
    for log in (LIBRARY, IR, NUMPY):
        assert essence(ortvet.explain(form(log), "--no-probe")) == essence(ortvet.explain(log, "--no-probe"))


def test_a_cause_is_found_wherever_it_falls_in_a_long_log(ortvet):
    for lines in [*range(4010, 4140, 7), 30000]:
        report = ortvet.explain(("." * 64 + "\n") * lines + LIBRARY + "done\n" * 500, "--no-probe")
        assert [(one["id"], one["log"]["number"]) for one in report["findings"]] == [
            ("ep.library-missing", lines + 3)
        ]


def test_the_line_that_is_shown_is_the_one_that_says_it(ortvet):
    for log in (
        'File "onnxruntime/__init__.py"\n ^^^\nImportError: x',
        "a\nb\nMyOp is not a registered function/op",
    ):
        shown = ortvet.explain(log, "--no-probe")["findings"][0]["log"]
        assert shown == {"number": 3, "text": log.splitlines()[2]}


def test_values_reach_the_title_and_the_fix(ortvet):
    (finding,) = ortvet.explain(LIBRARY, "--no-probe")["findings"]
    assert (finding["title"], finding["provider"]) == (
        "libcublasLt.so.12, part of CUDA 12, is not found",
        "CUDAExecutionProvider",
    )
    assert "nvidia-cublas-cu12" in finding["fixes"][0]["commands"][0]
    report = ortvet.explain(IR, "--no-probe")
    assert report["plan"][0]["commands"] == ["python -m pip install --only-binary :all: 'onnxruntime>=1.24'"]
    assert not report["plan"][0]["automatic"]


def test_a_log_from_another_language_gets_no_pip_command(ortvet):
    (finding,) = ortvet.explain(
        IR + "   at Microsoft.ML.OnnxRuntime.InferenceSession.Init()\n", "--no-probe"
    )["findings"]
    assert finding["fixes"][0] == {
        "summary": "Use ONNX Runtime >=1.24, from the NuGet package Microsoft.ML.OnnxRuntime.",
        "commands": [],
        "cost": None,
        "diff": None,
    }


# The four founding cases, and others in which the cause must beat its echoes.
@pytest.mark.parametrize(
    ("log", "cause", "advice"),
    [
        (
            "ERROR: No matching distribution found for onnxruntime-training",
            "install.no-wheel",
            "--enable_training",
        ),
        (
            "Unsupported model IR version: 10, max supported IR version: 9",
            "model.ir-too-new",
            "onnxruntime>=1.18",
        ),
        (
            "make: Error 2\nerror: '::descriptor_table_tensorboard_2fa' has not been declared",
            "build.flag-conflict",
            "cannot help",
        ),
        (
            "Failed to build onnx\nerror FTK1011: 无法创建\nFailed building wheel for onnx",
            "windows.long-path",
            "TMP and TEMP",
        ),
        (
            "ValueError: The onnxruntime python package is not installed.\n" + NUMPY,
            "ort.numpy-abi",
            "numpy<2",
        ),
    ],
)
def test_the_cause_beats_its_echoes(log, cause, advice, ortvet):
    report = ortvet.explain(log, "--platform", "manylinux_2_31_aarch64", "--python-version", "3.9")
    assert ids(report) == [cause]
    assert advice in json.dumps(report["plan"])


@pytest.mark.parametrize(
    ("python", "advice"), [("3.10", "'onnx<1.16'"), ("3.12", "'onnxruntime-training-cpu>=1.18'")]
)
def test_an_optimizer_that_is_too_new_gets_what_has_a_wheel(python, advice, ortvet):
    log = "Load model from optimizer_model.onnx failed: "
    log += "Unsupported model IR version: 10, max supported IR version: 9"
    report = ortvet.explain(log, "--platform", "manylinux_2_28_x86_64", "--python-version", python)
    assert report["plan"][0]["commands"] == [f"python -m pip install --only-binary :all: {advice}"]


def test_the_releases_that_pip_lists_give_the_fix(ortvet):
    log = "Could not find a version that satisfies the requirement {}==1.20.1 (from versions: 1.15.0, 1.16.3)"
    assert ortvet.explain(log.format("onnxruntime"), "--no-probe")["plan"][0]["commands"][0].endswith(
        "onnxruntime==1.16.3"
    )
    assert ortvet.explain(log.format("onnx-unheard-of"), "--no-probe")["plan"][0]["commands"] == []


def test_an_installers_log_is_planned_for_the_python_that_it_tells_of(ortvet):
    log = """\
Collecting numpy
  Downloading numpy-2.2.6-cp312-cp312-manylinux_2_17_x86_64.whl
error: Failed to build `onnx==1.15.0`
"""
    assert "onnx==1.16.2" in ortvet.explain(log, "--no-probe")["plan"][0]["commands"][0]


@pytest.mark.parametrize(
    ("log", "status", "findings"),
    [
        (HARMLESS, "ok", ["log.not-environment"]),
        (
            "InvalidArgument: Invalid rank for input: x Got: 3 Expected: 4\nerror: job failed",
            "ok",
            ["log.not-environment"],
        ),
        (HARMLESS + "KeyError: 'logits'\n", "unknown", ["log.unrecognised", "log.not-environment"]),
        ("ERROR: Failed building wheel for psycopg2\n", "unknown", ["log.unrecognised"]),
        ("Segmentation fault (core dumped)\n", "unknown", ["log.unrecognised"]),
        (
            "-- Could NOT find Python3 (missing: x)\n-- Looking for cudnn.h - not found\n",
            "unknown",
            ["log.unrecognised"],
        ),
    ],
)
def test_what_is_no_known_fault_gets_no_guess(log, status, findings, ortvet):
    report = ortvet.explain(log, "--no-probe")
    assert (report["status"], ids(report), ids(report, "info")) == (status, [], findings)


def test_an_unknown_log_gets_its_likeliest_lines(ortvet):
    report = ortvet.explain(
        "ok\n" * 99999 + "warning: no error here\nKeyError: 'x'\n" + "ok\n" * 99999, "--no-probe"
    )
    assert report["findings"][0]["evidence"] == ["line 100001: KeyError: 'x'"]


def test_a_log_is_held_against_the_machine(ortvet, python):
    def answer(log, *where):
        return ortvet.explain(log, *where)["findings"][0]["confirmation"]

    absent = "ModuleNotFoundError: No module named 'onnxruntime'"
    healthy = ["--snapshot", FIXTURES / "healthy.json"]
    assert answer(absent, "--python", python) == "confirmed"
    assert ortvet.explain(absent, "--python", python)["plan"] == ortvet.check("--python", python)["plan"]
    assert answer(absent, *healthy) == "contradicted"
    assert answer(absent, "--no-probe") is None
    assert answer("Unsupported model IR version: 14, max supported IR version: 13", *healthy) == "confirmed"
    assert answer(IR, *healthy) == "contradicted"
    assert answer("INVALID_PROTOBUF : Protobuf parsing failed.", *healthy) == "not_checkable"
    assert answer("CMake 9.1 or higher is required.  You are running version 3.1.0", *healthy) == "confirmed"


def test_a_logs_text_reaches_neither_a_command_nor_the_terminal(ortvet):
    log = "No matching distribution found for onnx-evil==1;reboot \x1b]0;x\x07\x9b\n" + IR.replace(
        "a.onnx", "$(reboot)"
    )
    report = ortvet.explain(log, "--platform", "win_amd64", "--python-version", "3.12")
    commands = " ".join(
        line for one in report["findings"] for fix in one["fixes"] for line in fix["commands"]
    )
    assert "onnxruntime" in commands
    assert "evil" not in commands
    assert "reboot" not in commands
    assert not {"\x1b", "\x9b"} & set(ortvet.run("explain", "--no-probe", input=log).stdout)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"\x1f\x8b\x08" + b"a" * 99, "unpack it first"),
        (bytes(range(256)) * 40, "binary file"),
        (b"\0" * 99, "binary file"),
        (b" \n\n", "empty"),
    ],
)
def test_what_is_no_log_is_refused(content, message, ortvet):
    (ortvet.cwd / "log").write_bytes(content)
    assert message in ortvet.refusal("explain", "log")


def test_the_daemon_explains_too(serve, python):
    daemon = serve("--python", python)
    absent = b"ModuleNotFoundError: No module named 'onnxruntime'"
    assert daemon.post("explain", absent).json["findings"][0]["confirmation"] == "confirmed"
    assert daemon.post("explain?no-probe", absent).json["findings"][0]["confirmation"] is None
    assert daemon.post("explain?format=text", b"x\n" * 10**6 + NUMPY.encode()).text.startswith("ERROR")
    assert [
        daemon.post(*call).status
        for call in (("explain", b""), ("explain", b"\x7fELF"), ("explain?environment=x", absent))
    ] == [400, 415, 400]
    with socket.create_connection(("127.0.0.1", daemon.port)) as connection:
        head = f"POST /api/v1/explain HTTP/1.1\r\nHost: 127.0.0.1:{daemon.port}\r\n"
        head += f"Content-Length: {2**29 + 1}\r\n"
        connection.sendall(head.encode() + b"Expect: 100-continue\r\n\r\n")
        assert connection.recv(4096).startswith(b"HTTP/1.1 413")
